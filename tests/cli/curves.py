"""Small logs whose curves each tell one story, for the tests of the charts."""
import math
import random


def falling(step, steps=600):
    return 0.4 + 2 * math.exp(-6 * step / steps)


def training_log(loss=falling, steps=600, first=1, seconds=0.25, seed=1):
    """A noisy loss at every step, and an evaluation at every 50th."""
    noise = random.Random(seed)
    lines = []
    for step in range(first, steps + 1):
        lines.append(f"step {step} loss: {loss(step) * noise.uniform(0.95, 1.05):.4f} lr: 0.001 "
                     f"step_time: {seconds * noise.uniform(0.98, 1.02):.4f}")
        if step % 50 == 0:
            lines.append(f"step {step} val_loss: {loss(step) + 0.1:.4f} val_acc: {math.exp(-loss(step) / 2):.4f}")
    return "\n".join(lines) + "\n"


def diverging(step):
    return falling(step) if step < 300 else min(falling(300) * 1.05 ** (step - 300), 9)


def turning_nan(step):
    return falling(step) if step < 450 else math.nan


def ranks_log(ranks, slow=None, steps=60):
    """Every rank prints its own compute time; rank `slow` takes three times as long."""
    noise = random.Random(2)
    return "".join(f"[rank{rank}]: step {step} loss: {falling(step, steps) * noise.uniform(0.9, 1.1):.4f} "
                   f"compute_time: {(0.3 if rank == slow else 0.1) * noise.uniform(0.97, 1.03):.4f} step_time: 0.32\n"
                   for step in range(1, steps + 1) for rank in range(ranks))


CRASH = """Traceback (most recent call last):
  File "train.py", line 12, in <module>
    share = hits / len(boxes)
ZeroDivisionError: division by zero
"""
