# The plain run keeps the variables after each statement. A variant starts from those before its first change,
# and runs again only the statements that read something which it has changed.

# The code's value in a list, or NULL if it failed, called quit(), or ran past the limit.
attempt <- function(code, seconds = Inf) {
  if (is.finite(seconds)) {
    on.exit(setTimeLimit())
    setTimeLimit(cpu = seconds, transient = TRUE)
  }
  withRestarts(tryCatch(list(code), error = function(e) NULL), rtwin_halt = function() NULL)
}

variables <- function() as.list(globalenv(), all.names = TRUE)

restore <- function(state) {
  rm(list = setdiff(names(globalenv()), names(state)), envir = globalenv())
  list2env(state, globalenv())
}

# The names under which two sets of variables differ.
differing <- function(one, other) {
  names <- union(names(one), names(other))
  names[!vapply(names, function(name) identical(one[[name]], other[[name]]), NA)]
}

execute <- function(statement) {
  # data.table changes its tables in place, which would change the kept ones too.
  if (statement$mutates && isNamespaceLoaded("data.table")) {
    for (name in intersect(statement$uses, names(globalenv()))) {
      if (is.data.frame(globalenv()[[name]])) assign(name, data.table::copy(globalenv()[[name]]), globalenv())
    }
  }
  if (statement$may_fail) attempt(eval(statement$code, globalenv())) else eval(statement$code, globalenv())
}

# states[[i]] holds the variables before statement i. `prepare` is called again after the code has set options.
run_plain <- function(statements, prepare = function() NULL) {
  states <- list(variables())
  folders <- character()
  seconds <- 0
  prepare()
  for (statement in statements) {
    folders <- c(folders, getwd())
    sealed$has_refused <- FALSE
    began <- cpu_seconds()
    failed <- is.null(attempt(execute(statement)))
    if (sealed$has_refused && !statement$may_fail) stop_at(statement, "connects")
    if (failed) stop_at(statement, "fails")
    if (statement$sets_up) prepare() else seconds <- seconds + cpu_seconds() - began
    states <- c(states, list(variables()))
  }
  effects <- Map(differing, states[-length(states)], states[-1L])
  draws <- mapply(function(s, made) ".Random.seed" %in% made && !"set.seed" %in% s$uses, statements, effects)
  list(states = states, effects = effects, draws = draws, folders = folders, seconds = seconds,
       result = globalenv()[[RESULT]])
}

run_variant <- function(statements, plain, edits) {
  surroundings <- surroundings_of(edits)
  is_edited <- seq_along(statements) %in% unlist(lapply(edits, `[[`, "statement"))
  if (surroundings$any) is_edited <- is_edited | !vapply(statements, only_sets_up, NA)
  statements <- edited(statements, edits)
  is_edited <- is_edited | vapply(statements, `[[`, NA, "always_runs")
  first <- which(is_edited)[[1L]]
  restore(plain$states[[first]])
  on.exit(surroundings$leave())
  surroundings$enter()
  changed <- character()
  for (at in first:length(statements)) {
    statement <- statements[[at]]
    after <- plain$states[[at + 1L]]
    reads <- c(statement$uses, if (plain$draws[[at]]) ".Random.seed")
    if (is_edited[[at]] || any(changed %in% reads)) {
      setwd(plain$folders[[at]])
      execute(statement)
      # No variable shows that a file has changed, so its name counts as changed from here on.
      written <- if (statement$always_runs) statement$defines
      changed <- union(differing(variables(), after), c(written, setdiff(changed, names(after))))
    } else {
      list2env(after[intersect(plain$effects[[at]], names(after))], globalenv())
      changed <- setdiff(changed, plain$effects[[at]])
    }
  }
  globalenv()[[RESULT]]
}

only_sets_up <- function(statement) statement$sets_up && !length(statement$defines)
