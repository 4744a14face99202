# The small changes worth trying. Each has a `kind`, a `text` that follows "if R used" or "if R ran with",
# and the `edits` that make it.

SYNTAX <- c(ASSIGNING, "{", "(", "function", "for", "while", "if", "$", "@", "[[", "~", "%>%", "c", "list", "return")
USUAL_LEVELS <- c(0.8, 0.9, 0.95, 0.975, 0.99)
MOST_LISTED <- 8L  # a longer c() holds data, and not settings
TOLERANCE <- "^(acc|eps|epsilon|thresh|tolerance|(rel|abs)?[._]?tol)$"
ITERATIONS <- "^(max[._]?it(er)?|iter[._]max)$"
# What the usual lists of controls call them.
CONTROLS <- expression(list(epsilon = 1e-14, maxit = 1000), list(reltol = 1e-15, maxit = 10000),
                       list(tol = 1e-08, maxiter = 1000))

change <- function(kind, text, edits, lookalike = NA_real_, group = text) {
  list(list(kind = kind, text = text, edits = edits, lookalike = lookalike, group = group))
}

edit_at <- function(site, action, ..., path = site$path) {
  list(list(statement = site$statement, path = path, action = action, ...))
}

each <- function(items, changes_for) unlist(lapply(items, changes_for), recursive = FALSE)

list_changes <- function(statements, plain, lookalikes) {
  local <- each(seq_along(statements), function(at) {
    statement <- statements[[at]]
    if (only_sets_up(statement)) return(NULL)
    restore(plain$states[[at]])
    placed <- function(changes, site) {
      lapply(changes, c, list(file = statement$file, line = site$line, first_line = statement$line,
                              last_line = statement$last_line, site = paste(c(at, site$path), collapse = " "),
                              names = paste(all.names(statement$code, unique = TRUE), collapse = " ")))
    }
    c(each(sites_of(statement, at), function(site) placed(attempt(changes_at(site, lookalikes))[[1L]], site)),
      placed(without_statement(statement, at), statement))
  })
  nowhere <- list(file = "", line = 0, first_line = 0, last_line = 0, site = "", names = "")
  global <- each(names(GLOBAL_OPTIONS), function(name) {
    change("option", name, list(list(action = "option", name = name)))
  })
  all <- c(local, lapply(c(at_every_call(local), global), function(one) utils::modifyList(one, nowhere)))
  all[!duplicated(lapply(all, `[[`, "edits"))]
}

# A habit of the port's author shows at every call of a function.
at_every_call <- function(changes) {
  changes <- Filter(function(one) nzchar(one$group), changes)
  groups <- split(changes, vapply(changes, function(one) paste(one$group, one$lookalike), ""))
  lapply(unname(groups[lengths(groups) > 1L]), function(group) {
    all <- group[[1L]]
    all$text <- paste(all$group, "at every call")
    all$edits <- unique(each(group, function(one) one$edits))
    all
  })
}

changes_at <- function(site, lookalikes) {
  code <- site$code
  if (is_number(code)) return(other_numbers(site))
  is_passed <- nzchar(function_name(code))
  fun <- function_named(if (is_passed) code else code[[1L]], !is_passed)
  name <- if (is_passed) function_name(code) else head_of(code)
  if (name == "~") return(other_formulas(site))
  if (name == "c") return(reordered_labels(site))
  if (is.null(fun) || name %in% SYNTAX || (site$in_formula && !is_word(name))) return(NULL)
  site <- c(site, list(name = name, fun = fun, head = if (is_passed) code else code[[1L]],
                       head_path = if (is_passed) site$path else c(site$path, 1L)))
  # In d[i, j, by = , roll = ], data.table's brackets are a function like any other.
  has_options <- is_word(name) || (name == "[" && !all(names(code) %in% c("", "drop")))
  site$methods <- if (has_options) methods_for(name, fun, if (!is_passed) code)
  if (is_passed) return(c(lookalikes_at(site, lookalikes), other_arguments(site), siblings(site)))
  site$given <- if (length(site$methods)) given_names(code, site$methods[[1L]]) else character(length(code))
  structures <- if (length(site$methods)) c(other_calls(site), extra_steps(site)) else other_operations(site)
  c(lookalikes_at(site, lookalikes), other_arguments(site), converged(site), siblings(site), structures)
}

# Within a formula, the code is also the term's label. So there the name is bound anew, and the code stays.
swap <- function(site, other) {
  if (site$in_formula && is.symbol(site$head)) return(list(list(action = "bind", name = site$name, value = other)))
  edit_at(site, "replace", value = other, path = site$head_path)
}

set_arguments <- function(site, values) {
  if (is.null(site$given) || site$in_formula) {
    return(swap(site, call(".rtwin_with", site$head, as.call(c(quote(list), values)))))
  }
  each(names(values), function(name) edit_at(site, "set", name = name, value = values[[name]], given = site$given))
}

call_text <- function(name, values) {
  sprintf(if (name == "[") "%s..., %s]" else "%s(%s)", name, paste(names(values), "=", vapply(values, brief, ""), collapse = ", "))
}

other_arguments <- function(site) {
  arguments <- if (length(site$methods)) arguments_of(site$methods)
  each(grep(TOLERANCE, names(arguments), value = TRUE, invert = TRUE), function(name) {
    argument <- arguments[[name]]
    # sapply(d, f, type = 2) gives f its arguments too.
    given <- if (is.null(site$given)) as.list(site$parent)[[name]] else as.list(site$code)[site$given == name][1L][[1L]]
    now <- if (is.null(given)) argument$default else constant(given, function() NULL)
    setting <- function(value) stats::setNames(list(value), name)
    values <- Filter(function(value) !identical(value, now), values_for(name, argument, given, now))
    each(values, function(value) {
      change("argument", call_text(site$name, setting(value)), set_arguments(site, setting(value)))
    })
  })
}

# The solver run to the end.
converged <- function(site) {
  arguments <- if (length(site$methods)) names(arguments_of(site$methods))
  giving <- function(value, names) stats::setNames(rep(list(value), length(names)), names)
  longer <- giving(1000, utils::head(grep(ITERATIONS, arguments, value = TRUE), 1L))
  settings <- lapply(grep(TOLERANCE, arguments, value = TRUE), function(name) c(giving(1e-12, name), longer))
  if ("control" %in% setdiff(arguments, site$given)) settings <- c(settings, lapply(CONTROLS, giving, "control"))
  each(settings, function(values) change("solver", call_text(site$name, values), set_arguments(site, values)))
}

# `given` is the argument's code in the call, if any, and `now` its value, if that is a constant.
values_for <- function(name, argument, given, now) {
  if (is_number(now) && name %in% c("type", "method", "rule")) return(as.list(1:9 + 0))
  if (is_number(now) && is.null(given) && !length(argument$values)) return(as.list(neighbours(now)))
  # What is given as a variable or a call holds data, unless it can only be a switch.
  if (is.null(given) || !is.null(now) || is.logical(argument$default)) argument$values
}

# Only round numbers are tried. One that is fitted to the gap can match unrelated values.
neighbours <- function(number) {
  if (number == round(number)) return(unique(c(number + c(-1, 1), 0)))
  if (abs(number) < 1) c(0, 1, other_shares(number))
}

# Another confidence level, or half or twice a share.
other_shares <- function(number) {
  if (number %in% USUAL_LEVELS) USUAL_LEVELS else if (number > 0 && number < 1) number * c(0.5, 2)
}

# A fraction may be cut short, as 365.25 to 365, or be taken for its complement.
misreadings <- function(number) {
  if (number == round(number)) return(NULL)
  c(utils::tail(setdiff(signif(number, 1:6), number), 3L), round(number), other_shares(number),
    if (number > 0 && number < 1) signif(1 - number, 10L))
}

other_numbers <- function(site) {
  is_data <- site$in_data || (head_of(site$parent) == "c" && length(site$parent) > MOST_LISTED + 1L)
  if (is_data || site$in_formula) return(NULL)
  number <- site$code
  text <- sprintf("{} in place of %s", quoted(number))
  if (is.call(site$parent)) text <- paste(text, "in", quoted(site$parent))
  is_threshold <- head_of(site$parent) %in% c("<", "<=", ">", ">=", "c")
  steps <- 10^floor(log10(abs(number) + !number)) * c(0.1, 0.2, 0.5, 1, 2)
  near <- c(if (number == round(number)) neighbours(number), if (is_threshold) signif(number + c(steps, -steps), 10L))
  if (number == round(number)) near <- near[near == round(near)]
  near <- setdiff(c(near, misreadings(number)), number)
  each(unique(near), function(other) {
    change("number", sub("{}", quoted(other), text, fixed = TRUE), edit_at(site, "replace", value = other), group = "")
  })
}
