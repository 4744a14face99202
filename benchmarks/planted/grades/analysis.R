# Marks, ranks and grades of a class.
marks <- read.csv("marks.csv")
marks <- marks[!is.na(marks$exam), ]
marks$rank <- rank(-marks$exam, ties.method = "min")
marks$grade <- as.character(cut(marks$exam, c(-Inf, 40, 55, 70, Inf), c("fail", "pass", "merit", "distinction"), right = FALSE))
marks$total <- rowMeans(marks[c("exam", "essay")], na.rm = TRUE)
marks$warned <- !is.na(marks$absences) & marks$absences > 10
write.csv(marks[c("pupil", "rank", "grade", "total", "warned")], "grades.csv", row.names = FALSE)
