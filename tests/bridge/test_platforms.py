"""What Windows and macOS do otherwise, simulated wherever these tests run."""

import ntpath
import os
import sys
from pathlib import Path, PureWindowsPath

import pytest

from rtwin import r, settings
from rtwin.bridge.installation import managed, runtime, supply
from rtwin.bridge.processes import rscript


@pytest.mark.parametrize(("platform", "program"), [("win32", "Rscript.exe"), ("darwin", "Rscript")])
def test_elsewhere_the_engine_is_rscript_even_where_rpy2_is_installed(
    project, monkeypatch, platform, program
):
    project.write("home/library/base/DESCRIPTION", "")
    monkeypatch.setattr(runtime, "find_spec", lambda name: True)
    in_force = settings.load(project.root, r="home", fork=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        [command] = runtime.locate(in_force).commands
    assert command[-2:] == ("rscript", str(project.root / "home" / "bin" / program))


def test_windows_finds_the_libraries_of_this_r_first(monkeypatch):
    monkeypatch.setenv("PATH", "users")
    found = runtime.Runtime(Path("home"), (), (), programs=(Path("dlls"),))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        folders = found.path(Path("layer")).split(os.pathsep)
    assert folders[1:4] == ["dlls", "layer", "users"]


def test_make_gets_the_compilers_variables_which_name_the_sdk_on_macos(monkeypatch):
    if settings.current().r != "managed":
        pytest.skip("this is about the managed R")
    layer = managed.Layer(Path("library"), variables={"SDKROOT": "/sdk"})
    monkeypatch.setattr(managed.ManagedR, "compilers", lambda self: layer)
    assert supply.Supply(settings.current()).answer([supply.COMPILERS])["SDKROOT"] == "/sdk"


def test_a_path_on_another_drive_is_shown_whole(monkeypatch):
    in_force = settings.Settings(PureWindowsPath(r"C:\study"))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", ntpath.relpath)
        shown = in_force.relative(PureWindowsPath(r"D:\data\a.R"))
    assert shown == "D:/data/a.R"


def test_what_rscript_is_told_is_ascii_whatever_the_consoles_code_page():
    path = r"C:\Users\Zoë O'Neil\東京\new"
    spelled = rscript.quoted(path)
    assert spelled.isascii()
    assert r(spelled) == path


def test_a_console_that_is_not_utf_8_changes_nothing(project):
    code = "from rtwin import r; print(ascii(r.options(fork=False)('cat(x); toupper(x)', x='\\xe9\\u6771')))"
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    assert project.python(code, **legacy) == "'\\xc9\\u6771'\n"


def test_an_r_that_claims_cairo_and_lacks_it_still_draws(calls):
    """As CRAN's R for macOS does without XQuartz: it warns, and opens no device."""
    code = """
        real <- grDevices::png
        unlockBinding("png", asNamespace("grDevices"))
        assign("png", envir = asNamespace("grDevices"), function(..., type) {
          if (type == "cairo") warning("failed to load cairo DLL") else real(...)
        })
        plot(1)
    """
    r(code)
    assert (len(calls[0].figures), calls[0].warnings) == (1, ())
