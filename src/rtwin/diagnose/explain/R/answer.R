# The two things that Python asks: which changes there are to try, and what the code gives under some of them.
# Results are left in the variables .rtwin_0 (no change), .rtwin_1 and so on, so that each is converted on its own.

answer <- function(job) {
  seal(effects$connecting)
  offer_lookalikes(job$lookalikes)
  tryCatch(
    suppressMessages(suppressWarnings(switch(job$task, plan = plan(job), try = try_variants(job),
                                             confirm = confirm(job), read = read_document(job)))),
    rtwin_stopped = function(stopped) list(stopped = stopped$why, file = stopped$file, line = stopped$line)
  )
}

leave_result <- function(number, value) assign(paste0(".rtwin_", number), value, globalenv())

plan <- function(job) {
  statements <- needed_statements(read_program(job), job$wide)
  plain <- run_plain(statements)
  changes <- list_changes(statements, plain, job$lookalikes)
  restore(plain$states[[length(plain$states)]])
  leave_result(0L, plain$result)
  for (at in seq_along(statements)) statements[[at]]$tokens <- NULL
  program <- list(statements = statements, edits = lapply(changes, `[[`, "edits"))
  column <- function(name, type) vapply(changes, `[[`, type, name)
  list(program = serialize(program, NULL, xdr = FALSE), seconds = plain$seconds, draws = any(plain$draws),
       kind = column("kind", ""), text = column("text", ""), file = column("file", ""),
       line = column("line", 0), first_line = column("first_line", 0), last_line = column("last_line", 0),
       site = column("site", ""), names = column("names", ""), lookalike = column("lookalike", 0))
}

# A variant is the numbers of some changes.
edits_of <- function(program, variant) unlist(program$edits[variant], recursive = FALSE)

# Tries variants until the time or the room is used up. For each, `results` has the number of its result,
# which variants that give the same share, or NA for an error.
try_variants <- function(job) {
  program <- unserialize(job$program)
  plain <- run_plain(program$statements)
  seen <- list(essence(plain$result))
  found <- list()
  results <- integer()
  ends <- cpu_seconds() + job$seconds
  bytes <- 0
  for (variant in job$variants) {
    cat(length(results), file = job$marker)  # Should this one crash R or never end, Python finds out which it was.
    outcome <- attempt(run_variant(program$statements, plain, edits_of(program, variant)), job$limit)
    at <- if (!is.null(outcome)) Position(function(other) identical(other, essence(outcome[[1L]])), seen) else NA
    if (!is.null(outcome) && is.na(at)) {
      at <- length(seen) + 1L
      seen[at] <- list(essence(outcome[[1L]]))
      found <- c(found, outcome)
      bytes <- bytes + as.numeric(utils::object.size(outcome))
    }
    results <- c(results, at - 1L)
    if (cpu_seconds() > ends || length(found) >= job$most_results || bytes > job$most_bytes) break
  }
  restore(plain$states[[length(plain$states)]])
  for (number in seq_along(found)) leave_result(number, found[[number]])
  list(results = as.integer(results))
}

# One variant from the start, in an R that has run nothing else.
confirm <- function(job) {
  program <- unserialize(job$program)
  edits <- edits_of(program, job$variants[[1L]])
  surroundings <- surroundings_of(edits)
  leave_result(1L, run_plain(edited(program$statements, edits), surroundings$enter)$result)
  list(results = 1L)
}

# A fitted model holds the call that made it, so two that are otherwise the same would never be identical.
essence <- function(value) {
  if (!is.object(value) || !is.list(value) || is.data.frame(value)) return(value)
  is_data <- function(part) !is.language(part) && !is.function(part) && !inherits(part, "family")
  Filter(is_data, unclass(value))
}

cpu_seconds <- function() sum(proc.time()[c("user.self", "sys.self")])
