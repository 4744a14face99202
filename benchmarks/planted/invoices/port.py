import numpy as np
import pandas as pd

invoices = pd.read_csv("invoices.csv")
customers = pd.read_csv("customers.csv")
invoices["paid"] = invoices.paid.fillna(0)
d = invoices.merge(customers, on="customer", how="left")
d["rebate"] = np.where(d.amount >= 5000, 0.03, 0) * d.amount
d["open"] = (d.amount - d.rebate - d.paid).clip(lower=0)
charged = (d.days > 60) & (d.segment != "public")
d["interest"] = np.where(charged, d.open * 0.01, 0)
d.loc[d.days.isna() & (d.segment != "public"), "interest"] = np.nan
d = d.sort_values(["invoice", "customer", "open", "interest"])
d[["invoice", "customer", "open", "interest"]].to_csv("open.csv", index=False)
