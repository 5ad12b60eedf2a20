"""The verdict on a fixture follows any renumbering of its ranks, however their lines interleave."""
import random
import re

import fixtures
from crashes import ENDS, EndingTest

ROUNDS = 12
RANK = re.compile(r"(?:(?<=\[rank)|(?<=Rank )|(?<=local_rank: )|(?<=rank      : ))\d+")
TAG = re.compile(r"\[rank(\d+)\]:")


def cases():
    """Those whose lines carry ranks. A message that compares with rank 0 would not survive renumbering."""
    logs = [case / "train.log" for case in fixtures.cases(ENDS)]
    return [log for log in logs if log.exists() and len(set(TAG.findall(log.read_text()))) > 1]


def renumbered(log, numbers):
    return RANK.sub(lambda match: str(numbers[int(match.group())]), log)


def interleaved(log, dice):
    """Each rank keeps the order of its own lines, and the lines before and after all of theirs stay put."""
    lines = log.splitlines(keepends=True)
    tagged = [i for i, line in enumerate(lines) if TAG.match(line)]
    streams = {}
    for line in lines[tagged[0]:tagged[-1] + 1]:
        streams.setdefault(TAG.match(line) and TAG.match(line).group(1), []).append(line)
    turns = [name for name, stream in streams.items() for _ in stream]
    dice.shuffle(turns)
    return "".join(lines[:tagged[0]] + [streams[name].pop(0) for name in turns] + lines[tagged[-1] + 1:])


class Shuffle(EndingTest):
    def verdict(self, log):
        run = self.run_of(log)
        return run["status"], [{name: f[name] for name in ("rule", "rank", "exception", "at")}
                               for f in self.endings(run)]

    def test_the_verdict_follows(self):
        self.assertGreater(len(cases()), 10)
        for path in cases():
            log = path.read_text()
            status, findings = self.verdict(log)
            for seed in range(ROUNDS):
                dice = random.Random(seed)
                # The ranks that appear trade places; a gap between them is a silent rank, and moves too.
                numbers = list(range(1 + max(map(int, RANK.findall(log)))))
                dice.shuffle(numbers)
                expected = [{**f, "rank": None if f["rank"] is None else numbers[f["rank"]]} for f in findings]
                with self.subTest(f"{path.parent.parent.name}/{path.parent.name}", seed=seed):
                    self.assertEqual(self.verdict(interleaved(renumbered(log, numbers), dice)), (status, expected))
