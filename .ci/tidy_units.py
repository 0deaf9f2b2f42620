#!/usr/bin/env python3
"""Print the units of a `lint` build for clang-tidy, largest first: tidy_units.py BUILD_DIR

Fails if some source file of the project is in none of them.
"""
import json
import re
import sys
from pathlib import Path

root = Path(__file__).resolve().parent.parent
build = Path(sys.argv[1]).resolve()
ours = {path for folder in ("src", "tests", "examples", "tools", "benchmarks") for path in (root / folder).rglob("*.cpp")}
# A header that may be included twice is checked where it is used.
ours |= {path for path in (root / "include").rglob("*.hpp") if path.stem not in ("hide_macros", "restore_macros")}
ours -= set((root / "tests" / "compile_fail").rglob("*.cpp"))
# These are built against the headers of the release.
ours -= set((root / "tests" / "released").glob("*.cpp"))

units = {}
for entry in json.loads((build / "compile_commands.json").read_text("utf-8")):
    unit = Path(entry["file"]).resolve()
    parts = {unit} | {Path(name).resolve() for name in re.findall(r'^#include "(/.+)"', unit.read_text("utf-8"), re.M)}
    # Fetched libraries and the docs' extracts are not the project's files.
    if parts & ours:
        units[unit] = parts & ours

# A unit that a larger one holds adds nothing.
covered = set()
for unit, parts in sorted(units.items(), key=lambda item: -sum(part.stat().st_size for part in item[1])):
    if parts - covered:
        print(unit)
        covered |= parts

if missed := ours - covered:
    sys.exit("no target compiles:\n" + "\n".join(map(str, sorted(missed))))
