import numpy as np
import pandas as pd

marks = pd.read_csv("marks.csv").dropna(subset=["exam"])
marks["rank"] = marks.exam.rank(ascending=False, method="min")
names = ["fail", "pass", "merit", "distinction"]
marks["grade"] = pd.cut(marks.exam, [-np.inf, 40, 55, 70, np.inf], labels=names, right=False)
marks["total"] = marks[["exam", "essay"]].mean(axis=1)
marks["warned"] = marks.absences > 10
marks[["pupil", "rank", "grade", "total", "warned"]].to_csv("grades.csv", index=False)
