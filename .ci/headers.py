#!/usr/bin/env python3
"""Check that each header compiles alone, in both modes: headers.py INCLUDE_DIR WORK_DIR COMPILER [FLAG...]

A file for each header would parse the standard library 300 times. Here each is a submodule of one Clang module, with
local visibility: it is parsed once, and sees only the declarations and macros of what it includes.
"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

root, work = (Path(argument).resolve() for argument in sys.argv[1:3])
compiler = sys.argv[3:]

# Only the pair that hides macros has no #pragma once, and neither of them is meant to stand alone.
every = [path for path in sorted(root.rglob("*.hpp")) if path.stem not in ("hide_macros", "restore_macros")]
# What a game's file can reach in the compiled mode, it reaches through these.
public = [path for path in every if "detail" not in path.relative_to(root).parts]


def others():
    """The standard headers that the library includes, and simdjson.h, which cannot be parsed twice."""
    log = subprocess.run([*compiler, "-E", "-v", "-xc++", "-"], input="", capture_output=True, text=True).stderr
    folders = [Path(line.strip()) for line in log.partition("<...> search starts here:")[2].splitlines()]
    names = {name for path in every for name in re.findall(r"^#include <(\w+|simdjson.h)>", path.read_text("utf-8"), re.M)}
    # Clang cannot build the others from libstdc++ 12 unless this one, which they share, is a submodule too.
    names.add("compare")
    # Only a compiler with C++26 reflection opens this one.
    names.discard("meta")
    return [next(folder / name for folder in folders if (folder / name).is_file()) for name in sorted(names)]


def reached(headers, flags):
    """Those of the library's headers that the preprocessor opens for these."""
    source = "".join(f'#include "{path}"\n' for path in headers)
    log = subprocess.run([*compiler, *flags, "-M", "-H", "-xc++", "-"], input=source, capture_output=True, text=True).stderr
    return sorted({Path(name).resolve() for name in re.findall(r"^\.+ (.+)", log, re.M)} & set(every) | set(headers))


def module(name, headers):
    parts = "".join(f'  module part_{number} {{ header "{path}" export * }}\n' for number, path in enumerate(headers))
    return f"module {name} {{\n{parts}}}\n"


shutil.rmtree(work, ignore_errors=True)
work.mkdir(parents=True)
(work / "others.modulemap").write_text(module("others [system]", others()), "utf-8")
# In a module, Clang 19 takes a hexadecimal float for an extension, and may report the deprecated bases that libstdc++
# itself uses. The builds of the other stages still fail on a deprecated call.
modules = ["-fmodules", "-fno-implicit-module-maps", "-Xclang", "-fmodules-local-submodule-visibility", "-Wno-c++17-extensions",
           "-Wno-deprecated-declarations", f"-fmodules-cache-path={work}", f"-fmodule-map-file={work}/others.modulemap"]
failed = False
for mode, flags, headers in (("header_only", [], every), ("compiled", ["-DKEEPSAKE_COMPILED"], public)):
    (work / f"{mode}.modulemap").write_text(module(mode, reached(headers, flags)), "utf-8")
    command = [*compiler, *flags, *modules, f"-fmodule-map-file={work}/{mode}.modulemap", "-fsyntax-only", "-xc++", "-"]
    passed = subprocess.run(command, input=f"#pragma clang module import {mode}\n", text=True).returncode == 0
    print(f"{len(headers)} headers, {mode}: {'each compiles alone' if passed else 'FAILED'}")
    failed |= not passed
sys.exit(failed)
