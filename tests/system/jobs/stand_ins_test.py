"""Jobs on stand-ins for GitHub and GitLab, whose repository is served by git itself."""
import base64
import json
import os
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bot import SECRET, require_bubblewrap
from served import Server, wait_for

REPOSITORY = {"id": 42, "full_name": "acme/app", "private": True, "clone_url": "http://127.0.0.1/never/used.git"}
RUN = 'echo "$HEADWAY_ON $(git log -1 --format=%s) $HEADWAY_BASE" $(cat "$HEADWAY_CHANGED")'


class Forge(BaseHTTPRequestHandler):
    """The test that is `server.test` answers for the API."""

    def respond(self):
        test, sent = self.server.test, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, _, query = self.path.partition("?")
        status, headers = 200, []
        if ".git/" not in path:
            body = json.dumps(test.answer(path)).encode()
        elif test.moved_to:
            status, headers, body = 301, [("Location", test.moved_to + self.path)], b""
        else:
            test.logins.add(base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode())
            said = subprocess.run(["git", "http-backend"], input=sent, capture_output=True, env={
                "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": test.root, "GIT_HTTP_EXPORT_ALL": "1",
                "PATH_INFO": path, "REQUEST_METHOD": self.command, "QUERY_STRING": query,
                "GIT_PROTOCOL": self.headers["Git-Protocol"],
                "CONTENT_TYPE": self.headers.get("Content-Type", "")}).stdout
            head, _, body = said.partition(b"\r\n\r\n")
            headers = [line.split(": ", 1) for line in head.decode().splitlines()]
        self.send_response(status)
        for name, text in [("Content-Length", len(body)), *headers]:
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = respond

    def log_message(self, *_):
        pass


class StandIns(unittest.TestCase):
    def setUp(self):
        require_bubblewrap(self)
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.logins, self.moved_to = set(), None
        self.url = self.start_forge(self)

    def start_forge(self, test):
        forge = ThreadingHTTPServer(("127.0.0.1", 0), Forge)
        forge.test = test
        threading.Thread(target=forge.serve_forever, args=(0.05,), daemon=True).start()
        self.addCleanup(forge.server_close)
        self.addCleanup(forge.shutdown)
        return f"http://127.0.0.1:{forge.server_port}"

    def make_repository(self, hashes="sha1"):
        """The branch main has the commit `base`. On it are `first` and `second`, each with a file of its name."""
        folder = self.root / "acme/app.git"
        folder.mkdir(parents=True)

        def git(*arguments):
            return subprocess.run(["git", "-c", "user.name=dev", "-c", "user.email=dev@example.invalid", *arguments],
                                  cwd=folder, check=True, capture_output=True, text=True).stdout.strip()

        git("init", "--initial-branch=topic", f"--object-format={hashes}")
        self.heads = {}
        for name in "base", "first", "second":
            (folder / name).touch()
            git("add", name)
            git("commit", "--message", name)
            self.heads[name] = git("rev-parse", "HEAD")
        git("branch", "main", self.heads["base"])

    def serve(self, provider, api):
        self.server = Server(self, f'[sources.{provider}]\nsecret = "{SECRET}"\ntrusted = ["mate"]\napi = {{ {api} }}\n'
                                   f'[jobs.check]\nrun = {json.dumps(RUN)}\nrepositories = ["acme/app"]\n'
                                   'max_attempts = 1')
        self.provider = provider

    def pull(self, head):
        return {"number": 7, "state": "open", "updated_at": "2024-01-01T00:00:00Z", "user": {"login": "mate"},
                "head": {"sha": self.heads[head], "repo": REPOSITORY}, "base": {"ref": "main", "repo": REPOSITORY}}

    def answer(self, path):
        if path.endswith("/pulls/7"):
            return self.pull("second")
        return REPOSITORY | {"token": "of-the-installation", "account": {"login": "acme"}}

    def outcome(self, event, payload):
        """What the run of this webhook prints, or else its error."""
        (self.root / "payload.json").write_text(json.dumps(payload))
        self.server.command("send", "--to", self.server.hooks.removesuffix(f"/hooks/{self.provider}"), "--event", event,
                            "--config", self.server.folder / "headway.toml", self.root / "payload.json")
        item = wait_for("its end", lambda: [each for each in self.server.ask("/v1/items?lane=check")["items"][:1]
                                            if each["state"] not in ("pending", "processing")])[0]
        return item.get("error") or self.server.command("logs", item["id"]).strip()

    def test_an_app_runs_a_pull_request_a_head_that_it_never_saw_and_a_merge_group(self):
        self.make_repository()
        subprocess.run(["openssl", "genrsa", "-out", self.root / "app.pem", "2048"], check=True, capture_output=True)
        self.serve("github", f'url = "{self.url}/api/v3", app_id = "7", private_key = "file:{self.root}/app.pem"')
        about = {"repository": REPOSITORY}
        self.assertEqual(self.outcome("pull_request", about | {"action": "opened", "pull_request": self.pull("first")}),
                         "pull_request first main first")
        comment = {"id": 5, "body": "/check", "user": {"login": "mate"}, "created_at": "2024-01-01T00:00:09Z"}
        self.assertEqual(self.outcome("issue_comment", about | {"action": "created", "comment": comment,
                                                                "issue": {"number": 7, "pull_request": {}}}),
                         "comment second main first second")
        group = {"merge_group": {"head_sha": self.heads["first"], "base_ref": "refs/heads/main"}}
        self.assertEqual(self.outcome("merge_group", about | group | {"action": "checks_requested"}),
                         "pull_request first main first")
        self.assertEqual(self.outcome("merge_group", about | group | {"action": "destroyed"}),
                         "it only ends the work before it")
        self.assertEqual(self.logins, {"x-access-token:of-the-installation"})

    def test_a_merge_request_with_sha256_whose_base_is_gone_has_changed_all(self):
        self.make_repository("sha256")
        self.serve("gitlab", f'url = "{self.url}/api/v4/", token = "test-token"')
        request = {"iid": 7, "action": "open", "target_branch": "gone", "last_commit": {"id": self.heads["first"]}}
        self.assertEqual(self.outcome("merge_request", {"project": {"id": 42, "path_with_namespace": "acme/app"},
                                                        "object_attributes": request}),
                         "pull_request first gone base first")
        self.assertEqual(self.logins, {"oauth2:test-token"})

    def test_a_redirect_is_not_followed(self):
        self.make_repository()
        other = StandIns()
        other.root, other.logins, other.moved_to = self.root, set(), None
        self.moved_to = self.start_forge(other)
        self.serve("github", f'url = "{self.url}", token = "test-token"')
        opened = {"action": "opened", "repository": REPOSITORY, "pull_request": self.pull("first")}
        self.assertRegex(self.outcome("pull_request", opened), "cannot fetch .*301")
        self.assertEqual(other.logins, set())


if __name__ == "__main__":
    unittest.main()
