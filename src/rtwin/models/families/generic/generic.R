has_method <- function(generic, class) !is.null(utils::getS3method(generic, class, optional = TRUE))

# Every classed list comes here, so the answer for its classes is kept.
answers <- new.env()
has_own_vcov <- function(classes) {
  key <- paste(classes, collapse = " ")
  if (is.null(answers[[key]])) {
    # Where a model's package is not loaded, a parent's methods would answer for it: vcov.lm for an rlm.
    answers[[key]] <- any(vapply(classes, has_method, NA, generic = "vcov")) &&
      any(vapply(c("vcov", "summary", "print", "coef"), has_method, NA, class = classes[[1]]))
  }
  answers[[key]]
}

# Asks only R's generics, each of which may fail or mean something else for a class.
function(model) {
  if (!isS4(model) && !has_own_vcov(class(model))) return(NULL)
  ask <- function(generic) {
    answer <- quietly(get(generic, asNamespace("stats"))(model))
    if (is.null(answer) && isS4(model)) quietly(getExportedValue("stats4", generic)(model)) else answer
  }
  estimate <- ask("coef")
  terms <- names(estimate)
  if (!is.numeric(estimate) || length(dim(estimate)) > 1 || !length(terms) || anyDuplicated(terms)) return(NULL)
  covariance <- quietly(as.matrix(ask("vcov")))
  if (!is.numeric(covariance) || nrow(covariance) != ncol(covariance)) return(NULL)
  if (!any(terms %in% rownames(covariance))) {
    if (nrow(covariance) != length(terms)) return(NULL)
    dimnames(covariance) <- list(terms, terms)
  }
  fields <- wald_table(estimate, covariance)[c("estimate", "std_error")]

  # Only a summary says whether the tests are from t. Its table counts if it has these very errors.
  p_values <- function() {
    digest <- summary(model)
    tables <- if (is.list(digest)) unclass(digest)[c("coefficients", "coeftable", "p.table", "tTable")]
    for (table in Filter(is.matrix, tables)) {
      tests <- grep("^Pr\\(|^p-value$|^p$", colnames(table))
      rows <- match(terms, rownames(table))
      same <- all.equal(as.numeric(table[rows, 2]), unname(fields$std_error), 1e-10)
      if (length(tests) == 1 && isTRUE(same)) return(setNames(as.numeric(table[rows, tests]), terms))
    }
  }
  one_number <- function(value) if (is.numeric(value) && length(value) == 1 && is.finite(value)) as.numeric(value)
  member <- function(name) if (is.list(model)) unclass(model)[[name]]
  # A warning says that there is no likelihood, as for a survey design.
  likelihood <- quietly(tryCatch(logLik(model), warning = function(w) NA))
  rows <- ask("nobs")
  family <- ask("family")
  panel <- names(attr(member("model"), "index"))
  absorbed <- if (inherits(model, "plm") && identical(member("args")$model, "within")) {
    switch(member("args")$effect, individual = panel[1], time = panel[2], panel[1:2])
  }
  c(
    # nobs() of a Cox model counts its events, and some classes have none.
    list(rows_used = one_number(if (is.null(rows) || inherits(model, "coxph")) member("n") else rows)),
    fields,
    list(
      p_value = quietly(p_values()),
      log_likelihood = one_number(if (is.null(likelihood)) ask("logLik") else likelihood),
      .details = list(
        adjusts_errors = if (inherits(model, "fixest")) {
          correction <- attr(quietly(vcov(model, attr = TRUE)), "ssc")
          isTRUE(correction$K.adj) || isTRUE(correction$adj)  # its name before fixest 0.13
        },
        link = if (inherits(family, "family")) family$link,
        absorbed = as.list(c(member("fixef_vars"), names(member("felevels")), names(member("fe")), absorbed))
      )
    )
  )
}
