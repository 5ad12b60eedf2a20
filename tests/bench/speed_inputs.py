"""Large logs for the speed benchmark. Each function gives the text of one step of a healthy run."""
import json
import math
import random
import time
from typing import Callable

chance = random.Random(9)
EPOCH = 5000


def loss(step: int, scale: float = 1.0) -> float:
    return scale * (0.3 + 40 / (20 + math.sqrt(step))) * chance.uniform(0.9, 1.1)


def about(value: float) -> float:
    return value * chance.uniform(0.95, 1.05)


def stamp(step: int, style: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(style, time.gmtime(1714557600 + step * 0.4))


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60:02d}:{int(seconds) % 60:02d}"


def bar(step: int) -> str:
    count = step % EPOCH + 1
    cells = ("█" * (10 * count // EPOCH)).ljust(10)
    times = f"{clock(count * 0.4)}<{clock((EPOCH - count) * 0.4)}"
    return f"{100 * count // EPOCH:3d}%|{cells}| {count}/{EPOCH} [{times}, {about(2.5):5.2f}it/s"


def bar_end(step: int) -> str:
    return "]\n" if step % EPOCH == EPOCH - 1 else "]"


def mmcv(step: int) -> str:
    return (f"{stamp(step)},{step % 5 * 200:03d} - mmdet - INFO - "
            f"Epoch [{step // EPOCH + 1}][{step % EPOCH + 1}/{EPOCH}]"
            f"\tlr: 2.000e-02, eta: 9:{clock(3599 - step % 3600)}, time: {about(0.4):.3f}, "
            f"data_time: {about(0.02):.3f}, memory: 4321, loss_rpn_cls: {loss(step, 0.1):.4f}, "
            f"loss_cls: {loss(step, 0.5):.4f}, acc: {about(90):.4f}, loss_bbox: {loss(step, 0.4):.4f}, "
            f"loss: {loss(step):.4f}\n")


def paddle(step: int) -> str:
    return (f"[{stamp(step, '%m/%d %H:%M:%S')}] ppdet.engine INFO: "
            f"Epoch: [{step // EPOCH}] [{step % EPOCH:4d}/{EPOCH}] "
            f"learning_rate: 0.001000 loss: {loss(step):.6f} loss_cls: {loss(step, 0.5):.6f} "
            f"loss_iou: {loss(step, 0.1):.6f} loss_dfl: {loss(step, 0.5):.6f} loss_l1: {loss(step, 0.2):.6f} "
            f"eta: 1 day, 2:{clock(3599 - step % 3600)} batch_cost: {about(0.4):.4f} data_cost: {about(0.002):.4f} "
            f"ips: {about(80):.4f} images/s\n")


def yolo(step: int) -> str:
    parts = ", ".join(f"{name} {loss(step, 0.16):f}" for name in ("x", "y", "w", "h", "conf", "cls"))
    return (f"[Epoch {step // EPOCH}/2000, Batch {step % EPOCH}/{EPOCH}] [Losses: {parts}, total {loss(step):f}, "
            f"recall: {about(0.6):.5f}, precision: {about(0.3):.5f}]\n")


def tqdm(step: int) -> str:
    return f"\rEpoch {step // EPOCH}: {bar(step)}, loss={loss(step):.3g}, lr=0.001{bar_end(step)}"


def ranks(step: int) -> str:
    return "".join(f"[rank{rank}]: step {step} | loss {loss(step):.4f} | lr 3.00e-04 | grad_norm {about(1):.3f} | "
                   f"step_time {about(0.4):.3f}\n" for rank in range(8))


def nccl(step: int) -> str:
    chatter = "".join(
        f"node{n % 4}:{4100 + n % 8}:{4100 + n % 8} [{n % 8}] NCCL INFO AllReduce: opCount {19 * step + n:x} sendbuff "
        f"0x7f{chance.getrandbits(40):010x} recvbuff 0x7f{chance.getrandbits(40):010x} count {chance.getrandbits(24)} "
        f"datatype 7 op 0 root 0 comm 0x55d0c8a3e2f0 [nranks=32] stream 0x55d0c7b91a40\n" for n in range(19))
    return chatter + mmcv(step)


def trainer(step: int) -> str:
    progress = (f"\r{step // 30000:3d}%|█         | {step + 1}/3000000 "
                f"[{clock(step % 3600)}<9:10:11, {about(2.5):5.2f}it/s]")
    record = {"loss": round(loss(step), 4), "grad_norm": about(1), "learning_rate": 5e-5 * (1 - step / 3e6),
              "epoch": round(step / 1e6, 2)}
    return f"{progress}\r{' ' * 60}\r{record}\n{progress}"


def keras(step: int) -> str:
    heading = f"\nEpoch {step // EPOCH + 1}/900\n" if step % EPOCH == 0 else ""
    count = step % EPOCH + 1
    cells = ("=" * (29 * count // EPOCH) + ">").ljust(30, ".")
    text = (f"{count:4d}/{EPOCH} [{cells}] - ETA: {clock((EPOCH - count) * 0.4)} - loss: {loss(step):.4f} - "
            f"accuracy: {about(0.8):.4f}")
    return heading + "\b" * len(text) + "\r" + text


def megatron(step: int) -> str:
    return (f" [{stamp(step)}] iteration {step + 1:8d}/ 9000000 | consumed samples: {step * 512:12d} | "
            f"elapsed time per iteration (ms): {about(400):.1f} | learning rate: 1.500000E-04 | "
            f"global batch size:   512 | lm loss: "
            f"{loss(step):.6E} | loss scale: 1.0 | grad norm: {about(1):.3f} | number of skipped iterations:   0 | "
            f"number of nan iterations:   0 |\n")


def ultralytics(step: int) -> str:
    names = ("Epoch", "GPU_mem", "box_loss", "cls_loss", "dfl_loss", "Instances", "Size")
    header = "\n" + "".join(f"{name:>11}" for name in names) + "\n" if step % EPOCH == 0 else ""
    losses = "".join(f"{loss(step):11.4g}" for _ in range(3))
    return (f"{header}\r{f'{step // EPOCH + 1}/900':>11}      4.12G{losses}{chance.randint(20, 90):11d}        640: "
            f"{bar(step)}{bar_end(step)}")


def torchtitan(step: int) -> str:
    return (f"[rank0]:[titan] {stamp(step)},{step % 5 * 200:03d} - root - INFO - \x1b[31mstep: {step + 1:2d}  "
            f"\x1b[32mloss: {loss(step):7.4f}  \x1b[38;2;180;60;0mgrad_norm: {about(1):7.4f}  \x1b[38;2;54;234;195m"
            f"memory: 41.20GiB(52.10%)  \x1b[34mtps: {round(about(6000)):,}  \x1b[36mtflops: {about(350):.2f}  "
            f"\x1b[35mmfu: {about(35):.2f}%\x1b[39m\n")


def darknet(step: int) -> str:
    regions = "".join(f"Region {layer} Avg IOU: {about(0.7):f}, Class: {about(0.9):f}, Obj: {about(0.5):f}, No Obj: "
                      f"{about(0.002):f}, .5R: 1.000000, .75R: {about(0.5):f},  count: {chance.randint(1, 9)}\n"
                      for layer in (82, 94, 106))
    return (f"Loaded: {about(0.00005):f} seconds\n{regions}\n {step + 1}: {loss(step):f}, {loss(step):f} avg loss, "
            f"0.001000 rate, {about(0.4):f} seconds, {step * 64} images, 5.400000 hours left\n")


def table(step: int) -> str:
    header = "epoch,step,train/loss,train/acc,lr,step_time\n" if step == 0 else ""
    return f"{header}{step // EPOCH},{step},{loss(step):.5f},{about(0.8):.5f},0.001,{about(0.4):.4f}\n"


def jsonl(step: int) -> str:
    return json.dumps({"epoch": step // EPOCH, "step": step, "loss": round(loss(step), 5), "lr": 0.001,
                       "acc": round(about(0.8), 5), "step_time": round(about(0.4), 4)}) + "\n"


INPUTS: dict[str, Callable[[int], str]] = {
    "mmcv.log": mmcv, "paddle.log": paddle, "yolo.log": yolo, "tqdm.log": tqdm, "ranks.log": ranks, "nccl.log": nccl,
    "trainer.log": trainer, "keras.log": keras, "megatron.log": megatron, "ultralytics.log": ultralytics,
    "torchtitan.log": torchtitan, "darknet.log": darknet, "table.csv": table, "records.jsonl": jsonl,
}
