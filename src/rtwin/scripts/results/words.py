"""The words of a label, a name or a statement, normalised so that R's and Python's can be compared."""

import re
from collections.abc import Iterable
from functools import lru_cache

from rtwin.rcode import lexer
from rtwin.rcode.lexer import Language

WordSet = frozenset[str]

_WORD = re.compile(r"[^\W\d_]+\d*|\d+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
# Each row is one thing. Its first word stands for the others.
_SYNONYMS = """
sd std stdev stddev deviation
var variance
mean average avg
n nrow len length size count shape nobs
cor corr corrcoef correlation pearsonr
cov covariance
p pvalue pvalues pval
statistic stat tstat tvalues
coef coefs coefficient coefficients params estimate estimates slope
se bse stderr
r2 rsquared rsq squared
resid residual residuals
fitted fittedvalues
predict pred prediction predictions predicted
quantile percentile
sum total
min minimum
max maximum
lower lo low lwr
upper hi high upr
table crosstab counts
ttest t
chisq chi2
lm ols
intercept const constant
confint ci conf
unique nunique distinct
"""
_STANDS_FOR = {word: row.split()[0] for row in _SYNONYMS.strip().splitlines() for word in row.split()}
_DISTRIBUTION = re.compile(r"^([pqd])(norm|t|chisq|f|binom|pois|beta|gamma)$")
_AS_IN_SCIPY = {"p": "cdf", "q": "ppf", "d": "pdf"}
# These say nothing of what a value is.
_FILLER = {"the", "of", "is", "are", "was", "for", "in", "and", "with", "to", "value", "values"}
_FILLER_IN_CODE = """
print cat message paste paste0 sprintf format round signif writelines glue display np pd numpy pandas stats
scipy sm smf str float c true false na rm as iloc loc item
"""


def text_words(text: str) -> tuple[str, ...]:
    """Every word and whole number, in lower case."""
    return tuple(word.casefold() for word in _WORD.findall(text))


@lru_cache(maxsize=16384)
def words_of(text: str) -> WordSet:
    words = (_STANDS_FOR.get(word, word) for word in text_words(_CAMEL_HUMP.sub(" ", text)))
    return frozenset(words) - _FILLER


@lru_cache(maxsize=4096)
def names_in(code: str, language: Language) -> tuple[str, ...]:
    """The names that the code mentions, those inside the braces of an f-string or of glue() too."""
    found = []
    for token in lexer.code_tokens(code, language):
        if token.kind == "name":
            found.append(token.value)
        elif token.kind == "string":
            for inside in re.findall(r"\{([^{}:!]+)", token.value):
                found += names_in(inside, language)
    return tuple(found)


@lru_cache(maxsize=4096)
def code_words(code: str, language: Language) -> WordSet:
    """The words of the names in the code, and of strings that are one name, as a column's is."""
    quoted = (text for text in lexer.strings(code, language) if text.isidentifier())
    names = (
        _DISTRIBUTION.sub(lambda found: f"{found[2]} {_AS_IN_SCIPY[found[1]]}", name)
        for name in names_in(code, language)
    )
    # A constant such as 0.975 says much. 0 and 1 are everywhere, and 2 is as often a number of digits.
    numbers = (
        token.text.lstrip("0") for token in lexer.code_tokens(code, language) if token.kind == "number"
    )
    words = words_of(" ".join((*names, *quoted))).difference(_FILLER_IN_CODE.split())
    return words | (set(numbers) - {"", "1", "2"})


def similarity(one: Iterable[str], other: Iterable[str]) -> float:
    """From 0 for no word in common to 1 for the same words (Dice's coefficient)."""
    one, other = frozenset(one), frozenset(other)
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def bare_label(label: str) -> str:
    """Only the letters and digits, in lower case: "(Intercept)" is like "Intercept"."""
    return re.sub(r"[\W_]", "", label).casefold()
