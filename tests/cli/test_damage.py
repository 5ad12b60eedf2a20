"""Fixtures that are cut and corrupted, the fuzzers' finds, and the paths that only long logs take."""
import random
import unittest

from support import FIXTURES, ROOT, CommandTest

SCRAPS = [b"\r", b"\n", b"\0", b"\x1b[", b"\xff", b"nan", b"-", b"9" * 25, b"e308", b".", b",", b":", b"[", b'"', b" "]


def damaged(log, chance):
    log = bytearray(log[:chance.randint(1, 8000)])
    for _ in range(chance.randint(0, 30)):
        place = chance.randrange(len(log) + 1)
        log[place:place + chance.choice([0, 1, 5])] = chance.choice([*SCRAPS, log[:chance.randint(0, 90)]])
    return bytes(log)


class Damage(CommandTest):
    def assert_same_with(self, option, names):
        for command in (["metrics"], ["check", "--format", "json"]):
            usual, other = (self.trainvet(*command, *extra, *names) for extra in (["--jobs", "2"], option))
            self.assertIn(usual.returncode, (0, 1, 2), usual.stderr)
            self.assertGreater(len(usual.stdout), 1000)
            self.assertTrue((usual.returncode, usual.stdout) == (other.returncode, other.stdout), command)

    def test_damaged_fixtures_are_survived_and_the_shape_cache_changes_nothing(self):
        chance = random.Random(5)
        logs = [path for path in sorted(FIXTURES.rglob("*"))
                if path.is_file() and not path.name.startswith(("expected", "args"))]
        names = [self.write(f"{number}x/damaged{path.suffix}", damaged(path.read_bytes(), chance))
                 for number, path in enumerate(logs * 3)]
        names += sorted((ROOT / "tests" / "fuzz" / "finds").iterdir())
        self.assert_same_with(["--no-shape-cache"], names)
        for report in ("text", "junit", "github", "markdown", "html"):
            self.assertIn(self.trainvet("check", "--format", report, *names).returncode, (1, 2))

    def test_a_second_thread_changes_nothing(self):
        logs = b"\n".join(path.read_bytes() for path in sorted(FIXTURES.rglob("train.log")))
        shapes = "".join(f"layer_{n}.weight has 3 axes\n" for n in range(20000)).encode()
        long_line = b"step 1 " + b"loss: 0.5 " * 5000 + b"\n"
        self.assert_same_with(["--jobs", "1"], [self.write("long.log", logs + shapes + logs + long_line + logs)])


if __name__ == "__main__":
    unittest.main()
