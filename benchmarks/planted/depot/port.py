"""depot in Python."""
import math
import re

import numpy as np
import pandas as pd
from scipy.special import ndtri


def _vector(x):
    return np.atleast_1d(np.asarray(x, float))


def shipping_cost(weight, zone="home", express=False, value=0):
    rates = {"home": (4, 0.8), "europe": (9, 1.5), "world": (16, 3.25)}
    if zone not in rates:
        raise ValueError("unknown zone")
    weight = _vector(weight)
    if (weight <= 0).any():
        raise ValueError("weight must be positive")
    billed = np.ceil(weight * 2) / 2
    cost = rates[zone][0] + rates[zone][1] * billed + np.where(weight > 31.5, 25, 0)
    if express:
        return cost * 1.6
    return cost * 0 if zone == "home" and value >= 75 else cost


def reorder_point(demand, lead_days, service=0.95, pack=1, na_rm=False):
    if not (lead_days > 0 and 0 < service < 1 and pack >= 1):
        raise ValueError("bad argument")
    demand = _vector(demand)
    if na_rm:
        demand = demand[~np.isnan(demand)]
    if len(demand) < 2:
        raise ValueError("two days of demand are needed")
    safety = ndtri(service) * np.std(demand, ddof=1) * math.sqrt(lead_days)
    units = np.mean(demand) * lead_days + np.maximum(safety, 0)
    return float(np.ceil(units / pack - 1e-9) * pack)


def abc_class(sales, a=0.8, b=0.95):
    sales = _vector(sales)
    if not (sales >= 0).all() or sales.sum() == 0:
        raise ValueError("sales must be known, and not negative")
    if a >= b:
        raise ValueError("a must be below b")
    ranked = np.argsort(-sales, kind="stable")
    before = (np.cumsum(sales[ranked]) - sales[ranked]) / sales.sum()
    classes = np.empty(len(sales), object)
    classes[ranked] = np.where(before < a, "A", np.where(before < b, "B", "C"))
    classes[sales == 0] = "D"
    return list(classes)


def sku_code(name, number, width=5, letters=3):
    name, number = list(np.atleast_1d(np.asarray(name, object))), _vector(number)
    if pd.isna(name).any() or not (number >= 0).all():
        raise ValueError("name and number must be known")
    if len(name) != len(number):
        raise ValueError("one number for each name")
    if width not in range(1, 13) or letters not in range(1, 13):
        raise ValueError("width and letters must be from 1 to 12")
    stems = [re.sub("[^A-Za-z]", "", one)[: int(letters)].upper() or "GEN" for one in name]
    return [f"{stem}-{str(int(n)).zfill(int(width))}" for stem, n in zip(stems, number)]


def moving_average(x, window=3, align="right", partial=False):
    if align not in ("right", "centre") or window < 1 or window != round(window):
        raise ValueError("bad argument")
    x, window = _vector(x), int(window)
    ahead = window // 2 if align == "centre" else 0
    out = np.full(len(x), np.nan)
    for i in range(len(x)):
        start, stop = i + ahead - window + 1, i + ahead + 1
        if partial or (start >= 0 and stop <= len(x)):
            out[i] = np.mean(x[max(start, 0) : stop])
    return out


def stock_after(moves, opening=0, capacity=500, backorders=True):
    if not 0 <= opening <= capacity:
        raise ValueError("opening stock must fit")
    stock = opening
    for move in np.nan_to_num(_vector(moves)):
        stock = min(stock + move, capacity)
        if stock < 0 and not backorders:
            stock = 0
    return float(stock)


def supplier_scores(deliveries, tolerance=2, min_count=1):
    if deliveries["supplier"].isna().any():
        raise ValueError("every delivery needs a supplier")
    known = deliveries.dropna(subset=["days.late"])
    timely = (known["days.late"] <= tolerance).groupby(known["supplier"], sort=False)
    scores = pd.DataFrame({"count": timely.size(), "timely": timely.mean()}).reset_index()
    scores = scores[scores["count"] >= min_count].reset_index(drop=True)
    if scores.empty:
        raise ValueError("no supplier has enough deliveries")
    return scores


def due_date(invoiced, terms=30, end_of_month=False):
    invoiced = pd.DatetimeIndex(pd.to_datetime(list(np.atleast_1d(invoiced))))
    if invoiced.hasnans or not 0 <= terms <= 365 or terms != round(terms):
        raise ValueError("bad argument")
    if end_of_month:
        invoiced = invoiced + pd.offsets.MonthEnd(0)
    due = invoiced + pd.Timedelta(days=terms)
    shift = np.select([due.dayofweek == 5, due.dayofweek == 6], [2, 1], 0)
    return list((due + pd.to_timedelta(shift, unit="D")).strftime("%Y-%m-%d"))
