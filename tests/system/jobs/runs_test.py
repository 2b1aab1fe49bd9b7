"""A job's runs against a live Gitea: their checkouts, their sandbox, their commands and their forks."""
import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from bot import WithBot
from served import PROGRAM, Server, wait_for

NOTE = 'echo "$HEADWAY_ON $HEADWAY_HEAD" >>"$NOTES"'


class Checkouts(WithBot):
    def test_odd_names_are_listed_and_nothing_in_a_commit_acts(self):
        self.serve(self.job("check", 'git log >/dev/null; git diff --quiet; cat "$HEADWAY_CHANGED" big.bin >>"$NOTES"; '
                                     'test -z "$(ls -A lib)"', 'paths = ["*.tf"]'))
        (Path(self.repo.clone) / "lib").mkdir()
        self.repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
        head = self.repo.send("-a$(b)", {
            "a b.txt": "1", "line\nbreak.tf": "1", "caf\udce9": "1", "größe": "1", "big.bin": "a pointer\n",
            ".gitattributes": "*.bin filter=lfs\n",
            ".gitmodules": f'[submodule "lib"]\npath = lib\nurl = {self.gitea.url}/acme/none.git\n'})
        self.repo.open_pull("-a$(b)")
        self.shows(head, "check", "Passed")
        self.assertEqual(self.notes(), [".gitattributes", ".gitmodules", "a b.txt", "big.bin", "caf\udce9", "größe",
                                        "lib", r'"line\nbreak.tf"', "a pointer"])

    def test_a_damaged_or_empty_mirror_is_made_anew(self):
        self.serve(self.job("check", "git fsck; cat a README.md"))
        _, head = self.repo.open("topic", {"a": "0"})
        self.shows(head, "check", "Passed")
        [mirror] = (self.kept / "mirrors").iterdir()
        readme = self.repo.git("rev-parse", "HEAD:README.md").strip()

        def garble(file):
            file.unlink()
            file.write_text("garbage")

        for harm in (lambda: garble(mirror / "objects" / readme[:2] / readme[2:]),
                     lambda: garble(mirror / "HEAD"),
                     lambda: [shutil.rmtree(mirror), mirror.mkdir()]):
            harm()
            self.shows(self.repo.send("topic", {"a": str(harm)}), "check", "Passed")
        self.assertEqual({each["attempts"] for each in self.items("check")}, {1})
        self.assertEqual([file for file in self.kept.glob("mirrors/**/*")
                          if file.is_file() and self.token.encode() in file.read_bytes()], [])

    def test_a_head_that_is_gone_fails_alone_and_a_rename_is_followed(self):
        self.serve(self.job("check", NOTE, "max_attempts = 2"))
        self.server.command("pause", "check")
        _, head = self.repo.open("topic", {"a": "1"})
        [opened] = wait_for("the webhook", lambda: self.items("check"))
        payload = self.server.command("show", opened["id"], "--payload")
        self.send(payload.replace(head, "1" * 40).replace('"number": 1,', '"number": 9,'))
        self.repo.rename("renamed")
        self.server.command("resume", "check")

        gone, kept = self.comes_to_rest("check", 2)
        self.assertEqual([(each["state"], each["attempts"]) for each in (gone, kept)],
                         [("failed", 2), ("completed", 1)])
        self.assertRegex(gone["error"], "cannot fetch 1111.*not our ref")

    def test_a_commit_that_git_refuses_fails_at_once_and_spares_the_mirror(self):
        self.serve(self.job("check", "true", 'comment = "output"'))
        self.shows(self.repo.open("topic", {"a": "1"})[1], "check", "Passed")
        self.repo.git("update-index", "--add", "--cacheinfo", f"100644,{self.repo.git('rev-parse', 'HEAD:a').strip()},"
                      + "x" * 300)
        self.repo.git("commit", "--message", "Too long a name")
        self.repo.git("push", self.repo.remote(), "HEAD:refs/heads/topic")
        self.assertIn("File name too long", self.posts(1, "could not start"))
        self.assertEqual([(each["state"], each["attempts"]) for each in self.items("check")][0], ("failed", 1))
        self.assertNotIn("made anew", self.server.log())

    def serve_on_a_disk_of(self, size, jobs):
        self.serve(jobs)
        self.server.stop()
        self.kept.mkdir(exist_ok=True)
        self.server.launch("unshare", "--map-root-user", "--mount", "sh", "-c",
                           f'mount -t tmpfs -o size={size} small {self.kept} && exec "$@"', "sh")
        self.server.await_start()

    def test_a_run_is_stopped_before_it_fills_the_disk(self):
        self.serve_on_a_disk_of("16m", self.job("check", "head -c 12000000 /dev/zero >big; sleep 600",
                                                "max_attempts = 1"))
        self.repo.open("topic", {"a": "1"})
        [item] = self.comes_to_rest("check", 1)
        self.assertEqual((item["state"], item["error"]), ("failed", "it was stopped, since the disk was nearly full"))

    def test_a_full_disk_costs_no_attempt_and_the_next_run_is_unharmed(self):
        self.serve_on_a_disk_of("4m", self.job("check", "true"))
        self.repo.open("topic", {"unpacks": "x" * 8_000_000})
        self.server.await_log("cannot work.*(is full|space)")
        self.server.command("pause", "check")  # A push that stopped a further try would count as an attempt.
        wait_for("the release", lambda: self.items("check", state="pending"))
        self.repo.git("rm", "unpacks")
        head = self.repo.send("topic", {"a": "1"})
        wait_for("the push", lambda: self.items("check", head=head))
        self.server.command("resume", "check")
        self.shows(head, "check", "Passed")
        self.assertEqual([(each["state"], each["attempts"]) for each in self.items("check")],
                         [("completed", 1), ("superseded", 0)])

    def test_runs_that_start_together_share_a_fetch(self):
        shim = self.shared / "git"
        shim.write_text(f'#!/bin/sh\ncase "$*" in *" fetch "*) echo "$*" >>{self.shared}/notes\n'
                        f'until [ -e {self.shared}/go ]; do sleep 0.05; done;; esac\n'
                        f'exec {shutil.which("git")} "$@"\n')
        shim.chmod(0o755)
        self.serve("".join(self.job(name, "test -e a") for name in "abc"), PATH=f"{self.shared}:{os.environ['PATH']}")
        _, head = self.repo.open("topic", {"a": "1"})
        for name in "abc":
            self.shows(head, name, "Running")
        (self.shared / "go").touch()
        for name in "abc":
            self.shows(head, name, "Passed")
        [fetch] = self.notes()
        self.assertNotIn(self.token, fetch)

    def test_what_a_run_leaves_goes_and_so_does_an_unused_mirror(self):
        self.serve(self.job("check", 'mkdir -p a/b; touch a/b/c; chmod 0 a/b a; '
                                     'setsid flock "$SHARED/daemon" sleep 600 & '
                                     'echo first; head -c 50000000 /dev/zero | tr "\\0" x; echo last',
                            'comment = "output"'))
        number, _ = self.repo.open("topic", {"b": "1"})
        self.assertRegex(self.posts(number, "first"), r"(?s)first\nxxx.*47.6 MiB of output left out.*xxxlast\n```")
        subprocess.run(["flock", "--nonblock", self.shared / "daemon", "true"], check=True)
        self.assertNotIn("xxx", self.server.log())
        [mirror] = (self.kept / "mirrors").iterdir()
        os.utime(mirror, (0, time.time() - 8 * 24 * 3600))
        wait_for("the sweep", lambda: not list(self.kept.glob("*/*")))


class Stops(WithBot):
    TOOL = ('python3 -c "import os, signal, sys, time\n'
            "def wind_down(*_): time.sleep(1); print('wound down', open('a').read(), file=notes); sys.exit(0)\n"
            "notes = open(os.environ['NOTES'], 'a', 1); signal.signal(signal.SIGTERM, wind_down)\n"
            "print('started', file=notes); time.sleep(600)\"; true")

    def test_a_close_lets_a_tool_wind_down_and_that_is_no_pass(self):
        self.serve(self.job("check", self.TOOL, "cancel_stale = false"))
        number, head = self.repo.open("topic", {"a": "1"})
        self.noted(1)
        self.repo.ask("PATCH", f"/pulls/{number}", {"state": "closed"})
        self.shows(head, "check", "Skipped, since it was closed")
        self.assertEqual([each["state"] for each in self.comes_to_rest("check", 2)], ["skipped", "superseded"])
        self.assertEqual(self.notes(), ["started", "wound down 1"])

    def test_after_a_crash_the_folder_goes_once_its_run_has_wound_down(self):
        self.serve(self.job("check", self.TOOL))
        self.repo.open("topic", {"a": "1"})
        self.noted(1)
        self.server.process.kill()
        self.server.process.wait()
        self.server.launch()
        self.server.await_start()
        wait_for("the sweep", lambda: not list(self.kept.glob("runs/*")))
        self.assertEqual(self.notes(), ["started", "wound down 1"])

    def test_75_is_tried_again_a_timeout_is_a_verdict_and_a_failed_close_is_on_calls(self):
        self.serve(self.job("check", 'test "$HEADWAY_ON" != close; test "$HEADWAY_ATTEMPT" = 2 || exit 75',
                            'on = ["pull_request", "close"]')
                   + self.job("slow", "sleep 600", 'timeout = "1s"\ncomment = "output"'))
        number, head = self.repo.open("topic", {"a": "1"})
        self.posts(number, "timed out after 1s")
        self.shows(head, "check", "Passed")
        self.repo.ask("PATCH", f"/pulls/{number}", {"state": "closed"})
        ended = self.comes_to_rest("check", 2) + self.items("slow", state="completed")
        self.assertEqual([(each["state"], each.get("verdict"), each["attempts"]) for each in ended],
                         [("failed", None, 1), ("completed", "passed", 2), ("completed", "failed", 1)])


class Sandbox(WithBot):
    def test_headways_files_stay_hidden_in_a_folder_that_is_readable(self):
        self.serve(self.job("check", "true"))
        folder = self.server.folder
        (folder / "key").write_text("made-up-key-of-another-job")
        (folder / "script").write_text("visible\n")
        look = (f'cat {folder}/script {folder}/key {folder}/headway.toml >>"$NOTES" || true; '
                f'ls -A {folder}/data >>"$NOTES"; '
                f'for each in {folder} /usr "$(cat .git/objects/info/alternates)"; do '
                'if touch "$each/new"; then exit 1; fi; done; '
                'test ! -e /var; test ! -e /run/lock; test -z "$(ls -A "$HOME")"; getent hosts localhost; '
                'test "$(ls -d /proc/[0-9]* | wc -l)" -lt 8; test -z "$HEADWAY_PUBLISH_TOKEN$(cat)"')
        self.server.reload(self.settings(self.job("check", look, f'readable = ["{folder}"]')
                                         + self.job("other", "true", f'secrets = {{ KEY = "file:{folder}/key" }}')))
        self.shows(self.repo.open("topic", {"a": "1"})[1], "check", "Passed")
        self.assertEqual(self.notes(), ["visible"])

    def test_without_bubblewrap_the_server_names_the_cause_and_both_remedies(self):
        broken = self.shared / "bwrap"
        broken.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
        broken.chmod(0o755)
        path = f"{self.shared}:{os.environ['PATH']}"
        job = '[jobs.check]\nrun = ["cat", "a"]\nrepositories = ["acme/*"]\n'
        refused = Server(self, self.settings(job), variables={"PATH": path}, start=False)
        refused.launch()
        status, refused.process = refused.process.wait(), None
        self.assertEqual(status, 1)
        self.assertRegex(refused.log(), "jobs.check.*No permissions to create new namespace.*allow it.*sandbox = false")

        self.serve(job + "sandbox = false", PATH=path)
        self.shows(self.repo.open("topic", {"a": "1"})[1], "check", "Passed")

    def test_another_machine_runs_a_job_that_the_server_leaves_alone(self):
        job = self.job("check", "cat a", 'concurrency = 0\ncomment = "output"')
        self.serve(job)
        number, _ = self.repo.open("topic", {"a": "from afar"})
        wait_for("the webhook", lambda: self.items("check", state="pending"))
        elsewhere = self.server.folder / "elsewhere"
        elsewhere.mkdir()
        (elsewhere / "own.toml").write_text(self.settings(job).replace('secret = "', 'secret = "env:NOT_HERE_'))
        subprocess.run([PROGRAM, "work", "--config", "own.toml", "--job", "check", "--drain", "--api", self.server.api],
                       cwd=elsewhere, env=os.environ | {"HEADWAY_TOKEN": self.server.token}, check=True,
                       capture_output=True)
        self.posts(number, "from afar")
        self.assertEqual(list(elsewhere.glob("headway-data/jobs/runs/*")), [])


class Comments(WithBot):
    def open_from_fork(self):
        self.repo.ask("POST", "/forks", {"name": self.repo.name}, "guest")
        head = self.repo.send("topic", {"a": "1"}, "guest", "guest")
        return self.repo.open_pull("guest:topic", user="guest"), head

    def test_a_trigger_needs_a_writer_in_a_private_repository_and_acts_once(self):
        self.serve(self.job("apply", 'echo "$HEADWAY_ARGUMENTS" >>"$NOTES"; exit 75', "on = []\nonce = true"))
        number, head = self.repo.open("topic", {"a": "1"})
        self.say("guest", number, "/apply mine")
        self.comes_to_rest("apply", 1)
        comment = self.say("mate", number, "/Apply  -target=db \r\nThanks")
        self.shows(head, "apply", "Failed")
        self.repo.ask("PATCH", f"/issues/comments/{comment['id']}", {"body": "/apply edited"}, "mate")
        self.assertIn("duplicate", self.send(self.server.command("show", self.items("apply")[0]["id"], "--payload")))
        self.assertEqual([each["state"] for each in self.comes_to_rest("apply", 2)], ["failed", "skipped"])
        self.assertEqual((self.notes(), self.comments(number)), (["-target=db"], []))

    def test_ok_runs_the_jobs_that_waited_and_there_is_one_reply(self):
        self.serve(self.job("check", NOTE, 'comment = "output"') + self.job("lint", "true")
                   + self.job("apply", NOTE, "on = []") + self.job("docs", NOTE, 'when = { title = "Docs*" }'))
        number, first = self.open_from_fork()
        self.shows(first, "check", f"Waiting for /ok {first}")
        [waiting] = self.items("check", waiting_forks="true")
        self.assertIn(f"`/ok {first}`", " ".join(self.server.command("explain", waiting["id"]).split()))
        self.say("mate", number, "/ok")
        self.posts(number, f"`/ok {first}`")
        self.comes_to_rest("job-comments", 4)
        self.assertEqual(len(self.comments(number)), 1)

        for _ in range(2):
            self.say("mate", number, f"/ok {first.upper()}")
        self.shows(first, "lint", "Passed")
        self.posts(number, "passed")
        for lane, count in ("check", 4), ("apply", 3), ("docs", 3):
            self.comes_to_rest(lane, count)
        self.assertEqual((self.notes(), self.status(first, "apply")), ([f"pull_request {first}"], ""))

        second = self.repo.send("topic", {"a": "2"}, "guest", "guest")
        self.posts(number, f"`/ok {second}`")
        self.assertEqual((len(self.comments(number)), len(self.notes())), (2, 1))
        self.repo.ask("PATCH", f"/pulls/{number}", {"state": "closed"})
        self.comes_to_rest("check", 6)
        self.assertEqual(self.items("check", waiting_forks="true"), [])

    def test_ok_still_runs_a_head_whose_item_is_past_its_retention(self):
        self.serve(self.job("check", NOTE, 'retention = "1s"'))
        number, head = self.open_from_fork()
        self.shows(head, "check", "Waiting for")
        wait_for("the retention", lambda: not self.items("check"))
        self.say("mate", number, f"/ok {head}")
        self.shows(head, "check", "Passed")
        self.assertEqual(self.notes(), [f"comment {head}"])

    def test_a_new_base_runs_it_again_and_marking_it_as_ready_does_not(self):
        self.serve(self.job("check", 'echo "$HEADWAY_BASE" $(cat "$HEADWAY_CHANGED") >>"$NOTES"'))
        self.repo.send("release", {"a": "1"})
        self.repo.send("topic", {"b": "1"})
        self.repo.open_pull("topic", "WIP: T")
        self.comes_to_rest("check", 1)
        self.repo.ask("PATCH", "/pulls/1", {"title": "T"})
        self.assertEqual(self.comes_to_rest("check", 2)[0]["reason"], "repeat")
        self.repo.ask("PATCH", "/pulls/1", {"base": "release"})
        self.assertEqual(self.noted(2), ["main a b", "release b"])


if __name__ == "__main__":
    unittest.main()
