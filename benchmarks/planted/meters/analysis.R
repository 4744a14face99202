# Bills from meter readings.
source("tariff.R")
readings <- read.csv2("readings.csv")
readings <- readings[!is.na(readings$start) & !is.na(readings$end), ]
used <- readings$end - readings$start
used[used < 0] <- used[used < 0] + 100000  # the meter has rolled over
bills <- data.frame(meter = readings$meter, bill = mapply(bill, used, readings$tariff))
write.csv(bills, "bills.csv", row.names = FALSE)
