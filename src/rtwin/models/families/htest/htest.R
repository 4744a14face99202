function(model) {
  if (is.null(model$p.value) && is.null(model$statistic)) return(NULL)
  numbers <- function(values) if (is.numeric(values) && length(values)) as.vector(values)
  parameters <- unlist(model$parameter)
  list(
    test = trimws(gsub("\\s+", " ", paste(model$method, collapse = " "))),
    alternative = if (isTRUE(model$alternative %in% c("two.sided", "two-sided", "less", "greater"))) {
      sub(".", "-", model$alternative, fixed = TRUE)
    },
    statistic = numbers(model$statistic),
    df = numbers(parameters[grepl("\\bdf", names(parameters))]),
    p_value = numbers(model$p.value),
    estimate = numbers(model$estimate),
    conf_int = numbers(model$conf.int),
    expected = if (is.numeric(model$expected)) unname(unclass(model$expected)),
    .details = list(
      observed = if (is.numeric(model$observed)) unname(unclass(model$observed)),
      level = attr(model$conf.int, "conf.level"),
      null_value = numbers(model$null.value),
      std_error = numbers(model$stderr)
    )
  )
}
