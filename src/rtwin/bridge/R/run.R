# One call: read the job, run its code as Rscript would, and write the reply.

run_job <- function(folder) {
  job <- c(read_file(file.path(folder, "job")), read_file(file.path(folder, "models")))
  list2env(list(job = job, folder = folder, pid = Sys.getpid(), devices = 0L, bytes = 0, classes = logical(),
                warnings = integer(), more_warnings = 0L, tidiers = list()), state)
  for (i in seq_along(job$inputs)) {
    assign(job$inputs[[i]], read_file(file.path(folder, paste0("input-", i))), globalenv())
  }
  setwd(job$workdir)
  # What a script installs goes here, and ends with the call.
  dir.create(file.path(folder, "library"))
  .libPaths(c(file.path(folder, "library"), .libPaths()))
  if (length(job$encoding)) options(encoding = job$encoding)
  options(rtwin.pack = pack_another)
  if (length(job$replaced_steps)) options(rtwin.steps = job$replaced_steps, rtwin.knit = knit_document)

  Sys.setenv(RTWIN_COPY = job$files$copy)
  start_watching(job$files)
  if (isTRUE(job$is_command)) prepare_child_processes(job$programs)
  run_startup_files(job$startup_files)
  for (recorder in job$recorders) start_recorder(recorder)
  value <- if (is.null(state$failure)) run_steps(job$steps)
  has_quit <- identical(state$failure[c("kind", "message")], list(kind = "quit", message = "0"))
  if (has_quit && isTRUE(job$is_command)) state$failure <- NULL
  observations <- stop_watching()
  options(warn = 0L)
  for (action in state$at_end) run_own(action())
  unseeded <- drew_unseeded()
  finish_figures()
  # As at R's exit, what the script left open reaches its files. Closing collects garbage, which is slow.
  if (length(getAllConnections()) > 3L) closeAllConnections()

  about <- list(failure = state$failure, unseeded = unseeded, generator = RNGkind(), versions = versions(),
                warnings = state$warnings, more_warnings = state$more_warnings, observations = observations,
                passed_over = state$passed_over)
  results <- if (is.null(state$failure)) {
    list(value = pack_variable(value), variables = pack_variables(job$keep))
  }
  about$classes <- names(state$classes)
  state$job$max_bytes <- Inf
  reply <- c(list(about = pack_variable(about)), results)
  connection <- file(file.path(folder, "reply"), "wb")
  serialize(packed("list", unname(reply), list(names = names(reply))), connection, xdr = FALSE, version = 2L)
  close(connection)
  file.create(file.path(folder, "done"))
}

# A recorder's files get an environment of their own, from which they see rtwin's functions.
# Without their source, their lines stay out of R's messages.
start_recorder <- function(recorder) {
  home <- list2env(recorder$options, parent = environment(start_recorder))
  unwatched(run_own(for (file in recorder$files) sys.source(file, home, keep.source = FALSE)))
}

# Run code that is not a step. Its failure is the call's, unless there is one already.
run_own <- function(code) {
  failure <- attempt(code)$failure
  if (is.null(state$failure)) state$failure <- failure
}

# A fork copies each page of memory as it first writes to it. Done while it waits, this leaves no other trace.
rehearse <- function() {
  state$job <- list(max_bytes = Inf, max_depth = 2L)
  state$bytes <- 0
  .libPaths(.libPaths())
  run_step(list(name = "<code>", code = "NULL", kind = "code"))
  finish_figures()
  serialize(list(pack_variable(list(versions = versions())), pack_variables(NULL)), NULL, xdr = FALSE)
  NULL
}

read_file <- function(path) {
  connection <- file(path, "rb", raw = TRUE)
  on.exit(close(connection))
  unserialize(connection)
}

# For code of rtwin's that hands back several values in one call, each with the whole allowance.
pack_another <- function(x) {
  state$bytes <- 0
  pack_variable(x)
}

pack_variables <- function(keep) {
  if (is.null(keep)) keep <- sort(ls(globalenv(), sorted = FALSE), method = "radix")
  keep <- keep[keep %in% names(globalenv())]
  packed("list", lapply(keep, function(name) pack_variable(globalenv()[[name]])), list(names = keep))
}

versions <- function() {
  loaded <- sort(loadedNamespaces(), method = "radix")
  found <- vapply(loaded, function(name) getNamespaceVersion(name)[[1L]], "")
  own <- paste(R.version$major, R.version$minor, sep = ".")
  c(R = own, found[found != own], versions_looked_up())  # R's own packages have R's version.
}

# A fork of the script's own, as by mclapply(). Only a file that it writes reaches the user.
is_fork <- function() !identical(Sys.getpid(), state$pid)

# Stop the step at once. No try() in the script can catch this.
halt <- function(kind, message) {
  if (is_fork()) stop(kind, ": ", message, call. = FALSE)
  note_failure(kind, message)
  invokeRestart("rtwin_halt")
}

note_failure <- function(kind, message, call = NULL, package = NULL, classes = NULL) {
  state$noted <- list(kind = kind, message = printable(message), places = places(), package = package,
                      call = name_of(call), classes = classes)
}

name_of <- function(call) {
  if (is.call(call) && is.language(call[[1L]])) deparse(call[[1L]], nlines = 1L)
}

# "file:line" of the top-level expression, then of each call under it in the user's files.
places <- function() {
  sources <- lapply(sys.calls(), attr, "srcref")
  # A package that kept its sources names files in the folder where it was built.
  is_users <- function(source) length(source) && !inherits(attr(source, "srcfile"), "srcfilealias")
  inner <- vapply(Filter(is_users, sources), function(source) {
    paste0(attr(source, "srcfile")$filename[1L], ":", source[[1L]])
  }, "")
  unique(c(state$place, inner[!grepl("^(<text>)?:", inner)]))
}

# An error is only noted here, since warning(e) and message(e) signal errors that stop nothing.
# One that does stop the script ends at the restart "abort".
note_error <- function(e) {
  by_warning <- identical(sys.call(-1L)[[1L]], quote(doWithOneRestart)) &&
    computeRestarts()[[1L]]$name == "muffleWarning"
  if (by_warning) return(note_warning(e))
  package <- if (inherits(e, "packageNotFoundError")) e$package
  note_failure("error", conditionMessage(e), conditionCall(e), package, as.vector(class(e)))
}

note_warning <- function(w) {
  level <- getOption("warn", 0L)
  if (level >= 2L) return()
  # What a package could not keep for itself as it loaded is not a write of the script's.
  is_refusal <- any(grepl("Permission denied", conditionMessage(w), fixed = TRUE, useBytes = TRUE))
  if (level >= 0L && !(is_refusal && is_loading_package())) {
    text <- paste0(state$place, ": ", printable(conditionMessage(w)))
    if (!is.na(state$warnings[text])) state$warnings[[text]] <- state$warnings[[text]] + 1L
    else if (length(state$warnings) < 50L) state$warnings[[text]] <- 1L
    else state$more_warnings <- state$more_warnings + 1L
  }
  if (!is.null(findRestart("muffleWarning"))) invokeRestart("muffleWarning")
}

run_steps <- function(steps) {
  value <- NULL
  for (step in steps) {
    value <- run_step(step)
    if (!is.null(state$failure)) break
  }
  value
}

# The step's value. A failure goes to state$failure, unless the step is a chunk that allows errors.
run_step <- function(step) {
  state$place <- NULL
  progress <- list2env(list(is_begun = FALSE, waiting = integer()))
  allows_errors <- any(step$on_error %in% c("continue", "end"))
  on.exit(compiler::enableJIT(0L))
  repeat {
    ended <- if (step$kind == "document") {
      attempt(knit_document(step))
    } else if (allows_errors) {  # knitr's own handlers must not see the error.
      attempt(withCallingHandlers(evaluate(step, progress), error = function(e) halt("error", conditionMessage(e))))
    } else {
      attempt(evaluate(step, progress))
    }
    failure <- ended$failure
    if (is.null(failure)) return(ended$value)
    if (!allows_errors || !failure$kind %in% c("error", "syntax", "recursion")) break
    if (step$kind == "inline") state$passed_over <- c(state$passed_over, paste0(step$name, ":", step$line))
    if (step$on_error == "end") return(NULL)
  }
  finished <- failure$kind == "quit" && failure$message == "0" && step$may_quit && !length(progress$waiting)
  if (!finished) state$failure <- failure
  NULL
}

# A list of the code's `value`, or of the `failure` that stopped it.
attempt <- function(code) {
  state$noted <- NULL
  stopped <- function() {
    unseen <- list(kind = "error", message = printable(geterrmessage()), places = state$place)
    list(failure = if (is.null(state$noted)) unseen else state$noted)
  }
  tryCatch(
    withRestarts(withCallingHandlers(list(value = code), error = note_error, warning = note_warning),
                 abort = stopped, rtwin_halt = stopped),
    stackOverflowError = function(e) {
      note_failure("recursion", conditionMessage(e), classes = class(e))
      stopped()
    }
  )
}

# Run the step's expressions that are still waiting.
evaluate <- function(step, progress) {
  if (!progress$is_begun) begin(step, progress)
  value <- NULL
  while (length(progress$waiting)) {
    at <- progress$waiting[[1L]]
    progress$waiting <- progress$waiting[-1L]
    state$place <- paste0(step$name, ":", attr(progress$code, "srcref")[[at]][[1L]])
    compiler::enableJIT(3L)
    # Unlike eval(), a promise adds no frame: sys.nframe() is 0, by which scripts know to run their main().
    result <- do.call(withVisible, list(progress$code[[at]]), envir = if (is.null(step$envir)) globalenv() else step$envir)
    wanted <- !length(progress$waiting) && step$kind %in% c("code", "then") && !is_plot(result$value)
    if (result$visible && !wanted) eval(quote(base::print(x)), list(x = result$value), globalenv())
    compiler::enableJIT(0L)
    if ((wanted || step$kind == "inline") && (step$kind == "code" || result$visible)) value <- result$value
  }
  value
}

begin <- function(step, progress) {
  progress$is_begun <- TRUE
  code <- tryCatch(parse(text = step$code, srcfile = srcfilecopy(step$name, step$code), keep.source = TRUE),
                   error = function(e) halt("syntax", conditionMessage(e)))
  rewrite <- getOption("rtwin.rewrite")  # Tracing wraps each expression, and keeps its source.
  progress$code <- if (is.null(rewrite)) code else rewrite(code, step$name)
  progress$waiting <- seq_along(code)
}
