# A store that keeps each value once, and the difference between data and other R values.

# A store gives equal values the same number. It keeps their bytes, which no later change in place can reach.
new_store <- function() list2env(list(bytes = list(), buckets = new.env()))

# Environments are left out: a formula or a function would bring along all the variables of its test.
store_value <- function(store, value) {
  store_bytes(store, serialize(value, NULL, xdr = FALSE, version = 2L, refhook = function(reference) ""))
}

stored_value <- function(store, number) unserialize(store$bytes[[number]], function(name) globalenv())

HASHED_BYTES <- 512L  # of a long value, spread evenly. Equal hashes are then compared in full.

store_bytes <- function(store, bytes) {
  size <- length(bytes)
  sample <- if (size > HASHED_BYTES) bytes[seq.int(1L, size, length.out = HASHED_BYTES)] else bytes
  hash <- sprintf("%.0f %.0f", as.double(size), sum(as.integer(sample) * seq_along(sample)^2))
  for (number in store$buckets[[hash]]) if (identical(store$bytes[[number]], bytes)) return(number)
  number <- append_to(store, "bytes", bytes)
  store$buckets[[hash]] <- c(store$buckets[[hash]], number)
  number
}

# Returns the new length. The list is taken out of its holder first, or R would copy it whole for each item.
append_to <- function(holder, name, item) {
  items <- holder[[name]]
  holder[[name]] <- NULL
  items[length(items) + 1L] <- list(item)
  holder[[name]] <- items
  length(items)
}

# Adds one to a count in an environment, and returns the new count.
count_in <- function(counts, key) counts[[key]] <- sum(counts[[key]], 1L)

DATA_CLASSES <- c("data.frame", "factor", "Date", "POSIXt", "difftime", "ts", "table", "AsIs", "integer64", "zoo",
                  "matrix", "numeric", "character", "noquote")

is_object <- function(value) is.object(value) && !inherits(value, DATA_CLASSES)

is_data <- function(value) {
  if (is_object(value)) return(FALSE)
  is.null(value) || is.atomic(value) || (typeof(value) == "list" && all(vapply(unclass(value), is_data, NA)))
}

names_of <- function(values) if (is.null(names(values))) character(length(values)) else names(values)

is_call_of <- function(code, names) head_of(code) %in% names

in_one_line <- function(lines) if (length(lines) == 1L) lines else paste(trimws(lines), collapse = " ")

code_text <- function(code) in_one_line(deparse(code, width.cutoff = 500L, control = NULL))

# The names that the package exports and defines itself.
own_exports <- function(package) {
  home <- asNamespace(package)
  names <- sort(intersect(getNamespaceExports(home), names(home)), method = "radix")
  names[!startsWith(names, ".__")]
}

exported_functions <- function(package) {
  Filter(function(name) is.function(asNamespace(package)[[name]]), own_exports(package))
}

# The plain functions that are defined at the package's top level, exported or not.
own_functions <- function(package) {
  home <- asNamespace(package)
  is_own <- function(fun) typeof(fun) == "closure" && !isS4(fun) && identical(environment(fun), home)
  Filter(is_own, as.list(home, all.names = TRUE, sorted = TRUE))
}

exact_code <- function(fun) {
  deparse(`attributes<-`(fun, NULL), 100L, control = c("keepNA", "keepInteger", "niceNames", "digits17"))
}

# The lines of code that define these functions.
written_out <- function(functions) {
  lines <- Map(function(name, code) {
    c(paste(deparse(as.name(name), backtick = TRUE), "<-", code[[1L]]), code[-1L])
  }, names(functions), lapply(functions, exact_code))
  as.character(unlist(lines, use.names = FALSE))
}

# The S3 method that these arguments lead to, in a list under its name. Empty if the function is not a generic.
method_for <- function(generic, name, arguments) {
  if (!length(arguments) || !"UseMethod" %in% all.names(body(generic))) return(list())
  for (class in c(.class2(arguments[[1L]]), "default")) {
    method <- utils::getS3method(name, class, optional = TRUE, envir = environment(generic))
    if (!is.null(method)) return(stats::setNames(list(method), paste(name, class, sep = ".")))
  }
  list()
}

# R knows the functions of a package by its namespace, by the search path, and as the methods of generics.
replace_functions <- function(package, functions) {
  home <- asNamespace(package)
  for (name in names(functions)) replace_function(name, functions[[name]], package)
  methods <- getNamespaceInfo(home, "S3methods")
  for (row in which(methods[, 3L] %in% names(functions))) {
    try(registerS3method(methods[[row, 1L]], methods[[row, 2L]], functions[[methods[[row, 3L]]]], home), silent = TRUE)
  }
}
