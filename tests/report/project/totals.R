sales <- read.csv("data/sales.csv")
sales$band <- cut(sales$units, c(0, 2, 4, 9), labels = FALSE)
if (nrow(sales) > 100) {
  sales <- head(sales, 100)
}
bands <- aggregate(price ~ band, sales, sum)
regions <- aggregate(price ~ region, sales, sum)
write.csv(sales, "clean.csv", row.names = FALSE)
write.csv(bands, "bands.csv", row.names = FALSE)
write.csv(regions, "regions.csv", row.names = FALSE)
write.csv(xtabs(price ~ region + seller, sales), "sellers.csv")
writeLines("done", "log.txt")
