# What the recorders share: writing into `folder`, and reading a statement.

# A file is opened anew each time, since a script may close all connections.
append_to <- function(name, write) {
  connection <- unwatched(file(file.path(folder, name), "ab", encoding = "native.enc"))
  on.exit(close(connection))
  unwatched(write(connection))
}

quoted <- function(text) {
  text <- iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "?")
  text <- gsub("\n", "\\n", gsub('(["\\\\])', "\\\\\\1", text), fixed = TRUE)
  sprintf('"%s"', gsub("[\001-\037]", " ", text))
}

json_list <- function(items) paste0("[", paste(items, collapse = ","), "]")

is_definition <- function(code) is_assignment(code) && head_of(code[[3L]]) == "function"

# The variable that a call assigns to, or changes in place as data.table does. NULL if there is none.
target_of <- function(code) {
  head <- head_of(code)
  in_place <- head %in% c("%<>%", "set", "setDT", "setnames", "setorder", "setorderv", "setkey", "setkeyv") ||
    (head == "[" && ":=" %in% all.names(code))
  if (!(is_assignment(code) || in_place) || length(code) < 2L) return(NULL)
  name <- if (is.character(code[[2L]])) code[[2L]] else all.vars(code[[2L]])[1L]
  if (!is.na(name)) name
}
