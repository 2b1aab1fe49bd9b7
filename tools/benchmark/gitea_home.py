"""Sets up a Gitea for loopback, for the benchmark and for the tests."""

import os
import pwd
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

PASSWORD = "test-password-0123456789"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
GITEA = shutil.which("gitea", path=f"{CACHE}/headway/gitea/bin:{os.environ['PATH']}") or ""
HOW_TO_GET = "it needs gitea on the PATH; with micromamba there, `tools/setup test` installs it"
# Gitea refuses to run as root.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
SETTINGS = """
RUN_USER = {user}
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
[log]
LEVEL = Warn
"""


class GiteaHome:
    """Fills an empty folder. `program` is to be run there, by `ACCOUNT`."""

    def __init__(self, folder: Path, port: int, *variables: str) -> None:
        self.folder, self.url = folder, f"http://127.0.0.1:{port}"
        (folder / "app.ini").write_text(SETTINGS.format(user=ACCOUNT.pw_name, home=folder, port=port))
        self.program = ["env", "-i", f"PATH={os.environ['PATH']}", f"HOME={folder}", f"USER={ACCOUNT.pw_name}",
                        *variables, str(shutil.copy(GITEA, folder)), "--config", f"{folder}/app.ini"]
        for each in folder, *folder.iterdir():
            shutil.chown(each, ACCOUNT.pw_uid)

    def add_user(self, name: str, *options: str) -> str:
        return subprocess.run([*self.program, "admin", "user", "create", "--username", name, "--password", PASSWORD,
                               "--email", f"{name}@example.invalid", "--must-change-password=false", *options],
                              user=ACCOUNT.pw_uid, cwd=self.folder, check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    def rows(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(f"file:{self.folder}/data/gitea.db?mode=ro", 60, uri=True)) as database:
            return database.execute(query).fetchall()
