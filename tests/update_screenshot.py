#!/usr/bin/env python3
"""Rewrites docs/report.png: the HTML report of a made-up run that diverges. Needs Chromium."""
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent / "cli"))
from browser import Browser  # noqa: E402
from support import ROOT, TRAINVET  # noqa: E402

WIDTH = 880


def diverging_log() -> str:
    noise = random.Random(3)
    lines = []
    for step in range(10, 4001, 10):
        damage = 1 / (1 + math.exp((2750 - step) / 50))
        loss = (0.9 + 3.4 * math.exp(-step / 450)) * (1 - damage) + 4.6 * damage
        lines.append(f"step {step}/4000 loss: {loss * noise.gauss(1, 0.035):.4f} lr: {min(step / 3000, 1) * 3e-3:.2e}")
        if step % 200 == 0:
            lines.append(f"step {step} val_loss: {loss + 0.15:.4f} val_acc: {max(0.95 - loss / 4.9, 0.01):.4f}")
    return "\n".join(lines) + "\n"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.log").write_text(diverging_log())
        subprocess.run([TRAINVET, "train.log", "--format", "html", "-o", "report.html", "--exit-zero"],
                       cwd=folder, check=True)
        browser = Browser()
        try:
            page = Path(folder, "report.html")
            browser.open(page, WIDTH)
            browser.open(page, WIDTH, math.ceil(browser.box(".chart")["bottom"]) + 14)
            browser.point_at(".plot", 0.348)
            (ROOT / "docs" / "report.png").write_bytes(browser.screenshot())
        finally:
            browser.close()


if __name__ == "__main__":
    main()
