# A path that does not exist may mean a file in another letter case, or one from the project's other starting folder.
# A link to that file is then put in its place, which also serves the packages that open files in their own compiled code.

find_elsewhere <- function(given, path, use, files) {
  if (!length(files$real_roots) || use %in% c("make", "remove")) return(given)
  # A file that is to be written need not exist, but its folder must.
  name <- if (use %in% changing_uses || grepl("[*?]", basename(given))) basename(given)
  wanted <- if (is.null(name)) path else dirname(path)
  if (file.exists(wanted)) return(given)

  if (is.null(files$contents)) files$contents <- paste0(files$copy, "/", read_file(files$contents_file))
  known <- c(files$contents, files$written)
  if (wanted %in% known) return(given)  # The script has removed it.
  others <- from_other_folders(if (is.null(name)) given else dirname(given), files)
  for (other in others) note_use("look", other, files)
  fits <- intersect(others, known)
  if (!length(fits)) {
    if (is.null(files$lowered)) files$lowered <- tolower(files$contents)
    fits <- unique(known[c(files$lowered, tolower(files$written)) %in% tolower(c(wanted, others))])
  }
  fits <- fits[file.exists(fits)]
  if (!length(fits) || is_loading_package()) return(given)
  if (length(fits) > 1L) halt("ambiguous", paste(c(wanted, fits), collapse = "\n"))

  note_found(if (is.null(name)) given else dirname(given), fits, files)
  if (is_within(wanted, files$copy)) link_to(wanted, fits, files)
  if (file.exists(wanted)) given else paste(c(fits, name), collapse = "/")
}

note_found <- function(asked, found, files) {
  files$asked <- c(files$asked, paste0(state$place, "\n", asked))
  files$found <- c(files$found, found)
}

# Whether this is a path into the copy as Windows writes it, such as "data\\x.csv", on another system.
has_foreign_separators <- function(given, files) {
  if (!grepl("\\", given, fixed = TRUE) || .Platform$OS.type == "windows" || !length(files$real_roots)) return(FALSE)
  is_a_name <- file.exists(given) && !absolute(given) %in% files$links
  !is_a_name && is_within(absolute(chartr("\\", "/", given)), files$copy)
}

route_with_slashes <- function(given, use, caller, files) {
  found <- route_one(chartr("\\", "/", given), use, caller, files)
  if (!dir.exists(dirname(found)) && use != "make") return(given)
  if (file.exists(found) || use %in% changing_uses) note_found(given, absolute(found), files)
  is_opened_as_given <- use %in% c("look", "describe") && !is_script(caller) && is_relative(given)
  if (is_opened_as_given && file.exists(found)) link_to(absolute(given), absolute(found), files)
  found
}

# Only while the script has not moved on, and only if nothing here starts as the path does.
from_other_folders <- function(given, files) {
  if (!is_relative(given) || !getwd() %in% files$also_from) return(character())
  first <- setdiff(strsplit(given, "/", fixed = TRUE)[[1L]], ".")[1L]
  if (is.na(first) || file.exists(first)) return(character())
  vapply(setdiff(files$also_from, getwd()), function(folder) absolute(given, folder), "", USE.NAMES = FALSE)
}

link_to <- function(path, target, files) {
  if (!file.exists(dirname(path))) link_to(dirname(path), dirname(target), files)
  if (!file.exists(path) && suppressWarnings(file.symlink(target, path))) {
    files$links <- c(files$links, path)
  }
}
