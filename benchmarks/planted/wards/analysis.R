# Stays in hospital, by ward.
suppressMessages(library(dplyr))
stays <- read.csv("stays.csv", na.strings = c("", "NA"))
stays <- stays %>%
  filter(!is.na(ward), status != "transferred") %>%
  distinct(stay, .keep_all = TRUE) %>%
  mutate(
    band = case_when(age < 18 ~ "child", age < 65 ~ "adult", age >= 65 ~ "senior", TRUE ~ "unknown"),
    nights = if_else(nights == 0, 0.5, as.numeric(nights))
  )
wards <- stays %>%
  group_by(ward) %>%
  summarise(stays = n(), seniors = sum(band == "senior"), nights = mean(nights), cost = sum(cost, na.rm = TRUE)) %>%
  arrange(ward)
write.csv(wards, "wards.csv", row.names = FALSE)
