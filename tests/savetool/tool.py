"""Runs savetool as a user would. The environment gives SAVETOOL, WORLD_GAME, CORPUS, ZSTD and SODIUM."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent / "fixtures" / "format1"
CORPUS = Path(os.environ.get("CORPUS", "absent"))
CODECS = os.environ.get("ZSTD") == "1" and os.environ.get("SODIUM") == "1"
KEY = "fixture key"


class ToolTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def run_tool(self, *words, code=0, stdin=b"", key=""):
        done = subprocess.run([os.environ["SAVETOOL"], *words], input=stdin, capture_output=True, cwd=self.folder,
                              env={**os.environ, "KEEPSAKE_KEY": key})
        self.assertEqual(done.returncode, code, done.stderr)
        self.errors = done.stderr.decode()
        return done.stdout

    def refuses(self, cause, *words, code=2, **options):
        self.run_tool(*words, code=code, **options)
        self.assertIn(cause, self.errors)
