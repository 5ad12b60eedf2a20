"""What the tests of files, tables and the export share."""
import csv
import io
import json

from support import CommandTest

TRACEBACK = ('Traceback (most recent call last):\n  File "train.py", line 7, in <module>\n    main()\n'
             "ValueError: bad label, at 3\n")


def steps(count=5, first=1):
    return "".join(f"step {i} loss: {1 / i:.4f} lr: 0.01\n" for i in range(first, first + count))


class InputTest(CommandTest):
    def export(self, *args, status=0, **keywords):
        """The rows that `metrics` writes, and what it says beside them."""
        done = self.trainvet("metrics", *args, **keywords)
        self.assertEqual(done.returncode, status, done.stderr)
        return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr

    def values(self, content, name="data", columns=("step", "metric", "value")):
        """Some columns of the export of one file, which must be read without a remark."""
        rows, said = self.export(self.write(name, content))
        self.assertEqual(said, "")
        return [tuple(row[column] for column in columns) for row in rows]

    def runs(self, *args):
        return json.loads(self.trainvet("check", "--format", "json", *args).stdout)["runs"]

    def groups(self, *args):
        return [run["files"] for run in self.runs(*args)]

    def found(self, *args):
        return {f["rule"] for run in self.runs(*args) for f in run["findings"] if f["severity"] != "note"}
