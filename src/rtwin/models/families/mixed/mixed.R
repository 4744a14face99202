local({
  # The variances and covariances of random effects, from a list of matrices named by their grouping factors.
  # `values` are named as "Days | Subject" and "(Intercept), Days | Subject"; `effects` has a row for each
  # variance. A covariance of exactly zero, between effects that vary, is one that the model leaves out.
  random_effects <- function(covariances, levels) {
    cells <- do.call(rbind, Map(function(block, group) {
      left_out <- block == 0 & outer(diag(block), diag(block)) > 0
      at <- which(upper.tri(block, diag = TRUE) & !left_out, arr.ind = TRUE)
      data.frame(group = group, term = rownames(block)[at[, 1]], other = rownames(block)[at[, 2]],
                 value = block[at], levels = levels[[group]], stringsAsFactors = FALSE)
    }, unname(covariances), names(covariances)))
    is_variance <- cells$term == cells$other
    terms <- ifelse(is_variance, cells$term, paste(cells$term, cells$other, sep = ", "))
    list(
      values = setNames(cells$value, paste(terms, "|", cells$group)),
      effects = data.frame(cells[is_variance, c("group", "term", "levels")], row.names = NULL)
    )
  }

  from_lme4 <- function(model) {
    if (!requireNamespace("lme4", quietly = TRUE)) return(NULL)
    is_linear <- lme4::isLMM(model)
    # lmerTest's summary has Satterthwaite's degrees of freedom. lme4's own has none, and so no tests.
    printed <- if (inherits(model, "lmerModLmerTest")) quietly(coef(summary(model)))
    df <- if ("df" %in% colnames(printed)) unname(printed[, "df"])
    table <- wald_table(lme4::fixef(model), quietly(as.matrix(vcov(model))), if (is.null(df)) Inf else df)
    if (is_linear && is.null(df)) table[c("p_value", "conf_low", "conf_high")] <- list(NULL)

    groups <- vapply(lme4::getME(model, "flist"), nlevels, 0L)
    covariances <- lapply(lme4::VarCorr(model), function(block) block[, , drop = FALSE])
    names(covariances) <- names(lme4::getME(model, "cnms"))
    variances <- random_effects(covariances, groups)
    c(
      list(rows_used = as.integer(nobs(model)), n_groups = groups),
      if (is_linear) {
        list(method = if (lme4::isREML(model)) "REML" else "ML")
      } else {
        list(family = family(model)$family, link = family(model)$link)
      },
      table,
      list(
        variances = variances$values,
        residual_variance = if (lme4::getME(model, "devcomp")$dims[["useSc"]]) sigma(model)^2,
        log_likelihood = as.numeric(logLik(model)),
        fitted = as.vector(lme4::getME(model, "mu")),
        .details = list(effects = variances$effects)
      )
    )
  }

  from_nlme <- function(model) {
    if (!requireNamespace("nlme", quietly = TRUE)) return(NULL)
    parts <- model$modelStruct
    groups <- vapply(model$groups, function(group) length(unique(group)), 0L)
    variances <- random_effects(lapply(as.matrix(parts$reStruct), `*`, model$sigma^2), groups)
    printed <- summary(model)$tTable
    structures <- c(class(parts$corStruct)[1], class(parts$varStruct)[1])
    structures <- structures[structures != "NULL"]
    c(
      list(
        rows_used = as.integer(model$dims$N),
        n_groups = groups,
        method = model$method,
        residual_structure = if (length(structures)) toString(structures) else "independent"
      ),
      wald_table(nlme::fixef(model), unname(printed[, "Std.Error"]), unname(printed[, "DF"])),
      list(
        variances = variances$values,
        residual_variance = model$sigma^2,
        log_likelihood = as.numeric(model$logLik),
        fitted = as.vector(model$fitted[, ncol(model$fitted)]),
        .details = list(effects = variances$effects, inflated_errors = model$method == "ML")
      )
    )
  }

  function(model) if (isS4(model)) from_lme4(model) else from_nlme(model)
})
