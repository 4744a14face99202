"""What the values alone show of a difference. A wrong hint is worse than none.

Each needs a signature that chance cannot give. None advises an option: that is what proposals are for.
"""

# The last registered is tried first, so the modules go from those that describe to those that name a cause.
# isort: off
from rtwin.diagnose.hints import draws, precision, layout, scale, terms, missing  # noqa: F401
from rtwin.diagnose.hints.evidence import Evidence
from rtwin.diagnose.hints.registry import first_hint, register_hint
from rtwin.results.comparison import Hint

__all__ = ["Evidence", "Hint", "first_hint", "register_hint"]
