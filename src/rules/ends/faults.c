/* For each kind of fault: the rule that reports it, the words for it, and what is known to help. */
#include "rules/ends/inquest.h"

static const char MOVE_NODE[] =
    "this is the machine, not the code: look at `nvidia-smi -q` and `dmesg` on that host, tell its operators, and "
    "resume on another node";
static const char MORE_RAM[] =
    "ask for more RAM (Slurm's --mem, the container's limit) or use less: fewer loader workers, no caching of the data "
    "set, no CPU offload";
static const char SAME_PATH[] =
    "make every rank run the same collectives in the same order; look for a branch on the rank or on the data, such "
    "as a skipped batch or a save";
static const char SAME_MODEL[] =
    "build the same model on every rank before wrapping it; look for a size that is read from the rank's own data";
static const char MORE_SHM[] =
    "give the job more shared memory (--shm-size or --ipc=host on a new container); num_workers=0 avoids the need";
static const char FREE_SPACE[] =
    "free space on the output volume or keep fewer checkpoints, and do not resume from the file that was being written";
static const char CHECK_NETWORK[] =
    "rerun with NCCL_DEBUG=INFO; set NCCL_SOCKET_IFNAME to the right interface and check that the ports between the "
    "nodes are open";
static const char FIND_PEER[] =
    "this log shows only the victims; look in the other nodes' logs, and in `dmesg`, for the process that ended first";
static const char RESUME[] =
    "resume from the last checkpoint; to lose less next time, catch SIGTERM, agree on stopping across ranks, and save";
static const char NO_REASON[] =
    "the log does not say why; look in the rank's own stderr, or rerun with PYTHONFAULTHANDLER=1";

/* clang-format off */
static const struct fault_story stories[FAULT_COUNT] = {
    [FAULT_GPU_MEMORY_ERROR] = {"gpu-fault", "hit an uncorrectable error in the GPU's memory", MOVE_NODE},
    [FAULT_GPU_LINK] = {"gpu-fault", "hit an NVLink error", MOVE_NODE},
    [FAULT_GPU_LOST] = {"gpu-fault", "lost its GPU",
        "the GPU stopped answering, usually from heat, power or old firmware; reboot the host or resume on another node"},
    [FAULT_KERNEL_FAILED] = {"gpu-fault", "had a kernel fail on the GPU",
        "look for an Xid in `dmesg`, and check power and cooling; if it recurs at the same step on another GPU, "
        "suspect the kernel instead"},
    [FAULT_KERNEL_ASSERT] = {"device-assert", "failed an assertion in a GPU kernel",
        "an index is usually out of range: check labels against the number of classes, token ids against the "
        "vocabulary, and the ignore index; CUDA_LAUNCH_BLOCKING=1 gives the exact line"},
    [FAULT_ILLEGAL_ACCESS] = {"device-assert", "made an illegal memory access on the GPU",
        "rerun with CUDA_LAUNCH_BLOCKING=1, since the frame shown may come after the faulty kernel; suspect custom "
        "kernels and out-of-range indices"},

    [FAULT_OOM_KILL] = {"host-out-of-memory", "was killed for using too much host memory", MORE_RAM},
    [FAULT_HOST_MEMORY] = {"host-out-of-memory", "ran out of host memory", MORE_RAM},
    [FAULT_WORKER_KILLED] = {"host-out-of-memory", "lost a loader worker to SIGKILL, probably from the host's OOM killer", MORE_RAM},
    [FAULT_SIGKILL] = {"host-out-of-memory", "was killed by SIGKILL, probably from the host's OOM killer",
        "confirm it with `dmesg | grep -i 'killed process'` on that host; then ask for more RAM, or use fewer loader "
        "workers and no CPU offload"},
    [FAULT_GPU_MEMORY] = {"out-of-memory", "ran out of GPU memory",
        "use a smaller batch on each GPU, with gradient accumulation to keep the total; check with nvidia-smi that "
        "nothing else uses the card"},
    [FAULT_LIBRARY_MEMORY] = {"out-of-memory", "had no GPU memory left for NCCL or a CUDA library",
        "leave more of the card free: use a smaller batch, and check with nvidia-smi that nothing else uses it"},

    [FAULT_ZERO_DIVISION] = {"zero-division", "divided by zero",
        "a count is probably 0 for one batch or one rank's share of the data (no positive samples, an empty "
        "validation set); guard the denominator, since an epsilon outside the division does nothing"},
    [FAULT_ZERO_SCALE] = {"zero-division", "divided by a loss scale of 0",
        "the fault is the loss, not the division: it was not finite for so long that the scale was halved to 0; "
        "try fp32 or a lower learning rate"},
    [FAULT_SIGFPE] = {"zero-division", "died of SIGFPE, an integer division by zero in native code",
        "look for an empty tensor or a size of 0 reaching the operator, such as a batch with no targets"},

    [FAULT_COLLECTIVE_MISMATCH] = {"rank-mismatch", "disagreed with a peer on a collective", SAME_PATH},
    [FAULT_PARAMETER_COUNT] = {"rank-mismatch", "disagreed with a peer on the number of parameters",
        "build the same model on every rank; if a rank is said to have 0, it may never have arrived, so look at its log"},
    [FAULT_PARAMETER_SHAPE] = {"rank-mismatch", "built a parameter in another shape than rank 0", SAME_MODEL},
    [FAULT_LOSS_KEYS] = {"rank-mismatch", "disagreed with a peer on the loss keys",
        "return every loss on every rank, as a zero that stays in the graph where a batch has no targets"},
    [FAULT_UNUSED_PARAMETERS] = {"unused-parameters", "left some parameters without a gradient",
        "freeze or remove the parameters that the loss does not use (TORCH_DISTRIBUTED_DEBUG=DETAIL names them), or set "
        "find_unused_parameters=True unless gradient checkpointing is on"},
    [FAULT_READY_TWICE] = {"unused-parameters", "marked a parameter's gradient ready twice",
        "gradient checkpointing and find_unused_parameters=True cause this together; turn one off"},

    [FAULT_PORT_IN_USE] = {"launch-failure", "found its port in use",
        "another job or a leftover process holds the port; end it, or choose another with --master-port"},
    [FAULT_NO_DEVICE] = {"launch-failure", "could not get its GPU",
        "start no more processes than there are visible GPUs; compare --nproc-per-node with CUDA_VISIBLE_DEVICES and nvidia-smi"},
    [FAULT_NO_ALLOCATION] = {"launch-failure", "did not fit its allocation",
        "compare the nodes, tasks and GPUs that the command asks for with those of the job script or the host file"},
    [FAULT_DUPLICATE_DEVICE] = {"launch-failure", "shared a GPU with a peer",
        "select the device from LOCAL_RANK, not a fixed one, and start no more processes than there are GPUs"},
    [FAULT_DRIVER] = {"launch-failure", "could not use the GPU with this driver and build",
        "install a build of the framework that fits the driver and the card; nvidia-smi shows both"},
    [FAULT_MISSING_LIBRARY] = {"launch-failure", "could not load a GPU library",
        "install the library for this CUDA version, and put its folder on LD_LIBRARY_PATH"},
    [FAULT_NOT_LAUNCHED] = {"launch-failure", "was not started as the script expects",
        "start it with torchrun, and read the rank from LOCAL_RANK in the environment"},
    [FAULT_NO_SCRIPT] = {"launch-failure", "could not find what to run",
        "check the path, the working directory and that the right environment is active"},
    [FAULT_RENDEZVOUS] = {"launch-failure", "could not meet the other ranks",
        "check that every node was started, with the same master address, port and number of nodes, and that the "
        "port is open between them"},

    [FAULT_SHARED_MEMORY] = {"dataloader-crash", "ran out of shared memory", MORE_SHM},
    [FAULT_SIGBUS] = {"dataloader-crash", "died of SIGBUS, probably from full shared memory", MORE_SHM},
    [FAULT_OPEN_FILES] = {"dataloader-crash", "ran out of file descriptors for its loader workers",
        "raise `ulimit -n`, use fewer workers, or call torch.multiprocessing.set_sharing_strategy('file_system')"},
    [FAULT_WORKER_DIED] = {"dataloader-crash", "lost a loader worker",
        "rerun with num_workers=0 to see the worker's own error; check shared memory (--shm-size) and RAM too"},

    [FAULT_DISK_FULL] = {"disk-full", "ran out of disk space", FREE_SPACE},
    [FAULT_QUOTA] = {"disk-full", "exceeded its disk quota", FREE_SPACE},
    [FAULT_WRITE_FAILED] = {"disk-full", "failed to write a file, probably to a full disk",
        "check `df` and the quota on the output volume (a passing fault of a shared file system gives the same "
        "message), and do not resume from the file that was being written"},

    [FAULT_TRANSPORT] = {"network-fault", "hit a network error in NCCL or Gloo",
        "set NCCL_SOCKET_IFNAME to the right interface, check `ulimit -l`, and on RoCE try NCCL_IB_GID_INDEX=3"},
    [FAULT_NCCL_ERROR] = {"network-fault", "got an error from NCCL", CHECK_NETWORK},
    [FAULT_CONNECTION_LOST] = {"network-fault", "lost the connection to a peer", FIND_PEER},
    [FAULT_PEER_GONE] = {"crash", "lost a peer", FIND_PEER},

    [FAULT_BARRIER] = {"collective-timeout", "timed out at a barrier",
        "find what the missing rank was doing (`py-spy dump` while it is stuck); raise the timeout only if that is "
        "long work by design"},
    [FAULT_TIMEOUT] = {"collective-timeout", "timed out waiting in a collective",
        "look for a rank that skips a batch or does long work alone (a data scan, an evaluation, a save); a longer "
        "timeout helps only with the second"},
    [FAULT_STUCK] = {"hang", "stood still waiting for a peer or the GPU",
        "run `py-spy dump --pid PID` on each rank while it is stuck, and look at the one that is not in a collective; "
        "if all are, try NCCL_P2P_DISABLE=1 or a smaller batch"},

    [FAULT_TIME_LIMIT] = {"preempted", "reached its time limit",
        "resume from the last checkpoint; ask for more time, or have the scheduler warn the job (--signal=TERM@120) and "
        "save on that signal"},
    [FAULT_PREEMPTION] = {"preempted", "was preempted by the scheduler", RESUME},
    [FAULT_NODE_FAILURE] = {"preempted", "was cancelled because a node failed",
        "resume from the last checkpoint on other nodes, and tell the cluster's operators"},
    [FAULT_HANGUP] = {"preempted", "was stopped by SIGHUP",
        "closing the terminal sends SIGHUP, which torchrun obeys even under nohup; start the job in tmux"},
    [FAULT_STOP_SIGNAL] = {"preempted", "was stopped from outside", RESUME},
    [FAULT_CANCELLED] = {"preempted", "was cancelled", RESUME},
    [FAULT_TERMINATED] = {"preempted", "was stopped by SIGTERM",
        "if nobody stopped it, a launcher may have, after a failure on a rank whose log is not here; otherwise resume "
        "from the last checkpoint"},
    [FAULT_INTERRUPT] = {NULL, "was interrupted with Ctrl-C", NULL},

    [FAULT_EXCEPTION] = {"crash", "raised an exception", "fix this exception; nothing in the log failed before it"},
    [FAULT_BAD_ARGUMENTS] = {"crash", "rejected its command line", "compare the arguments with the script's --help"},
    [FAULT_NOT_FINITE] = {"crash", "stopped on a loss that is not finite",
        "resume from an earlier checkpoint with a lower learning rate or gradient clipping"},
    [FAULT_SCALE_EXHAUSTED] = {"crash", "gave up at the lowest loss scale",
        "the gradients overflow at every scale; try bf16, or a lower learning rate"},
    [FAULT_GPU_ERROR] = {"crash", "got an error from a GPU library",
        "rerun with CUDA_LAUNCH_BLOCKING=1 and NCCL_DEBUG=WARN for the real error; a nearly full GPU often causes "
        "these, so try a smaller batch too"},
    [FAULT_FATAL_SIGNAL] = {"crash", "died of a fault in native code",
        "rerun with PYTHONFAULTHANDLER=1 to see the Python line; suspect a compiled extension built for other versions"},
    [FAULT_ABORT] = {"crash", "aborted in native code", NO_REASON},
    [FAULT_CHECK_FAILED] = {"crash", "failed a check in native code",
        "the failed condition is the clue; a nearly full GPU or libraries of mismatched versions often lie behind it"},
    [FAULT_CUT_OFF] = {"crash", "began a traceback that is cut off",
        "the exception is missing from this log; look in the job's stderr for the rest"},
    [FAULT_EXIT] = {"crash", "exited with an error status", NO_REASON},
    [FAULT_BROKEN_PIPE] = {"crash", "lost the other end of a pipe",
        "the process or terminal at the other end went first; send the output to a file, and look for a dead worker"},
    [FAULT_CHILD_FAILED] = {"crash", "lost a worker without an error message", NO_REASON},
    [FAULT_TEARDOWN] = {"crash", "was stopped by its launcher", NO_REASON},
    [FAULT_TOLD_IDLE] = {"crash", "was in no collective", NO_REASON},
};
/* clang-format on */

const struct fault_story *story_of(enum fault fault)
{
    return &stories[fault];
}
