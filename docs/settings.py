"""Write the table at the end of settings.md from the fields of `Settings`."""

import dataclasses
import json
from pathlib import Path

from rtwin.settings import Settings

PAGE = Path(__file__).with_suffix(".md")
HEAD = "| Setting | Default | Meaning |\n|---|---|---|\n"


def page() -> str:
    settings = [field for field in dataclasses.fields(Settings) if "meaning" in field.metadata]
    return PAGE.read_text("utf-8").partition(HEAD)[0] + HEAD + "".join(map(row, settings))


def row(field: dataclasses.Field) -> str:
    default = "" if field.default in (None, ()) else f"`{json.dumps(field.default, default=Path.as_posix)}`"
    return f"| `{field.name.replace('_', '-')}` | {default} | {field.metadata['meaning']} |\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
