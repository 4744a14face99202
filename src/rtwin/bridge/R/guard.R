# Refuse a change outside the scratch copy. The kernel refuses it too where it can, but R would often only warn.

guard_change <- function(given, use, files) {
  targets <- if (use == "remove") c(Sys.glob(given), given[file.exists(given)]) else given
  if (use == "make" && file.exists(given)) return()
  for (target in targets) {
    # To remove or replace a link leaves its target alone.
    path <- if (use %in% c("write", "touch", "append")) resolved(target) else absolute(basename(target), resolved(dirname(target)))
    if (is_within(path, files$copy)) {
      if (use == "append" && !file.exists(path)) note_use("append", path, files)
      is_unread <- use == "write" && isTRUE(file.info(path, extra_cols = FALSE)$atime == 0)
      if (is_unread) note_use("overwrite", path, files)
      files$written <- c(files$written, path)
    } else if (is_within(path, files$writable)) {
      note_use("write", path, files)
    } else if (!is_within(path, c(files$scratch, resolved(tempdir()))) && !is_loading_package()) {
      is_temporary <- is_within(path, dirname(state$folder))
      climbed <- is_relative(target) && is_within(getwd(), files$copy) && !is_within(absolute(target), files$copy)
      if (climbed) refuse_change("escape", path) else if (!is_temporary) refuse_change("write", path)
    }
  }
}

# The kernel's refusal of a program is known only by what the program prints.
check_command <- function(result, command, is_silenced, files) {
  failed <- if (is.character(result)) attr(result, "status") else result
  if (!isTRUE(failed != 0L) || !(is_silenced || grepl("[2&]>", command))) return()
  paths <- regmatches(command, gregexpr("(?<![\\w.:])[/~][^\\s'\";|&<>]*", command, perl = TRUE))[[1L]]
  is_allowed <- function(path) is_within(absolute(path), c(files$copy, files$own, files$writable, "/dev"))
  if (!all(vapply(c(paths, getwd()), is_allowed, NA)) && !is_loading_package()) {
    warning("a command failed unseen. If it was to write outside the scratch copy, ",
            "name the folder in the setting writable", call. = FALSE)
  }
}

# With every link followed, though the end of the path may not exist yet.
resolved <- function(path) {
  if (file.exists(path)) return(normalizePath(path, "/", FALSE))
  if (dirname(path) == path) return(path)
  link <- Sys.readlink(path)
  absolute(if (isTRUE(nzchar(link, keepNA = TRUE))) link else basename(path), resolved(dirname(path)))
}

refuse_change <- function(kind, path) {
  if (is_fork()) cat(path, file = file.path(state$folder, "refused"))
  halt(kind, path)
}

# The path that a fork tried to write, if any. Whoever takes it reports it, and the call itself goes on.
take_refused_write <- function() unwatched({
  file <- file.path(state$folder, "refused")
  on_disk <- if (file.exists(file)) readLines(file, warn = FALSE)
  unlink(file)
  on_disk
})

# A package's writer, such as write_csv() or fwrite(), expands or checks its path in R before its compiled
# code opens it. That is the moment to refuse, for the kernel may not be able to.
is_writers_target <- function(given) {
  for (n in seq_len(sys.nframe())) {
    name <- utils::tail(all.names(sys.call(n)[[1L]]), 1L)
    is_writer <- any(grepl(state$writers, name, perl = TRUE))
    if (!is_writer || !isNamespace(environment(sys.function(n)))) next
    for (argument in intersect(c("file", "path", "filename", "sink"), names(formals(sys.function(n))))) {
      value <- tryCatch(get(argument, sys.frame(n)), error = function(e) NULL)
      if (is.character(value) && given %in% value) return(TRUE)
    }
  }
  FALSE
}
