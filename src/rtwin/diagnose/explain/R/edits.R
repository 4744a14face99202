# An edit is plain data: what to do, and at which path of which statement. So several can be made at once.

edited <- function(statements, edits) {
  edits <- Filter(function(edit) !is.null(edit$statement), edits)
  # Inner parts first, and at one call whatever moves its arguments last, so that every path stays valid.
  depth <- vapply(edits, function(edit) length(edit$path) + 0.5 * (edit$action == "set"), 0)
  for (edit in edits[order(-depth)]) {
    code <- statements[[edit$statement]]$code
    statements[[edit$statement]]["code"] <- list(change_at(code, edit$path, function(part) make(edit, part)))
  }
  statements
}

make <- function(edit, part) {
  switch(edit$action,
    replace = edit$value,
    wrap = as.call(list(edit$value, part)),
    unwrap = part[[edit$at]],
    exchange = `[<-`(part, edit$at, unname(as.list(part)[rev(edit$at)])),
    set = {
      at <- match(edit$name, edit$given)
      part[if (is.na(at)) edit$name else at] <- list(edit$value)
      part
    },
    drop = {
      # The arguments that follow would move up, unless they are named.
      later <- seq_along(edit$given) > edit$at & nzchar(edit$given)
      names(part) <- replace(names(part) %or% character(length(part)), which(later), edit$given[later])
      part[-edit$at]
    }
  )
}

# Each sets a global option, and returns the function that sets it back.
with_option <- function(...) function() {
  before <- options(...)
  function() options(before)
}

GLOBAL_OPTIONS <- list(
  "text sorted by code point, capitals first, as Python sorts it (collation \"C\")" = function() {
    before <- Sys.getlocale("LC_COLLATE")
    icu <- if (capabilities("ICU")) icuGetCollate("valid")
    Sys.setlocale("LC_COLLATE", "C")
    if (!is.null(icu)) icuSetCollate(locale = "ASCII")
    function() {
      Sys.setlocale("LC_COLLATE", before)
      locale <- Sys.getenv("R_ICU_LOCALE")
      if (!is.null(icu) && !locale %in% c("", "C")) icuSetCollate(locale = locale)
    }
  },
  "options(contrasts = c(\"contr.treatment\", \"contr.treatment\"))" =
    with_option(contrasts = c("contr.treatment", "contr.treatment")),
  "options(contrasts = c(\"contr.sum\", \"contr.poly\"))" = with_option(contrasts = c("contr.sum", "contr.poly")),
  "options(na.action = \"na.exclude\")" = with_option(na.action = "na.exclude"),
  "options(scipen = 100)" = with_option(scipen = 100L),
  "options(digits = 15)" = with_option(digits = 15L),
  "options(lubridate.week.start = 1)" = with_option(lubridate.week.start = 1L),
  "Sys.setenv(TZ = \"UTC\")" = function() {
    before <- Sys.getenv("TZ")
    Sys.setenv(TZ = "UTC")
    function() Sys.setenv(TZ = before)
  }
)

# The edits that touch no statement: global options, and a name bound to another function throughout.
surroundings_of <- function(edits) {
  edits <- Filter(function(edit) is.null(edit$statement), edits)
  undo <- list()
  enter_one <- function(edit) {
    if (edit$action == "option") return(GLOBAL_OPTIONS[[edit$name]]())
    home <- attach(NULL, name = "rtwin:bound")
    assign(edit$name, eval(edit$value, parent.env(home)), home)
    function() detach("rtwin:bound")
  }
  leave <- function() {
    for (one in rev(undo)) one()
    undo <<- list()
  }
  enter <- function() {
    leave()
    for (edit in edits) undo <<- c(undo, enter_one(edit))
  }
  list(any = length(edits) > 0L, enter = enter, leave = leave)
}
