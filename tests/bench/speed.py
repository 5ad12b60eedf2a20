#!/usr/bin/env python3
"""Times trainvet against ripgrep listing the same log's numbers, and prints the table of docs/speed.md.

Needs hyperfine, ripgrep and GNU time. The inputs are generated once and kept in --folder.
"""
import argparse
import itertools
import json
import shlex
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from speed_inputs import INPUTS  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
YARDSTICK = "rg -a -o '[A-Za-z_]+[:= ] ?-?[0-9][0-9.e-]*' {log}"
COMMANDS = {"check": "{trainvet} check {log}", "metrics": "{trainvet} metrics {log}", "pipe": "cat {log} | {trainvet}"}


def generate(path: Path, size: int) -> None:
    with path.open("wb") as file:
        for step in itertools.takewhile(lambda _: file.tell() < size, itertools.count()):
            file.write(INPUTS[path.name](step).encode())


def join_logs(folder: Path, path: Path, size: int) -> None:
    """Every text log under `folder`, end to end, as many times as it takes."""
    logs = b"\n".join(log.read_bytes() for log in sorted(folder.rglob("*"))
                      if log.is_file() and (log.suffix == ".log" or log.name.startswith("workerlog")))
    path.write_bytes(logs * -(-size // len(logs)))


def prepare(options: argparse.Namespace) -> list[Path]:
    options.folder.mkdir(parents=True, exist_ok=True)
    names = [*INPUTS, *(["corpus.log"] if options.corpus.is_dir() else [])]
    paths = [options.folder / name for name in names if not options.inputs or Path(name).stem in options.inputs]
    size = options.megabytes * 1000000
    for path in paths:
        if path.exists() and path.stat().st_size >= size:
            continue
        if path.name in INPUTS:
            generate(path, size)
        else:
            join_logs(options.corpus, path, size)
    return paths


def seconds(commands: list[str], runs: int, report: Path) -> list[float]:
    """The fastest of several runs, which other work on the machine disturbs least."""
    subprocess.run(["hyperfine", "--warmup=1", f"--runs={runs}", "--ignore-failure", "--output=pipe",
                    f"--export-json={report}", *commands], check=True, capture_output=True)
    return [result["min"] for result in json.loads(report.read_text())["results"]]


def peak_megabytes(command: str) -> float:
    done = subprocess.run(["time", "--format=%M", *shlex.split(command)], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True)
    return int(done.stderr.split()[-1]) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", help="only these, such as mmcv or corpus")
    parser.add_argument("--trainvet", type=Path, default=ROOT / "build" / "trainvet")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "speed")
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared" / "corpus")
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    trainvet, report = shlex.quote(str(options.trainvet)), options.folder / "times.json"

    print("| Input | MB | ripgrep | `check` | Times faster: `check` | `metrics` | pipe | Peak MB | First 100 KB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for path in prepare(options):
        small = path.with_name("small-" + path.name)
        with path.open("rb") as file:
            small.write_bytes(file.read(100000))
        commands = [command.format(trainvet=trainvet, log=shlex.quote(str(path)))
                    for command in (YARDSTICK, *COMMANDS.values())]
        yardstick, *times = seconds(commands, options.runs, report)
        [start] = seconds([COMMANDS["check"].format(trainvet=trainvet, log=shlex.quote(str(small)))], 20, report)
        ratios = " | ".join(f"{yardstick / time:.1f}" for time in times)
        print(f"| {path.stem} | {path.stat().st_size / 1e6:.0f} | {yardstick:.2f} s | {times[0]:.2f} s | {ratios} | "
              f"{peak_megabytes(commands[1]):.0f} | {start * 1000:.1f} ms |", flush=True)


if __name__ == "__main__":
    main()
