# A rerun opens no connection and runs no command. R's own ways out are shut, and so are those of the packages
# through which most others go. Writing outside the copy is refused as in any call.

# These ask the system about itself, for R's own use.
HOUSEKEEPING <- c("loadNamespace", "detectCores", "Sys.which", "Sys.timezone", "sessionInfo")

sealed <- new.env()

# `connecting` has the functions to disable, by package.
seal <- function(connecting) {
  for (package in names(connecting)) local({
    own <- package
    shut_all <- function(...) for (name in connecting[[own]]) guard(own, name, TRUE)
    if (isNamespaceLoaded(own)) shut_all() else setHook(packageEvent(own, "onLoad"), shut_all)
  })
  guard("base", "file", quote(any(grepl("^(https?|ftps?)://", description))))
}

# Make a package's function refuse when `condition` holds, wherever it has been imported or attached.
guard <- function(package, name, condition) {
  real <- get0(name, asNamespace(package), inherits = FALSE)
  if (!is.function(real)) return()
  guarded <- real
  body(guarded) <- call("{", call("if", condition, as.call(list(refuse_way_out))), body(real))
  imports <- lapply(setdiff(loadedNamespaces(), "base"), function(other) parent.env(asNamespace(other)))
  for (home in c(asNamespace(package), imports, lapply(search()[-1L], as.environment))) {
    if (exists(name, home, inherits = FALSE) && identical(home[[name]], real)) {
      unlockBinding(name, home)
      assign(name, guarded, home)
    }
  }
}

refuse_way_out <- function() {
  if (any(vapply(sys.calls(), called, "") %in% HOUSEKEEPING)) return()
  sealed$is_tripped <- TRUE
  stop("a rerun opens no connection and runs no command", call. = FALSE)
}
