"""`headway init` before stand-ins for GitHub Enterprise Server and GitLab, and before servers that are no forge."""
import os
import subprocess
import tempfile
import tomllib
import unittest
from datetime import datetime, timezone
from pathlib import Path

from caddy import Caddy
from served import PATIENCE_S, PROGRAM, free_port
from stand_in import StandIn

TOKEN = "made-up-token-0123456789"
NOW = datetime.now(timezone.utc).isoformat()


def github_pull(number, origin, state="open", updated=NOW):
    return {"number": number, "state": state, "updated_at": updated, "head": {"sha": "a", "repo": {"id": origin}},
            "base": {"repo": {"id": 1, "full_name": "acme/app"}}}


GITHUB = {
    "GET /api/v3/meta": (200, {"verifiable_password_authentication": False}),
    "GET /api/v3/user": (200, {"login": "bot"}),
    "GET /api/v3/repos/acme/app": (200, {"permissions": {"push": True}}),
    "GET /api/v3/repos/acme/app/commits": (200, []),
    "GET /api/v3/repos/acme/app/pulls": (200, [github_pull(1, 1), github_pull(2, 9), github_pull(3, 1, "closed"),
                                               github_pull(4, 1, updated="2020-01-01T00:00:00Z")]),
    f"POST /api/v3/repos/acme/app/statuses/{0:040}": (422, {}),
    "POST /api/v3/repos/acme/app/issues/4/comments": (422, {}),
}
PROJECT = "/code/api/v4/projects/acme%2Fops%2Fapp"
GITLAB = {
    "GET /code/api/v4/version": (401, {"message": "401 Unauthorized"}),
    "GET /code/api/v4/user": (200, {"username": "bot"}),
    "GET /code/api/v4/users": (200, [{"id": 5}]),
    f"GET {PROJECT}": (200, {"id": 1}),
    f"GET {PROJECT}/members/all/5": (200, {"access_level": 30}),
    f"GET {PROJECT}/repository/commits": (200, []),
    f"GET {PROJECT}/merge_requests": (200, []),
    f"POST {PROJECT}/statuses/{0:040}": (400, {}),
}


class Init(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "headway.toml"
        self.with_token = []

    def serve(self, replies, otherwise=(404, {})):
        """Returns its address."""
        def answer(call):
            path = call.target.partition("?")[0]
            if "Authorization" in call.headers:
                self.with_token.append(path)
            return replies.get(f"{call.method} {path}", otherwise)

        return StandIn(self, answer).url

    def headway(self, *words, status=0, **variables):
        done = subprocess.run([PROGRAM, *words], cwd=self.folder, text=True, timeout=PATIENCE_S, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env=os.environ | {"FORGE_TOKEN": TOKEN + "\r\n"} | variables)
        self.assertEqual(done.returncode, status, done.stdout)
        self.assertNotIn(TOKEN, done.stdout)
        return done.stdout

    def refusal(self, address, **variables):
        """Its one sentence."""
        [line] = self.headway("init", address, "--", "true", status=1, **variables).splitlines()
        self.assertFalse(self.file.exists())
        return line

    def test_github(self):
        url = self.serve(GITHUB)
        command = ["make", "--jobs=2", 'a "b" \\ \x7f é\n', ""]
        said = self.headway("init", url + "/acme/app/pull/2/files", "--", *command)
        self.assertRegex(said, r"(?s)2 open pull requests will be run.*1 from a fork.*headway serve --config")
        written = tomllib.loads(self.file.read_text())
        self.assertEqual(written["sources"], {"github": {"api": {"url": url + "/api/v3", "token": "env:FORGE_TOKEN"},
                                                         "poll": ["acme/app"]}})
        self.assertEqual(written["jobs"], {"check": {"run": command, "comment": "output"}})
        self.assertIn("polls acme/app every 10s", self.headway("check-config", "headway.toml"))

    def test_gitlab_under_a_path_gets_the_token_and_the_forge_at_the_root_does_not(self):
        url = self.serve(GITLAB | GITHUB)
        self.headway("init", url + "/code/acme/ops/app/-/merge_requests/3", "--", "make && make test")
        written = tomllib.loads(self.file.read_text())
        self.assertEqual(written["sources"]["gitlab"]["poll"], ["acme/ops/app"])
        self.assertEqual(written["jobs"]["check"]["run"], "make && make test")
        self.assertEqual([path for path in self.with_token if not path.startswith("/code/api/v4/")], [])

    def test_a_forge_with_a_certificate_of_its_own(self):
        proxy = Caddy(self, "reverse_proxy " + self.serve(GITHUB))
        self.assertIn("certificate", self.refusal(proxy.url + "/acme/app"))
        (self.folder / "ca.pem").write_bytes(proxy.certificate.read_bytes())
        self.headway("init", "--ca-file", "ca.pem", proxy.url + "/acme/app", "--", "true")
        self.assertEqual(tomllib.loads(self.file.read_text())["sources"]["github"]["api"]["ca_file"],
                         str(self.folder.resolve() / "ca.pem"))
        self.headway("check-config", "headway.toml")

    def test_what_the_file_suggests_is_valid(self):
        self.headway("init", self.serve(GITHUB) + "/acme/app", "--", "true")
        lines = [line.removeprefix("# ") if " = " in line else line for line in self.file.read_text().splitlines()]
        self.file.write_text("\n".join(lines))
        self.assertIn("paths", tomllib.loads(self.file.read_text())["jobs"]["check"])
        self.headway("check-config", "headway.toml")

    def test_each_thing_that_is_missing_is_named(self):
        repository = "/api/v3/repos/acme/app"
        for request, reply, named in [
            (f"GET {repository}", (401, {"message": f"bad token {TOKEN}"}), "does not accept the token; make one at"),
            (f"GET {repository}", (404, {}), "has no repository acme/app"),
            (f"GET {repository}", (500, {"message": f"fault for {TOKEN}"}), "try again later"),
            (f"GET {repository}", (200, {"archived": True}), "archived"),
            (f"GET {repository}", (200, {"permissions": {"push": False}}), "give it write access"),
            (f"GET {repository}/commits", (403, {}), "Contents: read"),
            (f"POST {repository}/statuses/{0:040}", (403, {}), "Commit statuses: write"),
            (f"POST {repository}/issues/4/comments", (403, {}), "Pull requests: write"),
        ]:
            self.assertIn(named, self.refusal(self.serve(GITHUB | {request: reply}) + "/acme/app"))
        reporter = GITLAB | {f"GET {PROJECT}/members/all/5": (200, {"access_level": 20})}
        self.assertIn("give it write access", self.refusal(self.serve(reporter) + "/code/acme/ops/app"))
        self.assertIn("/settings/tokens", self.refusal(self.serve(GITHUB) + "/acme/app", FORGE_TOKEN=""))

    def test_what_is_no_forge_gets_no_token(self):
        forge = self.serve(GITHUB)
        for reply, said in [((200, "a page"), "no GitHub, GitLab, Gitea or Forgejo"),
                            ((301, "", ("Location", forge)), f"redirects to {forge}")]:
            self.assertIn(said, self.refusal(self.serve({}, reply) + "/acme/app"))
        self.assertIn("cannot reach", self.refusal(f"http://127.0.0.1:{free_port()}/acme/app"))
        self.assertEqual(self.with_token, [])

    def test_a_bubblewrap_that_cannot_run(self):
        (self.folder / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces here' >&2; exit 1\n")
        (self.folder / "bwrap").chmod(0o755)
        address, path = self.serve(GITHUB) + "/acme/app", f"{self.folder}:{os.environ['PATH']}"
        self.assertRegex(self.refusal(address, PATH=path), "no namespaces here.*--no-sandbox")
        self.headway("init", "--no-sandbox", address, "--", "true", PATH=path)
        self.assertIs(tomllib.loads(self.file.read_text())["jobs"]["check"]["sandbox"], False)

    def test_it_overwrites_nothing(self):
        self.file.symlink_to("elsewhere")
        self.assertIn("is here already", self.refusal(self.serve(GITHUB) + "/acme/app"))


if __name__ == "__main__":
    unittest.main()
