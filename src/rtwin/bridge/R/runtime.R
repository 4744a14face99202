# The one way in which rtwin patches R's functions and walks R code.
# Recorders see these directly. Other R code of rtwin's finds them in the environment getOption("rtwin.runtime").

state <- new.env()

share_runtime <- function() {
  shared <- c("rebind", "replace_function", "precede", "when_loaded", "unwatched", "at_end", "take_refused_write",
              "function_name", "head_of", "is_assignment", "positions", "gather", "map_calls")
  options(rtwin.runtime = list2env(mget(shared, environment(share_runtime)), parent = baseenv()))
}

rebind <- function(name, value, home) {
  is_locked <- bindingIsLocked(name, home)
  unlockBinding(name, home)
  assign(name, value, home)
  if (is_locked) lockBinding(name, home)
}

# In the package's namespace, on the search path, and in each package that has imported it.
replace_function <- function(name, replacement, package = "base") {
  home <- asNamespace(package)
  original <- home[[name]]
  rebind(name, replacement, home)
  if (package == "base") return(invisible())
  attached <- lapply(intersect(paste0("package:", package), search()), as.environment)
  imports <- lapply(getNamespaceUsers(package), function(user) parent.env(asNamespace(user)))
  for (other in c(attached, imports)) if (identical(other[[name]], original)) rebind(name, replacement, other)
}

# Have a function run the call `first`, in its own frame, before its body.
# The old body stays in its compiled form. R would compile a long new one in every call, at 20 ms each.
# A generic keeps its code, in which packages such as S7 look for UseMethod().
precede <- function(name, package, first) {
  patched <- get(name, asNamespace(package))
  is_generic <- "UseMethod" %in% all.names(body(patched))
  body(patched) <- call("{", first, if (is_generic) body(patched) else .Internal(bodyCode(patched)))
  replace_function(name, patched, package)
}

# Call `action(package)` now if the package is loaded, or else as it loads.
when_loaded <- function(package, action) {
  force(package)
  force(action)
  if (isNamespaceLoaded(package)) return(action(package))
  setHook(packageEvent(package, "onLoad"), function(...) action(package))
}

# The code's value. The files that it uses are rtwin's, so they are not redirected, guarded or noted.
unwatched <- function(code) {
  files <- state$files
  state$files <- NULL
  on.exit(state$files <- files)
  code
}

# Have `action` called once the user's code has ended, whether it finished, failed or quit.
at_end <- function(action) state$at_end <- c(state$at_end, action)

# "sd" for sd and stats::sd; "" for any other code.
function_name <- function(code) {
  if (is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% c("::", ":::")) code <- code[[3L]]
  if (is.name(code)) as.character(code) else ""
}

# The name of the function that the code calls, or "".
head_of <- function(code) if (is.call(code)) function_name(code[[1L]]) else ""

is_assignment <- function(code) head_of(code) %in% c("<-", "<<-", "=") && length(code) == 3L

# The positions of the code's parts. The empty argument of x[, 1] cannot be held in a variable, so it is left out.
positions <- function(code) {
  if (!is.call(code) && !is.pairlist(code)) return(integer())
  Filter(function(at) !identical(code[[at]], quote(expr = )), seq_along(code))
}

# What `find` gives for the code and for each part of it, joined.
gather <- function(code, find) {
  c(find(code), unlist(lapply(positions(code), function(at) gather(code[[at]], find))))
}

# The code with `change` applied to each call in it, even `::`, the innermost first. Source references stay.
map_calls <- function(code, change) {
  if (!is.call(code)) return(code)
  for (at in positions(code)) if (is.call(code[[at]])) code[at] <- list(map_calls(code[[at]], change))
  change(code)
}
