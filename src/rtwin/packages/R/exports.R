# What a package exports: its functions, its S3 methods, and its other values.

SOLVERS <- c("uniroot", "optimize", "optimise", "optim", "nlm", "nlminb", "integrate", "nls", "glm")

# Code that uses none of these, nor one of the package's environments, cannot find what an earlier call left.
STATE_READERS <- c("getOption", "options", "get", "get0", "mget", "exists", "Sys.getenv", "<<-", "standardGeneric",
                   ".Call", ".External", "do.call", "eval", "globalenv", ".GlobalEnv")

describe_exports <- function(package) {
  home <- asNamespace(package)
  exports <- exported_functions(package)
  functions <- Filter(is.function, as.list(home, all.names = TRUE, sorted = TRUE))
  callees <- direct_callees(functions)
  names_used <- lapply(functions, function(fun) all.names(as.call(c(quote(list), formals(fun), list(body(fun)))), unique = TRUE))
  holds_state <- function(value) {
    if (is.function(value)) !is.primitive(value) && !isNamespace(environment(value)) else is.recursive(value) || isS4(value)
  }
  stateful <- names(Filter(holds_state, as.list(home, all.names = TRUE)))
  reached <- unlist(lapply(exports, function(name) reached_from(name, callees)))
  methods <- getNamespaceInfo(home, "S3methods")
  describe <- function(name) {
    others <- setdiff(exports, name)
    own_methods <- functions[intersect(unlist(methods[methods[, 1L] == name, 3L]), names(functions))]
    list(
      parameters = as.character(names(formals(home[[name]]))),
      callers = sum(reached == name),
      aliases = others[vapply(functions[others], identical, NA, home[[name]])],
      reads_state = any(c(STATE_READERS, stateful) %in% unlist(names_used[c(name, reached_from(name, callees))])) ||
        name %in% stateful,
      solvers = intersect(SOLVERS, unlist(names_used[c(name, reached_from(name, callees))])),
      defaults = constant_defaults(c(functions[name], own_methods))
    )
  }
  list(
    functions = lapply(stats::setNames(nm = exports), describe),
    generics = stats::setNames(as.list(methods[, 1L]), paste(methods[, 1L], methods[, 2L], sep = ".")),
    values = setdiff(own_exports(package), exports)
  )
}

# For each function, those of the package that it names, and its own S3 methods.
direct_callees <- function(functions) {
  generic_of <- sub("[.][^.]*$", "", names(functions))
  lapply(stats::setNames(nm = names(functions)), function(name) {
    c(intersect(all.names(body(functions[[name]])), names(functions)), names(functions)[generic_of == name])
  })
}

reached_from <- function(name, callees) {
  found <- name
  while (length(more <- setdiff(unlist(callees[found]), found))) found <- c(found, more)
  found[-1L]
}

CONSTANT_NAMES <- c("c", "(", "-", "+", "*", "/", "^", ":", "T", "F", "pi", "letters", "LETTERS")

# Where several functions have a parameter, the first one's default counts.
constant_defaults <- function(functions) {
  defaults <- unlist(lapply(unname(functions), function(fun) as.list(formals(fun))), recursive = FALSE)
  defaults <- Filter(function(code) !identical(code, quote(expr = )) && all(all.names(code) %in% CONSTANT_NAMES), defaults)
  lapply(defaults[!duplicated(names(defaults))], eval, baseenv())
}

# R code that defines an export and the package's functions that it reaches, so that --explain can edit them.
source_of <- function(package, name) {
  functions <- own_functions(package)
  needed <- intersect(c(name, reached_from(name, direct_callees(functions))), names(functions))
  written_out(functions[rev(needed)])
}
