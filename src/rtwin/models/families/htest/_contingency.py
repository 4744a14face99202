"""Why chi2_contingency's statistic is not R's, where R's own table shows it."""

import numpy as np

from rtwin.message import Message, Words
from rtwin.models import Sheet, floats
from rtwin.models.kit.sheet import Floats

_SAME = 1e-9  # relative, between two ways of computing one statistic


def hint_at_chi_squared(sheet: Sheet, in_python: float) -> None:
    """Name the options of scipy's that give Python's statistic on R's table, if they are not R's."""
    in_r = sheet.in_r
    if in_r.details.get("observed") is None or "statistic" not in in_r:
        return
    observed, expected = floats(in_r.details["observed"]), floats(in_r["expected"])
    r_corrects = "continuity correction" in in_r.get("test", "")
    for is_g_test in (False, True):
        for corrects in (r_corrects, not r_corrects):
            if np.isclose(_statistic(observed, expected, is_g_test, corrects), in_python, _SAME, 0):
                _hint(sheet, is_g_test, None if corrects == r_corrects else r_corrects)
                return


def _statistic(observed: Floats, expected: Floats, is_g_test: bool, corrects: bool) -> float:
    from scipy import special

    if corrects and observed.shape == (2, 2):
        observed = observed - np.clip(observed - expected, -0.5, 0.5)
    each = 2 * special.rel_entr(observed, expected) if is_g_test else (observed - expected) ** 2 / expected
    return float(each.sum())


def _hint(sheet: Sheet, is_g_test: bool, correction: bool | None) -> None:
    """`correction` is the value that Python should pass, if it passed the other."""
    if is_g_test:
        text = Message("Python's is a G-test, and R's is Pearson's; leave out lambda_")
        if correction is not None:
            text = Message("{}, and pass correction={}", text, Words(str(correction)))
        sheet.hint("statistic", "g_test", text)
    elif correction:
        sheet.hint(
            "statistic", "yates", Message("R applied Yates' continuity correction; pass correction=True")
        )
    elif correction is not None:
        template = "R did not apply Yates' continuity correction; pass correction=False"
        sheet.hint("statistic", "yates", Message(template))
