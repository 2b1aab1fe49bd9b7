#!/usr/bin/env python3
"""Shows an outcome as a commit status: headway work --lane statuses -- status.py

FORGE is github, gitlab or gitea. FORGE_API is its API's address, and FORGE_TOKEN may write statuses.
CONSOLE is where the author can reach Headway's console.
"""
import json
import os
import sys
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

# A head that was superseded has not passed, so it is never green.
STATES = {
    "github": {"processing": "pending", "completed": "success", "failed": "failure", "superseded": "error"},
    "gitea": {"processing": "pending", "completed": "success", "failed": "failure", "superseded": "warning"},
    "gitlab": {"processing": "running", "completed": "success", "failed": "failed", "superseded": "canceled"},
}
WORDS = {"processing": "Running", "completed": "Passed", "failed": "Failed", "superseded": "Skipped for a newer push"}
FAIL_FOR_GOOD = 65

forge, item = os.environ["FORGE"], json.load(sys.stdin)
if item.get("role") != "replaceable" or not {"head", "repository"} <= item.keys():
    sys.exit()  # A label or a comment says nothing about the commit.

state, words = item["state"], WORDS.get(item["state"])
if item.get("reason") in ("closed", "while_closed"):
    words = "Skipped, since it was closed"
elif item.get("reason") == "untrusted":
    state, words = "processing", "Waiting for an operator"
elif state == "skipped":
    state, words = "completed", "Skipped"  # Its worker found nothing to do.
status = {
    "state": STATES[forge][state],
    "context": f"headway/{item['lane']}",
    "description": words,
    "target_url": f"{os.environ['CONSOLE']}/#/item?id={item['id']}",
}
name = item["repository"]
project = "projects/" + quote(name, safe="") if forge == "gitlab" else "repos/" + quote(name)
headers = {"Authorization": "Bearer " + os.environ["FORGE_TOKEN"], "Content-Type": "application/json"}
address = f"{os.environ['FORGE_API']}/{project}/statuses/{quote(item['head'], safe='')}"
try:
    urlopen(Request(address, json.dumps(status).encode(), headers), timeout=30).close()
except HTTPError as error:
    said = error.read().decode(errors="replace")
    if "Cannot transition status" not in said:  # GitLab has that state already.
        print(f"{forge} answered {error.code}: {said}", file=sys.stderr)
        sys.exit(FAIL_FOR_GOOD if error.code in (404, 422) else 1)
