"""The cells of an .xlsx file that calamine would misread silently, found in the file's own XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_NEVER_CALCULATED = "holds a formula that was never calculated. Write values, or save it from Excel"
_BEFORE_1900 = "holds a date before 1900, which a workbook cannot. Write it as text, or in another format"


def misread_cells(path: Path, sheet: str, times_of_day: set[str]) -> Iterator[tuple[str, str]]:
    """Each such cell's address, and what is wrong with it. `times_of_day` are the cells that were read so."""
    with ZipFile(path) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        content = archive.read(sheet_part(archive, book, sheet))
    if not (times_of_day or _FORMULA.search(content)):
        return
    # XlsxWriter stores 0 for every formula, and asks for all to be calculated when the file is opened.
    is_stale = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
    for cell in ElementTree.fromstring(content).iterfind(".//{*}c"):
        address, stored = cell.get("r", "?"), cell.findtext("{*}v")
        has_result = stored or (stored == "" and cell.get("t") == "str")
        if cell.find("{*}f") is not None and (is_stale or not has_result):
            yield address, _NEVER_CALCULATED
        elif address in times_of_day and (stored or "").startswith("-"):
            yield address, _BEFORE_1900


def sheet_part(archive: ZipFile, book: ElementTree.Element, sheet: str) -> str:
    """The name within the archive of the sheet's XML."""
    entry = next(one for one in book.iterfind(".//{*}sheet") if one.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"
