"""The manual's references to files, headings and make targets."""

import re
from collections import Counter
from pathlib import Path

from samples import FENCE, ROOT


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{repeat}" if repeat else name for name, count in counts.items() for repeat in range(count)}


def broken(page: Path, make_targets: set[str]) -> list[str]:
    text, problems = page.read_text(), []
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", text))
    for link in re.findall(r"\]\((?![a-z]+:)([^)]*)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            problems.append(f"{page}: the link {link} leads nowhere")
    # It also names what is gone.
    if page.name == "CHANGELOG.md":
        return problems
    for path in re.findall(r"`((?:src|tests|scripts|benches|examples|mk)/[\w./*-]+)`", text):
        if not any(ROOT.glob(path)):
            problems.append(f"{page}: there is no {path}")
    shell = "".join(block["code"] for block in FENCE.finditer(text) if block["language"] == "sh")
    named = re.findall(r"`make ([a-z][a-z0-9-]*)[ `]", text) + re.findall(r"^make ([a-z][\w-]*)", shell, re.MULTILINE)
    return problems + [f"{page}: there is no `make {name}`" for name in named if name not in make_targets]
