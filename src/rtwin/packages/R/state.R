# What a call may leave for the next one in the same R, and how to undo it.

# Notes the state now. Returns a function that says whether it has changed, and one that puts it back.
# Variables are those of the global environment, and of each environment that `roots` reach.
keep_state <- function(roots) {
  homes <- environments_within(c(globalenv(), roots))
  watched <- lapply(homes, plain_names)
  folders <- gsub("([[*?])", "[\\1]", normalizePath(c(".", tempdir()), "/"))
  patterns <- c(file.path(folders, "*"), file.path(folders, ".[!.]*"))
  # This runs after every call. The internal functions skip a sort and rtwin's guard, which cost ten times more.
  read <- function() list(
    variables = .mapply(variables_in, list(homes, watched), NULL), options = as.list(.Options),
    environment = .Internal(Sys.getenv(character(), "")), files = .Internal(Sys.glob(patterns, FALSE)),
    attached = search(), folder = getwd(), locale = Sys.getlocale(), loaded = length(loadedNamespaces())
  )
  before <- read()
  list(
    has_changed = function() !identical(read(), before),
    put_back = function() {
      now <- read()
      for (at in which(!mapply(identical, before$variables, now$variables))) {
        put_back_variables(homes[[at]], before$variables[[at]], now$variables[[at]])
      }
      put_back_session(before, now)
      before <<- read()
    }
  )
}

# The generator is left to the callers, which look at it to learn that a call drew.
variables_in <- function(home, watched) {
  names <- names(home)
  list(names = names[names != ".Random.seed"], values = mget(watched, home, ifnotfound = list(NULL)))
}

plain_names <- function(home) {
  names <- setdiff(names(home), ".Random.seed")
  # R keeps its own tables of methods and imports under names like these.
  names[!startsWith(names, ".__") & !vapply(names, bindingIsActive, NA, home)]
}

# The roots that are environments, and those that they hold: as values, in lists, or as the scopes of functions.
environments_within <- function(roots) {
  found <- list()
  is_met <- new.env()
  level <- roots
  is_root <- TRUE
  while (length(level)) {
    level <- lapply(level, function(value) {
      if (typeof(value) == "closure" && !isS4(value)) value <- environment(value)
      if (typeof(value) == "list" && !is.data.frame(value)) return(unclass(value))
      if (typeof(value) != "environment" || (!is_root && is_top_level(value))) return(NULL)
      address <- format.default(value)
      if (!is.null(is_met[[address]])) return(NULL)
      is_met[[address]] <- TRUE
      # One that holds an argument which cannot be evaluated is skipped.
      values <- tryCatch(mget(plain_names(value), value), error = function(e) NULL)
      if (!is.null(values)) found[[length(found) + 1L]] <<- value
      c(Filter(is.recursive, values), if (!is_top_level(value)) parent.env(value))
    })
    level <- unlist(level, recursive = FALSE, use.names = FALSE)
    is_root <- FALSE
  }
  found
}

is_top_level <- function(home) identical(home, emptyenv()) || identical(topenv(home, NULL), home)

put_back_variables <- function(home, before, now) {
  rm(list = setdiff(now$names, before$names), envir = home)
  for (name in names(before$values)) {
    if (!name %in% now$names || !identical(now$values[name], before$values[name])) {
      is_locked <- name %in% now$names && bindingIsLocked(name, home)
      if (is_locked) unlockBinding(name, home)
      assign(name, before$values[[name]], home)
      if (is_locked) lockBinding(name, home)
    }
  }
}

put_back_session <- function(before, now) {
  setwd(before$folder)
  for (name in setdiff(now$attached, before$attached)) detach(name, character.only = TRUE, force = TRUE)
  if (now$locale != before$locale) {
    settings <- strsplit(strsplit(before$locale, ";")[[1L]], "=")
    for (one in settings) try(suppressWarnings(do.call(Sys.setlocale, as.list(c(if (length(one) < 2L) "LC_ALL", one)))), TRUE)
  }
  name_in <- function(lines) sub("=.*", "", lines)
  lost <- setdiff(before$environment, now$environment)
  if (length(lost)) do.call(Sys.setenv, stats::setNames(as.list(sub("^[^=]*=", "", lost)), name_in(lost)))
  options(before$options[!mapply(identical, before$options, now$options[names(before$options)])])
  # A package that has loaded meanwhile needs what it added as it did.
  if (now$loaded == before$loaded) {
    options(lapply(now$options[setdiff(names(now$options), names(before$options))], function(value) NULL))
    Sys.unsetenv(setdiff(name_in(now$environment), name_in(before$environment)))
    unlink(setdiff(now$files, before$files), recursive = TRUE)
  }
}
