import pandas as pd

RATES = {"day": 0.31, "night": 0.18, "social": 0.12}


def bill(used, tariff):
    if used == 0:
        return 0.0
    standing = 0 if used > 2500 else 9.5
    return standing + RATES.get(tariff, 0.35) * used


readings = pd.read_csv("readings.csv", sep=";", decimal=",").dropna(subset=["start", "end"])
used = readings.end - readings.start
used = used.where(used >= 0, used + 100000)
bills = pd.DataFrame({"meter": readings.meter, "bill": list(map(bill, used, readings.tariff))})
bills.to_csv("bills.csv", index=False)
