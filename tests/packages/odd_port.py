"""A right port of the R package odd. The tests break it in one place at a time."""

import dataclasses
import itertools
import logging
import math
from pathlib import Path
from types import SimpleNamespace

import numpy as np


def signed(sign):
    return lambda values: [sign + one for one in values]


def root():
    return {"name": "root", "forward": np.sqrt, "backward": np.square}


def half_used():
    return SimpleNamespace(name="half", used=lambda x: x / 2, unused=None)


def twice(g, x):
    return g(g(x)) + 1


def mapped(x, g):
    return g(x)


def named(g):
    return {"name": "g", "apply": g}


def kind(rule):
    return "rule"


def summed(x, first, more, *others):
    return sum(g(x) for g in (first, *more, *others))


def counter():
    counts = itertools.count(1)
    return lambda: next(counts)


class Account:
    def __init__(self, balance):
        self.balance = balance

    def deposit(self, amount):
        self.balance += amount
        return self.balance


def mean_of(formula, data):
    return data[formula.split("~")[0].strip()].mean()


def pick(d, column):
    return d[column].max()


def labelled(x):
    return {"total": x.sum()}


def slope(fit, term):
    return fit.params[term]


def predicted(fit, new):
    return [*fit.predict(new), fit.params.iloc[2]]


def errors(fit):
    return fit.bse.to_numpy()


def tested(x):
    return {
        "statistic": x.mean(),
        "parameter": len(x),
        "p_value": 0.25,
        "method": "A test",
        "conf_int": [x.min(), x.max()],
    }


def area(radius):
    return math.pi * radius**2


@dataclasses.dataclass
class Money:
    amounts: object


def total(m):
    return m.amounts.sum()


def centre(x):
    return {"middle": x.mean()}


def centred(fit, x):
    return x - fit["middle"]


def size(x, multiplier=1):
    return len(x) * multiplier


def drawn(x):
    return {"sum": x.sum(), "plot": object()}


def lines_in(path):
    return len(Path(path).read_text().splitlines())


BOOK = {}
config = SimpleNamespace(set=lambda value: BOOK.update(unit=value) or value)


def set_rate(name, rate):
    BOOK[name] = rate


def cost(amount, name):
    return amount * BOOK[name]


def unit():
    return BOOK["unit"]


def rounded(x):
    return f"{x:.3g}"


def sorted(x):
    return x[np.argsort(np.char.lower(x))]


def nth(x, at):
    return x[at - 1]


def marked(g):
    return g  # which R changes


def is_marked(g):
    return hasattr(g, "mark")


def greeting():
    return "hello"


def square(x):
    return x**2


def sum_of_squares(x):
    return (x * x).sum()


def clip(x, high):
    return np.minimum(x, high)


def capped(x):
    return np.minimum(x, -1)


def double(x):
    return np.add(x, x)


def doubled(x):
    return 2 * x


def booted(x):
    return {"estimate": x.mean(), "error": 0.0}


def shuffled_sum(x):
    return sum(x)


def seeded(n):
    return [0.0] * n


def checked(x):
    if x < 0:
        raise ValueError("negative")
    return math.sqrt(x)


def optional(x):
    return x


def say(text):
    print(text)


def reversed(f):
    return f.cat.reorder_categories(f.cat.categories[::-1])


def absent(f):
    return f.isna().sum()


def tidied(d):
    logging.warning("tidying %s", d.iloc[0, 0])
    return d.rename(columns={"First Name": "first_name"})
