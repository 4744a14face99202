# The site profile of an R that a command starts, as `make` does. It gets packages as rtwin's own R does.

local({
  folder <- dirname(Sys.getenv("R_PROFILE"))
  for (name in c("runtime", "session", "files", "packages", "project")) {
    sys.source(file.path(folder, paste0(name, ".R")), environment(), keep.source = FALSE)
  }
  pin_collation(Sys.getenv("R_ICU_LOCALE"))
  supply_packages()
  skip_packages(words_of("RTWIN_SKIP"))
  support_projects(folder)
}, new.env(parent = baseenv()))
