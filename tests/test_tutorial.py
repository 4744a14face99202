"""Follow the tutorial: write each file that it shows, run each command, and look for the output it prints."""

import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text()
STEPS = re.findall(r"<!-- (file|edit|run): (.+?) -->\n```\w+\n(.*?)```", TUTORIAL, re.DOTALL)


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    assert len(STEPS) == TUTORIAL.count("```") // 2
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    for kind, argument, text in STEPS:
        if kind == "file":
            (tmp_path / argument).write_text(text)
            continue
        if kind == "edit":
            old, new = (line[1:] for line in text.splitlines())
            (tmp_path / argument).write_text((tmp_path / argument).read_text().replace(old, new))
            continue
        command, *expected = text.splitlines()
        program, *arguments = shlex.split(command.removeprefix("$ "))
        done = subprocess.run(
            [Path(sysconfig.get_path("scripts")) / program, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert f"exit {done.returncode}" == argument, done.stdout + done.stderr
        for line in expected:
            assert line.removesuffix("...").strip() in done.stdout, done.stdout
