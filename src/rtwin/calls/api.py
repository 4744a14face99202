"""`r` and `dataset`: the bridge, put together with the model families."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rtwin import settings
from rtwin.bridge.answers import Entry, answer
from rtwin.bridge.codec.variables import Variables
from rtwin.bridge.request import Request
from rtwin.calls.conversion import ask, variables_of
from rtwin.calls.conversion import to_python as to_python
from rtwin.calls.requests import Requests, StrPath
from rtwin.errors import RtwinError
from rtwin.message import Message, Name, Words
from rtwin.rcode.text import checked_code
from rtwin.settings import Settings

__tracebackhide__ = True

_R_FILES = Path(__file__).parents[1] / "bridge" / "R"


@dataclass(frozen=True)
class R:
    """Runs R code, each call in a clean R."""

    _requests: Requests = field(default_factory=Requests)

    def __call__(self, code: str, /, **inputs: Any) -> Any:
        """The value of the code's last expression. `inputs` become R variables.

        It runs in an empty folder, or in a scratch copy of the `cwd` option.
        """
        with Entry("code", str(code)) as entry:
            return ask(code_request(self, code, inputs), entry).value("result")

    def script(
        self,
        path: StrPath,
        *,
        inputs: Mapping[str, Any] | None = None,
        then: str | None = None,
        keep: Iterable[str] | None = None,
        cwd: StrPath | None = None,
        until: str | None = None,
        skip: Iterable[str] = (),
    ) -> Variables:
        """The variables that a script leaves. It runs in a scratch copy of `cwd`, by default its project.

        `then` is R code run after it in the same R, and `keep` names the variables wanted. Of an .Rmd or .qmd
        file, the R chunks run up to and including the one labelled `until`, but for those in `skip`.
        """
        with Entry("script", "") as entry:
            in_force = settings.current()
            script = in_force.locate(path)
            entry.note(script=in_force.relative(script))
            requests = replace(self._requests, cwd=cwd or self._requests.cwd)
            request = requests.for_script(script, {} if inputs is None else inputs, until, skip)
            entry.note(code=request.source)
            if then is not None:
                entry.note(then=str(then))
                request = replace(request, then=checked_code(then, "then"))
            names = None if keep is None else tuple({keep} if isinstance(keep, str) else {*keep})
            if not all(isinstance(name, str) for name in names or ()):
                raise RtwinError(Message("keep must be a list of the names of R variables."))
            return variables_of(replace(request, keep=names and tuple(sorted(names))), entry)

    def options(self, *, cwd: StrPath | None = None, workdir: StrPath | None = None, **changes: Any) -> "R":
        """Another `r` with these settings, such as `timeout=60` or `time_zone="Europe/Paris"`.

        `cwd` is the folder that is copied for R to run in, and `workdir` the folder within it where R starts.
        """
        Settings(Path()).changed("r.options()", changes)
        old = self._requests
        return R(Requests({**old.changes, **changes}, cwd or old.cwd, workdir or old.workdir))

    def __repr__(self) -> str:
        return "<rtwin.r>"


r = R()


def dataset(name: str, package: str | None = None) -> Any:
    """One of R's data sets as a DataFrame. The few that have no rows, such as ability.cov, come as a dict."""
    with Entry("dataset", f"{package}::{name}" if package else str(name)) as entry:
        if not isinstance(name, str) or not isinstance(package, str | None):
            raise RtwinError(Message('dataset() takes names, as in dataset("Boston", package="MASS").'))
        code = (_R_FILES / "dataset.R").read_text("utf-8")
        request = Requests().for_code(code, {"name": name, "package": package or "datasets"})
        request = replace(request, kind="dataset", title=entry.call.code)
        return to_python(request.settings, answer(request, entry).value, name)


def read_saved(path: Path) -> Any:
    """The value in an .rds file, or the variables in an .RData file.

    The file goes to R by value, so its recording holds no path, and is missed once the file changes.
    """
    is_single = path.suffix.lower() == ".rds"
    reader = "readRDS(.file)" if is_single else "invisible(load(.file))"
    code = f".file <- tempfile()\nwriteBin(.content, .file)\n{reader}"
    with Entry("code", f"{'readRDS' if is_single else 'load'}({path.name!r})") as entry:
        try:
            request = Requests().for_code(code, {".content": path.read_bytes()})
        except OSError as error:
            raise RtwinError(Message("Cannot read {}: {}.", Name(path), Words(str(error.strerror)))) from None
        request = replace(request, title=entry.call.code)
        if is_single:
            return to_python(request.settings, answer(request, entry).value, path.stem)
        return variables_of(replace(request, keep=None), entry)


def run_own(runner: R, title: str, code: str, inputs: Mapping[str, Any]) -> Variables:
    """The variables that rtwin's own code leaves. `title` stands for the code in reports and recordings."""
    with Entry("code", title) as entry:
        return variables_of(replace(runner._requests.for_code(code, inputs), title=title, keep=None), entry)


def code_request(runner: R, code: str, inputs: Mapping[str, Any]) -> Request:
    """The request that `runner(code, **inputs)` would make. Nothing runs, and the journal is not told."""
    return runner._requests.for_code(checked_code(code, "The code"), inputs)
