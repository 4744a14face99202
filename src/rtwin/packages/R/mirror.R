# Run a package's examples and tests, each file apart from the others, and gather their logs.

SEED <- 1L  # so that a file which draws its data makes the same calls each time

# `own_files` are the user's, by the names that they are shown under. `skipped` names files not to run.
mirror <- function(package, is_source, own_files, skipped, seconds) {
  pages <- if (is_source) tools::Rd_db(dir = ".") else tools::Rd_db(package)
  has_examples <- function(page) "\\examples" %in% vapply(page, attr, "", "Rd_tag")
  pages <- Filter(has_examples, pages)
  tests <- if (is_source) file.path("tests", dir("tests", "[.][Rr]$"))
  testthat <- if (is_source && exists("testthat_files")) testthat_files()
  starters <- if (length(testthat)) Filter(starts_testthat, tests)
  tests <- setdiff(tests, starters)
  runs <- c(
    stats::setNames(lapply(pages, function(page) function() run_examples(page)), sprintf("man/%s", names(pages))),
    lapply(stats::setNames(nm = tests), function(file) function() run_statements(parse_file(file), "tests")),
    lapply(stats::setNames(nm = testthat), function(file) function() run_testthat_file(package, file, starters)),
    lapply(own_files, function(file) function() run_statements(parse_file(file), dirname(file), is_strict = TRUE))
  )
  is_skipped <- names(runs) %in% skipped | basename(as.character(names(runs))) %in% skipped
  c(logs_of(package, runs[!is_skipped], seconds, has_limits = TRUE), list(skipped = as.character(names(runs)[is_skipped])))
}

# Runs code of rtwin's as if it were one test file. Its last value is returned with the log.
mirror_code <- function(package, name, code, scope, seconds) {
  scope$logged_as <- function(change, call) {
    log$change <- change
    on.exit(log$change <- NULL)
    call
  }
  run <- function() {
    dir.create(folder <- tempfile())
    log$tests <- scope
    value <- run_statements(as.list(code)[-1L], folder, scope = scope)
    log$value <- store_value(log$store, value)
  }
  logs_of(package, stats::setNames(list(run), name), seconds, has_limits = FALSE)
}

parse_file <- function(file) parse(file, keep.source = FALSE, encoding = "UTF-8")

run_examples <- function(page) {
  file <- tempfile(fileext = ".R")
  tools::Rd2ex(page, file, commentDontrun = TRUE, commentDonttest = FALSE)
  run_statements(parse_file(file), ".")
}

# After a statement that fails the next is still run, since it may hold another call. In a strict file the
# only errors allowed are those of logged calls.
run_statements <- function(statements, folder, is_strict = FALSE, scope = globalenv()) {
  force(statements)
  before <- setwd(folder)
  on.exit(setwd(before))
  value <- NULL
  for (statement in statements) {
    value <- tryCatch(suppressWarnings(eval(statement, scope)), error = function(e) {
      last <- if (length(log$calls)) log$calls[[length(log$calls)]]
      if (identical(last$error, paste(conditionMessage(e), collapse = " ")) && is.null(last$not_compared)) return(NULL)
      if (is_strict) stop(e)
      log$stopped <- TRUE
      NULL
    })
  }
  value
}

hook_package <- function(package) {
  home <- asNamespace(package)
  with_hooks <- function(value, name, path) {
    target <- list(export = name, callee = list(kind = "exported", name = name, path = path))
    if (is.function(value)) return(hooked(value, target))
    if (typeof(value) != "list") return(value)
    is_member <- vapply(unclass(value), is.function, NA) & nzchar(names_of(value))
    for (member in names(which(is_member))) value[[member]] <- with_hooks(value[[member]], name, list(member))
    value
  }
  exports <- own_exports(package)
  methods <- getNamespaceInfo(home, "S3methods")
  methods <- setdiff(intersect(unlist(methods[methods[, 1L] %in% exports, 3L]), names(home)), exports)
  replace_functions(package, lapply(Filter(Negate(is.primitive), mget(as.character(methods), home)), swapping_callbacks))
  replace_functions(package, Map(with_hooks, mget(exports, home), exports, list(list())))
}

# Leaves each value in a variable v1, v2, ..., so that one which cannot cross to Python spoils only its own call.
logs_of <- function(package, runs, seconds, has_limits) {
  compiler::enableJIT(0L)  # Each file would compile the same functions again.
  options(device = function(...) grDevices::pdf(NULL))
  watch_package(package)
  code <- probe_package(package, is_source)
  hook_package(package)
  for (name in c("quit", "q")) assign(name, function(...) invokeRestart("end_file"), .AutoloadEnv)
  store <- new_store()
  files <- lapply(runs, function(run) {
    found <- apart(function() log_of(run, has_limits), seconds)
    if (length(path <- take_refused_write())) found <- list(refused = path)
    numbers <- vapply(found$bytes, store_bytes, 0L, store = store)
    c(found[names(found) != "bytes"], list(numbers = numbers))
  })
  rm(list = ls(globalenv()), envir = globalenv())
  for (at in seq_along(store$bytes)) assign(paste0("v", at), stored_value(store, at), globalenv())
  list(files = files, code = if (has_limits) code)
}

log_of <- function(run, has_limits) {
  set.seed(SEED)
  start_log(has_limits)
  on.exit(log$is_on <- FALSE)
  problem <- withRestarts(end_file = function() NULL, tryCatch({
    suppressMessages(run())
    NULL
  }, error = function(e) paste(conditionMessage(e), collapse = " ")))
  log$is_on <- FALSE
  callbacks <- vapply(log$callbacks, function(answers) store_value(log$store, unique(answers$rows)), 0L)
  list(calls = as_columns(log$calls), callbacks = callbacks, bytes = log$store$bytes, value = log$value,
       stopped = log$stopped, dropped = unlist(as.list(log$dropped, sorted = TRUE)), problem = problem)
}

# In a fork, so that a crash, an endless loop or any state that the file leaves ends with it.
apart <- function(work, seconds) {
  if (.Platform$OS.type != "unix") return(in_this_process(work, seconds))
  child <- parallel::mcparallel(mc.set.seed = FALSE, silent = TRUE, {
    sink(file(nullfile(), "w"), type = "message")
    work()
  })
  deadline <- proc.time()[["elapsed"]] + seconds
  while (proc.time()[["elapsed"]] < deadline) {
    found <- suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = 1))
    if (!is.null(found)) return(if (is.list(found[[1L]])) found[[1L]] else list(has_crashed = TRUE))
  }
  tools::pskill(child$pid, tools::SIGKILL)
  suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = 1))
  list(seconds = seconds)
}

# Windows has no forks.
in_this_process <- function(work, seconds) {
  state <- keep_state(list(watched$home))
  on.exit(state$put_back())
  deadline <- proc.time()[["elapsed"]] + seconds
  setTimeLimit(elapsed = seconds, transient = TRUE)
  found <- work()
  setTimeLimit()
  if (proc.time()[["elapsed"]] < deadline) found else list(seconds = seconds)
}

# A vector for each field crosses to Python far faster than a list for each call.
as_columns <- function(calls) {
  calls <- calls[order(vapply(calls, `[[`, 0L, "number"))]
  column <- function(name, absent) {
    cells <- lapply(calls, `[[`, name)
    replace(rep(absent, length(cells)), lengths(cells) > 0L, unlist(cells, use.names = FALSE))
  }
  columns <- function(names, absent) lapply(stats::setNames(nm = names), column, absent)
  joined <- function(name) unlist(lapply(calls, `[[`, name))
  c(
    columns(c("export", "code", "change", "obstacle", "not_compared", "error", "error_call", "warning", "reached"), NA_character_),
    columns(c("number", "callee", "parameters", "value", "parts"), 0L),
    columns(c("is_inner", "changes_state", "is_deliberate"), FALSE),
    list(surroundings = vapply(calls, function(call) paste(call$surroundings, collapse = "\n"), ""),
         arguments = lengths(lapply(calls, `[[`, "values")), argument_names = as.character(joined("names")),
         argument_values = as.integer(joined("values")), argument_is_data = as.logical(joined("is_data")))
  )
}
