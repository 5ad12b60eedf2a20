"""The pieces of a failing job's log, in the layouts of Python, PyTorch and the launchers."""
import json

from support import CommandTest

LIB = "/opt/env/lib/python3.10/site-packages"
TOP = ("train.py", 90, "<module>", "main()")
LOOP = ("train.py", 61, "main", "loss = model(batch)")
HEAD = ("/code/net/head.py", 17, "forward", "return total / count")
TORCH = (f"{LIB}/torch/nn/modules/module.py", 1501, "_call_impl", "return forward_call(*args, **kwargs)")
THREAD = ("/usr/lib/python3.10/threading.py", 1016, "_bootstrap_inner", "self.run()")
PROCESS = ("/usr/lib/python3.10/multiprocessing/process.py", 314, "_bootstrap", "self.run()")
TORCHRUN = [("/opt/env/bin/torchrun", 8, "<module>", "sys.exit(main())"),
            (f"{LIB}/torch/distributed/launcher/api.py", 264, "launch_agent", "raise ChildFailedError(")]

ZERO = "ZeroDivisionError: division by zero"
OOM = ("torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 1 has a total capacity of "
       "39.39 GiB of which 1.25 GiB is free.")
PEER_CLOSED = "RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.2.0.7]:40112"
GLOO_TIMEOUT = ("RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:81] Timed out waiting 1800000ms for recv "
                "operation to complete")
NCCL_ERROR = "torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:275, {}, NCCL version 2.20.5\n{}"
SYSTEM_ERROR = NCCL_ERROR.format("unhandled system error", "ncclSystemError: System call failed.\nLast error:\n")
CUDA_ERROR = NCCL_ERROR.format("unhandled cuda error", "ncclUnhandledCudaError: Call to CUDA failed.\nLast error:\n")
REMOTE_ERROR = "RuntimeError: NCCL error: remote process exited or there was a network error, NCCL version 2.21.5"
TF = "tensorflow.python.framework.errors_impl."
INIT = (f"{LIB}/torch/distributed/distributed_c10d.py", 900, "init_process_group", "store = next(iterator)")
SAVE = (f"{LIB}/torch/serialization.py", 600, "_save", "zip_file.write_record(name)")
DURING = "\nDuring handling of the above exception, another exception occurred:\n\n"
BECAUSE = "\nThe above exception was the direct cause of the following exception:\n\n"
CANCELLED = "slurmstepd: error: *** STEP 81.0 ON n1 CANCELLED AT 2025-03-01T10:01:00 {}***\n"

ENDS = ("zero-division", "out-of-memory", "host-out-of-memory", "collective-timeout", "network-fault", "rank-mismatch",
        "unused-parameters", "device-assert", "gpu-fault", "launch-failure", "dataloader-crash", "disk-full",
        "preempted", "crash", "hang")


def clock(seconds):
    return f"2025-03-01 {10 + seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def steps(first=1, last=40, total=500, start=None):
    """With `start`, the lines carry times one second apart, from that many seconds after ten."""
    def line(step):
        stamp = "" if start is None else f"{clock(start + step - first)} "
        return f"{stamp}step {step}/{total} loss: {1 + 30 / (step + 9):.4f}\n"
    return "".join(map(line, range(first, last + 1)))


def tagged(prefix, text):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


def frames(*stack):
    return "".join(f'  File "{path}", line {line}, in {name}\n    {code}\n' for path, line, name, code in stack)


def traceback(exception, stack=(TOP, LOOP, TORCH, HEAD), rank=None):
    text = f"Traceback (most recent call last):\n{frames(*stack)}{exception}\n"
    return text if rank is None else tagged(f"[rank{rank}]: ", text)


def summary_entry(rank, code, first_rank, reprint="<N/A>"):
    return (f"[0]:\n  time      : 2025-03-01_10:01:00\n  host      : n{1 + first_rank}\n"
            f"  rank      : {rank} (local_rank: {rank - first_rank})\n  exitcode  : {code} (pid: {700 + rank})\n"
            f"  error_file: <N/A>\n  traceback : {reprint}\n")


def torchrun(blamed, code=1, others=(), stopped=0, first_rank=0, reprint="<N/A>"):
    """What torchrun prints after a failure. `others` lists more failures as (rank, exit code)."""
    log = "{}0301 10:01:00.100000 699 torch/distributed/elastic/multiprocessing/api.py:897] {}\n"
    return ("".join(log.format("W", f"Sending process {800 + i} closing signal SIGTERM") for i in range(stopped))
            + log.format("E", f"failed (exitcode: {code}) local_rank: {blamed - first_rank} (pid: {700 + blamed}) of "
                              "binary: python")
            + traceback("torch.distributed.elastic.multiprocessing.errors.ChildFailedError: ", TORCHRUN)
            + f"{'=' * 60}\ntrain.py FAILED\n{'-' * 60}\nFailures:\n"
            + ("".join(summary_entry(*other, first_rank) for other in others) or "  <NO_OTHER_FAILURES>\n")
            + f"{'-' * 60}\nRoot Cause (first observed failure):\n"
            + summary_entry(blamed, code, first_rank, reprint) + f"{'=' * 60}\n")


def nccl(rank, text):
    return f"[rank{rank}]:[E301 10:10:40.000000000 ProcessGroupNCCL.cpp:632] {text}\n"


def watchdog(rank, operation="ALLREDUCE", sequence=812, size=4096):
    message = (f"[Rank {rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum={sequence}, "
               f"OpType={operation}, NumelIn={size}, NumelOut={size}, Timeout(ms)=600000) ran for 600031 milliseconds "
               "before timing out.")
    return (nccl(rank, message) + "terminate called after throwing an instance of 'c10::DistBackendError'\n"
            f"  what():  [PG ID 0 PG GUID 0(default_pg) Rank {rank}] Process group watchdog thread terminated with "
            f"exception: {message}\nframe #0: c10::Error::Error() + 0x96 (0x7f00 in {LIB}/torch/lib/libc10.so)\n")


class EndingTest(CommandTest):
    def run_of(self, log):
        """`log` is one log's text, or a folder's files by name."""
        if isinstance(log, str):
            return self.report(log)
        self.setUp()
        for name, text in log.items():
            self.write(f"logs/{name}", text)
        (run,) = self.runs("logs")
        return run

    def runs(self, *args):
        done = self.trainvet("check", "--format", "json", *args)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return json.loads(done.stdout)["runs"]

    def endings(self, run):
        return [f for f in run["findings"] if f["rule"] in ENDS and f["severity"] != "note"]

    def assert_ends(self, log, rule, **fields):
        """The log has one ending, of `rule`, with these fields. Returns it."""
        endings = self.endings(self.run_of(log))
        self.assertEqual([f["rule"] for f in endings], [rule], endings)
        self.assertEqual({name: endings[0][name] for name in fields}, fields, endings[0]["message"])
        return endings[0]

    def assert_survives(self, log, status=None):
        run = self.run_of(log)
        self.assertEqual([f["message"] for f in self.endings(run)], [])
        self.assertIn(run["status"], [status] if status else ["open", "finished"])
