"""What the ports take from libraries that may be absent, or of an older release."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_EXTRAS = {"sklearn": "scikit-learn", "joblib": "scikit-learn", "matplotlib": "matplotlib"}


@contextmanager
def naming_the_extra(feature: str) -> Iterator[None]:
    """An import that fails in the block, because a library is missing, says which extra installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        extra = _EXTRAS.get((error.name or "").partition(".")[0])
        if extra is None:
            raise
        raise ImportError(f'{feature} needs {extra}: pip install "rtwin[{extra}]"') from None


def validate_data(estimator: Any, X: Any, **options: Any) -> Any:
    """scikit-learn's function of that name. Before 1.6 it was a method, and two keywords differed."""
    from sklearn.utils import validation

    if hasattr(validation, "validate_data"):
        return validation.validate_data(estimator, X, **options)
    options["cast_to_ndarray"] = not options.pop("skip_check_array", False)
    options["force_all_finite"] = options.pop("ensure_all_finite", True)
    return estimator._validate_data(X, **options)
