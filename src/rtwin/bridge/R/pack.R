# Reduce any R value to bare vectors and lists, as wire.py reads them. Attributes come off
# before anything else is asked of a value, so that no S3 method can answer in its place.

packed <- function(kind, parts, attrs = NULL) c(list(c(kind, names(attrs))), unname(attrs), parts)

refuse <- function(...) stop(errorCondition(paste0(...), class = "rtwin_refusal"))

is_plot <- function(x) is.object(x) && inherits(x, c("ggplot", "ggplot2::ggplot", "trellis"))

# An error in one variable affects only that variable, which then does not count towards the size limit.
pack_variable <- function(x) {
  before <- state$bytes
  state$elements <- 0
  tryCatch(pack(state$variable <- x, 0L), error = function(e) {
    state$bytes <- before
    if (inherits(e, "rtwin_refusal")) return(packed("refused", list(printable(conditionMessage(e)))))
    packed("refused", list(paste0("R could not read it.\nR said: ", printable(conditionMessage(e)))))
  })
}

printable <- function(text) iconv(enc2utf8(paste(text, collapse = "\n")), "UTF-8", "UTF-8", sub = "byte")

element_bytes <- c(logical = 4, integer = 4, double = 8, complex = 16, character = 8, raw = 1)

spend <- function(bytes) {
  state$bytes <- state$bytes + bytes
  if (state$bytes > state$job$max_bytes) {
    refuse("it takes the call's values past the limit of ", state$job$max_bytes / 1e6,
           " MB. Ask for less with keep=, or raise the setting max-value-mb")
  }
}

pack <- function(x, depth) {
  if (is.null(x)) return(NULL)
  if (depth > state$job$max_depth) refuse("it is nested more than ", state$job$max_depth, " levels deep")
  if (is.null(attributes(x)) && (is.numeric(x) || is.logical(x)) && length(x) == 1L) return(x)
  if (is.object(x)) {
    model <- pack_model(x, depth)
    if (!is.null(model)) return(model)
    if (is_plot(x)) return(packed("opaque", list("a plot")))
    x <- plainer(x)
  }
  type <- typeof(x)
  switch(type,
    logical = , integer = , double = , complex = , character = , raw = pack_vector(x, type, depth),
    list = pack_list(x, depth),
    pairlist = , expression = pack_list(as.list(unclass(x)), depth),
    symbol = , language = printable(deparse(x, width.cutoff = 500L, nlines = 100L, control = "niceNames")),
    S4 = , object = pack_list(structure(slots(x), class = as.vector(class(x))), depth),
    closure = , builtin = , special = packed("opaque", list("a function")),
    environment = packed("opaque", list("an environment")),
    packed("opaque", list(paste("an object of type", type)))
  )
}

# Classes whose underlying list or vector would not say all about the value.
plainer <- function(x) {
  if (inherits(x, "POSIXt")) {
    x <- as.POSIXct(x)
    # A time that names no zone reads in the session's, which the script may have set.
    if (!isTRUE(nzchar(attr(x, "tzone")[1L]))) attr(x, "tzone") <- Sys.getenv("TZ")
  }
  if (isS4(x) && identical(attr(class(x), "package"), "Matrix") && inherits(x, "Matrix")) {
    bytes <- 8 * prod(x@Dim)
    spend(bytes)
    spend(-bytes)
    return(as.matrix(x))
  }
  x
}

slots <- function(x) {
  found <- attributes(x)
  found$class <- NULL
  # An S4 slot holds NULL as this symbol.
  lapply(found, function(slot) if (identical(slot, as.name("\001NULL\001"))) NULL else slot)
}

pack_attributes <- function(x, depth) {
  attrs <- attributes(x)
  if (is.null(attrs)) return(NULL)
  if (!is.null(attrs[["row.names"]])) attrs[["row.names"]] <- .row_names_info(x, 0L)
  if (!is.null(attrs[["class"]])) attrs[["class"]] <- as.vector(attrs[["class"]])
  wanted <- vapply(attrs, is.atomic, NA) | names(attrs) == "dimnames"
  lapply(attrs[wanted], pack, depth + 1L)
}

pack_vector <- function(x, type, depth) {
  attrs <- pack_attributes(x, depth)
  kind <- if (type == "double" && any(oldClass(x) == "integer64")) "integer64" else "vector"
  if (!is.null(attrs)) attributes(x) <- NULL
  if (isS4(x)) x <- asS4(x, FALSE, FALSE)
  spend(element_bytes[[type]] * length(x))
  if (length(x) > .Machine$integer.max) refuse("it has more than 2^31 - 1 elements")
  if (type == "character") {
    if (length(x) > 64L) return(packed("text", long_text(x), attrs))
    x <- without_latin1(x)
  }
  if (is.null(attrs)) x else packed(kind, list(x), attrs)
}

# enc2utf8() on the whole vector would turn invalid bytes into text such as "<e9>".
without_latin1 <- function(x) {
  encodings <- Encoding(x)
  if (any(encodings == "bytes")) refuse("it holds a string with the encoding \"bytes\". Convert it with iconv()")
  latin1 <- encodings == "latin1"
  if (any(latin1)) x[latin1] <- enc2utf8(x[latin1])
  x
}

long_text <- function(x) {
  codes <- NULL
  probe <- x[seq.int(1L, length(x), length.out = min(length(x), 2000L))]
  if (length(unique(without_latin1(probe))) < length(probe) / 2) {
    distinct <- without_latin1(unique(x))
    codes <- match(x, distinct)
    x <- distinct
  } else {
    x <- without_latin1(x)
  }
  blob <- writeBin(x, raw(), useBytes = TRUE)
  spend(length(blob))
  list(blob, which(is.na(x)), codes)
}

pack_list <- function(x, depth, kind = "list", attrs = pack_attributes(x, depth)) {
  force(attrs)
  attributes(x) <- NULL
  before <- state$elements
  state$elements <- before + length(x)
  if (before < 1e4 && state$elements >= 1e4) take_census(state$variable)
  packed(kind, lapply(x, pack, depth + 1L), attrs)
}

# Counting a level at a time is far faster than packing, so a list past the limit is refused quickly.
take_census <- function(x) {
  level <- list(x)
  count <- 0
  for (depth in seq_len(state$job$max_depth)) {
    level <- lapply(level[vapply(level, is.list, NA)], unclass)
    count <- count + sum(lengths(level))
    if (count > 1e6) refuse("its lists hold more than 1,000,000 elements. Use vectors or a data frame")
    level <- unlist(level, recursive = FALSE, use.names = FALSE)
    if (!length(level)) break
  }
}

# Only the first class counts: an unknown subclass, such as gam, must not be read as its parent.
pack_model <- function(x, depth) {
  job <- state$job
  classes <- as.vector(class(x))
  state$classes[classes[[1L]]] <- TRUE
  found <- match(classes[[1L]], job$tidy_classes)
  has_members <- typeof(x) %in% c("list", "S4") && !is.data.frame(x)
  if (is.na(found) && has_members) found <- match("*", job$tidy_classes)
  if (is.na(found)) return(NULL)
  fields <- tidy_fields(x, found)
  if (is.null(fields)) return(NULL)
  fields$.version <- as.integer(job$tidy_versions[[found]])
  as_model <- function(fields) {
    about <- list(names = names(fields), class = classes, family = job$tidy_families[[found]])
    pack_list(fields, depth, "model", about)
  }
  if (!has_members || !nzchar(job$tidy_members[[found]])) return(as_model(fields))
  # If a member cannot be converted, the fields are still returned.
  spent <- state$bytes
  members <- list(.members = if (is.list(x)) unclass(x) else slots(x))
  tryCatch(as_model(c(fields, members)), rtwin_refusal = function(e) {
    state$bytes <- spent
    as_model(fields)
  })
}

# What the job's family at this position makes of x: a named list, or NULL if it declines.
tidy_fields <- function(x, position) {
  family <- state$job$tidy_families[[position]]
  tidy <- function() tidier(state$job$tidy_files[[position]], state$job$tidy_kits[[position]])(x)
  fields <- tryCatch(suppressMessages(suppressWarnings(tidy())), error = function(e) {
    refuse("the model family '", family, "' failed on this ", class(x)[[1L]], ".\nR said: ",
           conditionMessage(e))
  })
  if (is.null(fields)) return(NULL)
  labels <- names(fields)
  if (!is.list(fields) || is.null(labels) || anyDuplicated(labels) || !all(nzchar(labels))) {
    refuse("the model family '", family, "' must return a list with a distinct name for each field")
  }
  c(unclass(fields))
}

# Under the namespace of stats, R's own functions come before any of the same name in the script.
tidier <- function(file, kit) {
  if (is.null(state$tidiers[[file]])) {
    scope <- new.env(parent = asNamespace("stats"))
    for (path in c(kit[nzchar(kit)], file)) {
      code <- state$family_code[[path]]
      value <- eval(if (is.null(code)) unwatched(parse_family(path)) else code, scope)
    }
    state$tidiers[[file]] <- value
  }
  state$tidiers[[file]]
}

parse_family <- function(path) {
  connection <- file(path, encoding = "UTF-8-BOM")
  on.exit(close(connection))
  parse(text = readLines(connection, warn = FALSE), keep.source = FALSE)
}

# Run once by the R that calls are forked from. A user's own family may change between calls, so it is left out.
parse_built_in_families <- function(job_folder, installation) {
  models <- read_file(file.path(job_folder, "models"))
  files <- unique(c(models$tidy_kits, models$tidy_files))
  state$family_code <- sapply(files[startsWith(files, installation)], parse_family, simplify = FALSE)
  lm <- match("lm", models$tidy_classes)
  if (isTRUE(startsWith(models$tidy_files[lm], installation))) {
    state$lm_fields <- tidier(models$tidy_files[[lm]], models$tidy_kits[[lm]])  # for rehearse_a_model()
  }
  NULL
}
