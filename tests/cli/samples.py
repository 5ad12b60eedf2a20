"""Small logs with a known story, for the tests of the commands and reports."""
import math

FINISH = "Training finished\n"


def training(steps=200, loss=None, time=0.25, prefix=""):
    """A loss that falls from about 3 to about 1, unless `loss(step)` gives another."""
    lines = []
    for step in range(1, steps + 1):
        value = 1 + 2 * math.exp(-5 * step / steps) + 0.02 * math.sin(step * step)
        value = loss(step, value) if loss else value
        lines.append(f"{prefix}step {step}/{steps} loss: {value:.4f} lr: 0.001 time: {time:.3f}\n")
    return "".join(lines)


def healthy(time=0.25):
    """Four evaluations, whose mAP peaks at 0.42 and ends at 0.4, and a clean end."""
    lines = training(time=time).splitlines(keepends=True)
    for step, score in reversed(list(zip((50, 100, 150, 200), (0.2, 0.35, 0.42, 0.4)))):
        lines.insert(step, f"eval step {step} mAP: {score:.3f}\n")
    return "".join(lines) + FINISH


def nan_loss(prefix=""):
    return training(loss=lambda step, value: value if step <= 150 else math.nan, prefix=prefix)


def slow():
    """One warning, slow-iteration, and nothing else."""
    return training(time=45)


def crash(message="bad batch", path="train.py"):
    traceback = f'Traceback (most recent call last):\n  File "{path}", line 7, in <module>\n    main()\n'
    return "".join(training().splitlines(keepends=True)[:100]) + traceback + f"ValueError: {message}\n"


def with_a_symptom():
    """A loss that turns NaN, and a score that falls to 0 because of it."""
    lines = training(loss=lambda step, value: value if step <= 40 else math.nan).splitlines(keepends=True)
    for step in range(200, 0, -20):
        lines.insert(step, f"eval step {step} mAP: {0.1 if step <= 40 else 0:.3f}\n")
    return "".join(lines)
