from conan import ConanFile
from conan.tools.files import collect_libs, copy


class StandIn(ConanFile):
    """Packages the folder that the conf user:prefix names, in place of a remote's package of the same library."""

    settings = "os", "arch"

    def package(self):
        copy(self, "*", self.conf.get("user:prefix"), self.package_folder)

    def package_info(self):
        self.cpp_info.libs = collect_libs(self) if self.name in ("simdjson", "zstd", "libsodium", "sqlite3") else []
        if self.name == "zstd":
            self.cpp_info.set_property("cmake_target_name", "zstd::libzstd_static")
