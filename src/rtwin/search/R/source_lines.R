# What placing probes needs to know of a source file: the lines of each part of a call, and whether the code
# looks at the bodies of its own functions.

BODY_READERS <- c("body", "functionBody", "fn_body", "Deriv")  # whichever function they get
CODE_PRINTERS <- c("deparse", "deparse1", "dput", "dump", "as.list", "formals", "format", "identical", "all.equal", "digest", "hash")

known_sources <- new.env()
known_sources$reads_bodies <- FALSE
known_sources$shown_functions <- character()

# source() gives a file's statements one by one, so the facts of each file are kept.
# What one file does to functions holds for the files that are loaded after it.
source_facts <- function(srcfile) {
  for (facts in known_sources$files) if (identical(facts$srcfile, srcfile)) return(facts)
  # A package looks at the functions that it is given, and not at its own.
  words <- if (isTRUE(known_sources$is_package)) character() else source_words(srcfile)
  is_called <- c(words, "")[-1L] == "("
  known_sources$reads_bodies <- known_sources$reads_bodies || any(words[is_called] %in% BODY_READERS)
  shown <- gsub("[\"']", "", words[which(is_called & words %in% CODE_PRINTERS) + 2L])
  known_sources$shown_functions <- union(known_sources$shown_functions, shown)
  facts <- list2env(c(list(srcfile = srcfile, has_data_table = "data.table" %in% words), mget(c("reads_bodies", "shown_functions"), known_sources)))
  known_sources$files <- c(known_sources$files, facts)
  facts
}

# The text of each token, in order. This is far quicker than getParseData(), which most files never need.
source_words <- function(srcfile) {
  data <- srcfile$parseData
  if (is.null(data)) character() else attr(data, "text")[data[5L, ] == 1L]
}

# The place of each part of a call, by its position. A part that cannot be found gets the call's lines.
places_of_parts <- function(code, at) {
  places <- rep(list(at), length(code))
  if (at$lines[[1L]] == at$lines[[2L]]) return(places)
  parts <- positions(code)[-1L]
  found <- part_lines(code, at)
  for (back in seq_len(min(length(parts), NROW(found))) - 1L) {  # From the end, as `|>` adds a first argument.
    places[[parts[[length(parts) - back]]]]$lines <- found[nrow(found) - back, ]
  }
  for (i in parts) {
    sources <- if (head_of(code[[i]]) == "{") attr(code[[i]], "srcref")
    if (length(sources) > 1L) places[[i]]$lines <- c(sources[[2L]][[1L]], sources[[length(sources)]][[3L]])
  }
  places
}

# A matrix of the first and last line of each argument, or NULL.
part_lines <- function(code, at) {
  if (is.null(at$source$nodes)) at$source$nodes <- utils::getParseData(at$source$srcfile)
  nodes <- at$source$nodes
  heads <- which(nodes$text == head_of(code) & nodes$line1 >= at$lines[[1L]] & nodes$line1 <= at$lines[[2L]])
  for (head in heads) {
    is_call <- nodes$token[[head]] == "SYMBOL_FUNCTION_CALL"
    id <- nodes$parent[[head]]
    if (is_call) id <- nodes$parent[[match(id, nodes$id)]]
    if (length(heads) > 1L && !ends_alike(code, utils::getParseText(nodes, id))) next
    parts <- which(nodes$parent == id & !nodes$terminal)
    if (is_call) parts <- parts[-1L]
    return(cbind(nodes$line1[parts], nodes$line2[parts]))
  }
}

# Whether the text is this call. `|>` may have given the call another first argument, which the text lacks.
ends_alike <- function(code, text) {
  written <- tryCatch(str2lang(paste0("(", text, ")"))[[2L]], error = function(e) NULL)
  if (!is.call(written) || length(written) > length(code)) return(FALSE)
  last_parts <- function(call) lapply(utils::tail(as.list(call), length(written) - 1L), all.names)
  identical(last_parts(code), last_parts(written))
}
