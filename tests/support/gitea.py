"""A real Gitea on loopback, and a clone that pushes to it."""
import base64
import json
import os
import subprocess
import tempfile
import uuid
from pathlib import Path

from gitea_home import ACCOUNT, GITEA, HOW_TO_GET, PASSWORD, GiteaHome
from served import PATIENCE_S, fetch, free_port, require, wait_for

USER = "dev"


class Gitea(GiteaHome):
    """Runs until the test ends, with one user at first. Nobody is an admin of it."""

    def __init__(self, test):
        require(test, GITEA, HOW_TO_GET)
        self.scratch, home = (Path(test.enterContext(tempfile.TemporaryDirectory())) for _ in range(2))
        # Each push starts the program three times, as Git's hooks. Collecting garbage would double what that costs.
        super().__init__(home, free_port(), "GOGC=1500")
        self.log = self.scratch / "gitea.log"
        process = subprocess.Popen([*self.program, "web"], cwd=home, user=ACCOUNT.pw_uid,
                                   stdout=test.enterContext(self.log.open("w")), stderr=subprocess.STDOUT)
        test.addCleanup(process.wait)
        test.addCleanup(process.kill)
        wait_for("Gitea", lambda: self.answers(process))
        self.add_user(USER)

    def answers(self, process):
        assert process.poll() is None, self.log.read_text()
        try:
            return fetch(self.url + "/api/v1/version")[0] == 200
        except OSError:
            return False

    def ask(self, method, path, body=None, user=USER):
        """Waits out the refusals with which Gitea says that it has not caught up with a push yet."""
        headers = {"Content-Type": "application/json",
                   "Authorization": "Basic " + base64.b64encode(f"{user}:{PASSWORD}".encode()).decode()}

        def attempt():
            status, _, reply = fetch(f"{self.url}/api/v1{path}", method, body and json.dumps(body).encode(), headers)
            assert status < 300 or status in (404, 405, 409), reply
            return status < 300 and [json.loads(reply or "null")]

        return wait_for(f"{method} {path}", attempt)[0]

    def await_failed_webhooks(self, *actions):
        """It sends in the background, and only its database says that it has tried."""
        def failed():
            rows = self.rows("SELECT payload_content FROM hook_task WHERE delivered > 0 AND is_delivered "
                             "AND NOT is_succeed AND response_content != ''")
            return {json.loads(payload).get("action") for payload, in rows}

        wait_for(f"the webhooks {actions} to fail", lambda: failed() >= set(actions))

    def token(self, *scopes, user=USER):
        return self.ask("POST", f"/users/{user}/tokens", {"name": str(uuid.uuid4()), "scopes": scopes}, user)["sha1"]


class Repository:
    def __init__(self, gitea, name, hook_url=None, secret=None):
        self.gitea, self.name = gitea, name
        gitea.ask("POST", "/user/repos", {"name": name, "auto_init": True, "default_branch": "main"})
        if hook_url:
            self.ask("POST", "/hooks", {"type": "gitea", "active": True, "events": ["pull_request", "push", "delete"],
                                        "config": {"url": hook_url, "secret": secret, "content_type": "json"}})
        self.clone = tempfile.mkdtemp(dir=gitea.scratch)
        self.git("clone", self.remote(), ".")

    def remote(self, user=USER, owner=USER):
        return self.gitea.url.replace("//", f"//{user}:{PASSWORD}@") + f"/{owner}/{self.name}.git"

    def ask(self, method, path, body=None, user=USER):
        return self.gitea.ask(method, f"/repos/{USER}/{self.name}{path}", body, user)

    def git(self, *arguments):
        return subprocess.run(
            ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.invalid", *arguments], cwd=self.clone,
            env={"PATH": os.environ["PATH"]}, capture_output=True, text=True, check=True, timeout=PATIENCE_S).stdout

    def commit(self, message, *options):
        (Path(self.clone) / "file").write_text(message)
        self.git("add", "file")
        self.git("commit", "--message", message, *options)
        return self.git("rev-parse", "HEAD").strip()

    def push(self, branch, message, *commit_options):
        self.commit(message, *commit_options)
        self.git("push", "--force", self.remote(), f"HEAD:refs/heads/{branch}")

    def open_pull(self, branch, title="Title", user=USER):
        """Of the clone's commit, which has been pushed. Returns its number.

        Gitea works off a push in the background, and sends `synchronized` for any pull request that it finds by then.
        """
        head = self.git("rev-parse", "HEAD").strip()
        wait_for("its feed", lambda: self.gitea.rows(f"SELECT 1 FROM action WHERE instr(content, '{head}')"))
        return self.ask("POST", "/pulls", {"head": branch, "base": "main", "title": title}, user)["number"]

    def true_head(self, branch):
        """Empty if there is no such branch."""
        return self.git("ls-remote", self.remote(), f"refs/heads/{branch}").partition("\t")[0]

    def rename(self, name):
        self.ask("PATCH", "", {"name": name})
        self.name = name
