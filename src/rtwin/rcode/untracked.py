"""What an answer may depend on, and no recording can keep track of."""

import re

from rtwin.sandbox import literals

_CALLS = {
    "a database": r"dbConnect|dbPool|odbc\w*Connect\w*|mongo|redisConnect",
    "the network": r"url|download\.file|socketConnection|curl\w*|GET|POST|req_perform",
    "the programs that it ran": (
        r"system2?|shell|pipe|exec_wait|source_python|py_run_file|make\w*[Cc]luster|fread(?=\(\s*cmd\b)"
    ),
    "the clock": r"Sys\.time|Sys\.Date|(date|today|now)(?=\(\))",
    "the machine": r"Sys\.info|detectCores",
    "environment variables that it did not name": r"Sys\.getenv(?=\(\))",
}
_COMMENT_OR_STRING = re.compile(r"""#[^\n]*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL)
_PATTERNS = {what: re.compile(rf"(?<![\w.$])(?:{calls})\s*\(") for what, calls in _CALLS.items()}


def in_code(code: str) -> list[str]:
    bare = _COMMENT_OR_STRING.sub('""', code)
    found = [what for what, pattern in _PATTERNS.items() if pattern.search(bare)]
    if "://" in code and "the network" not in found:
        addresses = (
            one for one in literals.strings(code, "r") if re.match(r"(https?|ftps?|s3)://", one.value)
        )
        found += ["the network"] * any(
            not re.search("cat$|message|labs|print", one.call) for one in addresses
        )
    return found
