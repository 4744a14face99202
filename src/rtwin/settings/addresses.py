"""The addresses of mirrors. Their credentials are used for requests, and never shown or stored."""

import base64
import os
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from rtwin.errors import RtwinError
from rtwin.message import Message, Words

__tracebackhide__ = True

# A password may hold any character, so it runs to the last @. A port or a path before that @ is no password.
_USER = re.compile(r"^((?:\w[\w+.-]*://)?+)(?![\w.-]*(?::\d+)?[/\\]|[A-Za-z]:[/\\])(.+)@", re.DOTALL)
_TOKEN = re.compile(r"^(https?://[^/]+)/t/([^/]+)")  # conda's way to put a token in an address
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_IN_TEXT = re.compile(r"""\b\w[\w+.-]*://[^\s"'<>]+""")


def _public(address: str) -> str:
    return _TOKEN.sub(r"\1", _USER.sub(r"\1", address))


def without_credentials(text: str) -> str:
    """The text, with the credentials taken out of each address in it."""
    return _IN_TEXT.sub(lambda found: _public(found[0]), text)


@dataclass(frozen=True)
class Access:
    """How to reach a mirror."""

    url: str  # fit to show and to store
    url_with_token: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    def scrub(self, text: str) -> str:
        """What a server or a library said, less the credentials."""
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return text


class Address(str):
    """As text, an address less its credentials. So whatever prints, hashes or stores it leaks nothing."""

    given: str

    def __new__(cls, given: str) -> "Address":
        given = getattr(given, "given", given)
        address = super().__new__(cls, _public(given))
        address.given = given
        return address

    def access(self) -> Access:
        """The address put to use. Only now is each ${NAME} in it read from the environment."""
        if unset := [name for name in _VARIABLE.findall(self.given) if name not in os.environ]:
            template = "The address {} needs the environment variable {}. Set it."
            raise RtwinError(Message(template, Words(self), Words(unset[0])))

        def value(variable: re.Match[str]) -> str:
            is_login = "@" in self.given[variable.end() :]
            return quote(os.environ[variable[1]], safe=":") if is_login else os.environ[variable[1]]

        whole = _VARIABLE.sub(value, self.given).rstrip("/")
        url_with_token = _USER.sub(r"\1", whole)
        headers, secrets = {}, []
        if user := _USER.match(whole):
            name, _, password = user[2].partition(":")
            pair = base64.b64encode(f"{unquote(name)}:{unquote(password)}".encode()).decode()
            headers["Authorization"] = f"Basic {pair}"
            secrets += [pair, password or name, unquote(password or name)]
        if token := _TOKEN.match(url_with_token):
            secrets.append(token[2])
        return Access(_public(whole), url_with_token, headers, tuple(filter(None, secrets)))
