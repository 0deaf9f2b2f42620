#!/usr/bin/env python3
"""Write and print source files that compile only if each header does alone: header_units.py INCLUDE_DIR OUT_DIR

A header gains nothing from coming after one that it includes anyway. So one file checks a whole chain of headers, each
of which includes the one before, and the standard library is parsed once a chain instead of once a header.
"""
import re
import sys
from functools import cache
from pathlib import Path

root, out = map(Path, sys.argv[1:])
texts = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in sorted(root.rglob("*.hpp"))}


def includes(text):
    return [name for name in re.findall(r"^#include <(.+?)>", text, re.M) if name in texts]


@cache
def surely_includes(header):
    """By the includes ahead of any code or condition."""
    direct = includes(re.split(r"^(?:#if|namespace)", texts[header], maxsplit=1, flags=re.M)[0])
    return set(direct).union(*map(surely_includes, direct))


@cache
def may_include(header):
    reached = [header]
    for name in reached:
        reached += set(includes(texts[name])) - set(reached)
    return set(reached)


def chains(headers):
    """As few as there can be, by a maximum matching of each header with the one that follows it."""
    follower = {}

    def place(header, tried):
        for before in sorted(surely_includes(header) & headers):
            if before not in tried and header not in may_include(before):
                tried.add(before)
                if before not in follower or place(follower[before], tried):
                    follower[before] = header
                    return True
        return False

    for header in sorted(headers):
        place(header, set())
    for header in sorted(headers - set(follower.values())):
        chain = [header]
        while chain[-1] in follower:
            chain.append(follower[chain[-1]])
        yield chain


# Only the pair that hides macros has no #pragma once, and neither of them is meant to stand alone.
every = {header for header in texts if not header.endswith(("/hide_macros.hpp", "/restore_macros.hpp"))}
public = {header for header in every if "/detail/" not in header}
out.mkdir(parents=True, exist_ok=True)
for mode, start, headers in (("header_only", "", every), ("compiled", "#define KEEPSAKE_COMPILED\n", public)):
    for number, chain in enumerate(chains(headers)):
        unit = out / f"{mode}_{number}.cpp"
        unit.write_text(start + "".join(f"#include <{header}>\n" for header in chain))
        print(unit)
