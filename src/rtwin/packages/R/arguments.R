# The arguments of a logged call. One that is not data is logged as a list with a `kind`; see log.py.

LARGEST_FILE_BYTES <- 5e6  # that is copied into the log
MOST_OBJECTS <- 100L  # of one class and length, among which an argument is looked for

# What the caller gave: `values` under the names that R matched them to, and the `code` of each.
given_arguments <- function(about, frame) {
  if (is.null(about$quoted)) about$quoted <- quoted_parameters(about$fun)
  defaults <- formals(about$fun)
  given <- list(values = list(), code = list(), variables = character(), parameters = as.character(names(defaults)))
  add <- function(name, code, access, is_quoted, variable) {
    value <- if (is_quoted && is.language(code)) list(as_code(code)) else tryCatch(list(eval(access, frame)), error = function(e) {
      given$has_failed <<- TRUE
      list(as_code(code))
    })
    if (is_empty(value)) return()  # as lifecycle::deprecated() gives
    given$values <<- c(given$values, `names<-`(value, name))
    given$code <<- c(given$code, list(code))
    given$variables <<- c(given$variables, variable)
  }
  for (name in given$parameters) {
    symbol <- as.name(name)
    if (name == "...") {
      dots <- as.list(eval(quote(substitute(list(...))), frame))[-1L]
      for (at in seq_along(dots)) {
        if (!is_empty(dots[at])) add(names_of(dots)[[at]], dots[[at]], call("...elt", at), name %in% about$quoted, "")
      }
    } else if (!eval(call("missing", symbol), frame) || is_callers_default(symbol, defaults[name], frame)) {
      add(name, eval(call("substitute", symbol), frame), symbol, name %in% about$quoted, name)
    }
  }
  given$reads_code <- any(given$variables == "") && any(c("substitute", "match.call") %in% all.names(body(about$fun)))
  if (any(given$variables == "") && !is.null(about$export)) matched_to_method(given, about) else given
}

is_empty <- function(in_list) identical(in_list[[1L]], quote(expr = ))

as_code <- function(code) structure(list(code), class = "rtwin_code")

# missing() is also TRUE for an argument that the caller passes on with its own default.
is_callers_default <- function(symbol, default, frame) {
  code <- list(eval(call("substitute", symbol), frame))
  if (is_empty(code) || !is.symbol(code[[1L]]) || identical(code[[1L]], default[[1L]])) return(FALSE)
  tryCatch(is.list(list(eval(symbol, frame))), error = function(e) FALSE)
}

# What goes into a generic's dots gets its full name from the method.
matched_to_method <- function(given, about) {
  for (method in method_for(about$fun, about$export, given$values)) {
    positions <- stats::setNames(as.list(seq_along(given$values)), names(given$values))
    if (nzchar(given$variables[[1L]])) names(positions)[[1L]] <- ""  # a method may have another name for it
    matched <- tryCatch(as.list(match.call(method, as.call(c(quote(f), positions))))[-1L], error = function(e) NULL)
    in_dots <- given$variables[unlist(matched)] == ""
    names(given$values)[unlist(matched)[in_dots]] <- names_of(matched)[in_dots]
    given$parameters <- c(given$parameters[[1L]], names(formals(method))[-1L])
  }
  given
}

QUOTING <- c("substitute", "enquo", "enexpr", "ensym", "enquos", "enexprs", "ensyms", "quos")

# The parameters whose code the function takes, and whose value it never does.
quoted_parameters <- function(fun) {
  quoted <- evaluated <- assigned <- character()
  visit <- function(code) {
    is_embraced <- is_call_of(code, "{") && length(code) == 2L && is_call_of(code[[2L]], "{") &&
      length(code[[2L]]) == 2L && is.symbol(code[[2L]][[2L]])
    if (is.symbol(code)) {
      evaluated <<- union(evaluated, setdiff(as.character(code), assigned))
    } else if (is_embraced || (is_call_of(code, QUOTING) && length(code) > 1L)) {
      quoted <<- union(quoted, setdiff(all.names(code[[2L]]), assigned))
    } else if (is_call_of(code, c("<-", "=")) && is.symbol(code[[2L]])) {
      visit(code[[3L]])
      assigned <<- c(assigned, as.character(code[[2L]]))
    } else if (is_call_of(code, c("$", "@"))) {
      visit(code[[2L]])
    } else if (is.call(code) && !is_call_of(code, "missing")) {
      lapply(as.list(code), visit)
    }
  }
  names <- all.names(body(fun))
  may_quote <- any(QUOTING %in% names) || any(names[-1L] == "{" & names[-length(names)] == "{")
  if (may_quote && !"UseMethod" %in% names) visit(body(fun))
  setdiff(quoted, evaluated)
}

# The arguments as numbers in the store. `obstacle` says what the port cannot be given, if anything.
log_arguments <- function(given, frame) {
  found <- list(names = names_of(given$values), values = integer(), is_data = logical())
  has_table <- any(vapply(given$values, is.list, NA))
  for (at in seq_along(given$values)) {
    value <- given$values[[at]]
    described <- if (is.atomic(value) && !is.object(value) && !is.character(value)) NULL else describe(value, has_table)
    if (!is.null(described$obstacle)) found$obstacle <- described$obstacle
    found$is_data[[at]] <- is.null(described)
    found$values[[at]] <- if (is.null(described$stored)) store_value(log$store, if (is.null(described)) value else described)
      else described$stored
  }
  if (!all(found$is_data)) swap_callbacks(given, frame)
  found
}

# NULL for data that no logged call returned.
describe <- function(value, has_table) {
  if (inherits(value, "rtwin_code")) return(list(kind = "code", text = code_text(value[[1L]])))
  if (is.function(value) && !is.null(callee <- hook_of(value)$callee)) return(callee)
  # A table of answers has no class, which the package's own code may look at.
  if (is.function(value) && is.object(value) && !isS4(value) && is_in_package(environment(value))) {
    return(list(obstacle = paste("an object of class", class(value)[[1L]])))
  }
  if (is.function(value)) return(describe_callback(value))
  if (inherits(value, "formula")) {
    if (!has_table && reads_variables(value)) return(list(obstacle = "a formula that reads the test's variables"))
    return(list(kind = "code", text = code_text(value)))
  }
  if (is.language(value)) return(list(kind = "code", text = code_text(if (is.expression(value) && length(value) == 1L) value[[1L]] else value)))
  if (!is.null(handle <- handle_of(value))) return(c(handle, if (is_data(value)) list(data = value)))
  if (is_linear_fit(value)) return(describe_fit(value))
  if (is.character(value) && length(value) == 1L && !is.object(value)) return(describe_file(value))
  if (is_data(value) && !inherits(value, "AsIs")) return(NULL)
  if (is.object(value) || typeof(value) != "list") return(list(obstacle = paste("an object of class", class(value)[[1L]])))
  describe_members(value, has_table)
}

describe_members <- function(value, has_table) {
  members <- lapply(value, function(member) {
    described <- describe(member, has_table)
    if (is.null(described)) list(kind = "data", data = member) else described[names(described) != "stored"]
  })
  obstacles <- unlist(lapply(members, `[[`, "obstacle"))
  if (length(obstacles)) list(obstacle = obstacles[[1L]]) else list(kind = "members", names = names_of(value), members = unname(members))
}

reads_variables <- function(formula) {
  is_variable <- function(name) is.atomic(value <- get0(name, environment(formula))) && length(value) > 1L
  is.environment(environment(formula)) && any(vapply(all.vars(formula), is_variable, NA))
}

describe_file <- function(text) {
  looks_like_path <- isTRUE(nchar(text, "bytes") < 500L) && grepl("[^.][./\\\\][^.]", text, useBytes = TRUE)
  if (!looks_like_path || !validUTF8(text)) return(NULL)
  if (!file.exists(text)) return(if (startsWith(text, tempdir())) list(obstacle = "a temporary file"))
  if (dir.exists(text) || file.size(text) > LARGEST_FILE_BYTES) return(list(obstacle = "a folder or a large file"))
  name <- if (startsWith(text, tempdir())) sub("^[^.]*", "file", basename(text)) else basename(text)
  list(kind = "file", name = name, data = readBin(text, "raw", LARGEST_FILE_BYTES))
}

object_key <- function(value) paste(class(value)[[1L]], if (typeof(value) == "list") length(unclass(value)))

note_object <- function(value, handle) {
  key <- object_key(value)
  others <- log$objects[[key]]
  if (length(others) && identical(others[[1L]]$value, value)) others <- others[-1L]
  log$objects[[key]] <- utils::head(c(list(list(value = value, handle = handle)), others), MOST_OBJECTS)
}

# The latest call that returned this very value.
handle_of <- function(value) {
  if (is.atomic(value) && !is_object(value)) return(NULL)
  for (known in log$objects[[object_key(value)]]) if (identical(known$value, value)) return(known$handle)
  NULL
}
