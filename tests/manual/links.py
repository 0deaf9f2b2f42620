#!/usr/bin/env python3
"""Check the links between pages, and the pages that code names in comments and messages: links.py ROOT

It also checks that no C++ block of a page escapes the tests that compile them.
"""
import re
import sys
from pathlib import Path

root = Path(sys.argv[1]).resolve()
FOLDERS = (".ci", ".github", "benchmarks", "cmake", "docs", "examples", "include", "ports", "src", "tests", "tools")
CODE = {".hpp", ".cpp", ".inc", ".py", ".cmake", ".txt", ".in", ".yml", ".mjs", ".json", ""}
BLOCK = re.compile(r"^ *```(\S*).*\n((?:.*\n)*?) *```$", re.M)

files = [path for path in [*root.iterdir(), *(path for folder in FOLDERS for path in (root / folder).rglob("*"))]
         if path.is_file() and not {"fixtures", "seeds"} & set(path.relative_to(root).parts)]
pages = {path: path.read_text("utf-8") for path in files if path.suffix == ".md"}


def prose(text):
    """The text without its blocks of code, but with their line breaks."""
    return BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(pages[page]), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def fault_in(target, folder, itself=None):
    name, _, anchor = target.partition("#")
    path = (folder / name).resolve() if name else itself
    if not path.exists():
        return f"there is no {name}"
    if anchor and (path not in pages or anchor not in anchors(path)):
        return f"{name or 'this page'} has no heading #{anchor}"
    return None


def faults():
    linked = {root / "README.md"}
    for page, text in pages.items():
        plain = re.sub(r"`[^`\n]*`", "code", prose(text))
        for link in re.finditer(r'\]\(([^)\s]+)\)|src="(.+?)"', plain):
            target = link[1] or link[2]
            if "://" not in target:
                linked.add((page.parent / target.partition("#")[0]).resolve())
                yield page, plain.count("\n", 0, link.start()), fault_in(target, page.parent, page)
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start())
            if block[1] == "cpp" and page.parent != root / "docs" and page != root / "README.md":
                yield page, line, "only README.md and the pages directly in docs/ have their C++ compiled"
            elif block[1] == "cpp" and "[[=" in block[2] and block[2] not in pages[root / "docs/reflection.md"]:
                yield page, line, "C++26 is compiled only in docs/reflection.md, so copy this block from there"
    for page in pages:
        if root / "docs" in page.parents and page not in linked:
            yield page, 0, "no page links to this one"
    for path in files:
        if path.suffix in CODE:
            text = path.read_text("utf-8", "replace")
            for name in re.finditer(r"(?<![\w$}/.-])\w[\w/-]*\.md\b(#[\w-]+)?", text):
                yield path, text.count("\n", 0, name.start()), fault_in(name[0], root)


if found := [f"{path}:{line + 1}: {fault}" for path, line, fault in faults() if fault]:
    sys.exit("\n".join(found))
print(f"the links of {len(pages)} pages are sound")
