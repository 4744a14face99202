# One testthat file, run as `R CMD check` runs it: through tests/testthat.R, and after the helpers.

testthat_files <- function() file.path("tests/testthat", dir("tests/testthat", "^test.*[.][Rr]$"))

starts_testthat <- function(file) {
  any(grepl("\\btest_(check|package)\\(", readLines(file, warn = FALSE), useBytes = TRUE))
}

# `starters` are the files that call test_check(), usually tests/testthat.R alone.
run_testthat_file <- function(package, file, starters) {
  Sys.setenv(NOT_CRAN = "true", TESTTHAT_PARALLEL = "false")
  Sys.unsetenv("CI")  # or skip_on_ci() would make the log depend on the machine
  reporter <- R6::R6Class("ErrorReporter", inherit = testthat::Reporter, public = list(
    add_result = function(context, test, result) if (inherits(result, "expectation_error")) log$stopped <- TRUE
  ))
  file <- normalizePath(file)
  has_run <- FALSE
  run <- function(...) {
    if (has_run) return(invisible())
    has_run <<- TRUE
    log$tests <- new.env(parent = asNamespace(package))
    testthat::test_file(file, reporter = reporter$new(), env = new.env(parent = log$tests), package = package,
                        load_package = "none")
  }
  parse(file)  # testthat would only report a syntax error
  # testthat would sort text as the C locale does. The port is to sort as the package's users see it.
  replace_function("local_collate", function(...) invisible(), "withr")
  for (name in c("test_check", "test_package")) replace_function(name, run, "testthat")
  for (starter in utils::head(starters, 1L)) run_statements(parse_file(starter), "tests")
  run()
}
