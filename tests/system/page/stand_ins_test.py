"""Statuses and comments on stand-ins for GitHub and GitLab."""
import hmac
import itertools
import json
import re
import subprocess
import sys
import tempfile
import time
import unittest
import uuid
from pathlib import Path

from github import head_of, send_pull
from served import SOURCE, Server, fetch, wait_for
from stand_in import StandIn

SECRET = "test-secret-0123456789"


class Page(unittest.TestCase):
    def serve(self, provider, answer, credentials='token = "test-token"', more=""):
        self.ids = itertools.count(1)
        self.comments, self.shown = {}, {}
        self.forge = StandIn(self, answer)
        self.server = Server(self, f"""
            [sources.{provider}]
            secret = "{SECRET}"
            api = {{ url = "{self.forge.url}", {credentials} }}
            verify_head = false
            {more}
            [lanes.webhooks]
            status = true
            [lanes.publications]
            kind = "publication"
            post_to = "{provider}"
            """)
        self.hooks = self.server.hooks.removesuffix(f"/hooks/{provider}")

    def restart(self, *commands):
        """Runs the commands on its store in between."""
        self.server.stop()
        for each in commands:
            subprocess.run([self.server.program, *each, "--data", "data"], cwd=self.server.folder, check=True,
                           capture_output=True)
        self.server.launch()
        self.server.await_start()

    def claim(self):
        return self.server.ask("/v1/lanes/webhooks/claim", {})

    def finish(self, claim, result=None, **report):
        if result:
            report["publish"] = {"lane": "publications", "payload": result}
        self.server.ask(f"/v1/lanes/webhooks/leases/{claim['lease']}/finish", {"outcome": "completed"} | report)

    def shows(self, version, description):
        head = head_of(version)
        wait_for(description, lambda: self.shown.get(head, {}).get("description", "").startswith(description))
        return self.shown[head]

    def ends(self, state, count):
        wait_for(state, lambda: self.server.ask("/v1/lanes/publications")["totals"][state] == count)


class GitHub(Page):
    refusal = None

    def answer(self, call):
        path = call.target.partition("?")[0]
        author = {"login": "bot" if "test-token" in call.headers["Authorization"] else "checker[bot]"}
        if found := re.fullmatch(r"/repos/(\w+)/app/installation", path):
            return 200, {"id": len(found[1]), "account": {"login": found[1]}}
        if path.endswith("/access_tokens"):
            return 201, {"token": "of-" + path.split("/")[3]}
        if path in ("/user", "/app"):
            return 200, author if path == "/user" else {"slug": "checker"}
        if call.method != "GET" and self.refusal and path.startswith("/repos/acme/"):
            return self.refusal
        if "/statuses/" in path:
            self.shown[path.rpartition("/")[2]] = call.sent
            return 201, {"id": 1}
        if path.endswith("/permission"):
            return 200, {"permission": "write" if "/mate/" in path else "read"}
        if "/issues/" not in path:
            return 200, {"id": 42, "full_name": path.removeprefix("/repos/")}
        if call.method == "GET":
            page = int((re.findall(r"&page=(\d+)", call.target) or [1])[0])
            more = [("Link", f'<{path}?per_page=100&page={page + 1}>; rel="next"')] * (len(self.comments) > page * 100)
            return 200, list(self.comments.values())[page * 100 - 100:page * 100], *more
        number = next(self.ids) if call.method == "POST" else int(path.rpartition("/")[2])
        if call.method == "DELETE":
            return 204, self.comments.pop(number)
        self.comments[number] = {"id": number, "user": author, "body": call.sent["body"]}
        return 201 if call.method == "POST" else 200, self.comments[number]

    def app(self):
        key = Path(self.enterContext(tempfile.TemporaryDirectory())) / "app.pem"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        return f'app_id = "7", private_key = "file:{key}"'

    def test_all_that_is_sent_is_as_its_description_has_it(self):
        exchanges = []
        for credentials in 'token = "test-token"', self.app():
            self.serve("github", self.answer, credentials)
            for number in itertools.islice(self.ids, 150):
                self.comments[number] = {"id": number, "user": {"login": "guest"}, "body": "Hello"}
            for version in 1, 2:
                send_pull(self.hooks, SECRET, 7, version)
            self.finish(self.claim(), "First", verdict="failed", url="https://ci.example/1")
            self.ends("completed", 1)
            self.comments[999] = self.comments[151] | {"id": 999}
            send_pull(self.hooks, SECRET, 7, 3)
            self.assertEqual(self.shows(3, "Queued")["state"], "pending")
            self.finish(self.claim(), {"body": "Second", "create": False}, outcome="skipped", reason="paths")
            self.ends("completed", 2)
            self.assertEqual([self.shows(version, text)["state"] for version, text in
                              [(1, "Skipped for a newer push"), (2, "Failed"), (3, "Skipped: none of its paths")]],
                             ["error", "failure", "success"])
            self.assertEqual([x["method"] for x in self.forge.writes("comments")], ["POST", "PATCH", "DELETE"])
            self.assertEqual(self.server.ask("/v1/items?state=skipped")["items"][0]["reason"], "paths")
            exchanges += self.forge.exchanges
        faults = subprocess.run([sys.executable, SOURCE / "tests/http/recovery/described_by_github.py"], text=True,
                                input=json.dumps(exchanges), capture_output=True)
        self.assertEqual(faults.stdout + faults.stderr, "")

    def send(self, event, source="github", **fields):
        body = json.dumps({"repository": {"id": 42, "full_name": "acme/app"}} | fields).encode()
        self.assertEqual(fetch(f"{self.hooks}/hooks/{source}", "POST", body, {
            "X-GitHub-Event": event, "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()})[0], 202)

    def test_a_branch_a_merge_group_and_a_strangers_fork_have_their_statuses(self):
        self.serve("github", self.answer, more='replaceable = ["push", "pull_request.opened"]')
        self.send("push", ref="refs/heads/main", before=head_of(9), after=head_of(1))
        self.send("merge_group", action="checks_requested", merge_group={"head_sha": head_of(2)})
        self.send("merge_group", action="destroyed", merge_group={"head_sha": head_of(3)})
        self.send("pull_request", action="labeled", pull_request={"number": 8, "head": {"sha": head_of(4)}})
        self.send("pull_request", action="opened", pull_request={
            "number": 7, "updated_at": "2026-01-01T00:00:00Z", "head": {"sha": head_of(5), "repo": None}})
        self.server.command("work", "--drain", "--", SOURCE / "docs/examples/review.sh", "sh", "-c", "exit 65")
        self.assertEqual([self.shows(version, "Failed")["context"] for version in (1, 2)],
                         ["headway/webhooks/push", "headway/webhooks"])
        self.assertEqual(self.shows(5, "Waiting for an operator")["state"], "pending")
        self.assertEqual(sorted(self.shown), [head_of(version) for version in (1, 2, 5)])

    def test_a_strangers_comment_sets_no_status_also_for_a_worker_that_takes_it(self):
        self.serve("github", self.answer, more="""
            [[lanes.webhooks.rules]]
            when = { event = "issue_comment" }
            role = "replaceable"
            work = "pull_request"
            """)
        public = {"id": 42, "full_name": "acme/app", "private": False}
        self.send("pull_request", action="opened", repository=public, pull_request={
            "number": 7, "updated_at": "2026-01-01T00:00:00Z", "head": {"sha": head_of(1)}})
        self.finish(self.claim(), verdict="failed")
        self.shows(1, "Failed")
        for second, author, verdict in (1, "guest", "passed"), (2, "mate", "failed"):
            self.send("issue_comment", action="created", repository=public, issue={"number": 7, "pull_request": {}},
                      comment={"body": "/again", "user": {"login": author},
                               "created_at": f"2026-01-01T00:00:0{second}Z"})
            self.finish(self.claim(), verdict=verdict, url=f"https://ci.example/{author}")
            wait_for("the writes", lambda: not self.server.ask("/v1/items?lane=_statuses&state=pending")["items"])
        wait_for("the writer's", lambda: self.shown[head_of(1)].get("target_url") == "https://ci.example/mate")
        self.assertNotIn("success", [x["sent"]["state"] for x in self.forge.writes("statuses")])

    def test_a_head_that_a_close_outran_says_so(self):
        self.serve("github", self.answer)
        send_pull(self.hooks, SECRET, 7, 1)
        send_pull(self.hooks, SECRET, 7, 2, "closed")
        self.claim()
        self.assertEqual(self.shows(1, "Skipped")["description"], "Skipped, since it was closed")

    def test_a_move_leaves_nothing_queued_under_the_old_name(self):
        def last_shown():
            return {x["sent"]["context"]: x["sent"]["description"] for x in self.forge.writes("statuses")}

        self.serve("github", self.answer, more='lane = "webhooks"')
        send_pull(self.hooks, SECRET, 7, 1)
        self.shows(1, "Queued")
        settings = self.server.folder / "headway.toml"
        settings.write_text(settings.read_text().replace("webhooks", "checks"))
        self.restart()
        self.server.ask("/v1/lanes/webhooks/move", {"to": "checks"})
        wait_for("both", lambda: last_shown() == {"headway/webhooks": "Cancelled", "headway/checks": "Queued"})

    def test_a_restore_leaves_nothing_running(self):
        self.serve("github", self.answer)
        for number in 1, 2:
            send_pull(self.hooks, SECRET, number, number)
            running = self.claim()["items"][0]["id"]
            self.shows(number, "Running")
        self.server.ask(f"/v1/items/{running}/cancel", {"running": True})
        self.restart(["backup", "copy"], ["restore", "copy", "--replace"])
        self.assertEqual([self.shows(1, "Queued")["state"], self.shows(2, "Cancelled")["state"]], ["pending", "error"])

    def test_nobody_can_enqueue_a_status(self):
        self.serve("github", self.answer)
        status, _, reply = fetch(self.server.api + "/v1/lanes/_statuses/items", "POST", b'{"payload": {}}',
                                 {"Authorization": f"Bearer {self.server.token}"})
        self.assertEqual((status // 100, json.loads(reply)["code"]), (4, "wrong_lane_kind"))

    def test_a_result_goes_to_its_own_source_and_never_to_another_forge(self):
        other = StandIn(self, self.answer)
        self.serve("github", self.answer, more=f"""[sources.other]
            secret = "{SECRET}"
            api = {{ url = "{other.url}", token = "test-token" }}""")
        self.send("pull_request", "other", action="opened", pull_request={
            "number": 7, "updated_at": "2026-01-01T00:00:00Z", "head": {"sha": head_of(1)}})
        self.finish(self.claim(), "For the other")
        self.ends("failed", 1)
        settings = (self.server.folder / "headway.toml").read_text()
        self.server.reload(settings.replace('post_to = "github"', 'post_to = ["github", "other"]'))
        self.server.command("retry", "--all", "failed", "--lane", "publications")
        self.ends("completed", 1)
        self.assertEqual((self.forge.exchanges, len(other.writes("comments"))), ([], 1))

    def test_a_burst_of_ten_pushes_costs_few_writes(self):
        self.serve("github", self.answer)
        for version in range(1, 11):
            send_pull(self.hooks, SECRET, 7, version)
            self.finish(self.claim(), outcome="completed" if version % 2 == 0 else "release")
        for version in range(1, 11):
            self.shows(version, "Skipped" if version % 2 else "Passed")
        self.assertLessEqual(len(self.forge.writes()), 25)

    def meet_limit(self, seconds):
        self.refusal = 403, {"message": "You have exceeded a secondary rate limit"}, ("Retry-After", seconds)
        self.serve("github", self.answer, self.app())
        began = time.monotonic()
        send_pull(self.hooks, SECRET, 1, 1)
        self.finish(self.claim())
        wait_for("the limit", lambda: self.server.ask("/v1/lanes/_statuses").get("forge_trouble"))
        self.refusal = None
        return began

    def test_one_installations_limit_holds_up_no_other(self):
        self.meet_limit(3600)
        for version, owner in (2, "acme"), (3, "others"):
            send_pull(self.hooks, SECRET, version, version, owner=owner)
            self.finish(self.claim())
        self.shows(3, "Passed")
        self.assertEqual(list(self.shown), [head_of(3)])

    def test_a_write_waits_out_a_limit(self):
        began = self.meet_limit(4)
        self.shows(1, "Passed")
        self.assertGreater(time.monotonic() - began, 3)

    def test_an_outage_costs_no_attempt_and_a_refusal_for_good_fails(self):
        self.refusal = 503, {}
        self.serve("github", self.answer)
        send_pull(self.hooks, SECRET, 7, 1)
        self.finish(self.claim(), "Waited")
        wait_for("a second try", lambda: len(self.forge.writes("comments")) > 1)
        self.assertIn("503", self.server.ask("/v1/lanes/publications")["forge_trouble"]["cause"])
        self.refusal = 403, {"message": "Repository was archived so is read-only."}
        self.ends("failed", 1)
        (failed,) = self.server.ask("/v1/items?lane=publications")["items"]
        self.assertEqual(failed["attempts"], 1)
        wait_for("the status to fail", lambda: self.server.ask("/v1/lanes/_statuses")["depth"]["failed"])
        for asked in "acme/app#7", head_of(1):
            self.assertIn(f"{head_of(1)} answered 403 Repository was archived", self.server.command("explain", asked))
        self.refusal = None
        for remedy in re.findall("`headway (retry .*?)`", self.server.command("status")):
            self.server.command(*remedy.split())
        self.ends("completed", 1)
        self.shows(1, "Passed")
        wait_for("its report", lambda: "_statuses" not in self.server.command("explain", head_of(1)))

    def test_a_token_that_may_not_ask_whose_it_is_makes_no_second_comment_after_a_restart(self):
        self.serve("github", lambda call: (403, {}) if call.target == "/user" else self.answer(call))
        for version in 1, 2:
            self.restart()
            send_pull(self.hooks, SECRET, 7, version)
            self.finish(self.claim(), f"Round {version}")
            self.ends("completed", version)
        self.assertEqual([x["method"] for x in self.forge.writes("comments")], ["POST", "PATCH"])

    def test_a_result_that_is_no_markdown_fails_and_one_that_only_edits_makes_nothing(self):
        self.serve("github", self.answer)
        for version, result, state in (1, {"score": 1}, "failed"), (2, {"body": "Skip", "create": False}, "completed"):
            send_pull(self.hooks, SECRET, 7, version)
            self.finish(self.claim(), result)
            self.ends(state, 1)
        self.assertEqual(self.comments, {})


class GitLab(Page):
    def answer(self, call):
        path = call.target.partition("?")[0]
        if path == "/user":
            return 200, {"username": "bot"}
        if not path.startswith("/projects/42/"):
            return 405, {}
        if "/statuses/" in path:
            head = path.rpartition("/")[2]
            before, after = self.shown.get(head, {}).get("state"), call.sent["state"]
            if (before, after) in [("pending", "pending"), ("running", "pending"), ("running", "running")]:
                return 400, {"message": f"Cannot transition status via :enqueue from :{before}"}
            self.shown[head] = call.sent
            return 201, {}
        if call.method == "GET":
            return 200, list(self.comments.values())
        number = next(self.ids) if call.method == "POST" else int(path.rpartition("/")[2])
        self.comments[number] = {"id": number, "author": {"username": "bot"}, "body": call.sent["body"]}
        return 200, self.comments[number]

    def send(self, kind, **fields):
        event = {"object_kind": kind, "project": {"id": 42, "path_with_namespace": "acme/team/app"}} | fields
        return json.loads(fetch(self.hooks + "/hooks/gitlab", "POST", json.dumps(event).encode(), {
            "X-Gitlab-Event": "Hook", "X-Gitlab-Token": SECRET, "Idempotency-Key": str(uuid.uuid4())})[2])

    def push(self, version):
        self.send("merge_request", object_attributes={
            "iid": 7, "action": "update", "oldrev": head_of(version - 1), "last_commit": {"id": head_of(version)},
            "source_branch": "topic", "updated_at": f"2026-01-01T00:00:0{version}Z"})

    def test_a_status_goes_back_to_pending_and_a_comment_sets_off_nothing(self):
        self.serve("gitlab", self.answer)
        self.push(1)
        claim = self.claim()
        self.assertEqual(self.shows(1, "Running"),
                         {"state": "running", "name": "headway/webhooks", "description": "Running", "ref": "topic"})
        self.finish(claim, outcome="release")
        wait_for("it to be pending", lambda: self.shows(1, "Queued")["state"] == "pending")
        for version in 2, 3:
            self.push(version)
            self.finish(self.claim(), f"Round {version}\n/merge")
            self.ends("completed", version - 1)
        self.assertEqual(self.shows(1, "Skipped for a newer push")["state"], "canceled")
        (comment,) = self.comments.values()
        self.assertTrue(comment["body"].endswith("Round 3\n /merge"))

        def hears(author):
            return self.send("note", user={"username": author}, merge_request={"iid": 7},
                             object_attributes={"note": comment["body"]})["status"]

        self.assertEqual([hears("bot"), hears("guest")], ["ignored", "queued"])


if __name__ == "__main__":
    unittest.main()
