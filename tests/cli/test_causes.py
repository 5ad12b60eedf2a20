"""What each library's failure means, which of several is the cause, and whose it is."""
from crashes import (BECAUSE, CANCELLED, GLOO_TIMEOUT, HEAD, LIB, LOOP, OOM, PEER_CLOSED, PROCESS, THREAD, TOP, TORCH,
                     TORCHRUN, ZERO, EndingTest, nccl, steps, tagged, torchrun, traceback, watchdog)

NCCL_ERROR = "torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:275, {}, NCCL version 2.20.5\n{}"
SYSTEM_ERROR = NCCL_ERROR.format("unhandled system error", "ncclSystemError: System call failed.\nLast error:\n")
CUDA_ERROR = NCCL_ERROR.format("unhandled cuda error", "ncclUnhandledCudaError: Call to CUDA failed.\nLast error:\n")
REMOTE_ERROR = "RuntimeError: NCCL error: remote process exited or there was a network error, NCCL version 2.21.5"
TF = "tensorflow.python.framework.errors_impl."
INIT = (f"{LIB}/torch/distributed/distributed_c10d.py", 900, "init_process_group", "store = next(iterator)")
SAVE = (f"{LIB}/torch/serialization.py", 600, "_save", "zip_file.write_record(name)")

EXCEPTIONS = {
    "zero-division": [
        "ZeroDivisionError: integer modulo by zero", "RuntimeError: ZeroDivisionError",
        "decimal.DivisionByZero: [<class 'decimal.DivisionByZero'>]", TF
        + "InvalidArgumentError: Integer division by zero",
        "ValueError: (InvalidArgument) Integer division by zero encountered in (floor) divide."],
    "out-of-memory": [
        OOM, "RuntimeError: CUDA error: out of memory",
        "RuntimeError: cuda runtime error (2) : out of memory at THC.cu:58",
        "RuntimeError: CUDA driver error: out of memory", "torch.AcceleratorError: CUDA error: out of memory",
        "RuntimeError: Triton Error [CUDA]: out of memory", "RuntimeError: HIP out of memory. Tried to allocate 2 GiB",
        "RuntimeError: CUDA out of memory: tried to allocate 2 GiB", "RuntimeError: CUDA Out of memory in the decoder",
        "OSError: (External) CUDA error(2), out of memory.", "OSError: (External) CUBLAS error(3).\n  [Hint: "
        "'CUBLAS_STATUS_ALLOC_FAILED'.  Resource allocation failed]", CUDA_ERROR + "Cuda failure 2 'out of memory'",
        CUDA_ERROR + "Failed to CUDA calloc async 608 bytes", TF + "ResourceExhaustedError: failed to allocate memory",
        TF + "InternalError: Failed copying input tensor from CPU:0 to GPU:0: Dst tensor is not initialized.",
        "jaxlib.xla_extension.XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 64 bytes.",
        "RuntimeError: Resource exhausted: Ran out of memory in memory space hbm. Used 17G of 15G hbm.",
        "mxnet.base.MXNetError: storage.h:161: cudaMalloc retry failed: out of memory",
        "MemoryError: std::bad_alloc: out_of_memory: CUDA error at: cuda_memory_resource.hpp"],
    "host-out-of-memory": [
        "MemoryError", "OSError: [Errno 12] Cannot allocate memory", "MemoryError: std::bad_alloc",
        "RuntimeError: unable to mmap 4096 bytes from file <model.bin>: Cannot allocate memory (12)",
        "RuntimeError: DataLoader worker (pid 88) is killed by signal: Killed. ",
        "pyarrow.lib.ArrowMemoryError: realloc of size 4096 failed",
        TF + "ResourceExhaustedError: MemoryError: Unable to allocate 184. MiB for an array",
        "ray.exceptions.OutOfMemoryError: 2 worker(s) were killed due to the node running low on memory."],
    "collective-timeout": [
        GLOO_TIMEOUT, "RuntimeError: Socket Timeout", "RuntimeError: Application timeout caused pair closure",
        "RuntimeError: [gloo/transport/tcp/pair.cc:575] Read timeout [10.2.0.7]:4000",
        "torch.distributed.DistBackendError: [Rank 1] Work WorkNCCL(SeqNum=9, OpType=ALLREDUCE) timed out in blocking "
        "wait (TORCH_NCCL_BLOCKING_WAIT=1)."],
    "network-fault": [
        SYSTEM_ERROR + "socketStartConnect: Connect to 10.2.0.7<4000> failed : Connection refused",
        SYSTEM_ERROR + "socketPollConnect: connect returned No route to host, exceeded error retry count (35)",
        "OSError: (External) NCCL error(2), unhandled system error.", REMOTE_ERROR,
        TF + "InternalError: NCCL: unhandled system error. Set NCCL_DEBUG=WARN for detail.",
        "XlaRuntimeError: INTERNAL: NCCL operation ncclAllReduce() failed: unhandled system error"],
    "rank-mismatch": [
        "RuntimeError: Detected mismatch between collectives on ranks.",
        "RuntimeError: replicas[0][3] in this process with sizes [4] appears not to match sizes of the same param",
        "RuntimeError: Rank 1 has 4 gradients: Detected a disagreement between rank0 and rank1: rank0: [1], rank1: []",
        TF + "InternalError: Shape mismatch in the collective instance 100. Op at device GPU:0 expected shape [4]"],
    "unused-parameters": [
        "RuntimeError: Expected to mark a variable ready only once.",
        "RuntimeError: Encountered gradient which is undefined, but still allreduced by DDP reducer."],
    "device-assert": [
        "RuntimeError: cuda runtime error (59) : device-side assert triggered at THCTensorCopy.c:20",
        "RuntimeError: merge_sort: failed to synchronize: cudaErrorAssert: device-side assert triggered",
        "OSError: (External) CUDA error(700), an illegal memory access was encountered.",
        "RuntimeError: CUDA error: invalid program counter"],
    "gpu-fault": [
        "RuntimeError: CUDA error: uncorrectable ECC error encountered",
        "OSError: (External) CUDA error(719), unspecified launch failure.",
        "RuntimeError: CUDA error: Invalid access of peer GPU memory over nvlink or a hardware error",
        CUDA_ERROR + "Cuda failure 214 'uncorrectable ECC error encountered'"],
    "launch-failure": [
        "RuntimeError: Address already in use", "RuntimeError: CUDA error: invalid device ordinal",
        "AssertionError: Invalid device id",
        "RuntimeError: cuda runtime error (100) : no CUDA-capable device is detected",
        "AssertionError: \nFound no NVIDIA driver on your system.",
        "RuntimeError: CUDA unknown error - this may be due to "
        "an incorrectly set up environment", "AssertionError: CUDA unavailable, invalid device 0 requested",
        "RuntimeError: Default process group has not been initialized, please make sure to call init_process_group.",
        "ValueError: (InvalidArgument) Device id must be less than GPU count, but received id is: 2. GPU count is: 2.",
        "OSError: (External) CUDA error(35), CUDA driver version is insufficient for CUDA runtime version.",
        "MisconfigurationException: You requested gpu: [0, 1]\n But your machine only has: [0]",
        "RuntimeError: Unable to initialize backend 'cuda': FAILED_PRECONDITION: No visible GPU devices.",
        "RuntimeError: use_libuv was requested but PyTorch was build without libuv support",
        NCCL_ERROR.format("invalid usage",
                          "Last error:\nDuplicate GPU detected : rank 1 and rank 0 both on CUDA device 1")],
    "dataloader-crash": [
        "RuntimeError: DataLoader worker (pid 88) is killed by signal: Bus error. It is possible that dataloader's "
        "workers are out of shared memory.", "RuntimeError: DataLoader worker (pid 88) is killed by signal: Aborted. ",
        "RuntimeError: DataLoader timed out after 60 seconds", "RuntimeError: received 0 items of ancdata",
        "RuntimeError: unable to write to file </torch_71_4096>", "RuntimeError: Pin memory thread exited unexpectedly",
        "SystemError: (Fatal) DataLoader process (pid 88) exited is killed by signal: Segmentation fault."],
    "disk-full": [
        "OSError: [Errno 28] No space left on device", "OSError: [Errno 122] Disk quota exceeded: 'out/last.pt'",
        TF + "ResourceExhaustedError: ckpt/part-0.tempstate; No space left on device [Op:SaveV2]",
        "RuntimeError: write(): fd 7 failed with No space left on device",
        "RuntimeError: basic_ios::clear: iostream error", "OSError: [Errno 27] File too large"],
    "crash": [
        "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_SUPPORTED", "ModuleNotFoundError: No module named 'yaml'",
        "requests.exceptions.ConnectionError: ('Aborted.', ConnectionResetError(104, 'Connection reset by peer'))",
        "triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 131072",
        "RuntimeError: PytorchStreamReader failed reading zip archive: failed finding central directory",
        "TimeoutError: [Errno 110] Connection timed out", "OSError: [Errno 5] Input/output error",
        "subprocess.CalledProcessError: Command '['ninja', '-v']' returned non-zero exit status 1."],
}

LAST_LINES = {
    "zero-division": ["Floating point exception (core dumped)", "Floating point exception(core dumped)",
                      "FatalError: `Erroneous arithmetic operation` is detected by the operating system."],
    "out-of-memory": [
        "F0301 10:01:00.100000 71 syncedmem.cpp:71] Check failed: error == cudaSuccess (2 vs. 0)  out of memory\n"
        "*** Check failure stack trace: ***\nAborted (core dumped)",
        "CUDA Error: out of memory\ndarknet: ./src/cuda.c:36: check_error: Assertion `0' failed.",
        "terminate called after throwing an instance of 'paddle::memory::allocation::BadAlloc'\n  what():  \n\n"
        "Out of memory error on GPU 0. Cannot allocate 1.5GB memory on GPU 0"],
    "host-out-of-memory": [
        "Killed", "zsh: killed     python train.py", "[1]    4121 killed     python train.py", "Killed: 9",
        "run.sh: line 3:  4121 Killed                  python train.py", "Process finished with exit code 137",
        "/var/spool/slurmd/job81/slurm_script: line 9: 4121 Killed    python train.py",
        "slurmstepd: error: Detected 1 oom_kill event in StepId=81.batch. Some of the step tasks have been OOM Killed.",
        "[ERROR] [launch.py:321:sigkill_handler] ['python', 'train.py'] exits with return code = -9"],
    "preempted": [
        "Terminated", CANCELLED.format("DUE TO TIME LIMIT "), CANCELLED.format("DUE to SIGNAL Terminated "),
        "[2025-03-01T10:01:00.100] error: *** JOB 81 ON n1 CANCELLED AT 2025-03-01T10:01:00 DUE TO TIME LIMIT ***",
        "Handling auto-requeue signal: 10\nrequeing job 81...\nRequeued SLURM job: 81",
        "FatalError: `Termination signal` is detected by the operating system.",
        "TERM_OWNER: job killed by owner."],
    "crash": [
        "Segmentation fault (core dumped)", "zsh: segmentation fault  python train.py", "Aborted (core dumped)",
        "Process finished with exit code -1073741819 (0xC0000005)", "free(): invalid pointer\nAborted",
        "2025-03-01 10:01:00.100000: F tensorflow/core/kernels/conv_ops.cc:671] Check failed: stream->ok()",
        "FatalError: `Segmentation fault` is detected by the operating system."],
}


class Meanings(EndingTest):
    def test_exceptions(self):
        for rule, messages in EXCEPTIONS.items():
            for message in messages:
                name = message.split(":")[0].split(".")[-1]
                with self.subTest(message):
                    self.assert_ends(steps() + traceback(message), rule, exception=name, at="/work/net/head.py:17")
                    self.assert_ends(steps() + traceback(message, rank=1) + torchrun(1, stopped=3), rule,
                                     exception=name)

    def test_last_lines(self):
        for rule, lines in LAST_LINES.items():
            for line in lines:
                with self.subTest(line):
                    self.assert_ends(steps() + line + "\n", rule)

    def test_exit_codes(self):
        for code, rule in ((-9, "host-out-of-memory"), (-8, "zero-division"), (-11, "crash"), (-6, "crash"),
                           (-7, "dataloader-crash"), (3, "crash"), (3221225477, "crash")):
            with self.subTest(code):
                self.assert_ends(steps() + torchrun(2, code, stopped=3), rule, rank=2)

    def test_the_frames_tell_what_a_vague_error_means(self):
        for message in ("RuntimeError: Connection reset by peer", "RuntimeError: Socket Timeout",
                        "TimeoutError: The client socket has timed out after 900s."):
            with self.subTest(message):
                self.assert_ends(traceback(message, (TOP, INIT)), "launch-failure")
        semaphore = ("/usr/lib/python3.10/multiprocessing/synchronize.py", 57, "__init__", "sl = SemLock(kind)")
        self.assert_ends(traceback("OSError: [Errno 28] No space left on device", (TOP, semaphore)), "dataloader-crash")

    def test_an_exception_about_the_numbers_is_their_symptom(self):
        for message, rule in (("ValueError: loss is nan", "nan-loss"), ("Exception: Loss is NaN.", "nan-loss"),
                              ("AssertionError: Model diverged with loss = NaN", "nan-loss"),
                              ("RuntimeError: grad_scale is too small, exiting: 1e-08", "loss-scale-collapse")):
            with self.subTest(message):
                self.assert_ends(steps() + traceback(message), "crash", because=rule)

    def test_figures(self):
        evidence = self.assert_ends(steps() + traceback(OOM), "out-of-memory")["evidence"]
        self.assertEqual((evidence["requested_bytes"], evidence["free_bytes"], evidence["device"]),
                         (2 * 2 ** 30, 1.25 * 2 ** 30, 1))
        evidence = self.assert_ends(steps() + watchdog(0), "collective-timeout")["evidence"]
        self.assertEqual((evidence["collective"], evidence["sequence"], evidence["timeout_seconds"]),
                         ("ALLREDUCE", 812, 600))


class Causes(EndingTest):
    def test_the_cause_may_print_after_its_victims(self):
        log = steps() + traceback(PEER_CLOSED, rank=0) + traceback(OOM, rank=3) + torchrun(0, others=[(3, 1)])
        finding = self.assert_ends(log, "out-of-memory", rank=3)
        self.assertEqual(finding["evidence"]["launcher_blames"], 0)

    def test_a_rank_raises_and_lives_on(self):
        log = steps() + traceback(ZERO, rank=1) + watchdog(0) + watchdog(2) + torchrun(0, -6, [(2, -6)], stopped=1)
        self.assertEqual(self.assert_ends(log, "zero-division", rank=1)["evidence"]["stalled_seconds"], 600)

    def test_a_nameless_rank_raises_and_is_the_one_that_does_not_time_out(self):
        log = (steps() + traceback(ZERO) + "".join(map(watchdog, (0, 1, 3))) + torchrun(0, -6, [(1, -6), (3, -6)], 1))
        self.assert_ends(log, "zero-division", rank=2)

    def test_a_process_of_the_users_own_dies_and_the_rest_wait(self):
        log = steps() + "Process Process-2:\n" + traceback(ZERO, (PROCESS, HEAD)) + traceback(GLOO_TIMEOUT)
        self.assert_ends(log, "zero-division")

    def test_an_error_after_the_timeout_follows_from_it(self):
        for message in ("RuntimeError: CUDA error: device-side assert triggered", "ValueError: negative dimensions",
                        "RuntimeError: CUDA out of memory. Tried to allocate more than 1EB memory."):
            with self.subTest(message):
                self.assert_ends(steps() + watchdog(0) + watchdog(1) + traceback(message, rank=1), "collective-timeout")

    def test_the_culprit_fails_late_on_its_dead_peers(self):
        log = (steps() + traceback(GLOO_TIMEOUT, rank=0) + traceback(GLOO_TIMEOUT, rank=2)
               + traceback(PEER_CLOSED, rank=1) + torchrun(0, others=[(1, 1), (2, 1)]))
        self.assert_ends(log, "collective-timeout", rank=None)

    def test_a_rendezvous_lost_in_mid_run_is_not_a_launch_failure(self):
        lost = (traceback("RuntimeError: Broken pipe", (TORCH,)) + BECAUSE + traceback(
            "torch.distributed.elastic.rendezvous.api.RendezvousConnectionError: The connection to the C10d store has "
            "failed.", TORCHRUN))
        self.assert_ends(steps() + lost, "network-fault")
        self.assert_ends(steps() + watchdog(8) + lost, "collective-timeout")
        self.assert_ends(steps() + CANCELLED.format("DUE TO TIME LIMIT ") + lost, "preempted")

    def test_the_exit_barrier_is_the_launchers_own_affair(self):
        wait = (f"{LIB}/torch/distributed/elastic/agent/server/api.py", 906, "_exit_barrier", "store_util.barrier(")
        log = "ERROR:torch.distributed.elastic:Error waiting on exit barrier. Elapsed: 300.1 seconds\n"
        self.assert_survives(steps(total=40) + log + traceback("RuntimeError: Socket Timeout", (wait,)))

    def test_what_follows_a_time_limit_is_clean_up(self):
        log = (steps() + "srun: Job step aborted: Waiting up to 32 seconds for job step to finish.\n"
               + traceback("RuntimeError: DataLoader worker (pid 88) is killed by signal: Terminated.", rank=1)
               + CANCELLED.format("DUE TO TIME LIMIT ") + traceback(PEER_CLOSED, rank=0)
               + "srun: error: n1: task 2: Killed\n")
        self.assert_ends(log, "preempted", rank=None)

    def test_a_job_that_trains_through_its_time_limit_is_still_stopped(self):
        log = steps(1, 9000, 20000) + CANCELLED.format("DUE TO TIME LIMIT ") + steps(9001, 9300, 20000)
        self.assert_ends(log, "preempted")

    def test_a_cancelled_step_is_clean_up_after_a_failure(self):
        log = tagged("0: ", steps()) + tagged("2: ",
                                              traceback(OOM)) + "srun: error: n1: task 2: Exited with exit code 1\n"
        self.assert_ends(log + tagged("0: ", CANCELLED.format("")), "out-of-memory", rank=2)

    def test_a_time_limit_ends_the_stall_after_an_exception(self):
        self.assert_ends(steps() + traceback(ZERO, rank=1) + CANCELLED.format("DUE TO TIME LIMIT "), "zero-division",
                         rank=1)

    def test_a_killed_worker_explains_the_loaders_error(self):
        log = (steps() + traceback("RuntimeError: DataLoader worker (pid(s) 88) exited unexpectedly")
               + "slurmstepd: error: Detected 1 oom-kill event(s) in StepId=81.batch.\n")
        self.assert_ends(log, "host-out-of-memory")

    def test_full_shared_memory_stalls_the_job_until_it_is_stopped(self):
        feeder = ("/usr/lib/python3.10/multiprocessing/queues.py", 244, "_feed", "obj = dumps(obj)")
        log = (traceback("RuntimeError: unable to write to file </torch_71_4096>: No space left on device (28)",
                         (feeder,))
               + "WARNING:torch.distributed.elastic.agent.server.api:Received 15 death signal, shutting down workers\n")
        self.assert_ends(log + steps(), "dataloader-crash")

    def test_a_failed_save_is_explained_by_the_first_exception_of_its_chain(self):
        log = (traceback("OSError: [Errno 28] No space left on device", (SAVE,)) + BECAUSE
               + traceback("RuntimeError: [enforce fail at inline_container.cc:603] . unexpected pos 64 vs 0",
                           (TOP, LOOP)))
        self.assert_ends(steps() + log, "disk-full", at="train.py:61")

    def test_a_logging_thread_may_be_the_first_to_see_a_full_disk(self):
        log = "Exception in thread Thread-1:\n" + traceback("OSError: [Errno 28] No space left on device", (THREAD,))
        self.assert_ends(steps() + log, "disk-full")

    def test_a_launcher_that_has_to_kill_its_workers(self):
        log = (steps() + traceback(ZERO, rank=1)
               + "W0301 10:01:30.100000 699 api.py:916] Unable to shutdown process 800 "
               "via 15, forcefully exiting via 9\n" + torchrun(1, others=[(0, -9)]))
        self.assert_ends(log, "zero-division", rank=1)

    def test_the_launcher_itself_fails(self):
        self.assert_ends(traceback("KeyError: 'nodes'", TORCHRUN), "crash", rank=None,
                         message="the launcher raised KeyError before any step was logged")

    def test_the_launchers_lines_pasted_as_one(self):
        self.assert_ends(steps() + torchrun(2, -9, stopped=3).replace("\n", " ") + "\n", "host-out-of-memory", rank=2)

    def test_a_handled_failure_that_leaves_the_others_waiting(self):
        handled = "WARNING | OOM: Ran out of memory with exception: CUDA out of memory. Tried to allocate 28.00 MiB\n"
        log = steps(1, 20) + handled + steps(21, 40) + handled
        self.assert_survives(log)
        self.assert_ends(log + watchdog(0), "out-of-memory")

    def test_ctrl_c_is_only_a_status(self):
        self.assert_survives(steps() + "^C" + traceback("KeyboardInterrupt"), "interrupted")
        self.assert_survives(steps() + traceback("KeyboardInterrupt", rank=0) + traceback(PEER_CLOSED, rank=1)
                             + traceback("RuntimeError: DataLoader worker (pid(s) 88) exited unexpectedly", rank=2),
                             "interrupted")
        self.assert_survives(steps() + "forrtl: error (200): program aborting due to control-C event\n", "interrupted")

    def test_ray_names_a_dead_worker_and_only_guesses_why(self):
        log = ("(raylet) A worker died or was killed while executing a task. There are some "
               "potential root causes. (1) The process is killed by SIGKILL by OOM killer due to high memory usage.\n"
               + traceback("ray.exceptions.ActorDiedError: The actor died unexpectedly before finishing this task."))
        self.assert_ends(steps() + log, "crash", exception="ActorDiedError")


class Ranks(EndingTest):
    def test_the_silent_rank_of_a_timeout(self):
        self.assert_ends(steps() + "".join(map(watchdog, (0, 1, 3))) + torchrun(0, -6), "collective-timeout", rank=2)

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
