"""`savetool rescue` on whole files. rescued_bodies.cpp tries many more damaged bodies, and loads them."""
import json
import os
import random
import unittest

from tool import CODECS, FIXTURES, HERE, KEY, ToolTest

# A binary save of version 3, with 60 units, lists of records and of numbers, a map, and last the gold.
TOWN = (HERE / "samples" / "town.sav").read_bytes()
FULL = (FIXTURES / "full_header.sav").read_bytes()


def leaves(value, path=""):
    if not isinstance(value, (dict, list)):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, item in items for at, leaf in leaves(item, f"{path}/{key}").items()}


def zeroed(content, start, size):
    return content[:start] + bytes(len(content[start:start + size])) + content[start + size:]


def header_of(content):
    return {key: value for key, value in json.loads(content.split(b"\n")[0]).items() if key not in ("size", "checksum")}


def rewritten_header_of(content):
    """A binary save is written in today's format, whichever it had."""
    header = header_of(content)
    return header | {"$keepsake": 3} if header["$keepsake"] == 2 else header


class Rescue(ToolTest):
    def rescue(self, content, *words, **options):
        """The rescued file. The report is in self.report."""
        good = self.run_tool("rescue", "-", "-", *words, stdin=content, **options)
        self.report = self.errors
        return good

    def data_of(self, content, **options):
        data = json.loads(self.run_tool("get", "-", stdin=content, **options))
        self.assertEqual(self.errors, "")
        return data

    def kept_of(self, content, original, *words):
        kept = leaves(self.data_of(self.rescue(content, *words)))
        self.assertEqual({path: leaf for path, leaf in kept.items() if original.get(path, ...) != leaf}, {})
        return kept

    def test_cuts_and_zeroed_blocks_invent_nothing_and_keep_what_is_before(self):
        original = leaves(self.data_of(TOWN))
        order = list(original)
        seeded = random.Random(15)
        text = self.run_tool("get", "-", stdin=TOWN)
        for content in [TOWN, self.run_tool("convert", "-", "-", "--to", "save", stdin=TOWN), text]:
            texts = [(content.index(str(leaf).encode()) + len(leaf) + 1, index) for index, leaf in enumerate(original.values())
                     if str(leaf).startswith("unit")]
            for size in [0, 0, 0, 16, 64, 512, 700] * 4:
                start = seeded.randrange(texts[0][0], len(content) - 16)
                with self.subTest(kind=content[:14], start=start, size=size):
                    kept = self.kept_of(zeroed(content, start, size) if size else content[:start], original)
                    last = max(index for end, index in texts if end <= start)
                    self.assertEqual([path for path in order[:last + 1] if path not in kept], [])
                    if size and start + size < len(content) - 20:
                        self.assertIn("/gold", kept)

    def test_the_report(self):
        self.file("3.json", b'{"hero":"Ada","units":[{"hp":1},{"hp":2,"name":"Or' + bytes(40) + b'},{"hp":9}],"gold":7}')
        self.assertEqual(self.run_tool("rescue", "3.json", "good.json", "--data-version", "1").decode().splitlines()[1:], [
            "good.json: written",
            '  any members after "units" and before "gold" are lost',
            "  /units: any elements from index 2 on are lost",
            '  /units/1: any members after "name" are lost',
            "  /units/1/name: lost",
            "  8 bytes after the gap are left out, as their place is not certain",
            "  --join keeps 60 bytes of JSON in place of 51: it closes the gap, and lists what may have moved",
            "If the game refuses a value that is not whole, `savetool remove` takes it out."])
        self.rescue(b'{"a":1,' + bytes(512) + b',"b":2}')
        self.assertIn("found a run of zeros", self.report)
        self.assertNotIn("--join", self.report)
        self.refuses("--join keeps", "rescue", "-", "-", stdin=b'{"a":[' + bytes(512) + b',1]}', code=1)
        self.assertEqual((self.folder / "good.json").read_bytes(), b'{"hero":"Ada","units":[{"hp":1},{"hp":2}],"gold":7}')
        self.assertIn(b'{"hp":2},{"hp":9}]', self.rescue((self.folder / "3.json").read_bytes(), "--join"))
        self.assertIn("/units: the elements from index 2 on stood after the gap", self.report)

    def test_a_whole_file_is_copied(self):
        for content, padding in [(TOWN, b""), (FULL, b""), (b"[1.50 ]", b""), (TOWN, b"junk"), (FULL, b"junk")]:
            self.assertEqual(self.rescue(content + padding), content)
            self.assertIn("4 bytes after its end" if padding else "nothing is lost", self.report)
        self.assertEqual(self.data_of(self.rescue(FULL.replace(b": 7", b": 8")))["gold"], 8)
        self.assertIn("nothing shows whether one was changed", self.report)

    def test_other_commands_point_to_it(self):
        self.refuses("savetool rescue", "get", "-", stdin=FULL[:-5])

    def test_a_cut_keeps_the_header(self):
        for content in [TOWN, FULL]:
            self.assertEqual(header_of(self.rescue(content[:-5])), rewritten_header_of(content))
        self.assertNotIn("gold", self.data_of(self.rescue(TOWN[:-1])))
        for content in [b"", bytes(99), FULL[:30], FULL[:FULL.index(b"\n") + 4], TOWN[:TOWN.index(b"units")], b"\x89PNG"]:
            self.refuses("nothing is rescued", "rescue", "-", "a.sav", stdin=content, code=1)
        self.refuses("the start of its data is lost", "rescue", "-", "-", stdin=zeroed(TOWN, 0, 512), code=1)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_bad_header(self):
        for content in [FULL, TOWN] + ([(FIXTURES / "zstd.sav").read_bytes()] if CODECS else []):
            data, header, end = self.data_of(content), rewritten_header_of(content), content.index(b"\n")
            version = content.index(b'"version"')
            for start, size in [(0, 5), (0, 30), (3, 40), (0, end), (0, end + 1), (24, 1), (30, 9), (end - 9, 9), (end - 3, 4), (end, 1)]:
                for broken in [zeroed(content, start, size)] + [content[:start] + b"?" * size + content[start + size:]] * (start + size <= end):
                    with self.subTest(broken=broken[:end + 8]):
                        words = []
                        if start < version + 12 and start + size > version:
                            self.refuses("--data-version", "rescue", "-", "-", stdin=broken)
                            words = ["--data-version", str(header["version"])]
                        good = self.rescue(broken, *words)
                        self.assertEqual(self.data_of(good), data)
                        made = header_of(good)
                        if made["time"] != header["time"]:
                            self.assertIn("the time is now 1970", self.report)
                            del made["time"]
                        self.assertEqual(made, {key: header[key] for key in made})
                        self.assertIn("version", made)
        self.assertEqual(header_of(self.rescue(zeroed(FULL, 0, 5))), header_of(FULL))

    def test_one_changed_digit_of_the_header_is_put_back(self):
        for content in [FULL, TOWN]:
            places = [b'keepsake":', b'"version":', b'"time":"', b'"time":"202', b'"checksum":"']
            for at in [content.index(place) + len(place) for place in places] + [content.index(b"\n") - 3]:
                with self.subTest(start=content[:at]):
                    digit = b"5" if content[at:at + 1] == b"4" else b"4"
                    self.assertEqual(self.rescue(content[:at] + digit + content[at + 1:]), content)
                    self.assertIn("one digit of the header had changed", self.report)

    def test_a_lost_start(self):
        broken = zeroed(FULL, 0, FULL.index(b": 7"))
        self.refuses("--data-version", "rescue", "-", "-", stdin=broken)
        self.assertEqual(self.data_of(self.rescue(broken, "--data-version", "2")), {"seed": 18446744073709551557})
        self.assertIn("written as a save", self.report)
        self.assertEqual(self.data_of(self.rescue(broken, "--data-version", "2", "--to", "json")),
                         {"$version": 2, "seed": 18446744073709551557})

    def test_the_version_of_a_plain_file(self):
        plain = b'{\n  "$version": 12,\n  "gold": 7,\n  "seed": 1\n}'
        self.assertEqual(self.rescue(plain[:-2]), b'{\n  "$version": 12,\n  "gold": 7\n}')
        self.assertNotIn("--data-version", self.report)
        for start in [2, 7, plain.index(b"2")]:
            self.refuses("--data-version", "rescue", "-", "-", stdin=zeroed(plain, start, 3))
            self.assertEqual(self.data_of(self.rescue(zeroed(plain, start, 3), "--data-version", "12"))["$version"], 12)
        self.refuses("--data-version", "rescue", "-", "-", stdin=zeroed(b'{"rev":2,"gold":7}', 7, 1))
        self.rescue(b'{"gold":7,"vers')
        self.assertIn("it now loads as version 1", self.report)

    def test_a_file_that_an_editor_saved_again(self):
        cut = FULL[:-9]
        for content in [b"\xef\xbb\xbf" + cut, cut.replace(b"\n", b"\r\n"), cut + b"\n", cut + b"\r\n", b"\n " + cut]:
            self.assertEqual(self.rescue(content), self.rescue(cut))

    def test_zeros_in_a_binary_save(self):
        original = leaves(self.data_of(TOWN))
        doors = TOWN.index(b"\x0a\x00\xf6\xff\x01")
        kept = self.kept_of(zeroed(TOWN, doors, 512), original)
        self.assertTrue(all(path.startswith("/doors/") for path in original.keys() - kept.keys()))
        self.assertIn("/doors/179/x", kept)
        self.assertIn(f"the zeros at bytes {doors - 1} to {doors + 511} are taken for the damage", self.report)

        self.assertIn("--block 0 keeps each value in its place", self.report)
        self.assertEqual(leaves(self.data_of(self.rescue(zeroed(TOWN, doors, 512), "--block", "0"))).keys(), original.keys())

        changed = TOWN[:doors] + b"\x0b" + TOWN[doors + 1:]
        self.refuses("any value may be wrong", "rescue", "-", "-", stdin=changed, code=1)
        self.assertEqual(self.data_of(self.rescue(changed, "--block", "0"))["doors"][9]["x"], 11)
        self.assertIn("/hero", self.kept_of(zeroed(TOWN, doors, 5), original, "--block", "4"))

        # In a file that is cut short, zeros are the damage only at its end, or with the edges of a sector.
        sector = -(-doors // 512) * 512
        for broken in [zeroed(TOWN, sector, 512)[:-9], TOWN[:doors] + bytes(20)]:
            self.assertIn("/doors/8/x", self.kept_of(broken, original))
        self.assertEqual(self.data_of(self.rescue(zeroed(TOWN, doors, 600)[:-9]))["doors"][9]["x"], 0)
        self.assertIn("which --block 512 would leave out", self.report)

    def test_a_short_last_sector_is_suspected(self):
        line_end = TOWN.index(b"\n")
        # Spaces in the header move the body, so that its last 3 bytes are a sector of their own.
        moved = TOWN[:line_end] + b" " * ((3 - len(TOWN)) % 512) + TOWN[line_end:]
        for words in [[], ["--block", "512"]]:
            kept = self.kept_of(zeroed(moved, len(moved) - 3, 3), leaves(self.data_of(TOWN)), *words)
            self.assertEqual(leaves(self.data_of(TOWN)).keys() - kept.keys(), {"/gold"})

    def test_real_zeros_do_not_hide_the_one_lost_sector_of_a_cut_file(self):
        sector = -(-TOWN.index(b"\x0a\x00\xf6\xff\x01") // 512) * 512
        self.kept_of(zeroed(TOWN, sector - 30, 512 + 60)[:-40] + bytes(20), leaves(self.data_of(TOWN)))

    def test_a_lost_sector_spares_a_binary_save_its_real_zeros(self):
        doors = TOWN.index(b"\x0a\x00\xf6\xff\x01")
        sparse = zeroed(TOWN, doors, 560)
        original = leaves(self.data_of(self.rescue(sparse, "--block", "0")))
        broken = zeroed(sparse, TOWN.index(b"flag30") // 512 * 512, 512)
        self.assertEqual(self.kept_of(broken, original)["/doors/20/x"], 0)
        self.assertIn("which --block 512 would leave out", self.report)

    def test_a_binary_save_that_was_edited_is_rescued_as_its_json(self):
        content = self.run_tool("set", "-", "/gold", "5", stdin=TOWN)
        kept = self.kept_of(zeroed(content, 1024, 512), leaves(self.data_of(content)))
        self.assertEqual((kept["/units/0/name"], kept["/flags/flag9"], kept["/gold"]), ("unit1", 9, 5))

    @unittest.skipUnless(CODECS, "no codecs")
    def test_compressed(self):
        seeded = random.Random(15)
        data = {"lines": [seeded.randbytes(500).hex() for _ in range(400)]}
        content = self.run_tool("convert", "-", "-", "--to", "save", "--compress", stdin=json.dumps(data).encode())
        for broken in [content[:-9], zeroed(content, len(content) - 900, 512), zeroed(content, len(content) - 900, 20)]:
            self.assertGreaterEqual(len(self.kept_of(broken, leaves(data))), 3 * 128 * 1024 // 1004)
        self.assertEqual(header_of(self.rescue(content[:-9]))["codecs"], ["zstd"])
        self.refuses("the first of them", "rescue", "-", "-", stdin=content[:9000], code=1)

    @unittest.skipUnless(CODECS, "no codecs")
    def test_encrypted(self):
        content = (FIXTURES / "zstd_encrypted.sav").read_bytes()
        self.refuses("KEEPSAKE_KEY", "rescue", "-", "-", stdin=content)
        for key in ["", KEY]:
            self.refuses("it is encrypted", "rescue", "-", "-", stdin=content[:-1], code=1, key=key)
        good = self.rescue(zeroed(content, content.index(b"checksum"), 12), key=KEY)
        self.assertEqual(header_of(good), header_of(content))
        self.assertEqual(self.data_of(good, key=KEY), self.data_of(content, key=KEY))

    def test_what_is_not_for_rescue(self):
        for cause, content in [("UTF-16", '{"a":1}'.encode("utf-16")), ("UTF-16", '{"a":1}'.encode("utf-16-le")),
                               ("later keepsake", FULL.replace(b":1,", b":9,", 1).replace(b": 7", b": 8")), ("nest more than", b"[1," * 50000),
                               (".pc file", "".join(chr(ord(c) ^ 129) for c in '{"a":1}\n{"b":1,"c').encode()),
                               ('"lz4"', FULL.replace(b',"size"', b',"codecs":["lz4"],"size"'))]:
            self.refuses(cause, "rescue", "-", "-", stdin=content)

    def test_the_input_is_never_touched(self):
        names = ["1.sav", "2.sav.ks-tmp", "3.sav.kept", "3.sav"]
        for name in names:
            self.file(name, FULL[:-5])
        pairs = [("1.sav", "1.sav"), ("1.sav", "./1.sav.bak"), ("2.sav.ks-tmp", "2.sav"), ("3.sav.kept", "3.sav")]
        if os.name == "posix":
            os.link(self.folder / "1.sav", self.folder / "hard")
            for link, target in [("soft", "1.sav"), ("dangling", "1.sav.bak"), ("here", ".")]:
                os.symlink(target, self.folder / link)
            pairs += [("1.sav", "hard"), ("1.sav", "soft"), ("soft", "1.sav"), ("soft", "1.sav.bak"), ("soft", "soft.bak"),
                      ("1.sav", "dangling"), ("1.sav", "here/1.sav.bak")]
        before = sorted(self.folder.iterdir())
        for pair in pairs:
            self.refuses("give another name", "rescue", *pair, "--force")
        self.refuses("--force", "rescue", "1.sav", "3.sav")
        self.assertEqual(sorted(self.folder.iterdir()), before)
        self.file("4.sav", FULL)
        self.run_tool("rescue", self.file("4.sav.bak", FULL[:-5]), "4.sav", "--force")
        self.assertEqual({(self.folder / name).read_bytes() for name in names + ["4.sav.bak"]}, {FULL[:-5]})

    def test_no_escape_reaches_the_terminal(self):
        self.file("a\x9b", '{"\x9b2J\\u001b":{"\x7f":1,"\x9b":"\x1b[2J'.encode())
        self.assertNotRegex(self.run_tool("rescue", "a\x9b", "b\x9b").decode() + self.errors, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")


if __name__ == "__main__":
    unittest.main()
