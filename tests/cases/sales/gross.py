import pandas as pd

sales = pd.read_csv("sales.csv")
sales["gross"] = sales.amount.where(sales.amount >= 1000, sales.amount * 1.2)
sales.to_csv("gross.csv", index=False)
