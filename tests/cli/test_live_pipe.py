"""The pipe: what passes through it, and that nothing which befalls trainvet reaches the job."""
import os
import random
import signal
import subprocess
import time
import unittest

import samples
from live_support import (REPORT, TRACEBACK, LiveTest, Stream, cpu_seconds, nans, peak_megabytes, stat_of, steps,
                          wait_until)
from support import SANITIZED

MEGABYTE = b"NCCL INFO Channel ring ready, via shared memory, nothing to see\n" * (1 << 14)


class PassingThrough(LiveTest):
    def test_every_byte_passes_and_is_appended_to_the_log(self):
        data = bytes(range(256)) + random.Random(1).randbytes(300_000) + b"\x1b[31mno newline\r"
        self.write("job.log", "earlier\n")
        pipe = self.start("--log", "job.log")
        pipe.send(data)
        pipe.finish()
        self.assertEqual(pipe.out.data, data)
        self.assertEqual((self.folder / "job.log").read_bytes(), b"earlier\n" + data)

    def test_partial_lines_and_bars_pass_without_waiting_for_more(self):
        pipe = self.start()
        for piece in ("loading", " weights...", "\r 10%|#  | 1/10", "\r 20%|## | 2/10"):
            pipe.send(piece)
            pipe.out.expect(piece)

    def test_the_summary_says_that_the_exit_status_was_hidden(self):
        done = self.trainvet(stdin=samples.healthy().encode())
        self.assertEqual((done.returncode, done.stdout), (0, samples.healthy()))
        self.assertIn("no problems found", done.stderr)
        self.assertIn("exit status could not be seen", done.stderr)

    def test_the_status_is_1_only_for_a_failed_job_or_with_fail_on(self):
        for log, args, status in ((samples.crash(), (), 1), (samples.nan_loss(), (), 0), ("", (), 0),
                                  (samples.nan_loss(), ("--fail-on", "error"), 1),
                                  (samples.slow(), ("--fail-on", "error"), 0)):
            with self.subTest(log=log[-30:], args=args):
                self.assertEqual(self.trainvet(*args, stdin=log.encode()).returncode, status)

    def test_it_ends_with_the_findings_of_check(self):
        for log in (samples.crash(), samples.with_a_symptom(), samples.slow(), "hello\n"):
            with self.subTest(log[-30:]):
                self.trainvet(*REPORT, stdin=log.encode())
                self.assertEqual(self.final_report()["findings"], self.checked(log)["findings"])

    def checked(self, log):
        self.trainvet("check", "-", "--format", "json", "-o", "checked.json", stdin=log.encode())
        return self.final_report("checked.json")

    def test_a_saved_mix_of_job_and_alerts_checks_like_the_job_alone(self):
        pipe = self.start("--color", "always", stderr=subprocess.STDOUT)
        pipe.send(steps(1, 100) + nans())
        pipe.out.expect("nan-loss")
        pipe.send(nans(141, 150))
        pipe.finish()
        self.assertEqual(self.report(pipe.out.text)["series"], self.report(steps(1, 100) + nans(101, 150))["series"])


class NeverHarming(LiveTest):
    def test_signals_do_not_end_it_before_the_jobs_last_words(self):
        pipe = self.start(*REPORT)
        pipe.send(steps(1, 50))
        pipe.out.expect("step 50/")
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
            os.killpg(pipe.pid, number)
            pipe.send(f"saving after {number.name}\n")
            pipe.out.expect(number.name)
        pipe.err.expect("reads on until the job closes its output")
        pipe.send(TRACEBACK)
        self.assertEqual(pipe.finish(), 1)
        self.assertEqual(self.final_rules(), ["zero-division"])

    def test_a_closed_stdout_does_not_end_the_job_or_the_analysis(self):
        reader, writer = os.pipe()
        os.close(reader)
        pipe = self.start(stdout=writer)
        os.close(writer)
        pipe.send(MEGABYTE + (steps(1, 100) + nans()).encode())
        pipe.err.expect("nan-loss")
        self.assertEqual(pipe.finish(), 0)
        self.assertEqual(pipe.err.text.count("cannot write to standard output"), 1)

    def test_descriptors_that_are_not_open_do_not_leak_into_the_log(self):
        pipe = self.start("--log", "job.log", prepare=lambda: os.closerange(1, 3))
        pipe.send(samples.nan_loss())
        self.assertEqual(pipe.finish(), 0)
        self.assertEqual(self.read("job.log"), samples.nan_loss())

    def test_a_report_that_waits_for_its_reader_does_not_hold_the_job_up(self):
        os.mkfifo(self.folder / "report.json")
        pipe = self.start(*REPORT)
        pipe.send(steps(1, 100) + nans())
        pipe.out.expect("step 140/")
        pipe.process.stdin.close()
        self.assertEqual(self.final_rules(), ["nan-loss"])
        self.assertEqual(pipe.wait(), 0)

    def test_a_full_disk_under_the_log_is_reported_once(self):
        pipe = self.start("--log", "/dev/full")
        pipe.send(MEGABYTE)
        pipe.err.expect("cannot write /dev/full (No space left on device)")
        pipe.send(MEGABYTE)
        self.assertEqual(pipe.finish(), 0)
        self.assertEqual(pipe.out.data, MEGABYTE * 2)
        self.assertEqual(pipe.err.text.count("/dev/full"), 1)

    def test_a_log_or_report_that_cannot_be_opened_does_not_cut_the_pipe(self):
        for option in ("--log", "-o"):
            with self.subTest(option):
                done = self.trainvet(option, "missing/file", stdin=MEGABYTE)
                self.assertEqual((done.returncode, done.stdout), (2, MEGABYTE.decode()))
                self.assertIn("cannot write missing/file", done.stderr)

    def test_a_mistake_in_the_options_does_not_cut_the_pipe(self):
        self.write("job.log", "")
        self.write("bad.json", "{")
        for args in (("--stal-after", "90s"), ("--ignore", "nan"), ("--config", "bad.json"), ("--stop-on", "error"),
                     ("--colour", "--log", "job.log"), ("pipe", "--colour"), ("pipe", "job.log")):
            with self.subTest(args):
                done = self.trainvet(*args, stdin=MEGABYTE)
                self.assertEqual((done.returncode, done.stdout), (2, MEGABYTE.decode()))
                self.assertRegex(done.stderr, r"\Atrainvet: .* passes on, unchecked\)\n\Z")

    def test_a_mistake_in_checking_a_file_does_not_wait_for_input(self):
        for args in (("--formt", "json", self.write("job.log", "")), ("check", "--colour"), ("missing.log",)):
            with self.subTest(args):
                self.assertEqual(self.start(*args).wait(), 2)

    def test_output_goes_on_when_the_analysis_is_killed(self):
        for args, status in (((), 0), (("--fail-on", "error"), 2)):
            with self.subTest(args):
                pipe = self.start(*args)
                os.kill(pipe.analysis(), signal.SIGKILL)
                pipe.err.expect("the analysis has died")
                pipe.send(MEGABYTE * 10)
                self.assertEqual(pipe.finish(), status)
                self.assertEqual(pipe.out.data, MEGABYTE * 10)

    def test_output_goes_on_when_the_analysis_is_stuck_and_the_gap_is_reported(self):
        pipe = self.start(*REPORT)
        analysis = pipe.analysis()
        os.kill(analysis, signal.SIGSTOP)
        pipe.send(MEGABYTE * 12)
        pipe.err.expect("the analysis has fallen behind")
        os.kill(analysis, signal.SIGCONT)
        self.assertEqual(pipe.finish(), 0)
        self.assertEqual(pipe.out.data, MEGABYTE * 12)
        self.assertIn("were not analysed", pipe.err.text)
        self.assertIn("were not analysed", self.read("report.json"))

    def test_a_slow_reader_loses_nothing_and_causes_no_hang(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.set_blocking(writer, False)
        self.write("job.txt", steps(1, 2000) * 10)
        with (self.folder / "job.txt").open() as job:
            pipe = self.start("pipe", "--stall-after", "1s", stdin=job, stdout=writer)
        os.close(writer)
        time.sleep(2)
        out = Stream(reader)
        self.assertEqual(pipe.wait(), 0)
        out.reader.join()
        self.assertEqual(out.text, self.read("job.txt"))
        self.assertNotIn("hang", pipe.alerts())


@unittest.skipIf(SANITIZED, "a sanitizer keeps freed memory and costs time")
class Resources(LiveTest):
    def test_memory_stays_flat_far_past_the_buffer(self):
        pipe = self.start(stdout=subprocess.DEVNULL)
        analysis = pipe.analysis()
        for block in range(100):
            pipe.send("".join(f"step {block * 4000 + i} loss: 1.{i % 7} {'.' * 220}\n" for i in range(4000)))
        self.assertLess(peak_megabytes(pipe.pid) + peak_megabytes(analysis), 64)
        self.assertEqual(pipe.finish(), 0)

    def test_waiting_costs_next_to_no_processor_time(self):
        self.write("logs/train.log", steps(1, 100))
        pipe, watch = self.start(), self.start("watch", "logs")
        pipe.send(steps(1, 100))
        pids = (pipe.pid, pipe.analysis(), watch.pid)
        wait_until(lambda: all(stat_of(pid)[0] == "S" for pid in pids))
        before = sum(map(cpu_seconds, pids))
        time.sleep(3)
        self.assertLess(sum(map(cpu_seconds, pids)) - before, 0.3)
