# R's own file functions show each path to `route` first. That redirects it into the scratch copy, refuses a
# write outside the copy, and notes what the answer may depend on.

# What each function does with which argument. A connection's use follows from its mode.
path_arguments <- list(
  base = list(
    look = c(file.exists = "...", dir.exists = "paths", file.access = "names", normalizePath = "path",
             path.expand = "path", setwd = "dir"),
    describe = c(file.info = "..."),
    list = c(list.files = "path", dir = "path", list.dirs = "path"),
    match = c(Sys.glob = "paths"),
    read = c(file.copy = "from", file.append = "file2", unz = "description", readRenviron = "path"),
    connect = c(file = "description", gzfile = "description", bzfile = "description", xzfile = "description"),
    write = c(file.create = "..."),
    touch = c(Sys.chmod = "paths", Sys.setFileTime = "path", file.link = "from"),  # The content stays.
    append = c(file.append = "file1", file.copy = "to"),  # What is there already stays, unless it is told otherwise.
    make = c(dir.create = "path", file.symlink = "to", file.link = "to"),
    remove = c(unlink = "x", file.remove = "...", file.rename = "from"),
    replace = c(file.rename = "to")
  ),
  grDevices = list(
    write = c(png = "filename", jpeg = "filename", bmp = "filename", tiff = "filename", svg = "filename",
              cairo_pdf = "filename", cairo_ps = "filename", pdf = "file", postscript = "file")
  ),
  # Most packages show their paths to one of the functions above. These hand them straight to compiled code.
  utils = list(read = c(unzip = "zipfile", untar = "tarfile"), write = c(unzip = "exdir", untar = "exdir")),
  foreign = list(
    read = c(read.dta = "file", read.spss = "file", read.xport = "file", lookup.xport = "file", read.dbf = "file",
             read.mtp = "file", read.systat = "file"),
    write = c(write.dta = "file", write.dbf = "file")
  ),
  fs = list(
    ask = c(file_access = "path", file_exists = "path", dir_exists = "path"),
    describe = c(file_info = "path"),
    list = c(dir_map = "path"),
    read = c(file_copy = "path"),
    write = c(file_copy = "new_path"),
    touch = c(file_create = "path", file_chmod = "path", file_chown = "path", file_touch = "path"),
    make = c(dir_create = "path"),
    remove = c(file_delete = "path", dir_delete = "path", file_move = "path"),
    replace = c(file_move = "new_path")
  )
)
changing_uses <- c("write", "touch", "append", "make", "remove", "replace")

watch_files <- function() {
  for (package in names(path_arguments)) when_loaded(package, watch_package)
  # file(path) opens nothing. The function that is given the connection does.
  precede("open.connection", "base", hook(check_connection, quote(con), quote(open)))
  for (name in c("writeLines", "writeBin")) precede(name, "base", hook(check_connection, quote(con), "w"))
  silenced <- list(system = quote(ignore.stderr), system2 = quote(!identical(stderr, "")))
  for (name in names(silenced)) {
    precede(name, "base", call("on.exit", hook(check_command, quote(returnValue(0L)), quote(command), silenced[[name]])))
  }
  watch_effects()
  precede("Sys.getenv", "base", hook(note_variables, quote(x), quote(sys.call()), quote(parent.frame())))
}

watch_package <- function(package) {
  for (use in names(path_arguments[[package]])) {
    arguments <- path_arguments[[package]][[use]]
    for (at in seq_along(arguments)) watch_argument(names(arguments)[[at]], package, arguments[[at]], use)
  }
}

# A call of `action` with these arguments and the record of files. With no record, it gives its first argument.
hook <- function(action, ...) {
  run <- function(...) {
    arguments <- list(...)
    files <- state$files
    if (is.null(files)) return(arguments[[1L]])
    state$files <- NULL
    jit <- compiler::enableJIT(0L)
    on.exit(resume(files, jit))
    action(..., files)
  }
  force(action)
  as.call(list(run, ...))
}

resume <- function(files, jit) {
  state$files <- files
  compiler::enableJIT(jit)
}

watch_argument <- function(name, package, argument, use) {
  watched <- asNamespace(package)[[name]]
  if (!is.function(watched) || !argument %in% names(formals(watched))) return()  # as in another version
  goes_deep <- intersect(c("recursive", "recurse"), names(formals(watched)))
  how <- if (use == "connect") as.call(list(use_of_mode, quote(open)))
    else if (use == "list" && length(goes_deep)) as.call(list(use_of_depth, as.name(goes_deep[[1L]])))
    else use
  routed <- function(paths) hook(route, paths, how, quote(parent.frame()))
  if (argument != "...") {
    symbol <- as.name(argument)
    is_given <- if (use == "list") TRUE else bquote(!missing(.(symbol)))
    return(precede(name, package, bquote(if (.(is_given)) .(symbol) <- .(routed(symbol)))))
  }
  body(watched) <- map_calls(body(watched), function(code) if (identical(code, quote(c(...)))) routed(code) else code)
  replace_function(name, watched, package)
}

use_of_mode <- function(mode) {
  if (!is.character(mode) || !any(grepl("[wa+]", mode))) "read"
  else if (any(startsWith(mode, "a"))) "append"
  else if (any(startsWith(mode, "w"))) "write"
  else "touch"
}

use_of_depth <- function(is_recursive) if (isFALSE(is_recursive)) "list" else "walk"

check_connection <- function(con, mode, files) {
  if (!inherits(con, c("file", "gzfile", "bzfile", "xzfile")) || isOpen(con)) return()
  if (use_of_mode(mode) != "read") route(summary(con)$description, use_of_mode(mode), emptyenv(), files)
}

# The call's record of files. While it is NULL, as for rtwin's own work, paths pass untouched.
start_watching <- function(job) {
  libraries <- c(R.home(), .libPaths())
  own <- c(libraries, dirname(state$folder), tempdir())
  state$files <- list2env(c(job, list(libraries = libraries, own = own, seen = new.env(), variables = list(),
                                      links = character())))
}

# What the call looked at. The placeholder links are removed, since they are not outputs.
stop_watching <- function() {
  files <- state$files
  state$files <- NULL
  unlink(files$links[nzchar(Sys.readlink(files$links))])
  list(seen = names(files$seen), asked = files$asked, found = files$found, was_redirected = isTRUE(files$was_redirected),
       variables = unlist(files$variables))
}

route <- function(paths, use, caller, files) {
  forget_listings(files)
  if (!is.character(paths)) return(paths)
  # Most paths are those of packages that are loading.
  if (length(paths) == 1L && !use %in% changing_uses && is_within(paths, files$libraries)) return(paths)
  # Some readers ask whether a whole document is the name of a file.
  for (at in which(!is.na(paths) & validUTF8(paths) & nzchar(paths) & nchar(paths, "bytes") < 4096L)) {
    paths[[at]] <- route_one(paths[[at]], use, caller, files)
  }
  paths
}

route_one <- function(given, use, caller, files) {
  if (has_foreign_separators(given, files)) return(route_with_slashes(given, use, caller, files))
  is_change <- use %in% changing_uses
  if (!is_change && !is_within(given, files$copy) && is_within(given, files$own)) return(given)
  if (use %in% c("read", "write", "touch", "append")) given <- sub("^file://(/(?=[A-Za-z]:))?", "", given, perl = TRUE)
  if (grepl("^(https?|ftps?|s3|gs)://", given) && !is_loading_package()) note_use("effect", "network", files)
  if (grepl("^(stdin$|clipboard|NUL|nul:|/dev/(null|std|fd|tty)|\\||[a-z]+://)|\n", given)) return(given)
  path <- absolute(given)
  redirected <- redirected_path(given, path, files)
  if (!is.null(redirected)) given <- path <- redirected
  # These readers check one string and open another, so they would read the real file for the copy's new one.
  if (!is.null(redirected) && !is_change && path %in% files$written &&
        environmentName(topenv(caller)) %in% c("data.table", "openxlsx")) {
    halt("error", paste("it would read the real", basename(path), "and not the one just written. Use a relative path"))
  }
  if (is_within(path, files$copy) || is_relative(given)) given <- find_elsewhere(given, path, use, files)
  if (use == "look" && !is_within(path, files$copy) && is_writers_target(given)) use <- "write"
  if (use %in% changing_uses) guard_change(given, use, files) else note_seen(path, use, caller, files)
  given
}

is_relative <- function(path) !grepl("^([/\\\\~]|[A-Za-z]:)", path)

is_within <- function(path, folders) length(folders) && any(startsWith(paste0(path, "/"), paste0(folders, "/")))

absolute <- function(path, from = getwd()) {
  path <- if (is_relative(path)) paste0(from, "/", path) else path.expand(path)
  if (.Platform$OS.type == "windows") path <- chartr("\\", "/", path)
  parts <- strsplit(path, "/", fixed = TRUE)[[1L]]
  if (length(parts) > 1L && !any(parts[-1L] %in% c("", ".", ".."))) return(paste(parts, collapse = "/"))
  kept <- parts[[1L]]
  for (part in parts[-1L]) {
    if (part == "..") kept <- kept[seq_len(max(1L, length(kept) - 1L))]
    else if (!part %in% c("", ".")) kept <- c(kept, part)
  }
  if (identical(kept, "")) "/" else paste(kept, collapse = "/")
}

# For a path that the code computed: by the setting `paths`, or from the real project. NULL if it stays.
redirected_path <- function(given, path, files) {
  written <- chartr("\\", "/", given)
  for (at in seq_along(files$old_paths)) {
    if (is_within(tolower(written), tolower(files$old_paths[[at]]))) {
      return(paste0(files$new_paths[[at]], substring(written, nchar(files$old_paths[[at]]) + 1L)))
    }
  }
  if (is_within(path, c(files$unmoved, files$own))) return(NULL)
  for (root in files$real_roots) {
    if (is_within(path, root)) {
      files$was_redirected <- TRUE
      return(paste0(files$copy, substring(path, nchar(root) + 1L), if (endsWith(given, "/")) "/"))
    }
  }
}
