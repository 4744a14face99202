# Make the varied calls of one export. search/arguments.py chooses them, and vary.py describes the inputs.

SECONDS_FOR_A_CALL <- 2  # An edited argument may start an endless loop.
MOST_MEGABYTES <- 2000  # or be the length of a vector
LONGEST_SHOWN <- 40L  # values of an argument that the call's code writes out

# Returns the code of each call. The calls that there was no time for are left out.
run_variations <- function(fun, name, bases, plan, seconds) {
  mem.maxVSize(MOST_MEGABYTES + sum(gc()[, 2L]))
  deadline <- sum(proc.time()[1:2]) + seconds
  edits_of <- split(seq_along(plan$edit_call), factor(plan$edit_call, seq_along(plan$base)))
  rows_of <- split(plan$row, factor(plan$row_call, seq_along(plan$base)))
  code <- character()
  for (number in seq_along(plan$base)) {
    if (sum(proc.time()[1:2]) > deadline) break
    arguments <- varied(bases[[plan$base[[number]]]], plan, edits_of[[number]], rows_of[[number]])
    # By name, so that a function which labels its result with an argument's code gets a short one.
    variables <- make.unique(sub("^$", "x", names_of(arguments)))
    written <- stats::setNames(lapply(variables, as.name), names(arguments))
    home <- list2env(stats::setNames(list(fun), name), parent = globalenv())
    scope <- list2env(stats::setNames(arguments, variables), parent = home)
    setTimeLimit(cpu = SECONDS_FOR_A_CALL, transient = TRUE)
    tryCatch(logged_as(as.character(number), eval(as.call(c(as.name(name), written)), scope)), error = function(e) NULL)
    setTimeLimit()
    is_short <- lengths(lapply(arguments, unlist)) <= LONGEST_SHOWN
    written[is_short] <- lapply(arguments[is_short], as_written)
    call <- as.call(c(as.name(name), written))
    code[[number]] <- in_one_line(deparse(call, 500L, control = c("keepNA", "keepInteger", "niceNames", "showAttributes")))
  }
  code
}

varied <- function(base, plan, edits, rows) {
  arguments <- base$arguments
  is_given <- base$is_given
  for (edit in edits) {
    at <- plan$edit_target[[edit]]
    is_given[[at]] <- plan$edit_kind[[edit]] != "omit"
    if (!is_given[[at]]) next
    value <- switch(plan$edit_kind[[edit]], missing = NA, text = plan$edit_text[[edit]], plan$edit_number[[edit]])
    row <- plan$edit_row[[edit]]
    column <- plan$edit_column[[edit]]
    if (base$is_choice[[at]]) {
      arguments[[at]] <- value
    } else if (is.list(arguments[[at]])) {
      arguments[[at]][[column]] <- with_value(arguments[[at]][[column]], row, value)
    } else {
      arguments[[at]] <- with_value(arguments[[at]], row, value)
    }
  }
  if (length(rows)) arguments[base$has_main_rows] <- lapply(arguments[base$has_main_rows], with_rows, rows)
  stats::setNames(arguments, base$names)[is_given]
}

with_value <- function(vector, row, value) {
  if (is.factor(vector)) return(replace(vector, row, value))
  kept <- attributes(vector)
  attributes(vector) <- NULL
  # Python has no plain integer that is missing, and few ports expect pandas' own.
  if (is.na(value) && is.integer(vector)) vector <- as.double(vector)
  if (is.character(vector) && is.numeric(value)) value <- format(.Date(value))  # a date, written as text
  vector[[row]] <- as.vector(value, typeof(vector))
  `attributes<-`(vector, kept)
}

with_rows <- function(value, rows) {
  if (is.null(dim(value))) return(value[rows])
  is_numbered <- is.data.frame(value) && !is.character(attr(value, "row.names"))
  value <- value[rows, , drop = FALSE]
  if (is_numbered) rownames(value) <- NULL
  value
}

# Code that a person would write for the value.
as_written <- function(value) {
  if (identical(attributes(value), list(class = "Date"))) return(call("as.Date", format(value)))
  if (!identical(class(value), "data.frame") || .row_names_info(value) > 0L) return(value)
  as.call(c(quote(data.frame), lapply(value, as_written)))
}
