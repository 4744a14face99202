sales <- read.csv("sales.csv")
if (any(sales$amount < 0, na.rm = TRUE)) {
  stop("refunds are not handled")
}
sales$gross <- ifelse(sales$amount > 1000, sales$amount, sales$amount * 1.2)
write.csv(sales, "gross.csv", row.names = FALSE)
