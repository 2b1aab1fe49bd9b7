"""Runs the code blocks of the README and the manual as they are written, against a real server."""
import os
import re
import subprocess
import unittest

from served import PATIENCE_S, PROGRAM, SOURCE, Server

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]

# Stands between a block and the program, so that it finds the test's server and nothing runs for ever.
SHIM = """#!/bin/sh
command=$1; shift
case $command in
  work) set -- work --drain "$@" ;;
  send) set -- send --to "$HOOKS" "$@" ;;
  serve) set -- check-config "$@" ;;
  *) set -- "$command" "$@" ;;
esac
exec "$PROGRAM" "$@"
"""

# What the manual takes to be the reader's own programs.
STAND_INS = {
    "notify.sh": 'echo "told of $HEADWAY_HEAD"',
    "reviewer": 'echo "[\\"$HEADWAY_HEAD\\"]"',
    "post-comment.sh": "cat",
    "post-comment": "grep -q 2222222",
    "bin/gh": 'echo "$@"',
    "bin/terraform": "echo 1 to add",
}

SECRETS = {name: "whsec_" + name.replace("_", "").ljust(24, "x")
           for name in ("HOOK_SECRET", "RUNNER_TOKEN", "GITHUB_TOKEN", "FORGE_TOKEN", "GITHUB_WEBHOOK_SECRET")}
NEWER = "2" * 40


def blocks(language):
    return [block for page in PAGES
            for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


class References(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:)(.*?)\)", prose(page))]
        self.assertGreater(len(links), len(PAGES))
        for page, link in links:
            with self.subTest(page=page.name, link=link):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors(target))

    def test_every_guarantee_names_a_test(self):
        named = re.findall(r"`(store|actors|http|program|system): (.*?)`", prose(SOURCE / "docs/guarantees.md"))
        self.assertTrue(named)
        for folder, name in named:
            tests = SOURCE / "tests" / folder
            sources = [tests / "CMakeLists.txt", *tests.rglob("*.cpp")]
            with self.subTest(name):
                self.assertTrue(any(f'{name}"' in source.read_text() for source in sources))


class Manual(unittest.TestCase):
    def setUp(self):
        self.server = Server(self, "")
        self.folder = self.server.folder
        (self.folder / "bin").mkdir()
        (self.folder / "docs").symlink_to(SOURCE / "docs")
        (self.folder / "headway-data").symlink_to("data")
        for name, body in STAND_INS.items():
            self.write_program(name, f"#!/bin/sh\n{body}\n")
        self.write_program("bin/headway", SHIM)

    def write_program(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o755)

    def shell(self, script, **variables):
        script = script.replace("localhost:8081", self.server.api).replace("/var/lib/headway", "data")
        done = subprocess.run(
            ["bash", "-ec", script.replace("/backups/", "./")], cwd=self.folder, capture_output=True, text=True,
            stdin=subprocess.DEVNULL, timeout=PATIENCE_S,
            env={name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "HEADWAY_"))}
            | {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "PROGRAM": str(PROGRAM), "no_proxy": "127.0.0.1",
               "HOOKS": self.server.hooks, "HEADWAY_API": self.server.api} | variables)
        self.assertEqual(done.returncode, 0, script + done.stderr)
        return done.stdout

    def block(self, text, language="sh"):
        """The one block that has this text."""
        [found] = [block for block in blocks(language) if text in block]
        return found

    def push(self):
        self.shell("headway send docs/examples/push-1.json docs/examples/push-2.json")

    def test_first_steps(self):
        said = self.shell(self.block("PATH=$PWD/build"))
        self.assertEqual(re.findall(r"planning (\w+)", said), [NEWER])
        self.assertIn("Superseded by item", said)

    def test_every_configuration_is_valid(self):
        (self.folder / "token").write_text("a-token")
        (self.folder / "notify.sh").unlink()
        self.assertGreater(len(blocks("toml")), 5)
        for block in blocks("toml"):
            if "[jobs." in block and "[sources." not in block:
                block = "sources.github.api.token = 'a'\n" + block
            if ".idle]" in block:
                block = "[lanes.webhooks.forward]\nurl = 'http://bot'\n" + block
            (self.folder / "a.toml").write_text(block.replace("/etc/headway/prometheus.token", "token"))
            said = self.shell("headway check-config a.toml 2>&1",
                              HEADWAY_STORE="postgresql://db/a", HEADWAY_TOKEN="t", REVIEWER_API_KEY="k", **SECRETS)
            self.assertEqual("cannot run ./notify.sh" in said, "runs ./notify.sh" in said, said)

    def test_forwarding(self):
        for text in ("GITHUB_WEBHOOK_SECRET=... headway", "the-secret-that-the-bot-has", "atlantis.toml"):
            self.assertIn("forwards to http://", self.shell(self.block(text)))

    def test_the_api(self):
        *first, finish = self.block("api() {").strip().split("\n")
        claimed = self.shell("\n".join(first))
        lease = re.search(r'"lease":"(\w+)"', claimed)[1]
        self.assertIn('"state":"completed"', self.shell(first[0] + "\n" + finish.replace("LEASE", lease)))

    def test_a_worker(self):
        self.push()
        self.assertEqual(self.shell(self.block("--cancel-stale -- ./notify.sh")), f"told of {NEWER}\n")

    def test_a_batch(self):
        self.write_program("batch.sh", "#!/bin/sh\n" + self.block("HEADWAY_RESULTS"))
        self.push()
        self.server.ask("/v1/lanes/webhooks/items", {"payload": "refused"})
        self.shell("headway work --batch 5 -- ./batch.sh")
        self.assertEqual([item["state"] for item in self.server.ask("/v1/items")["items"]],
                         ["retryable", "completed", "superseded"])

    def test_a_review_is_published_and_a_comment_is_not_reviewed(self):
        self.push()
        self.shell("""echo '{"action": "created", "issue": {"number": 7}, "comment": {},
                             "repository": {"full_name": "acme/app"}}' | headway send -""")
        self.assertTrue(self.shell(self.block("examples/review.sh")).endswith(f'["{NEWER}"]'))
        self.assertEqual(self.server.ask("/v1/lanes/publications")["totals"]["queued"], 1)

    def test_a_workflow_is_given_the_tuple(self):
        self.push()
        self.assertRegex(self.shell(self.block("gh workflow run")),
                         rf"--repo acme/app -f number=7 -f head={NEWER} -f subject= -f revision=\d+ -f generation=1")

    def test_publishing_and_the_fence(self):
        (self.folder / "review.json").write_text("{}")
        said = self.shell(self.block("terraform show"), HEADWAY_REPOSITORY="acme/app", HEADWAY_NUMBER="7",
                          HEADWAY_LEASE_REVISION="9000", HEADWAY_CLAIM_GENERATION="1")
        self.assertEqual(re.findall(r"^\w+", said, re.MULTILINE), ["queued", "deduplicated"])
        self.assertIn('"lease_revision":12', self.shell(self.block("/fence"), HEADWAY_TOKEN=self.server.token))

    def test_moving_in(self):
        (self.folder / "backlog.jsonl").write_text(self.block("legacy_key", "json"))
        said = self.shell(self.block("import --dry-run"))
        self.assertIn("Imported 3 rows", said)
        self.assertIn("Retired 0 items", said)

    def test_backing_up_and_restoring(self):
        self.push()
        self.assertIn("It has 2 items", self.shell(self.block("headway backup /backups")))
        self.server.stop()
        self.assertIn("Restored", self.shell(self.block("--data /var/lib/headway --replace")))
        self.assertIn("The store is sound", self.shell(self.block("headway check --data")))


if __name__ == "__main__":
    unittest.main()
