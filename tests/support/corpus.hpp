#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace support {

/// Real game files and public test data, which are not part of the repository.
inline std::filesystem::path corpus(const std::filesystem::path& name) {
    return std::filesystem::path(KEEPSAKE_CORPUS_DIR) / name;
}

/// For `TEST_CASE("..." * doctest::skip(support::no_corpus()))`.
inline bool no_corpus() { return !std::filesystem::is_directory(KEEPSAKE_CORPUS_DIR); }

inline std::string read_file(const std::filesystem::path& path) {
    std::ifstream in(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(in), std::istreambuf_iterator<char>()};
}

}  // namespace support
