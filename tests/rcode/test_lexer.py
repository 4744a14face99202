"""The lexer against R's own parser, and what is read from its tokens."""

import pytest

from rtwin import r
from rtwin.rcode import effects, lexer, source

AWKWARD = r"""
d$`driver's age` <- Sys.Date() # it's "now"
x <- r"--(a )" # b)--"; y <- R'[c:\new]'; z <- 'two
lines\t\x41\101\''
MASS::rlm(y ~ ., d) -> fit; .5e-3 + 0x1FL + 2i + 1L %in% 1:3 |> sum()
"#\u{e9}" %#% `a\`b`; x[[1]]@y <<- \(a, ...) a != ..1 && !b
"""


def test_tokens_are_those_of_rs_parser():
    parsed = r("d <- getParseData(parse(text = code, keep.source = TRUE)); d[d$terminal, ]", code=AWKWARD)
    expected = [
        (line, piece)
        for line, text in zip(parsed["line1"], parsed["text"], strict=True)
        for piece in (["[", "["] if text == "[[" else [text])
    ]
    found = lexer.tokens(AWKWARD)
    assert [(token.line, token.text) for token in found] == expected
    assert all(AWKWARD[token.start : token.end] == token.text for token in found)
    strings = [token for token in found if token.kind == "string"]
    in_r = r("vapply(texts, str2lang, '', USE.NAMES = FALSE)", texts=[token.text for token in strings])
    assert [token.value for token in strings] == list(in_r)


def test_a_quote_in_a_name_or_a_raw_string_hides_nothing():
    assert "Sys.Date" in [call.name for call in lexer.calls(AWKWARD)]
    assert source.packages_named(AWKWARD) == ("MASS",)
    assert lexer.without_comments('r"(#)" # a\n`#` # b') == 'r"(#)" \n`#` '


def test_calls_and_their_arguments():
    outer, inner, method = lexer.calls('readr::read_csv(file = here("a", "b"),\n 2)$f()')
    assert (outer.package, outer.name, inner.name, method.line) == ("readr", "read_csv", "here", 2)
    assert [(one.name, len(one.tokens)) for one in outer.arguments] == [("file", 6), ("", 1)]
    assert (outer.is_method, method.is_method) == (False, True)


def test_python_strings():
    code = 'a = rb"x\\\\y" + f\'{b}\' # "c"\nd = """e"f\n""" + "C:\\new"'
    assert lexer.strings(code, "python") == ["x\\\\y", "{b}", 'e"f\n', "C:\\new"]


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("fwrite", "r", {"write"}),
        ("saveRDS", "r", {"write"}),
        ("read_saved", "r", {"read"}),
        ("DBI::dbConnect", "r", {"database"}),
        ("get", "r", set()),
        ("run", "r", set()),
        ("processx::run", "r", {"command"}),
        ("d.to_csv", "python", {"write"}),
        ("pd.to_datetime", "python", set()),
    ],
)
def test_effects(name, language, expected):
    assert effects.effects_of(name, language) == expected
