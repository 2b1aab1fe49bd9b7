#!/usr/bin/env python3
"""Runs a command on each item's payload: HEADWAY_TOKEN=... worker.py COMMAND [ARG...]"""
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

LANE = os.environ.get("HEADWAY_API", "http://127.0.0.1:8081") + "/v1/lanes/webhooks"
HEADERS = {"Authorization": "Bearer " + os.environ["HEADWAY_TOKEN"]}


def post(path: str, **body: object) -> Any:
    """Repeats the request while the server is away. That is safe for all three, given a claim id."""
    while True:
        try:
            with urlopen(Request(LANE + path, json.dumps(body).encode(), HEADERS), timeout=60) as reply:
                return json.load(reply)
        except OSError as error:
            if isinstance(error, HTTPError) and error.code < 500:
                sys.exit(error.read().decode())  # Such as lease_lost: the item is no longer ours.
            print(error, file=sys.stderr)
            time.sleep(1)


while True:
    claim = post("/claim", worker="worker.py", claim_id=os.urandom(16).hex(), wait_ms=30_000)
    for item in claim["items"]:
        work = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE)
        running = ThreadPoolExecutor(1).submit(work.communicate, json.dumps(item["payload"]).encode())
        try:
            while wait([running], claim["lease_ms"] / 3000).not_done:
                post(f"/leases/{claim['lease']}/heartbeat")
        finally:
            work.terminate()
        post(f"/leases/{claim['lease']}/finish", outcome="retry" if work.returncode else "completed")
