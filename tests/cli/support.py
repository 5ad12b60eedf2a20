"""What the command tests share: the binary, a scratch folder, and its reports as data."""
import csv
import io
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
TRAINVET = os.environ.get("TRAINVET", str(ROOT / "build" / "trainvet"))
SANITIZED = os.environ.get("TRAINVET_SANITIZED") == "1"
# Nothing about the terminal of whoever runs the tests may reach the command.
ENVIRONMENT = {**{name: value for name, value in os.environ.items() if name not in ("COLUMNS", "NO_COLOR")},
               "LC_ALL": "C.UTF-8", "TERM": "xterm"}


class CommandTest(unittest.TestCase):
    """Runs the command in a folder of its own."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def trainvet(self, *args, stdin=b"", env=None, timeout=120):
        """The finished process. Its output is decoded strictly, so invalid UTF-8 fails the test."""
        done = subprocess.run([TRAINVET, *map(str, args)], input=stdin, capture_output=True, cwd=self.folder,
                              env={**ENVIRONMENT, **(env or {})}, timeout=timeout)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def report(self, log, *args):
        """The JSON report of one log, given as text."""
        done = self.trainvet("check", "--format", "json", *args, self.write("train.log", log))
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout)["runs"][0]

    def alarms(self, log, *args):
        """The warnings and errors of one log, by rule."""
        return {f["rule"]: f for f in self.report(log, *args)["findings"] if f["severity"] != "note"}

    def points(self, log, *args):
        """The exported rows of one log."""
        done = self.trainvet("metrics", *args, self.write("train.log", log))
        self.assertEqual(done.returncode, 0, done.stderr)
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def rules(self):
        """The name of every rule."""
        return re.findall(r"^  (\S+) +(?:note|warning|error) ", self.trainvet("explain").stdout, re.M)

    def assert_refused(self, done, words):
        """The command gave up, with one line that holds `words`."""
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, r"\Atrainvet: [^\n]+\n\Z")
        self.assertIn(words, done.stderr)
