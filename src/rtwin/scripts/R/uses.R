# Which variables no later statement uses. This reads the statements at the top level as they run.

variables <- new.env()       # for each, its last assignment: `statement`, `time`, `is_input` and `unused`
function_reads <- new.env()  # the global names that each of the user's functions mentions
counters <- character()      # the variables of `for` loops

# Given a variable, these show a part of it or its structure. That is not a result, and not a use.
looks <- c("head", "tail", "str", "glimpse", "View", "names", "colnames", "dim", "class", "typeof", "ls",
           "slice_head", "skim", "spec", "describe", "attach", "detach", "rm", "stopifnot")
# What these give or print is about the session, whatever their arguments are.
session_calls <- c("library", "require", "requireNamespace", "p_load", "install.packages", "sessionInfo",
                   "session_info", "packageVersion", "citation", "getwd", "setwd", "search", "gc", "options",
                   "par", "dev.off", "dev.cur", "layout", "Sys.time", "Sys.Date", "date", "Sys.setlocale",
                   "system.time", "proc.time", "list.files", "dir", "file.remove", "file.copy", "file.exists",
                   "help", "?", "data", "load", "source", "sys.source", "suppressPackageStartupMessages")
wrappers <- c("print", "(", "invisible", "kable", "suppressMessages", "suppressWarnings")
pipes <- c("%>%", "%T>%")

without_pipe <- function(code) {
  if (!head_of(code) %in% pipes) return(code)
  step <- if (is.call(code[[3L]])) as.list(code[[3L]]) else list(code[[3L]])
  as.call(c(step[1L], code[[2L]], step[-1L]))
}

without_wrappers <- function(code) {
  code <- without_pipe(code)
  if (head_of(code) %in% wrappers && 2L %in% positions(code)) without_wrappers(code[[2L]]) else code
}

is_look <- function(code, frame) {
  code <- without_wrappers(code)
  if (head_of(code) %in% session_calls) return(TRUE)
  if (!2L %in% positions(code)) return(head_of(code) == "ls")
  subject <- code[[2L]]
  if (head_of(code) == "summary") return(is.name(subject) && is.data.frame(get0(as.character(subject), frame)))
  is_first_rows <- is_selection(code) && head_of(code[[3L]]) == ":" && identical(code[[3L]][[2L]], 1)
  is_variable <- is.name(subject) || head_of(subject) == "$" || is_selection(subject)
  is_first_rows || head_of(code) == "stopifnot" || head_of(code) %in% looks && is_variable
}

# Whether it is head(ranked, 3) of a computed variable. The script has chosen those rows, so they are a result.
is_top_rows <- function(code) {
  code <- without_wrappers(code)
  head_of(code) %in% c("head", "tail") && length(code) == 3L && is.name(code[[2L]]) &&
    isFALSE(variables[[as.character(code[[2L]])]]$is_input)
}

# Whether it is d[1:8, ] or d[, c("a", "b")], which compute nothing.
is_selection <- function(code) {
  head_of(code) == "[" && length(code) == 4L && is.name(code[[2L]]) && length(all.vars(code)) == 1L &&
    all(all.names(code[-2L]) %in% c("[", "c", ":")) && sum(all.names(code) == as.character(code[[2L]])) == 1L
}

# Whether the value is only read from a file, or written out in the code.
is_input <- function(code) {
  code <- without_pipe(code)
  if (!is.call(code)) return(!is.name(code))
  head <- head_of(code)
  if (head %in% c("as.data.frame", "as_tibble", "as.data.table") && length(code) == 2L) return(is_input(code[[2L]]))
  if (head %in% c("c", "list", "data.frame", "tibble", "tribble", "matrix", "factor", "rep", "seq", ":", "-")) {
    return(all(vapply(as.list(code)[positions(code)[-1L]], is_input, NA)))
  }
  head %in% c("~", "::", "file.path", "here", "Sys.time", "Sys.Date", "proc.time", "par", "options") ||
    grepl(reading_calls, head, perl = TRUE)
}

# The names that the code mentions. `d$x` counts as "d$x" only, so that a column can stay unused.
reads_of <- function(code) {
  if (is.name(code)) return(as.character(code))
  if (!is.call(code) && !is.pairlist(code)) return(character())
  if (head_of(code) == "$" && length(code) == 3L && is.name(code[[2L]])) return(paste0(code[[2L]], "$", code[[3L]])[1L])
  as.character(unique(unlist(lapply(as.list(code), reads_of))))
}

with_function_reads <- function(reads) {
  repeat {
    more <- union(reads, unlist(mget(reads[nzchar(reads)], function_reads, ifnotfound = list(NULL))))
    if (length(more) == length(reads)) return(reads)
    reads <- more
  }
}

note_reads <- function(reads, except = NULL) {
  reads <- with_function_reads(reads)
  for (name in setdiff(intersect(sub("\\$.*", "", reads), names(variables)), except)) {
    unused <- setdiff(variables[[name]]$unused, c(name, reads))
    variables[[name]]$unused <- if (name %in% reads) character() else unused
  }
}

note_assignment <- function(name, statement, is_input, part = name) {
  unused <- if (part == name) name else union(variables[[name]]$unused, part)
  variables[[name]] <- list(statement = statement, time = tick(), is_input = is_input, unused = unused)
}

# Called once the statement has run. Branches are taken as if all of them ran.
note_uses <- function(code, statement, except = NULL) {
  head <- head_of(code)
  if (is_definition(code)) {
    own <- c(names(code[[3L]][[2L]]), assigned_in(code[[3L]][[3L]], except = "<<-"))
    reads <- reads_of(code[[3L]][2:3])
    function_reads[[target_of(code)]] <- reads[!sub("\\$.*", "", reads) %in% own]
  } else if (head %in% c("{", "(")) {
    for (inner in as.list(code)[-1L]) note_uses(inner, statement)
  } else if (head == "if") {
    # A condition that only chooses a message leaves its variables to be compared.
    if (length(assigned_in(code))) note_reads(reads_of(code[[2L]]))
    for (inner in as.list(code)[-(1:2)]) note_uses(inner, statement)
  } else if (head %in% c("for", "while", "repeat")) {
    if (head == "for") counters <<- union(counters, as.character(code[[2L]]))
    note_uses(code[[length(code)]], statement)
    note_reads_in_loop(code)
  } else if (!is.null(name <- target_of(code))) {
    note_reads(reads_of(if (is_assignment(code)) as.list(code)[[3L]] else code))
    is_column <- head_of(code[[2L]]) == "$" && is.name(code[[2L]][[2L]])
    if (is.call(code[[2L]]) && !is_column) note_reads(reads_of(code[[2L]]))
    is_given <- is_assignment(code) && !is.call(code[[2L]]) && is_input(code[[3L]])
    note_assignment(name, statement, is_given, if (is_column) reads_of(code[[2L]]) else name)
  } else if (!is_look(code, globalenv())) {
    note_reads(reads_of(code))
  }
}

# The next round of a loop comes after its last statement. A variable that only feeds itself stays unused.
note_reads_in_loop <- function(code) {
  if (head_of(code) %in% c("{", "if", "for", "while", "repeat")) {
    for (inner in as.list(code)[-1L]) note_reads_in_loop(inner)
  } else {
    note_reads(reads_of(code), except = target_of(code))
  }
}

assigned_in <- function(code, except = "") {
  if (!is.call(code) || head_of(code) == "function") return(character())
  own <- if (head_of(code) == "for") as.character(code[[2L]]) else if (head_of(code) != except) target_of(code)
  c(own, unlist(lapply(as.list(code)[-1L], assigned_in, except)))
}

# load(), data(), assign() and `<<-` make variables that the statement does not name.
note_new_variables <- function(code, statement) {
  is_loaded <- head_of(code) %in% c("load", "data")
  for (name in setdiff(ls(globalenv(), sorted = FALSE), names(variables))) note_assignment(name, statement, is_loaded)
}

# "result", "used", "input" or "counter". scripts/results/record.py says what they mean.
role_of <- function(name) {
  about <- variables[[name]]
  if (name %in% counters) "counter" else if (about$is_input) "input" else if (length(about$unused)) "result" else "used"
}
