"""Each recipe of the manual, on the real program. A test is named after its recipe's heading."""
import json
import re
import subprocess
import unittest
from datetime import UTC, datetime, timedelta

from served import PROGRAM, SOURCE, Server, free_port, wait_for

SECTION = (SOURCE / "docs/rules.md").read_text().partition("\n## Recipes\n")[2]
RECIPES = {"test_" + "_".join(re.findall("[a-z]+", title.lower())): toml for title, toml in
           re.findall(r"^### (.*?)\n.*?```toml\n(.*?)```", SECTION, re.M | re.S)}


class Recipes(unittest.TestCase):
    def setUp(self):
        # In place of GitHub's API there is one that is away, and a list of writers.
        api = f'trusted = ["ann"]\napi.url = "http://127.0.0.1:{free_port()}"\napi.token = "test-token-0123456789"'
        recipe = RECIPES[self._testMethodName].replace('api.token = "env:FORGE_TOKEN"', api)
        self.server = Server(self, recipe.replace("docs/", f"{SOURCE}/docs/"))
        self.assertEqual(self.headway("check-config", "headway.toml").stderr, "")
        self.second = 0

    def headway(self, *arguments, text=None):
        return subprocess.run([PROGRAM, *arguments], cwd=self.server.folder, input=text, text=True, check=True,
                              capture_output=True, env={"HEADWAY_API": self.server.api, "HEADWAY_DATA": "data"})

    def now(self):
        self.second += 1
        return f"2024-01-01T00:00:{self.second:02}Z"

    def send(self, label, event, **payload):
        payload = {"repository": {"id": 1, "full_name": "acme/app"}, "sender": {"type": "User"}, **payload}
        return json.loads(self.headway("send", "--config", "headway.toml", "--to", self.server.hooks, "--event", event,
                                       "--delivery-id", label, "-", text=json.dumps(payload)).stdout)

    def pull(self, label, action="synchronize", head=None, base="main", draft=False, labels=(), **more):
        return self.send(label, "pull_request", action=action, **more, pull_request={
            "number": 7, "updated_at": self.now(), "head": {"sha": head or label}, "base": {"ref": base},
            "draft": draft, "labels": [{"name": name} for name in labels]})

    def comment(self, label, text, **more):
        return self.send(label, "issue_comment", action="created", issue={"number": 7},
                         comment={"body": text, "created_at": self.now()}, **more)

    def runs(self, lane="webhooks"):
        labels = []
        while (claim := self.server.ask(f"/v1/lanes/{lane}/claim", {}))["items"]:
            labels.append(claim["items"][0]["delivery_id"])
            self.server.ask(f"/v1/lanes/{lane}/leases/{claim['lease']}/finish", {"outcome": "completed"})
        return labels

    def test_ignore_bots_and_drafts(self):
        self.pull("draft", "opened", draft=True)
        self.comment("reply", "Planned.", sender={"type": "Bot"})
        self.pull("ready", "ready_for_review", "draft")
        self.assertEqual(self.runs(), ["ready"])

    def test_only_some_base_branches(self):
        statuses = [self.pull(base, base=base)["status"] for base in ("main", "release/2", "topic")]
        self.assertEqual(statuses, ["queued", "queued", "ignored"])
        self.pull("close", "closed", base="topic")
        self.assertEqual(self.runs(), ["close"])

    def test_skip_skip_ci(self):
        for before, head, message in ("a", "b", "Tidy"), ("b", "c", "Release 2\n\n[skip ci]"):
            self.send(head, "push", ref="refs/heads/main", before=before, after=head, head_commit={"message": message})
        self.assertEqual(self.runs(), ["b"])

    def test_only_apply_is_a_barrier(self):
        self.pull("A")
        self.comment("chat", "Shall we apply?")
        self.pull("B")
        self.comment("apply", "Atlantis apply\r\n")
        self.pull("C")
        self.assertEqual(self.runs(), ["chat", "B", "apply", "C"])

    def test_a_deploy_command(self):
        (self.server.folder / "deployer").write_text('#!/bin/sh\necho "$1 $HEADWAY_HEAD" | tee -a notes')
        (self.server.folder / "deployer").chmod(0o755)

        def ended(sent):
            item = f"/v1/items/{sent['id']}"
            return wait_for("its end", lambda: {self.server.ask(item)["state"]} - {"pending", "processing"}).pop()

        def deploy(label, written, state="open"):
            return ended(self.send(label, "issue_comment", action="created",
                                   issue={"number": 7, "state": state, "pull_request": {}},
                                   comment={"body": "/deploy", "created_at": written, "user": {"login": "ann"}}))

        self.assertEqual(ended(self.pull("A")), "completed")
        later = (datetime.now(UTC) + timedelta(minutes=1)).isoformat()
        self.assertEqual([deploy("early", self.now()), deploy("in time", later), deploy("merged", later, "closed")],
                         ["completed", "completed", "skipped"])
        self.assertEqual((self.server.folder / "notes").read_text(), "plan A\napply A\n")
        replies = [self.server.ask(f"/v1/items/{x['id']}/body")
                   for x in self.server.ask("/v1/items?lane=publications")["items"]]
        self.assertEqual([re.split("[.:]", x)[0] for x in replies],
                         ["The apply passed", "Not deployed", "The plan passed"])

    def test_review_coalesces_with_pushes(self):
        self.pull("A")
        self.comment("first", "/review")
        second = self.comment("second", "/review all")["id"]
        self.assertEqual(self.runs(), ["A", "second"])
        self.comment("third", "/review")
        self.pull("B")
        self.assertEqual(self.runs(), ["B"])

        self.assertIn('Shaped by the rule "#1".', self.headway("explain", second).stdout)
        self.assertRegex(self.headway("send", "--dry-run", "--config", "headway.toml", second).stdout,
                         r"(?s)text +/review all\n.*rules +#1\nkey +github:acme/app#7\nrole +replaceable\n"
                         r"work +pull_request\nversion +2024-01-01T00:00:03Z\n")
        self.assertIn('headway_rule_matches_total{lane="webhooks",rule="#1"} 3', self.server.metrics())

    def test_a_stop_command_in_a_lane_of_its_own(self):
        self.pull("A")
        self.server.ask("/v1/lanes/plans/claim", {})
        self.comment("stop", "atlantis cancel")
        self.assertEqual(self.runs("stops"), ["stop"])

    def test_a_new_base_replaces_the_run_and_a_new_title_does_not(self):
        self.pull("A")
        self.pull("title", "edited", "A", changes={"title": {"from": "Old"}})
        self.pull("base", "edited", "A", "release", changes={"base": {"ref": {"from": "main"}}})
        self.assertEqual(self.runs(), ["title", "base"])

    def test_keep_opened(self):
        self.pull("A", "opened")
        self.pull("B")
        self.pull("C")
        self.assertEqual(self.runs(), ["A", "C"])
        self.second = 0
        self.pull("late", "opened")
        self.assertEqual(self.runs(), ["late", "C"])

    def test_two_bots_on_one_webhook(self):
        self.assertEqual([item["lane"] for item in self.pull("A")["items"]], ["plans", "reviews"])
        self.pull("B", labels=["bug", "no-review"])
        self.assertEqual((self.runs("plans"), self.runs("reviews")), (["B"], ["A"]))
        self.pull("close", "closed", labels=["no-review"])
        self.assertEqual(self.runs("reviews"), ["close"])

    def test_jobs_and_deployments_by_a_key_of_their_own(self):
        old, new = self.now(), self.now()
        for status in "completed", "in_progress":
            job = {"id": 3, "status": status, "started_at": old}
            self.send(status, "workflow_job", action=status, workflow_job=job)
        for label, time in ("new", new), ("old", old):
            reply = self.send(label, "deployment", deployment={"environment": "prod", "created_at": time})
        self.assertEqual((reply["key"], self.runs()), ("github:env:acme/app/prod", ["completed", "new"]))


assert RECIPES.keys() == set(unittest.defaultTestLoader.getTestCaseNames(Recipes)), "each recipe has a test"

if __name__ == "__main__":
    unittest.main()
