# Small edits of the code's own structure: what a port may leave out, add, exchange or mistake.

# Functions and operators that a port may take for one another.
SIBLINGS <- list(
  c("<", "<="), c(">", ">="), c("<", ">"), c("==", "!="), c("&", "|"), c("+", "-"), c("*", "/"), c("/", "%/%"),
  c("mean", "median", "sum"), c("sd", "var"), c("min", "max"), c("pmin", "pmax"), c("any", "all"), c("cor", "cov"),
  c("round", "floor", "ceiling", "trunc"), c("round", "signif"), c("as.integer", "round", "floor"),
  c("log", "log10", "log2", "log1p"), c("rowSums", "colSums"), c("rowMeans", "colMeans"), c("*", "%*%"),
  c("left_join", "inner_join", "full_join", "right_join"), c("lag", "lead"), c("first", "last"), c("head", "tail"),
  c("min_rank", "dense_rank", "row_number"), c("percent_rank", "cume_dist"), c("n_distinct", "length"),
  c("slice_max", "slice_min"), c("floor_date", "ceiling_date", "round_date"), c("mdy", "dmy"),
  c("str_replace", "str_replace_all"), c("sub", "gsub"), c("factor", "as.numeric"), c("as.factor", "as.numeric"),
  c("binomial", "quasibinomial"), c("poisson", "quasipoisson"), c("residuals", "rstandard", "rstudent"),
  c("rstandard", "rstudent"), c("AIC", "BIC"), c("acf", "pacf"), c("prcomp", "princomp")
)
MOST_LEVELS <- 30L  # a model with many more takes long to fit

rewrite <- function(text, edits) change("edit", text, edits, group = "")

in_place_of <- function(new, old) sprintf("%s in place of %s", quoted(new), quoted(old))

siblings_of <- function(name) setdiff(unlist(Filter(function(group) name %in% group, SIBLINGS)), name)

siblings <- function(site) {
  each(siblings_of(site$name), function(other) {
    head <- if (is.call(site$head)) `[[<-`(site$head, 3L, as.name(other)) else as.name(other)
    if (is.null(function_named(head))) return(NULL)
    if (is_word(other)) return(change("edit", sprintf("%s() in place of %s()", other, site$name), swap(site, head)))
    rewrite(sprintf("%s in place of %s in %s", other, site$name, quoted(site$code)), swap(site, head))
  })
}

# One side of an operator alone, or the two sides exchanged.
other_operations <- function(site) {
  code <- site$code
  at <- positions(code)[-1L]
  alone <- if (site$name %in% c("+", "-", "*", "/", "&", "|")) at else if (site$name %in% c("[", "!")) 2L
  # In x * pi / 180, the two steps are one conversion.
  if (site$name %in% c("*", "/") && head_of(code[[2L]]) %in% c("*", "/")) alone <- c(as.list(alone), list(c(2L, 2L)))
  c(each(alone, function(kept) rewrite(in_place_of(code[[kept]], code), edit_at(site, "unwrap", at = kept))),
    if (site$name %in% c("-", "/") && length(at) == 2L) {
      rewrite(sprintf("the two sides of %s exchanged", quoted(code)), edit_at(site, "exchange", at = at))
    })
}

# Leave out the call or one of its arguments, or exchange the first two.
other_calls <- function(site) {
  at <- positions(site$code)[-1L]
  if (!length(at) || site$name %in% HOLDING_DATA) return(NULL)
  unwrapped <- if (site$in_formula) swap(site, quote(function(x, ...) x)) else edit_at(site, "unwrap", at = at[[1L]])
  exchanged <- edit_at(site, "exchange", at = at[1:2])
  if (site$name == "[") {
    named <- at[nzchar(names(site$code)[at])]
    return(c(other_operations(site), each(named, function(one) misplaced_argument(site, one))))
  }
  c(rewrite(sprintf("%s() left out", site$name), unwrapped),
    each(at[-1L][!grepl(LEFT_ALONE, site$given[at[-1L]])], function(one) misplaced_argument(site, one)),
    if (length(at) > 1L) rewrite(sprintf("the first two arguments of %s() exchanged", site$name), exchanged))
}

# An argument is left out, or if it is given by position, is taken for the next one.
misplaced_argument <- function(site, at) {
  name <- site$given[[at]]
  value <- quoted(site$code[[at]])
  dropped <- edit_at(site, "drop", at = at, given = site$given)
  formal <- names(formals(site$methods[[1L]]))
  following <- if (!nzchar((names(site$code) %or% character(at))[[at]])) formal[match(name, formal) + 1L]
  call <- if (site$name == "[") "[...]" else paste0(site$name, "()")
  # To forget a setting is as likely as to give another.
  kind <- if (nzchar(name) && is.atomic(site$code[[at]])) "default" else "edit"
  text <- sprintf("%s left out of %s", if (nzchar(name)) paste(name, "=", value) else value, call)
  c(change(kind, text, dropped, group = ""),
    each(setdiff(following, c(NA, "...", site$given, grep(LEFT_ALONE, following, value = TRUE))), function(other) {
      text <- sprintf("%s(%s = %s) in place of %s = %s", site$name, other, value, name, value)
      rewrite(text, c(set_arguments(site, stats::setNames(list(site$code[[at]]), other)), dropped))
    }))
}

# The port may do one thing more to the data before it hands them to this function.
extra_steps <- function(site) {
  at <- match("data", site$given, 2L)
  if (site$in_formula || site$name %in% HOLDING_DATA || !at %in% positions(site$code)) return(NULL)
  data <- site$code[[at]]
  if (!is.symbol(data) && !head_of(data) %in% c("$", "[", "[[", "as.matrix")) return(NULL)
  value <- attempt(eval(data, globalenv()))[[1L]]
  if (!is.atomic(value) && !is.data.frame(value)) return(NULL)
  is_numeric_table <- length(dim(value)) == 2L && is.numeric(as.matrix(utils::head(value)))
  steps <- c(if (is_numeric_table) list(transposed = quote(base::t), standardised = quote(base::scale)),
             if (anyNA(value)) list("without missing values" = quote(stats::na.omit),
                                    "with 0 for NA" = quote(function(x) replace(x, is.na(x), 0))))
  each(names(steps), function(name) {
    text <- sprintf("%s %s in %s()", quoted(data), name, site$name)
    rewrite(text, edit_at(site, "wrap", value = steps[[name]], path = c(site$path, at)))
  })
}

# Levels and other short lists of words, sorted or reversed.
reordered_labels <- function(site) {
  words <- as.list(site$code)[-1L]
  if (site$in_data || !length(words) %in% 2:MOST_LISTED || !all(vapply(words, is_text, NA))) return(NULL)
  orders <- unique(list(words[order(unlist(words), method = "radix")], rev(words)))
  each(Filter(function(other) !identical(other, words), orders), function(other) {
    other <- as.call(c(quote(c), other))
    rewrite(in_place_of(other, site$code), edit_at(site, "replace", value = other))
  })
}

summands <- function(code) {
  if (head_of(code) == "+" && length(code) == 3L) c(summands(code[[2L]]), code[[3L]]) else list(code)
}

other_formulas <- function(site) {
  side <- length(site$code)
  terms <- summands(site$code[[side]])
  with_terms <- function(text, terms) {
    sum <- Reduce(function(left, right) call("+", left, right), terms)
    rewrite(text, edit_at(site, "replace", value = sum, path = c(site$path, side)))
  }
  each(seq_along(terms), function(at) {
    term <- terms[[at]]
    instead <- function(other) with_terms(in_place_of(other, term), replace(terms, at, list(other)))
    c(if (length(terms) > 1L) with_terms(sprintf("the term %s left out", quoted(term)), terms[-at]),
      if (at > 1L) with_terms(sprintf("the term %s put first", quoted(term)), c(terms[at], terms[-at])),
      if (head_of(term) == "*") each(list(`[[<-`(term, 1L, quote(`+`)), term[c(1L, 3L, 2L)]), instead),
      if (is.symbol(term)) each(other_types(term, site$parent), function(type) instead(call(type, term))),
      if (is_word(head_of(term)) && length(term) > 1L) instead(term[[2L]]))
  })
}

# A factor may be read as a number, and a number of few values as a factor.
other_types <- function(variable, call) {
  tables <- lapply(Filter(is.symbol, as.list(call)[-1L]), function(name) attempt(eval(name, globalenv()))[[1L]])
  values <- attempt(eval(variable, Find(is.data.frame, tables), globalenv()))[[1L]]
  if (!is.numeric(values)) "as.numeric" else if (length(unique(values)) <= MOST_LEVELS) "factor"
}

# A step that the port may lack: one that alters a variable which is already there.
without_statement <- function(statement, at) {
  if (!any(statement$defines %in% intersect(statement$uses, names(globalenv())))) return(NULL)
  text <- sprintf("the statement %s left out", quoted(statement$code))
  rewrite(text, edit_at(list(statement = at, path = integer()), "replace", value = NULL))
}
