"""Solves and links conda packages, and is the only place where rattler is imported.

Run as a script, with a job as one line of JSON on standard input; the result is the last line that it prints.
rattler's threads would otherwise live on in the user's process, where they break forks and abort it at exit.
"""

import asyncio
import json
import os
import sys
import threading
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import rattler
from rattler import networking
from rattler.exceptions import InvalidMatchSpecError, SolverError
from rattler.networking import middleware

Json = dict[str, Any]
_UNSOLVABLE = (SolverError, InvalidMatchSpecError)
_KEPT = ("name", "version", "build", "build_number", "subdir", "noarch", "depends", "constrains", "size")


def _to_json(record: rattler.RepoDataRecord) -> Json:
    fields = json.loads(record.to_json())
    return {
        name: fields[name] for name in (*_KEPT, "sha256", "md5", "fn", "url", "channel") if name in fields
    }


def _from_json(fields: Json) -> rattler.RepoDataRecord:
    kept: Json = {name: fields[name] for name in _KEPT if name in fields}
    kept |= {name: bytes.fromhex(fields[name]) for name in ("sha256", "md5") if name in fields}
    kept["build"] = rattler.BuildString.new_unchecked(fields["build"])
    return rattler.RepoDataRecord(
        rattler.PackageRecord(**kept), fields["fn"], fields["url"], fields["channel"]
    )


class RattlerClient:
    def __init__(self, job: Json) -> None:
        self.url, self.cache = job["url"], Path(job["cache"])
        self.cutoff = datetime.fromisoformat(f"{job['date']}T23:59:59+00:00")
        steps: list[Any] = [middleware.RetryMiddleware(job["retries"])]
        if job["url_with_token"] != self.url:
            steps.append(middleware.MirrorMiddleware({f"{self.url}/": [f"{job['url_with_token']}/"]}))
        if job["headers"]:
            steps.append(middleware.AddHeadersMiddleware(lambda host, path: job["headers"]))
        else:
            steps.append(middleware.AuthenticationMiddleware())  # .netrc, and conda's own logins
        self.client = networking.Client(steps)
        self.gateway = rattler.Gateway(cache_dir=self.cache / "repodata", client=self.client)
        # A graphics card must not change which build is chosen.
        detected = (package.into_generic() for package in rattler.VirtualPackage.detect())
        self.machine = [package for package in detected if "cuda" not in package.name.normalized]

    async def _solve(self, specs: Sequence[str], held: Sequence[Json]) -> list[rattler.RepoDataRecord]:
        return await rattler.solve(
            [self.url],
            specs,
            gateway=self.gateway,
            pinned_packages=list(map(_from_json, held)),
            virtual_packages=self.machine,
            exclude_newer=self.cutoff,
            timestamp_policy="allow-missing",
        )

    async def _builds(self, specs: Sequence[str]) -> list[rattler.RepoDataRecord]:
        platforms = [rattler.Subdir.current(), rattler.Subdir("noarch")]
        found = await self.gateway.query([self.url], platforms, specs, recursive=False)
        return [one for part in found for one in part if not one.timestamp or one.timestamp <= self.cutoff]

    async def _fitting(self, settled: list[str], optional: list[str], held: Sequence[Json]) -> list[str]:
        """As many of `optional` as can be had beside `settled`. An earlier one wins over a later one."""
        try:
            await self._solve([*settled, *optional], held)
        except _UNSOLVABLE:
            if len(optional) <= 1:
                return []
            half = len(optional) // 2
            first = await self._fitting(settled, optional[:half], held)
            return first + await self._fitting(settled + first, optional[half:], held)
        return optional

    async def _near(self, versions: dict[str, str], r_base: rattler.RepoDataRecord) -> list[str]:
        """Specs for these versions: first the exact ones, then for the rest the next above, or else below."""
        offered: dict[str, set[rattler.Version]] = {}
        for build in await self._builds(list(versions)):
            needs = [spec for spec in build.depends if spec.split()[0] == "r-base"]
            if all(rattler.MatchSpec(spec).matches(r_base) for spec in needs):
                offered.setdefault(build.name.normalized, set()).add(rattler.Version(str(build.version)))
        same: list[str] = []
        other: list[str] = []
        for name in sorted(offered):
            wanted = rattler.Version(versions[name])
            nearest = min((one for one in offered[name] if one >= wanted), default=max(offered[name]))
            (same if nearest == wanted else other).append(f"{name} =={nearest}")
        return [*same, *other]

    async def solve(self, problem: Json) -> Json:
        """The fields of `problem` are those of installer.Problem."""
        specs, held = problem["required"], problem["held"]
        try:
            await self._solve(specs, held)
        except _UNSOLVABLE as error:
            clashes = bool(held) and await self._fitting([], specs, ()) == specs
            return {"reason": str(error).strip(), "clashes": clashes}
        specs += await self._fitting(specs, problem["preferred"], held)
        if problem["near"]:
            r_base = next(one for one in await self._solve(specs, held) if one.name.normalized == "r-base")
            specs += await self._fitting(specs, await self._near(dict(problem["near"]), r_base), held)
        specs += await self._fitting(specs, problem["optional"], held)
        records = await self._solve(specs + await self._fitting(specs, problem["foreseen"], held), held)
        return {"records": list(map(_to_json, records)), "specs": specs}

    async def link(self, records: Sequence[Json], prefix: str) -> None:
        await rattler.install(
            list(map(_from_json, records)),
            prefix,
            cache_dir=self.cache / "pkgs",
            client=self.client,
            show_progress=sys.stderr.isatty(),
        )


async def _do(job: Json) -> Json:
    channel = RattlerClient(job)
    if "prefix" in job:
        await channel.link(job["records"], job["prefix"])
    return {"solutions": [await channel.solve(problem) for problem in job.get("problems", ())]}


def _end_with_the_caller() -> None:
    """Standard input ends when the caller does, however it does, and the caller holds the lock."""
    sys.stdin.read()
    os._exit(1)


def main() -> None:
    job = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_caller, daemon=True).start()
    try:
        result = asyncio.run(_do(job))
    except KeyboardInterrupt:
        os._exit(1)
    except Exception as error:
        result = {"error": str(error).strip()}
    print(json.dumps(result), flush=True)
    os._exit(0)


if __name__ == "__main__":
    main()
