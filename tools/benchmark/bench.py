"""Runs the measurements of docs/performance.md, and prints them as Markdown tables."""

import argparse
import json
import random
import resource
import signal
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import company
import jobs
from forge import Gitea
from servers import ROOT, SECRET, Headway, NodeInbox, Nothing, Postgres, Redis, Server, load, output_of, wait_until

PULL_REQUESTS = 5_000
# Webhooks get a lane of their own, and `webhooks` is left to what goes on beside them.
APART = 'lane = "apart"\n[lanes.apart]\n[lanes.webhooks]'
Run = dict[str, float]


def row(*cells: object) -> None:
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row("---", *["--:"] * (len(headings) - 1))


def rate(run: Run) -> float:
    return run["count"] / run["seconds"]


def ingest_table(title: str, runs: dict[str, list[Run]]) -> None:
    table(title, "Per second", "p50 ms", "p99 ms", "Headway's ratio")
    rates = {name: median(map(rate, each)) for name, each in runs.items()}
    for name, each in runs.items():
        row(name, f"{rates[name]:,.0f}", *(f"{median(r[p] for r in each):.1f}" for p in ("p50_ms", "p99_ms")),
            f"{rates['Headway'] / rates[name]:.2f}")


def send(server: Server, kilobytes: int, **settings: int) -> Run:
    port = server.api if isinstance(server, Headway) and kilobytes == 1 else server.port
    run: Run = load(server.protocol, **{"port": port, "kilobytes": kilobytes, "keys": PULL_REQUESTS, **settings})
    return run


def drain_rate(server: Headway, during: Callable[[], None]) -> float:
    def completed() -> float:
        return float(server.call(company.LANE)["totals"]["completed"])

    before, began = completed(), time.monotonic()
    during()
    return (completed() - before) / (time.monotonic() - began)


class Bench:
    def __init__(self, scratch: Path, runs: int, seconds: int) -> None:
        self.scratch, self.runs, self.seconds = scratch, runs, seconds

    @contextmanager
    def headway_on_postgres(self, scratch: Path) -> Iterator[Headway]:
        with Postgres(scratch) as database, Headway(scratch, database) as node:
            yield node

    @contextmanager
    def node_inbox(self, make_store: Callable[[Path], Postgres | Redis], scratch: Path) -> Iterator[NodeInbox]:
        with make_store(scratch) as store, NodeInbox(scratch, store) as inbox:
            yield inbox

    def ingest_run(self, make: Callable[[Path], AbstractContextManager[Server]], kilobytes: int, seed: int) -> Run:
        with make(self.scratch) as server:
            run = send(server, kilobytes, seconds=self.seconds, seed=seed)
            if (stored := server.stored()) not in (None, run["count"]):
                raise RuntimeError(f"{run['count']} were acknowledged, but {stored} are stored")
            return run

    def bullmq_run(self, kilobytes: int, count: int, work: bool) -> Run:
        sample = self.scratch / "sample.json"
        sample.write_text(load("sample", kilobytes=kilobytes)["body"])
        with Redis(self.scratch) as redis:
            run: Run = json.loads(output_of("node", ROOT / "tools/benchmark/bullmq.mjs", redis.port, sample, count,
                                            "work" if work else "add"))
            return run

    def inboxes(self) -> None:
        servers: dict[str, Callable[[Path], AbstractContextManager[Server]]] = {
            "Headway": Headway, "Node.js and pg-boss": partial(self.node_inbox, Postgres),
            "Node.js and BullMQ": partial(self.node_inbox, Redis)}
        runs: dict[str, list[Run]] = {}
        for seed in range(self.runs):
            for name, make in servers.items():
                runs.setdefault(name, []).append(self.ingest_run(make, 24, seed))
        ingest_table("Signed webhooks, 24 KB", runs)

    def ingest(self) -> None:
        servers: dict[str, Callable[[Path], AbstractContextManager[Server]]] = {
            "Headway": Headway, "PostgreSQL": Postgres, "Redis `XADD`": Redis,
            "Headway on PostgreSQL": self.headway_on_postgres, "HTTP alone": Nothing}
        for kilobytes in (24, 1):
            runs: dict[str, list[Run]] = {}
            # The servers take turns, so that a slow minute of the machine hits them all.
            for seed in range(self.runs):
                for name, make in servers.items():
                    runs.setdefault(name, []).append(self.ingest_run(make, kilobytes, seed))
                runs.setdefault("BullMQ `add`", []).append(self.bullmq_run(kilobytes, 3_000 * self.seconds, False))
            ingest_table(f"Ingest, {kilobytes} KB", runs)

    def steady(self) -> None:
        table("500 webhooks a second, beside", "p50 ms", "p99 ms", "Worst ms")

        def measure(name: str, server: Headway, beside: AbstractContextManager[object], **settings: int) -> None:
            with beside:
                runs = [send(server, 24, pace=500, seconds=self.seconds * 2, seed=random.randrange(1 << 30),
                             **settings) for _ in range(self.runs)]
            row(name, *(f"{median(r[p] for r in runs):.1f}" for p in ("p50_ms", "p99_ms")),
                f"{max(r['worst_ms'] for r in runs):.0f}")

        with Headway(self.scratch) as server:
            measure("Nothing", server, nullcontext())
        with company.silent_forge() as settings, Headway(self.scratch, settings=settings) as server:
            measure("Claims that ask a silent forge", server, company.draining(server), keys=100)
        with Headway(self.scratch, settings=APART, connections=16_000) as server:
            send(server, 1, keys=0, count=5_000)
            measure("5,000 waiting heartbeats", server, company.waiting_heartbeats(server, 5_000))
        with Headway(self.scratch, settings=APART) as server:
            send(server, 1, keys=0, count=1_000_000)
            measure("An open console, with a million items", server, company.open_console(server))
            with company.draining(server):
                alone = drain_rate(server, lambda: time.sleep(self.seconds * 2))
                beside = drain_rate(server, lambda: measure("Four workers draining them", server, nullcontext()))
                # The disk may still have been busy with the million at first.
                alone = max(alone, drain_rate(server, lambda: time.sleep(self.seconds * 2)))
            # It comes last, since a disk can be slow for a while after so much has been written.
            measure("A backup of them", server, company.backing_up(server))
        table("That drain", "Per second", "Of the first")
        for name, each in ("Alone", alone), ("Beside the webhooks", beside):
            row(name, f"{each:,.0f}", f"{each / alone:.0%}")

    def busy_workers(self) -> None:
        table("Many leases", "")
        with Headway(self.scratch, connections=19_000) as server:
            send(server, 1, keys=0, count=9_000)
            with company.waiting_heartbeats(server, 9_000):
                row("9,000 idle ones, each with a waiting heartbeat",
                    f"{server.load_over(self.seconds * 3):.1%} of a core")
        alone: list[float] = []
        beside: list[float] = []
        for seed in range(self.runs):
            for rates, runs in (alone, 0), (beside, 200):
                with Headway(self.scratch, settings=APART) as server:
                    send(server, 1, keys=0, count=200)
                    with company.printing_runs(server, runs) if runs else nullcontext():
                        rates.append(rate(send(server, 24, seconds=self.seconds * 2, seed=seed)))
        row("Ingest beside 200 runs that each print 100 KB a second",
            f"{median(beside) / median(alone):.0%} of its rate")

    def pipeline(self) -> None:
        count = 3_000 * self.seconds
        ours, theirs = [], []
        for seed in range(self.runs):
            with Headway(self.scratch) as server:
                ours.append(rate(send(server, 24, keys=0, count=count, finish=count, workers=4, api=server.api,
                                      seed=seed)))
                if server.call("/v1/lanes/webhooks")["depth"]["completed"] != count:
                    raise RuntimeError("not every item was completed")
            theirs.append(rate(self.bullmq_run(24, count, True)))
        table("Enqueue, claim and finish, 24 KB", "Per second", "Headway's ratio")
        for name, rates in (("Headway", ours), ("BullMQ", theirs)):
            row(name, f"{median(rates):,.0f}", f"{median(ours) / median(rates):.2f}")

    def compare(self, title: str, settings: dict[str, str], measure: Callable[[Headway], float]) -> None:
        """The first of the settings is the one that the others are held against."""
        rates: dict[str, list[float]] = {name: [] for name in settings}
        for _ in range(self.runs):
            for name, each in settings.items():
                with Headway(self.scratch, settings=each) as server:
                    rates[name].append(measure(server))
        table(title, "Per second", "Of the first")
        first = median(next(iter(rates.values())))
        for name, measured in rates.items():
            row(name, f"{median(measured):,.0f}", f"{median(measured) / first:.0%}")

    def features(self) -> None:
        rules = "".join(f'[[lanes.webhooks.rules]]\nwhen = {{ event = "pull_request", title = "*skip {n}*" }}\n'
                        "ignore = true\n" for n in range(50))
        self.compare("Ingest, 24 KB",
                     {"No settings": "", "50 rules": rules,
                      "Fan-out to three lanes": 'lanes = ["a", "b", "c"]\n[lanes.a]\n[lanes.b]\n[lanes.c]'},
                     lambda server: rate(send(server, 24, seconds=self.seconds)))
        count = 3_000 * self.seconds
        self.compare("Enqueue, claim and finish, 24 KB",
                     {"No settings": "", "With `outcomes`": '[lanes.told]\n[lanes.webhooks]\noutcomes = "told"'},
                     lambda server: rate(send(server, 24, keys=0, count=count, finish=count, workers=4,
                                              api=server.api)))

        def drain(server: Headway) -> float:
            send(server, 1, keys=100_000, count=100_000)
            return rate(send(server, 1, clients=0, workers=4, api=server.api, finish=50_000))

        self.compare("Claim and finish, from 100,000 waiting",
                     {"One group": "", "A group for each key": '[lanes.webhooks]\ngroup = "{key}"'}, drain)

    def statuses(self) -> None:
        def written_to(port: int) -> str:
            return f'api = {{ url = "http://127.0.0.1:{port}", token = "{SECRET}" }}\n[lanes.webhooks]\nstatus = true'

        with Nothing(self.scratch) as prompt, socket.create_server(("127.0.0.1", 0)) as silent:
            settings = {"No settings": "", "`status`, and a forge that answers at once": written_to(prompt.port),
                        "`status`, and a forge that never answers": written_to(silent.getsockname()[1])}
            self.compare("Ingest, 24 KB", settings, lambda server: rate(send(server, 24, seconds=self.seconds)))
            runs: dict[str, list[Run]] = {name: [] for name in settings}
            for _ in range(self.runs):
                for name, each in settings.items():
                    with Headway(self.scratch, settings=each) as server:
                        runs[name].append(load("hand-over", port=server.port, api=server.api, kilobytes=24, count=600))
        table("From sending a webhook to a waiting worker having it", "p50 ms", "p99 ms")
        for name, measured in runs.items():
            row(name, *(f"{median(r[p] for r in measured):.2f}" for p in ("p50_ms", "p99_ms")))

    def latency(self) -> None:
        runs: dict[str, list[Run]] = {"From sending a webhook to a waiting worker having it": [], "One LMDB commit": []}
        hand_overs, commits = runs.values()
        for seed in range(self.runs):
            with Headway(self.scratch) as server:
                hand_overs.append(load("hand-over", port=server.port, api=server.api, kilobytes=24, count=600))
                commits.append(load("commit", folder=server.folder / f"commits-{seed}", count=600))
        table("One client", "p50 ms", "p99 ms")
        for name, each in runs.items():
            row(name, *(f"{median(r[p] for r in each):.2f}" for p in ("p50_ms", "p99_ms")))

    def scale(self) -> None:
        table("1,000,000 waiting items of 1 KB on 100,000 keys", "")
        more = 50_000
        with Headway(self.scratch) as server:
            send(server, 1, keys=100_000, count=1_000_000)
            row("Heap after taking them in", f"{server.megabytes('RssAnon'):.0f} MB")
            empty, full = [], []
            for seed in range(1, self.runs + 1):
                with Headway(self.scratch) as fresh:
                    empty.append(rate(send(fresh, 1, keys=100_000, count=more, seed=seed)))
                full.append(rate(send(server, 1, keys=100_000, count=more, seed=seed)))
            row(f"Ingest of {more:,} into an empty store", f"{median(empty):,.0f}/s")
            row(f"Ingest of {more:,} more into this one", f"{median(full):,.0f}/s, {median(full) / median(empty):.0%}")
            server.stop()
            began = time.monotonic()
            server.start()
            row("From a start after a kill to ready", f"{time.monotonic() - began:.2f} s")
            row("Heap then", f"{server.megabytes('RssAnon'):.0f} MB")
            if server.call("/v1/lanes/webhooks")["depth"]["pending"] != 1_000_000 + more * self.runs:
                raise RuntimeError("items are missing")

    def backlog(self) -> None:
        table("Backlog of 1 KB items", "Enqueue, µs each", "Supersede or run, µs each", "The same after a restart")
        cases = {f"{count:,} on {'one key' if keys else 'a key each'}": (keys, count)
                 for keys in (1, 0) for count in (10_000, 100_000)}
        costs: dict[str, list[list[float]]] = {name: [] for name in cases}
        for _ in range(self.runs):
            for name, case in cases.items():
                costs[name].append([*self.backlog_run(*case, restart=False), self.backlog_run(*case, restart=True)[1]])
        for name, each in costs.items():
            row(name, *(f"{median(column) * 1e6:.0f}" for column in zip(*each)))

    def backlog_run(self, keys: int, count: int, restart: bool) -> tuple[float, float]:
        """Seconds for each item, to enqueue it and to drain it."""
        with Headway(self.scratch) as server:
            sent = send(server, 1, keys=keys, count=count)
            if restart:
                server.stop(signal.SIGTERM)
                server.start()
            drained = send(server, 1, clients=0, workers=4, api=server.api, finish=keys or count)
            if server.call("/v1/lanes/webhooks")["depth"]["pending"]:
                raise RuntimeError("the backlog was not drained")
            return sent["seconds"] / count, drained["seconds"] / count

    def reconcile(self) -> None:
        table("Reconciling 100,000 imported rows, five for each tuple, during ingest", "")
        rows = [json.dumps({"legacy_key": f"acme/app#{n % 20_000}@publish:{n}:1", "lease_revision": 1,
                            "claim_generation": 1, "payload": {"run": n}}) for n in range(100_000)]
        with Headway(self.scratch) as server, ThreadPoolExecutor() as pool:
            began = time.monotonic()
            for first in range(0, len(rows), 50_000):
                server.call("/v1/lanes/publications/import", "\n".join(rows[first:first + 50_000]))
            row("Import", f"{time.monotonic() - began:.1f} s")
            passes: list[float] = []
            reply = {"next": None}

            def ingest() -> Iterator[Run]:
                for seed in range(60):
                    yield send(server, 1, seconds=1, seed=seed)
                    if passes and not reply["next"]:
                        return

            meanwhile = pool.submit(lambda: list(ingest()))
            while not passes or reply["next"]:
                began = time.monotonic()
                reply = server.call("/v1/lanes/publications/reconcile",
                                    json.dumps({"apply": True, "max_items": 1000, "cursor": reply["next"]}))
                passes.append(time.monotonic() - began)
            if server.call("/v1/lanes/publications")["depth"]["pending"] != 20_000:
                raise RuntimeError("the backlog was not reconciled")
            row(f"Each of {len(passes)} passes of 1,000, median and longest",
                f"{median(passes) * 1000:.0f} ms, {max(passes) * 1000:.0f} ms")
            row("Ingest of 1 KB items meanwhile", f"{median(map(rate, meanwhile.result())):,.0f}/s")

    def footprint(self) -> None:
        table("Footprint", "")
        with Headway(self.scratch) as server:
            row("Idle", f"{server.load_over(self.seconds * 2):.2%} of a core, {server.megabytes('VmRSS'):.0f} MB")
            run = send(server, 24, count=50_000)
            row("Disk for each of 50,000 webhooks of 24 KB", f"{server.disk_bytes() / run['count'] / 1000:.1f} KB")

    def takeover(self) -> None:
        table("Takeover on PostgreSQL", "Seconds")
        for name, how in (("After a kill", signal.SIGKILL), ("After a clean stop", signal.SIGTERM)):
            spans = []
            for _ in range(self.runs):
                with self.two_nodes() as (active, standby):
                    began = time.monotonic()
                    active.stop(how)
                    wait_until(lambda: standby.call("/v1/lanes/webhooks/items", '{"payload":1}'))
                    spans.append(time.monotonic() - began)
            row(name, f"{median(spans):.2f}")

    @contextmanager
    def two_nodes(self) -> Iterator[tuple[Headway, Headway]]:
        with Postgres(self.scratch) as database, Headway(self.scratch, database) as active:
            with Headway(self.scratch, database) as standby:
                yield active, standby

    def day(self) -> None:
        day: dict[str, Any] = load("day", seed=1)
        table(f"A day of {day['pushes']} pushes", "Runs", "Last push to result, p50", "p99")
        for name, key in (("Headway", "headway"), ("First in, first out", "fifo")):
            row(name, day[key]["runs"], *(f"{day[key][p] / 60_000:.1f} min" for p in ("p50_ms", "p99_ms")))

    def tenants(self) -> None:
        day: dict[str, Any] = load("tenants", seed=1)
        (self.scratch / "day.json").write_text(json.dumps(day))
        with Redis(self.scratch) as redis:
            day["bullmq"] = json.loads(
                output_of("node", ROOT / "tools/benchmark/bullmq-tenants.mjs", redis.port, self.scratch / "day.json"))
        table("One tenant floods, and 50 do not", "Their wait, p95", "Workers busy")
        for name, key in ("Headway with groups", "groups"), ("Headway without", "none"), ("BullMQ", "bullmq"):
            row(name, f"{day[key]['p95_s'] / 60:.1f} min", f"{day[key]['busy']:.0%}")

    def jobs(self) -> None:
        with Gitea(self.scratch) as gitea:
            table("A commit of 500 files", "From the webhook to the verdict", f"{jobs.AT_ONCE} at once, four at a time")
            for name, one, many in jobs.small_repository(self.scratch, gitea):
                row(name, f"{one * 1000:.0f} ms", f"{many:.1f} a second")
            table("50,000 files and 10,000 commits", "First run", "Second run")
            for name, runs in jobs.large_repository(self.scratch, gitea):
                row(name, *(f"{seconds:.1f} s, {size / 1000:,.0f} KB fetched" for seconds, size in runs))


def main() -> None:
    parts = ["inboxes", "ingest", "steady", "pipeline", "busy_workers", "features", "statuses", "latency", "scale",
             "backlog", "reconcile", "footprint", "takeover", "day", "tenants", "jobs"]
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="PART", help=", ".join(parts))
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is shown (default 3)")
    parser.add_argument("--seconds", type=int, default=3, help="of each ingest run (default 3)")
    parser.add_argument("--folder", default="/var/tmp", help="on the disk to measure, with 10 GB free")
    given = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with tempfile.TemporaryDirectory(prefix="headway-bench-", dir=given.folder) as scratch:
        Path(scratch).chmod(0o755)  # PostgreSQL does not run as root.
        bench = Bench(Path(scratch), given.runs, given.seconds)
        for part in given.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
