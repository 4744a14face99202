# Write down what the script prints, and the variables that it ends with. results/record.py has the format.
# This runs ahead of the script, in an environment that holds `folder` and the recorder's options.

recording <- list2env(list(
  pid = Sys.getpid(),
  start = getwd(),
  began = unwatched(Sys.time()),
  is_busy = FALSE,        # the recorder is at work, and what it prints is not the script's
  followed = character(), # the files that were rewritten
  clock = 0L,             # counts the prints and assignments, to put them in order
  size = 0,               # of the file of values
  current = NULL,         # the statement at the top level that runs now, or whose value is being printed
  sinks = 0L,             # how many were open as it began; one more means capture.output()
  package_printed = FALSE,
  summarised = NULL       # the fit that the script last passed to summary()
))
statements <- new.env()  # by file and place
prints <- new.env()      # how often each statement has printed, by its number

tick <- function() recording$clock <- recording$clock + 1L

write_line <- function(...) {
  line <- sprintf(...)
  append_to("results", function(to) writeLines(line, to, useBytes = TRUE))
}

# Where the value starts in the file of values.
write_value <- function(value) {
  bytes <- serialize(getOption("rtwin.pack")(value), NULL, xdr = FALSE, version = 2L)
  append_to("values", function(to) writeBin(bytes, to))
  recording$size <- recording$size + length(bytes)
  sprintf("%.0f", recording$size - length(bytes))
}

quietly <- function(code) {
  recording$is_busy <- TRUE
  jit <- compiler::enableJIT(0L)
  on.exit({
    recording$is_busy <- FALSE
    compiler::enableJIT(jit)
  })
  unwatched(code)
}

is_recording <- function() !recording$is_busy && Sys.getpid() == recording$pid

# The statement's number. It is written down when it is first seen.
statement_at <- function(source, file = NULL) {
  srcfile <- attr(source, "srcfile")
  key <- paste(c(srcfile$filename, as.integer(source)[1:4]), collapse = " ")
  if (is.null(statements[[key]])) {
    if (is.null(file)) file <- c(file_of(srcfile), srcfile$filename)[[1L]]
    code <- paste(as.character(source), collapse = "\n")
    parsed <- tryCatch(real_parse(text = code, keep.source = FALSE)[[1L]], error = function(e) NULL)
    statements[[key]] <- list(number = length(statements) + 1L, text = code, code = parsed)
    write_line('{"statement":%d,"file":%s,"line":%d,"code":%s}', length(statements), quoted(file), source[[1L]],
               quoted(code))
  }
  statements[[key]]
}

# The innermost statement of the user's that is running.
running_statement <- function() {
  for (call in rev(sys.calls())) {
    source <- attr(call, "srcref")
    srcfile <- attr(source, "srcfile")
    is_users <- length(source) && !inherits(srcfile, "srcfilealias") && !srcfile$filename %in% c("", "<text>")
    if (is_users) return(statement_at(source))
  }
  recording$current
}

# Other recorders add their own rewriting to the option rtwin.rewriters. Each is given code and its file.
rewrite_file <- function(code, file, only_functions = FALSE) {
  sources <- attr(code, "srcref")
  if (!is_recording() || !length(sources)) return(code)
  quietly({
    if (!file %in% recording$followed) append_to("followed", function(to) writeLines(enc2utf8(file), to, useBytes = TRUE))
    recording$followed <- union(recording$followed, file)
    original <- code
    for (rewrite in getOption("rtwin.rewriters")) code <- rewrite(code, file)
    for (i in seq_along(code)) {
      if (only_functions && !is_definition(original[[i]])) {
        code[i] <- original[i]
      } else if (only_functions) {
        code[[i]] <- map_calls(code[[i]], without_environments)
      } else if (!is.null(original[[i]])) {
        code[[i]] <- watched(code[[i]], original[[i]], statement_at(sources[[i]], file))
      }
    }
    code
  })
}

# box walks the body of each function, and stops at an environment that a recorder has put there.
without_environments <- function(call) {
  for (at in positions(call)) if (is.environment(call[[at]])) call[[at]] <- call_that_gives(call[[at]])
  call
}

call_that_gives <- function(value) {
  force(value)
  as.call(list(function() value))
}

watched <- function(code, original, statement) {
  statement$code <- original
  begun <- as.call(list(begin_statement, statement))
  # These look at the call that they are in, which must stay the user's.
  if (head_of(original) %in% c("stop", "stopifnot", "warning", "on.exit", "return")) return(call("{", begun, code))
  as.call(list(run_statement, begun, code, as.call(list(environment))))
}

begin_statement <- function(statement) {
  list2env(list(current = statement, sinks = sink.number(), package_printed = FALSE), recording)
  for (name in c("print", "summary")) hook_s4_generic(name)
  statement
}

# `code` is a promise, so it runs where it was written, and sys.nframe() and parent.frame() stay true.
run_statement <- function(statement, code, frame) {
  if (!is_recording()) return(code)
  force(statement)
  began <- recording$clock
  result <- do.call(withVisible, list(quote(code)))  # do.call keeps withVisible out of error messages
  quietly({
    # stargazer() and printCoefmat() print for themselves. What they return stands for that.
    is_invisible <- !result$visible && recording$clock == began && is.null(target_of(statement$code))
    if (recording$package_printed && is_invisible && !head_of(statement$code) %in% c("{", "if", "for", "while")) {
      write_printed(statement, frame, function() sprintf('"value":%s,"by_package":true', write_value(result$value)))
    }
    if (identical(frame, globalenv())) note_uses(statement$code, statement$number)
    note_new_variables(statement$code, statement$number)
    recording$current <- statement
  })
  if (result$visible) result$value else invisible(result$value)
}

has_written_files <- function() {
  if (is.null(recording$has_written)) {
    files <- list.files(recording$start, recursive = TRUE, full.names = TRUE)
    recording$has_written <- any(file.mtime(files[!grepl(pictures, files, ignore.case = TRUE)]) > recording$began, na.rm = TRUE)
  }
  recording$has_written
}

write_variables <- function() {
  if (!is_recording() || !is.null(state$failure)) return()
  quietly(for (name in intersect(ls(globalenv()), names(variables))) {
    value <- if (!bindingIsActive(name, globalenv())) globalenv()[[name]]
    if (!is_data(value)) next
    cells <- if (is.list(value)) sum(lengths(unclass(value))) else length(value)
    is_kept <- cells <= most_cells || !has_written_files()
    write_line('{"variable":%s,"at":%d,"time":%d,"role":"%s","value":%s}', quoted(name),
               variables[[name]]$statement, variables[[name]]$time, role_of(name), if (is_kept) write_value(value) else "null")
  })
}

# The hooks wait for the script, so that they do not see the other recorders being loaded.
options(rtwin.rewrite = function(code, file) {
  options(rtwin.rewrite = rewrite_file)
  follow_loaded_files()
  hook_printers()
  rewrite_file(code, file)
})
at_end(write_variables)
