"""Makes the Debian package, unpacks it in a temporary folder, and uses it there. It installs nothing."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from gitea import Gitea, Repository
from gitea_home import ACCOUNT
from served import PATIENCE_S, PROGRAM, SOURCE, Server, fetch, wait_for

BUILD = PROGRAM.parent
UNITS = "usr/lib/systemd/system"
PACKAGE = r"\b[a-z][\w.+-]+"


class Package(unittest.TestCase):
    @classmethod
    def run_ok(cls, *command, **variables):
        done = subprocess.run(command, cwd=cls.scratch, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        return done

    @classmethod
    def setUpClass(cls):
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.scratch.chmod(0o755)
        cls.run_ok("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.scratch)
        [cls.deb] = cls.scratch.glob("headway_*.deb")
        cls.root = cls.scratch / "root"
        cls.run_ok("dpkg-deb", "--raw-extract", cls.deb, cls.root)
        cls.program = cls.root / "usr/bin/headway"
        cls.settings = (cls.root / "etc/headway/headway.toml").read_text()
        cls.options = {}
        for source in (SOURCE / "tools/headway/commands").glob("*.cpp"):
            command = source.stem.replace("_", "-")
            usage = cls.run_ok(cls.program, command, "--help").stdout
            cls.options[command] = re.findall(r"^  (?:-\w,)?(--\w[\w-]*)", usage, re.MULTILINE)

    def test_it_depends_on_the_package_of_each_library(self):
        depends = self.run_ok("dpkg-deb", "--field", self.deb, "Depends").stdout
        libraries = re.findall(r"NEEDED +(\S+)", self.run_ok("objdump", "-p", self.program).stdout)
        self.assertTrue(libraries)
        owners = self.run_ok("dpkg-query", "--search", *(f"*-linux-gnu*/{name}" for name in libraries)).stdout
        for name in libraries:
            owner = re.search(rf"^(\S+): .*/{re.escape(name)}$", owners, re.MULTILINE)[1]
            names = self.run_ok("dpkg-query", "--show", "--showformat=${Package} ${Provides}", owner).stdout
            self.assertTrue(set(re.findall(PACKAGE, names)) & set(re.findall(PACKAGE, depends)), name)

    def test_root_owns_its_files_and_an_upgrade_keeps_the_settings(self):
        for line in self.run_ok("dpkg-deb", "--contents", self.deb).stdout.splitlines():
            self.assertRegex(line, r"^[d-]rw.r-.r-. root/root ")
        self.assertEqual((self.root / "DEBIAN/conffiles").read_text(), "/etc/headway/headway.toml\n")

    def test_cmake_installs_the_same_files_under_a_prefix(self):
        prefix = self.scratch / "prefix"
        self.run_ok("cmake", "--install", BUILD, "--prefix", "/", DESTDIR=str(prefix))
        moved = {str(path.relative_to(prefix)).removeprefix("usr/") for path in prefix.rglob("*") if path.is_file()}
        usr = self.root / "usr"
        self.assertEqual(moved, {str(path.relative_to(usr)) for path in usr.rglob("*") if path.is_file()})

    def test_the_demo_runs(self):
        self.assertIn("superseded", self.run_ok(self.program, "demo").stdout)

    def test_it_serves_the_console_with_the_packaged_settings(self):
        server = Server(self, self.settings, self.program)
        self.assertCountEqual([lane["name"] for lane in server.ask("/v1/lanes")["lanes"]], ["webhooks", "publications"])
        for path, name in (("/", "index.html"), ("/console/main.js", "main.js")):
            self.assertEqual(fetch(server.api + path)[2], (SOURCE / "http/console/page" / name).read_bytes())

    def test_an_ordinary_user_runs_a_job(self):
        gitea, user = Gitea(self), ACCOUNT.pw_uid
        repo = Repository(gitea, "app")
        repo.push("topic", "Checked out")
        repo.open_pull("topic")
        token = gitea.token("write:repository", "write:issue", "read:user")
        server = Server(self, "", self.program, {"FORGE_TOKEN": token}, start=False)
        (server.folder / "headway.toml").unlink()
        os.chown(server.folder, user, -1)
        subprocess.run([self.program, "init", f"{gitea.url}/dev/app", "--", "id -u; cat file"], cwd=server.folder,
                       env=server.variables, user=user, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE_S)
        server.launch(user=user)
        [comment] = wait_for("the comment", lambda: repo.ask("GET", "/issues/1/comments"))
        self.assertRegex(comment["body"], rf"(?s)passed.*\n{user}\nChecked out\n")

    def test_the_commented_settings_can_be_taken_up(self):
        taken_up = re.sub(r"^#(?=\S)", "", self.settings, flags=re.MULTILINE)
        (self.scratch / "all.toml").write_text(
            taken_up.replace("/usr/local/bin/plan", "/bin/true").replace("/var/lib/headway", str(self.scratch)))
        self.run_ok(self.program, "check-config", "all.toml", GITHUB_WEBHOOK_SECRET="a" * 32, RUNNER_TOKEN="b" * 32)

    def test_the_units_are_valid(self):
        folder = self.scratch / "units"
        folder.mkdir()
        for unit in (self.root / UNITS).iterdir():
            (folder / unit.name).write_text(re.sub(r"^(Exec\w+)=headway ", rf"\1={self.program} ", unit.read_text(),
                                                   flags=re.MULTILINE))
        self.assertCountEqual(os.listdir(folder), ["headway.service", "headway.socket", "headway-api.socket"])
        self.assertNotIn("headway", self.run_ok("systemd-analyze", "verify", "--man=no", *folder.iterdir()).stderr)

    def test_the_sockets_stand_in_for_the_packaged_ports(self):
        for unit, name, setting in ("headway", "hooks", "listen"), ("headway-api", "api", "api_listen"):
            address = re.search(rf'^#?{setting} = "(.*?)"', self.settings, re.MULTILINE)[1]
            self.assertLessEqual({f"ListenStream={address}", f"FileDescriptorName={name}", "Service=headway.service"},
                                 set((self.root / UNITS / f"{unit}.socket").read_text().splitlines()))

    def test_the_service_is_confined_and_has_its_user(self):
        unit = self.root / UNITS / "headway.service"
        text = unit.read_text()
        self.run_ok("systemd-analyze", "security", "--offline=yes", "--threshold=20", unit)
        users = self.run_ok("systemd-sysusers", "--dry-run", f"--root={self.root}", SYSTEMD_LOG_TARGET="console")
        self.assertIn("Creating user '{}'".format(re.search(r"^User=(.*)", text, re.MULTILINE)[1]), users.stderr)

    def test_the_man_page_has_every_command_and_option(self):
        page = self.run_ok("man", "--warnings", "--local-file", self.root / "usr/share/man/man1/headway.1.gz",
                           LC_ALL="C", MANWIDTH="120")
        self.assertEqual(page.stderr, "")
        sections = dict(re.findall(r"^   ([a-z-]+)\n((?:\n|    .*\n)*)", page.stdout, re.MULTILINE))
        self.assertEqual(sections.keys(), self.options.keys())
        for command, options in self.options.items():
            self.assertEqual(re.findall(r"^ {7}(?:-\w,)?(--\w[\w-]*)", sections[command], re.MULTILINE), options)

    def test_completion_offers_every_command_and_option(self):
        def offered(*words):
            script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                      '_headway "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
            file = self.root / "usr/share/bash-completion/completions/headway"
            return self.run_ok("bash", "-c", script, file, self.program, *words).stdout.split()

        self.assertCountEqual(offered(""), [*self.options, "help", "--help", "--version"])
        for command, options in self.options.items():
            self.assertEqual(offered(command, "--"), [*options, "--help"])
        self.assertEqual(offered("work", "--ca"), ["--cancel-stale"])
        self.assertEqual(offered("work", "--", "ls", "--"), [])


if __name__ == "__main__":
    unittest.main()
