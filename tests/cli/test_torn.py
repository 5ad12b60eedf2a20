"""Ranks with no prefix write their tracebacks in pieces, as Python does to an unbuffered stream."""
import random

from crashes import GLOO_TIMEOUT, HEAD, LOOP, OOM, PEER_CLOSED, TOP, TORCH, ZERO, EndingTest, steps, torchrun

ROUNDS = 30
CAUSES = {ZERO: "zero-division", OOM: "out-of-memory", "KeyError: 'mask'": "crash", GLOO_TIMEOUT: "collective-timeout",
          "OSError: [Errno 28] No space left on device": "disk-full"}


def writes(exception, stack):
    pieces = ["Traceback (most recent call last):\n"]
    for path, line, name, code in stack:
        pieces += [f'  File "{path}", line {line}, in {name}\n', "    ", code, "\n"]
    name, message = exception.split(": ", 1)
    return pieces + [name, ": ", message, "\n"]


def torn(dice, ranks):
    text = ""
    while ranks:
        pieces = dice.choice(ranks)
        burst = dice.randint(1, 3)
        text += "".join(pieces[:burst])
        del pieces[:burst]
        ranks = [pieces for pieces in ranks if pieces]
    return text


class Torn(EndingTest):
    def test_the_cause_is_found_among_its_victims_and_no_rank_is_guessed(self):
        for cause, rule in CAUSES.items():
            for seed in range(ROUNDS):
                dice = random.Random(seed)
                victims = [writes(PEER_CLOSED, (TOP, LOOP, TORCH)) for _ in range(dice.randint(1, 4))]
                log = torn(dice, [writes(cause, (TOP, LOOP, HEAD, TORCH)), *victims])
                with self.subTest(rule, seed=seed):
                    self.assert_ends(steps() + log + torchrun(0, stopped=len(victims)), rule, rank=None)

    def test_a_class_in_a_line_of_source_is_no_exception(self):
        guard = ("/code/net/sync.py", 9, "wait", "except (ZeroDivisionError, KeyError): raise ValueError(text)")
        log = "".join(a + b for a, b in zip(*["".join(writes(GLOO_TIMEOUT, (TOP, guard))).splitlines(True)] * 2))
        self.assert_ends(steps() + log, "collective-timeout")
