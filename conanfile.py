import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import collect_libs, copy

required_conan_version = ">=2.5"

CORE = ["pfr/[>=2.2 <3]", "simdjson/[>=4.6 <5]", "magic_enum/[>=0.9.7 <1]", "fast_float/[>=8 <9]", "xxhash/[>=0.8.1 <1]"]
OPT_IN = {"zstd": "zstd/[>=1.5 <2]", "sodium": "libsodium/[>=1.0.18 <2]", "sqlite": "sqlite3/[>=3.31 <4]"}


class Keepsake(ConanFile):
    """Packages what `cmake --install` gives. The game's own build compiles keepsake::compiled, with the game's flags."""

    name = "keepsake"
    description = "Plain structs to JSON and back, and game saves that survive"
    license = "MIT"
    topics = ("serialization", "json", "save-games", "gamedev", "header-only")
    settings = "os", "arch", "compiler", "build_type"
    # `conan` takes the dependencies from a remote. The other values are those of KEEPSAKE_DEPENDENCIES, and need none.
    options = {"dependencies": ["auto", "system", "conda", "fetch", "conan"], **{f"with_{name}": [True, False] for name in OPT_IN}}
    default_options = {"dependencies": "auto", **{f"with_{name}": False for name in OPT_IN}}
    exports_sources = "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*"
    test_package_folder = "tests/package/conan"

    @property
    def _from_conan(self):
        return self.options.dependencies == "conan"

    @property
    def _opt_ins(self):
        return [name for name in OPT_IN if self.options.get_safe(f"with_{name}")]

    def set_version(self):
        header = Path(self.recipe_folder, "include/keepsake/version.hpp").read_text("utf-8")
        self.version = ".".join(re.findall(r"^#define KEEPSAKE_VERSION_[A-Z]+ (\d+)", header, re.M))

    def configure(self):
        if self._from_conan:
            self.package_type = "header-library"

    def requirements(self):
        if self._from_conan:
            for reference in CORE + [OPT_IN[name] for name in self._opt_ins]:
                self.requires(reference, transitive_headers=True, transitive_libs=True)

    def package_id(self):
        if self.info.options.dependencies == "conan":
            self.info.settings.clear()
            self.info.requires.clear()

    def layout(self):
        cmake_layout(self, build_folder="build/conan")

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        toolchain.cache_variables["KEEPSAKE_DEPENDENCIES"] = "system" if self._from_conan else str(self.options.dependencies)
        for name in OPT_IN:
            toolchain.cache_variables[f"KEEPSAKE_WITH_{name.upper()}"] = name in self._opt_ins
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        licenses = Path(self.package_folder, "licenses")
        copy(self, "LICENSE", self.source_folder, licenses)
        for folder in Path(self.package_folder).glob("lib/keepsake/*/licenses"):
            copy(self, "*", folder, licenses / folder.parent.name)

    def package_info(self):
        # Only the package's own CMake files can define keepsake::compiled, so Conan must write none in their place.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["lib/cmake/keepsake"]

        # The rest is for other build systems, and for finding a bundled shared library when the game runs.
        bundles = sorted(path.name for path in Path(self.package_folder).glob("lib/keepsake/*"))
        self.cpp_info.bindirs = []
        self.cpp_info.includedirs = ["include", *(f"lib/keepsake/{name}/include" for name in bundles)]
        self.cpp_info.libdirs = []
        if self._from_conan:
            return
        for name in ["simdjson", *self._opt_ins]:
            if name in bundles:
                libraries = Path(self.package_folder, "lib/keepsake", name, "lib")
                configuration = libraries / str(self.settings.build_type)
                self.cpp_info.libdirs.append(str(configuration if configuration.is_dir() else libraries))
            else:
                self.cpp_info.system_libs.append("sqlite3" if name == "sqlite" else name)
        self.cpp_info.libs = collect_libs(self) if self.cpp_info.libdirs else []
        if Path(self.package_folder, "lib/keepsake/sodium/lib/libsodium.a").exists():
            self.cpp_info.defines.append("SODIUM_STATIC")
        if self.settings.os == "Linux":
            self.cpp_info.system_libs += ["pthread", "dl", "m"]
