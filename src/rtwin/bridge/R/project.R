# Projects run as they are: with their .Renviron and .Rprofile, with targets, and with the other Rs that they start.

support_projects <- function(folder) {
  state$child_profile <- file.path(folder, "child.R")
  when_loaded("targets", support_targets)
}

# `files` are the places to look. Of each name, only the first that exists is read, from its own folder.
run_startup_files <- function(files) {
  for (name in unique(basename(files))) {
    file <- Find(file.exists, files[basename(files) == name])
    if (is.null(file)) next
    if (name == ".Renviron") readRenviron(file) else run_profile(file)
  }
}

run_profile <- function(file) {
  start <- setwd(dirname(file))
  code <- c(readLines(file, warn = FALSE), 'if (is.function(globalenv()$.First)) invisible(.First())')
  run_step(list(name = ".Rprofile", code = paste(code, collapse = "\n"), kind = "script"))
  if (getwd() == dirname(file)) setwd(start)
}

# For the programs that a command starts. Another R gets rtwin's packages, and reads the project's own startup files.
# make builds every target, since a file left by an earlier run is not a result of this one.
prepare_child_processes <- function(programs) unwatched({
  path <- words_of("PATH", .Platform$path.sep)
  Sys.setenv(R_PROFILE = state$child_profile, R_PROFILE_USER = ".Rprofile", R_ENVIRON_USER = ".Renviron",
             PATH = paste(c(path[[1L]], programs, path[-1L]), collapse = .Platform$path.sep), MAKEFLAGS = "B",
             PYTHONDONTWRITEBYTECODE = "1")
})

# The pipeline runs in this R, where its files are watched and its code can be traced, and not in a new one.
support_targets <- function(package) {
  for (name in intersect(c("tar_make", "tar_make_future", "tar_make_clustermq"), names(asNamespace(package)))) {
    precede(name, package, bquote({
      callr_function <- NULL
      envir <- globalenv()
      .(forget_earlier_pipeline)(store)
    }))
  }
}

# Without the store of an earlier run, targets builds everything. The mark keeps what this run has built.
forget_earlier_pipeline <- function(store) {
  eval(quote(Sys.getenv(c("TAR_PROJECT", "TAR_CONFIG"))), globalenv())  # They choose the pipeline, so they count.
  files <- state$files
  unwatched({
    store <- absolute(store)
    mark <- file.path(store, ".rtwin")
    if (is_within(store, Sys.getenv("RTWIN_COPY")) && !file.exists(mark)) {
      unlink(file.path(store, c("meta", "objects")), recursive = TRUE)
      dir.create(store, showWarnings = FALSE, recursive = TRUE)
      file.create(mark)
      if (!is.null(files)) note_use("discard", store, files)
    }
  })
}
