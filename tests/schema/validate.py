"""Holds the schemas to a real validator: validate.py FORMATS VISUAL_NOVEL RPG_UNITS PC_ROOM SCENE_STATE ENTT_WORLD"""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from jsonschema import Draft202012Validator

FORMATS, VISUAL_NOVEL, RPG_UNITS, PC_ROOM, SCENE_STATE, ENTT_WORLD = sys.argv[1:]
lines = subprocess.check_output([FORMATS, "schemas"]).decode().splitlines()
PRINTED = {name: json.loads(text) for name, text in (line.split(" ", 1) for line in lines)}


def faults(name, document):
    return [fault.message for fault in Draft202012Validator(PRINTED[name + ".schema"]).iter_errors(document)]


def run(*command, typed=""):
    """The text of the files that an example leaves in its folder `saves`."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, input=typed.encode(), stdout=subprocess.DEVNULL, check=True)
        return {path.name: path.read_bytes().decode() for path in Path(folder, "saves").iterdir()}


def body(store_file):
    return json.loads(store_file.split("\n", 1)[1])


class Schemas(unittest.TestCase):
    def judge(self, name, document, **wrong):
        """The document passes, and fails with any one of the wrong values in it."""
        self.assertEqual(faults(name, document), [])
        for key, values in wrong.items():
            for value in values:
                self.assertNotEqual(faults(name, {**document, key: value}), [], f"{name}: {key} = {value!r}")

    def test_each_is_a_schema(self):
        for name, schema in PRINTED.items():
            if name.endswith(".schema"):
                Draft202012Validator.check_schema(schema)

    def test_every_shape_in_every_dialect(self):
        for dialect in ["native", "unity", "newtonsoft"]:
            self.judge(dialect, PRINTED[dialect + ".blank"])
            self.judge(dialect, PRINTED[dialect + ".filled"],
                       level=[256, -1, 1.5, "1", None], seed=[2**64], speed=[1e39, "fast"], grade=["AB", "\u0100", 256],
                       key=["AAAA", "!!!!!!==", [1, 2, 3], [0, 0, 0, 256]], feeling=["glad", 2], resists=["fire|mud", 256],
                       spare=[{"damage": "3"}], doors=[[True], [True] * 3], mark=[[1], ["a", 1], [1, "a", 2]],
                       counts=[{"glad": 1}, [{"key": 2, "value": 1}]], visible=[[{"item": 1}]], stats=[{"keys": []}],
                       quests=[[{"steps": [{"steps": [{"id": 1}]}]}]], switches=["012", "0000"],
                       hand=[{"$type": "axe"}, {"damage": 3}, {"$type": "bow", "damage": 3}],
                       option=[{}, {"int32": 1}, {"bool": True, "string": ""}], misspelt=[1])

    def test_pointers_and_hierarchies_in_every_dialect(self):
        for name in ["linked_native", "linked_unity", "linked_newtonsoft"]:
            self.judge(name, PRINTED[name + ".blank"])
            self.judge(name, {"pad": {"keys": [1], "mask": [] if "unity" in name else ""}})
            self.judge(name, PRINTED[name + ".filled"],
                       capital=[{"$id": 1}, {"$ref": "1"}], home=[{"people": 1}, {"$ref": 1}, {"$ref": "1", "people": 1}],
                       actors=[[{"$type": "Game.Hero", "rage": 1}], [{"hp": 1}], [{"rid": "1"}]], pad=[{"keys": [1, 2, 3]}],
                       cast=[{"int32": "1"}, {}], xp=[{"luck": 1}, [1, 2]], purse=[{"gold": "1"}])
        row = {"rid": 1, "type": {"class": "Hero", "ns": "Game", "asm": ""}, "data": {"mana": 1}}
        table = {"references": {"version": 2, "RefIds": [row]}}
        self.judge("linked_unity", table, references=[{"version": 2, "RefIds": [{**row, "data": {"rage": 1}}]}])
        self.assertNotEqual(faults("linked_native", table), [])

    def test_aliases_and_required_fields(self):
        self.judge("native", {"rank": 2, "feeling": "cross", "hand": {"$type": "blade"}, "speed": "NaN"})
        self.assertNotEqual(faults("native", {}), [])

    def test_visual_novel(self):
        files = run(VISUAL_NOVEL, "--folder", "saves", typed="new\ntake flashlight\nnext\nsave 1\nquit\n")
        self.judge("visual_novel", body(files["0.sav"]), itemVisibility=[{"Locket": True}],
                   effectsSaveData=[{"music": "Polka"}, {"blackoutAlpha": 300}])

    def test_rpg_units(self):
        files = run(RPG_UNITS)
        self.judge("rpg_game", json.loads(files["old.json"]), units=[[{"pools": [{"kind": "HP"}]}]])
        self.judge("rpg_unit", body(files["camp.json"])["saveables"]["player"]["Unit"]["data"], level=[2**31])

    def test_pc_room(self):
        header, rest = "".join(chr(ord(c) ^ 129) for c in run(PC_ROOM)["Workshop.pc"]).split("\n", 1)
        self.judge("pc_header", {**json.loads(header), "modded": 1}, coin=["many"])
        self.judge("pc_body", json.loads(rest), itemData=[[{"pos": [0, 0, 0]}]])

    def test_scene_state(self):
        objects = body(run(SCENE_STATE)["slot1.sav"])["saveables"]
        self.assertEqual(len(objects), 4)
        for components in objects.values():
            self.judge("scene_state", {key.split("#")[0]: entry["data"] for key, entry in components.items()},
                       Brain=[{"follows": 3}], BoxCollider=[{"enabled": 1}])

    def test_entt_world(self):
        pools = body(run(ENTT_WORLD)["voyage.sav"])["saveables"]["world"]["Entities"]["data"]
        for name in ["Name", "Position", "Crew", "Aboard"]:
            self.judge("entt_world", {name: pools[name][0]["data"]}, Crew=[{"members": ["Ines"]}], Aboard=[{"ship": -1}])


unittest.main(argv=sys.argv[:1])
