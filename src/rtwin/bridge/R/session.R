# The R that every call starts from: as under Rscript, but it cannot quit or wait for a person.

prepare_session <- function() {
  compiler::enableJIT(0L)  # Otherwise every call would compile these files anew.
  options(keep.source = TRUE, device = open_figure, showErrorCalls = FALSE)
  pin_collation(Sys.getenv("R_ICU_LOCALE"))
  watch_devices()

  real_quit <- quit
  leave <- function(save = "default", status = 0, runLast = TRUE) {
    if (is_fork()) real_quit("no", status, FALSE)
    halt("quit", as.character(as.integer(status)))
  }
  replace_function("quit", leave)
  replace_function("q", leave)
  replace_function("readline", function(prompt = "") halt("prompt", prompt))
  replace_function("View", function(x, title) {
    force(x)
    invisible(NULL)
  }, "utils")
  replace_function("commandArgs", function(trailingOnly = FALSE) {
    words <- c("R", "--no-echo", "--no-restore", state$job$command_line)
    if (trailingOnly) words[-seq_len(match("--args", words, length(words)))] else words
  })
  real_set_seed <- set.seed
  replace_function("set.seed", function(seed, ...) {
    force(seed)
    state$unseeded <- drew_unseeded(if_unknown = FALSE)
    state$seeded <- !is.null(seed)
    real_set_seed(seed, ...)
  })
  when_loaded("tools", lend_user_folders)
  watch_files()
  share_runtime()
  tempdir()
}

# A package that has no folder of its own under the user's home may not make one there, so it gets a temporary one.
lend_user_folders <- function(package) {
  real <- asNamespace(package)$R_user_dir
  if (is.null(real)) return()  # R before 4.0
  replace_function("R_user_dir", package = package, function(package, which = c("data", "config", "cache")) {
    which <- match.arg(which)
    folder <- real(package, which)
    if (dir.exists(folder) || is_within(folder, state$files$writable)) folder else file.path(tempdir(), which, package)
  })
}

pin_collation <- function(locale) {
  if (locale == "C") return(Sys.setlocale("LC_COLLATE", "C"))
  if (capabilities("ICU")) return(icuSetCollate(locale = locale))
  if (!nzchar(Sys.setlocale("LC_COLLATE", paste0(locale, ".UTF-8")))) {
    stop("This R has no ICU, and the system has no locale ", locale, ". Install it, or set collation = \"C\".")
  }
}

# Compiled code often creates .Random.seed without drawing. Until the first draw, each word of the
# state is 69069 times the one before, plus 1. That holds for the Mersenne Twister (3) and L'Ecuyer's
# generator (7); for the rare others the answer is `if_unknown`.
drew_unseeded <- function(if_unknown = TRUE) {
  if (isTRUE(state$unseeded)) return(TRUE)
  words <- globalenv()$.Random.seed
  if (isTRUE(state$seeded) || !is.integer(words) || length(words) < 3L) return(FALSE)
  if (!words[[1L]] %% 100L %in% c(3L, 7L)) return(if_unknown)
  last <- words[length(words) - 1:0] %% 2^32
  !isTRUE((69069 * last[[1L]] + 1) %% 2^32 == last[[2L]])
}

# R reads each function from disk on first use. Done here once, no call pays for it.
fetch_functions <- function(packages) {
  for (package in packages) {
    home <- asNamespace(package)
    for (env in list(home, home$.__S3MethodsTable__.)) {
      for (name in names(env)) if (!bindingIsActive(name, env)) env[[name]]
    }
  }
}

# TRUE if the packages loaded, and left no trace that calls would then share. One that asks where it is,
# as the package here does, must load in the call's own folder.
preload <- function(packages) {
  real <- list(getwd = getwd, normalizePath = normalizePath)
  on.exit(for (name in names(real)) replace_function(name, real[[name]]))
  asked_where <- FALSE
  replace_function("getwd", function() {
    asked_where <<- TRUE
    real$getwd()
  })
  replace_function("normalizePath", function(path, ...) {
    if (any(startsWith(path, "."), na.rm = TRUE)) asked_where <<- TRUE
    real$normalizePath(path, ...)
  })
  tryCatch({
    for (package in packages) loadNamespace(package)
    fetch_functions(packages)
    !asked_where && !length(names(globalenv())) && !length(dir(tempdir(), all.files = TRUE, no.. = TRUE))
  }, warning = function(w) FALSE, error = function(e) FALSE)
}
