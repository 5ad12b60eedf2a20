"""The cases under fixtures/GROUP/CASE/, and what the command prints for each."""
import shlex
import subprocess
from pathlib import Path

from support import ENVIRONMENT, FIXTURES, TRAINVET

NOT_INPUT = ("args", "expected.txt", "expected.csv")
PARSER_OPTIONS = ("--pattern", "--role")


def cases(groups=()):
    return [case for case in sorted(FIXTURES.glob("*/*/")) if case.is_dir()
            and (not groups or case.parent.name in groups or f"{case.parent.name}/{case.name}" in groups)]


def extra_arguments(case: Path):
    return shlex.split((case / "args").read_text()) if (case / "args").exists() else []


def input_of(case: Path):
    """train.log or logs/ if it is there; else the one file that the arguments do not name."""
    names = sorted(path.name for path in case.iterdir() if not path.name.startswith("."))
    for name in ("train.log", "logs"):
        if name in names:
            return name
    (name,) = [name for name in names if name not in NOT_INPUT and name not in extra_arguments(case)]
    return name


def run(case: Path, *arguments):
    return subprocess.run([TRAINVET, *arguments, input_of(case)], cwd=case, env=ENVIRONMENT, capture_output=True,
                          stdin=subprocess.DEVNULL, timeout=120)


def check(case: Path, *arguments):
    config = [] if (case / ".trainvet.json").exists() or "--config" in extra_arguments(case) else ["--no-config"]
    return run(case, "check", *config, *extra_arguments(case), *arguments)


def export(case: Path, *arguments):
    """`metrics` gets only those of the case's arguments that change how the log is read."""
    given = extra_arguments(case)
    kept = [word for before, word in zip(["", *given], given)
            if before in PARSER_OPTIONS or word.split("=")[0] in (*PARSER_OPTIONS, "--one-run")]
    return run(case, "metrics", "--no-config", *kept, *arguments)


def expectations(case: Path):
    """The name of each file of expected output, and the function that produces it."""
    if case.parent.name == "formats" or (case / "expected.csv").exists():
        return {"expected.txt": check, "expected.csv": export}
    return {"expected.txt": check}
