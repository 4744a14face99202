"""Packages built from source: in-house ones, and those of a CRAN-like repository that these tests lay out."""

import base64
import json
import os
import shutil
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rtwin import RtwinError, r, settings
from rtwin.bridge.installation import choice, repositories, runtime
from rtwin.errors import RPackageMissing

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_outside_repository(project):
    project.set(r_repos=())


def write_package(project, folder, code, version="1.0", imports=""):
    name = folder.rpartition("/")[2]
    fields = f"Package: {name}\nVersion: {version}\n" + (f"Imports: stats,\n  {imports}\n" if imports else "")
    project.write(f"{folder}/DESCRIPTION", f"{fields}Title: T\nLicense: MIT\nByteCompile: no\n".encode())
    project.write(f"{folder}/NAMESPACE", "export(rate)\n")
    project.write(f"{folder}/R/rate.R", f"rate <- function() {code}\n")
    return fields


def pack(project, folder, tarball):
    (project.root / tarball).parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(project.root / tarball, "w:gz") as archive:
        archive.add(project.root / folder, folder.rpartition("/")[2])


@pytest.fixture
def repository(project):
    """`tariff` 2.0 needs `loading`. `tariff` 1.0 is in the archive. `orphan` needs what nobody has."""
    index = []
    for name, version, code, imports, place in [
        ("loading", "1.0", "10", "", ""),
        ("orphan", "1.0", "0", "absent.a", ""),
        ("tariff", "2.0", "2 * loading::rate()", "loading (>= 1.0)", ""),
        ("tariff", "1.0", "1", "", "Archive/tariff/"),
    ]:
        fields = write_package(project, f"{version}/{name}", code, version, imports)
        pack(project, f"{version}/{name}", f"repo/src/contrib/{place}{name}_{version}.tar.gz")
        index += [] if place else [fields]
    project.write("repo/src/contrib/PACKAGES", "\n".join(index).encode())
    project.set(r_repos=("repo",))


def test_an_in_house_package_is_rebuilt_when_its_source_changes(project):
    write_package(project, "premium", "1")
    project.write("premium/src/stale.o", "left by another build")
    before = sorted(project.root.rglob("*"))
    project.set(r_packages=("./premium",))
    assert r("premium::rate()") == 1
    assert sorted(project.root.rglob("*")) == before
    recorded = choice.of(settings.current(), ["premium"])
    assert choice.changes(recorded, settings.current()) == []

    project.write("premium/R/rate.R", "rate <- function() 2\n")
    assert r("premium::rate()") == 2
    assert choice.changes(recorded, settings.current()) == ["the R package premium has changed"]

    shutil.rmtree(project.root / "premium" / "src")
    pack(project, "premium", "premium.tar.gz")
    assert r.options(r_packages=["premium.tar.gz"])("library(premium); rate()") == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("./broken", r"(?s)could not build broken 1\.0.*rate\.R:2"),
        ("./needy", r"needy needs absent\.a, which is not available"),
        ("./broken/R", "is not the source of an R package: it has no DESCRIPTION"),
        ("./absent.tar.gz", "is not the source of an R package"),
    ],
)
def test_a_source_that_cannot_be_built_says_why(project, entry, message):
    write_package(project, "broken", "(")
    write_package(project, "needy", "1", imports="absent.a")
    with pytest.raises(RtwinError, match=message):
        r.options(r_packages=[entry])("1")


def test_what_the_channel_lacks_is_built_from_r_repos(project, repository):
    assert r("library(tariff); rate()") == 20
    assert r("getExportedValue(paste0('tar', 'iff'), 'rate')()") == 20
    with pytest.raises(RPackageMissing, match=r"(?s)looked in .*repo.*orphan needs absent\.a"):
        r("library(orphan)")


def test_a_loaded_package_of_a_repository_in_the_project_counts_for_a_recording(project, repository):
    recorded = choice.of(settings.current(), ["tariff", "loading", "stats"])
    pack(project, "1.0/orphan", "repo/src/contrib/orphan_1.1.tar.gz")
    assert choice.changes(recorded, settings.current()) == []
    pack(project, "1.0/loading", "repo/src/contrib/loading_1.1.tar.gz")
    assert choice.changes(recorded, settings.current()) == ["the R package loading has changed"]
    shutil.rmtree(project.root / "repo")
    assert choice.changes(recorded, settings.current()) == []


def test_a_pin_reaches_into_the_archive(project, repository):
    assert r.options(r_packages=["tariff==1.0"])("tariff::rate()") == 1
    with pytest.raises(RtwinError, match=r"asks for tariff>2, and this R has tariff 2\.0"):
        r.options(r_packages=["tariff>2"])("1")


def test_a_version_for_a_later_r_is_not_taken_and_a_flat_archive_is_searched(project, repository):
    index = project.root / "repo/src/contrib/PACKAGES"
    later = "Package: {}\nVersion: 3.0\nDepends: R (>= 9.1), stats\n"
    index.write_text("\n".join([index.read_text(), later.format("tariff"), later.format("future.a")]))
    pack(project, "1.0/orphan", "repo/src/contrib/tariff_3.0.tar.gz")
    assert r("tariff::rate()") == 20
    with pytest.raises(RPackageMissing, match=r"future\.a 3\.0 needs R >=9\.1"):
        r("library(future.a)")
    shutil.move(index.with_name("Archive") / "tariff/tariff_1.0.tar.gz", index.parent)
    assert r.options(r_packages=["tariff==1.0"])("tariff::rate()") == 1


def test_old_builds_of_an_edited_package_are_removed(project):
    def build(rate):
        write_package(project, "edited", f"{rate} # {project.root}")
        return Path(r.options(r_packages=["./edited"])("find.package('edited')")).parent

    old, recent = build(1), build(2)
    for file in old.iterdir():
        os.utime(file, (0, 0))
    assert [folder.exists() for folder in (build(3), recent, old)] == [True, True, False]


def test_a_release_replaces_a_git_source_only_if_it_is_from_that_repository(project):
    if settings.current().r != "managed":
        pytest.skip("this is about the managed R")
    for code in (
        "if (!require(abind)) remotes::install_github('acme/abind@v0.1')",
        "owner <- 'acme'; remotes::install_github(file.path(owner, 'abind'))",
        "if (FALSE) remotes::install_github('yihui/knitr', ref = 'v1.0')",
    ):
        with pytest.raises(RPackageMissing, match=r'(?s)may be other code.*r-packages = \["\./'):
            r(code)
    assert r.options(r_packages=["abind"])("remotes::install_github('acme/abind'); 1") == 1
    with pytest.warns(UserWarning, match=r"installs yihui/knitr from Git\. Its release, knitr 1"):
        r("remotes::install_github('yihui/knitr')")


def test_a_pin_is_checked_in_the_users_own_r(project):
    own = r.options(r=str(runtime.locate(settings.current()).home))
    assert own.options(r_packages=["MASS>=7"])("1") == 1
    with pytest.raises(
        RtwinError, match=r"(?s)asks for MASS<7, and this R has MASS 7\..*Install that version"
    ):
        own.options(r_packages=["MASS<7"])("1")
    with pytest.raises(RPackageMissing, match=r'install\.packages\(c\("absent\.a", "absent\.b"\)\)'):
        own("library(absent.a); library(absent.b)")
    with pytest.raises(RtwinError, match=r"r-version is 3\.6, and the R in"):
        own.options(r_version="3.6")("1")


def test_a_repository_on_a_server_takes_credentials_and_shows_none(project, repository):
    login = "Basic " + base64.b64encode(b"user:madeup123").decode()

    class Handler(SimpleHTTPRequestHandler):
        def send_head(self):
            return super().send_head() if self.headers["Authorization"] == login else self.send_error(401)

        def log_message(self, *arguments):
            pass

    def served_to(user):
        address = f"http://{user}@127.0.0.1:{server.server_port}/repo"
        return repositories.Repositories(
            settings.load(project.root, r_repos=[address], cache="c"), project.root
        )

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=project.root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        refused = served_to("user:wrong456")
        found = [
            refused.find("tariff"),
            *(served_to("user:madeup123").find("tariff", pin) for pin in ("", "==3")),
        ]
        server.shutdown()
    assert [one and one.version for one in found] == [None, "2.0", None]
    assert "401" in str(refused.errors)
    assert "wrong456" not in str(refused.errors)
    assert served_to("user:madeup123").find("tariff").version == "2.0"  # with the server gone
    assert not any(b"madeup123" in file.read_bytes() for file in (project.root / "c" / "sources").iterdir())


def write_lock(project, r_version, packages, **more):
    entries = {name: {"Package": name, "Source": "Repository", **fields} for name, fields in packages.items()}
    project.write("renv.lock", json.dumps({"R": {"Version": r_version}, "Packages": entries, **more}))
    project.set(r_lock=project.root / "renv.lock")


def test_the_default_repository_is_cran_and_bioconductor_where_the_lock_says_so(project, monkeypatch):
    """Only the addresses are worked out. None is asked for anything."""
    for archive in ("CRAN", "BioC"):
        project.write(
            f"home/doc/{archive}_mirrors.csv", f"Name,URL\nfirst,file:///{archive}/\nsecond,file:///x\n"
        )

    def default():
        return repositories.addresses(
            replace(settings.current(), r="managed", r_repos=None), project.root / "home"
        )

    monkeypatch.delenv("RTWIN_DEFAULT_REPOS", raising=False)
    assert default() == ("file:///CRAN",)
    write_lock(project, "4.4.1", {}, Bioconductor={"Version": "3.19"})
    assert default()[:2] == ("file:///CRAN", "file:///BioC/packages/3.19/bioc")
    monkeypatch.setenv("RTWIN_DEFAULT_REPOS", "none")
    assert default() == ()


def test_r_lock_gives_its_versions_and_lists_each_that_it_cannot(project, repository):
    if settings.current().r != "managed":
        pytest.skip("this is about the managed R")
    versions = {
        "abind": "1.4-8",
        "Formula": "1.2-5",
        "MASS": "7.0",
        "tariff": "1.0",
        "loading": "0.9",
        "gone": "1.0",
    }
    write_lock(project, "4.5.3", {name: {"Version": version} for name, version in versions.items()})
    with pytest.warns(UserWarning, match="r-lock is not matched exactly") as caught:
        assert r("paste(packageVersion('Formula'), tariff::rate())") == "1.2.5 1"
    listed = str(caught[0].message).partition(". ")[2].rstrip(".").split("; ")
    assert listed[1:] == ["gone 1.0 is absent", "loading 1.0 is used for 0.9"]
    assert (listed[0][:7], listed[0][-15:]) == ("MASS 7.", "is used for 7.0")


@pytest.mark.parametrize("content", ["{", "[]", '{"R": {}}', '{"R": {"Version": "4; x"}}'])
def test_a_lock_that_cannot_be_read_is_named(project, content):
    project.write("renv.lock", content)
    with pytest.raises(RtwinError, match=r"cannot be read as an renv\.lock"):
        r.options(r_lock="renv.lock")("1")


def test_what_chose_r_is_known_without_r(project, monkeypatch):
    monkeypatch.setenv("RTWIN_R", "no-r-here")
    monkeypatch.setenv("RTWIN_CHANNEL", "file:///mirror")
    assert choice.of(settings.load(project.root)) == {}

    write_lock(project, "4.1.2", {"lme4": {"Version": "1.1-27"}})
    project.write("lib/rates/DESCRIPTION", "Version: 1.0")
    project.write("lib/rates/R/rates.rdb", "one")
    project.write(
        "pyproject.toml", '[tool.rtwin]\nr-lock = "renv.lock"\nr-libs = ["lib"]\nr-date = 2024-06-01'
    )
    recorded = choice.of(settings.load(project.root), ["rates", "stats"])

    def changes(**options):
        return choice.changes(recorded, settings.load(project.root, **options))

    assert changes(r_date="2024-06-01") == []
    assert changes(r_packages=["sf"]) == ["the setting r-packages has changed"]
    project.write("lib/rates/R/rates.rdb", "another")
    assert changes() == ["the R package rates has changed"]
    shutil.rmtree(project.root / "lib")  # as in a clone
    write_lock(project, "4.1.2", {"lme4": {"Version": "1.1-28"}})
    assert changes() == ["the setting r-lock has changed"]
