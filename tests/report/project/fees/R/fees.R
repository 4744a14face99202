commission <- function(price) pmin(price / 10, 8000)
initials <- function(seller) substr(seller, 1, 1)
rebate <- function(price) price / 50
