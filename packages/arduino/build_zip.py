"""Writes the Arduino and PlatformIO library: the folder `library` beside this script, the headers and the archives."""

import argparse
import json
import zipfile
from pathlib import Path

here = Path(__file__).resolve().parent


def arduino_folders() -> list[tuple[str, str]]:
    """Each folder that the IDE may look in, and its board."""
    folders = []
    for line in (here / "folders.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        mcu, board, *flags = line.split()
        values = dict(flag.split("=") for flag in flags)
        fpu, abi = values.get("-mfpu"), values.get("-mfloat-abi")
        if fpu and abi:
            # From 1.5.1, Arduino CLI joins a board's build.fpu and build.float-abi, which most cores set to whole flags.
            folders += [(f"src/{mcu}/{fpu}-{abi}", board), (f"src/{mcu}/-mfpu={fpu}--mfloat-abi={abi}", board)]
        else:
            folders.append((f"src/{mcu}", board))
    return folders


def files_under(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dist", type=Path, help="the unpacked tarball")
    parser.add_argument("version")
    parser.add_argument("output", type=Path)
    parser.add_argument("boards", nargs="+", help="the boards that have an archive of their own")
    arguments = parser.parse_args()
    dist: Path = arguments.dist

    files = files_under(here / "library")
    for manifest in "library.json", "library.properties":
        files[manifest] = files[manifest].replace(b"@VERSION@", arguments.version.encode())
    files |= {f"src/{name}": data for name, data in files_under(dist / "include").items()}
    files |= {path.name: path.read_bytes() for path in dist.glob("*LICENSE*")}
    files["extras/sdks.md"] = (dist / "sdks.md").read_bytes()

    folders = arduino_folders()
    # PlatformIO can use every archive.
    folders += [(f"extras/{board}", board) for board in arguments.boards if all(board != b for _, b in folders)]
    files["extras/archives.json"] = json.dumps({board: folder for folder, board in reversed(folders)}, indent=2).encode()
    for folder, board in folders:
        files[f"{folder}/libbaretensor.a"] = (dist / board / "lib" / "libbaretensor.a").read_bytes()

    with zipfile.ZipFile(arguments.output, "w", zipfile.ZIP_DEFLATED) as library:
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(f"baretensor/{name}")
            entry.external_attr = 0o100644 << 16
            library.writestr(entry, data, zipfile.ZIP_DEFLATED)


main()
