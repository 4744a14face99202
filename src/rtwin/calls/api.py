"""`r` and `dataset`: the bridge, put together with the model families."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rtwin import models, settings
from rtwin.bridge.answers import Entry, answer
from rtwin.bridge.codec.variables import Variables
from rtwin.bridge.request import Request
from rtwin.calls.conversion import ask, to_nodes, variables_of
from rtwin.calls.conversion import to_python as to_python
from rtwin.errors import RtwinError
from rtwin.rcode import documents, source
from rtwin.rcode.text import checked_code
from rtwin.sandbox import layout, literals
from rtwin.sandbox.commands import Command
from rtwin.sandbox.layout import Layout
from rtwin.settings import Settings

__tracebackhide__ = True

StrPath = str | os.PathLike[str]
_R_FILES = Path(__file__).parents[1] / "bridge" / "R"


@dataclass(frozen=True)
class R:
    """Runs R code, each call in a clean R."""

    _overrides: Mapping[str, Any] = field(default_factory=dict)
    _cwd: StrPath | None = None
    _workdir: StrPath | None = None
    _settings: Settings | None = None  # in place of those in force

    def __call__(self, code: str, /, **inputs: Any) -> Any:
        """The value of the code's last expression. `inputs` become R variables.

        It runs in an empty folder, or in a scratch copy of the `cwd` option.
        """
        with Entry("code", str(code)) as entry:
            request = self._request("code", checked_code(code, "The code"), inputs)
            return ask(request, entry).value("result")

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
            request = self._script_request(path, cwd, {} if inputs is None else inputs, entry, until, skip)
            if then is not None:
                entry.note(then=str(then))
                request = replace(request, then=checked_code(then, "then"))
            names = None if keep is None else tuple({keep} if isinstance(keep, str) else {*keep})
            if not all(isinstance(name, str) for name in names or ()):
                raise RtwinError("keep must be a list of the names of R variables.")
            return variables_of(replace(request, keep=names and tuple(sorted(names))), entry)

    def options(self, *, cwd: StrPath | None = None, workdir: StrPath | None = None, **changes: Any) -> "R":
        """Another `r` with these settings, such as `timeout=60` or `time_zone="Europe/Paris"`.

        `cwd` is the folder that is copied for R to run in, and `workdir` the folder within it where R starts.
        """
        Settings(Path()).changed("r.options()", changes)
        return R({**self._overrides, **changes}, cwd or self._cwd, workdir or self._workdir)

    def __repr__(self) -> str:
        return "<rtwin.r>"

    def _request(
        self, kind: str, code: str, inputs: Mapping[str, Any], cwd: StrPath | None = None
    ) -> Request:
        in_force = (self._settings or settings.current()).changed("r.options()", self._overrides)
        cwd = cwd or self._cwd
        folder = in_force.locate(cwd) if cwd else None
        workdir = Path(os.path.normpath(self._workdir or "."))
        if workdir.parts and (
            workdir.anchor or ".." in workdir.parts or not (folder and (folder / workdir).is_dir())
        ):
            raise RtwinError(f"workdir must be a folder within cwd, and relative to it; {workdir} is not.")
        return Request(
            in_force,
            kind,
            code,
            inputs=to_nodes(in_force, inputs),
            cwd=folder,
            workdir=workdir.as_posix(),
            own_r={
                name.replace("_", "-"): str(getattr(in_force, name))
                for name in ("r_version", "r_date")
                if name in self._overrides
            },
            layout=Layout(folder, folder / workdir) if folder else None,
            tidiers=models.tidiers(),
        )

    def _script_request(
        self,
        path: StrPath,
        cwd: StrPath | None,
        inputs: Mapping[str, Any],
        entry: Entry,
        until: str | None,
        skip: Iterable[str],
    ) -> Request:
        in_force = settings.current()
        script = in_force.locate(path)
        entry.note(script=in_force.relative(script))
        request = replace(
            self._request("script", "", inputs, cwd or self._cwd or script.parent), script=script
        )
        document = documents.read(script, request.settings, until, skip)
        code = document.r_text(script) if document else documents.r_text(script, request.settings)
        request = replace(request, code=code, document=document)
        entry.note(code=document.files[script] if document else code)
        assert request.cwd
        if not (cwd or self._cwd or self._workdir):
            return replace(request, layout=layout.of(script, code, request.settings))
        # From the top of the copy `../` leads nowhere, so such a script was written for its own folder.
        if self._workdir is None and source.climbs(request.code) and script.is_relative_to(request.cwd):
            workdir = script.parent.relative_to(request.cwd).as_posix()
            return replace(request, workdir=workdir, layout=Layout(request.cwd, script.parent))
        return request


r = R()


def dataset(name: str, package: str | None = None) -> Any:
    """One of R's data sets as a DataFrame. The few that have no rows, such as ability.cov, come as a dict."""
    with Entry("dataset", f"{package}::{name}" if package else str(name)) as entry:
        if not isinstance(name, str) or not isinstance(package, str | None):
            raise RtwinError('dataset() takes names, as in dataset("Boston", package="MASS").')
        code = (_R_FILES / "dataset.R").read_text("utf-8")
        request = r._request("dataset", code, {"name": name, "package": package or "datasets"})
        return to_python(request.settings, answer(replace(request, title=entry.call.code), entry).value, name)


def read_saved(path: Path) -> Any:
    """The value in an .rds file, or the variables in an .RData file.

    The file goes to R by value, so its recording holds no path, and is missed once the file changes.
    """
    is_single = path.suffix.lower() == ".rds"
    reader = "readRDS(.file)" if is_single else "invisible(load(.file))"
    code = f".file <- tempfile()\nwriteBin(.content, .file)\n{reader}"
    with Entry("code", f"{'readRDS' if is_single else 'load'}({path.name!r})") as entry:
        try:
            request = r._request("code", code, {".content": path.read_bytes()})
        except OSError as error:
            raise RtwinError(f"Cannot read {path}: {error.strerror}.") from None
        request = replace(request, title=entry.call.code)
        if is_single:
            return to_python(request.settings, answer(request, entry).value, path.stem)
        return variables_of(replace(request, keep=None), entry)


def run_own(runner: R, title: str, code: str, inputs: Mapping[str, Any]) -> Variables:
    """The variables that rtwin's own code leaves. `title` stands for the code in reports and recordings."""
    with Entry("code", title) as entry:
        return variables_of(replace(runner._request("code", code, inputs), title=title, keep=None), entry)


def code_request(runner: R, code: str, inputs: Mapping[str, Any]) -> Request:
    """The request that `runner(code, **inputs)` would make. Nothing runs, and the journal is not told."""
    return runner._request("code", checked_code(code, "The code"), inputs)


def script_request(
    path: StrPath, cwd: StrPath | None = None, until: str | None = None, skip: Iterable[str] = ()
) -> Request:
    """The request that `r.script` would make. Nothing runs, and the journal is not told."""
    return r._script_request(path, cwd, {}, Entry("script", ""), until, skip)


def command_request(command: Command, cwd: Path | None, in_force: Settings, *, is_alone: bool) -> Request:
    """The request for one command of R's side. It starts in `cwd`.

    A script that `is_alone` was named without a command line, and starts where `r.script` would start it.
    """
    runner = R(_settings=in_force, _workdir=None if is_alone else ".")
    if command.script:
        request = runner._script_request(
            command.script, cwd, {}, Entry("script", ""), command.until, command.skip
        )
    elif command.kind == "code":
        request = runner._request("code", checked_code(command.target, "The code"), {}, cwd)
    else:
        run = f"(if (.Platform$OS.type == 'windows') shell else system)({literals.quoted(command.text)})"
        request = runner._request("code", f"quit(status = {run})", {}, cwd)
    return replace(request, command=command)
