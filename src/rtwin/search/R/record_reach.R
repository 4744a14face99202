# The recorder of a script's reach. It appends to a file as the script runs, so forks of R add to it too.

write_log <- function(lines) {
  # The file is opened anew each time, since a script may close all connections.
  connection <- unwatched(file(file.path(folder, "reach"), "ab", encoding = "native.enc"))
  on.exit(close(connection))
  writeLines(as.character(lines), connection, useBytes = TRUE)
}

# Probes go in first, since other recorders repeat code.
options(rtwin.reached = write_log, rtwin.rewriters = c(with_probes, getOption("rtwin.rewriters")))
