# The user's code as a list of top-level statements, cut down to those that the result depends on.

RESULT <- ".rtwin_result"
ASSIGNING <- c("<-", "=", "<<-")
# These change the session and no variable, so they are always kept, and never varied.
SETTING_UP <- c("library", "require", "requireNamespace", "p_load", "options", "set.seed", "RNGkind", "RNGversion",
                "setwd", "Sys.setenv", "Sys.setlocale", "icuSetCollate", "attach", "detach", "load", "data",
                "source", "sys.source", "list2env", "dir.create", "unzip", "untar", "file.copy", "i_am",
                "setClass", "setGeneric", "setMethod", "conflict_prefer", "conflicts_prefer")
BY_REFERENCE <- "^(:=|let|set(DT|DF|attr|colorder|key|keyv|names|nafill|order|orderv)?)$"
# What these read cannot be told from the code.
OPAQUE <- c("get", "get0", "mget", "eval", "source", "sys.source")

# Python defines `effects`, from rtwin's table of what calls do.
is_writing <- function(names) grepl(effects$writes, names, perl = TRUE) | names == "cat"
# Compiled code cannot be stopped from here, so a statement that calls one of these is not run at all.
is_connecting <- function(names) {
  grepl(effects$connects, names, perl = TRUE) & !names %in% unlist(effects$connecting)
}

read_program <- function(job) {
  of_step <- function(step) {
    if (step$kind == "document") unserialize(job$document) else statements_of(step$code, step$name, job$start)
  }
  statements <- unlist(lapply(getOption("rtwin.steps"), of_step), recursive = FALSE)
  if (!is.null(job$line)) {
    last <- Position(function(statement) is_target(statement, job), statements, right = TRUE)
    if (is.na(last)) stop_at(list(file = job$file, line = job$line), "absent")
    statements <- statements[seq_len(last)]
  }
  last <- statements[[length(statements)]]
  if (is.null(job$value)) {
    statements[[length(statements)]] <- NULL
  } else {
    last$code <- if (job$is_name) as.name(job$value) else without_pipes(parse(text = job$value)[[1L]])
    last$tokens <- NULL
  }
  last$code <- call("<-", as.name(RESULT), last$code)
  last$may_fail <- FALSE
  describe_all(c(statements, list(last)))
}

is_target <- function(statement, job) {
  !is.null(job$line) && basename(statement$file) == basename(job$file) &&
    statement$line <= job$line && job$line <= statement$last_line
}

# Only knitr knows which chunks of a document run, and it must run them to know. This lists their statements.
read_document <- function(job) {
  found <- list()
  folder <- getwd()
  run <- function(chunk) {
    statements <- attempt(statements_of(chunk$code, chunk$name, job$start))[[1L]]
    if (!identical(chunk$envir, globalenv())) stop_at(list(file = chunk$name, line = chunk$line), "absent")
    if (getwd() != folder) found <<- c(found, statements_of(change_of_folder(folder, getwd()), "<knitr>", job$start))
    for (statement in statements) {
      statement$may_fail <- chunk$on_error != "fail"
      found <<- c(found, list(statement))
      if (!any(is_connecting(all.names(statement$code)))) attempt(eval(statement$code, globalenv()))
    }
    folder <<- getwd()
    if (any(vapply(statements, is_target, NA, job))) knitr::knit_exit()
    NULL
  }
  for (step in getOption("rtwin.steps")) {
    if (step$kind == "document") getOption("rtwin.knit")(step, run)
    if (step$name == "<params>") eval(parse(text = step$code), globalenv())
  }
  list(document = serialize(found, NULL, xdr = FALSE))
}

# The path is relative, since each rerun has its own copy of the project.
change_of_folder <- function(from, to) {
  parts <- strsplit(c(from, to), "/", fixed = TRUE)
  shortest <- seq_len(min(lengths(parts)))
  shared <- seq_len(sum(cumprod(parts[[1L]][shortest] == parts[[2L]][shortest])))
  deparse(call("setwd", paste(c(rep("..", length(parts[[1L]][-shared])), parts[[2L]][-shared]), collapse = "/")))
}

# `start` is the name, from the project's root, of the folder in which R starts.
statements_of <- function(text, file, start, depth = 0L) {
  with_lines <- parse(text = text, keep.source = TRUE)
  tokens <- utils::getParseData(with_lines)
  tokens <- tokens[tokens$terminal, c("line1", "text")]
  unfold <- function(code, placed, lines) {
    if (head_of(code) == "{") {
      inner <- lapply(seq_along(code)[-1L], function(at) unfold(code[[at]], placed[[at]], attr(placed, "srcref")[[at]]))
      return(unlist(inner, recursive = FALSE))
    }
    if (depth < 10L && !is.null(path <- sourced_file(code))) {
      name <- sub(paste0(getwd(), "/"), "", path, fixed = TRUE)
      return(statements_of(readLines(path, warn = FALSE), file.path(start, name), start, depth + 1L))
    }
    list(list(code = without_pipes(code), file = file, line = lines[[1L]], last_line = lines[[3L]], may_fail = FALSE,
              tokens = tokens[tokens$line1 >= lines[[1L]] & tokens$line1 <= lines[[3L]], ]))
  }
  bare <- parse(text = text, keep.source = FALSE)
  unlist(Map(unfold, bare, with_lines, attr(with_lines, "srcref")), recursive = FALSE)
}

# The file of source("R/helpers.R"), if its name is written out.
sourced_file <- function(code) {
  if (head_of(code) != "source" || length(code) < 2L || "chdir" %in% names(code)) return(NULL)
  if (!all(all.names(code[[2L]]) %in% c("file.path", "paste0", "here", "::"))) return(NULL)
  path <- tryCatch(eval(code[[2L]], list(here = file.path), baseenv()), error = function(e) NULL)
  if (is_text(path) && file.exists(path)) path
}

# A statement that names one of the user's functions reads, writes and calls whatever that function does.
describe_all <- function(statements) {
  own <- lapply(statements, function(statement) describe(statement$code))
  defines_function <- vapply(own, `[[`, NA, "is_function")
  Map(function(statement, facts) {
    reached <- logical(length(own))
    while (!facts$is_function) {
      more <- defines_function & !reached & vapply(own, function(other) any(other$defines %in% facts$uses), NA)
      if (!any(more)) break
      reached <- reached | more
      for (part in c("uses", "calls")) facts[[part]] <- union(facts[[part]], unlist(lapply(own[more], `[[`, part)))
      facts$defines <- union(facts$defines, unlist(lapply(own[more], `[[`, "defines_above")))
    }
    does <- if (facts$is_function) character() else facts$calls
    c(statement, facts[c("uses", "defines", "replaces")],
      list(sets_up = any(does %in% SETTING_UP), always_runs = any(is_writing(does) | does %in% OPAQUE),
           mutates = any(grepl(BY_REFERENCE, does)), connects = does[is_connecting(does)]))
  }, statements, own)
}

describe <- function(code) {
  is_plain <- head_of(code) %in% ASSIGNING && is.symbol(code[[2L]])
  read <- if (is_plain) code[[3L]] else code
  above <- gather(code, function(part) if (head_of(part) == "<<-") root_of(part[[2L]]))
  symbols <- gather(read, function(part) if (is.symbol(part)) as.character(part))
  replaces <- if (is_plain) root_of(code[[2L]])
  # A method such as print.money is used by whoever calls print, which no name in their code shows.
  generic <- if (head_of(read) == "function" && is_plain) sub("\\.[^.]*$", "", replaces)
  list(uses = unique(c(symbols, sub(".*/", "", strings_in(read)))), calls = functions_called(code),
       defines = unique(c(assigned_in(code), generic)), defines_above = above, replaces = replaces,
       is_function = is_plain && head_of(read) == "function")
}

# Variables, and also the names of files that are written, and the variables that hold those names.
assigned_in <- function(code) {
  name <- head_of(code)
  if (!is.call(code) || name == "function") return(NULL)
  own <- if (length(code) < 2L) {
    NULL
  } else if (name %in% c(ASSIGNING, "for", "%<>%", "assign") || (grepl(BY_REFERENCE, name) && name != ":=")) {
    root_of(code[[2L]])
  } else if (name == "[" && any(grepl(BY_REFERENCE, all.names(code)))) {
    root_of(code)
  } else if (is_writing(name)) {
    c(all.vars(code[-2L]), sub(".*/", "", strings_in(code[-2L])))
  }
  c(own, unlist(lapply(positions(code), function(at) assigned_in(code[[at]]))))
}

# The x of names(x$a)[2].
root_of <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is.symbol(target) || is_text(target)) as.character(target)
}

# Reading the code can miss a link, such as random numbers drawn in between. With `wide`, the other statements
# run too, unless they connect, and they may fail.
needed_statements <- function(statements, wide) {
  wanted <- RESULT
  kept <- logical(length(statements))
  for (at in rev(seq_along(statements))) {
    statement <- statements[[at]]
    is_needed <- any(statement$defines %in% wanted)
    if (is_needed && length(statement$connects)) stop_at(statement, "connects")
    kept[[at]] <- !length(statement$connects) && (is_needed || statement$sets_up || wide)
    statements[[at]]$may_fail <- statement$may_fail || !is_needed
    if (is_needed || (kept[[at]] && statement$sets_up)) {
      wanted <- union(setdiff(wanted, statement$replaces), statement$uses)
    }
  }
  statements[kept]
}

stop_at <- function(statement, why) {
  stop(structure(class = c("rtwin_stopped", "condition"),
                 list(message = why, why = why, file = statement$file, line = statement$line)))
}
