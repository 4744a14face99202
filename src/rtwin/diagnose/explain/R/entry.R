# Runs in place of the user's code. Our functions live where that code neither sees nor masks them.
base::local({
  compiler::enableJIT(0L)
  job <- globalenv()$.rtwin_job
  rm(".rtwin_job", envir = globalenv())
  home <- new.env(parent = asNamespace("stats"))
  eval(parse(text = job$code, keep.source = FALSE), home)
  home$answer(job)
}, base::new.env(parent = base::baseenv()))
