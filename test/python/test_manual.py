"""The manual's Python examples run. Those of one page share their variables."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "lit" / "docs" / "Inputs"))
import manual


class ManualTest(unittest.TestCase):
    def test_examples_run(self):
        count = 0
        for page in manual.pages():
            blocks = list(manual.blocks(page))
            examples = [
                block.body
                for block in blocks
                if block.kind == "python" and not manual.is_excused(block)
            ]
            if not examples:
                continue
            count += len(examples)
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                manual.prepare(Path(folder))
                for block in blocks:
                    manual.save(block, Path(folder))
                run = subprocess.run(
                    [sys.executable, "-c", "\n".join(examples)],
                    cwd=folder,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(run.returncode, 0, run.stderr)
        self.assertGreater(count, 0)
