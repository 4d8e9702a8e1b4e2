"""The installed `rouse` command, and the tarball."""

import shutil
import tarfile
import tempfile
import unittest
from pathlib import Path

from sandbox import SandboxCase, Terminal, call, succeed
from tools.machine import ROOT, slow


class Installed(SandboxCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.home = cls.folder / "a user's home"
        succeed("make", "-j2", "install", "PREFIX=~/.local", cwd=cls.tree, HOME=str(cls.home))
        shutil.rmtree(cls.tree)
        cls.command = cls.home / ".local/bin/rouse"

    def rouse(self, *arguments):
        done = call(self.command, *arguments, cwd=self.folder, HOME=str(self.home),
                    XDG_DATA_HOME="")
        return done.returncode, done.stdout

    def test_run_gives_the_commands_output_alone(self):
        status, output = self.rouse("run", "howdy")
        self.assertEqual(status, 0)
        self.assertRegex(output, r"\Ahowdy!\n(.* ms\n){3}done!\n\Z")

    def test_run_gives_the_commands_status(self):
        self.assertEqual(self.rouse("--cpus", "1", "run", "echo", "-x,", "'a  b';", "exit 7"),
                         (7, "-x, a  b\n"))

    def test_the_shell_and_run_share_the_users_disk(self):
        (self.folder / "given").write_text("from the host\n")
        self.assertEqual(self.rouse("--add", "given", "run", "cat given > copy"), (0, ""))
        with Terminal(f"XDG_DATA_HOME={self.home}/.local/share", self.command) as guest:
            self.assertEqual(guest.run("cat copy"), "from the host\n")
            status, output = self.rouse("run", "ls")
            self.assertEqual(status, 1)
            self.assertIn("in use by another QEMU", output)
            self.assertEqual(guest.poweroff(), 0)

    def test_mistakes_are_named_and_lose_nothing(self):
        (self.folder / "essay").write_text("not a disk")
        for arguments, message in [(["howdy"], "put `run` before it"),
                                   (["run"], "must be followed by a command"),
                                   (["--disk", "essay", "run", "ls"], "essay"),
                                   (["--disk", "absent/fs.img"], "No such file or directory")]:
            with self.subTest(arguments):
                status, output = self.rouse(*arguments)
                self.assertNotEqual(status, 0)
                self.assertIn(message, output)
                self.assertNotIn("Traceback", output)
        self.assertEqual((self.folder / "essay").read_text(), "not a disk")


class Staged(SandboxCase):
    def test_uninstall_removes_what_install_staged(self):
        stage = self.folder / "stage"
        self.make("install", f"DESTDIR={stage}", "PREFIX=/opt")
        self.assertIn("usage: rouse", succeed(stage / "opt/bin/rouse", "--help"))
        self.make("uninstall", f"DESTDIR={stage}", "PREFIX=/opt")
        self.assertEqual([path for path in stage.rglob("*") if not path.is_dir()], [])


class Tarball(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="rouse-"))
        self.addCleanup(shutil.rmtree, self.folder)
        succeed("make", "dist", f"BUILD={self.folder}", cwd=ROOT)
        (self.tarball,) = self.folder.glob("*.tar.gz")
        succeed("tar", "xzf", self.tarball, cwd=self.folder)
        (self.tree,) = self.folder.glob("*/Makefile")
        self.tree = self.tree.parent

    def test_holds_the_source_alone_and_packs_itself_again(self):
        self.assertEqual((self.tree / "README").read_text(), (ROOT / "README.md").read_text())
        for name in (".git", "build", "fs.img"):
            self.assertFalse((self.tree / name).exists(), name)
        succeed("make", "dist", cwd=self.tree)
        with tarfile.open(self.tarball) as first:
            with tarfile.open(self.tree / "build" / self.tarball.name) as second:
                self.assertEqual(first.getnames(), second.getnames())

    @slow
    def test_builds_and_boots(self):
        succeed("make", "-j2", cwd=self.tree)
        with Terminal("make", "-s", "-C", self.tree, "qemu") as guest:
            self.assertIn("done!", guest.run("howdy"))
