"""The installer, against a small channel that these tests build and serve themselves."""

import asyncio
import base64
import contextlib
import hashlib
import io
import json
import pickle
import socket
import tarfile
import threading
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from rattler import Subdir

from rtwin import RtwinError, progress, r, settings
from rtwin.bridge.installation import cache, choice, managed, supply
from rtwin.settings.addresses import Address, without_credentials

SECRET = "madeup123"
# Name, version, year of the build, and what it depends on.
BUILDS = [
    ("r-base", "4.4.1", 2024, ["gcc_impl"]),
    ("r-base", "4.5.0", 2025, ["gcc_impl"]),
    ("r-base", "4.5.9", 2099, ["gcc_impl"]),
    ("r-recommended", "4.4", 2024, ["r-base 4.4.*"]),
    ("r-recommended", "4.5.0", 2025, ["r-base 4.5.*"]),
    ("r-recommended", "4.5.1", 2025, ["r-base 4.5.*"]),
    ("gcc_impl", "1.0", 2020, []),
    ("r-shared", "1.0", 2020, ["r-base"]),
    ("r-shared", "2.0", 2025, ["r-base"]),
    ("r-new", "1.0", 2020, ["r-shared"]),
    ("r-old", "1.0", 2020, ["r-shared <2"]),
    ("r-fussy", "1.0", 2020, ["r-recommended 4.5.0"]),
]


@pytest.fixture(autouse=True)
def captured(monkeypatch):
    monkeypatch.setattr(progress, "uncaptured", contextlib.nullcontext)


def build_channel(folder):
    records = {}
    (folder / "noarch").mkdir(parents=True)
    for name, version, year, depends in BUILDS:
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": depends}
        index |= {"subdir": "noarch", "timestamp": int(datetime(year, 1, 1, tzinfo=UTC).timestamp() * 1000)}
        files = {f"share/{name}": version}
        if name == "r-shared":
            files["etc/conda/activate.d/shared.sh"] = 'export SHARED_DATA="$CONDA_PREFIX/share"'
            files["etc/conda/activate.d/shared.bat"] = "@set SHARED_DATA=%CONDA_PREFIX%\\share"
        paths = {"paths_version": 1, "paths": [{"_path": path, "path_type": "hardlink"} for path in files]}
        files |= {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths)}
        package = folder / "noarch" / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(package, "w:bz2") as archive:
            for path, content in files.items():
                member = tarfile.TarInfo(path)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content.encode()))
        records[package.name] = index | {"sha256": hashlib.sha256(package.read_bytes()).hexdigest()}
    for subdir, packages in {"noarch": records, str(Subdir.current()): {}}.items():
        (folder / subdir).mkdir(exist_ok=True)
        (folder / subdir / "repodata.json").write_text(
            json.dumps({"info": {"subdir": subdir}, "packages": packages})
        )


@pytest.fixture
def local(project):
    """Settings for a channel in a folder."""
    build_channel(project.root / "channel")
    return partial(settings.load, project.root, channel="./channel", cache="cache")


@pytest.fixture
def mirror(tmp_path):
    """A channel on this machine. It holds back its packages until `release` is set, and may need a login."""
    build_channel(tmp_path / "served" / "channel")
    login = "Basic " + base64.b64encode(f"user:{SECRET}".encode()).decode()

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            is_known = self.headers["Authorization"] == login or self.path.startswith(f"/t/{SECRET}/")
            self.path = self.path.removeprefix(f"/t/{SECRET}")
            if server.is_private and not is_known:
                return self.send_error(401)
            if self.path.endswith(".tar.bz2"):
                server.asked.set()
                server.release.wait(120)
            return super().send_head()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "served")) as server:
        server.asked, server.release, server.is_private = threading.Event(), threading.Event(), False
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/channel"
        server.handle_error = lambda *arguments: None  # A client that is killed breaks its pipe.
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


def contents(layer):
    """The packages in a layer, with their versions."""
    return {file.name: file.read_text() for file in (layer.library.parents[2] / "share").iterdir()}


def start_install(project, mirror):
    code = """
        from rtwin import settings
        from rtwin.bridge.installation import managed
        print("starting", flush=True)
        r = managed.choose(settings.current())
        r.install()
        print((r.prefix / "share/r-base").read_text())
    """
    return project.start_python(code, RTWIN_CHANNEL=mirror.url, RTWIN_CACHE="cache")


def test_two_processes_at_once_install_once(project, mirror):
    both = [start_install(project, mirror) for _ in range(2)]
    assert [process.stdout.readline() for process in both] == ["starting\n"] * 2
    assert mirror.asked.wait(120)
    mirror.release.set()
    outputs = [process.communicate(timeout=120) for process in both]
    assert [out for out, _ in outputs] == ["4.5.0\n"] * 2
    assert sum(err.count("installing R") for _, err in outputs) == 1


def test_an_install_cut_short_is_done_afresh(project, mirror):
    first = start_install(project, mirror)
    assert mirror.asked.wait(120)
    first.kill()
    first.communicate()
    chosen = managed.choose(settings.load(project.root, channel=mirror.url, cache="cache"))
    project.write(chosen.prefix / "share" / "half", "")
    assert not cache.is_complete(chosen.prefix)
    mirror.release.set()
    assert contents(chosen.install()) == {"r-base": "4.5.0", "r-recommended": "4.5.1"}


def test_r_comes_without_compilers_even_in_an_event_loop_and_then_needs_no_channel(project, local):
    async def as_in_a_notebook():
        return managed.choose(local()).install()

    installed = asyncio.run(as_in_a_notebook())
    assert contents(installed) == {
        "r-base": "4.5.0",
        "r-recommended": "4.5.1",
    }  # 4.5.9 is past the default date
    assert "gcc_impl" in contents(managed.choose(local()).compilers())
    (project.root / "channel").rename(project.root / "gone")
    assert managed.choose(local()).install() == installed


def test_r_date_and_r_version_choose_r(local):
    assert managed.choose(local(r_date="2024-06-01")).version == "4.4.1"
    with pytest.raises(RtwinError, match=r"(?s)had no such R .* on 2024-06-01.*Change r-version or r-date"):
        managed.choose(local(r_date="2024-06-01", r_version="4.5"))


def test_packages_come_in_layers_that_depend_on_nothing_installed_earlier(project, local):
    chosen = managed.choose(local())
    [old], lacking = chosen.layers(["old", "misspelt"], [])
    [new], _ = chosen.layers(["new", "shared"], [])
    assert (contents(old), list(lacking)) == ({"r-old": "1.0", "r-shared": "1.0"}, ["misspelt"])
    assert contents(new) == {"r-new": "1.0", "r-shared": "2.0"}
    assert new.variables == {"SHARED_DATA": str(new.library.parents[2] / "share")}

    # A call never sees two builds of one package.
    [beside_old], _ = chosen.layers(["new"], [old])
    assert contents(beside_old) == {"r-new": "1.0", "r-shared": "1.0"}

    # Another choice among packages that are installed needs no solve, and so no channel.
    (project.root / "channel").rename(project.root / "gone")
    assert chosen.layers(["new"], []) == ([new], {})


def test_a_package_that_fits_no_layer_is_solved_with_r(local):
    library = supply.Supply(local(r="managed", r_repos=[]), "library(fussy)").library
    assert library.managed.records["r-recommended"]["version"] == "4.5.0"
    assert (library.lacking, "r-fussy" in library.managed.records) == ({}, True)


def test_no_network_is_a_clear_message(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/channel"
        offline = r.options(r="managed", cache="cache", channel=f"http://user:{SECRET}@{address}")
        with pytest.raises(RtwinError, match=r"(?s)Could not download.*needs the network.*=replay") as raised:
            offline("1")
    assert address in str(raised.value)
    assert SECRET not in str(raised.getrepr(funcargs=True, showlocals=True, style="long"))


@pytest.mark.parametrize("folder", ["file", "with space"])
def test_a_cache_that_cannot_hold_r_is_named(project, local, folder):
    project.write("file", "")
    with pytest.raises(RtwinError, match="Set RTWIN_CACHE to another folder"):
        managed.choose(local(cache=folder))


@pytest.mark.parametrize(
    "spelling", ["http://user:${PASSWORD}@HOST/channel", f"http://HOST/t/{SECRET}/channel"]
)
def test_a_mirrors_credentials_are_used_and_appear_nowhere(project, mirror, monkeypatch, capfd, spelling):
    mirror.is_private = True
    mirror.release.set()
    monkeypatch.setenv("PASSWORD", SECRET)
    monkeypatch.delenv("RTWIN_CHANNEL", raising=False)
    project.write("pyproject.toml", f'[tool.rtwin]\nchannel = "{spelling.replace("HOST", mirror.host)}"')
    in_force = settings.load(project.root, cache="cache")
    chosen = managed.choose(in_force)
    assert contents(chosen.install())["r-base"] == "4.5.0"
    shown = [capfd.readouterr(), in_force, asdict(in_force), choice.of(in_force), chosen]
    assert mirror.url in repr(shown)
    assert SECRET not in repr(shown)
    files = [file for file in (project.root / "cache").rglob("*") if file.is_file()]
    assert [file for file in files if SECRET.encode() in file.read_bytes() or SECRET in file.name] == []


def test_a_refused_token_is_not_shown(project, mirror):
    mirror.is_private = True
    with pytest.raises(RtwinError, match="401") as raised:
        managed.choose(
            settings.load(project.root, channel=f"http://{mirror.host}/t/wrong456/channel", cache="cache")
        )
    assert "wrong456" not in str(raised.value)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("https://me:p@ss/w#rd@host.example:8443/conda", "https://host.example:8443/conda"),
        ("https://token@host.example/conda", "https://host.example/conda"),
        ("https://me%40work:pw@host.example/t/token/conda", "https://host.example/conda"),
        ("file://me:pw@/srv/conda", "file:///srv/conda"),
        ("me:pw@host.example/conda", "host.example/conda"),
        ("https://host.example:8443/a@b", "https://host.example:8443/a@b"),
        ("file:///home/me@work/conda", "file:///home/me@work/conda"),
        (r"C:\Users\me@work\conda", r"C:\Users\me@work\conda"),
    ],
)
def test_an_address_as_text_has_no_credentials(given, shown):
    assert Address(given) == shown
    assert pickle.loads(pickle.dumps(Address(given))).given == given
    if "://" in given:
        assert without_credentials(f'channel="{given}")') == f'channel="{shown}")'


def test_a_password_from_the_environment_may_hold_any_character(monkeypatch):
    monkeypatch.setenv("PASSWORD", "12/a%41@#")
    access = Address("https://me:${PASSWORD}@host.example/conda").access()
    assert access.url == "https://host.example/conda"
    assert base64.b64decode(access.headers["Authorization"].split()[1]) == b"me:12/a%41@#"


def test_a_bad_address_is_named_without_its_credentials(project, monkeypatch):
    with pytest.raises(RtwinError, match="must be a list") as raised:
        r.options(r_repos=f"me:{SECRET}@host.example")
    assert SECRET not in str(raised.value)
    monkeypatch.delenv("PASSWORD", raising=False)
    with pytest.raises(RtwinError, match="needs the environment variable PASSWORD"):
        Address("https://me:${PASSWORD}@host.example").access()


def test_a_report_never_shows_a_mirrors_password_and_no_solver_outlives_its_failure(project):
    """The solver's threads once aborted the process as it ended, so the solver has a process of its own."""
    address = (project.root / "absent").as_uri().replace("://", f"://user:{SECRET}@")
    project.write("pyproject.toml", f'[tool.rtwin]\nchannel = "{address}"\n')
    project.write("test_one.py", "from rtwin import check, r\ndef test_one(): check(r('1.5'), 1.5)\n")
    code = """
        import sys
        from rtwin.cli import main
        print(main(["report", "test_one.py"]), main(["doctor"]), "rattler" in sys.modules)
    """
    process = project.start_python(code, RTWIN_R="managed", RTWIN_CACHE="cache", RTWIN_CHANNEL="")
    out, err = process.communicate(timeout=300)
    assert (out.splitlines()[-1], process.returncode) == ("2 2 False", 0)
    pages = [file.read_text("utf-8") for file in (project.root / "reports").rglob("*") if file.is_file()]
    assert any("Could not download" in page for page in pages)
    assert SECRET not in "".join([out, err, *pages])
