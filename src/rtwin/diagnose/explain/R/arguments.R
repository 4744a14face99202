# Other values for a function's arguments, found from its defaults, its body and its help page.

MOST_WORDS <- 12L  # for one argument
SWITCH <- list(TRUE, FALSE)

known <- new.env()

# For each argument of these functions, and of those that they hand `...` to: its `default` and other `values`.
arguments_of <- function(methods) {
  key <- paste(c("", names(methods), names(formals(methods[[1L]]))), collapse = " ")
  if (is.null(known[[key]])) {
    inner <- callees_with_dots(methods)
    functions <- c(methods, inner, callees_with_dots(inner))
    found <- list()
    for (at in seq_along(functions)) {
      names <- setdiff(names(formals(functions[[at]])), c("...", names(found)))
      for (name in names[!grepl(LEFT_ALONE, names)]) found[[name]] <- argument(name, functions, at)
    }
    known[[key]] <- found
  }
  known[[key]]
}

argument <- function(name, functions, at) {
  fun <- functions[[at]]
  is_required <- identical(formals(fun)[[name]], quote(expr = ))
  code <- if (!is_required) formals(fun)[[name]]
  default <- constant(code, fun)
  values <- if (is.logical(default) && length(default) == 1L) {
    SWITCH
  } else if (is.character(default) && length(default) > 1L) {
    as.list(default)
  } else if (!is_number(default) && (!is_required || name != names(formals(fun))[[1L]])) {
    words <- c(unlist(lapply(functions, tested_against, name)), quoted_in_help(names(functions)[at], fun, name))
    words <- as.list(utils::head(unique(c(if (is_text(default)) default, words)), MOST_WORDS))
    if (is_required || !is.null(default)) words else c(words, values_beside(code, name, fun))
  }
  if (grepl("fill|default|missing", name)) values <- c(values, 0)
  list(default = if (is.character(default)) default[1L] else default, values = values)
}

# Values for an argument whose default is NULL, or is code: a function such as median, all.x = all, 1 / ncol(x).
values_beside <- function(code, name, fun) {
  is_function <- is.symbol(code) && !as.character(code) %in% names(formals(fun))
  if (is_function) return(c(lapply(siblings_of(as.character(code)), as.name), related_functions(as.character(code), fun)))
  if (grepl("^(n?lags?|k|df|order)$", name)) return(as.list(0:12 + 0))
  if (any(c("*", "/") %in% all.names(code))) return(list(0, 1))
  if (!any(grepl("^([-+:c]|length|ncol|nrow|NROW|min|max|rep|list|function)$", all.names(code)))) SWITCH
}

# A package's other functions of one kind, as psi.bisquare beside psi.huber.
related_functions <- function(name, fun) {
  home <- topenv(environment(fun) %or% baseenv())
  stem <- sub("([._]).*", "\\1", name)
  if (stem == name || !isNamespace(home) || !exists(name, home, inherits = FALSE)) return(NULL)
  exported <- sort(getNamespaceExports(home))
  others <- utils::head(setdiff(exported[startsWith(exported, stem)], name), MOST_WORDS)
  lapply(others, function(other) call("::", as.name(package_of(fun)), as.name(other)))
}

# The value of a default that needs no other argument, such as c("a", "b") or p.adjust.methods; else NULL.
constant <- function(code, fun) {
  if (!is.language(code)) return(code)
  if (any(all.names(code) %in% names(formals(fun)))) return(NULL)
  if (!head_of(code) %in% c("", "c", "-", "/", "exp", "getOption")) return(NULL)
  value <- attempt(eval(code, environment(fun) %or% baseenv()))[[1L]]
  if (is.atomic(value)) value
}

# The words in type == "a", switch(type, a = ), match.arg(type, c("a", "b")) and their like.
tested_against <- function(fun, name) {
  search <- function(code) {
    if (!is.call(code) || !name %in% all.names(code)) return(NULL)
    is_test <- length(code) > 2L && identical(code[[2L]], as.name(name))
    own <- if (is_test && head_of(code) == "switch") {
      names(code)[-(1:2)]
    } else if (is_test && grepl("^(==|!=|%in%|identical|match.arg|arg_match0?|p?match|charmatch)$", head_of(code))) {
      if (is.symbol(code[[3L]])) assigned_words(body(fun), code[[3L]]) else strings_in(code[[3L]])
    }
    c(own, unlist(lapply(positions(code), function(at) search(code[[at]]))))
  }
  words <- search(body(fun))
  words[nzchar(words)]
}

assigned_words <- function(body, variable) {
  assigns <- function(code) head_of(code) %in% ASSIGNING && identical(code[[2L]], variable)
  unlist(lapply(Filter(assigns, as.list(body)), strings_in))
}

# The quoted words in the argument's entry on the function's help page.
quoted_in_help <- function(topic, fun, name) {
  key <- paste("help", package_of(fun), topic)
  if (is.null(known[[key]])) known[[key]] <- attempt(help_entries(topic, package_of(fun)))[[1L]] %or% character()
  entries <- known[[key]]
  entry <- entries[vapply(strsplit(names(entries) %or% character(), ",\\s*"), function(names) name %in% names, NA)]
  gsub("\"", "", unlist(regmatches(entry, gregexpr("\"[[:alnum:]._/+-]{1,25}\"", entry))))
}

help_entries <- function(topic, package) {
  key <- paste("pages", package)
  folder <- system.file("help", package = package)
  if (is.null(known[[key]])) known[[key]] <- readRDS(file.path(folder, "aliases.rds"))
  page <- tools:::fetchRdDB(file.path(folder, package), known[[key]][[topic]])
  tagged <- function(parts, tag) Filter(function(part) identical(attr(part, "Rd_tag"), tag), parts)
  items <- tagged(tagged(page, "\\arguments")[[1L]], "\\item")
  text_of <- function(at) vapply(items, function(item) paste(unlist(item[[at]]), collapse = ""), "")
  stats::setNames(text_of(2L), text_of(1L))
}
