#!/usr/bin/env python3
"""Check the direction of the includes, and where bodies stand: layers.py INCLUDE_DIR"""
import re
import sys
from pathlib import Path

LAYERS = ["core", "reflect", "table", "json", "adapters", "binary", "schema", "subclasses", "save", "guard", "pc", "scene"]

# Folders of detail/ that are named for a concept, and the layer that they are part of.
FOLDERS = dict.fromkeys(["load", "live", "identity", "migration"], "json")

# The start of a dependency's include path, and the one layer that may name it.
OWNERS = {"boost/": "reflect", "magic_enum": "reflect", "simdjson": "json", "fast_float": "json", "glm/": "adapters",
          "xxhash": "save", "zstd": "save", "sodium": "save", "sqlite3": "save", "SDL3/": "save", "entt/": "scene"}
OPT_IN = ("glm/", "zstd", "sodium", "sqlite3", "SDL3/", "entt/")

# Headers, or folders of them, that must build where simdjson cannot be had.
WITHOUT_SIMDJSON = ("keepsake/json/write.hpp", "keepsake/save/storage", "keepsake/save/text_store.hpp")

root = Path(sys.argv[1])
texts = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in sorted(root.rglob("*.hpp"))}
includes = {header: re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', text, re.M) for header, text in texts.items()}


def layer(header):
    """The folder of a header, in detail/ or not; None for an umbrella header, which may gather from several."""
    parts = header.replace("keepsake/detail/", "keepsake/").split("/")
    return FOLDERS.get(parts[1], parts[1]) if len(parts) > 2 else None


def rank(header):
    """An umbrella header ranks with the latest layer that it reaches."""
    headers = {header} if layer(header) else {name for name in reached(header, set()) if name in includes}
    return max((LAYERS.index(layer(name)) for name in headers if layer(name) in LAYERS), default=0)


def bodies_of(header):
    """The file that holds a header's bodies for the compiled mode. It may not exist."""
    return re.sub(r"^keepsake/(detail/)?(.+)\.hpp$", r"keepsake/detail/\2-inl.hpp", header)


def reached(header, seen, back=True):
    """All that a header includes, directly or not. Without `back`, an -inl file does not lead back to its own header."""
    for _, name in includes.get(header, []):
        if name not in seen and (back or bodies_of(name) != header):
            seen.add(name)
            reached(name, seen, back)
    return seen


def has_bodies(text):
    """Whether a header has more for the compiled mode than includes."""
    blocks = re.findall(r"^#if.*KEEPSAKE_BODIES.*\n((?:.*\n)*?)#endif", text, re.M)
    return "KEEPSAKE_ONCE" in text or any(re.search(r"^[^#\n]", block, re.M) for block in blocks)


def faults():
    for header, names in includes.items():
        if layer(header) and layer(header) not in LAYERS:
            yield f"{header} is in no known layer"
        for quote, name in names:
            if quote == '"':
                yield f'{header} includes "{name}": write <keepsake/...>'
            elif name.startswith("keepsake/") and rank(name) > rank(header):
                yield f"{header} includes {name}, of a later layer"
            for start, owner in OWNERS.items():
                if name.startswith(start) and layer(header) != owner:
                    yield f"{header} includes {name}, which only {owner}/ may"
        if "/detail/" not in header and has_bodies(texts[header]):
            yield f"{header} is public, so its bodies for the compiled mode belong in {bodies_of(header)}"
        if header in reached(header, set(), back=False):
            yield f"{header} is in a cycle of includes"
        if header.startswith(WITHOUT_SIMDJSON) and "simdjson.h" in reached(header, set()):
            yield f"{header} must not reach simdjson.h"
        if not layer(header):
            yield from (f"{header} reaches {name}, which is opt-in" for name in reached(header, set()) if name.startswith(OPT_IN))
    for start in WITHOUT_SIMDJSON:
        if not any(header.startswith(start) for header in includes):
            yield f"{start} is gone: update WITHOUT_SIMDJSON in {__file__}"


if found := list(faults()):
    sys.exit("\n".join(found))
print(f"{len(includes)} headers keep to the layers")
