# A function that a test passes in is logged as a table of what it was asked and what it answered.

MOST_ANSWERS <- 500L  # in one table

# The table of this function, if it has one within the outer call that is running.
callback_of <- function(fun) {
  if (!is.null(answers <- hook_of(fun)$answers)) return(answers)
  Find(function(answers) identical(answers$original, fun), log$current_callbacks)
}

describe_callback <- function(fun) {
  answers <- callback_of(fun)
  if (is.null(answers)) {
    answers <- list2env(list(rows = list(), original = fun))
    answers$number <- append_to(log, "callbacks", answers)
    answers$copy <- hooked(fun, list(answers = answers))
    log$current_callbacks <- c(log$current_callbacks, answers)
  }
  list(kind = "callback", number = answers$number)
}

with_hooked_callbacks <- function(value) {
  if (is.function(value) && is.null(hook_of(value)) && !is.null(answers <- callback_of(value))) return(answers$copy)
  if (typeof(value) == "list" && !is.object(value) && !is_data(value)) value[] <- lapply(value, with_hooked_callbacks)
  value
}

# Puts the hooked copies in place of the arguments, in the frame of the function that was called.
swap_callbacks <- function(given, frame) {
  if (!length(log$current_callbacks)) return()
  values <- lapply(given$values, with_hooked_callbacks)
  is_changed <- !mapply(identical, values, given$values)
  is_in_dots <- given$variables == ""
  for (at in which(is_changed & !is_in_dots)) {
    code <- given$code[[at]]
    if (is.symbol(code)) {  # substitute() must still find the function's name
      scope <- list2env(`names<-`(values[at], as.character(code)))
      do.call(delayedAssign, list(given$variables[[at]], code, scope, frame))
    } else {
      assign(given$variables[[at]], values[[at]], frame)
    }
  }
  if (any(is_changed & is_in_dots) && !given$reads_code) {
    assign("...", do.call(function(...) environment(), values[is_in_dots], quote = TRUE)[["..."]], frame)
  }
}

# UseMethod() passes on the arguments as the caller gave them, so a method has to swap them again.
swapping_callbacks <- function(method) {
  about <- list2env(list(fun = method))
  swap <- function() {
    is_dispatched <- isTRUE(log$is_on) && length(log$current_callbacks) && !is.null(innermost_call())
    if (is_dispatched) swap_callbacks(given_arguments(about, parent.frame()), parent.frame())
  }
  with_body(method, call("{", as.call(list(swap)), body(method)))
}

begin_callback <- function(about, frame, depth) {
  if (length(about$answers$rows) >= MOST_ANSWERS) return(FALSE)
  values <- given_arguments(about, frame)$values
  log$open <- c(log$open, list2env(list(about = about, frame = frame, depth = depth, values = values)))
  TRUE
}

note_answer <- function(answers, values, value) {
  has_room <- length(answers$rows) < MOST_ANSWERS
  if (has_room && is_data(values) && is_data(value)) append_to(answers, "rows", list(unname(values), value))
  FALSE
}
