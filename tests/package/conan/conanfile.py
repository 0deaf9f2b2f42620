from pathlib import Path

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMake, cmake_layout


class Game(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps", "CMakeToolchain"

    def requirements(self):
        self.requires(self.tested_reference_str)

    def layout(self):
        cmake_layout(self)

    def build(self):
        options = self.dependencies["keepsake"].options
        cmake = CMake(self)
        cmake.configure({"OPT_INS": ";".join(name for name in ("zstd", "sodium", "sqlite") if options.get_safe(f"with_{name}"))})
        cmake.build()

    def test(self):
        if can_run(self):
            for program in ("header_only_game", "compiled_game", "opt_ins"):
                self.run(f'"{Path(self.build_folder, self.cpp.build.bindir, program)}"', env="conanrun")
