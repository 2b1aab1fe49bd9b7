"""A live Gitea with made-up repositories, and the webhooks of their pull requests."""

import hmac
import json
import subprocess
import time
import urllib.request
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gitea_home import ACCOUNT, GITEA, HOW_TO_GET, GiteaHome
from servers import SECRET, Server, wait_until


def post(url: str, body: bytes, headers: dict[str, str]) -> bytes:
    request = urllib.request.Request(url, body, {"Content-Type": "application/json", **headers})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as reply:
        return bytes(reply.read())


def history(files: int, commits: int, branches: int) -> Iterator[str]:
    """For git fast-import. After the first commit, each changes one file, and so does each branch."""
    def commit(ref: str, n: int, changed: range | list[int], parent: str = "") -> Iterator[str]:
        yield f"commit refs/heads/{ref}\ncommitter dev <dev@example.invalid> {1_700_000_000 + n} +0000\n"
        yield f"data 0\n{parent}"
        for file in changed:
            text = "".join(f"line {line} of file {file} in commit {n}\n" for line in range(20))
            yield f"M 644 inline d{file // 1600}/d{file // 40 % 40}/f{file}\ndata {len(text)}\n{text}\n"

    yield from commit("main", 0, range(files))
    for n in range(1, commits):
        yield from commit("main", n, [n * 7919 % files])
    for n in range(branches):
        yield from commit(f"topic{n}", commits + n, [n], "from refs/heads/main\n")


class Gitea(Server):
    user = ACCOUNT.pw_name

    def __init__(self, scratch: Path) -> None:
        if not GITEA:
            raise SystemExit(HOW_TO_GET)
        super().__init__(scratch)
        self.home = GiteaHome(self.folder, self.port)
        self.url = self.home.url

    def command(self) -> list[object]:
        return [*self.home.program, "web"]

    def start(self) -> None:
        super().start()
        said = self.home.add_user("dev", "--access-token")
        self.token = said.split("Access token was successfully created...")[1].split()[0]

    def call(self, path: str, body: object) -> Any:
        return json.loads(post(f"{self.url}/api/v1{path}", json.dumps(body).encode(),
                               {"Authorization": f"token {self.token}"}))

    def remote(self, repository: str) -> str:
        return f"http://dev:{self.token}@127.0.0.1:{self.port}/{repository}.git"

    def pull_requests(self, name: str, files: int, commits: int, count: int) -> list[Any]:
        """Makes a private repository, and returns the payloads that tell of its pull requests' opening."""
        repository = self.call("/user/repos", {"name": name, "private": True, "default_branch": "main"})
        made = self.folder.parent / f"{name}.git"
        subprocess.run(["git", "init", "--quiet", "--bare", made], check=True)
        subprocess.run(["git", "-C", made, "fast-import", "--quiet"], input="".join(history(files, commits, count)),
                       text=True, check=True)
        subprocess.run(["git", "-C", made, "push", "--quiet", "--all", self.remote(f"dev/{name}")], check=True,
                       capture_output=True)
        pulls: list[Any] = []

        def open_next() -> bool:
            wanted = {"head": f"topic{len(pulls)}", "base": "main", "title": "Title"}
            pulls.append(self.call(f"/repos/dev/{name}/pulls", wanted))
            return len(pulls) == count

        wait_until(open_next)
        wait_until(lambda: self.count("pull_request WHERE status = 1") == 0)  # It checks each for conflicts.
        return [{"action": "opened", "number": pull["number"], "pull_request": pull, "repository": repository,
                 "sender": pull["user"]} for pull in pulls]

    def count(self, rows: str) -> int:
        return int(self.home.rows(f"SELECT count(*) FROM {rows}")[0][0])

    def time_to_verdicts(self, port: int, payloads: list[Any]) -> float:
        """Sends the webhooks, and returns the seconds until its database has a success for each."""
        verdicts = "commit_status WHERE state = 'success'"
        before, began = self.count(verdicts), time.monotonic()
        for payload in payloads:
            body = json.dumps(payload).encode()
            post(f"http://127.0.0.1:{port}/hooks/gitea", body,
                 {"X-Gitea-Event": "pull_request", "X-Gitea-Delivery": str(uuid.uuid4()),
                  "X-Gitea-Signature": hmac.new(SECRET.encode(), body, "sha256").hexdigest()})
        wait_until(lambda: self.count(verdicts) >= before + len(payloads))
        return time.monotonic() - began
