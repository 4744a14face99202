# Give the recorders each file of the project that R loads, by whatever means.
# `rewrite_file(code, file, only_functions)` is defined in results.R.

real_parse <- parse

# The file that parsed code came from, or NULL if it is not a file of the user's.
file_of <- function(srcfile) {
  if (!isTRUE(srcfile$isFile)) return(NULL)
  paths <- c(file.path(srcfile$wd, srcfile$filename), srcfile$filename)
  path <- unwatched(normalizePath(paths[file.exists(paths)], "/"))[1L]
  libraries <- paste0(c(R.home(), .libPaths()), "/")
  if (!is.na(path) && !any(startsWith(path, libraries)) && !grepl("/renv/|/\\.Rprofile$", path)) path
}

rewritten <- function(code, only_functions = FALSE) {
  sources <- if (is.expression(code)) attr(code, "srcref")
  file <- if (length(sources)) file_of(attr(sources[[1L]], "srcfile"))
  if (is.null(file)) code else rewrite_file(code, file, only_functions)
}

# source() and sys.source() hand eval() one statement at a time. They get an eval() that rewrites it first.
follow_source <- function(name) {
  hooked <- get(name, baseenv())
  body(hooked) <- call("{", quote(keep.source <- TRUE), .Internal(bodyCode(hooked)))
  hooks <- list(eval = function(expr, envir, ...) eval(rewritten(expr), envir, ...), parse = real_parse)
  environment(hooked) <- list2env(hooks, parent = environment(hooked))
  replace_function(name, hooked)
}

# box, import, targets and others parse a file and evaluate it themselves. They may also read its top level,
# as box does to find the exports, so for a package only the functions are rewritten.
follow_parse <- function() {
  hooked <- real_parse
  after <- function(code, caller) rewritten(code, only_functions = isNamespace(topenv(caller, NULL)))
  parsed <- as.call(list(after, .Internal(bodyCode(hooked)), quote(parent.frame())))
  body(hooked) <- call("{", quote(if (is.null(text) && is.character(file) && nzchar(file[1L])) keep.source <- TRUE), parsed)
  replace_function("parse", hooked)
}

follow_loaded_files <- function() {
  follow_source("source")
  follow_source("sys.source")
  follow_parse()
}
