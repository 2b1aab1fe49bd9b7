"""A job beside a bare script and Buildbot. Each checks out pull requests of one Gitea, and runs `true`."""

import json
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from forge import Gitea
from servers import ROOT, SECRET, Headway, Server, free_port, output_of

AT_ONCE = 20
ONE_BY_ONE = 7
WARM_UP = 4  # One for each of Buildbot's checkouts.


class BareScript(Server):
    def __init__(self, scratch: Path, gitea: Gitea) -> None:
        super().__init__(scratch)
        self.gitea, self.mirrors = gitea, self.folder / "mirror"

    def command(self) -> list[object]:
        return [sys.executable, "-B", ROOT / "tools/benchmark/bare_bot.py", self.port, self.gitea.url, self.gitea.token]


class Job(Headway):
    stop_signal = signal.SIGTERM

    def __init__(self, scratch: Path, gitea: Gitea) -> None:
        super().__init__(scratch, settings=(
            f'[lanes.webhooks]\n[sources.gitea]\nsecret = "{SECRET}"\nignore = ["pull_request"]\n'
            f'api = {{ url = "{gitea.url}", token = "{gitea.token}" }}\n'
            '[jobs.check]\nrun = ["true"]\nrepositories = ["dev/*"]\n'))
        self.mirrors = self.folder / "headway-data/jobs/mirrors"


class Buildbot(Server):
    def __init__(self, scratch: Path, gitea: Gitea) -> None:
        super().__init__(scratch)
        self.workers_port = free_port()
        self.workers: list[subprocess.Popen[bytes]] = []
        (self.folder / "given.json").write_text(json.dumps({
            "port": self.port, "workers_port": self.workers_port, "remote": gitea.remote("dev/small"),
            "token": gitea.token, "api": gitea.url + "/api/v1"}))
        shutil.copy(ROOT / "tools/benchmark/buildbot.cfg", self.folder / "master.cfg")
        output_of("buildbot", "create-master", "--quiet", self.folder)

    def command(self) -> list[object]:
        return ["buildbot", "start", "--nodaemon", self.folder]

    def start(self) -> None:
        super().start()
        for n in range(4):
            folder = self.folder / f"worker{n}"
            output_of("buildbot-worker", "create-worker", "--quiet", folder, f"127.0.0.1:{self.workers_port}",
                      folder.name, folder.name)
            self.workers.append(subprocess.Popen(["buildbot-worker", "start", "--nodaemon", folder],
                                                 stdout=subprocess.DEVNULL))
        while (self.folder / "twistd.log").read_text().count("attached to check") < len(self.workers):
            assert all(each.poll() is None for each in self.workers), "a worker of Buildbot has ended"
            time.sleep(0.1)

    def stop(self, how: signal.Signals | None = None) -> None:
        for each in self.workers:
            each.kill()
            each.wait()
        super().stop(how)


def after_a_rest(gitea: Gitea, bot: Server, payloads: list[Any], rest: float = 0.2) -> float:
    time.sleep(rest)  # For the last run's folder to be removed.
    return gitea.time_to_verdicts(bot.port, payloads)


def small_repository(scratch: Path, gitea: Gitea) -> Iterator[tuple[str, float, float]]:
    """Each bot's seconds for one pull request, and how many a second it does of those that come at once."""
    pulls = gitea.pull_requests("small", files=500, commits=100, count=WARM_UP + ONE_BY_ONE + AT_ONCE)
    for name, kind in ("A job", Job), ("A bare script", BareScript), ("Buildbot", Buildbot):
        with kind(scratch, gitea) as bot:
            after_a_rest(gitea, bot, pulls[:WARM_UP])
            one = median(after_a_rest(gitea, bot, [each]) for each in pulls[WARM_UP:-AT_ONCE])
            yield name, one, AT_ONCE / after_a_rest(gitea, bot, pulls[-AT_ONCE:])


def large_repository(scratch: Path, gitea: Gitea) -> Iterator[tuple[str, list[tuple[float, int]]]]:
    """For each bot's first and second run, its seconds and the bytes that it has added to the mirror."""
    pulls = gitea.pull_requests("large", files=50_000, commits=10_000, count=2)
    bots: list[tuple[str, type[Job] | type[BareScript]]] = [("A job", Job), ("A bare script", BareScript)]
    for name, kind in bots:
        bot = kind(scratch, gitea)
        with bot:
            runs, before = [], 0
            for pull in pulls:
                seconds = gitea.time_to_verdicts(bot.port, [pull])
                size = sum(file.stat().st_size for file in bot.mirrors.rglob("*") if file.is_file())
                runs.append((seconds, size - before))
                before = size
                time.sleep(3)  # For the run's folder to be removed.
            yield name, runs
