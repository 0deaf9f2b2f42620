# Every dependency, pinned. This file is installed too: the package finds its dependencies by the same table.
#
#   VERSION    what conda-forge and the download give;  MINIMUM: the oldest installed copy that is accepted
#   HEADER     shows that it is there;  VERSION_MACROS: headers, then the macros in them that spell its version
#   LIBRARY    the file names of its compiled part;  PACKAGE: its own CMake package, tried before the files
#   TARGETS    used as they are where the project around us already has one
#   CONDA      its packages on conda-forge;  PKG_CONFIG: its pkg-config module, if it has a compiled part
#   URL SHA256 its upstream release;  INCLUDE: the include folder in that archive
#   FILES      what to take from an include folder that it shares with others
macro(keepsake_dependency name)
    cmake_parse_arguments(keepsake_${name} "" "VERSION;MINIMUM;HEADER;PACKAGE;PKG_CONFIG;URL;SHA256;INCLUDE"
                          "VERSION_MACROS;CONDA;LIBRARY;TARGETS;FILES" ${ARGN})
    string(REPLACE "<version>" "${keepsake_${name}_VERSION}" keepsake_${name}_URL "${keepsake_${name}_URL}")
    if(keepsake_${name}_URL AND NOT keepsake_${name}_SHA256)
        message(FATAL_ERROR "keepsake: the download of ${name} has no SHA256")
    endif()
endmacro()

# The library.

# PFR has no version macro. The header below came with member names, in Boost 1.84.
keepsake_dependency(pfr VERSION 1.91.0 MINIMUM 1.84 CONDA libboost-headers TARGETS Boost::pfr
    HEADER boost/pfr/core_name.hpp FILES boost/pfr.hpp boost/pfr
    URL https://github.com/boostorg/pfr/archive/refs/tags/boost-<version>.tar.gz INCLUDE include
    SHA256 c9e339c341aa1a57b8ba1fc0b61af691469ed21de0fd798b39f03c06498ccf44)

keepsake_dependency(simdjson VERSION 4.6.11 MINIMUM 4.6 CONDA simdjson TARGETS simdjson::simdjson
    HEADER simdjson.h FILES simdjson.h simdjson
    VERSION_MACROS simdjson.h simdjson/simdjson_version.h SIMDJSON_VERSION
    LIBRARY simdjson PACKAGE simdjson PKG_CONFIG simdjson
    URL https://github.com/simdjson/simdjson/archive/v<version>.tar.gz INCLUDE include
    SHA256 61d948fc24f0d793829ad658058e7597d064988a89b4607ea02e401a82df98ff)

keepsake_dependency(magic_enum VERSION 0.9.8 MINIMUM 0.9.7 CONDA magic_enum TARGETS magic_enum::magic_enum
    HEADER magic_enum/magic_enum.hpp FILES magic_enum
    VERSION_MACROS magic_enum/magic_enum.hpp MAGIC_ENUM_VERSION_MAJOR MAGIC_ENUM_VERSION_MINOR MAGIC_ENUM_VERSION_PATCH
    URL https://github.com/Neargye/magic_enum/archive/refs/tags/v<version>.tar.gz INCLUDE include
    SHA256 1e54959a3f3cb675938d858603ad69d0f3f7c82439fc2bf86d7232daec2bd10e)

keepsake_dependency(fast_float VERSION 8.1.0 MINIMUM 8.0 CONDA fast_float TARGETS FastFloat::fast_float
    HEADER fast_float/fast_float.h FILES fast_float
    VERSION_MACROS fast_float/float_common.h FASTFLOAT_VERSION_MAJOR FASTFLOAT_VERSION_MINOR
    URL https://github.com/fastfloat/fast_float/archive/v<version>.tar.gz INCLUDE include
    SHA256 4bfabb5979716995090ce68dce83f88f99629bc17ae280eae79311c5340143e1)

keepsake_dependency(xxhash VERSION 0.8.3 MINIMUM 0.8.1 CONDA xxhash
    HEADER xxhash.h VERSION_MACROS xxhash.h XXH_VERSION_MAJOR XXH_VERSION_MINOR XXH_VERSION_RELEASE FILES xxhash.h
    URL https://github.com/Cyan4973/xxHash/archive/v<version>.tar.gz INCLUDE .
    SHA256 aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80)

# The opt-in ones.

keepsake_dependency(zstd VERSION 1.5.7 MINIMUM 1.5 CONDA zstd zstd-static
    TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static
    HEADER zstd.h VERSION_MACROS zstd.h ZSTD_VERSION_MAJOR ZSTD_VERSION_MINOR FILES zstd.h zstd_errors.h
    LIBRARY zstd PACKAGE zstd PKG_CONFIG libzstd
    URL https://github.com/facebook/zstd/archive/v<version>.tar.gz INCLUDE lib
    SHA256 37d7284556b20954e56e1ca85b80226768902e2edabd3b649e9e72c0c9012ee3)

keepsake_dependency(sodium VERSION 1.0.22 MINIMUM 1.0.18 CONDA libsodium
    TARGETS unofficial-sodium::sodium libsodium::libsodium
    HEADER sodium.h VERSION_MACROS sodium/version.h SODIUM_VERSION_STRING FILES sodium.h sodium
    LIBRARY sodium libsodium PKG_CONFIG libsodium
    URL https://download.libsodium.org/libsodium/releases/libsodium-<version>.tar.gz INCLUDE src/libsodium/include
    SHA256 adbdd8f16149e81ac6078a03aca6fc03b592b89ef7b5ed83841c086191be3349)

keepsake_dependency(sqlite VERSION 3.53.4 MINIMUM 3.31 CONDA libsqlite
    TARGETS SQLite3::SQLite3 SQLite::SQLite3 unofficial::sqlite3::sqlite3 sqlite3
    HEADER sqlite3.h VERSION_MACROS sqlite3.h SQLITE_VERSION FILES sqlite3.h
    LIBRARY sqlite3 PKG_CONFIG sqlite3
    URL https://www.sqlite.org/2026/sqlite-amalgamation-3530400.zip INCLUDE .
    SHA256 1e71ddf93849c6a6ecf58b827c0692073d2dd7ee40196158068f7b29f422e87d)

# Tests, examples and tools.

keepsake_dependency(doctest VERSION 2.5.2 MINIMUM 2.4.11 CONDA doctest TARGETS doctest::doctest
    HEADER doctest/doctest.h FILES doctest
    VERSION_MACROS doctest/doctest.h DOCTEST_VERSION_MAJOR DOCTEST_VERSION_MINOR DOCTEST_VERSION_PATCH
    URL https://github.com/doctest/doctest/archive/v<version>.zip INCLUDE .
    SHA256 988fd276cd1c2786790776cd8d9715766d21b45718256bff123a30379a6352a7)

keepsake_dependency(glm VERSION 1.0.3 MINIMUM 1.0 CONDA glm TARGETS glm::glm
    HEADER glm/glm.hpp VERSION_MACROS glm/detail/setup.hpp GLM_VERSION_MAJOR GLM_VERSION_MINOR FILES glm
    URL https://github.com/g-truc/glm/archive/refs/tags/<version>.tar.gz INCLUDE .
    SHA256 6775e47231a446fd086d660ecc18bcd076531cfedd912fbd66e576b118607001)

keepsake_dependency(entt VERSION 3.16.0 MINIMUM 3.15 CONDA entt TARGETS EnTT::EnTT
    HEADER entt/entt.hpp VERSION_MACROS entt/config/version.h ENTT_VERSION_MAJOR ENTT_VERSION_MINOR FILES entt
    URL https://github.com/skypjack/entt/archive/v<version>.tar.gz INCLUDE src
    SHA256 7d7b4037b737992342049ffab14f22fa10243e01664f8c3a0657aa247ac52f71)

keepsake_dependency(cli11 VERSION 2.7.2 MINIMUM 2.4 CONDA cli11 TARGETS CLI11::CLI11
    HEADER CLI/CLI.hpp VERSION_MACROS CLI/Version.hpp CLI11_VERSION FILES CLI
    URL https://github.com/CLIUtils/CLI11/archive/v<version>.tar.gz INCLUDE include
    SHA256 46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)

# Optional: see sdl.cmake.
keepsake_dependency(sdl3 VERSION 3.4.18 MINIMUM 3.4 CONDA sdl3 TARGETS SDL3::SDL3
    HEADER SDL3/SDL_storage.h VERSION_MACROS SDL3/SDL_version.h SDL_MAJOR_VERSION SDL_MINOR_VERSION FILES SDL3
    LIBRARY SDL3 PACKAGE SDL3)

# The benchmark's contenders.

# RapidJSON has said 1.1.0 since 2016, when it did not yet compile as C++20. The header below tells a later copy.
keepsake_dependency(rapidjson VERSION 1.1.0.post20250205 CONDA rapidjson HEADER rapidjson/uri.h FILES rapidjson
    URL https://github.com/Tencent/rapidjson/archive/24b5e7a8b27f42fa16b96fc70aade9106cf7102f.tar.gz INCLUDE include
    SHA256 2d2601a82d2d3b7e143a3c8d43ef616671391034bc46891a9816b79cf2d3e7a8)

keepsake_dependency(nlohmann VERSION 3.12.0 MINIMUM 3.11 CONDA nlohmann_json HEADER nlohmann/json.hpp FILES nlohmann
    VERSION_MACROS nlohmann/detail/abi_macros.hpp NLOHMANN_JSON_VERSION_MAJOR NLOHMANN_JSON_VERSION_MINOR
    URL https://github.com/nlohmann/json/archive/v<version>.tar.gz INCLUDE include
    SHA256 4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)

keepsake_dependency(cereal VERSION 1.3.2 MINIMUM 1.3 CONDA cereal HEADER cereal/cereal.hpp FILES cereal
    VERSION_MACROS cereal/version.hpp CEREAL_VERSION_MAJOR CEREAL_VERSION_MINOR
    URL https://github.com/USCiLab/cereal/archive/v<version>.tar.gz INCLUDE include
    SHA256 16a7ad9b31ba5880dac55d62b5d6f243c3ebc8d46a3514149e56b5e7ea81f85f)

# No FILES: it needs much of Boost, which is used where it lies.
keepsake_dependency(boost_json VERSION 1.91.0 MINIMUM 1.84 CONDA libboost-headers
    HEADER boost/json/src.hpp VERSION_MACROS boost/version.hpp BOOST_LIB_VERSION
    URL https://archives.boost.io/release/<version>/source/boost_1_91_0.tar.bz2 INCLUDE .
    SHA256 de5e6b0e4913395c6bdfa90537febd9028ea4c0735d2cdb0cd9b45d5f51264f5)
