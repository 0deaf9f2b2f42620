#!/usr/bin/env python3
"""A decoder that follows docs/spec/binary.md, for sound bytes. decode.py FOLDER... checks each NAME.bin against NAME.json."""
import base64
import io
import json
import math
import struct
import sys
from pathlib import Path

NUMBERS = dict(enumerate("BHIQbhiqfd", 2))
ENUM, OPTIONAL, LIST, ARRAY, TUPLE, MAP, RECORD, VARIANT, POINTER = range(16, 25)


class Stream(io.BytesIO):
    def count(self):
        byte = self.read(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * self.count()

    def run(self):
        return self.read(self.count())

    def text(self):
        return self.run().decode(errors="surrogateescape")

    def at_end(self):
        return self.tell() == len(self.getbuffer())


def decode(whole):
    data = Stream(whole)
    if data.read(5) not in (b"\x89KSB\x01", b"\x89KSB\x02"):
        raise ValueError("not version 1 or 2")
    schema = Stream(data.run())
    root = schema.count()
    types = [(number, 0, "", []) for number in range(15)]
    while not schema.at_end():
        types.append((schema.read(1)[0], schema.count(), schema.text(),
                      [(schema.text(), schema.count()) for _ in range(schema.count())]))

    def number(kind):
        layout = struct.Struct("<" + NUMBERS[kind])
        raw = data.read(layout.size)
        found, = layout.unpack(raw)
        if kind < 10:
            return found
        if not math.isfinite(found):
            return "NaN" if math.isnan(found) else "Infinity" if found > 0 else "-Infinity"
        shorter = (float(f"{found:.{digits}g}") for digits in range(1, 18))
        return next(near for near in shorter if (kind == 11 or abs(near) < 3.4028236e38) and layout.pack(near) == raw)

    def enum(detail, items):
        found = number(detail % 16)
        names = {bits: name for name, bits in items}
        rest = found % 2**64
        if detail & 32 or rest in names or not detail & 16:
            return found if detail & 32 else names.get(rest, found)
        signed = detail % 16 >= 6
        top = 2**64 - 2**(8 * struct.calcsize(NUMBERS[detail % 16]) - 1) if signed else 0
        parts = []
        for name, bits in items:
            if (bits & (bits - 1) == 0 or bits == top) and rest & bits:
                parts.append(name)
                rest &= ~bits
        other = [str(rest - 2**64 if signed and rest >= 2**63 else rest)] if rest else []
        return "|".join(parts + other) if parts else found

    def values(kinds):
        if not kinds:
            data.read(1)
        return [value(kind) for kind in kinds]

    def value(kind):
        form, detail, label, items = types[kind]
        names, parts = [name for name, _ in items], [part for _, part in items]
        if form in NUMBERS:
            return number(form)
        if form < 2:
            return data.read(1).decode("latin-1") if form else data.read(1) == b"\1"
        if form < ENUM:
            return data.text() if form == 12 else base64.b64encode(data.run()).decode() if form == 13 else json.loads(data.run())
        if form == ENUM:
            return enum(detail, items)
        if form == OPTIONAL:
            return value(parts[0]) if data.read(1)[0] else None
        if form == LIST:
            return [value(parts[0]) for _ in range(data.count())]
        if form in (ARRAY, TUPLE):
            return values(parts * detail if form == ARRAY else parts)
        if form == RECORD:
            own_id = {"$id": str(data.count())} if detail & 2 else {}
            return {**own_id, **dict(zip(names, values(parts))), **json.loads(detail & 1 and data.run() or "{}")}
        if form == POINTER:
            start = data.count()
            return None if start == 0 else value(parts[0]) if start == 1 else {"$ref": str(start - 1)}
        if form == VARIANT:
            tag, part = items[data.count()]
            if not tag and types[part][0] != RECORD:
                return value(part)
            tag = tag or data.text()
            return {label: tag, **value(part)} if label else {tag: value(part)}
        pairs = [values(parts) for _ in range(data.count())]
        if detail == 0 and types[parts[0]][0] in (*range(1, 10), 12, ENUM):
            return {str(key): mapped for key, mapped in pairs}
        if detail == 2:
            return {name: [pair[side] for pair in pairs] for side, name in enumerate(names)}
        return [dict(zip(names, pair)) for pair in pairs]

    found = value(root)
    if not data.at_end():
        raise ValueError("more bytes follow the data")
    return found


if __name__ == "__main__":
    files = [file for folder in sys.argv[1:] for file in sorted(Path(folder).glob("*.bin"))]
    wrong = [file.name for file in files if decode(file.read_bytes()) != json.loads(file.with_suffix(".json").read_bytes())]
    if wrong or not files:
        sys.exit(f"of {len(files)} files, these differ from their JSON: {wrong}")
    print(f"{len(files)} files equal their JSON")
