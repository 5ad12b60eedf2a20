"""What a failure's finding quotes is short, clean and free of secrets; and no log of failures is too big."""
import os
import subprocess
import unittest

from crashes import HEAD, OOM, TOP, EndingTest, steps, traceback, watchdog
from support import ENVIRONMENT, SANITIZED, TRAINVET

SECRET = "Zq8wXv31LmNp04RsTu77"
FORMATS = ("text", "json", "junit", "github", "markdown", "html")


class Quotes(EndingTest):
    def test_no_report_holds_a_secret(self):
        launcher = "subprocess.CalledProcessError: Command '['python', 'train.py', '--hub_token', '{}']' returned 1."
        logs = [traceback(message.format(SECRET)) for message in (
            "ValueError: bad token hf_{}", "ValueError: api_key={}",
            "OSError: no route to https://me:{}@example.org/data",
            "KeyError: environ({{'HOME': '/root', 'X': '{}'}})", "ValueError: {{'Authorization': 'Bearer {}'}}",
            "OSError: 403 for https://example.org/a?X-Amz-Signature={}&b=1", "ValueError: WANDB_API_KEY: {}", launcher,
            "ValueError: " + "x " * 108 + "password={}", "RuntimeError: in {{'PATH': '/bin', 'HOME': '/', 'X': '{}'}}")]
        logs.append(traceback("ValueError: refused", [("train.py", 3, "<module>", f'login(key="{SECRET}")')]))
        logs.append(f"Container rank 0 status failed cmd ['python', '--password={SECRET}'] code 1 log workerlog.0\n"
                    f"env {{'X': '{SECRET}'}}\n")
        logs.append(f"run.sh: line 3:  4121 Killed                  HF_TOKEN={SECRET} python train.py\n")
        for log in logs:
            with self.subTest(log[-90:]):
                self.assertEqual(len(self.endings(self.run_of(steps() + log))), 1)
                for name in FORMATS:
                    self.assertFalse(SECRET[:8] in self.trainvet("check", "--format", name, "train.log").stdout, name)

    def test_code_that_only_names_a_token_is_left_whole(self):
        code = "per_token = total(losses) / count"
        self.run_of(traceback("ValueError: bad", [("train.py", 3, "<module>", code)]))
        self.assertIn(code, self.trainvet("train.log").stdout)

    def test_a_long_message_is_cut_and_cleaned(self):
        self.write("train.log", traceback("ValueError: \x1b]0;title\x07 \x9b1m" + "long " * 20000).encode() + b"\xff\n")
        text = self.trainvet("train.log").stdout
        self.assertLess(len(text), 1000)
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")


class Floods(EndingTest):
    COUNT = 20000 if SANITIZED else 1000000

    def judge_flood(self, piece):
        """The text report of COUNT pieces, which never lie on disk, and the most memory that it took, in MB."""
        with open(self.folder / "report", "w+") as report:
            child = subprocess.Popen([TRAINVET, "check", "-"], stdin=subprocess.PIPE, stdout=report, env=ENVIRONMENT)
            for start in range(0, self.COUNT, 1000):
                child.stdin.write("".join(map(piece, range(start, start + 1000))).encode())
            child.stdin.close()
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            report.seek(0)
            self.assertIn(child.returncode, (1, 2))
            if not SANITIZED:
                self.assertLess(usage.ru_maxrss / 1024, 64)
            return report.read()

    def test_a_million_tracebacks_keep_the_first_cause(self):
        def piece(i):
            return traceback(f"KeyError: {i}" if i else OOM, (TOP, HEAD), rank=(i + 3) % 8)
        self.assertIn("error[out-of-memory]: rank 3 ", self.judge_flood(piece))

    @unittest.skipUnless(os.environ.get("TRAINVET_SLOW"), "set TRAINVET_SLOW=1")
    def test_floods_of_other_kinds(self):
        for piece in (lambda i: traceback("KeyError: 1", (TOP,), rank=i), lambda i: watchdog(i % 4096),
                      lambda i: "nohup: ignoring input\n" + traceback("KeyError: 1", (TOP,)),
                      lambda i: "Traceback (most recent call last):\n",
                      lambda i: steps(i + 1, i + 1) + traceback("KeyError: 1", (HEAD,))
                      + "Killed\n" * (i == self.COUNT - 1)):
            self.assertLess(self.judge_flood(piece).count("\n"), 60)
