"""Prints the functions that the header declares, and that every archive therefore defines."""

from declarations import parse_header
from lock import HEADER

for item in parse_header(HEADER.read_text()):
    if item.kind == "function":
        print(item.name)
