"""PlatformIO runs this to link the archive that suits the compiler's flags. It chooses as baretensor's CMake does."""

import json
import subprocess
from pathlib import Path
from typing import Any


def choose(macros: dict[str, str]) -> str | None:
    """The fastest archive for a compiler that predefines these, if any suits."""
    if macros.get("__riscv_xlen") == "32" and {"__riscv_div", "__riscv_compressed"} <= macros.keys():
        if "__riscv_float_abi_soft" in macros:
            return "rv32" if "__riscv_atomic" in macros else "rv32imc"
        return "rv32imafc" if {"__riscv_float_abi_single", "__riscv_atomic"} <= macros.keys() else None
    if macros.get("__ARM_ARCH_PROFILE") not in ("77", "'M'"):
        return None
    fpu, hard = int(macros.get("__ARM_FP", "0"), 0), "__ARM_PCS_VFP" in macros
    if "__ARM_FEATURE_UNALIGNED" not in macros:
        return None if hard else "m0"
    if not fpu:
        return "m4-soft" if "__ARM_FEATURE_DSP" in macros else "m3"
    has_doubles = fpu & 8
    if macros.get("__ARM_FEATURE_MVE") == "3" and has_doubles:
        core = "m55"
    else:
        core = "m4" if "__ARM_FEATURE_DSP" in macros else "m33-nodsp"
    return core if hard else f"{core}-softfp"


def link(env: Any, library: Path) -> None:  # noqa: ANN401
    flags = [flag for flag in map(str, env.subst_list("$CFLAGS $CCFLAGS")[0]) if flag.startswith(("-m", "@"))]
    command = [env.WhereIs(env.subst("$CC")), *flags, "-x", "c", "-dM", "-E", "-"]
    listing = subprocess.run(command, input="", stdout=subprocess.PIPE, text=True, check=True).stdout
    board = choose({words[1]: words[-1] for words in map(str.split, listing.splitlines())})
    if board is None:
        # This runs for every environment of a project. Only one that uses the library compiles the #error.
        env.Append(CPPDEFINES=["BARETENSOR_NO_ARCHIVE"])
        return
    folders = json.loads((library / "extras" / "archives.json").read_text())
    env.Append(LIBPATH=[str(library / folders[board])], LIBS=["baretensor"])


# SCons gives the script this function, which adds the two to its globals.
globals()["Import"]("env", "pio_lib_builder")
link(globals()["env"], Path(globals()["pio_lib_builder"].path))
