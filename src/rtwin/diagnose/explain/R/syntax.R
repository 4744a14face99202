# Small tools for R's syntax trees. A path is the positions that lead from a statement to a part of it.

list2env(as.list(getOption("rtwin.runtime")), environment())

`%or%` <- function(value, otherwise) if (is.null(value)) otherwise else value

strings_in <- function(code) gather(code, function(part) if (is.character(part)) part[!is.na(part)])

functions_called <- function(code) unique(gather(code, function(part) if (is.call(part)) head_of(part)))

change_at <- function(code, path, change) {
  if (!length(path)) return(change(code))
  parts <- as.list(code)
  parts[path[[1L]]] <- list(change_at(parts[[path[[1L]]]], path[-1L], change))
  if (is.call(code)) as.call(parts) else as.pairlist(parts)
}

# x %>% f(y) as f(x, y), so that arguments can be matched. A pipe that places its dot stays.
without_pipes <- function(code) {
  if (!is.call(code)) return(code)
  for (at in positions(code)) if (is.call(code[[at]])) code[[at]] <- without_pipes(code[[at]])
  if (head_of(code) != "%>%" || identical(code[[2L]], quote(.))) return(code)
  step <- if (nzchar(function_name(code[[3L]]))) as.call(list(code[[3L]])) else code[[3L]]
  if (!is_word(head_of(step)) || uses_dot(step)) return(code)
  as.call(append(as.list(step), list(code[[2L]]), 1L))
}

uses_dot <- function(code) {
  if (head_of(code) == "~") return(FALSE)
  identical(code, quote(.)) || any(vapply(positions(code), function(at) uses_dot(code[[at]]), NA))
}

brief <- function(code, width = 50L) {
  text <- gsub("\\s+", " ", paste(deparse(code, width.cutoff = 500L, nlines = 3L, control = NULL), collapse = " "))
  if (nchar(text) > width) paste0(substr(text, 1L, width - 3L), "...") else text
}

# The user's code within the text of a change. Python makes it a part of its own in the message.
quoted <- function(code) paste0("\001", brief(code), "\001")

is_number <- function(code) is.numeric(code) && length(code) == 1L && is.finite(code)

is_text <- function(code) is.character(code) && length(code) == 1L && !is.na(code)

# Whether a function is called by name, and is not an operator.
is_word <- function(name) grepl("^[[:alpha:]]", name)
