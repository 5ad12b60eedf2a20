"""Whose failure it is."""
import re

from crashes import (CUDA_ERROR, GLOO_TIMEOUT, LOOP, OOM, PEER_CLOSED, REMOTE_ERROR, SAVE, TOP, ZERO, EndingTest,
                     frames, nccl, steps, tagged, torchrun, traceback, watchdog)


class Ranks(EndingTest):
    def test_the_silent_rank_of_a_timeout(self):
        self.assert_ends(steps() + "".join(map(watchdog, (0, 1, 3))) + torchrun(0, -6), "collective-timeout", rank=2)

    def test_the_silent_rank_has_an_empty_file(self):
        files = {f"attempt_0/{rank}/stderr.log": steps() + traceback(GLOO_TIMEOUT) for rank in range(3)}
        self.assert_ends({**files, "attempt_0/3/stderr.log": ""}, "collective-timeout", rank=3)

    def test_the_other_of_two_ranks(self):
        for waiting in (0, 1):
            self.assert_ends(steps() + watchdog(waiting) + torchrun(waiting, -6, stopped=1), "collective-timeout",
                             rank=1 - waiting)

    def test_the_rank_that_deepspeed_finds_to_disagree(self):
        message = "RuntimeError: Detected a disagreement on list length between rank0 and rank3:"
        self.assert_ends(steps() + traceback(message, rank=3) + torchrun(3, stopped=3), "rank-mismatch", rank=3)

    def test_the_last_rank_is_silent_and_the_launcher_stops_it(self):
        log = steps() + "".join(map(watchdog, (0, 1, 2))) + torchrun(0, -6, [(1, -6), (2, -6)], stopped=1)
        self.assert_ends(log, "collective-timeout", rank=3)

    def test_no_rank_when_all_or_few_report(self):
        for ranks in ((0, 1, 2, 3), (0, 3), (1,)):
            with self.subTest(ranks):
                self.assert_ends(steps() + "".join(map(watchdog, ranks)), "collective-timeout", rank=None)

    def test_no_rank_when_the_launcher_shows_more_silent_ones(self):
        log = steps() + watchdog(0) + watchdog(2) + torchrun(0, -6, stopped=7)
        self.assert_ends(log, "collective-timeout", rank=None)

    def test_the_rank_that_never_enqueued_the_collective(self):
        dump = ("[PG ID 0 Rank {}] Received a dump signal due to a collective timeout from {} and we "
                "will try our best to dump the debug info. Last enqueued NCCL work: {}, last completed NCCL work: 811.")
        log = (steps() + watchdog(0) + nccl(0, dump.format(0, "this local rank", 812))
               + "".join(nccl(rank, dump.format(rank, " rank 0", 811 if rank == 2 else 812)) for rank in (1, 2, 3))
               + torchrun(0, -6, [(1, -6), (2, -6), (3, -6)]))
        self.assert_ends(log, "collective-timeout", rank=2)

    def test_timeouts_in_different_collectives_are_a_mismatch(self):
        log = steps() + watchdog(0) + watchdog(1, "BROADCAST") + watchdog(2) + watchdog(3)
        self.assert_ends(log, "rank-mismatch", rank=1)
        self.assert_ends(steps() + watchdog(0, size=1) + watchdog(1), "rank-mismatch", rank=None)

    def test_horovod_names_the_missing_rank(self):
        stall = ("[2025-03-01 10:02:00.100000: W stall_inspector.cc:105] One or more tensors were submitted "
                 "to be reduced, gathered or broadcasted by subset of ranks and are waiting for remainder of ranks for "
                 "more than 60 seconds.\n")
        for listing, rank in (("Missing ranks:\n2: [allreduce.conv1, allreduce.conv2]\n", 2),
                              ("Stalled ops:\nallreduce_conv1 [missing ranks: 3]\n", 3),
                              ("Missing ranks:\n1: [allreduce.a]\n2: [allreduce.b]\n", None)):
            with self.subTest(listing):
                self.assert_ends(steps() + tagged("[1,0]<stderr>:", stall + listing), "hang", rank=rank)
        self.assert_survives(steps(1, 20) + stall + steps(21, 40))

    def test_a_local_rank_is_put_on_its_node(self):
        log = tagged("[default1]:", traceback(OOM)) + torchrun(9, first_rank=8)
        self.assert_ends(log, "out-of-memory", rank=9)

    def test_a_task_that_runs_a_launcher_is_not_a_rank(self):
        self.assert_ends(tagged("1: ", traceback(OOM) + traceback(OOM) + torchrun(8, others=[(9, 1)], first_rank=8))
                         + "srun: error: n2: task 1: Exited with exit code 1\n", "out-of-memory", rank=None)

    def test_a_sole_failure_is_the_launchers_word(self):
        self.assert_ends(steps() + traceback(OOM) + torchrun(2, stopped=3), "out-of-memory", rank=2)

    def test_no_rank_when_a_nameless_victim_may_have_exited_first(self):
        log = steps() + traceback(OOM) + traceback(PEER_CLOSED) + torchrun(0, stopped=3)
        self.assert_ends(log, "out-of-memory", rank=None)

    def test_no_rank_when_several_fail_alike(self):
        self.assert_ends(traceback(OOM, rank=0) + traceback(OOM, rank=1) + torchrun(0), "out-of-memory", rank=None)

    def test_deepspeed_prints_its_last_command_not_the_failed_one(self):
        log = ("[2025-03-01 10:01:00,100] [INFO] [launch.py:315:sigkill_handler] Killing subprocess 71\n"
               "[2025-03-01 10:01:00,200] [ERROR] [launch.py:321:sigkill_handler] ['train.py', '--local_rank=3'] "
               "exits with return code = 1\n")
        self.assert_ends(steps() + traceback(OOM) + log, "out-of-memory", rank=None)

    def test_the_cause_is_in_another_ranks_file(self):
        logs = {"workerlog.0": steps() + traceback(PEER_CLOSED), "workerlog.1": "ready\n",
                "workerlog.2": traceback(ZERO)}
        self.assert_ends(logs, "zero-division", rank=2, file="logs/workerlog.2")

    def test_a_thousand_ranks_fit_a_few_rows(self):
        log = "".join(traceback(OOM if rank == 3 else REMOTE_ERROR, rank=rank) for rank in range(1024))
        self.assert_ends(log, "out-of-memory", rank=3)
        text = self.trainvet("train.log").stdout
        self.assertRegex(text, r"\n  0-2,4-1023 +- +lost the connection")
        self.assertLess(text.count("\n"), 25)

    def test_lines_of_several_ranks_run_together(self):
        first, second, third, fourth = (watchdog(rank).splitlines()[0] for rank in range(4))
        self.assert_ends(f"{steps()}{first}{second}\n{third}\n{fourth}\n", "collective-timeout", rank=None)
        log = f"{steps()}{first}{second}\n{fourth}\n"
        self.assert_ends(log, "collective-timeout", rank=2)
        self.assert_ends(re.sub(r"\[rank\d\]:\[E\S+ \S+", "[E", log), "collective-timeout", rank=2)

    def test_one_ranks_warning_is_not_that_of_the_line_glued_to_it(self):
        self.assert_ends(f"{steps()}[rank0]: WARNING: slow disk[rank1]: {OOM}\n", "out-of-memory", rank=1)

    def test_a_ranks_tag_behind_an_unknown_prefix(self):
        for prefix in ("    ", "job/0 ", "12.5s 44 "):
            with self.subTest(prefix):
                self.assert_ends(steps() + tagged(prefix, traceback(ZERO, rank=2)), "zero-division", rank=2)

    def test_no_rank_from_a_gap_in_an_excerpt(self):
        self.assert_ends(steps() + watchdog(0) + watchdog(2), "collective-timeout", rank=None)

    def test_a_stuck_watchdog_is_not_waiting(self):
        stuck = nccl(0, "[PG 0 Rank 0] ProcessGroupNCCL's watchdog got stuck for 480 seconds without making progress")
        self.assert_ends(steps() + watchdog(1) + watchdog(2) + watchdog(3) + stuck, "collective-timeout", rank=0)

    def test_horovod_gives_up_on_the_missing_rank(self):
        self.assert_ends(steps() + 'Missing ranks:\n2!: [allreduce.head]\nOne or more rank (marked by "!") is '
                         "stalled for longer than 300 seconds. Will shutdown.\n", "collective-timeout", rank=2)

    def test_a_distributed_checkpoint_names_the_rank_that_failed(self):
        def told_to_rank_0(*ranks):
            inner = "".join(f"\nTraceback (most recent call last): (RANK {rank})\n{frames(SAVE)}"
                            "OSError: [Errno 28] No space left on device" for rank in ranks)
            return steps() + traceback(f"CheckpointException: CheckpointException ranks:dict_keys({list(ranks)})"
                                       + inner, (TOP, LOOP), rank=0)
        self.assert_ends(told_to_rank_0(2), "disk-full", rank=2, at="train.py:61")
        self.assert_ends(told_to_rank_0(2) + torchrun(1, others=[(0, 1)]), "disk-full", rank=2)
        self.assertRegex(self.trainvet("train.log").stdout, r"\n  0 +- +told of the failure")
        self.assert_ends(told_to_rank_0(2, 3), "disk-full", rank=None)

    def test_what_follows_the_summary_is_not_of_its_last_entry(self):
        self.assert_ends(steps() + torchrun(1, others=[(0, 1)]) + traceback(ZERO), "zero-division", rank=None)

    def test_a_nameless_rank_exits_before_any_victim_speaks(self):
        victims = "".join(map(watchdog, range(4))) + torchrun(0, -6, stopped=3)
        self.assert_ends(steps() + traceback(OOM) + torchrun(5, stopped=3, first_rank=4) + victims, "out-of-memory",
                         rank=5)

    def test_the_oom_killer_took_the_rank_that_died_of_sigkill(self):
        log = steps() + traceback(REMOTE_ERROR, rank=0) + torchrun(2, -9, others=[(0, 1)])
        self.assert_ends(log + "Out of memory: Killed process 702 (python)\n", "host-out-of-memory", rank=2)

    def test_the_lost_gpu_is_the_silent_ranks(self):
        log = steps() + watchdog(0) + watchdog(1) + watchdog(3)
        self.assert_ends(log + "NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.\n", "gpu-fault", rank=2)

    def test_a_device_number_is_no_rank_in_a_job_of_several_nodes(self):
        warning = "n2:70:91 [3] init.cc:9 NCCL WARN Cuda failure 'uncorrectable ECC error encountered'\n"
        self.assert_ends(steps() + warning + traceback(CUDA_ERROR, rank=11), "gpu-fault", rank=11)

    def test_neither_of_two_ranks_on_one_gpu_is_at_fault(self):
        warning = "n1:70:91 [0] init.cc:9 NCCL WARN Duplicate GPU detected : rank 1 and rank 0 both on CUDA device 1\n"
        self.assert_ends(warning + torchrun(1, others=[(0, 1)]), "launch-failure", rank=None)

    def test_one_rank_gets_sigterm_and_its_peers_miss_it_first(self):
        self.assert_ends(steps() + traceback(PEER_CLOSED, rank=0) + torchrun(1, -15, stopped=1), "preempted", rank=1)
        self.assert_ends(steps() + torchrun(1, -15, stopped=1), "preempted", rank=None)

    def test_the_desync_report_names_the_rank(self):
        report = "  - [5] finished collective #811, but didn't join collective #812 (count from 1)\n"
        self.assert_ends(steps() + watchdog(0) + report, "collective-timeout", rank=5)

    def test_no_rank_when_ray_prints_one_line_for_many(self):
        merged = " [repeated 2x across cluster]"
        first, _, _, last = (watchdog(rank).splitlines()[0] for rank in range(4))
        self.assert_ends(f"{steps()}{first}\n{watchdog(1)}{last}{merged}\n", "collective-timeout", rank=None)
        self.assert_ends(steps() + traceback(OOM + merged, rank=1), "out-of-memory", rank=None)

    def test_the_rank_that_left_early_on_one_host(self):
        lost = PEER_CLOSED.replace("10.2.0.7", "127.0.0.1")
        log = steps() + traceback(lost, rank=0) + traceback(lost, rank=2)
        self.assert_ends(log + torchrun(0, others=[(2, 1)]), "crash", rank=1)
        self.assertRegex(self.trainvet("train.log").stdout, r"\n  1 +- +left without an error")
        self.assert_ends(log + torchrun(0, others=[(2, 1)], stopped=2), "crash", rank=None)
