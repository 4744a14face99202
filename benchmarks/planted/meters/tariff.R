bill <- function(used, tariff) {
  if (used == 0) {
    return(0)
  }
  rate <- switch(tariff, day = 0.31, night = 0.18, social = 0.12, 0.35)
  standing <- if (used > 2500) 0 else 9.5
  standing + rate * used
}
