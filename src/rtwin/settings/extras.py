"""The libraries that only some features need, and the extra of rtwin that installs each."""

from importlib import import_module
from types import ModuleType

from rtwin.errors import RtwinError
from rtwin.message import Message, Words

_EXTRAS = {
    "duckdb": "duckdb",
    "hypothesis": "hypothesis",
    "matplotlib": "matplotlib",
    "mlxtend": "catalogue",
    "numba": "numba",
    "sklearn": "scikit-learn",
    "statsmodels": "statsmodels",
    "tensorly": "catalogue",
    "xdist": "xdist",
}


class MissingExtra(RtwinError, ImportError):
    """A feature was used without its library."""


def need(module: str) -> ModuleType:
    """The module, such as "matplotlib.pyplot". If its library is absent, the error names the extra."""
    library = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != library:
            raise
        template = (
            'This needs {}, which is not installed. Install rtwin with its extra: pip install "rtwin[{}]"'
        )
        raise MissingExtra(Message(template, Words(library), Words(_EXTRAS[library]))) from None
