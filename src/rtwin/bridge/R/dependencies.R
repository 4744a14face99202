# Note the paths and environment variables that the call's answer may depend on.

is_loading_package <- function() any(vapply(seq_len(sys.nframe()), function(n) {
  identical(sys.function(n), loadNamespace) || identical(sys.function(n), attachNamespace)
}, NA))

is_script <- function(frame) identical(topenv(frame), globalenv())

# Looking for a file leaves no access time, and nor does reading one outside the copy.
note_seen <- function(path, use, caller, files) {
  is_inside <- is_within(path, files$copy)
  if (!is_inside && (is_within(path, files$own) || is_loading_package())) return()
  if (use %in% c("list", "walk", "match") && !is_script(caller) && is_loading_package()) {
    if (isTRUE(file.info(path, extra_cols = FALSE)$atime == 0)) files$listed_on_load <- path
    return()
  }
  if (use == "match") return(note_pattern(path, files))
  if (use == "look" && is_script(caller)) use <- "ask"
  if (is_inside && !file.exists(path) && (use == "ask" || is_within_a_reader())) note_use("miss", path, files)
  # A link in the copy may point anywhere.
  for (one in unique(c(path, if (is_inside) resolved(path)))) {
    is_tree <- use %in% c("walk", "read") && !is_within(one, files$copy) && dir.exists(one)
    if (is_tree) note_tree(one, use, files) else note_use(if (use == "walk") "list" else use, one, files)
  }
}

# Whether the function that the script called last is one that reads, such as read.csv() or load().
is_within_a_reader <- function() {
  parents <- sys.parents()
  for (n in rev(seq_along(parents))) {
    if (is_script(sys.frame(parents[[n]])) && isNamespace(environment(sys.function(n)))) {
      return(grepl(state$readers, head_of(sys.call(n)), perl = TRUE))
    }
  }
  FALSE
}

# To read a folder is to copy it.
note_tree <- function(folder, use, files) {
  for (one in list.dirs(folder)) note_use("list", one, files)
  copied <- if (use == "read") dir(folder, all.files = TRUE, full.names = TRUE, recursive = TRUE)
  for (one in copied) note_use("read", one, files)
}

# Each folder that the pattern has R list, and each name that it has R look for in those.
note_pattern <- function(pattern, files) {
  if (!grepl("[*?[]", pattern)) return(note_use("list", pattern, files))
  has_wildcards <- grepl("[*?[]", c(dirname(pattern), basename(pattern)))
  if (has_wildcards[[1L]]) note_pattern(dirname(pattern), files)
  folders <- if (has_wildcards[[1L]]) Filter(dir.exists, Sys.glob(dirname(pattern))) else dirname(pattern)
  for (folder in folders) {
    if (has_wildcards[[2L]]) note_use("list", folder, files)
    else note_use("ask", file.path(folder, basename(pattern)), files)
  }
}

note_use <- function(use, what, files) {
  files$seen[[paste(use, what)]] <- TRUE
  if (is_fork()) cat(paste0(use, " ", what, "\n"), file = file.path(state$folder, "seen-by-forks"), append = TRUE)
}

# The package here lists the project's root as it loads. A new file there does not change its answer.
forget_listings <- function(files) {
  if (length(files$listed_on_load)) Sys.setFileTime(files$listed_on_load, .POSIXct(0))
  files$listed_on_load <- NULL
}

# Packages read many variables for their own purposes, so a call by name from a package's code does not count.
# Any other call is surely the script's only if the script makes it by name. dependencies.py decides that.
note_variables <- function(names, call, caller, files) {
  is_by_name <- any(all.names(call[[1L]]) == "Sys.getenv")
  if (is_by_name && isNamespace(topenv(caller))) return()
  reader <- if (!is_by_name) "indirect" else if (is_script(caller)) "script" else "unknown"
  if (!length(names)) names <- "*"
  for (name in setdiff(as.character(names), c("", NA))) {
    if (is.null(files$variables[[name]])) files$variables[[name]] <- Sys.getenv(name, NA_character_)
    note_use(paste0("variable-", reader), name, files)
  }
}

# Each function that uses something which no recording can keep track of. The table is rcode/effects.py.
watch_effects <- function() {
  state$writers <- Sys.getenv("RTWIN_WRITERS")
  state$readers <- Sys.getenv("RTWIN_READERS")
  for (row in strsplit(words_of("RTWIN_EFFECTS", ";"), " ", fixed = TRUE)) local({
    effect <- row[[1L]]
    names <- row[-(1:2)]
    when_loaded(row[[2L]], function(package) for (name in intersect(names, names(asNamespace(package)))) {
      precede(name, package, hook(note_effect, effect, name, quote(sys.call()), quote(parent.frame())))
    })
  })
  Sys.unsetenv(c("RTWIN_READERS", "RTWIN_WRITERS", "RTWIN_EFFECTS"))
}

# R itself runs programs for its own purposes, as in Sys.which(). Packages time themselves and count processors.
note_effect <- function(effect, name, call, caller, files) {
  if (!is.null(files$seen[[paste("effect", effect)]])) return()
  home <- topenv(caller)
  is_by_name <- is.language(call[[1L]]) && name %in% all.names(call[[1L]])
  counts <- if (!isNamespace(home)) !identical(home, baseenv())  # rtwin's own code starts from there
    else if (getNamespaceName(home) %in% packages_of_r) !is_by_name
    else !effect %in% c("clock", "machine") || name %in% c("Sys.Date", "today")
  if (counts && !is_loading_package()) note_use("effect", effect, files)
}

packages_of_r <- c("base", "grDevices", "methods", "parallel", "stats", "tools", "utils")
