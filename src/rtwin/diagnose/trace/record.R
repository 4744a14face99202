# Write down what each statement of the script makes. log.py describes the format.
# This runs ahead of the script, with common.R and tables.R, in an environment that holds `folder` and `most_runs`.

live <- new.env()    # for each statement, whether its runs are still recorded
scopes <- new.env()  # the number of each running function, by the address of its frame
statements <- list()
runs <- integer()
serial <- 0L
known <- character()  # the global variables so far
pid <- Sys.getpid()
looking <- FALSE  # the recorder is reading a value, which may run the script's own methods

# A function that calls one of these inspects its own call, so it is not rewritten.
inspects_call <- c("UseMethod", "NextMethod", "standardGeneric", "callNextMethod", "Recall", "sys.function")
# These are not steps of the analysis, and an error should name the user's function, not the recorder's.
not_recorded <- c("stop", "stopifnot", "warning", "on.exit", "break", "next", "library", "require")

lines_of <- function(source) c(source[[1L]], source[[3L]])

rewrite <- function(code, file) {
  sources <- attr(code, "srcref")
  for (i in seq_along(sources)) {
    if (is.language(code[[i]])) code[[i]] <- statement(code[[i]], place(file, sources[[i]]))
  }
  code
}

# `within` is the lines of the `if` and `for` heads around a statement. `is_result` marks a function's last.
place <- function(file, source, within = integer(), parameters = NULL, is_result = FALSE) {
  list(file = file, lines = lines_of(source), within = within, parameters = parameters, is_result = is_result)
}

statement <- function(code, at) {
  head <- head_of(code)
  if (head == "{") return(block(code, at))
  if (head == "if") return(branches(code, at))
  if (head %in% c("for", "while", "repeat")) return(loop(code, at))
  if (head %in% not_recorded) return(code)
  if (is_assignment(code) && head_of(code[[3L]]) == "function") {
    code[[3L]] <- definition(code[[3L]], at)
    return(code)
  }
  if (head == "return" && length(code) == 2L) {
    at$is_result <- TRUE
    return(call("return", recorded(code[[2L]], at)))
  }
  recorded(code, at)
}

block <- function(code, at) {
  sources <- attr(code, "srcref")
  for (i in seq_along(sources)[-1L]) {
    inner <- place(at$file, sources[[i]], at$within, at$parameters, at$is_result && i == length(code))
    if (!is.null(code[[i]])) code[[i]] <- statement(code[[i]], inner)
  }
  code
}

branches <- function(code, at) {
  first_line <- function(part) if (head_of(part) == "{") attr(part, "srcref")[[1L]][[1L]]
  at$within <- unique(c(at$within, at$lines[[1L]], first_line(code[[3L]])))
  for (i in seq_along(code)[-(1:2)]) if (!is.null(code[[i]])) code[[i]] <- statement(code[[i]], at)
  code
}

loop <- function(code, at) {
  at$is_result <- FALSE
  inner <- at
  inner$within <- c(at$within, at$lines[[1L]])
  rewritten <- code
  if (!is.null(code[[length(code)]])) rewritten[[length(code)]] <- statement(code[[length(code)]], inner)
  guarded(declare(code, at, "loop"), rewritten)
}

definition <- function(code, at) {
  if (any(all.names(code[[3L]]) %in% inspects_call) || !is.call(code[[3L]])) return(code)
  inner <- place(at$file, code[[4L]], parameters = as.character(names(code[[2L]])), is_result = TRUE)
  head <- inner
  head$lines[[2L]] <- head$lines[[1L]]
  code[[3L]] <- call("{", guarded(declare(NULL, head, "entry"), NULL), statement(code[[3L]], inner))
  code
}

# Code in braces among a call's arguments, as in lapply(x, function(one) { ... }) or tryCatch({ ... }).
with_inner_blocks <- function(code, at) {
  if (head_of(code) == "function") return(if (head_of(code[[3L]]) == "{") definition(code, at) else code)
  runs_blocks <- head_of(code) %in% c("tryCatch", "try", "local", "suppressWarnings", "suppressMessages", "system.time")
  if (head_of(code) %in% c("quote", "bquote", "substitute", "expression", "~", "{")) return(code)
  at$is_result <- FALSE
  for (i in seq_along(code)[-1L]) {
    if (!is.call(code[[i]])) next
    is_block <- runs_blocks && head_of(code[[i]]) == "{"
    code[[i]] <- if (is_block) block(code[[i]], at) else with_inner_blocks(code[[i]], at)
  }
  code
}

recorded <- function(code, at) {
  guarded(declare(code, at, "statement"), if (is.call(code)) with_inner_blocks(code, at) else code)
}

# Once a statement has run often enough, it costs only the `if`.
guarded <- function(number, code) {
  call("if", call("$", live, as.name(number)), as.call(list(run, number, code, as.call(list(environment)))), code)
}

declare <- function(code, at, kind) {
  number <- as.character(length(statements) + 1L)
  targets <- targets_of(code)
  # Looking at a parameter would evaluate it, perhaps before its time.
  names <- setdiff(all.vars(code), setdiff(at$parameters, targets))
  about <- sprintf('"file":%s,"first":%d,"last":%d,"kind":"%s","within":[%s],"parameters":[%s]',
                   quoted(at$file), at$lines[[1L]], at$lines[[2L]], kind, paste(at$within, collapse = ","),
                   paste(quoted(at$parameters), collapse = ","))
  statements[[number]] <<- list(about = about, kind = kind, names = names, targets = targets,
                                is_result = at$is_result && kind == "statement")
  runs[[number]] <<- 0L
  live[[number]] <- TRUE
  number
}

# The variables that the code assigns to, or changes in place as data.table does.
targets_of <- function(code) {
  if (!is.call(code) || head_of(code) == "function") return(character())
  head <- head_of(code)
  holds_statements <- is_assignment(code) || head %in% c("{", "if", "for", "while", "repeat")
  c(target_of(code), if (holds_statements) unlist(lapply(as.list(code)[-1L], targets_of)))
}

# `code` is a promise, so it runs where it was written, and sys.nframe() and parent.frame() stay true.
run <- function(number, code, frame) {
  if (looking || Sys.getpid() != pid) return(code)
  this <- statements[[number]]
  run_number <- serial <<- serial + 1L
  address <- format.default(frame)
  if (this$kind == "entry" || is.null(scopes[[address]])) scopes[[address]] <- run_number
  scope <- if (identical(frame, globalenv())) 0L else scopes[[address]]
  runs[[number]] <<- runs[[number]] + 1L
  live[[number]] <- runs[[number]] < most_runs
  append_line(sprintf('{"begin":%d,"scope":%d,%s}', run_number, scope, this$about))
  result <- do.call(withVisible, list(quote(code)))  # do.call keeps withVisible out of error messages
  ended <- as.numeric(Sys.time())
  values <- look_at(this, frame, result$value)
  append_line(sprintf('{"end":%d,"time":%.6f,"values":[%s]}', run_number, ended, paste(values, collapse = ",")))
  if (result$visible) result$value else invisible(result$value)
}

look_at <- function(this, frame, result) {
  looking <<- TRUE
  on.exit(looking <<- FALSE)
  fresh <- setdiff(ls(globalenv(), sorted = FALSE), known)  # load() and assign() do not name what they create
  known <<- c(known, fresh)
  values <- lapply(union(this$names, fresh), function(name) {
    local <- exists(name, frame, inherits = FALSE)
    home <- if (local) frame else globalenv()
    if (exists(name, home, inherits = FALSE) && !bindingIsActive(name, home)) {
      described(name, home[[name]], name %in% this$targets, local)
    }
  })
  c(unlist(values), if (this$is_result) described("<returned>", result, TRUE, TRUE))
}

described <- function(name, value, is_target, local) {
  tables <- tryCatch(suppressWarnings(tables_of(value)), error = function(e) table_of("", "opaque"))
  if (length(tables)) {
    sprintf('{"name":%s,"target":%s,"local":%s,"tables":[%s]}', quoted(name), tolower(is_target), tolower(local),
            paste(tables, collapse = ","))
  }
}

options(rtwin.rewriters = c(getOption("rtwin.rewriters"), rewrite))
