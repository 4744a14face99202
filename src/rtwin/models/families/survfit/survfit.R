function(model) {
  if (!isTRUE(model$type %in% c("right", "counting")) || is.matrix(model$surv)) return(NULL)
  if (!requireNamespace("survival", quietly = TRUE)) return(NULL)
  labels <- if (!is.null(model$strata)) trimws(gsub(" +, ", ", ", names(model$strata)))
  sizes <- if (is.null(labels)) length(model$time) else model$strata
  rows <- split(seq_along(model$time), factor(rep(seq_along(sizes), sizes), seq_along(sizes)))

  # With groups, each field has an entry for each of them.
  by_group <- function(values) if (is.null(labels)) values[[1]] else setNames(as.list(values), labels)
  where <- function(counts) function(values) {
    if (length(values)) by_group(lapply(rows, function(at) I(values[at][counts[at] > 0])))
  }
  at_events <- where(model$n.event)
  at_censorings <- where(model$n.censor)
  # Where a curve has reached zero, it has no error and no limits.
  spread <- function(values) if (length(values)) at_events(replace(values, model$surv == 0, NA))
  has_limits <- !is.null(model$lower)

  list(
    groups = length(sizes),
    rows_used = by_group(as.integer(model$n)),
    events = by_group(vapply(rows, function(at) sum(model$n.event[at]), 0)),
    conf_type = if (has_limits) model$conf.type,
    conf_level = if (has_limits) model$conf.int,
    event_time = at_events(model$time),
    at_risk = at_events(model$n.risk),
    survival = at_events(model$surv),
    std_error = spread(model$std.err * if (isFALSE(model$logse)) 1 else model$surv),
    conf_low = spread(model$lower),
    conf_high = spread(model$upper),
    censor_time = at_censorings(model$time),
    censored = at_censorings(model$n.censor),
    median = by_group(unname(rbind(summary(model)$table)[, "median"])),
    last_time = by_group(vapply(rows, function(at) max(model$time[at]), 0)),
    .details = list(labels = as.list(labels))
  )
}
