"""What each library's failure means."""
from crashes import (CANCELLED, CUDA_ERROR, GLOO_TIMEOUT, INIT, NCCL_ERROR, OOM, REMOTE_ERROR, SYSTEM_ERROR, TF, TOP,
                     EndingTest, steps, torchrun, traceback, watchdog)

EXCEPTIONS = {
    "zero-division": [
        "ZeroDivisionError: integer modulo by zero", "RuntimeError: ZeroDivisionError",
        "decimal.DivisionByZero: [<class 'decimal.DivisionByZero'>]", TF
        + "InvalidArgumentError: Integer division by zero",
        "ValueError: (InvalidArgument) Integer division by zero encountered in (floor) divide."],
    "out-of-memory": [
        OOM, "RuntimeError: CUDA error: out of memory",
        "RuntimeError: scan: failed to synchronize: cudaErrorMemoryAllocation: out of memory",
        "SystemError: (Fatal) Operator conv2d raised.\nIts content is\n\nOut of memory error on GPU 0.",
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
        "run.sh: line 3: 4121 Killed python train.py", "Saving the model...Killed", "make: *** [train] Killed",
        "LAUNCH INFO 2025-03-01 10:01:00,100 Exit code -9",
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
                    self.assert_ends(steps() + traceback(message), rule, exception=name, at="/code/net/head.py:17")
                    self.assert_ends(steps() + traceback(message, rank=1) + torchrun(1, stopped=3), rule,
                                     exception=name)

    def test_last_lines(self):
        for rule, lines in LAST_LINES.items():
            for line in lines:
                with self.subTest(line):
                    self.assert_ends(steps() + line + "\n", rule)

    def test_a_kernels_own_error_line_names_no_exception(self):
        kernel = "Error: /paddle/kernels/gather.cu:60 Assertion `index >= 0` failed.\n"
        self.assert_ends(kernel + traceback("OSError: (External) CUDA error(719), unspecified launch failure."),
                         "device-assert", exception="OSError")

    def test_a_status_after_a_very_long_command(self):
        command = ["python", "train.py", *(f"--option_{number}" for number in range(600))]
        self.assert_ends(f"{steps()}{command} exits with return code = -9\n", "host-out-of-memory")

    def test_an_impossible_allocation_is_no_reason_for_a_smaller_batch(self):
        finding = self.assert_ends(traceback(OOM.replace("2.00 GiB", "more than 1EB memory")), "out-of-memory")
        self.assertIn("different collectives", finding["help"])

    def test_a_shells_word_in_ordinary_text(self):
        for line in ("Episode 3 Terminated", "Trial 3 Aborted", "Enemy 3 Killed"):
            with self.subTest(line):
                self.assert_survives(steps() + line + "\n")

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
