"""Stands in for PlatformIO: runs a library's script for a compiler and its flags, and prints what it adds.

Usage: platformio_choice.py LIBRARY COMPILER FLAG...
"""

import json
import runpy
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

library, compiler, *flags = sys.argv[1:]
env = SimpleNamespace(
    subst=lambda _: compiler,
    subst_list=lambda _: [["-include", "absent.h", *flags]],
    WhereIs=shutil.which,
    Append=lambda **added: print(*added.get("LIBPATH", []), *added.get("CPPDEFINES", [])),
)
script = json.loads(Path(library, "library.json").read_text())["build"]["extraScript"]
given = {"Import": lambda *_: None, "env": env, "pio_lib_builder": SimpleNamespace(path=library)}
runpy.run_path(str(Path(library, script)), given)
