# Put the probes of search/R into a package's functions, and note those that each call runs.

probing <- list2env(list(log = character(), reached = integer()))

write_log <- function(lines) probing$log <- c(probing$log, lines)

# The numbers of the probes that have run since this was last called, as one text.
reached <- function() {
  numbers <- probing$reached
  probing$reached <- integer()
  rearm(numbers)
  paste(numbers, collapse = " ")
}

# Returns the probes, the text of each file, and the code of each function.
probe_package <- function(package, is_source) {
  home <- asNamespace(package)
  installed <- own_functions(package)
  # An installed package has no source, so R writes its functions out again.
  sources <- if (is_source) source_files() else stats::setNames(list(written_out(installed)), paste0(package, ".R"))
  known_sources$is_package <- TRUE
  probed <- definitions <- list()
  for (file in names(sources)) {
    srcfile <- srcfilecopy(file, sources[[file]])
    statements <- tryCatch(parse(text = sources[[file]], srcfile = srcfile, keep.source = TRUE), error = function(e) NULL)
    for (at in seq_along(statements)) {
      name <- defined_function(statements[[at]], installed)
      if (is.null(name)) next
      fun <- eval(with_probes(statements[at], file)[[1L]][[3L]], home)
      attributes(fun) <- attributes(installed[[name]])
      same <- names(installed)[vapply(installed, identical, NA, installed[[name]])]  # its aliases too
      probed[same] <- list(fun)
      definitions[same] <- paste(as.character(attr(statements, "srcref")[[at]]), collapse = "\n")
    }
  }
  replace_functions(package, probed)
  options(rtwin.reached = function(number) probing$reached <- c(probing$reached, number))
  list(probes = paste(probing$log, collapse = "\n"), sources = lapply(sources, paste, collapse = "\n"), definitions = definitions)
}

source_files <- function() {
  files <- file.path("R", sort(dir("R", "[.][RrSsq]$"), method = "radix"))
  lapply(stats::setNames(nm = files), function(file) iconv(readLines(file, warn = FALSE), "UTF-8", "UTF-8", sub = "?"))
}

# The name of the function that the statement defines, if the installed one has that very code. Otherwise NULL.
defined_function <- function(statement, installed) {
  if (!is_assignment(statement) || is.call(statement[[2L]]) || head_of(statement[[3L]]) != "function") return(NULL)
  name <- as.character(statement[[2L]])
  if (name %in% names(installed) && identical(exact_code(eval(statement[[3L]], baseenv())), exact_code(installed[[name]]))) name
}
