#pragma once

// Plain JSON, store files and .pc files, each opened as one JSON text.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/pc/document.hpp>
#include <keepsake/save/codec.hpp>
#include <keepsake/save/format/header.hpp>

#include "json_text.hpp"

namespace savetool {

enum class container : std::uint8_t { json, save, pc, world };

inline constexpr const char* compression = "zstd";
inline constexpr const char* encryption = "xchacha20poly1305";

/// The secret of encrypted saves. Empty if none was given.
using secret = std::string;

struct save {
    container kind{};
    /// Of a store file.
    ks::save_header header{};
    /// Of a .pc file, whose `json` is `{"header":...,"body":...}`.
    ks::pc::document parts{};
    json_text json{};
};

/// A failure, with the line that it is about.
struct fault {
    ks::error error;
    std::string line{};
};

/// What became of opening a file. A save that was edited by hand opens, and has a fault as well.
struct opened {
    std::optional<container> kind{};
    std::optional<ks::save_header> header{};
    std::optional<savetool::save> save{};
    std::optional<savetool::fault> fault{};
};

std::filesystem::path path_of(const std::string& name);

/// `name` itself if it is no link.
std::string target_of_link(const std::string& name);

/// For a link it stands beside the link, as in a store, or else beside the file that the link leads to.
std::string backup_of(const std::string& name);

/// A pipe or a device, such as a shell's `<(...)` gives.
bool is_stream(const std::string& name);

bool starts_as_world(std::string_view bytes);
bool is_world(const std::string& name);

/// Whether it is the file NAME-wal or NAME-shm of a world.
bool is_world_log(const std::string& name);

/// Masked text starts with a byte that no JSON does.
inline bool looks_masked(std::string_view bytes) { return after_bom(bytes).substr(0, 1) >= "\x80"; }

/// The name `-` is standard input. A world is refused, as it may be of any size.
ks::result<std::string> read_bytes(const std::string& name);

/// Those that this savetool has, but for the cipher if there is no key.
std::vector<ks::codec> codecs_at_hand(const secret& key);
ks::result<std::vector<ks::codec>> codecs_named(const std::vector<std::string>& names, const secret& key);

opened open_bytes(const std::string& name, std::string bytes, const secret& key);
opened open_file(const std::string& name, const secret& key);

/// A store file, through the codecs that the header names.
ks::result<std::string> encode_store(const ks::save_header& header, std::string body, const secret& key,
                                     const std::string& version_key = {});

/// A .pc file from `{"header":...,"body":...}`. What stands around the two values in `original` is kept.
ks::result<std::string> encode_pc(const json_text& json, const ks::pc::document& original = {});

}  // namespace savetool
