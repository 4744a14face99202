# Each row's call, as it is and with its function swapped just as a rerun swaps it.
suppressMessages({
  library(dplyr)
  library(tidyr)
  library(lubridate)
  library(stringr)
  library(zoo)
  loadNamespace("readr")
})
home <- new.env(parent = asNamespace("stats"))
eval(parse(text = helpers, keep.source = FALSE), home)
home$offer_lookalikes(rows)

given <- new.env()
eval(parse(text = examples), given)
variables <- as.list(given)
list2env(variables, globalenv())

for (at in seq_len(nrow(rows))) local({
  code <- parse(text = rows$r[[at]], keep.source = FALSE)[[1L]]
  statement <- list(code = code, line = 1)
  changes <- home$each(home$sites_of(statement, 1L), function(site) {
    if (home$head_of(site$code) == rows$functions[[at]]) home$changes_at(site, rows)
  })
  own <- Filter(function(change) isTRUE(change$lookalike == at), changes)
  imitation <- home$edited(list(statement), own[[1L]]$edits)[[1L]]$code
  run <- function(code) tryCatch(suppressMessages(suppressWarnings(eval(code, globalenv()))), error = conditionMessage)
  assign(paste0("real_", at - 1L), run(code), globalenv())
  assign(paste0("imitated_", at - 1L), run(imitation), globalenv())
})
