#!/usr/bin/env python3
"""Write and print a source file for each example and page of a release: released_units.py RELEASE_DIR INCLUDE_DIR

Fails if a header of the release, outside detail/, that declares a public name is gone.
"""
import re
import sys
from pathlib import Path

release, include = (Path(argument).resolve() for argument in sys.argv[1:])

units = {}
for folder in sorted({path.parent for path in release.glob("examples/*/*.cpp")}):
    units[f"example_{folder.name}"] = "".join(f'#include "{path}"\n' for path in sorted(folder.glob("*.cpp")))
for page in [release / "README.md", *sorted(release.glob("docs/*.md"))]:
    # The compiler here has no C++26 reflection.
    if page.stem == "reflection":
        continue
    text = page.read_text("utf-8")
    for block in re.finditer(r"^ *```cpp.*?\n(.*?)^ *```", text, re.M | re.S):
        if "[[=" in block[1]:
            continue
        line = text.count("\n", 0, block.start(1)) + 1
        units[f"page_{page.stem}"] = units.get(f"page_{page.stem}", "") + f'#line {line} "{page}"\n{block[1]}'

for name, code in units.items():
    (release / f"{name}.cpp").write_text(code, "utf-8")
    print(release / f"{name}.cpp")

public = [path.relative_to(release / "include") for path in sorted(release.glob("include/**/*.hpp"))
          if "detail" not in path.relative_to(release).parts and re.search(r"^namespace keepsake \{", path.read_text("utf-8"), re.M)]
if gone := [str(header) for header in public if not (include / header).exists()]:
    sys.exit("these headers of the release are gone:\n" + "\n".join(gone))
