#!/usr/bin/env python3
"""Draw the benchmark's results: chart.py RESULTS.tsv OUT.svg [CAPTION]

One panel for each row that has the most contenders, with bars scaled to the panel's fastest.
"""
import csv
import sys
from html import escape

PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, LINE, MARGIN, COLUMNS = 290, 92, 140, 17, 16, 3


def load(path):
    """Returns {row: {contender: MB/s}}. A rival's speed is the subject's over their interleaved ratio."""
    rows = {}
    with open(path, newline="", encoding="utf-8") as file:
        for line in csv.DictReader(file, delimiter="\t"):
            if int(line["bytes"]):
                speed = int(line["bytes"]) / float(line["subject_seconds"]) / 1e6
                speeds = rows.setdefault(line["row"], {line["subject"]: speed})
                speeds[line["rival"]] = speeds[line["subject"]] / float(line["ratio"])
    most = max(map(len, rows.values()), default=0)
    return {row: speeds for row, speeds in rows.items() if len(speeds) == most}


def panel(x, y, title, speeds):
    yield f'<text x="{x}" y="{y}" font-weight="bold">{escape(title)}</text>'
    for index, (name, speed) in enumerate(speeds.items()):
        y += LINE
        length = BAR_WIDTH * speed / max(speeds.values())
        colour = "#1f6feb" if index == 0 else "#afb8c1"
        yield f'<text x="{x}" y="{y}">{escape(name)}</text>'
        yield f'<rect x="{x + LABEL_WIDTH}" y="{y - 10}" width="{length:.1f}" height="12" fill="{colour}"/>'
        yield f'<text x="{x + LABEL_WIDTH + length + 5:.1f}" y="{y}">{speed:,.0f}</text>'


def draw(rows, caption):
    panel_height = LINE * (len(next(iter(rows.values()))) + 2)
    width, top = PANEL_WIDTH * COLUMNS + MARGIN, 3 * MARGIN + 6
    height = top + panel_height * -(-len(rows) // COLUMNS) - MARGIN
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
           'font-family="sans-serif" font-size="12" fill="#24292f">')
    yield '<rect width="100%" height="100%" fill="#fff"/>'
    yield f'<text x="{MARGIN}" y="{MARGIN + 8}" font-size="14">MB/s, more is better. {escape(caption)}</text>'
    for index, (title, speeds) in enumerate(rows.items()):
        yield from panel(MARGIN + index % COLUMNS * PANEL_WIDTH, top + index // COLUMNS * panel_height, title, speeds)
    yield "</svg>\n"


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    results = load(sys.argv[1])
    if not results:
        sys.exit(f"{sys.argv[1]} has no results")
    with open(sys.argv[2], "w", encoding="utf-8") as out:
        out.write("\n".join(draw(results, "".join(sys.argv[3:]))))
