"""Prints the functions that the header promises of an archive with the features given as arguments."""

import re
import sys

from declarations import parse_header
from lock import HEADER

for item in parse_header(HEADER.read_text()):
    prose = " ".join(item.text.replace("*", " ").split())
    needed = re.findall(r"(?:[Nn]eeds|[Rr]equires|[Oo]nly with) (?:the )?features? `(\w+)`(?: and `(\w+)`)?", prose)
    if item.kind == "function" and {name for names in needed for name in names if name} <= set(sys.argv[1:]):
        print(item.name)
