"""`trainvet metrics`."""
import json
import subprocess

from input_support import TRACEBACK, InputTest, steps
from support import TRAINVET


def strict_json(line):
    return json.loads(line, parse_constant=lambda word: 1 / 0)


class LongForm(InputTest):
    def test_columns(self):
        self.write("a.log", "2024-05-01 12:00:00,250 epoch 2 step 7 loss: 0.50 time: 12ms\n")
        self.assertEqual(self.trainvet("metrics", "a.log").stdout,
                         "run,launch,rank,phase,epoch,step,time,metric,value,unit,file,line\n"
                         "a.log,1,,train,2,7,1714564800.25,loss,0.50,,a.log,1\n"
                         "a.log,1,,train,2,7,1714564800.25,time,12,ms,a.log,1\n")

    def test_json_lines(self):
        done = self.trainvet("metrics", "--format", "jsonl", self.write("a.log", "step 7 loss: -nan\n"))
        self.assertEqual(strict_json(done.stdout), {
            "run": "a.log", "launch": 1, "rank": None, "phase": "train", "epoch": None, "step": 7, "time": None,
            "metric": "loss", "value": "nan", "unit": None, "file": "a.log", "line": 1})

    def test_every_reader_takes_the_values(self):
        printed = ["-.5", "+3", "6,120", "007", "1.50E+00", "NaN", "-Infinity", "1e999"]
        self.write("a.log", "".join(f"step {i} loss: {text} | lr: 1\n" for i, text in enumerate(printed, 1)))
        self.assertEqual([row["value"] for row in self.export("--metric", "loss", "a.log")[0]],
                         ["-0.5", "3", "6120", "7", "1.50E+00", "nan", "-inf", "inf"])
        lines = self.trainvet("metrics", "--metric", "loss", "--format", "jsonl", "a.log").stdout.splitlines()
        self.assertEqual([strict_json(line)["value"] for line in lines], [-0.5, 3, 6120, 7, 1.5, "nan", "-inf", "inf"])

    def test_nothing_is_thinned(self):
        for name in ("rank0.log", "rank1.log"):
            self.write(name, steps(30000))
        expected = [str(step) for step in range(1, 30001)]
        self.assertEqual([row["step"] for row in self.export("--metric", "loss", "rank0.log")[0]], expected)
        self.assertEqual([row["step"] for row in self.export("--metric", "loss", ".")[0]], expected * 2)

    def test_launches_are_the_aligned_ones(self):
        for attempt in (0, 1):
            self.write(f"d/attempt_{attempt}/0/stdout.log", steps(30))
        self.assertEqual({(row["file"][10], row["launch"]) for row in self.export("d")[0]}, {("0", "1"), ("1", "2")})

    def test_launch_picks_the_rows(self):
        path = self.write("a.log", steps(30) + TRACEBACK + steps(20))
        for launch, count in (("1", 30), ("2", 20), ("last", 20), ("all", 50)):
            for form in ([], ["--wide"]):
                self.assertEqual(len(self.export(path, "-m", "loss", "--launch", launch, *form)[0]), count)
        self.assertIn("there is no launch 3", self.export(path, "--launch", "3", status=2)[1])

    def test_no_name_or_path_becomes_a_formula(self):
        self.write("=1+1.jsonl", '{"step": 1, "loss": -1, "@SUM(A1)": 2, "+a,\\"b": 3, "c;=d": 4}\n')
        rows, _ = self.export("=1+1.jsonl")
        self.assertEqual((rows[0]["run"], rows[0]["file"], rows[0]["value"]), ("'=1+1.jsonl", "'=1+1.jsonl", "-1"))
        names = ["loss", "'@SUM(A1)", "'+a,\"b", "c;'=d"]
        self.assertEqual([row["metric"] for row in rows], names)
        self.assertEqual(list(self.export("--wide", "=1+1.jsonl")[0][0])[6:], names)

    def test_output_is_utf8_whatever_the_input(self):
        name = self.write("caf\udce9.csv", b"step,loss \xb5\n1,2\n")
        for options in ([], ["--wide"], ["--format", "jsonl"]):
            self.assertEqual(self.trainvet("metrics", *options, name).stdout.count("caf\ufffd.csv") > 0, True)


class WideForm(InputTest):
    def test_one_row_for_each_step_and_rank(self):
        self.write("a.csv", "step,rank,split,loss,time\n1,0,train,4,9\n1,1,train,5,\n1,0,val,6,\n2,0,train,3,8\n")
        self.assertEqual(self.trainvet("metrics", "--wide", "a.csv").stdout,
                         "run,launch,rank,epoch,step,timestamp,loss,time,eval/loss\n"
                         "a.csv,1,0,,1,,4,9,6\na.csv,1,0,,2,,3,8,\na.csv,1,1,,1,,5,,\n")

    def test_runs_share_the_columns(self):
        rows, _ = self.export("--wide", self.write("a.log", "step 1 loss: 2\n"), self.write("b.log", "step 1 acc: 3\n"))
        self.assertEqual([(row["run"], row["loss"], row["acc"]) for row in rows],
                         [("a.log", "2", ""), ("b.log", "", "3")])

    def test_json_lines(self):
        done = self.trainvet("metrics", "--wide", "--format", "jsonl", self.write("a.log", steps(1)))
        self.assertEqual(strict_json(done.stdout), {"run": "a.log", "launch": 1, "rank": None, "epoch": None, "step": 1,
                                                    "timestamp": None, "loss": 1, "lr": 0.01})

    def test_a_temporary_folder_that_cannot_be_used_is_named(self):
        done = self.trainvet("metrics", "--wide", "-o", "out.csv", self.write("a.log", steps(30000)),
                             env={"TMPDIR": str(self.folder / "gone")})
        self.assert_refused(done, "TMPDIR")
        self.assertFalse((self.folder / "out.csv").exists())


class Endings(InputTest):
    def test_an_unknown_metric_gets_the_nearest_name(self):
        self.assert_refused(self.trainvet("metrics", "--metric", "los", self.write("a.log", steps())), "'loss'")

    def test_a_log_without_metrics_says_so(self):
        self.assertIn("no metric", self.export(self.write("a.log", "hello\n"))[1])

    def test_output_file(self):
        printed = self.trainvet("metrics", self.write("a.log", steps())).stdout
        self.assertEqual(self.trainvet("metrics", "a.log", "-o", "out.csv").stdout, "")
        self.assertEqual((self.folder / "out.csv").read_text(), printed)
        self.assert_refused(self.trainvet("metrics", "gone.log", "-o", "out.csv"), "gone.log")
        self.assertEqual((self.folder / "out.csv").read_text(), printed)

    def test_a_failed_write(self):
        self.assert_refused(self.trainvet("metrics", self.write("a.log", steps(30000)), "-o", "/dev/full"), "No space")

    def test_a_closed_pipe_is_no_error(self):
        with subprocess.Popen([TRAINVET, "metrics", self.write("a.log", steps(30000))], cwd=self.folder,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", 0))
