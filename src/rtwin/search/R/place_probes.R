# Put probes into parsed code, without changing what it does.
#
# A function can see the code of its arguments, to name a column or to label a plot. So probes go only into R's
# syntax and into the calls listed here, which are known not to. Code inside any other call is not measured.

OPERATORS <- c("(", "+", "-", "*", "/", "^", "%%", "%/%", "!", "&", "|", "&&", "||", "<", "<=", ">", ">=", "==", "!=", "%in%")
PLAIN_CALLS <- c(
  OPERATORS, "return", "invisible", "on.exit", "c", "list", "structure", "unlist", "paste", "paste0", "sprintf", "cat",
  "print", "message", "sum", "mean", "min", "max", "pmin", "pmax", "abs", "round", "cumsum", "any", "all", "which",
  "nrow", "length", "factor", "as.numeric", "as.integer", "as.character", "as.factor", "as.Date", "do.call", "lapply",
  "sapply", "vapply", "mapply", "apply", "tapply", "Map", "Filter", "Reduce", "Vectorize", "map", "map2", "imap",
  "pmap", "walk", "map_dbl", "map_chr", "map_int", "map_lgl", "map_df", "map_dfr", "bind_rows", "rbindlist", "local",
  "with", "within", "suppressWarnings", "suppressMessages", "system.time", "R6Class"
)
CATCHING_CALLS <- c("try", "tryCatch", "withCallingHandlers")
PIPES <- c("%>%", "%<>%", "%T>%")
# An argument with no name gives its code to a column as its name.
TABLE_MAKERS <- c("data.frame", "tibble", "data.table", ".")
VERBS_THAT_COMPUTE <- c("mutate", "transmute", "summarise", "summarize", "reframe", "transform")
VERBS_THAT_FILTER <- c("filter", "subset")
OTHER_VERBS <- c(
  "select", "rename", "relocate", "arrange", "group_by", "ungroup", "rowwise", "distinct", "count", "slice", "pull",
  "slice_max", "slice_min", "slice_head", "left_join", "inner_join", "full_join", "right_join", "anti_join",
  "semi_join", "pivot_longer", "pivot_wider", "drop_na", "replace_na", "as_tibble", "head", "write_csv"
)
VERBS <- c(VERBS_THAT_COMPUTE, VERBS_THAT_FILTER, OTHER_VERBS)
CONDITIONS <- c("<", "<=", ">", ">=", "==", "!=", "&", "|", "%in%", "is.na", "duplicated", "complete.cases", "grepl")
VECTOR_IFS <- c("ifelse", "if_else", "fifelse")
VECTOR_CASES <- c("case_when", "fcase")
JUMPS <- c("return", "next", "break", "stop", "stopifnot", "abort", "cli_abort", "quit", "q", "UseMethod")
BRANCHING <- c("if", "for", "while", "function", "switch", "{", "[", VECTOR_IFS, VECTOR_CASES, VERBS_THAT_FILTER)

# The same statements, with the same source references. `code` is what parse() gives, or a part of it.
with_probes <- function(code, file) {
  sources <- attr(code, "srcref")
  if (!length(sources)) return(code)
  at <- list(file = file, source = source_facts(attr(sources[[1L]], "srcfile")), parent = 0L)
  at$lines <- c(sources[[1L]][[1L]], sources[[length(sources)]][[3L]])
  declare("top", at)
  for (i in seq_along(code)) {
    if (any(all.names(code[[i]]) %in% BRANCHING)) code[i] <- list(probed(code[[i]], on_lines(at, sources[[i]])))
  }
  write_log(declared$lines)
  declared$lines <- character()
  code
}

on_lines <- function(at, source) replace(at, "lines", list(c(source[[1L]], source[[3L]])))

under <- function(at, number) replace(at, "parent", number)

probed <- function(code, at) {
  head <- head_of(code)
  if (!nzchar(head)) return(code)
  if (head == "{") return(probed_block(code, at))
  if (head == "if") return(probed_if(code, at))
  if (head %in% c("for", "while", "repeat")) return(probed_loop(code, at))
  if (head == "function") return(probed_function(code, at))
  if (head == "switch") return(probed_switch(code, at))
  if (is_assignment(code)) return(probed_assignment(code, at))
  if (head == "[") return(probed_index(code, at))
  if (head %in% VECTOR_IFS) return(probed_vector_if(code, at))
  if (head %in% VECTOR_CASES) return(probed_cases(code, at))
  if (head %in% c(PIPES, VERBS)) return(probed_pipeline(code, at))
  if (head %in% TABLE_MAKERS) return(probed_parts(code, named_positions(code), at))
  if (head %in% c("$", "[[")) return(probed_parts(code, 2L, at))
  at$is_caught <- head %in% CATCHING_CALLS
  if (at$is_caught || head %in% PLAIN_CALLS) probed_parts(code, positions(code)[-1L], at) else code
}

probed_parts <- function(code, parts, at) {
  for (i in intersect(parts, positions(code))) if (is.call(code[[i]])) code[i] <- list(probed(code[[i]], at))
  code
}

named_positions <- function(code) which(nzchar(names(code)))

unnamed_positions <- function(code) setdiff(positions(code)[-1L], named_positions(code))

# A probe goes at the start if `first` is one's number, and after each statement that may leave the block.
probed_block <- function(code, at, first = NULL) {
  sources <- attr(code, "srcref")
  if (length(sources) != length(code)) return(code)
  is_caught <- isTRUE(at$is_caught)
  at$is_caught <- FALSE
  statements <- list(code[[1L]])
  kept <- 1L
  number <- first
  for (i in seq_along(code)[-1L]) {
    if (i > 2L && (is_caught || may_jump(code[[i - 1L]]))) {
      number <- declare("rest", replace(at, "lines", list(c(sources[[i]][[1L]], sources[[length(code)]][[3L]]))))
    }
    if (!is.null(number)) {
      at <- under(at, number)
      statements <- c(statements, call("if", probe(number, FALSE), NULL))  # which no recorder takes for a step
      kept <- c(kept, i)
      number <- NULL
    }
    statements <- c(statements, list(probed(code[[i]], on_lines(at, sources[[i]]))))
    kept <- c(kept, i)
  }
  `attributes<-`(as.call(statements), replace(attributes(code), "srcref", list(sources[kept])))
}

may_jump <- function(code) any(all.names(code) %in% JUMPS)

probed_if <- function(code, at) {
  places <- places_of_parts(code, at)
  yes <- declare("true", places[[3L]], code[[2L]])
  has_else <- length(code) == 4L
  no <- declare("false", places[[if (has_else) 4L else 2L]], code[[2L]], has_lines = has_else)
  code[2L] <- list(call("if", code[[2L]], probe(yes, TRUE), probe(no, FALSE)))
  code <- probed_parts(code, 3L, under(places[[3L]], yes))
  if (has_else) probed_parts(code, 4L, under(places[[4L]], no)) else code
}

probed_loop <- function(code, at) {
  body <- length(code)
  if (head_of(code) == "repeat") return(probed_parts(code, body, at))
  place <- places_of_parts(code, at)[[body]]
  number <- declare("loop", place)
  head <- code[[body - 1L]]
  is_for <- head_of(code) == "for"
  code[[body - 1L]] <- if (is_for) probe_call(".loop", head, number) else call("if", head, probe(number, TRUE), FALSE)
  probed_parts(code, body, under(place, number))
}

probed_function <- function(code, at, name = "") {
  body <- code[[3L]]
  if (length(code) < 4L || is.null(code[[4L]]) || identical(as.list(body), list(quote(`{`)))) return(code)
  at <- on_lines(at, code[[4L]])
  if (at$source$reads_bodies || name %in% at$source$shown_functions) {
    declare("unmeasured", at)
    return(code)
  }
  at[c("is_caught", "is_guarded")] <- list(FALSE, FALSE)
  number <- declare("function", at, name)
  at <- under(at, number)
  code[[3L]] <- if (head_of(body) == "{") probed_block(body, at, number) else call("if", probe(number, TRUE), probed(body, at))
  code
}

probed_switch <- function(code, at) {
  places <- places_of_parts(code, at)
  if (!identical(setdiff(which(names(code) == "EXPR"), 2L), integer()) || "..." %in% all.names(code, FALSE)) return(code)
  for (i in positions(code)[-(1:2)]) {
    label <- if (is.null(names(code))) as.character(i - 2L) else names(code)[[i]]
    number <- declare(if (nzchar(label)) "case" else "default", places[[i]], label)
    code[[i]] <- call("if", probe(number, TRUE), probed(code[[i]], under(places[[i]], number)))
  }
  code
}

probed_assignment <- function(code, at) {
  if (head_of(code[[2L]]) == "[") code[[2L]] <- with_probed_mask(code[[2L]], at)
  if (head_of(code[[3L]]) != "function") return(probed_parts(code, 3L, at))
  code[[3L]] <- probed_function(code[[3L]], at, deparse(code[[2L]], nlines = 1L))
  code
}

# x[x < 0], and data.table's d[x < 0, y := ...]. Its `by` names columns after their code.
probed_index <- function(code, at) {
  code <- probed_parts(with_probed_mask(code, at), 2L, at)
  if (!4L %in% unnamed_positions(code)) return(code)
  if (head_of(code[[4L]]) == ".") return(probed_parts(code, 4L, at))
  if (head_of(code[[4L]]) == ":=") code[[4L]] <- probed_parts(code[[4L]], c(3L, named_positions(code[[4L]])), at)
  code
}

with_probed_mask <- function(code, at) {
  if (!3L %in% unnamed_positions(code) || !is_condition(code[[3L]])) return(code)
  # data.table looks up d[id == 1] in an index, if it sees that code. With a probe it would scan every row.
  is_lookup <- any(c("==", "%in%") %in% all.names(code[[3L]])) && !"$" %in% all.names(code[[3L]])
  if (!(is_lookup && (at$source$has_data_table || isNamespaceLoaded("data.table")))) code[[3L]] <- probed_condition(code[[3L]], at)
  code
}

is_condition <- function(code) {
  if (head_of(code) %in% c("!", "(")) is_condition(code[[2L]]) else head_of(code) %in% CONDITIONS
}

# `branches` are the places of the code for TRUE and for FALSE, if there is any.
probed_condition <- function(test, at, branches = NULL) {
  # These stand for code or for several arguments, and only the function that is called can expand them.
  if (any(all.names(test) %in% c("...", "if_any", "if_all")) || grepl("!!!", deparse(test, nlines = 1L), fixed = TRUE)) return(test)
  number <- declare("evaluated", at, has_lines = FALSE)
  for (i in 1:2) {
    place <- under(if (is.null(branches)) at else branches[[i]], number)
    declare(c("true", "false")[[i]], place, test, has_lines = !is.null(branches))
  }
  probe_call(".condition", test, number)
}

probed_vector_if <- function(code, at) {
  if (length(code) < 4L || !identical(unnamed_positions(code)[1L], 2L)) return(code)
  places <- places_of_parts(code, at)
  code[[2L]] <- probed_condition(code[[2L]], places[[2L]], if (!any(named_positions(code) %in% 3:4)) places[3:4])
  for (i in 3:4) code <- probed_parts(code, i, places[[i]])
  code
}

probed_cases <- function(code, at) {
  parts <- unnamed_positions(code)
  is_formulas <- head_of(code) == "case_when"
  is_case <- function(i) head_of(code[[i]]) == "~" && length(code[[i]]) == 3L
  if (!length(parts) || "..." %in% all.names(code) || (is_formulas && !all(vapply(parts, is_case, NA)))) return(code)
  tests <- lapply(if (is_formulas) parts else parts[c(TRUE, FALSE)], function(i) c(i, if (is_formulas) 2L))
  places <- places_of_parts(code, at)
  number <- declare("evaluated", at, has_lines = FALSE)
  for (test in tests) {
    declare(if (isTRUE(code[[test]])) "default" else "case", under(places[[test[[1L]]]], number), code[[test]])
  }
  default <- which(names(code) %in% c(".default", "default"))
  default <- if (length(default)) declare("default", under(places[[default[[1L]]]], number)) else 0L
  for (case in seq_along(tests)) {
    code[[tests[[case]]]] <- probe_call(".case", code[[tests[[case]]]], number, case, default * (case == length(tests)))
  }
  code
}

# A database or Arrow may run dplyr's verbs. Then the code must be as it was written.
probed_pipeline <- function(code, at) {
  if (isTRUE(at$is_guarded)) return(probed_verb(code, at))
  if (any(all.names(code) %in% c(probes$.translators, "tbl", "collect"))) return(code)
  before <- declared$count
  changed <- probed_verb(code, replace(at, "is_guarded", TRUE))
  if (declared$count == before) code else call("if", probe_call(".in_memory"), changed, code)
}

probed_verb <- function(code, at, is_piped = FALSE) {
  head <- head_of(code)
  if (head %in% PIPES) {
    code <- probed_parts(code, 2L, at)
    if (head_of(code[[3L]]) %in% VERBS) code[[3L]] <- probed_verb(code[[3L]], at, is_piped = TRUE)
    return(code)
  }
  parts <- unnamed_positions(code)
  if (!is_piped && length(parts)) code <- probed_parts(code, parts[[1L]], at)
  if (head %in% OTHER_VERBS) return(code)
  places <- places_of_parts(code, at)
  for (i in if (head %in% VERBS_THAT_COMPUTE) named_positions(code)) code <- probed_parts(code, i, places[[i]])
  for (i in if (head %in% VERBS_THAT_FILTER) parts) {
    if (is_condition(code[[i]])) code[[i]] <- probed_condition(code[[i]], places[[i]])
  }
  code
}
