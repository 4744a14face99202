# What both engines call. Every function of rtwin's lives in this one environment, where no script sees it.

# Returns R's temporary folder.
start <- function(folder) {
  for (name in c("runtime", "session", "figures", "pack", "run", "document", "files", "guard", "dependencies",
                 "elsewhere", "packages", "project")) {
    sys.source(file.path(folder, paste0(name, ".R")), environment(start), keep.source = FALSE)
  }
  temporary <- prepare_session()
  supply_packages()
  support_projects(folder)
  temporary
}

load_ahead <- function(packages) {
  use_libraries()
  on.exit(gc())  # or else each fork would collect what loading left, and copy every page that it visits
  preload(packages)
}

run_call <- function(folder) {
  use_libraries()
  skip_packages(words_of("RTWIN_SKIP"))
  run_job(folder)
}

# More of rehearse(), for a fork with time to spare: most calls fit a model, and touch the memory that this does.
rehearse_a_model <- function() {
  fit <- stats::lm(y ~ x, data.frame(x = c(1, 2, 4, 8), y = c(1, 3, 2, 5)))
  if (!is.null(state$lm_fields)) pack_variable(suppressMessages(suppressWarnings(state$lm_fields(fit))))
  NULL
}

set_variables <- function(names, values, unset = character()) {
  if (length(names)) do.call(Sys.setenv, `names<-`(as.list(values), names))
  if (length(unset)) Sys.unsetenv(unset)
}
