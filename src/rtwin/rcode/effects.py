"""The one table of what a call does outside the program, by the function's name, for R and for Python.

A name is only evidence. The sandbox sees what really happens; this table is for what must be known before
the code runs, or that the sandbox cannot see.

In an entry, `*` stands for any text, and an entry with one matches in any letter case. `package::name` says
where a function is defined, for R code that replaces it there. It matches a call of `name` too.
"""

import re
from functools import cache, lru_cache
from typing import Literal

from rtwin.rcode.lexer import Language

Effect = Literal["read", "write", "print", "database", "network", "command", "clock", "machine"]

CONNECTING: tuple[Effect, ...] = ("database", "network", "command")

_TABLE: dict[Effect, dict[Language, str]] = {
    "read": {
        "r": "*read* *load* *source* *import* scan dget",
        "python": "*read* *load* *import* scan_* genfromtxt fromfile",
    },
    "write": {
        "r": """*write* *save* *export* sink dput dump file.copy dir.create dir_create
                png pdf jpeg tiff svg bmp""",
        "python": """*write* *save* *export* sink_* dump tofile copyfile copy2 mkdir makedirs
                     to_csv to_excel to_feather to_hdf to_html to_json to_latex to_markdown to_netcdf to_orc
                     to_parquet to_pickle to_sql to_stata to_string to_xml to_file""",
    },
    # These write to a file if they are given one.
    "print": {"r": "cat print capture.output", "python": "print"},
    "database": {
        "r": "dbConnect dbPool odbc*Connect* mongo redisConnect hiredis spark_connect",
        "python": "connect create_engine MongoClient",
    },
    "network": {
        "r": """base::url base::socketConnection base::serverSocket base::curlGetHeaders
                utils::download.file utils::make.socket utils::browseURL utils::nsl
                curl::curl curl::new_handle curl::curl_fetch_memory curl::curl_fetch_disk curl::curl_download
                curl::multi_run curl::nslookup
                GET POST req_perform getURL postForm ssh_connect sendmail smtp_send s3_bucket h2o.init""",
        "python": "urlopen urlretrieve create_connection",
    },
    "command": {
        "r": """base::system base::system2 base::shell base::shell.exec base::pipe base::fifo
                processx::run processx::process_initialize
                sys::exec_wait sys::exec_background sys::exec_internal
                source_python py_run_file py_run_string .jinit make*Cluster""",
        "python": "system popen Popen check_call check_output",
    },
    "clock": {
        "r": "base::Sys.time base::Sys.Date base::date lubridate::today lubridate::now",
        "python": "now utcnow today time",
    },
    "machine": {"r": "base::Sys.info parallel::detectCores", "python": "cpu_count gethostname uname"},
}
# Too common a name to say anything by itself. Such a call counts only as `package::name`.
_ONLY_WITH_PACKAGE = {"processx::run"}
# read_saved() and import_export() read.
_NOT_WRITING = "(?!(?i:read|load|import))"


@lru_cache(maxsize=4096)
def effects_of(name: str, language: Language = "r") -> frozenset[Effect]:
    """What a function may do. Its name may follow a package or an object, as in `d.to_csv`."""
    if name in _ONLY_WITH_PACKAGE:
        return frozenset(effect for effect, row in _TABLE.items() if name in row[language].split())
    name = name.rpartition("::" if language == "r" else ".")[2]
    return frozenset(effect for effect in _TABLE if re.match(pattern(effect, language=language), name))


@cache
def pattern(*effects: Effect, language: Language = "r") -> str:
    """A regular expression for the names with any of these effects. R can use it too, with `perl = TRUE`."""
    rows = []
    for effect in effects:
        entries = (entry for entry in _TABLE[effect][language].split() if entry not in _ONLY_WITH_PACKAGE)
        names = "|".join(_as_regex(entry.rpartition("::")[2]) for entry in entries)
        rows.append(f"{_NOT_WRITING}(?:{names})" if effect == "write" else names)
    return f"^(?:{'|'.join(rows)})$"


def r_functions(*effects: Effect) -> dict[str, list[str]]:
    """The functions with these effects whose package is known, by package."""
    found: dict[str, list[str]] = {}
    for entry in (entry for effect in effects for entry in _TABLE[effect]["r"].split()):
        package, _, name = entry.rpartition("::")
        if package:
            found.setdefault(package, []).append(name)
    return found


def _as_regex(name: str) -> str:
    if "*" not in name:
        return re.escape(name)
    return f"(?i:{'.*'.join(map(re.escape, name.split('*')))})"
