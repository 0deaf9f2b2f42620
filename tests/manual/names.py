#!/usr/bin/env python3
"""Check docs/reference/names.md against the headers: names.py ROOT [COMPILER FLAG...]

The page must have a row for each public header, with exactly the names that the header declares, and the header that a
section says to include must reach its rows. With a compiler, a using-declaration of each name must compile too.
"""
import re
import subprocess
import sys
from pathlib import Path

root = Path(sys.argv[1])
compiler = sys.argv[2:]
include = root / "include/keepsake"
page = root / "docs/reference/names.md"
texts = {path.relative_to(include).as_posix(): path.read_text("utf-8") for path in sorted(include.rglob("*.hpp"))}
public = {header for header in texts if not header.startswith("detail/")}

# Comments, literals and preprocessor lines.
NOISE = re.compile(r"""//.*|/\*[\s\S]*?\*/|R"(\w*)\([\s\S]*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'"""
                   r"|^[ \t]*#(?:.*\\\n)*.*", re.M)
# The headers that need a library of the game's own, which this build may lack.
THIRD_PARTY = re.compile(r"^#include <((?:glm|entt|SDL3)/.*|zstd.h|sodium.h|sqlite3.h)>", re.M)
BRACKETS = re.compile(r"\([^()]*\)|<[^<>()]*>|\[[^][]*\]")


def statements(text):
    """Each statement at namespace scope, up to its body or its semicolon, with the namespaces around it."""
    scopes, start, depth = [], 0, 0
    text = NOISE.sub(" ", text)
    for mark in re.finditer(r"[{}();]", text):
        head = text[start:mark.start()].strip()
        if depth > 0 or mark[0] == "(":
            depth += (mark[0] in "{(") - (mark[0] in "})")
            if depth == 0 and mark[0] == "}":
                start = mark.end()
            continue
        start = mark.end()
        if mark[0] == "}":
            scopes.pop()
        elif mark[0] == "{" and (space := re.fullmatch(r"(inline )?namespace ?([\w:]*)", head)):
            scopes.append("" if space[1] else space[2])
        else:
            depth = int(mark[0] == "{")
            yield "::".join(filter(None, scopes)), head


def declared_by(head):
    """The name that a statement declares. None for a specialization, a member, an operator or a deduction guide."""
    if re.search(r"\boperator\b|\b(requires|default)$|\)\s*->[^{]*>$", head):
        return None
    while BRACKETS.search(head):
        head = BRACKETS.sub(lambda found: {"(": "@", "<": "$", "[": " "}[found[0][0]], head)
    head = re.sub(r"template ?\$", "", head)
    head = re.sub(r"requires\s+(!?[\w:]*[@$]+[\w:]*\s*(&&|\|\|)?\s*)+", "", head).strip()
    if found := re.match(r"(?:enum class|class|struct|using|concept)\s+([\w:$]+)", head):
        name = found[1]
    elif found := re.search(r"\s([\w:$]+)\s*(?:@|=|$)", head):
        name = found[1]
    else:
        return None
    return name if re.fullmatch(r"\w+", name) else None


def names_in(header):
    for space, head in statements(texts[header]):
        if re.fullmatch(r"keepsake(::pc)?", space) and (name := declared_by(head)):
            yield f"{space}::{name}".removeprefix("keepsake::"), bool(re.search(r"\b(class|struct) \w+$", head))


def reached(header, seen):
    if header in texts and header not in seen:
        seen.add(header)
        for other in re.findall(r"^#include <keepsake/(.+)>", texts[header], re.M):
            reached(other, seen)
    return seen


def rows():
    """Each row's header, its names, and the header that its section says to include, if any."""
    gathers = None
    for line in page.read_text("utf-8").splitlines():
        if line.startswith("## "):
            gathers = None
        elif found := re.match(r"Include `<keepsake/(.+?)>`", line):
            gathers = found[1]
            yield gathers, [], None
        elif found := re.match(r"\| \[(.+?\.hpp)\]\(\.\./\.\./include/keepsake/(.+?)\) \|(.*?)\|", line):
            yield found[2] if found[1] == found[2] else line, re.findall(r"`([\w:]+)`", found[3]), gathers


listed = {}
faults = []
for header, names, gathers in rows():
    listed.setdefault(header, set()).update(names)
    if header not in public:
        faults.append(f"{header} is no public header")
    elif gathers and header not in reached(gathers, set()):
        faults.append(f"{gathers} does not include {header}")
faults += [f"{header} has no row" for header in sorted(public - set(listed))]

everywhere = set().union(*listed.values())
for header in texts:
    found = list(names_in(header))
    here = listed.get(header, set())
    faults += [f"{header} does not declare {name}" for name in sorted(here - {name for name, _ in found})]
    # A class may be declared ahead in other headers, and a function defined again in detail/.
    faults += [f"{header} declares {name}, which its row lacks" for name, is_class in sorted(set(found))
               if name not in (everywhere if is_class or header not in public else here)]
if faults:
    sys.exit("\n".join(f"{page}: {fault}" for fault in faults))

if compiler:
    source = "#include <keepsake/keepsake.hpp>\n"
    for number, (header, names) in enumerate(listed.items()):
        needs = [f"__has_include(<{other}>)" for part in reached(header, set()) for other in THIRD_PARTY.findall(texts[part])]
        if "defined(KEEPSAKE_REFLECTION)" in texts[header].partition("\nnamespace keepsake")[0]:
            needs.append("defined(KEEPSAKE_REFLECTION)")
        uses = "".join(f"using keepsake::{name}; " for name in sorted(names))
        source += f"#if {' && '.join(needs) or 1}\n#include <keepsake/{header}>\nnamespace row{number} {{ {uses}}}\n#endif\n"
    if subprocess.run([*compiler, "-fsyntax-only", "-xc++", "-"], input=source, text=True).returncode != 0:
        sys.exit(f"{page}: a name does not compile")
print(f"{len(everywhere)} names in {len(listed)} headers")
