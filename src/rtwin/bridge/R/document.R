# Run a document through knitr, which decides what runs. Nothing is rendered.
# knitr hands the code of each chunk back to run_chunk(), so it is evaluated as a script's is.

knitting <- new.env()

knit_document <- function(step, run = run_chunk) {
  knitr <- loadNamespace("knitr")
  list2env(list(step = step, run = run, is_main = TRUE), knitting)
  follow_blocks(knitr)
  knitr$render_markdown()
  apply_headers(knitr, step)
  real <- knitr$knit_hooks$get()
  knitr$knit_hooks$set(
    evaluate = function(...) if (is.null(knitting$block)) real$evaluate(...) else evaluate_chunk(...),
    evaluate.inline = function(...) if (is.null(knitting$block)) real$evaluate.inline(...) else evaluate_inline(...)
  )
  not_run <- c("python", "ojs", "mermaid", "dot", "tikz", "asy", "ditaa", "sass", "scss")
  knitr$knit_engines$set(sapply(not_run, function(name) function(options) "", simplify = FALSE))
  knitr$pat_md()
  options(knitr.duplicate.label = "allow")
  setwd(state$job$beside)
  if (identical(step$root_dir, step$start)) knitr$opts_knit$set(root.dir = step$start)
  knitr$knit(step$sources[[1L]]$path, tempfile(fileext = ".md"), text = step$sources[[1L]]$text, quiet = TRUE,
             envir = globalenv())
  setwd(if (is.null(knitting$folder)) step$start else knitting$folder)
  NULL
}

# What R Markdown and Quarto set before they call knitr.
apply_headers <- function(knitr, step) {
  format <- "html"
  knitr$opts_chunk$set(error = FALSE)
  for (header in lapply(step$headers, read_yaml)) {
    named <- c(header[["format"]], header[["output"]])[1L]
    if (length(named)) format <- if (is.null(names(named))) named[[1L]] else names(named)
    of_format <- if (is.list(named[[1L]])) named[[1L]]
    set_options(knitr$opts_knit, c(header[["knitr"]][["opts_knit"]], of_format[["knitr"]][["opts_knit"]]))
    for (section in list(header, of_format)) {
      set_options(knitr$opts_chunk, c(section[["knitr"]][["opts_chunk"]], section[["execute"]]))
    }
    set_options(knitr$opts_chunk, of_format[intersect(c("eval", "error"), names(of_format))])
  }
  knitr$opts_knit$set(rmarkdown.pandoc.to = pandoc_format(format), rmarkdown.pandoc.from = "markdown")
  if (length(step$project)) Sys.setenv(QUARTO_PROJECT_DIR = step$project)
  when_loaded("rmarkdown", function(package) {
    replace_function("metadata", read_yaml(utils::tail(step$headers, 1L)), package)
  })
}

# Quarto's fig-width is knitr's fig.width.
set_options <- function(store, values) {
  for (at in seq_along(values)) store$set(`names<-`(as.list(values)[at], chartr("-", ".", names(values)[[at]])))
}

# An `!expr` stays code, which knitr evaluates for each chunk.
read_yaml <- function(text) {
  as_code <- function(code) parse(text = code, keep.source = FALSE)
  as.list(yaml::yaml.load(text, handlers = list(expr = as_code, r = as_code), eval.expr = FALSE))
}

# Pandoc's name for an output format, which knitr::is_html_output() and its like look at.
pandoc_format <- function(format) {
  patterns <- c(beamer = "beamer", latex = "pdf|latex|_article|handout", docx = "word|docx", pptx = "powerpoint|pptx",
                odt = "odt", rtf = "rtf", epub3 = "epub", typst = "typst", revealjs = "revealjs", gfm = "github|gfm",
                markdown = "md_document|markdown$|commonmark", html = "")
  names(patterns)[vapply(patterns, grepl, NA, format)][[1L]]
}

# knitr splits a file into blocks, each a chunk or the prose between two, and then processes them in turn.
# It has no public hook for either step, and they are where line numbers, `until` and `skip` belong.
follow_blocks <- function(knitr) {
  real_split <- knitr$split_file
  replace_function("split_file", package = "knitr", function(lines, ...) {
    # Another document, which the code itself knits, is left to knitr.
    is_child <- !is.null(knitting$block) && isTRUE(knitr$opts_knit$get("child"))
    if (!knitting$is_main && !is_child) return(real_split(lines, ...))
    source <- source_of(lines, knitr)
    blocks <- real_split(source$text, ...)
    last <- cumsum(knitr$knit_concord$get("inlines"))
    first <- c(0L, last) + 1L
    last_chunk <- if (knitting$is_main) max(0L, which(vapply(blocks, inherits, NA, "block"))) else 0L
    knitting$is_main <- FALSE
    for (at in seq_along(blocks)) {
      attr(blocks[[at]], "rtwin") <- list(source = source, rows = first[[at]]:last[[at]], is_last = at == last_chunk)
    }
    blocks
  })
  real_process <- knitr$process_group
  replace_function("process_group", package = "knitr", function(x) {
    outer <- knitting$block
    on.exit(knitting$block <- outer)
    block <- knitting$block <- attr(x, "rtwin")
    if (is.null(block)) return(real_process(x))
    label <- if (inherits(x, "block")) x$params$label
    if (isTRUE(knitting$has_ended) || any(label %in% knitting$step$skip)) return(after_block(label, ""))
    knitting$block$is_last <- block$is_last || any(label %in% knitting$step$until)
    state$place <- paste0(block$source$file[[block$rows[[1L]]]], ":", block$source$number[[block$rows[[1L]]]])
    # A cache could be stale. The other two only change how a chunk looks, and may need packages.
    knitr$opts_hooks$set(label = with_plain_options(knitr$opts_hooks$get("label")))
    after_block(label, real_process(x))
  })
}

after_block <- function(label, output) {
  force(output)
  if (any(label %in% knitting$step$until)) knitting$has_ended <- TRUE
  output
}

with_plain_options <- function(hook) {
  if (inherits(hook, "rtwin_hook")) return(hook)
  structure(class = "rtwin_hook", function(options) {
    if (!is.null(hook)) options <- hook(options)
    if (is.null(knitting$block)) return(options)
    options[c("cache", "tidy", "dev", "dev.args")] <- list(0, FALSE, "pdf", NULL)
    options
  })
}

# The lines that knitr should get, with the file and number of each. Python has prepared those that it could find.
source_of <- function(lines, knitr) {
  sources <- knitting$step$sources
  if (knitting$is_main) return(sources[[1L]])
  path <- normalizePath(c(knitr$current_input(dir = TRUE), "")[[1L]], "/", FALSE)
  is_file <- utils::file_test("-f", path) && identical(readLines(path, encoding = "UTF-8", warn = FALSE), lines)
  for (source in if (is_file) sources) if (normalizePath(source$path, "/", FALSE) == path) return(source)
  beside <- paste0(normalizePath(state$job$beside, "/"), "/")
  name <- if (is_file) sub(beside, sub("[^/]*$", "", knitting$step$name), path, fixed = TRUE) else "<knit_child>"
  list(text = lines, file = rep(name, length(lines)), number = seq_along(lines))
}

# `stop_on_error` is 0 to go on after an error, 1 to end the chunk, and 2 to fail.
evaluate_chunk <- function(code, envir, stop_on_error = 2L, ...) {
  # rtwin's own device keeps the figures. As under knitr, each chunk has a new one.
  keeps_device <- isTRUE(knitr::opts_knit$get("global.device"))
  knitrs_device <- grDevices::dev.cur()
  if (knitrs_device > 1L && !keeps_device && is.null(knitting$depth)) grDevices::dev.off()
  devices <- grDevices::dev.list()
  outer <- list(options = options(device = open_figure), depth = knitting$depth)
  knitting$depth <- sum(outer$depth, 1L)
  on.exit({
    options(outer$options)
    knitting$depth <- outer$depth
    for (device in setdiff(grDevices::dev.list(), devices)) {
      grDevices::dev.set(device)
      if (!draws_to_file()) grDevices::dev.off()
    }
  })
  on_error <- c("continue", "end", "fail")[[stop_on_error + 1L]]
  hand_over(code, "chunk", envir, on_error)
  list()
}

evaluate_inline <- function(code, envir = knitr::knit_global()) {
  value <- hand_over(code, "inline", envir, "end")
  if (!is.null(value)) knitr::knit_print(value, inline = TRUE)
}

hand_over <- function(code, kind, envir, on_error) {
  block <- knitting$block
  rows <- if (kind == "inline") inline_row(code, block) else block$rows
  place <- state$place
  folder <- getwd()
  on.exit(setwd(folder))
  # With root.dir, knitr would look for children there too.
  if (is.null(knitr::opts_knit$get("root.dir")) && knitting$step$start != state$job$beside) setwd(knitting$step$start)
  knitting$folder <- getwd()
  value <- knitting$run(list(name = block$source$file[[rows[[1L]]]], line = block$source$number[[rows[[1L]]]],
                             kind = kind, code = with_line_numbers(code, block$source, rows), envir = envir,
                             on_error = on_error, may_quit = block$is_last))
  state$place <- place
  value
}

inline_row <- function(code, block) {
  start <- strsplit(code, "\n", fixed = TRUE)[[1L]][1L]
  c(block$rows[grepl(start, block$source$text[block$rows], fixed = TRUE)], block$rows)[[1L]]
}

# A failure ends the document's own step too.
run_chunk <- function(step) {
  value <- run_step(step)
  if (is.null(state$failure)) return(value)
  state$noted <- state$failure
  state$failure <- NULL
  invokeRestart("rtwin_halt")
}

# The code, laid out so that R counts its lines as the document does. A line that knitr took from another chunk
# has its number there. One from outside the file has the number of the chunk's first line.
with_line_numbers <- function(code, source, rows) {
  lines <- strsplit(paste0(paste(code, collapse = "\n"), "\n"), "\n", fixed = TRUE)[[1L]]
  bare <- function(text) trimws(sub("^[\t >]*", "", text))
  known <- ifelse(source$file == source$file[[rows[[1L]]]], bare(source$text), NA)
  wanted <- bare(lines)
  found <- integer()
  for (at in seq_along(lines)) {
    next_row <- c(rows[[1L]], found)[[at]] + 1L
    same <- which(known == wanted[[at]])
    ahead <- intersect(same, rows[rows > max(rows[[1L]], intersect(found, rows))])
    continued <- same[which(known[same + 1L] == wanted[at + 1L])]
    found[[at]] <- c(intersect(next_row, same), ahead, continued, same, rows[[1L]])[[1L]]
  }
  numbers <- source$number[found]
  padding <- character(numbers[[1L]] - 1L)
  numbered <- c(padding, ifelse(c(FALSE, diff(numbers) != 1L), paste0("#line ", numbers, "\n", lines), lines))
  # Inside a string of several lines, a directive would become part of the string.
  parsed <- function(text) tryCatch(parse(text = text, keep.source = FALSE), error = function(e) NULL)
  is_safe <- all(diff(numbers) == 1L) || identical(parsed(numbered), parsed(lines))
  paste(if (is_safe) numbered else c(padding, lines), collapse = "\n")
}
