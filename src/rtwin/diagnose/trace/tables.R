# Any value as tables of stored vectors, each vector stored once. log.py describes the format.

# A value beyond these limits is recorded as opaque.
most_members <- 50L
most_depth <- 4L
most_matrix_columns <- 50L  # a wider matrix is one long vector, as in in_port/tables.py
most_held <- 2e8            # bytes of vectors that are held on to, to recognise them

store_state <- list2env(list(count = 0L, size = 0, held = 0, generations = list()))

append_line <- function(line) append_to("log", function(to) writeLines(line, to, useBytes = TRUE))

# `columns` is a named list of vectors, of which the first `labels` name the rows.
table_of <- function(path, kind, columns = list(), labels = 0L) {
  cells <- sprintf("[%s,%d]", quoted(names(columns)), store(columns))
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
  # The row numbers that `[` leaves are not labels.
  labels <- if (is.character(row_names) && !grepl("^[0-9.]+$", row_names[1L])) unnamed(row_names)
  nests <- vapply(frame, holds_objects, NA)
  columns <- .subset(frame, which(!nests))
  if (any(lengths(lapply(columns, dim)) > 0L)) columns <- unlist(Map(spread, columns, names(columns), USE.NAMES = FALSE), FALSE)
  nested <- lapply(which(nests), function(i) nested_in(.subset2(frame, i), path, names(frame)[[i]]))
  c(table_of(path, "frame", c(labels, columns), length(labels)), unlist(nested, use.names = FALSE))
}

# A column that is itself a matrix or a frame becomes several.
spread <- function(column, name) {
  parts <- if (is.null(dim(column))) list(column) else split_columns(column)
  `names<-`(parts, paste0(name, if (length(parts) > 1L) paste0(".", names(parts))))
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

# The number of each vector in the log. Those that are new are written.
store <- function(vectors) {
  if (!length(store_state$generations) || store_state$held > most_held) start_generation()
  # := changes a vector where it is, so with data.table an address says nothing.
  is_changed_in_place <- isNamespaceLoaded("data.table")
  newest <- store_state$generations[[1L]]
  numbers <- integer(length(vectors))
  fresh <- list()
  on.exit(if (length(fresh)) write_vectors(fresh))  # also if a later vector cannot be encoded
  for (at in seq_along(vectors)) {
    vector <- vectors[[at]]
    number <- if (!is_changed_in_place) utils::gethash(newest$by_address, vector)
    if (is.null(number)) {
      for (generation in store_state$generations) if (is.null(number)) number <- utils::gethash(generation$by_content, vector)
      if (is.null(number)) {
        fresh[[length(fresh) + 1L]] <- encoded(vector)
        number <- store_state$count + length(fresh)
        utils::sethash(newest$by_content, if (is_changed_in_place) data.table::copy(vector) else vector, number)
      }
      if (!is_changed_in_place) utils::sethash(newest$by_address, vector, number)
      store_state$held <- store_state$held + 8 * length(vector)
    }
    numbers[[at]] <- number
  }
  numbers
}

# Only the vectors of the last two generations are held, which bounds the memory.
start_generation <- function() {
  newest <- list(by_address = utils::hashtab("address"), by_content = utils::hashtab("identical"))
  older <- lapply(utils::head(store_state$generations, 1L), `[`, "by_content")
  store_state$generations <- c(list(newest), older)
  store_state$held <- 0
}

write_vectors <- function(vectors) {
  bytes <- lapply(vectors, function(one) {
    c(writeBin(one$cells, raw()), if (length(one$labels)) writeBin(one$labels, raw(), useBytes = TRUE))
  })
  append_to("cells", function(to) for (one in bytes) writeBin(one, to))
  sizes <- as.double(lengths(bytes))
  append_line(sprintf('{"vector":%d,"kind":"%s","length":%d,"at":%.0f,"size":%.0f}', store_state$count + seq_along(vectors),
                      vapply(vectors, `[[`, "", "kind"), lengths(lapply(vectors, `[[`, "cells")),
                      store_state$size + cumsum(sizes) - sizes, sizes))
  store_state$count <- store_state$count + length(vectors)
  store_state$size <- store_state$size + sum(sizes)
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
