# rpart's trees, as the fields that every tree has. rpart puts either side first; here the left child holds
# the lower values, or the first level present. A node is named by its path: "root", "L", "R", "LL" and so on.
function(model) {
  if (!model$method %in% c("anova", "class")) return(NULL)
  frame <- model$frame
  ids <- as.integer(rownames(frame)) # the children of node i are 2i and 2i + 1
  variables <- as.character(frame$var)
  inner <- which(variables != "<leaf>")
  # A node's rows of `splits` are its own split, then its competitors, then its surrogates.
  first <- cumsum(c(1, frame$ncompete + frame$nsurrogate + (variables != "<leaf>")))
  paths <- c("root", character(length(ids) - 1))
  points <- left <- right <- list()
  for (node in inner) {
    split <- model$splits[first[node], ]
    path <- paths[node]
    # For a number, `ncat` is -1 if rpart sends the lower values left and 1 if right, and `index` is the cut.
    # For a factor, `ncat` is the number of levels, and `index` is a row of `csplit`.
    if (abs(split[["ncat"]]) == 1) {
      points[[path]] <- split[["index"]]
      mirrored <- split[["ncat"]] == 1
    } else {
      levels <- attr(model, "xlevels")[[variables[node]]]
      sent <- model$csplit[split[["index"]], seq_along(levels)] # 1 left, 2 absent, 3 right
      first_level_side <- sent[sent != 2][1]
      mirrored <- first_level_side == 3
      left[[path]] <- as.list(levels[sent == first_level_side])
      right[[path]] <- as.list(levels[sent == 4 - first_level_side])
    }
    children <- match(2 * ids[node] + if (mirrored) 1:0 else 0:1, ids)
    paths[children] <- paste0(sub("root", "", path), c("L", "R"))
  }
  by_node <- function(values) stats::setNames(values, paths)
  classes <- attr(model, "ylevels")
  probabilities <- if (model$method == "class") {
    # The columns of `yval2`: the fitted class, each class's count, each class's share, the node's share.
    n_classes <- (ncol(frame$yval2) - 2) / 2 # rpart drops unused levels at the end
    shares <- frame$yval2[, 1 + n_classes + seq_len(n_classes), drop = FALSE]
    structure(shares, dimnames = list(paths, classes[seq_len(n_classes)]))
  }
  numeric_splits <- if (length(inner)) model$splits[abs(model$splits[, "ncat"]) == 1, , drop = FALSE]
  list(
    rows_used = length(model$where),
    leaves = length(ids) - length(inner),
    split_variable = if (length(inner)) by_node(variables)[inner],
    split_point = unlist(points),
    split_levels = unlist(lapply(left, paste, collapse = ", ")),
    node_size = by_node(frame$wt),
    prediction = by_node(if (model$method == "class") classes[frame$yval] else frame$yval),
    probabilities = probabilities,
    leaf = ids[model$where],
    .details = list(
      ids = by_node(ids),
      predictors = as.list(gsub("`", "", attr(model$terms, "term.labels"))),
      left_levels = left,
      right_levels = right,
      information = model$method == "class" && model$parms$split == 2, # 1 is Gini
      # Each variable's scale, for the tolerance that allows for scikit-learn's rounding to float32.
      largest_cut = if (length(numeric_splits)) {
        lapply(split(abs(numeric_splits[, "index"]), rownames(numeric_splits)), max)
      }
    )
  )
}
