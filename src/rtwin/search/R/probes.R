# Probes: small pieces of code that note which branches of R's code run. reach.py describes the log.
# place_probes.R puts them in. Whoever loads these files defines `write_log(lines)`, and sets the option
# rtwin.reached to a function that takes the number of a probe, the first time that it runs.

# Probed code holds this environment, so it goes wherever a function of the user's is sent or saved. It refers
# to nothing else of rtwin's, and in another process its functions only pass their values on.
probes <- new.env(parent = baseenv())

evalq(envir = probes, {
  .live <- logical()  # for each probe, whether it has still to run
  .left <- list()

  .hit <- function(number, value = TRUE) {
    if (.live[[number]]) {
      .live[[number]] <<- FALSE
      if (!is.null(reached <- getOption("rtwin.reached"))) reached(number)
    }
    value
  }

  .loop <- function(items, number) {
    if (.live[[number]] && length(items)) .hit(number)
    items
  }

  # A condition on many values has three probes: it was evaluated, it was TRUE, it was FALSE.
  .condition <- function(test, number) {
    if (is.logical(test) && !isS4(test)) {
      if (.live[[number]]) .hit(number)
      if (.live[[number + 1L]] && any(test, na.rm = TRUE)) .hit(number + 1L)
      if (.live[[number + 2L]] && !all(test, na.rm = TRUE)) .hit(number + 2L)
    }
    test
  }

  # In case_when(), each value takes the first case that holds. `.left` marks those that have taken none yet.
  .case <- function(test, number, case, default) {
    if (!is.logical(test) || isS4(test)) return(test)
    holds <- as.vector(test & !is.na(test))
    left <- if (case == 1L) TRUE else .left[[as.character(number)]]
    if (length(left) == length(holds) || length(left) == 1L || length(holds) == 1L) {
      .hit(number)
      if (any(holds & left)) .hit(number + case)
      left <- .left[[as.character(number)]] <<- left & !holds
      if (default && any(left)) .hit(default)
    }
    test
  }

  # These packages translate dplyr's arguments to another language, which has no probes.
  .translators <- c("DBI", "dbplyr", "arrow", "dtplyr", "sparklyr", "duckplyr", "duckdb", "tidypolars", "SparkR")
  .in_memory <- function() !any(.translators %in% loadedNamespaces())
})

declared <- new.env()
declared$count <- 0L
declared$lines <- character()

as_field <- function(text) gsub("[[:space:]]+", " ", iconv(enc2utf8(text), "UTF-8", "UTF-8", sub = "?"))

LONGEST_CODE <- 70L  # characters of a condition, so that it fits a line of the terminal

# A new probe's number. `at` is the place of the code that the probe stands for.
declare <- function(kind, at, code = "", has_lines = TRUE) {
  number <- declared$count <- declared$count + 1L
  probes$.live[[number]] <- TRUE
  if (!is.character(code)) code <- paste(deparse(code, 500L, control = "keepNA", nlines = 2L), collapse = " ")
  code <- as_field(code)
  if (nchar(code) > LONGEST_CODE) code <- paste0(substr(code, 1L, LONGEST_CODE - 3L), "...")
  last <- if (has_lines) at$lines[[2L]] else 0L
  line <- paste(number, at$parent, kind, as_field(at$file), at$lines[[1L]], last, code, sep = "\t")
  declared$lines <- c(declared$lines, line)
  number
}

probe_call <- function(name, ...) as.call(list(call("$", probes, as.name(name)), ...))

# Code that gives `value`. Once it has run, it costs only the `if`.
probe <- function(number, value) {
  call("if", call("[[", call("$", probes, quote(.live)), number), probe_call(".hit", number, value), value)
}

# Have these probes report again.
rearm <- function(numbers) probes$.live[numbers] <- TRUE
