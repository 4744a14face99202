# Any value as tables of stored vectors, each vector stored once. log.py describes the format.

# A value past these is kept as one that cannot be looked into.
most_members <- 50L
most_depth <- 4L
most_matrix_columns <- 50L  # a wider matrix is one long vector, as in in_port/tables.py
most_remembered <- 60L      # vectors of one length that are held on to, to know them again

remembered <- new.env()  # by length
stored <- 0L
size <- 0

append_line <- function(line) append_to("log", function(to) writeLines(line, to, useBytes = TRUE))

# `columns` is a named list of vectors, of which the first `labels` name the rows.
table_of <- function(path, kind, columns = list(), labels = 0L) {
  cells <- sprintf("[%s,%d]", quoted(names(columns)), vapply(columns, store, 0L))
  sprintf('{"path":%s,"kind":"%s","labels":%d,"columns":[%s]}', quoted(path), kind, labels, paste(cells, collapse = ","))
}

unnamed <- function(...) {
  columns <- Filter(Negate(is.null), list(...))
  `names<-`(columns, character(length(columns)))
}

tables_of <- function(value, path = "", depth = 0L) {
  if (is.null(value) || is.function(value)) return(character())
  if (inherits(value, "POSIXlt")) value <- as.POSIXct(value)
  if (is.data.frame(value)) return(frame_of(value, path))
  if (is.atomic(value)) return(array_of(value, path))
  if (!is.list(value)) return(table_of(path, "opaque"))
  members <- unclass(value)
  if (is_model(value)) return(table_of(path, "model", unnamed(members[["coefficients"]])))
  if (inherits(value, "htest")) members <- members[c("statistic", "p.value")]
  else if (is.object(value) && !inherits(value, c("kmeans", "prcomp"))) return(table_of(path, "opaque"))
  members_of(members, path, depth)
}

members_of <- function(members, path, depth) {
  is_scalar <- function(member) is.atomic(member) && length(member) == 1L && !is.object(member)
  if (length(members) && all(vapply(members, is_scalar, NA))) {
    return(array_of(unlist(lapply(members, unname)), path))
  }
  if (!length(members) || length(members) > most_members || depth >= most_depth) return(table_of(path, "opaque"))
  names <- if (is.null(names(members))) seq_along(members) else names(members)
  unlist(Map(tables_of, members, paste0(path, ".", names), depth + 1L), use.names = FALSE)
}

frame_of <- function(frame, path) {
  row_names <- .row_names_info(frame, 0L)
  # What `[` leaves of row numbers is no label.
  labels <- if (is.character(row_names) && !grepl("^[0-9.]+$", row_names[1L])) unnamed(row_names)
  columns <- list()
  nests <- vapply(frame, holds_objects, NA)
  for (i in which(!nests)) {
    column <- .subset2(frame, i)
    parts <- if (is.null(dim(column))) list(column) else split_columns(column)
    names(parts) <- paste0(names(frame)[[i]], if (length(parts) > 1L) paste0(".", names(parts)))
    columns <- c(columns, parts)
  }
  nested <- lapply(which(nests), function(i) nested_in(.subset2(frame, i), path, names(frame)[[i]]))
  c(table_of(path, "frame", c(labels, columns), length(labels)), unlist(nested, use.names = FALSE))
}

# Whether a column has a table or a model in each row, as after nest().
holds_objects <- function(column) {
  is.list(column) && !is.data.frame(column) && !inherits(column, "POSIXlt") && any(vapply(column, is.list, NA))
}

# Such a column is known by the models in it, if any.
nested_in <- function(column, path, name) {
  if (length(column) > most_members || !all(vapply(column, is_model, NA))) {
    return(table_of(paste0(path, ".", name), "opaque"))
  }
  unlist(Map(tables_of, unclass(column), paste(path, seq_along(column), name, sep = ".")))
}

is_model <- function(value) {
  coefficients <- if (is.object(value) && is.list(value)) .subset2(value, "coefficients")
  is.numeric(coefficients) && is.null(dim(coefficients))
}

split_columns <- function(matrix) {
  columns <- lapply(seq_len(ncol(matrix)), function(i) as.vector(matrix[, i, drop = TRUE]))
  `names<-`(columns, if (is.null(colnames(matrix))) seq_along(columns) else colnames(matrix))
}

array_of <- function(value, path) {
  is_matrix <- length(dim(value)) == 2L
  if (is_matrix && ncol(value) > 1L && ncol(value) <= most_matrix_columns) {
    labels <- unnamed(rownames(value))
    return(table_of(path, "frame", c(labels, split_columns(value)), length(labels)))
  }
  labels <- if (is_matrix && ncol(value) == 1L) rownames(value) else names(value)
  if (length(labels) > most_members && grepl("^[0-9]+$", labels[[1L]]) && is.null(dim(value))) labels <- NULL
  table_of(path, "vector", unnamed(labels, value), length(labels) > 0L)
}

# The vector's number in the log. identical() is immediate for a vector that is still at its address.
store <- function(vector) {
  key <- as.character(length(vector))
  others <- remembered[[key]]
  found <- Position(function(other) identical(other$vector, vector), others, nomatch = 0L)
  if (found) {
    remembered[[key]] <- c(others[found], others[-found])
    return(others[[found]]$number)
  }
  write_vector(vector)
  if (isNamespaceLoaded("data.table")) vector <- data.table::copy(vector)  # := would change ours too
  remembered[[key]] <- c(list(list(vector = vector, number = stored)), utils::head(others, most_remembered))
  stored
}

write_vector <- function(vector) {
  parts <- encoded(vector)
  append_to("cells", function(to) {
    writeBin(parts$cells, to)
    if (length(parts$labels)) writeBin(parts$labels, to, useBytes = TRUE)
  })
  end <- file.size(file.path(folder, "cells"))
  stored <<- stored + 1L
  append_line(sprintf('{"vector":%d,"kind":"%s","length":%d,"at":%.0f,"size":%.0f}', stored, parts$kind,
                      length(parts$cells), size, end - size))
  size <<- end
}

encoded <- function(vector) {
  numbers <- function(kind, cells) {
    cells <- as.double(cells)
    if (anyNA(cells)) cells[is.na(cells)] <- NaN  # numpy warns of NA's bits
    list(kind = kind, cells = cells)
  }
  if (inherits(vector, "Date")) return(numbers("time", unclass(vector) * 86400))
  if (inherits(vector, "POSIXt")) return(numbers("time", as.POSIXct(vector)))
  if (inherits(vector, "difftime")) return(numbers("duration", as.double(vector, units = "secs")))
  if (is.logical(vector)) return(numbers("logical", vector))
  if (is.numeric(unclass(vector)) && !inherits(vector, c("factor", "integer64"))) {
    return(numbers("number", unclass(vector)))
  }
  text <- as.character(vector)
  labels <- unique(text)
  labels <- labels[!is.na(labels)]
  list(kind = "text", cells = match(text, labels, nomatch = 0L) - 1L, labels = enc2utf8(labels))
}
