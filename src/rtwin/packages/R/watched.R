# What a call may depend on besides its arguments: the package's state, R's options, and chance.

watched <- new.env()

# Options that change what R's own functions return.
GENERAL_OPTIONS <- c("digits", "scipen", "OutDec", "na.action", "contrasts")

# testthat sets these in every test. They are about printing and messages.
TESTTHAT_OPTIONS <- "^(cli|crayon|lifecycle|rlang|testthat|width$|useFancyQuotes$|max[.]print$|warn$|keep[.]source)"

watch_package <- function(package) {
  home <- watched$home <- asNamespace(package)
  is_plain <- function(scope) {
    !identical(scope, home) && !inherits(scope, "R6ClassGenerator") && !any(vapply(names(scope), bindingIsActive, NA, scope))
  }
  watched$scopes <- Filter(is_plain, environments_within(list(home)))
  functions <- Filter(is.function, as.list(home, all.names = TRUE))
  read <- unlist(lapply(functions, function(fun) c(options_read(formals_as_call(fun)), options_read(body(fun)))))
  watched$options <- union(GENERAL_OPTIONS, grep(TESTTHAT_OPTIONS, read, value = TRUE, invert = TRUE))

  precede("set.seed", "base", as.call(list(function() log$seeds_set <- log$seeds_set + 1L)))
  note <- function(is_there, package) if (isFALSE(is_there)) log$lacking <- as.character(package)[[1L]]
  precede("requireNamespace", "base", bquote(on.exit(.(note)(returnValue(TRUE), package))))
}

formals_as_call <- function(fun) as.call(c(quote(list), as.list(formals(fun))))

options_read <- function(code) {
  if (!is.call(code) || !"getOption" %in% all.names(code)) return(NULL)
  own <- if (is_call_of(code, "getOption") && length(code) > 1L && is.character(code[[2L]])) code[[2L]]
  c(own, unlist(lapply(as.list(code), options_read)))
}

surroundings <- function() {
  zone <- .Internal(Sys.getenv("TZ", ""))  # Sys.getenv() would note it as an input of the recording.
  locale <- c(Sys.getlocale("LC_COLLATE"), Sys.getlocale("LC_TIME"))
  c(do.call(options, as.list(watched$options)), list(`the time zone` = zone, `the locale` = locale))
}

# The names of those that the test itself has changed.
changed_surroundings <- function(now) {
  if (!identical(now, log$usual)) names(now)[!mapply(identical, now, log$usual)]
}

# A change that a logged call made is one that the port makes too.
accept_surroundings <- function(except) {
  is_accepted <- !names(log$usual) %in% except
  log$usual[is_accepted] <- surroundings()[is_accepted]
}

package_state <- function(around = surroundings()) {
  globals <- as.list.environment(globalenv(), all.names = TRUE)
  globals$.Random.seed <- NULL
  list(lapply(watched$scopes, as.list.environment, all.names = TRUE), globals, around)
}

# It differs after a call that drew random numbers, even if the call set its own seed.
chance_state <- function() list(globalenv()$.Random.seed + 0L, log$seeds_set)
