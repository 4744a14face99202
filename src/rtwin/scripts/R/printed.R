# Write down what the user's code prints. R's own printing functions call here first.

# These lay out a table for a document. The table is the result, and what they return is not.
table_makers <- list(knitr = "kable", gt = "gt", DT = "datatable", flextable = "flextable", pander = "pander")
laid_out <- c("knitr_kable", "knit_asis", "kableExtra", "gt_tbl", "htmlwidget", "flextable", "shiny.tag")
plots <- c("ggplot", "ggplot2::ggplot", "trellis", "gtable", "grob", "ggsurvplot", "ggmatrix", "recordedplot",
           "histogram", "tmap", "knit_image_paths")

# `content` gives the rest of the line. It is not called once the statement has printed too often.
write_printed <- function(statement, frame, content) {
  if (is.null(statement) || is_look(statement$code, frame) && !is_top_rows(statement$code)) return()
  number <- as.character(statement$number)
  count <- prints[[number]] <- sum(prints[[number]], 1L)
  if (count <= most_prints) write_line('{"printed":%s,"time":%d,%s}', number, tick(), content())
  if (count == most_prints + 1L) write_line('{"too_many":%s}', number)
}

# Whether the user's code made this call, or passed the function on, as in lapply(fits, print).
is_users_call <- function(name, call, caller) {
  if (!isNamespace(topenv(caller, NULL))) return(TRUE)
  if (identical(call, quote(print(yy$value)))) return(TRUE)  # source(echo = TRUE)
  head_of(call) %in% c("FUN", ".f") && name %in% all.vars(quietly(running_statement())$code)
}

# The start of a function that prints. `note` is given the function's frame and its caller's.
hook_printing <- function(name, note, package = "base", prints_here = function(frame) TRUE) {
  start <- function(call, frame, caller) {
    if (!is_recording() || !prints_here(frame)) return()
    # The arguments come first: evaluating them runs the user's code, which may print too.
    if (is_users_call(name, call, caller)) {
      arguments <- note(frame)
      if (sink.number() <= recording$sinks) quietly(write_arguments(arguments, caller))
    } else if (name != "message" && sink.number() <= recording$sinks) {
      recording$package_printed <- TRUE
    }
  }
  precede(name, package, as.call(list(start, quote(sys.call()), quote(environment()), quote(parent.frame()))))
}

# `arguments` is a list with an `object`, or with `pieces` of text and the `separator` between them.
write_arguments <- function(arguments, caller) {
  value <- arguments$object
  is_scalar <- is.atomic(value) && length(value) == 1L && is.null(attributes(value))
  if (is_scalar || inherits(value, c("glue", "noquote")) && is.character(value) && is.null(dim(value))) {
    arguments <- list(pieces = list(unclass(value), "\n"), separator = "\n")
  }
  if (!is.null(arguments$pieces)) {
    write_printed(running_statement(), caller, function() sprintf('"text":%s', as_text(arguments)))
  } else if (is_data(value) && !has_users_method(value)) {
    write_printed(running_statement(), caller, function() as_object(value))
  }
}

as_text <- function(arguments) {
  cells <- unlist(lapply(arguments$pieces, function(piece) {
    if (is.list(piece)) piece <- unlist(piece)
    if (!is.numeric(piece) || is.object(piece)) return(quoted(if (is.atomic(piece) || is.name(piece)) piece))
    ifelse(is.finite(piece), sprintf("%.17g", as.double(piece)), quoted(paste0(" ", piece, " ")))
  }))
  json_list(paste(cells, collapse = paste0(",", quoted(arguments$separator[1L]), ",")))
}

# A summary comes with its fit, since most families read the fit.
as_object <- function(value) {
  is_summary <- grepl("^summary|[sS]ummary$", class(value)[[1L]]) && !is.null(recording$summarised)
  is_summary <- is_summary && "summary" %in% all.names(running_statement()$code)
  fit <- if (is_summary) sprintf(',"fit":%s', write_value(recording$summarised)) else ""
  sprintf('"value":%s%s', write_value(value), fit)
}

is_data <- function(value) {
  if (is.list(value) && !is.object(value) && length(value)) return(any(vapply(value, is_data, NA)))
  (length(value) || is.data.frame(value) || isS4(value) || is.atomic(value) && !is.null(value)) &&
    !is.function(value) && (!is.environment(value) || is.object(value)) && !is.language(value) && !inherits(value, c(plots, laid_out))
}

# What such a method prints is recorded, in place of the object.
has_users_method <- function(value) {
  is.object(value) && any(vapply(paste0("print.", class(value)), exists, NA, globalenv(), inherits = FALSE))
}

# Matrix and others put an S4 generic ahead of R's function. Its default is a copy that has no hook.
s4_generics <- new.env()
hook_s4_generic <- function(name) {
  generic <- get0(name, globalenv(), mode = "function")
  if (!isS4(generic) || identical(generic, s4_generics[[name]])) return()
  s4_generics[[name]] <- generic
  quietly(try(methods::setMethod(generic, "ANY", get(name, baseenv()), where = new.env()), silent = TRUE))
}

is_console <- function(to) identical(to, "") || inherits(to, "terminal")

hook_printers <- function() {
  dots <- function(frame) eval(quote(list(...)), frame)
  hook_printing("print", function(frame) list(object = frame$x))
  hook_printing("cat", function(frame) list(pieces = dots(frame), separator = frame$sep),
                prints_here = function(frame) is_console(frame$file))
  hook_printing("message", function(frame) list(pieces = c(dots(frame), "\n"), separator = ""))
  hook_printing("writeLines", function(frame) list(pieces = list(frame$text, ""), separator = frame$sep),
                prints_here = function(frame) is_console(frame$con))
  for (package in names(table_makers)) when_loaded(package, function(package) {
    name <- table_makers[[package]]
    first <- names(formals(asNamespace(package)[[name]]))[[1L]]
    hook_printing(name, function(frame) list(object = frame[[first]]), package)
  })
  by_package <- function() if (is_recording() && sink.number() <= recording$sinks) recording$package_printed <- TRUE
  precede("print.default", "base", as.call(list(by_package)))
  precede("dput", "base", call("if", as.call(list(is_console, quote(file))), as.call(list(by_package))))
  summarised <- function(frame, caller) {
    if (!is_recording() || isNamespace(topenv(caller, NULL))) return()
    is_fit <- (is.list(frame$object) || isS4(frame$object)) && !is.data.frame(frame$object)
    recording$summarised <- if (is_fit && !eval(quote(...length()), frame)) frame$object
  }
  precede("summary", "base", as.call(list(summarised, quote(environment()), quote(parent.frame()))))
}
