# A rerun opens no connection and runs no command. R's own functions for these are disabled, and so are those
# of the packages that most others use. Writing outside the copy is refused as in any call.

# These ask the system about itself, for R's own use.
HOUSEKEEPING <- c("loadNamespace", "detectCores", "Sys.which", "Sys.timezone", "sessionInfo")

sealed <- new.env()

# `connecting` has the functions to disable, by package.
seal <- function(connecting) {
  for (package in names(connecting)) when_loaded(package, function(package) {
    for (name in connecting[[package]]) refuse_when(package, name, TRUE)
  })
  refuse_when("base", "file", quote(any(grepl("^(https?|ftps?)://", description))))
}

refuse_when <- function(package, name, condition) {
  if (is.function(asNamespace(package)[[name]])) precede(name, package, call("if", condition, as.call(list(refuse))))
}

refuse <- function() {
  if (any(vapply(sys.calls(), head_of, "") %in% HOUSEKEEPING)) return()
  sealed$has_refused <- TRUE
  stop("a rerun opens no connection and runs no command", call. = FALSE)
}
