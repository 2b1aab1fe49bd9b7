"""Types every command of the tutorial into one shell, and holds the output against what the page shows."""
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from contextlib import suppress
from pathlib import Path

from gitea_home import ACCOUNT, GITEA, HOW_TO_GET
from served import PROGRAM, SOURCE, free_port, require, wait_for

PAGE = (SOURCE / "docs/tutorial.md").read_text()

# The server gets free ports, and does not keep the test waiting for its next pass.
SHIM = """#!/bin/sh
[ "$1" = serve ] || exec program "$@"
sed -i '/^poll/a head_reconciler.interval = "200ms"' headway.toml
exec program "$@" --listen 127.0.0.1:{1} --api-listen 127.0.0.1:{2}
"""


def pattern_of(shown):
    """All of the output, unless the page leaves parts out."""
    parts = [re.escape(" ".join(part.split())) for part in shown.split("…")]
    return ".*".join(parts) if len(parts) > 1 else f"^{parts[0]}$"


class Tutorial(unittest.TestCase):
    def setUp(self):
        require(self, GITEA, HOW_TO_GET)
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.home / "bin").mkdir()
        shutil.copy(GITEA, self.home / "bin")
        shutil.copy(PROGRAM, self.home / "bin/program")
        os.chown(self.home, ACCOUNT.pw_uid, -1)
        self.ports = {port: str(free_port()) for port in ("3000", "8080", "8081")}
        (self.home / "bin/headway").write_text(SHIM.format(*self.ports.values()))
        (self.home / "bin/headway").chmod(0o755)
        self.shell = self.enterContext(subprocess.Popen(
            ["bash", "-e"], cwd=self.home, user=ACCOUNT.pw_uid, stdin=subprocess.PIPE,
            text=True, bufsize=1, start_new_session=True,
            env={"PATH": f"{self.home}/bin:{os.environ['PATH']}", "HOME": self.home, "USER": ACCOUNT.pw_name,
                 "HEADWAY_API": "http://127.0.0.1:" + self.ports["8081"]}))
        self.addCleanup(self.end_shell)

    def end_shell(self):
        with suppress(ProcessLookupError):
            os.killpg(self.shell.pid, signal.SIGKILL)

    def type(self, commands):
        """Returns what they print."""
        script, output, done = (self.home / name for name in ("commands", "output", "done"))
        script.write_text(re.sub("|".join(self.ports), lambda port: self.ports[port[0]], commands))
        done.unlink(missing_ok=True)
        self.shell.stdin.write(f"source {script} </dev/null >{output} 2>&1; touch {done}\n")
        wait_for(commands, lambda: done.exists() or self.shell.poll() is not None)
        self.assertTrue(done.exists(), commands + output.read_text())
        return output.read_text()

    def test_each_step_shows_what_the_page_says(self):
        steps = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", PAGE, re.DOTALL | re.MULTILINE)
        self.assertEqual(len(steps), 6)
        *steps, (stop, _) = steps
        for commands, shown in steps:
            said = self.type(commands)
            if shown:
                self.assertRegex(" ".join(said.split()), pattern_of(shown))
        self.assertIn("Superseded by item", self.type("headway explain dev/app#1"))
        self.type(stop)


if __name__ == "__main__":
    unittest.main()
