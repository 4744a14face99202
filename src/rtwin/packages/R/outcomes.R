# The outcome of a logged call: its error, or its value and which parts of that are not plain results.

DEEPEST_MEMBER <- 6L  # levels of a list in which functions and objects are looked for
# Four other generators under six seeds each: a coin falls the same way that often once in 16 million calls.
GENERATORS <- c("Wichmann-Hill", "L'Ecuyer-CMRG", "Knuth-TAOCP-2002", "Super-Duper")
MOST_SEEDS <- 6L
SECONDS_FOR_RERUNS <- 0.5  # after which no further one starts
MOST_RANDOM_CALLS <- 25L  # of one export in one file, that are run again

outcome_of_error <- function(call) {
  error <- call$error
  if (is.null(error)) return(list(not_compared = "interrupted"))  # by the test's handler of a warning
  raiser <- conditionCall(error)
  found <- list(error = paste(conditionMessage(error), collapse = " "), is_deliberate = call$is_deliberate,
                error_call = if (is.call(raiser) && is.language(raiser[[1L]])) code_text(raiser[[1L]]))
  if (isTRUE(call$given$has_failed)) found$not_compared <- "argument"
  if (!is.null(log$lacking) || inherits(error, c("packageNotFoundError", "rlib_error_package_not_found"))) {
    found$not_compared <- "package"
  }
  found
}

outcome_of_value <- function(call, value) {
  parts <- list2env(list(functions = list(), left_out = list()))
  kept <- value
  if (is.recursive(value) || is.object(value)) {
    log$replacement <- with_handles(value, list(), call, parts)
    kept <- without_plots(value)
  }
  if (!identical(chance_state(), call$chance)) {
    for (path in paths_of_chance(call, value)) leave_out(parts, path, "chance")
  }
  if (inherits(value, "htest")) parts$members <- unclass(kept)  # which its model family does not keep
  found <- list(value = store_value(log$store, kept), functions = parts$functions)
  if (any(lengths(as.list(parts)))) found$parts <- store_value(log$store, as.list(parts, sorted = TRUE))
  found
}

leave_out <- function(parts, path, why) append_to(parts, "left_out", list(path, why))

# The step from a list to its member: the name, or else the position from 0.
steps_into <- function(value) {
  names <- names_of(value)
  if (all(nzchar(names)) && !anyDuplicated(names)) as.list(names) else as.list(seq_along(value) - 1L)
}

# The value with a hook on each function in it. Its objects are noted, to be known again as arguments.
with_handles <- function(value, path, call, parts) {
  handle <- list(kind = "handle", call = call$number, path = path)
  target <- list(export = call$about$export, is_inner = call$is_inner)
  if (is.function(value)) {
    append_to(parts, "functions", path)
    return(hooked(value, c(target, list(callee = handle, keeps_state = "<<-" %in% all.names(body(value))))))
  }
  if (is_plot(value) || is.language(value)) {
    leave_out(parts, path, if (is.language(value)) "code" else "plot")
    return(value)
  }
  if (is.environment(value)) {
    leave_out(parts, path, "environment")
    if (!length(path)) note_members(value, handle, target)
  } else if (typeof(value) == "list" && !is.data.frame(value) && length(path) < DEEPEST_MEMBER) {
    note_object(value, handle)  # The package may keep the value as it was before it got its hooks.
    value <- members_with_handles(value, path, call, parts)
  }
  if (is_object(value) || (is.recursive(value) && length(value))) note_object(value, handle)
  value
}

members_with_handles <- function(value, path, call, parts) {
  members <- unclass(value)
  steps <- steps_into(members)
  for (at in which(holds_argument_code(members, call))) leave_out(parts, c(path, steps[at]), "label")
  if (class(value)[[1L]] %in% setdiff(model_classes, "list") && !inherits(value, c("htest", "power.htest"))) return(value)
  count <- length(parts$functions)
  for (at in which(vapply(members, function(member) is.recursive(member) || is_object(member), NA))) {
    members[[at]] <- with_handles(members[[at]], c(path, steps[at]), call, parts)
  }
  if (length(parts$functions) == count) value else `oldClass<-`(members, oldClass(value))
}

# The methods of an R6 object, or of any environment, are hooked in place. The objects in it are noted.
note_members <- function(object, handle, target) {
  if (is_top_level(object)) return()
  for (name in setdiff(ls(object), c("clone", "initialize"))) {
    member <- if (!bindingIsActive(name, object)) tryCatch(.subset2(object, name), error = function(e) NULL)
    callee <- replace(handle, "path", list(list(name)))
    if (is.function(member)) rebind(name, hooked(member, c(target, list(callee = callee, keeps_state = TRUE))), object)
    else if (is_object(member) && is.null(handle_of(member))) note_object(member, callee)
  }
}

# Which members are labels that deparse(substitute(x)) made. A port cannot see the code of its arguments.
holds_argument_code <- function(members, call) {
  is_label <- names_of(members) == "data.name"
  if (!"substitute" %in% all.names(body(call$about$fun))) return(is_label)
  labels <- vapply(Filter(is.language, call$given$code), code_text, "")
  labels <- labels[!vapply(call$given$values[vapply(call$given$code, is.language, NA)], inherits, NA, "rtwin_code")]
  is_label | vapply(members, function(member) is.character(member) && length(member) && all(member %in% labels), NA)
}

is_plot <- function(value) {
  inherits(value, c("ggplot", "ggplot2::ggplot", "trellis", "grob", "recordedplot", "htmlwidget"))
}

without_plots <- function(value, depth = 0L) {
  if (is_plot(value)) return(NULL)
  if (typeof(value) != "list" || is.object(value) || depth == DEEPEST_MEMBER) return(value)
  is_list <- vapply(value, is.recursive, NA) | vapply(value, is.object, NA)
  value[is_list] <- lapply(value[is_list], without_plots, depth + 1L)
  value
}

# Runs the call again under other generators, which give other numbers even after its own set.seed().
# Returns the paths of the members that change. The empty path stands for the whole value.
paths_of_chance <- function(call, value) {
  whole <- list(list())
  is_spared <- call$is_inner || isTRUE(call$changes_state)
  if (is_spared || (log$has_limits && count_in(log$counts, paste("random", call$about$export)) > MOST_RANDOM_CALLS)) return(whole)
  before <- chance_state()
  on.exit({
    if (length(before[[1L]])) assign(".Random.seed", before[[1L]], globalenv()) else RNGkind("default")
    log$seeds_set <- before[[2L]]
  })
  deadline <- proc.time()[["elapsed"]] + SECONDS_FOR_RERUNS
  paths <- list()
  for (seed in seq_len(MOST_SEEDS)) for (kind in GENERATORS) {
    set.seed(seed, kind)
    again <- tryCatch(suppressWarnings(suppressMessages(run_again(call))), error = function(e) NO_VALUE)
    paths <- unique(c(paths, changed_paths(value, again, list())))
    if (!all(lengths(paths))) return(whole)
    if (proc.time()[["elapsed"]] > deadline) return(paths)
  }
  paths
}

run_again <- function(call) {
  values <- call$given$values
  scope <- new.env(parent = call$caller)
  arguments <- Map(function(value, code, at) {
    if (inherits(value, "rtwin_code")) return(code)
    variable <- if (is.symbol(code)) as.character(code) else paste0(".argument", at)
    assign(variable, value, scope)
    as.name(variable)
  }, values, call$given$code, seq_along(values))
  eval(as.call(c(list(call$about$fun), arguments)), scope)
}

changed_paths <- function(one, other, path) {
  if (is.function(one) || is.environment(one) || is.language(one) || is_plot(one)) return(list())
  if (isTRUE(try(all.equal(one, other, tolerance = 1e-10), silent = TRUE))) return(list())
  fields <- lapply(list(one, other), fields_of)
  if (is.null(fields[[1L]]) || !identical(names(fields[[1L]]), names(fields[[2L]]))) return(list(path))
  found <- Map(function(a, b, name) changed_paths(a, b, c(path, name)), fields[[1L]], fields[[2L]], names(fields[[1L]]))
  found <- unlist(unname(found), recursive = FALSE)
  if (length(found) || typeof(one) == "list") as.list(found) else list(path)
}

# The members of a list, the columns of a table, or the values of a vector, if they have distinct names.
fields_of <- function(value) {
  if (is.matrix(value)) value <- stats::setNames(lapply(seq_len(ncol(value)), function(at) value[, at]), colnames(value))
  else if (is.atomic(value) && length(value) > 1L && is.null(dim(value))) value <- as.list(value)
  if (typeof(value) != "list") return(NULL)
  fields <- lapply(unclass(value), function(field) if (is.atomic(field) && (is.data.frame(value) || length(field) == 1L)) unname(field) else field)
  if (length(fields) && is.character(steps_into(fields)[[1L]])) fields
}
