import pandas as pd

d = pd.read_csv("d.csv")
m = d.x.mean()
print(f"The spread is {d.x.std(ddof=0):.3f}.")
largest = d.x.max() / d.x.sum()
