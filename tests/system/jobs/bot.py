"""A server with jobs before a live Gitea. Its repository is an organisation's and private, and its bot is no admin."""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlencode

from gitea import USER, Gitea, Repository
from served import Server, require, wait_for

SECRET = "test-secret-0123456789"


def require_bubblewrap(test):
    try:
        tried = subprocess.run(["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc",
                                "true"], capture_output=True, text=True)
        fault = tried.stderr if tried.returncode else ""
    except OSError as missing:
        fault = str(missing)
    require(test, not fault, f"it needs bubblewrap, which cannot run here: {fault}")


class Shared(Repository):
    """Of the organisation acme. The bot and mate may push, and guest may read."""

    def __init__(self, gitea, name):
        self.gitea, self.name = gitea, name
        gitea.ask("POST", "/orgs/acme/repos",
                  {"name": name, "auto_init": True, "default_branch": "main", "private": True})
        for user, permission in ("bot", "write"), ("mate", "write"), ("guest", "read"):
            self.ask("PUT", f"/collaborators/{user}", {"permission": permission})
        self.clone = tempfile.mkdtemp(dir=gitea.scratch)
        self.git("clone", self.remote(), ".")

    def remote(self, user=USER, owner="acme"):
        return super().remote(user, owner)

    def ask(self, method, path, body=None, user=USER):
        return self.gitea.ask(method, f"/repos/acme/{self.name}{path}", body, user)

    def change(self, files):
        for name, text in files.items():
            (Path(self.clone) / name).parent.mkdir(exist_ok=True)
            (Path(self.clone) / name).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change")
        return self.git("rev-parse", "HEAD").strip()

    def send(self, branch, files, *remote):
        head = self.change(files)
        self.git("push", "--force", self.remote(*remote), f"HEAD:refs/heads/{branch}")
        return head

    def open(self, branch, files, title="Title"):
        self.git("checkout", "--detach", "origin/main")
        head = self.send(branch, files)
        return self.open_pull(branch, title), head


class WithBot(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        owner = unittest.TestCase()
        cls.addClassCleanup(owner.doCleanups)
        require_bubblewrap(owner)
        cls.gitea = Gitea(owner)
        for name in "mate", "guest", "bot":
            cls.gitea.add_user(name)
        cls.gitea.ask("POST", "/orgs", {"username": "acme"})
        cls.token = cls.gitea.token("write:repository", "write:issue", "read:user", user="bot")

    def setUp(self):
        self.repo = Shared(self.gitea, self._testMethodName[5:40])
        self.shared = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def settings(self, jobs):
        return (f'[sources.gitea]\nsecret = "{SECRET}"\ntrusted = ["mate"]\n'
                f'api = {{ url = "{self.gitea.url}", token = "{self.token}" }}\n{jobs}')

    def serve(self, jobs, **variables):
        self.server = Server(self, self.settings(jobs), variables=variables)
        self.kept = self.server.folder / "data/jobs"
        self.repo.ask("POST", "/hooks", {
            "type": "gitea", "active": True, "events": ["pull_request", "push", "delete"],
            "config": {"url": self.server.hooks + "/hooks/gitea", "secret": SECRET, "content_type": "json"}})

    def job(self, name, run, more=""):
        """Its command may add lines to $NOTES, and use the folder $SHARED."""
        return (f'[jobs.{name}]\nrun = {json.dumps(run)}\nrepositories = ["acme/*"]\nwritable = ["{self.shared}"]\n'
                f'env = {{ SHARED = "{self.shared}", NOTES = "{self.shared}/notes" }}\nretry_delay = "100ms"\n{more}\n')

    def notes(self):
        notes = self.shared / "notes"
        return notes.read_text(errors="surrogateescape").splitlines() if notes.exists() else []

    def noted(self, count):
        return wait_for(f"{count} notes", lambda: len(self.notes()) >= count and self.notes())

    def status(self, head, name):
        found = self.repo.ask("GET", f"/commits/{head}/status")["statuses"] or []
        return next((each["description"] for each in found if each["context"] == f"headway/{name}"), "")

    def shows(self, head, name, description):
        try:
            wait_for(description, lambda: self.status(head, name).startswith(description))
        except AssertionError:
            self.fail(f"never {description!r}, but {self.status(head, name)!r}\n{self.server.log()}")

    def comments(self, number):
        found = self.repo.ask("GET", f"/issues/{number}/comments")
        return [each["body"] for each in found if each["user"]["login"] == "bot"]

    def posts(self, number, text):
        return wait_for(f"a comment with {text!r}", lambda: [each for each in self.comments(number) if text in each])[0]

    def say(self, user, number, text):
        return self.repo.ask("POST", f"/issues/{number}/comments", {"body": text}, user)

    def items(self, lane, **filters):
        return self.server.ask("/v1/items?" + urlencode({"lane": lane, **filters}))["items"]

    def send(self, payload):
        """As a webhook with a new delivery id."""
        (self.shared / "payload.json").write_text(payload)
        return self.server.command("send", "--to", self.server.hooks, "--config", self.server.folder / "headway.toml",
                                   "--source", "gitea", self.shared / "payload.json")

    def comes_to_rest(self, lane, count):
        """Returns the lane's items once there are so many, and none is live."""
        def look():
            found = self.items(lane)
            live = [each for each in found if each["state"] in ("pending", "retryable", "processing")]
            return len(found) >= count and not live and found

        return wait_for(f"{count} items to end", look)
