"""Every command but `rescue`."""
import json
import os
import unittest

from tool import CODECS, CORPUS, FIXTURES, HERE, KEY, ToolTest

ROOM = '{"roomName":"Study","sign":"%s"}\r\n{"items":[1.50,"\xe9"]}\n'
AWKWARD = b'\xef\xbb\xbf{\r\n\t"gold" : 1.50, // rich\r\n\t"a/b":{"~":[1E3,"\\u0041",NaN,]},\r\n\t"gold": 2\r\n}\r\n'


def masked(text):
    return "".join(chr(ord(c) ^ 129) for c in text).encode()


class Commands(ToolTest):
    def test_usage(self):
        self.assertIn(b"structs", self.run_tool("--help"))
        self.assertIn(b"--add", self.run_tool("set", "--help"))
        self.refuses("restore")
        self.refuses("FILE is required", "show")

    def test_show(self):
        shown = self.run_tool("show", FIXTURES / "full_header.sav").decode()
        self.assertIn("version: 2\ntime: 2026-10-12T21:40:00Z\nmetadata: playtime = 01:22\n", shown)
        self.assertEqual(self.run_tool("show", "-", "--depth", "1", stdin=b'{"a":[1,2],"b":{ },"c":1.50}'),
                         b'container: json\n{\n  "a": [2 elements],\n  "b": {},\n  "c": 1.50\n}\n')

    def test_get_is_exact(self):
        path = self.file("a.json", AWKWARD)
        self.assertEqual(self.run_tool("get", path, "/gold"), b"2\n")
        self.assertEqual(self.run_tool("get", path, "/a~1b/~0"), b'[1E3,"\\u0041",NaN,]\n')
        self.assertEqual(self.run_tool("get", path, "/a~1b/~0/0"), b"1E3\n")
        self.assertEqual(self.run_tool("get", path, "/a~1b/~0/1"), b'"\\u0041"\n')
        self.assertEqual(self.run_tool("get", path, "/a~1b/~0/1", "--raw"), b"A\n")
        self.refuses('no such key; the object has "gold"', "get", path, "/glod", code=1)
        self.refuses("the list has 3", "get", path, "/a~1b/~0/01", code=1)
        self.refuses("JSON Pointer", "get", path, "gold")

    def test_padding_is_ignored_as_a_store_ignores_it(self):
        for padding in [bytes(40), b"\r\n\x1a", b"\xff" * 9]:
            self.assertEqual(self.run_tool("get", "-", "/0", stdin=b"[7]" + padding), b"7\n")
        self.run_tool("verify", "-", stdin=b"7\0", code=1)

    def test_set_changes_no_other_byte(self):
        path = self.file("a.json", AWKWARD)
        self.run_tool("set", path, "/gold", "-7")
        self.assertEqual(path.read_bytes(), AWKWARD.replace(b": 2", b": -7"))
        self.assertEqual((self.folder / "a.json.bak").read_bytes(), AWKWARD)
        for value in ["[[1122]]", "[[]]", "[1,2]", "{}"]:
            self.assertEqual(self.run_tool("set", "-", "/0", value, stdin=b"[0]"), f"[{value}]".encode())
        self.assertEqual(self.run_tool("set", "-", "/0", 'a"b', "--string", stdin=b"[0]"), b'["a\\"b"]')

    def test_a_string_keeps_its_bytes(self):
        self.assertEqual(self.run_tool("get", "-", "/0", "--raw", stdin=rb'["Ren\udce9"]'), b"Ren\xe9\n")
        if os.name == "posix":
            self.assertEqual(self.run_tool("set", "-", "/0", os.fsdecode(b"Ren\xe9"), "--string", stdin=b"[0]"),
                             rb'["Ren\udce9"]')

    def test_set_adds_only_when_told(self):
        path = self.file("a.json", b'{\r\n  "a": []\r\n}')
        self.refuses("--add", "set", path, "/b", "1", code=1)
        self.refuses("--string", "set", path, "/a", "Ada")
        self.refuses("nest more than", "set", path, "/a", "[" * 256 + "]" * 256)
        self.run_tool("set", path, "/b", "-", "--add", stdin=b"true\n")
        self.run_tool("set", path, "/a/-", "1", "--add")
        self.run_tool("set", path, "/a/-", "2", "--add")
        self.assertEqual(path.read_bytes(), b'{\r\n  "a": [1,2],\r\n  "b": true\r\n}')

    def test_remove(self):
        for text, pointer, left in [
                ("[1, 2, 3]", "/0", "[2, 3]"), ("[1, 2, 3]", "/1", "[1, 3]"), ("[1, 2, 3]", "/2", "[1, 2]"),
                ("[[7]]", "/0/0", "[[]]"), ("[1,2,]", "/1", "[1,]"), ("[1,]", "/0", "[]"),
                ('{\r\n  "a": 1,\r\n  "b/": 2\r\n}', "/b~1", '{\r\n  "a": 1\r\n}'),
                ('{"a":1,"b":2,"a":3,"\\u0061":4}', "/a", '{"b":2}'), ('{"":1,7:2}', "/", "{7:2}"),
                ("[1, // one\n 2]", "/1", "[1 // one\n ]"), ("[1, // one\n 2]", "/0", "[// one\n 2]"),
                ("[/* , */ 1 /* , */ ]", "/0", "[/* , */ /* , */ ]"), ("[1,2 // two\n]", "/1", "[1 // two\n]")]:
            self.assertEqual(self.run_tool("remove", "-", pointer, stdin=text.encode()).decode(), left)
        path = self.file("a.json", b'{"a":[1]}')
        self.refuses("no such key", "remove", path, "/b", code=1)
        self.refuses("the list has 1", "remove", path, "/a/1", code=1)
        self.refuses("the whole", "remove", path, "")
        self.refuses("--force", "remove", self.file("room.pc", masked(ROOM % "me")), "/body/items/0")
        self.assertEqual(sorted(file.name for file in self.folder.iterdir()), ["a.json", "room.pc"])

    def test_remove_keeps_a_save_whole(self):
        for format in ["format1", "format3"]:
            original = FIXTURES.parent / format / "full_header.sav"
            path = self.file(format, original.read_bytes())
            self.run_tool("remove", path, "/gold")
            self.run_tool("verify", path)
            self.assertEqual(path.read_bytes().split(b',"size"')[0], original.read_bytes().split(b',"size"')[0])
            self.assertEqual(self.run_tool("diff", original, path, code=1), b"- /gold: 7\n")

    def test_no_edit_replaces_a_backup(self):
        stored = (FIXTURES / "full_header.sav").read_bytes()
        for name, content, pointer in [("1.sav", stored, "/gold"), ("a.json", b'{"gold":7}', "/gold"),
                                       ("2.sav", (FIXTURES.parent / "format2" / "full_header.sav").read_bytes(), "/gold"),
                                       ("a.pc", masked(ROOM % ""), "/header/roomName")]:
            path, backup = self.file(name, content), self.file(name + ".bak", content[:-1])
            source = self.file("source", content)
            for words in [("set", path, pointer, "8"), ("set", path, pointer, "9"), ("remove", path, pointer),
                          ("convert", source, path, "--force"), ("set", path, pointer, "1"),
                          ("rescue", source, path, "--force")]:
                before = path.read_bytes()
                self.run_tool(*words)
                self.assertEqual(backup.read_bytes(), content[:-1])
                self.assertEqual((self.folder / self.errors.split("kept as ")[1].strip()).read_bytes(), before)
            self.assertIn(content, [kept.read_bytes() for kept in self.folder.glob(name + ".kept*")])

    def test_comments_and_bare_keys_stay(self):
        text = b'/* [ */ { // "\n\t/* a */ 7 /* : */ : [ /* ] */ ], -12: [1, /* , */ ],\n} // }'
        self.assertEqual(self.run_tool("get", "-", "/-12/0", stdin=text), b"1\n")
        self.assertEqual(self.run_tool("show", "-", stdin=text), b'container: json\n{\n  7: [],\n  -12: [\n    1\n  ]\n}\n')
        self.assertEqual(self.run_tool("set", "-", "/7/-", "2", "--add", stdin=text), text.replace(b": [ /", b": [2 /"))
        self.assertEqual(self.run_tool("set", "-", "/b", "2", "--add", stdin=text), text.replace(b"],\n", b'],\n\t"b": 2,\n'))
        self.assertEqual(self.run_tool("diff", "-", self.file("b", b'{"7":[],"-12":[1]}'), stdin=text), b"")
        self.assertIn(b"the bare key 7", self.run_tool("verify", "-", stdin=b"{7:2}"))

    def test_a_fault_in_a_pc_file_is_shown_unmasked(self):
        line = '{"a\xe9\u0416\u20ac\U0001f600" 2}'
        self.refuses(f"\n  {line}\n{' ' * 11}^\n", "show", "-", stdin=masked("{}\n" + line))

    def test_only_public_api_is_used(self):
        """But for a world's rows, which no public call gives."""
        folder = HERE.parents[1] / "tools" / "savetool"
        sources = [path for path in folder.glob("*.?pp") if not path.name.startswith("world_")]
        self.assertTrue(sources)
        for path in sources:
            self.assertNotRegex(path.read_text("utf-8"), r"detail::|::detail|/detail/", path.name)

    def test_set_keeps_the_header_and_renews_the_checksum(self):
        names = ["full_header.sav"] + (["zstd_encrypted.sav"] if CODECS else [])
        for name in names:
            path = self.file(name, (FIXTURES / name).read_bytes())
            before = json.loads(path.read_bytes().split(b"\n")[0])
            self.run_tool("set", path, "/cheat", "true", "--add", key=KEY)
            after = json.loads(path.read_bytes().split(b"\n")[0])
            self.assertEqual({key for key in before if before[key] != after[key]}, {"size", "checksum"})
            self.run_tool("verify", path, key=KEY)
            self.assertEqual(self.run_tool("diff", FIXTURES / name, path, code=1, key=KEY), b"+ /cheat: true\n")

    def test_every_command_takes_a_binary_save(self):
        for name in ["full_header.sav"] + (["zstd_encrypted.sav"] if CODECS else []):
            original = (FIXTURES.parent / "format2" / name).read_bytes()
            path = self.file(name, original)
            self.assertIn(b"container: save+binary", self.run_tool("show", path, key=KEY))
            self.assertRegex(self.run_tool("list", ".", key=KEY), name.encode() + rb" +save\+binary\S* +ok")
            self.run_tool("verify", path, key=KEY)
            self.assertEqual(self.run_tool("get", path, "/seed", key=KEY), b"18446744073709551557\n")
            self.assertEqual(self.run_tool("diff", "-", path, key=KEY, stdin=b'{"gold":7,"seed":1}', code=1),
                             b"~ /seed: 1 -> 18446744073709551557\n")
            self.assertIn(b"uint64_t seed", self.run_tool("structs", path, key=KEY))
            self.assertEqual(json.loads(self.run_tool("convert", path, "-", "--to", "json", key=KEY)),
                             {"$version": 2, "gold": 7, "seed": 18446744073709551557})
            self.assertTrue(self.run_tool("convert", path, "-", "--to", "save", key=KEY).startswith(b'{"$keepsake":1,'))
            self.run_tool("set", path, "/gold", "8", key=KEY)
            self.assertTrue(path.read_bytes().startswith(b'{"$keepsake":3,"version":2,'))
            self.assertEqual(self.run_tool("get", path, "/gold", key=KEY), b"8\n")
            path.write_bytes(path.read_bytes()[:-1])
            self.assertIn(b"cut short", self.run_tool("verify", path, code=1, key=KEY) + self.errors.encode())
            self.run_tool("restore", path, key=KEY)
            self.assertEqual(path.read_bytes(), original)

    def test_pc(self):
        path = self.file("room.pc", masked(ROOM % ""))
        self.assertEqual(self.run_tool("get", path, "/body/items/1").decode(), '"\xe9"\n')
        self.run_tool("set", path, "/header/sign", '"me"')
        self.assertEqual(path.read_bytes(), masked(ROOM % "me"))
        self.refuses("--force", "set", path, "/body/items/0", "2")
        self.run_tool("restore", path)
        self.assertEqual(path.read_bytes(), masked(ROOM % ""))
        self.assertEqual((self.folder / "room.pc.bak").read_bytes(), masked(ROOM % "me"))

    @unittest.skipUnless(CORPUS.is_dir(), "no corpus")
    def test_corpus_goes_through_every_container(self):
        for path in [*CORPUS.glob("pc/*.pc"), *CORPUS.glob("unity/*.json")]:
            stored = self.run_tool("convert", path, "-", "--to", "save")
            plain = self.run_tool("convert", "-", "-", "--to", "json", stdin=stored)
            self.assertEqual(self.run_tool("convert", "-", "-", "--to", path.suffix[1:], stdin=plain), path.read_bytes())

    def test_convert_keeps_the_version(self):
        self.run_tool("convert", FIXTURES / "full_header.sav", "a.json")
        self.assertIn("no place for metadata", self.errors)
        self.refuses("--force", "convert", FIXTURES / "minimal.sav", "a.json")
        self.run_tool("convert", "a.json", "a.sav")
        self.assertIn(b"version: 2\n", self.run_tool("show", "a.sav"))
        own = b'{"saveVersion":3}'
        self.refuses("--version-key saveVersion", "convert", "-", "b.sav", stdin=own)
        self.run_tool("convert", "-", "b.sav", "--version-key", "saveVersion", stdin=own)
        self.assertIn(b"version: 3\n", self.run_tool("show", "b.sav"))
        self.assertEqual(self.run_tool("convert", "b.sav", "-", "--to", "json", "--version-key", "saveVersion"), own)
        self.assertNotIn(b"version", self.run_tool("structs", "a.json"))
        self.refuses('"header"', "convert", "a.json", "a.pc")
        self.refuses("--to", "convert", "a.json", "a.bin")

    @unittest.skipUnless(CODECS, "no codecs")
    def test_keys(self):
        self.run_tool("convert", "-", "a.sav", "--compress", "--encrypt", stdin=b'{"gold":7}', key=KEY)
        self.refuses("KEEPSAKE_KEY", "get", "a.sav")
        self.run_tool("convert", "a.sav", "clear.sav", key=KEY)
        self.assertIn("not encrypted", self.errors)
        self.refuses("another key", "get", "a.sav", key="guess")
        self.assertIn(b"by its checksum alone", self.run_tool("verify", "a.sav"))
        key_file = self.file("key", KEY.encode() + b"\r\n")
        self.assertEqual(self.run_tool("get", "a.sav", "/gold", "--key-file", key_file, key="guess"), b"7\n")
        self.run_tool("verify", FIXTURES / "minimal.sav", key=KEY)

    def test_diff(self):
        self.file("a", b'{"hp":1.0,"s":"\\u0041","bag":[1,2,3],"at":{"x":1},"old":0,"big":18446744073709551557}')
        self.file("b", b'{"at":{"x":2},"s":"A","hp":1,"bag":[1,9,2,3],"big":18446744073709551558}')
        self.assertEqual(self.run_tool("diff", "a", "a"), b"")
        self.assertEqual(self.run_tool("diff", "a", "b", code=1).decode().splitlines(),
                         ["+ /bag/1: 9", "~ /at/x: 1 -> 2", "- /old: 0",
                          "~ /big: 18446744073709551557 -> 18446744073709551558"])

    def test_bad_files_name_their_cause(self):
        stored = (FIXTURES / "minimal.sav").read_bytes()
        for cause, content in [("is empty", b""), ("only zeros", bytes(9)), ("not JSON, a keepsake", b"\x89PNG\r\n"),
                               ("cut short", b'{"a":[1,'), ("cut short", stored[:-3]), ("cut short", stored[:20]),
                               ("cut short", masked(ROOM % "")[:-9]), ("UTF-16", "{}".encode("utf-16")),
                               ("nest more than", b"[" * 50000 + b"]" * 50000)]:
            self.refuses(cause, "show", self.file("bad", content))
            self.refuses(cause, "verify", FIXTURES / "minimal.sav", "bad", code=1)
        self.refuses("absent", "verify", "absent")
        self.refuses("is a folder", "show", ".")
        self.refuses('\n  "b" 2}\n      ^\n', "show", "-", stdin=b'{"a":1,\n"b" 2}')

    @unittest.skipUnless(os.name == "posix", "no named pipes")
    def test_pipes_are_read_and_never_replaced(self):
        self.assertEqual(self.run_tool("get", "/dev/stdin", "/0", stdin=b"[7]"), b"7\n")
        os.mkfifo(self.folder / "pipe.json")
        self.refuses("not a regular file", "convert", "-", "pipe.json", "--force", stdin=b"{}")
        self.assertNotIn(b"pipe", self.run_tool("list", "."))

    @unittest.skipUnless(os.name == "posix", "no links")
    def test_restore_follows_a_link(self):
        real = self.file("real.json", b"[1]")
        (self.folder / "link.json").symlink_to(real)
        self.run_tool("set", "link.json", "/0", "2")
        self.run_tool("restore", "link.json")
        self.assertEqual(real.read_bytes(), b"[1]")

    @unittest.skipUnless(os.name == "posix", "no links")
    def test_a_backup_beside_a_link_is_the_one_that_the_store_made(self):
        real = self.file("real.json", b"[3]")
        self.file("real.json.bak", b"[1]")
        self.file("link.json.bak", b"[2]")
        (self.folder / "link.json").symlink_to(real)
        for content in [b"[2]", b"[3]"]:
            self.run_tool("restore", "link.json")
            self.assertEqual(real.read_bytes(), content)

    @unittest.skipUnless(CODECS, "no codecs")
    def test_a_save_under_another_key_is_set_aside(self):
        for name, words in [("1.sav", ["restore", "1.sav"]), ("2.sav", ["convert", "-", "2.sav", "--encrypt", "--force"])]:
            self.run_tool("convert", "-", name + ".bak", "--to", "save", "--encrypt", stdin=b"[1]", key=KEY)
            self.run_tool("convert", "-", name, "--encrypt", stdin=b"[2]", key="other")
            self.run_tool(*words, stdin=b"[3]", key=KEY)
            self.assertEqual(self.run_tool("get", name + ".kept", "/0", key="other"), b"2\n")

    def test_a_200_mb_save_opens(self):
        line = b'"' + b"x" * 100_000 + b'",'
        path = self.file("large.json", b'{"lines":[' + line * 2000 + b'""],"gold":7}')
        self.assertEqual(self.run_tool("get", path, "/gold"), b"7\n")

    def test_list_and_restore(self):
        self.run_tool("convert", "-", "1.sav", stdin=b'{"gold":7}')
        self.refuses("no backup", "restore", "1.sav")
        self.run_tool("set", "1.sav", "/gold", "8")
        good = (self.folder / "1.sav").read_bytes()
        self.file("2.sav", good.replace(b'"gold":8', b'"gold":9'))
        self.file("1.sav", good[:-2])
        self.file("notes", b"hello")
        rows = [row.split()[:3] for row in self.run_tool("list", ".").decode().splitlines()[1:]]
        self.assertEqual(rows, [["1.sav", "save", "damaged"], ["1.sav.bak", "save", "ok"], ["2.sav", "save", "edited"],
                                ["notes", "-", "foreign"]])
        self.run_tool("verify", "2.sav", code=1)
        self.refuses("savetool restore", "get", "1.sav")
        self.run_tool("restore", "1.sav")
        self.assertEqual(self.run_tool("get", "1.sav", "/gold"), b"7\n")
        self.assertEqual((self.folder / "1.sav.damaged").read_bytes(), good[:-2])
        self.file("1.sav.bak", b"{")
        self.refuses("cut short", "restore", "1.sav")

    def test_restore_sets_a_later_version_aside(self):
        self.file("a.json.bak", b'{"$version":2,"gold":1}')
        self.file("a.json", b'{"$version":3,"gold":2}')
        self.file("a.json.newer", b'{"$version":4,"gold":3}')
        self.run_tool("restore", "a.json")
        for name, gold in [("a.json", b"1\n"), ("a.json.newer", b"2\n"), ("a.json.newer.1", b"3\n")]:
            self.assertEqual(self.run_tool("get", name, "/gold"), gold)

    def test_no_escape_reaches_the_terminal(self):
        text = '{"\x9b2J":"\x9b2J\x7f\\u001b"}'.encode()
        name = "a\x9b2J"
        self.file(name, text)
        self.file("b", b"{}")
        self.file("c", text[:-1] + b"\x1b")
        for code, *words in [(0, "show", name), (0, "list", "."), (0, "verify", name), (1, "diff", name, "b"),
                             (0, "structs", name), (1, "get", name, "/x"), (2, "show", "c"), (2, "\x1b")]:
            printed = self.run_tool(*words, code=code).decode() + self.errors
            self.assertNotRegex(printed, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
        self.assertEqual(self.run_tool("get", name), text + b"\n")

    def test_structs_choose_types_that_lose_nothing(self):
        header = self.run_tool("structs", *sorted(HERE.glob("samples/awkward_*.json"))).decode()
        for member in ["int small_", "std::int64_t wide", "<std::uint64_t> huge", "keepsake::value beyond",
                       "<keepsake::value>> signs", "<float>> single", "<double> precise", "<double>> whole",
                       "<keepsake::value>> mixed", "<std::optional<int>>> maybe", "std::optional<Later> later",
                       "std::map<std::string, ById>> by_id"]:
            self.assertIn(member + "{};", header)
        many = json.dumps({f"item{i}": i for i in range(300)}).encode()
        self.assertIn(b"using Bag = std::map<std::string, int>;", self.run_tool("structs", "-", "--name", "Bag", stdin=many))
        self.refuses("identifier", "structs", "-", "--name", "class", stdin=b"{}")


if __name__ == "__main__":
    unittest.main()
