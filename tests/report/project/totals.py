import pandas as pd

sales = pd.read_csv("data/sales.csv")
sales["band"] = pd.cut(sales.units, [0, 2, 4, 9], labels=False, right=False) + 1
bands = sales.groupby("band", as_index=False).price.sum()
regions = sales.groupby("region", as_index=False).price.sum()
if __name__ == "__main__":
    sales.to_csv("clean.csv", index=False)
    bands.to_csv("bands.csv", index=False)
    regions.to_csv("regions.csv", index=False)
