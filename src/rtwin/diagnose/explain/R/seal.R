# A rerun opens no connection and runs no command. R's own ways out are shut, and so are those of the packages
# through which most others go. Writing outside the copy is refused as in any call.

# A statement that calls one of these is not run at all, since compiled code cannot be stopped from here.
CONNECTING <- c("dbConnect", "dbPool", "odbcConnect", "odbcDriverConnect", "odbcConnectAccess", "mongo", "hiredis",
                "spark_connect", "ssh_connect", "getURL", "postForm", "sendmail", "smtp_send", "s3_bucket",
                "py_run_string", "py_run_file", "source_python", ".jinit", "h2o.init")

WAYS_OUT <- list(
  base = c("system", "system2", "shell", "shell.exec", "pipe", "fifo", "url", "socketConnection", "serverSocket",
           "curlGetHeaders"),
  utils = c("download.file", "make.socket", "browseURL", "nsl"),
  curl = c("curl", "new_handle", "curl_fetch_memory", "curl_fetch_disk", "curl_download", "multi_run", "nslookup"),
  processx = c("run", "process_initialize"),
  sys = c("exec_wait", "exec_background", "exec_internal")
)

# These ask the system about itself, for R's own use.
HOUSEKEEPING <- c("loadNamespace", "detectCores", "Sys.which", "Sys.timezone", "sessionInfo")

sealed <- new.env()

seal <- function() {
  for (package in names(WAYS_OUT)) local({
    own <- package
    shut_all <- function(...) for (name in WAYS_OUT[[own]]) guard(own, name, TRUE)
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
