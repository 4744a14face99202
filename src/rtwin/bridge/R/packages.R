# A package that R looks for and lacks is asked of Python, which installs it while R waits. See watcher.py.

words_of <- function(variable, separator = " ") strsplit(Sys.getenv(variable), separator, fixed = TRUE)[[1L]]

use_libraries <- function() {
  libraries <- words_of("R_LIBS", .Platform$path.sep)
  if (length(libraries)) .libPaths(c(libraries, .libPaths()))
}

is_there <- function(packages) {
  vapply(packages, function(name) any(file.access(file.path(.libPaths(), name, "DESCRIPTION")) == 0L), NA)
}

ask_for <- function(packages) {
  packages <- packages[grepl("^[A-Za-z][A-Za-z0-9.]*$", packages)]
  packages <- setdiff(packages[!is_there(packages)], c(words_of("RTWIN_SKIP"), state$lacking))
  ask_python(packages)
  state$lacking <- c(state$lacking, packages[!is_there(packages)])
}

# `packages` are names, or Git repositories such as "tidyverse/dplyr@main".
ask_python <- function(packages) {
  if (!length(packages) || !nzchar(Sys.getenv("RTWIN_CALL"))) return()
  stem <- file.path(Sys.getenv("RTWIN_CALL"), Sys.getpid())
  draft <- paste0(stem, ".draft")
  answer <- paste0(stem, ".answer")
  writeBin(charToRaw(paste(packages, collapse = " ")), draft)
  file.rename(draft, paste0(stem, ".ask"))
  while (file.access(answer) != 0L) Sys.sleep(0.005)
  lines <- strsplit(rawToChar(readBin(answer, "raw", 1e6)), "\n", fixed = TRUE)[[1L]]
  unlink(answer)

  path <- words_of("PATH", .Platform$path.sep)
  libraries <- .libPaths()
  set_variables(sub("=.*", "", lines), sub("[^=]*=", "", lines))
  Sys.setenv(PATH = paste(union(path, words_of("PATH", .Platform$path.sep)), collapse = .Platform$path.sep))
  .libPaths(c(setdiff(.libPaths(), normalizePath(.Library, "/")), words_of("R_LIBS", .Platform$path.sep)))
  if (!is.null(state$files)) state$files$own <- union(state$files$own, setdiff(.libPaths(), libraries))
}

# Whether the lookup in that frame is a package's own test for an optional package, as in
# `if (requireNamespace("x"))`. Installing every such package would have no end.
is_a_packages_probe <- function(frame) {
  r_itself <- c("base", "methods", "stats", "tools", "utils")
  parents <- sys.parents()
  is_probe <- TRUE
  while (frame > 0L) {
    caller <- sys.function(frame)
    home <- topenv(environment(caller))
    if (!isNamespace(home)) {
      if (!identical(home, baseenv())) return(FALSE)
    } else if (!getNamespaceName(home) %in% r_itself) {
      return(is_probe)
    }
    if (identical(caller, loadNamespace) || identical(caller, library)) is_probe <- FALSE
    if (identical(caller, requireNamespace)) is_probe <- TRUE
    frame <- if (parents[[frame]] < frame) parents[[frame]] else 0L
  }
  FALSE
}

# The libraries to look in, once the packages have been asked for.
supplied <- function(packages, libraries, frame) {
  is_usual <- is.null(libraries) || all(.libPaths() %in% libraries) || normalizePath(.Library, "/") %in% libraries
  if (!is.character(packages) || !is_usual || all(packages %in% loadedNamespaces())) return(libraries)
  if (is_a_packages_probe(frame)) packages <- intersect(packages, words_of("RTWIN_BUNDLED"))
  ask_for(packages)
  if (!is.null(libraries)) union(libraries, .libPaths())
}

supply_packages <- function() {
  # library(), require(), ::, data() and system.file() all look through find.package().
  real_find <- find.package
  replace_function("find.package", function(package = NULL, lib.loc = NULL, ...) {
    lib.loc <- supplied(package, lib.loc, sys.parent())
    found <- real_find(package, lib.loc, ...)
    if (!is.null(package)) state$found <- union(state$found, found)
    found
  })
  real_describe <- utils::packageDescription
  replace_function("packageDescription", package = "utils", function(pkg, lib.loc = NULL, ...) {
    lib.loc <- supplied(pkg, lib.loc, sys.parent())
    real_describe(pkg, lib.loc, ...)
  })
  intercept_installs()
  disable_renv()
}

# The versions of the packages that were looked up and never loaded, as for their data.
versions_looked_up <- function() {
  folders <- state$found[!basename(as.character(state$found)) %in% loadedNamespaces()]
  if (!length(folders)) return(NULL)
  files <- Filter(file.exists, file.path(folders, "DESCRIPTION"))
  found <- `names<-`(vapply(files, read.dcf, "", fields = "Version"), basename(dirname(files)))
  found[found != format(getRversion())]
}

# Those of the packages that are still to be installed, once they have been asked for.
still_absent <- function(wanted, packages = wanted) {
  ask_for(packages)
  wanted[!is_there(packages) & !packages %in% words_of("RTWIN_SKIP")]
}

# Installing a package that is there does nothing, and nothing changes a library that other calls share.
intercept_installs <- function() {
  real_install <- utils::install.packages
  replace_function("install.packages", package = "utils", function(pkgs, lib, repos = getOption("repos"), ...) {
    if (!is.null(repos) && (missing(lib) || all(normalizePath(lib, "/", FALSE) %in% .libPaths()))) {
      pkgs <- still_absent(pkgs)
      if (!length(pkgs)) return(invisible())
      is_a_file <- grepl("[.](tar[.]gz|tgz|zip)$", pkgs[[1L]])
      if (!is_a_file && "@CRAN@" %in% repos) {
        return(invisible(warning("package ", toString(sQuote(pkgs)), " is not available", call. = FALSE)))
      }
    }
    if (missing(repos)) real_install(pkgs, lib, ...) else real_install(pkgs, lib, repos, ...)
  })
  replace_function("update.packages", package = "utils", function(...) invisible())
  when_loaded("pacman", intercept_pacman)
  from_git <- c("install_github", "install_gitlab", "install_bitbucket", "install_cran")
  installers <- list(remotes = from_git, devtools = from_git, BiocManager = "install", pak = c("pak", "pkg_install"))
  for (package in names(installers)) when_loaded(package, function(package) {
    for (name in intersect(installers[[package]], names(asNamespace(package)))) intercept_installer(name, package)
  })
}

# renv would fetch a library of its own for each call, and the copy leaves out the one that the project has.
disable_renv <- function() {
  do_nothing <- function(...) invisible()
  is_activation <- function(file) is.character(file) && any(grepl("(^|/)renv/activate[.]R$", file))
  precede("source", "base", bquote(if (!missing(file) && .(is_activation)(file)) return(invisible(.(do_nothing)()))))
  when_loaded("renv", function(package) for (name in c("activate", "load", "restore")) replace_function(name, do_nothing, package))
}

# pacman would choose a repository of its own, and ignore r-repos.
intercept_pacman <- function(...) {
  real <- asNamespace("pacman")$p_install
  replace_function("p_install", package = "pacman", function(package, character.only = FALSE, ...) {
    if (!character.only) package <- as.character(substitute(package))
    if (nzchar(Sys.getenv("RTWIN_CALL"))) !length(still_absent(package)) else real(package, TRUE, ...)
  })
}

# Its first argument names packages, as in "dplyr" or "tidyverse/dplyr@main".
intercept_installer <- function(name, package) {
  real <- asNamespace(package)[[name]]
  replace_function(name, package = package, function(...) {
    call <- match.call(real, as.call(c(list(real), list(...))))
    first <- names(formals(real))[[1L]]
    wanted <- as.character(call[[first]])
    revision <- if (length(call[["ref"]])) paste0("@", call[["ref"]])
    ask_python(paste0(wanted, revision)[grepl("/", wanted, fixed = TRUE)])
    call[[first]] <- absent <- still_absent(wanted, basename(sub("[@#].*", "", wanted)))
    if (length(absent)) eval(call, parent.frame()) else invisible()
  })
}

# The setting r-skip.
skip_packages <- function(skipped) {
  if (length(skipped)) for (name in c("library", "require")) local({
    real <- get(name, baseenv())
    replace_function(name, function(package, ..., character.only = FALSE) {
      if (missing(package)) return(real(..., character.only = character.only))
      if (!character.only) package <- as.character(substitute(package))
      if (any(package %in% skipped)) invisible(TRUE) else real(package, ..., character.only = TRUE)
    })
  })
}
