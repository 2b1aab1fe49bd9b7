"""A real Gitea on loopback, and a clone that pushes to it."""
import base64
import json
import os
import pwd
import shutil
import sqlite3
import subprocess
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

from served import PATIENCE_S, fetch, free_port, require, wait_for

USER, PASSWORD = "dev", "test-password-0123456789"
HOW_TO_GET = "it needs gitea on the PATH; with micromamba there, `tools/setup test` installs it"
SETTINGS = """
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
# One round, since it hashes the password for each request.
PASSWORD_HASH_ALGO = pbkdf2$1$50
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
# Its default queue is polled, which delays each webhook by up to seconds.
[queue]
TYPE = channel
BATCH_LENGTH = 1
[indexer]
ISSUE_INDEXER_TYPE = db
"""


def find_program(test):
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    found = shutil.which("gitea", path=f"{cache}/headway/gitea/bin:{os.environ['PATH']}")
    require(test, found, HOW_TO_GET)
    return found


def find_account():
    """Gitea refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


class Gitea:
    """Runs until the test ends, with one user at first. Nobody is an admin of it."""

    def __init__(self, test):
        found = find_program(test)
        self.scratch = Path(test.enterContext(tempfile.TemporaryDirectory()))
        home = Path(test.enterContext(tempfile.TemporaryDirectory()))
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        account = find_account()
        (home / "app.ini").write_text(f"RUN_USER = {account.pw_name}" + SETTINGS.format(home=home, port=port))
        command = [shutil.copy(found, home), "--config", home / "app.ini"]
        for each in [home, *home.iterdir()]:
            os.chown(each, account.pw_uid, -1)
        self.database = home / "data/gitea.db"
        self.log = self.scratch / "gitea.log"
        # Each push starts the program three times, as Git's hooks. Collecting garbage would double what that costs.
        variables = {"PATH": os.environ["PATH"], "HOME": home, "USER": account.pw_name, "GOGC": "1500"}
        how = {"cwd": home, "user": account.pw_uid, "stdout": test.enterContext(self.log.open("w")),
               "stderr": subprocess.STDOUT, "env": variables}

        process = subprocess.Popen([*command, "web"], **how)
        test.addCleanup(process.wait)
        test.addCleanup(process.kill)
        wait_for("Gitea", lambda: self.answers(process))
        self.administer = lambda *arguments: subprocess.run([*command, "admin", *arguments], check=True, **how)
        self.add_user(USER)

    def add_user(self, name):
        self.administer("user", "create", "--username", name, "--password", PASSWORD,
                        "--email", f"{name}@example.invalid", "--must-change-password=false")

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

    def rows(self, query):
        with closing(sqlite3.connect(f"file:{self.database}?mode=ro", uri=True, timeout=PATIENCE_S)) as database:
            return database.execute(query).fetchall()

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
