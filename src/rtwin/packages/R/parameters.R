# The names of a function's arguments, with those of its methods, and of the functions that it hands its dots to.
# NULL if it is not a function.
function(fun, name) {
  if (!is.function(fun)) return(NULL)
  compiler::enableJIT(0L)  # Compiling these functions would take ten times as long as running them.
  MOST_STEPS <- 3L  # from one function's dots to the next's

  methods_of <- function(fun, name) {
    if (!is.primitive(fun) && !"UseMethod" %in% all.names(body(fun))) return(NULL)
    home <- topenv(environment(fun))
    homes <- c(if (is.primitive(fun)) baseenv() else home, globalenv())
    unlist(lapply(c(homes, homes[[1L]]$.__S3MethodsTable__.), function(one) {
      mget(names(one)[startsWith(names(one), paste0(name, "."))], one)
    }))
  }
  given_dots <- function(code) {
    if (!is.call(code) || !"..." %in% all.names(code)) return(NULL)
    parts <- as.list(code)
    c(if (any(vapply(parts[-1L], identical, NA, quote(...)))) parts[1L], unlist(lapply(parts, given_dots)))
  }
  parameters <- function(fun, name, steps) {
    unlist(lapply(Filter(is.function, c(fun, methods_of(fun, name))), function(one) {
      further <- lapply(if (steps) given_dots(body(one)), function(callee) {
        is_name <- is.symbol(callee) || identical(callee[[1L]], quote(`::`))
        found <- if (is_name) tryCatch(eval(callee, environment(one)), error = function(e) NULL)
        if (is.function(found)) parameters(found, rev(as.character(callee))[[1L]], steps - 1L)
      })
      c(if (is.null(args(one))) "..." else names(formals(args(one))), unlist(further))
    }))
  }
  names <- parameters(fun, name, MOST_STEPS)
  # Dots often reach a function that is chosen only as the call runs, and this is what they most often carry.
  as.list(unique(c(names, if ("..." %in% names) "na.rm")))
}
