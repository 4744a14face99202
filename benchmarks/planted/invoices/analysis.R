# What each customer owes, with discounts and interest.
invoices <- read.csv("invoices.csv")
customers <- read.csv("customers.csv")
invoices$paid[is.na(invoices$paid)] <- 0
d <- merge(invoices, customers, by = "customer", all.x = TRUE)
d$rebate <- ifelse(d$amount >= 5000, 0.03, 0) * d$amount
d$open <- pmax(d$amount - d$rebate - d$paid, 0)
d$interest <- ifelse(d$days > 60 & !d$segment %in% "public", d$open * 0.01, 0)
d <- d[order(d$invoice, d$customer, d$open, d$interest), c("invoice", "customer", "open", "interest")]
write.csv(d, "open.csv", row.names = FALSE)
