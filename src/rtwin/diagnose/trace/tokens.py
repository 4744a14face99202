"""A statement's code, in either language: the names that it uses, and its operations and literals."""

import re
from dataclasses import dataclass
from functools import cached_property

from rtwin.rcode import lexer
from rtwin.rcode.effects import Effect, effects_of

_NUMBER = r"(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?L?"
_FILE_NAME = re.compile(r"[\w-]+\.[A-Za-z]\w*$")
_ASSIGNS = ("=", "<-", "<<-", ":=")

# Each line is one operation, under the names that it has in base R, the tidyverse, data.table, pandas,
# polars and numpy. They only order the statements of a place that the values have already found.
_ACROSS_ROWS = """
    mean rowMeans colMeans average
    median
    sum rowSums colSums
    sd std stdev var variance scale
    min pmin minimum clip cummin which.min idxmin argmin
    max pmax maximum cummax which.max idxmax argmax
    quantile percentile qcut ntile
    n .N nrow length size len count table value_counts tally
    n_distinct uniqueN nunique n_unique
    group_by by groupby over ave tapply aggregate
    rank frank min_rank dense_rank
    cor corr corrcoef cov
    lm glm ols OLS GLM logit fit lstsq solve
"""
_BY_ORDER = """
    cumsum cum_sum cumprod cumcount row_number seq_len seq_along
    lag lead shift diff pct_change
    first head slice_head
    last tail slice_tail
    distinct unique duplicated drop_duplicates
    rolling rollmean frollmean rolling_mean rolling_sum frollsum
    fill ffill na.locf nafill forward_fill bfill
"""
_OTHERS = """
    arrange order sort setorder setorderv setkey sort_values sort_index sorted argsort
    desc decreasing descending ascending reverse rev
    merge join left_join inner_join full_join right_join
    is.na isna isnull is_null notna notnull is_not_null isnan dropna drop_na drop_nulls na.omit complete.cases
    coalesce fcoalesce replace_na fillna fill_null
    round
    floor trunc %/% //
    ceiling ceil
    abs
    log
    log1p
    log10
    exp
    sqrt
    toupper str_to_upper upper to_uppercase
    tolower str_to_lower lower to_lowercase
    trimws str_trim strip strip_chars
    cut digitize findInterval
    %in% %chin% isin is_in
    & && and
    | || or
    ^ **
    > gt
    >= ge
    < lt
    <= le
    == eq
    != ne
    *
    /
    +
    -
"""


def _operations(table: str) -> dict[str, str]:
    return {name: line.split()[0] for line in table.strip().splitlines() for name in line.split()}


_OPERATIONS = _operations(_ACROSS_ROWS) | _operations(_BY_ORDER) | _operations(_OTHERS)
ORDERED = frozenset(_operations(_BY_ORDER).values())
ACROSS_ROWS = frozenset(_operations(_ACROSS_ROWS).values()) | ORDERED


_FAMILIES = {
    "comparison": "> >= < <= == !=",
    "statistic": "mean median sum sd min max quantile n n_distinct first last",
    "arithmetic": "+ - * / ^",
    "function": "round floor ceiling abs log log1p log10 exp sqrt",
    "logic": "& |",
}


def family(choice: str) -> str:
    """Choices of one family are those that a port may take for each other."""
    if choice[0] == "'" or choice[0].isdigit():
        return "text" if choice[0] == "'" else "number"
    return next((name for name, members in _FAMILIES.items() if choice in members.split()), choice)


def _unquoted(token: str) -> str:
    return token[1:-1] if token[0] in "\"'`" and len(token) > 1 else token


def _plain_text(token: lexer.Token) -> str:
    """A string loses its prefix, so that each starts with a quote."""
    return f'"{token.value}"' if token.kind == "string" else token.text


@dataclass(frozen=True)
class Tokens:
    tokens: tuple[str, ...]

    @classmethod
    def of(cls, text: str, language: lexer.Language) -> "Tokens":
        return cls(tuple(map(_plain_text, lexer.code_tokens(text, language))))

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens((*self.tokens, ";", *other.tokens))

    @cached_property
    def names(self) -> frozenset[str]:
        """All that may name a column. A string may be one name, or hold several as a formula does."""
        texts = set(map(_unquoted, self.tokens))
        inner = (re.findall(r"[\w.]+", token) for token in self.tokens if token[0] in "\"'")
        return frozenset(texts.union(*inner))

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The names that may be variables which are read, as opposed to set or looked up in something."""
        around = zip(("", *self.tokens), self.tokens, (*self.tokens[1:], ""), strict=False)
        bare = [name for before, name, after in around if before not in ("$", ".") and after not in _ASSIGNS]
        inserted = (name for token in bare if token[0] in "\"'" for name in re.findall(r"[{@](\w+)", token))
        return tuple(dict.fromkeys([*(name.strip("`").removeprefix("..") for name in bare), *inserted]))

    @cached_property
    def choices(self) -> frozenset[str]:
        """Its operations, numbers and strings, named alike in both languages."""
        found = set()
        for at, token in enumerate(self.tokens):
            if token in ("unique", "set") and self.tokens[at - 2 : at] in (("length", "("), ("len", "(")):
                found.add("n_distinct")
            elif operation := _OPERATIONS.get(_unquoted(token)):
                found |= {operation, "max"} if token == "clip" else {operation}
            elif re.fullmatch(_NUMBER, token):
                found.add(f"{float(token.rstrip('L').replace('_', '')):g}")
            elif token[0] in "\"'":
                found.add(f"'{_unquoted(token)}")
        return frozenset(found)

    @cached_property
    def assigns(self) -> bool:
        """Whether it is an assignment, as opposed to a call with a named argument."""
        depth = 0
        for token in self.tokens:
            depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            if token == ":=" or (token in _ASSIGNS and not depth):
                return True
        return False

    @property
    def picks_from_groups(self) -> bool:
        """Whether it may give one row's value for each group, as a maximum does. That is still computed."""
        picks = "min", "max", "first", "last", "median"
        return "group_by" in self.choices and not self.choices.isdisjoint(picks)

    def has_effect(self, language: lexer.Language, *effects: Effect) -> bool:
        """Whether it calls a function that, by its name, has one of these effects."""
        names = (token for token in self.tokens if token[0].isalpha())
        return any(not effects_of(name, language).isdisjoint(effects) for name in names)

    @cached_property
    def file_names(self) -> frozenset[str]:
        """The last part of each string that looks like the path of a file."""
        strings = (_unquoted(token) for token in self.tokens if token[0] == '"')
        return frozenset(found[0] for text in strings if (found := _FILE_NAME.search(text)))

    def sets(self, column: str) -> bool:
        return any(name == column for name, _ in self._clauses)

    def fills(self, column: str) -> bool:
        """Whether it sets the column: as an argument, or as in row["x"] =, row.x += or d$x[i] <-."""
        if self.sets(column):
            return True
        sign = next((at for at, token in enumerate(self.tokens) if token in _ASSIGNS), 0)
        target = [_unquoted(token) for token in self.tokens[:sign] if token not in "[]$.+-*/"]
        is_member = self.tokens[1:3] == ("$", column) or (len(target) > 1 and target[-1] == column)
        return is_member and Tokens(self.tokens[: sign + 1]).assigns

    def defines(self, variable: str) -> bool:
        """Whether it is an assignment to the whole of the variable."""
        return len(self.tokens) > 1 and self.tokens[0] == variable and self.tokens[1] in _ASSIGNS

    def only_passes_on(self, variable: str) -> bool:
        """Whether the variable is the whole value of an argument or an assignment."""
        around = zip(self.tokens, self.tokens[1:], (*self.tokens[2:], ","), strict=False)
        return any(
            before in (*_ASSIGNS, ":") and name == variable and after in (",", ")", "}")
            for before, name, after in around
        )

    def about(self, column: str, siblings: frozenset[str]) -> "Tokens":
        """Without the arguments that make the other columns, as in mutate(a = ..., b = ...)."""
        clauses = {name: span for name, span in self._clauses if name == column or name in siblings}
        if column not in clauses:
            return self
        needed = {column}
        for name in reversed(clauses):
            if name in needed:
                needed |= Tokens(self.tokens[slice(*clauses[name])]).names
        dropped = {at for name, span in clauses.items() if name not in needed for at in range(*span)}
        return Tokens(tuple(token for at, token in enumerate(self.tokens) if at not in dropped))

    @cached_property
    def _clauses(self) -> list[tuple[str, tuple[int, int]]]:
        """Each argument that has a name, by `name =`, `"name":` or `.alias("name")`, with its span."""
        clauses = []
        starts: list[tuple[int, bool]] = []  # of each open argument, and whether it is one of a grouping
        for at, token in enumerate(self.tokens):
            if token in (",", ")", "]", "}") and starts:
                start, groups = starts.pop()
                if not groups and (name := _name_of(self.tokens[start:at])):
                    clauses.append((name, (start, at)))
                starts += [(at + 1, groups)] if token == "," else []
            elif token in ("(", "[", "{"):
                starts.append((at + 1, self.tokens[at - 1] in ("group_by", "groupby")))
        return clauses


def _name_of(argument: tuple[str, ...]) -> str | None:
    if len(argument) > 2 and argument[1] in ("=", ":=", ":"):
        return _unquoted(argument[0])
    return _unquoted(argument[-2]) if len(argument) > 4 and argument[-4] == "alias" else None
