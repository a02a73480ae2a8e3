"""Builds the Python package's wheel for this platform, with the prebuilt archives inside.

It needs Rust, maturin and wheel, but no shell or cross compiler, so it also serves on Windows and macOS.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dist", type=Path, help="the unpacked tarball that `make dist` wrote from this same source")
parser.add_argument("output", type=Path, help="the folder to write the wheel to")
parser.add_argument("--with-host", action="store_true", help="add the host's archive, which must be this platform's")
parser.add_argument("--profile", default="release", help="Cargo's profile")
arguments = parser.parse_args()


def run(*command: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL, cwd=root)


root = Path(__file__).resolve().parent.parent
dist: Path = arguments.dist.resolve()
archives = {path.parent.parent.name: path for path in dist.glob("*/lib/libbaretensor.a")}
if not archives:
    parser.error(f"{dist} holds no BOARD/lib/libbaretensor.a")

with tempfile.TemporaryDirectory() as work:
    run("maturin", "build", "--quiet", "--profile", arguments.profile, "--out", work)
    run("wheel", "unpack", *Path(work).glob("*.whl"), "--dest", Path(work, "unpacked"))
    (unpacked,) = Path(work, "unpacked").iterdir()
    prebuilt = unpacked / "baretensor" / "prebuilt"
    for board, archive in archives.items():
        if board != "host" or arguments.with_host:
            (prebuilt / board).mkdir(parents=True)
            shutil.copy(archive, prebuilt / board)
    shutil.copy(dist / "include" / "baretensor.h", prebuilt)
    shutil.copy(dist / "THIRD-PARTY-LICENSES", prebuilt)
    arguments.output.mkdir(parents=True, exist_ok=True)
    run("wheel", "pack", unpacked, "--dest-dir", arguments.output.resolve())
