import re
from dataclasses import fields
from pathlib import Path

import pytest

from rtwin import RtwinError, r, settings
from rtwin.cli import main


def test_the_file_then_the_environment_then_options(project, monkeypatch):
    project.write(
        "pyproject.toml", '[tool.rtwin]\nmode = "record"\ntime-zone = "Asia/Tokyo"\nr-packages = ["lme4"]\n'
    )
    monkeypatch.delenv("RTWIN_MODE", raising=False)
    found = settings.load(project.root)
    assert (found.mode, found.time_zone, found.r_packages) == ("record", "Asia/Tokyo", ("lme4",))
    monkeypatch.setenv("RTWIN_MODE", "replay")
    monkeypatch.setenv("RTWIN_R", "system")
    monkeypatch.setenv("RTWIN_CACHE", "here")
    found = settings.load(project.root, mode=None)
    assert (found.mode, found.r, found.cache) == ("replay", "system", Path("here").absolute())
    assert settings.load(project.root, mode="live").mode == "live"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("r-package = []", "there is no setting 'r-package'. The settings are cache, channel"),
        ("root = '.'", "there is no setting 'root'"),
        ("mode = 'replya'", 'mode must be "live", "record", "replay" or "auto", not \'replya\''),
        ("confidential = 'false'", "confidential must be true or false"),
        ("r-packages = 'lme4'", "r-packages must be a list"),
        ("r-packages = ['a; b']", "r-packages must be a list"),
        ("r-version = 4.1", "r-version must be a version of R from 3.6 on, in quotes"),
        ("r-version = '3.5'", "r-version must be"),
        ("r-date = '1 June 2024'", "r-date must be a day"),
        ("r-skip = ['a>1']", "r-skip must be a list"),
        ("timeout = 0", "timeout must be a number of seconds above 0"),
        ("timeout = nan", "timeout must be"),
        ("threads = true", "threads must be a whole number"),
        ("time-zone = 'Paris'", "time-zone must be a time zone"),
        ("time-zone = 1", "time-zone must be a time zone"),
        ("collation = 'english'", "collation must be"),
        ("encoding = 'klingon'", "encoding must be"),
        ("mode = ", "Cannot read the settings"),
    ],
)
def test_a_bad_setting_is_named(project, line, message):
    project.write("pyproject.toml", f"[tool.rtwin]\n{line}\n")
    with pytest.raises(RtwinError, match=re.escape(message)) as raised:
        settings.load(project.root)
    assert "pyproject.toml" in str(raised.value)


def test_options_are_checked_at_once_and_leave_r_as_it_was():
    with pytest.raises(RtwinError, match=r"r\.options\(\): there is no setting 'timout'.*time_zone, timeout"):
        r.options(timout=1)
    hurried = r.options(timeout=1e-6)
    assert hurried.options(timeout=60)("1") == r("1") == 1


def test_held_settings_outlast_a_change_of_folder(project, monkeypatch):
    settings.activate(None)
    monkeypatch.chdir(project.root)
    with settings.held():
        monkeypatch.chdir(project.root.parent)
        assert settings.current().root == project.root
    assert settings.current().root == project.root.parent


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "settings.md").read_text("utf-8")
    names = {field.name.replace("_", "-") for field in fields(settings.Settings)} - {
        "root",
        "stated",
        "pairs",
    }
    assert {name for name in names if f"| `{name}` |" not in manual} == set()


def test_what_every_pytest_run_imports_is_light(project):
    code = """
        import sys
        import rtwin.bridge.installation.installer, rtwin.bridge.recordings, rtwin.bridge.installation.runtime
        import rtwin.doctor, rtwin.results.journal
        print({"numpy", "pandas", "pyarrow", "rattler", "rpy2"} & sys.modules.keys())
    """
    assert project.python(code) == "set()\n"


def test_the_doctor_names_what_is_in_use(capsys):
    assert main(["doctor"]) == 0
    assert re.search(
        r"(?s)\nR +4\.\d\.\d, .*\nengine +(rpy2 3|Rscript).*\nguard .*Ready", capsys.readouterr().out
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"r": "/no/such/R"}, "is not an R home"),
        ({"r_libs": (Path("absent"),)}, "r-libs names"),
        ({"mode": "replay"}, "nothing to replay"),
    ],
)
def test_the_doctor_gives_the_fix(project, capsys, changes, message):
    project.set(**changes)
    assert main(["doctor"]) == 2
    assert message in capsys.readouterr().out


def test_the_users_own_r_must_be_there(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("R_HOME", raising=False)
    with pytest.raises(RtwinError, match="no R is on PATH"):
        r.options(r="system")("1")


def test_an_r_that_does_not_start_is_an_error_with_its_output(project):
    project.write("home/library/base/DESCRIPTION", "")
    for name in ("R", "Rscript"):
        project.write(f"home/bin/{name}", "#!/bin/sh\necho 'libR.so is missing'\n").chmod(0o755)
    with pytest.raises(RtwinError, match=r"(?s)did not start.*libR\.so is missing"):
        r.options(r="home")("1")
