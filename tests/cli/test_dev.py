"""The dev script's set-up, on a PATH that holds only stand-ins, so that nothing is really installed."""
import shutil
import subprocess

from support import ROOT, CommandTest


class SetUp(CommandTest):
    def stand_in(self, name, body):
        (self.folder / self.write(name, f"#!/bin/sh\n{body}\n")).chmod(0o755)

    def dev(self, user_id, *present):
        """Runs `./dev build` on a machine that lacks only libcsv."""
        (self.folder / "dirname").symlink_to(shutil.which("dirname"))
        self.stand_in("id", f"echo {user_id}")
        self.stand_in("cc", 'read -r line; [ "$line" != "#include <csv.h>" ]')
        self.stand_in("env", 'shift; exec "$@"')
        for name in ("make", "cmake", *present):
            self.stand_in(name, f'echo "{name} $*" >> calls')
        self.write("calls", "")
        done = subprocess.run([ROOT / "dev", "build"], cwd=self.folder, env={"PATH": str(self.folder)},
                              capture_output=True, text=True, timeout=120)
        return done, (self.folder / "calls").read_text()

    def test_root_installs_what_is_missing_without_sudo(self):
        done, calls = self.dev(0, "apt-get", "sudo")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("installing with apt-get: libcsv-dev\n", done.stderr)
        self.assertRegex(calls, r"(?m)^apt-get install .*recommends libcsv-dev\ncmake ")
        self.assertNotIn("sudo", calls)

    def test_others_go_through_sudo(self):
        _, calls = self.dev(1000, "apt-get", "sudo")
        self.assertRegex(calls, r"(?m)^sudo .*apt-get install .* libcsv-dev$")

    def test_without_sudo_it_says_what_to_ask_for(self):
        done, calls = self.dev(1000, "apt-get")
        self.assertEqual((done.returncode, calls), (2, ""))
        self.assertIn("apt-get install libcsv-dev", done.stderr)

    def test_without_apt_it_names_the_packages(self):
        done, calls = self.dev(0)
        self.assertEqual((done.returncode, calls), (2, ""))
        self.assertIn("libcsv-dev", done.stderr)
