# Log each call of a function as it happens. The hook goes into the function's body, because a wrapper
# would change what sys.call(), parent.frame() and substitute() see.

# Of one export in one file, this many calls are logged, and then an ever thinner sample of the rest.
MOST_CALLS <- 5000L
MOST_INNER_CALLS <- 50L
SAMPLE_GROWTH <- 1.05  # from the number of one sampled call to that of the next
LARGEST_INNER_BYTES <- 1e6  # of an inner call's arguments

# The log of the file that is running. `open` holds the calls that have begun and not yet ended.
log <- new.env()

start_log <- function(has_limits) {
  list2env(envir = log, list(
    calls = list(), callbacks = list(), store = new_store(), open = list(), count = 0L, is_on = TRUE,
    has_limits = has_limits, counts = new.env(), seen = new.env(), dropped = new.env(), objects = new.env(),
    fits = list(), last_callee = NULL, seeds_set = 0L, lacking = NULL, change = NULL, stopped = FALSE, usual = surroundings()
  ))
}

# A copy of `fun` that logs its calls. `target` says whose they are: it has `export` and `callee`, or else
# `answers`, the table of a callback.
hooked <- function(fun, target) {
  before <- hook_of(fun)
  echo <- if (is.null(before$answers)) before$echo else before$answers  # of a callback that is returned
  if (!is.null(before)) fun <- with_body(fun, body(before$fun))
  if (is.primitive(fun)) fun <- as_closure(fun)
  about <- list2env(c(target, list(fun = fun, echo = echo)))
  enter <- structure(class = "rtwin_hook", function() {
    isTRUE(log$is_on) && begin_call(about, parent.frame(), sys.parent(), parent.frame(2L))
  })
  # withCallingHandlers() would put a frame around the body. This adds the handlers to the function's own.
  listen <- bquote(.Internal(.addCondHands(c("error", "warning"), .(list(note_error, note_warning)), .(baseenv()), NULL, TRUE)))
  code <- if ("on.exit" %in% all.names(body(fun))) keeping_exit_hook(body(fun))
    else if (isNamespace(environment(fun))) .Internal(bodyCode(fun))  # stays compiled
    else body(fun)
  with_body(fun, call("{", call("if", as.call(list(enter)), call("{", listen, exit_hook())), code))
}

# `body<-` alone would drop the function's class and other attributes.
with_body <- function(fun, code) {
  copy <- fun
  body(copy) <- code
  attributes(copy) <- attributes(fun)[names(attributes(fun)) != "srcref"]
  if (isS4(fun)) asS4(copy) else copy
}

# What `hooked` noted about this function, or NULL if it has no hook.
hook_of <- function(fun) {
  code <- body(fun)
  if (!is_call_of(code, "{") || length(code) != 3L || !is_call_of(code[[2L]], "if")) return(NULL)
  test <- code[[2L]][[2L]]
  if (is.call(test) && inherits(test[[1L]], "rtwin_hook")) environment(test[[1L]])$about
}

as_closure <- function(primitive) {
  parameters <- names(formals(args(primitive)))
  if (length(parameters) != 1L || parameters == "...") return(eval(bquote(function(...) .(primitive)(...)), globalenv()))
  as.function(c(formals(args(primitive)), as.call(list(primitive, as.name(parameters)))), globalenv())
}

NO_VALUE <- new.env()

# Code that ends the logged call when its function exits. If the value holds functions, their hooked
# copies are returned in its place. Of several such hooks only the last one that was set acts.
exit_hook <- function() {
  token <- new.env()
  arm <- function() if (!is.null(call <- call_in(parent.frame()))) call$token <- token
  leave <- function(value) {
    call <- call_in(parent.frame())
    !is.null(call) && identical(call$token, token) && end_call(call, value)
  }
  ending <- bquote(if (.(leave)(base::returnValue(.(NO_VALUE)))) return(.(function() log$replacement)()))
  bquote({ .(arm)(); base::on.exit(.(ending), add = TRUE) })
}

# The function's own on.exit() would remove the hook, or run after it.
keeping_exit_hook <- function(code) {
  if (is_call_of(code, "on.exit")) return(call("{", code, exit_hook(), quote(invisible())))
  if (!is.call(code) || is_call_of(code, c("function", "quote", "bquote", "substitute"))) return(code)
  for (at in seq_along(code)) if (is.call(code[[at]])) code[[at]] <- keeping_exit_hook(code[[at]])
  code
}

innermost_call <- function() {
  while (length(log$open)) {
    call <- log$open[[length(log$open)]]
    if (call$depth < sys.nframe() && identical(sys.frame(call$depth), call$frame)) return(call)
    log$open[[length(log$open)]] <- NULL  # something removed its hook
  }
  NULL
}

call_in <- function(frame) {
  call <- if (isTRUE(log$is_on)) innermost_call()
  if (identical(call$frame, frame)) call
}

# Returns whether the call is logged.
begin_call <- function(about, frame, depth, caller) {
  if (!is.null(about$answers)) return(begin_callback(about, frame, depth))
  outer <- innermost_call()
  is_inner <- !is.null(outer) || isTRUE(about$is_inner) || is_in_package(caller)
  if (is_inner && !is.null(log$change)) return(FALSE)  # A varied call is judged as a whole.
  has_room <- !log$has_limits || has_room_for(about$export, is_inner)
  if (!has_room && is_inner) return(FALSE)
  # The arguments are evaluated before this call opens, so in f(g(x)) the call of g is not an inner one.
  # An error of the hook's own must never reach the package's code.
  given <- tryCatch(given_arguments(about, frame), error = function(e) list(values = list(emptyenv()), parameters = character()))
  if (is.null(outer)) log$current_callbacks <- list()
  if (is_inner && utils::object.size(given$values) > LARGEST_INNER_BYTES) return(FALSE)
  logged <- tryCatch(log_arguments(given, frame), error = function(e) list(obstacle = "a value that could not be logged"))
  call <- list2env(c(logged, list(
    about = about, frame = frame, depth = depth, caller = caller, given = given, is_inner = is_inner,
    has_room = has_room, code = short_code(sys.call(depth)), change = log$change
  )))
  if (is_inner && !is_new_inner_call(call)) return(FALSE)
  call$number <- log$count <- log$count + 1L
  around <- surroundings()
  call$surroundings <- changed_surroundings(around)
  call$chance <- chance_state()
  if (is.null(outer)) {
    call$state <- package_state(around)
    call$first_inner <- length(log$calls) + 1L
    log$lacking <- NULL
    reached()
  }
  log$open <- c(log$open, call)
  TRUE
}

has_room_for <- function(export, is_inner) {
  key <- paste(export, is_inner)
  number <- count_in(log$counts, key)
  if (number <= if (is_inner) MOST_INNER_CALLS else MOST_CALLS) return(TRUE)
  floor(base::log(number, SAMPLE_GROWTH)) > floor(base::log(number - 1L, SAMPLE_GROWTH))
}

is_new_inner_call <- function(call) {
  key <- paste(c(call$about$export, unlist(call$about$callee), call$names, call$values), collapse = " ")
  is.null(call$obstacle) && count_in(log$seen, substr(key, 1L, 5000L)) == 1L
}

# Whether the calling code is the package's. Tests also run below its namespace, in a marked environment.
is_in_package <- function(caller) {
  while (!identical(caller, globalenv()) && !identical(caller, emptyenv()) && !identical(caller, log$tests)) {
    if (isNamespace(caller)) return(identical(caller, watched$home))
    caller <- parent.env(caller)
  }
  FALSE
}

# A loop makes the same call again and again, and writing it out costs more than all the rest.
short_code <- function(code) {
  if (!identical(code, log$last_call)) {
    log$last_call <- code
    if (is.function(code[[1L]])) code[[1L]] <- quote(FUN)
    log$last_code <- in_one_line(deparse(code, width.cutoff = 500L, nlines = 10L, control = NULL))
  }
  log$last_code
}

# Returns whether `log$replacement` is to be returned in place of the value.
end_call <- function(call, value) {
  log$open[[length(log$open)]] <- NULL
  if (!is.null(call$about$answers)) return(note_answer(call$about$answers, call$values, value))
  log$is_on <- FALSE
  on.exit(log$is_on <- TRUE)
  if (!is.null(call$state)) call$reached <- reached()
  note_state(call)
  if (!is.null(call$about$echo)) note_answer(call$about$echo, call$given$values, value)
  if (!call$has_room && !isTRUE(call$changes_state)) {
    count_in(log$dropped, call$about$export)
    return(FALSE)
  }
  # An error here would take the place of the function's value.
  outcome <- tryCatch(if (identical(value, NO_VALUE)) outcome_of_error(call) else outcome_of_value(call, value),
                      error = function(e) list(not_compared = "unlogged"))
  fields <- c("number", "names", "values", "is_data", "is_inner", "changes_state", "code", "change", "obstacle",
              "surroundings", "warning", "reached")
  append_to(log, "calls", c(mget(fields, call, ifnotfound = list(NULL)), stored_callee(call), outcome))
  length(outcome$functions) > 0L
}

# The same for call after call of a loop.
stored_callee <- function(call) {
  about <- call$about
  if (!identical(log$last_callee$key, key <- list(about, call$given$parameters))) {
    stored <- lapply(list(callee = about$callee, parameters = call$given$parameters), store_value, store = log$store)
    log$last_callee <- list(key = key, fields = c(list(export = about$export), stored))
  }
  log$last_callee$fields
}

note_state <- function(call) {
  # What a function keeps in its own scope is not in package_state(), so its code is taken as the sign.
  if (isTRUE(call$about$keeps_state)) for (one in c(log$open, call)) one$changes_state <- TRUE
  if (is.null(call$state)) return()
  if (!identical(package_state(), call$state)) {
    call$changes_state <- TRUE
    accept_surroundings(except = call$surroundings)
  }
  # The port repeats the inner calls as part of this one. Replayed again, they would change the state twice.
  if (isTRUE(call$changes_state)) log$calls <- log$calls[seq_len(call$first_inner - 1L)]
}

note_error <- function(error) {
  call <- if (isTRUE(log$is_on)) innermost_call()
  if (is.null(call) || identical(call$error, error)) return()
  raisers <- list(stop, stopifnot, match.arg)
  frames <- seq.int(call$depth, sys.nframe())
  is_deliberate <- inherits(error, "rlang_error") ||
    any(vapply(frames, function(at) any(vapply(raisers, identical, NA, sys.function(at))), NA))
  for (one in log$open) list2env(list(error = error, is_deliberate = is_deliberate), one)
}

note_warning <- function(warning) {
  if (!isTRUE(log$is_on)) return()
  text <- paste(conditionMessage(warning), collapse = " ")
  if (grepl("restarting interrupted promise", text, fixed = TRUE)) invokeRestart("muffleWarning")  # from logging
  for (one in log$open) if (is.null(one$warning)) one$warning <- text
}
