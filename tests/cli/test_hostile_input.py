"""Input that is huge, broken or no log at all ends in a clear message, in bounded memory."""
import gzip
import io
import lzma
import os
import pickle
import random
import resource
import subprocess
import unittest
import zipfile

from input_support import InputTest, steps
from support import SANITIZED, TRAINVET

MIB = 1 << 20


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (64 * MIB, 64 * MIB))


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

    def test_a_json_record_that_never_ends(self):
        status, said = self.capped("metrics", [b'{"step": 1, "loss": 2}\n{\n', b' "a": [\n' + b"  1234567,\n" * 200000])
        self.assertEqual(status, 2)
        self.assertIn("limit of 1 MiB", said)

    def test_a_gzip_bomb(self):
        done = self.trainvet("check", self.write("a.gz", gzip.compress(steps().encode()) + gzip.compress(bytes(MIB)) * 9000))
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

    @unittest.skipIf(os.geteuid() == 0, "root can read everything")
    def test_an_unreadable_file_is_reported(self):
        self.write("d/a.log", steps())
        (self.folder / self.write("d/b.log", steps())).chmod(0)
        rows, said = self.export("d", status=2)
        self.assertEqual(len(rows), 10)
        self.assertIn("d/b.log: Permission denied", said)
