shippingCost <- function(weight, zone = c("home", "europe", "world"), express = FALSE, value = 0) {
  zone <- match.arg(zone)
  if (any(weight <= 0, na.rm = TRUE)) stop("weight must be positive")
  billed <- ceiling(weight * 2) / 2
  cost <- switch(zone, home = 4 + 0.8 * billed, europe = 9 + 1.5 * billed, world = 16 + 3.25 * billed)
  cost <- cost + ifelse(weight > 31.5, 25, 0)
  if (express) return(cost * 1.6)
  if (zone == "home" && value >= 75) cost * 0 else cost
}

reorderPoint <- function(demand, lead.days, service = 0.95, pack = 1, na.rm = FALSE) {
  stopifnot(lead.days > 0, service > 0, service < 1, pack >= 1)
  if (na.rm) demand <- demand[!is.na(demand)]
  if (length(demand) < 2) stop("two days of demand are needed")
  safety <- stats::qnorm(service) * stats::sd(demand) * sqrt(lead.days)
  units <- mean(demand) * lead.days + max(safety, 0)
  ceiling(units / pack - 1e-9) * pack
}

abcClass <- function(sales, a = 0.8, b = 0.95) {
  if (anyNA(sales) || any(sales < 0) || sum(sales) == 0) stop("sales must be known, and not negative")
  if (a >= b) stop("a must be below b")
  ranked <- order(-sales)
  before <- (cumsum(sales[ranked]) - sales[ranked]) / sum(sales)
  class <- character(length(sales))
  class[ranked] <- ifelse(before < a, "A", ifelse(before < b, "B", "C"))
  class[sales == 0] <- "D"
  class
}

skuCode <- function(name, number, width = 5, letters = 3) {
  if (anyNA(name) || anyNA(number) || any(number < 0)) stop("name and number must be known")
  if (length(name) != length(number)) stop("one number for each name")
  if (!width %in% 1:12 || !letters %in% 1:12) stop("width and letters must be from 1 to 12")
  stem <- toupper(substr(gsub("[^A-Za-z]", "", name), 1, letters))
  stem[stem == ""] <- "GEN"
  paste0(stem, "-", sprintf(paste0("%0", width, ".0f"), floor(number)))
}

movingAverage <- function(x, window = 3, align = c("right", "centre"), partial = FALSE) {
  align <- match.arg(align)
  if (window < 1 || window != round(window)) stop("window must be a whole number")
  ahead <- if (align == "centre") window %/% 2 else 0
  out <- rep(NA_real_, length(x))
  for (i in seq_along(x)) {
    from <- i + ahead - window + 1
    to <- i + ahead
    if (!partial && (from < 1 || to > length(x))) next
    out[i] <- mean(x[max(from, 1):min(to, length(x))])
  }
  out
}

stockAfter <- function(moves, opening = 0, capacity = 500, backorders = TRUE) {
  if (opening < 0 || opening > capacity) stop("opening stock must fit")
  moves[is.na(moves)] <- 0
  stock <- opening
  for (move in moves) {
    stock <- min(stock + move, capacity)
    if (stock < 0 && !backorders) stock <- 0
  }
  stock
}

supplierScores <- function(deliveries, tolerance = 2, min.count = 1) {
  if (anyNA(deliveries$supplier)) stop("every delivery needs a supplier")
  known <- deliveries[!is.na(deliveries$days.late), ]
  names <- unique(known$supplier)
  count <- vapply(names, function(one) sum(known$supplier == one), 0, USE.NAMES = FALSE)
  timely <- vapply(names, function(one) mean(known$days.late[known$supplier == one] <= tolerance), 0, USE.NAMES = FALSE)
  keep <- count >= min.count
  if (!any(keep)) stop("no supplier has enough deliveries")
  data.frame(supplier = names[keep], count = count[keep], timely = timely[keep])
}

dueDate <- function(invoiced, terms = 30, end.of.month = FALSE) {
  if (anyNA(invoiced)) stop("the date must be known")
  if (terms < 0 || terms > 365 || terms != round(terms)) stop("terms must be from 0 to 365 days")
  if (end.of.month) {
    first <- as.Date(format(invoiced, "%Y-%m-01")) + 31
    invoiced <- as.Date(format(first, "%Y-%m-01")) - 1
  }
  due <- invoiced + terms
  day <- as.POSIXlt(due)$wday
  format(due + (day == 6) * 2 + (day == 0), "%Y-%m-%d")
}
