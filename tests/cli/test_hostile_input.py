"""Input that is huge, broken or no log at all ends in a clear message, in bounded memory."""
import gzip
import io
import itertools
import lzma
import os
import pickle
import random
import resource
import shutil
import subprocess
import zipfile

from input_support import TRACEBACK, InputTest, steps
from support import SANITIZED, TRAINVET

MIB = 1 << 20
# TRAINVET_MANY=1000000 runs these at full size, which takes a minute.
MANY = int(os.environ.get("TRAINVET_MANY", 100000))


def cap_memory(mebibytes=64):
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes * MIB, mebibytes * MIB))


def word(number):
    """A different word for each number."""
    return "w" + str(number).translate(str.maketrans("0123456789", "bcdfghjklm"))


class Limits(InputTest):
    def capped(self, command, blocks):
        """The status and all the output of a command that reads `blocks` with 64 MiB of memory."""
        with open(self.folder / "said", "w+") as said:
            with subprocess.Popen([TRAINVET, command, "-"], stdin=subprocess.PIPE, stdout=said, stderr=said,
                                  preexec_fn=cap_memory) as process:
                process.stdin.writelines(blocks)
            said.seek(0)
            return process.returncode, said.read()

    def test_a_line_larger_than_memory(self):
        status, said = self.capped("metrics", [b"x" * MIB] * 200 + [b"\n" + steps().encode()])
        self.assertEqual((status, said.count(",loss,")), (2, 5))
        self.assertIn("limit of 1 MiB", said)

    def test_endless_names(self):
        status, said = self.capped("check", (f"step {i} loss: 1.5 {word(i)}_loss: 2.5\n".encode() for i in range(MANY)))
        self.assertEqual(status, 2, said)
        self.assertIn("limit", said)

    def test_endless_names_in_json(self):
        records = (b'{"step": %d, "%b_loss": 2}\n' % (i, word(i).encode()) for i in range(MANY))
        status, said = self.capped("check", records)
        self.assertEqual(status, 2, said)
        self.assertIn("limit", said)

    def test_endless_shapes(self):
        chatter = (f"opened {word(i)} in 3 tries\n".encode() for i in range(MANY))
        status, said = self.capped("check", itertools.chain(chatter, [steps(20).encode()]))
        self.assertEqual(status, 0, said)
        self.assertIn("20 steps", said)

    def test_endless_tracebacks(self):
        status, said = self.capped("check", [steps().encode()] + [TRACEBACK.encode() * 1000] * (MANY // 1000))
        self.assertEqual(status, 1, said)
        self.assertIn("error[crash]", said)
        self.assertLess(said.count("\n"), 40)

    def test_endless_launches(self):
        status, said = self.capped("check", [(steps(3) + TRACEBACK).encode() * 1000] * (MANY // 1000))
        self.assertEqual(status, 2, said)
        self.assertIn("limit", said)

    def test_endless_ranks(self):
        status, said = self.capped("check", (b"[rank%d]: step 1 loss: 2.5\n" % i for i in range(MANY)))
        self.assertEqual(status, 2, said)
        self.assertIn("limit", said)

    def test_a_traceback_with_endless_frames(self):
        head, *frame, end = TRACEBACK.encode().splitlines(keepends=True)
        status, said = self.capped("check", [steps().encode(), head, *[b"".join(frame) * 1000] * (MANY // 1000), end])
        self.assertEqual(status, 1, said)
        self.assertIn("ValueError", said)

    def test_counters_that_no_integer_holds(self):
        log = "".join(f"[rank{n}]: epoch {n} step {n}/{n} loss: 2.5\n" for n in (2 ** 31, 2 ** 63, 2 ** 64, 10 ** 400))
        for command in ("check", "metrics"):
            done = self.trainvet(command, self.write("a.log", steps() + log))
            self.assertEqual(done.returncode, 2)
            self.assertIn("which is the limit", done.stdout + done.stderr)

    def test_steps_that_run_backwards(self):
        status, said = self.capped("check", (b"step %d loss: 2.5\n" % i for i in range(MANY, 0, -1)))
        self.assertIn(status, (0, 1, 2), said)
        self.assertLess(said.count("\n"), 40)

    def test_a_pattern_that_backtracks(self):
        log = self.write("a.log", steps() + ("a" * 60 + "! 1\n") * 20000)
        done = self.trainvet("check", "--pattern", r"^(?:a|aa|a+)+ (?<loss>\d+)", log)
        self.assertEqual(done.returncode, 2)
        self.assertIn("limit", done.stdout + done.stderr)

    def test_a_thousand_ranks_fit_the_memory(self):
        log = "".join(f"step {i} loss: {1 + 9 / i:.4f} acc: 0.{i} lr: 0.01 time: 0.2\n" for i in range(100, 700))
        for rank in range(64 if SANITIZED else 1024):
            self.write(f"d/rank_{rank}.log", log)
        done = subprocess.run([TRAINVET, "check", "d"], cwd=self.folder, capture_output=True,
                              preexec_fn=lambda: cap_memory(256))
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_json_record_that_never_ends(self):
        status, said = self.capped("metrics", [b'{"step": 1, "loss": 2}\n{\n', b' "a": [\n' + b"  1234567,\n" * 200000])
        self.assertEqual(status, 2)
        self.assertIn("limit of 1 MiB", said)

    def test_a_gzip_bomb(self):
        bomb = gzip.compress(steps().encode()) + gzip.compress(bytes(MIB)) * 9000
        done = self.trainvet("check", self.write("a.gz", bomb))
        self.assertEqual(done.returncode, 2)
        self.assertIn("256 MiB", done.stdout + done.stderr)

    def test_deep_json(self):
        _, said = self.export(self.write("a.jsonl", '{"step": 1, "loss": 2}\n{"a": ' + "[" * 100000 + "\n"), status=2)
        self.assertIn("limit of 64", said)

    def test_an_unclosed_quote_costs_one_row(self):
        table = "step,loss,note\n1,2,a\n2,1.5,\"b\n" + "".join(f"{i},1,c\n" for i in range(3, 1001))
        rows, said = self.export(self.write("a.csv", table), status=2)
        self.assertEqual(len(rows), 999)
        self.assertIn("a.csv:3: a quote is never closed", said)

    def test_absurd_cells(self):
        table = "step,rank,epoch,timestamp,loss\n" + "".join(
            f"{cell},{cell},{cell},{cell},1\n" for cell in ("1", 2 ** 63, "-5", "1e308", "nan", "inf", "9" * 400))
        for options in (["metrics"], ["metrics", "--wide"], ["check"]):
            self.assertIn(self.trainvet(*options, self.write(f"rank{2 ** 63}.csv", table)).returncode, (0, 1, 2))

    def test_a_table_with_endless_columns(self):
        names = ",".join(f"m{i}" for i in range(100000))
        done = self.trainvet("metrics", "--wide", self.write("a.csv", f"step,{names}\n1{',1' * 100000}\n"))
        self.assertEqual(done.returncode, 2)
        self.assertIn("limit", done.stderr)

    def test_thousands_of_files_with_few_descriptors(self):
        for rank in range(2000):
            self.write(f"d/workerlog.{rank}", steps(1))
        done = subprocess.run([TRAINVET, "metrics", "--metric", "loss", "d"], cwd=self.folder, capture_output=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
        self.assertEqual([line.split(b",")[2] for line in done.stdout.splitlines()[1:]],
                         [b"%d" % rank for rank in range(2000)])


class NotLogs(InputTest):
    def test_each_is_named(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as checkpoint:
            checkpoint.writestr("data.pkl", steps())
        files = {"checkpoint": archive.getvalue(), "pickle": pickle.dumps({"loss": 1.0}, 2),
                 "safetensors": b"\x40\0\0\0\0\0\0\0" + b'{"w": {"dtype": "F32"}}'.ljust(64),
                 "image": b"\x89PNG\r\n\x1a\n", "xzcat": lzma.compress(steps().encode()),
                 "binary data": random.Random(1).randbytes(100000)}
        for words, content in files.items():
            with self.subTest(words):
                self.assert_refused(self.trainvet("metrics", self.write("model", content)), words)

    def test_an_endless_device(self):
        self.assert_refused(self.trainvet("metrics", "/dev/zero"), "device")

    def test_noise_after_a_clean_start(self):
        rows, _ = self.export(self.write("a.log", steps(400).encode() + random.Random(2).randbytes(300000)))
        self.assertGreaterEqual(len(rows), 800)

    def test_one_bad_file_does_not_cost_the_others(self):
        done = self.trainvet("check", self.write("model.pt", b"PK\3\4"), self.write("a.log", steps()))
        self.assertEqual(done.returncode, 2)
        self.assertIn("a.log", done.stdout)


class Folders(InputTest):
    def test_loops_and_fifos_are_passed_over(self):
        path = self.write("d/sub/a.log", steps())
        self.write("outside.log", steps())
        os.mkfifo(self.folder / "d/pipe.log")
        for name, target in (("self.log", "self.log"), ("sub/up", ".."), ("above", ".."), ("dangling.log", "gone")):
            (self.folder / "d" / name).symlink_to(target)
        self.assertEqual(self.groups("d"), [[path]])

    def test_an_unreadable_file_is_reported(self):
        self.write("d/a.log", steps())
        (self.folder / self.write("d/b.log", steps())).chmod(0)
        # Root can read everything, so it runs a copy of the command as nobody.
        self.folder.chmod(0o755)
        done = subprocess.run([shutil.copy(TRAINVET, self.folder), "check", "d"], cwd=self.folder, text=True,
                              capture_output=True, user=65534 if os.geteuid() == 0 else None)
        self.assertEqual(done.returncode, 2)
        self.assertIn("d/a.log: no problems", done.stdout)
        self.assertIn("d/b.log: Permission denied", done.stderr)
