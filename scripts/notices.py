"""Prints the licences of the crates inside the archives. The argument is their list of Cargo features."""

import json
import subprocess
import sys
from pathlib import Path


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", "--quiet", *arguments], text=True)


features = f"--features={sys.argv[1]}"
tree = cargo("tree", "--package=baretensor-staticlib", features, "--edges=normal,no-proc-macro", "--prefix=none")
linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
metadata = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple", features))

print("The archives contain parts of Rust's standard library (MIT OR Apache-2.0) and of these crates.")
for package in metadata["packages"]:
    if package["source"] and (package["name"], f"v{package['version']}") in linked:
        print(f"\n{'=' * 80}\n{package['name']} {package['version']}: {package['license']}")
        for path in sorted(Path(package["manifest_path"]).parent.glob("LICEN[CS]E*")):
            if path.is_file():
                print(f"\n--- {path.name}\n{path.read_text(errors='replace')}")
