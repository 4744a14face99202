# The places in the code at which something can be changed, and what R knows of the function called there.

# Arguments that say where to write, or how much to print, are never varied, and nor is anything within them.
LEFT_ALONE <- paste0("file|path|^con$|^append$|overwrite|dir$|^cmd$|url|env|verbose|trace|quiet|silent|plot|warn|",
                     "progress|^show|debug|^print|thread|cores|parallel")
NOT_VARIED <- c(SETTING_UP, "stop", "stopifnot", "warning", "message", "quote", "::", ":::")
HOLDING_DATA <- c("data.frame", "tibble", "tribble", "data.table", "matrix", "structure")

# Each call, number and function handed to a call, inner ones first.
sites_of <- function(statement, number) {
  found <- list()
  visit <- function(code, path, within) {
    name <- head_of(code)
    if (name %in% NOT_VARIED && !nzchar(function_name(code)) || is_writing(name)) return()
    if (!nzchar(function_name(code))) {
      inner <- list(parent = code, in_formula = within$in_formula || name == "~",
                    in_data = name %in% HOLDING_DATA || (within$in_data && name %in% c("c", "-")))
      for (at in varied_positions(code)) visit(code[[at]], c(path, at), inner)
    }
    if (is.call(code) || is_number(code) || (is.symbol(code) && is_passed(within$parent))) {
      found[[length(found) + 1L]] <<- c(list(code = code, statement = number, path = path), within)
    }
  }
  visit(statement$code, integer(), list(parent = NULL, in_formula = FALSE, in_data = FALSE))
  with_lines(found, statement)
}

varied_positions <- function(code) {
  at <- positions(code)
  if (nzchar(head_of(code))) at <- at[-1L]
  if (head_of(code) %in% c("$", "@")) at <- 2L
  if (is.null(names(code)) || head_of(code) %in% c("mutate", "summarise", "list", "c")) return(at)
  at[!grepl(LEFT_ALONE, names(code)[at])]
}

is_passed <- function(parent) is_word(head_of(parent))

# The nth site with some name is taken to be at the nth token of that name.
with_lines <- function(sites, statement) {
  words <- vapply(sites, function(site) if (is.call(site$code)) head_of(site$code) else brief(site$code), "")
  for (at in seq_along(sites)) {
    lines <- statement$tokens$line1[statement$tokens$text == words[[at]]]
    nth <- sum(words[seq_len(at)] == words[[at]])
    sites[[at]]$line <- if (length(lines)) lines[[min(nth, length(lines))]] else statement$line
  }
  sites
}

# The function that a name stands for, or NULL. As in R, a call skips variables that are not functions.
function_named <- function(name, is_called = TRUE) {
  found <- if (is.symbol(name)) {
    get0(as.character(name), globalenv(), mode = if (is_called) "function" else "any")
  } else if (nzchar(function_name(name))) {
    attempt(eval(name, baseenv()))[[1L]]
  }
  if (is.function(found)) found
}

package_of <- function(fun) environmentName(topenv(environment(fun) %or% baseenv()))

# The methods that a call may reach, the likeliest first; or else the function itself.
methods_for <- function(name, fun, call) {
  if (is.primitive(fun) && is_word(name)) return(Filter(is.function, list(args(fun))))
  is_generic <- is.primitive(fun) || any(c("UseMethod", "standardGeneric") %in% all.names(body(fun)))
  if (!is_generic) return(stats::setNames(list(fun), name))
  first <- if (length(call) > 1L && 2L %in% positions(call)) attempt(eval(call[[2L]], new.env(parent = globalenv())), 1)
  # Within mutate() and its like, the argument cannot be evaluated from here.
  usual <- if (is.primitive(fun)) "data.table" else c("default", "data.frame", "Date", "POSIXct", "factor")
  classes <- if (is.null(first)) usual else c(class(first[[1L]]), mode(first[[1L]]), "default")
  methods <- lapply(classes, function(class) utils::getS3method(name, class, TRUE, environment(fun) %or% baseenv()))
  names(methods) <- paste(name, classes, sep = ".")
  c(Filter(is.function, methods), if (!is.primitive(fun)) stats::setNames(list(fun), name))
}

# The functions to which these hand their `...`.
callees_with_dots <- function(functions) {
  found <- list()
  for (fun in functions) {
    takes_dots <- function(part) if (is.call(part) && "..." %in% as.character(part[-1L])) head_of(part)
    for (name in setdiff(unique(gather_at_dots(fun, takes_dots)), c("", "list", "c", "stop", "paste", "UseMethod"))) {
      for (one in c(name, paste0(name, ".default"))) {
        inner <- get0(one, environment(fun) %or% baseenv(), mode = "function")
        if (!is.null(inner) && !is.primitive(inner)) found[[one]] <- inner
      }
    }
  }
  found
}

gather_at_dots <- function(fun, find) {
  search <- function(code) {
    if (!is.call(code) || !"..." %in% all.names(code)) return(NULL)
    c(find(code), unlist(lapply(positions(code), function(at) search(code[[at]]))))
  }
  if ("..." %in% names(formals(fun))) search(body(fun))
}

# For each position in the call, the name of the argument that it gives; "" where there is none.
given_names <- function(call, fun) {
  numbered <- call
  numbered[-1L] <- as.list(seq_along(call)[-1L])
  matched <- attempt(as.list(match.call(fun, numbered))[-1L])[[1L]]
  given <- names(call) %or% character(length(call))
  if (!is.null(names(matched))) given[unlist(matched)] <- names(matched)
  replace(given, -positions(call), "")
}
