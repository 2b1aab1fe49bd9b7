"""The real program as a fixture, for the tests that are scripts."""
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

PROGRAM = Path(os.environ["HEADWAY"]).resolve()
SOURCE = Path(__file__).resolve().parents[2]
PATIENCE_S = 60


def wait_for(what, look):
    """Returns the first true value of `look()`."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


def fetch(url, method="GET", body=None, headers=None):
    """Returns the status, the media type and the body, also of a refusal."""
    try:
        reply = build_opener(ProxyHandler({})).open(Request(url, body, headers or {}, method=method), None, PATIENCE_S)
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, reply.headers.get_content_type(), reply.read()


class Server:
    """Runs on free loopback ports and in a temporary folder, until the test ends."""

    def __init__(self, test, settings, program=PROGRAM):
        self.folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "headway.toml").write_text(settings)
        log = self.folder / "log"
        with log.open("w") as sink:
            self.process = subprocess.Popen(
                [program, "serve", "--config", "headway.toml", "--data", "data",
                 "--listen", "127.0.0.1:0", "--api-listen", "127.0.0.1:0"], cwd=self.folder, stderr=sink)
        test.addCleanup(self.stop)

        def addresses():
            assert self.process.poll() is None, log.read_text()
            return re.search(r"webhooks on (\S+)\n.*API on (\S+)\n", log.read_text(), re.DOTALL)

        self.hooks, self.api = wait_for("the server", addresses).groups()
        self.token = (self.folder / "data/api.token").read_text().strip()

    def ask(self, path, body=None):
        """GETs a path, or POSTs a body to it, and requires success."""
        data = None if body is None else json.dumps(body).encode()
        status, _, reply = fetch(self.api + path, "POST" if data else "GET", data,
                                 {"Authorization": f"Bearer {self.token}"})
        assert status < 300, reply
        return json.loads(reply)

    def metrics(self):
        return fetch(self.api + "/metrics", headers={"Authorization": f"Bearer {self.token}"})[2].decode()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, (self.folder / "log").read_text()
