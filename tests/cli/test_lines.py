"""What is read from single lines: the cases under lines/, each format's sample, and random styles."""
import random
import unittest

import line_cases
from support import TRAINVET, CommandTest

NAMES = ["loss", "train/loss", "loss_cls", "lm loss", "Loss", "acc", "top-1", "Acc@1", "grad_norm", "lr", "损失",
         "s0.loss_bbox", "mAP50-95", "decode.acc_seg", "kl"]
JOINS = [": ", "=", " ", ":", " = ", " : ", "：", " - "]
GAPS = [", ", " | ", "  ", "\t", " - ", "; ", "，", " || "]
WRAPS = ["{}", "{}", "{}", "tensor({}, device='cuda:0')", "np.float64({})", "'{}'", "[{}]", "{} (0.5120)"]
COUNTERS = ["step {step}", "iter: {step}", "Step [{step}/9000]", "global_step={step}", "Epoch [1][{step}/9000]",
            "epoch 1, iteration {step:,}", "[1, {step:5d}]", "Epoch 1/3 Batch {step}/9000"]
PREFIXES = ["", "", "[rank0]: ", "2024-05-01 10:00:00,123 - train - INFO - ", "[05/01 10:00:00] ", "node3: ",
            "I0501 10:00:00.123456 812 train.py:88] ", "2024-05-01T10:00:00.1234567Z [default0]:", "INFO:root:",
            "\x1b[32m[INFO]\x1b[0m "]


def random_number(chance):
    style = chance.choice(["{:.4f}", "{:.6f}", "{:.3e}", "{:.4E}", "{!r}"])
    if chance.random() < 0.1:
        return lambda: f"{-chance.uniform(0.1, 0.99):.3f}".replace("-0.", "-.")
    size = 10 ** chance.randint(-2, 3)
    return lambda: style.format(chance.uniform(0.1, 1) * size)


class Lines(CommandTest):
    def test_each_case_reads_as_written_down(self):
        for path in line_cases.FOLDER.glob("*.txt"):
            for case in line_cases.cases(path)[1:]:
                log, expected = line_cases.split(case)
                with self.subTest(log):
                    self.assertEqual(line_cases.read(TRAINVET, log), expected)
                    self.assertTrue(path.stem != "not_metrics" or expected == ["=> nothing"])

    def test_random_series_in_random_styles_come_back_the_same(self):
        chance = random.Random(3)
        for _ in range(300):
            names = ["total_loss", *chance.sample(NAMES, chance.randint(0, 4))]
            chance.shuffle(names)
            numbers = [random_number(chance) for _ in names]
            join, gap, wrap, counter, prefix = map(chance.choice, (JOINS, GAPS, WRAPS, COUNTERS, PREFIXES))
            wrap = wrap if join.strip(" -") else "{}"
            log, expected = "", []
            for step in range(chance.randint(1, 900), 9000, 700):
                values = [number() for number in numbers]
                pairs = [name + join + wrap.format(value) for name, value in zip(names, values)]
                log += prefix + gap.join([counter.format(step=step), *pairs]) + "\n"
                expected += [(step, name, float(value)) for name, value in zip(names, values)]
            with self.subTest(log.split("\n")[0]):
                read = [(int(p["step"] or -1), p["metric"], float(p["value"])) for p in self.points(log)]
                self.assertEqual(read, expected)


if __name__ == "__main__":
    unittest.main()
