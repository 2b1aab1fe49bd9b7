"""The least that a pull request bot does: two statuses, a fetch into a mirror, and a checkout. Four at a time."""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from forge import post

PORT, GITEA, TOKEN = sys.argv[1:]
workers, fetching = ThreadPoolExecutor(4), threading.Lock()


def git(*arguments: str) -> None:
    subprocess.run(["git", *arguments], check=True)


def run(event: Any) -> None:
    repository, head = event["repository"]["full_name"], event["pull_request"]["head"]["sha"]

    def tell(state: str) -> None:
        post(f"{GITEA}/api/v1/repos/{repository}/statuses/{head}",
             json.dumps({"state": state, "context": "bare"}).encode(), {"Authorization": f"token {TOKEN}"})

    tell("pending")
    with fetching:
        git("-C", "mirror", "-c", f"http.extraHeader=Authorization: token {TOKEN}", "fetch", "--quiet",
            f"{GITEA}/{repository}.git", f"+{head}:refs/pull/{event['number']}")
    folder = tempfile.mkdtemp(dir=".")
    git("clone", "--quiet", "--shared", "--no-checkout", "mirror", folder)
    git("-C", folder, "checkout", "--quiet", head)
    subprocess.run(["true"], cwd=folder, check=True)
    tell("success")
    shutil.rmtree(folder)


class Hook(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        workers.submit(run, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(202)
        self.end_headers()


git("init", "--quiet", "--bare", "mirror")
HTTPServer(("127.0.0.1", int(PORT)), Hook).serve_forever()
