"""Every command on a world."""
import contextlib
import os
import random
import re
import sqlite3
import subprocess
import unittest

from tool import CODECS, KEY, ToolTest

GAME = os.environ.get("WORLD_GAME")
PAGE = 4096


@unittest.skipIf(GAME, "savetool has SQLite")
class WithoutSqlite(ToolTest):
    def test_each_command_says_how_to_get_it(self):
        self.file("w.db", b"SQLite format 3".ljust(68, b"\0") + b"KSWD")
        for words in ["show w.db", "list w.db", "verify w.db", "get w.db", "set w.db /a 1 --part a", "restore w.db",
                      "remove w.db --part a", "rescue w.db new.db"]:
            self.refuses("-DKEEPSAKE_WITH_SQLITE=ON", *words.split())
        self.assertRegex(self.run_tool("list", ".").decode(), r"w.db +world")


@unittest.skipUnless(GAME, "savetool has no SQLite")
class WorldTest(ToolTest):
    def play(self, *commands, name="w.db", key=None):
        """Each command is a word, a key and two numbers."""
        done = subprocess.run([GAME, name] + [key] * bool(key), input="\n".join(commands).encode(), cwd=self.folder,
                              capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return [int(line) for line in done.stdout.split()]

    def turns(self, *keys, **options):
        return self.play(*(f"get {key} 0 0" for key in keys), **options)

    def two_commits(self, size=0, **options):
        self.play(f"put a 1 {size}", f"put b 1 {size}", "commit Ada 1 0", f"put a 2 {size}", "commit Ada 2 0", **options)

    def out(self, words, **options):
        return self.run_tool(*words.split(), **options).decode()

    def table(self, words, **options):
        return [line.split() for line in self.out(words, **options).splitlines()[1:]]

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if not path.name.startswith(".")}

    def sql(self, statement):
        with contextlib.closing(sqlite3.connect(self.folder / "w.db", isolation_level=None)) as db:
            return db.execute(statement).fetchall()

    def spoil(self, key, turn):
        whole = self.files()["w.db"]
        self.assertIn(f"<{key} {turn}>".encode(), whole)
        self.file("w.db", whole.replace(f"<{key} {turn}>".encode(), f"[{key} {turn}>".encode()))

    def wipe_page(self, number):
        whole = self.files()["w.db"]
        self.file("w.db", whole[:(number - 1) * PAGE] + bytes(PAGE) + whole[number * PAGE:])


class Reading(WorldTest):
    def test_list(self):
        self.two_commits()
        self.assertEqual(self.table("list w.db"), [["a", "world+binary", "ok", "1", "1970-01-01T02:00:00Z", "0"],
                                                   ["b", "world+binary", "ok", "1", "1970-01-01T01:00:00Z", "0"]])
        self.assertEqual([row[0] for row in self.table("list w.db b")], ["b"])
        present, backup = self.table("list w.db --part a")
        self.assertEqual((present[1], backup[1]), ("present", "backup"))
        self.assertEqual(self.out(f"get w.db /turn --part a --state {backup[0]}"), "1\n")
        self.assertIn("~ /turn", self.out(f"diff w.db w.db --part a --state {backup[0]}", code=1))

    def test_any_key_is_printed_so_that_it_can_be_given_back(self):
        self.play('put "" 1 0', 'put "\0\x1b[2J\x9b\n" 2 0', r'put "\"q\"" 3 0', "put \xe9/[1] 4 0", "commit Ada 1 0")
        keys = [row[0] for row in self.table("list w.db")]
        self.assertTrue(all(key.isprintable() for key in keys), keys)
        self.assertEqual([self.out(f"get w.db /turn --part {key}") for key in keys], ["1\n", "2\n", "3\n", "4\n"])
        self.assertEqual(self.run_tool("get", "w.db", "/turn", "--part", ""), b"1\n")

    def test_show_convert_and_structs(self):
        self.two_commits()
        self.assertEqual(self.out("show w.db"), "container: world\ntime: 1970-01-01T02:00:00Z\nmetadata: name = Ada\n")
        self.assertIn('part: b\nversion: 1\ntime: 1970-01-01T01:00:00Z\n{\n  "turn": 1', self.out("show w.db --part b"))
        self.assertIn("int turn", self.out("structs w.db --part a"))
        self.out("convert w.db a.sav --part a")
        self.out("diff a.sav w.db --part a")
        self.out("diff a.sav w.db --part b", code=1)

    def test_mistakes_change_and_create_nothing(self):
        self.two_commits()
        self.file("a.json", b"{}")
        before = self.files()
        for words in ["show x.db", "list x.db", "set x.db /turn 1", "remove x.db", "restore x.db"]:
            self.refuses("no such world", *words.split(), "--part", "a")
        for words in ["get w.db", "set w.db /turn 1", "remove w.db", "restore w.db", "convert w.db b.json"]:
            self.refuses("--part", *words.split())
        self.refuses("no such part", "set", "w.db", "/turn", "1", "--part", "c")
        self.refuses("no such part", "remove", "w.db", "--part", "c", code=1)
        self.run_tool("remove", "w.db", "", "--part", "a", code=2)
        self.refuses("no state", "restore", "w.db", "--part", "a", "--state", "12")
        self.refuses("no earlier state", "restore", "w.db", "--part", "b")
        self.refuses("not a world", "set", "a.json", "/a", "1", "--add", "--part", "a")
        self.refuses("a save cannot replace", "convert", "a.json", "w.db", "--to", "json", "--force")
        self.refuses("only be read from a file", "show", "-", stdin=before["w.db"])
        self.assertEqual(self.files(), before)

    def test_the_log_of_a_crash_is_read_and_left_alone(self):
        self.play("put a 1 0", "commit Ada 1 0", "crash now 0 0")
        before = self.files()
        self.assertEqual([row[:3] for row in self.table("list .")],
                         [["w.db", "world", "opens"], ["w.db-shm", "world's", "log"], ["w.db-wal", "world's", "log"]])
        self.assertEqual(self.out("get w.db /turn --part a"), "1\n")
        for words in ["show w.db", "list w.db", "verify w.db w.db-shm w.db-wal", "rescue w.db new.db"]:
            self.out(words)
        self.refuses("world's log", "rescue", "w.db", "w.db-wal", "--force")
        self.assertEqual([self.files()[name] == before[name] for name in ["w.db", "w.db-wal"]], [True, True])
        self.assertEqual(self.turns("a", name="new.db"), [1])

    def test_verify(self):
        self.two_commits()
        self.assertEqual(self.out("verify w.db"), "w.db: ok, 2 parts\n")
        self.spoil("a", 1)
        self.out("verify w.db")
        self.assertIn("in its backup", self.errors)
        self.spoil("b", 1)
        self.assertEqual(self.out("verify w.db", code=1), "w.db: damaged, 1 of 2 parts\n")
        self.assertIn('part "b"', self.errors)
        self.assertEqual([row[2] for row in self.table("list w.db")], ["ok", "damaged"])

    def test_verify_checks_the_file_too(self):
        self.play("put a 1 20000", "commit Ada 1 0")
        self.out("remove w.db --part a")
        self.wipe_page(int.from_bytes(self.files()["w.db"][32:36], "big"))  # The list of free pages.
        self.refuses("savetool rescue", "verify", "w.db", code=1)


class Editing(WorldTest):
    def test_an_edit_leaves_a_backup_that_restore_swaps(self):
        self.two_commits()
        self.out("set w.db /turn 7 --part a")
        self.assertEqual(self.turns("a", "b"), [7, 1])
        self.assertIn("T02:00:00Z\nmetadata: name = Ada", self.out("show w.db"))
        for turn in [2, 7]:
            self.out("restore w.db --part a")
            self.assertEqual(self.turns("a"), [turn])
        self.assertEqual([row[1] for row in self.table("list w.db --part a")], ["present", "backup"])
        self.out("remove w.db /turn --part a")
        self.out("remove w.db --part b")
        self.assertEqual(self.turns("a", "b"), [0, -1])
        self.assertEqual(list(self.files()), ["w.db"])

    def test_an_edit_keeps_the_version_and_the_revision(self):
        self.play("versioned a 5 3", "commit Ada 1 0")
        self.out("set w.db /turn 7 --part a")
        self.assertEqual(self.sql("SELECT version, revision FROM states WHERE key = 'a'"), [(5, 3), (5, 3)])

    def test_restore_keeps_what_it_replaces(self):
        self.two_commits()
        self.spoil("a", 2)
        self.refuses("checksum", "set", "w.db", "/turn", "1", "--part", "a")
        self.out("restore w.db --part a")
        self.out("verify w.db")
        self.assertEqual(self.turns("a"), [1])
        self.play("put a 3 0", "commit Ada 3 0", "put a 4 0", "commit Ada 4 0")
        damaged, good = [row for row in self.table("list w.db --part a") if row[1] == "kept"]
        self.refuses("checksum", "restore", "w.db", "--part", "a", "--state", damaged[0])
        self.out(f"restore w.db --part a --state {good[0]}")
        self.assertEqual(self.turns("a"), [1])
        self.assertEqual(self.table("list w.db a")[0][-1], "4")

    @unittest.skipUnless(CODECS, "needs zstd and libsodium")
    def test_an_encrypted_part_stays_so(self):
        self.two_commits(key=KEY)
        self.assertIn("2 by checksum alone", self.out("verify w.db"))
        self.assertIn("wrong key", self.out("verify w.db", key="other", code=1))
        self.refuses("needs its key", "set", "w.db", "/turn", "7", "--part", "a")
        self.out("set w.db /turn 7 --part a", key=KEY)
        self.assertEqual(self.table("list w.db a")[0][1:3], ["world+binary+zstd+xchacha20poly1305", "locked"])
        self.assertNotIn(b"<a 2>", self.files()["w.db"])
        self.assertEqual(self.turns("a", key=KEY), [7])
        self.out("restore w.db --part a")
        self.out("rescue w.db new.db")
        self.assertEqual(self.turns("a", "b", name="new.db", key=KEY), [2, 1])
        self.sql("UPDATE states SET data = zeroblob(length(data)) WHERE key = 'b'")
        self.out("verify w.db", code=1)


class Rescuing(WorldTest):
    def test_a_whole_world_loses_nothing(self):
        self.two_commits()
        self.assertEqual(self.out("rescue w.db new.db"), "new.db: written, with 2 parts\n  nothing is lost\n")
        self.assertEqual(self.out("show new.db"), self.out("show w.db"))
        self.assertEqual(len(self.table("list new.db --part a")), 2)
        self.refuses("--force", "rescue", "w.db", "new.db")
        self.refuses("to a file", "rescue", "w.db", "-")
        self.out("rescue w.db new.db --force")
        self.assertEqual(sorted(self.files()), ["new.db", "new.db.kept", "w.db"])

    def test_each_loss_is_listed(self):
        self.two_commits()
        self.spoil("a", 2)
        self.spoil("b", 1)
        self.assertEqual(self.out("rescue w.db new.db").splitlines()[1:],
                         ['  part "a": its last state is lost, so it is back at its state of 1970-01-01T01:00:00Z',
                          '  part "b": it is lost'])
        self.assertEqual(self.turns("a", "b", name="new.db"), [1, -1])

    def test_a_lost_schema_is_listed(self):
        self.two_commits()
        self.sql("DELETE FROM schemas")
        self.assertIn('"a": its schema is lost', self.out("rescue w.db new.db"))
        self.assertEqual(self.turns("a", name="new.db"), [2])

    def test_a_lost_list_of_parts_costs_nothing(self):
        self.two_commits()
        self.wipe_page(self.sql("SELECT rootpage FROM sqlite_master WHERE name = 'parts'")[0][0])
        self.refuses("savetool rescue", "list", "w.db")
        self.assertIn("nothing is lost", self.out("rescue w.db new.db"))
        self.play("put b 3 0", "commit Ada 3 0", name="new.db")
        self.assertEqual(self.turns("a", "b", name="new.db"), [2, 3])

    def test_nothing_is_written_of_a_world_with_no_first_page(self):
        self.two_commits()
        for size in [50, 2000, PAGE]:
            self.file("cut.db", self.files()["w.db"][:size])
            self.refuses("nothing is rescued", "rescue", "cut.db", "new.db", code=1)
        self.assertEqual(sorted(self.files()), ["cut.db", "w.db"])

    def test_no_damage_passes_an_old_state_off_as_the_last(self):
        dice = random.Random(1)
        keys = [f"chunk/{i}" for i in range(400)]
        self.play(*(f"put {key} 1 {dice.choice([9, 200, 200, 5000])}" for key in keys), "commit Ada 1 0")
        self.sql("UPDATE states SET checksum = 1 WHERE id % 9 = 0")  # These are kept.
        self.play(*(f"put {key} 2 {dice.choice([9, 200])}" for key in keys), "commit Ada 2 0")
        whole = self.files()["w.db"]
        cuts = [whole[:size] for size in [len(whole) - 100, len(whole) - PAGE, len(whole) * 9 // 10, len(whole) * 3 // 4]]
        tree_pages = [at for at in range(4 * PAGE, len(whole), PAGE) if whole[at] in (10, 13)]
        holes = [whole[:at] + bytes(PAGE) + whole[at + PAGE:] for at in dice.sample(tree_pages, 12)]
        for number, damaged in enumerate(cuts + holes):
            with self.subTest(number=number):
                self.file("bad.db", damaged)
                self.run_tool("verify", "bad.db", code=1)
                report = self.out(f"rescue bad.db {number}.db")
                self.assertTrue(self.files()["bad.db"] == damaged)
                self.out(f"verify {number}.db")
                listed = set(re.findall(r'^  part "(chunk/\d+)": (?!only an earlier)', report, re.M))
                turns = self.turns(*keys, name=f"{number}.db")
                for key, turn in zip(keys, turns):
                    if turn != 2 and key not in listed:
                        self.assertEqual(turn, -1, key)
                        self.assertIn("along with their keys", report)
                self.assertGreater(turns.count(2) if damaged in holes else 400 - turns.count(-1), 300)


if __name__ == "__main__":
    unittest.main()
