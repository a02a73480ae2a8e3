"""The manual's Python samples. They run here, where PyTorch is already imported; tests/manual has the rest."""

import contextlib
import importlib
import os
import runpy
import subprocess
import sys
from pathlib import Path

from support import Case

sys.path.append(str(Path(__file__).parents[1] / "manual"))
samples = importlib.import_module("samples")
# It makes torchaudio importable without CUDA.
importlib.import_module("test_signals")


class Manual(Case):
    def test_each_python_sample_runs(self) -> None:
        programs = [each for each in samples.programs(samples.PAGES, samples.FRAMES) if each.language == "python"]
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(program.name), contextlib.chdir(program.make_folder(self.folder)):
                subprocess.run(["bash", "-ec", program.setup], env=os.environ | {"ROOT": samples.ROOT}, check=True)
                Path("main.py").write_text(program.source)
                runpy.run_path("main.py", run_name="__main__")
