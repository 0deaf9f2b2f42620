#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/save/time.hpp>

namespace keepsake::detail {

/// What a body holds that a type has no place for: unknown keys and names, newer objects, values of another kind.
struct surplus {
    /// A hash of each such value and its place.
    std::vector<std::uint64_t> values;
    /// A hash of each name of a scene's component that the game has not declared, and may yet.
    std::vector<std::uint64_t> undeclared;
    /// False if a part was passed over, because only its migration can tell what becomes of it.
    bool is_complete = true;
};

/// Lets the store, which knows no type, ask whether the game's type would take in the whole of a body. It runs none of
/// the game's code, so any thread may ask. Text that is saved with no type has an empty one.
struct type_probe {
    /// Identifies the type: every call with one type has the same address here.
    const void* type = nullptr;
    /// The version of the bodies that it can be asked about.
    int version = 0;
    std::function<surplus(std::string_view json)> surplus_in{};
    /// Whether two binary bodies with one schema may still differ in their keys, as parts of them are JSON.
    bool has_json_in_binary = false;
    /// 0 for a struct. A scene writes back data that it has not read yet, so this goes up whenever it has read some.
    std::uint64_t edition = 0;
    /// Whether the type can hold registered classes, whose versions no revision counts.
    bool is_open = false;
};

}  // namespace keepsake::detail

namespace keepsake {

/// What a slot menu shows, such as the chapter and the time played.
using save_metadata = std::map<std::string, std::string, std::less<>>;

/// The first line of a save file. docs/spec/save-format.md gives its bytes.
struct save_header {
    /// The format of a save whose body is JSON.
    static constexpr int current_format = 1;
    /// The format of a new save whose body is binary, and the newest that this release knows.
    static constexpr int binary_format = 3;
    /// Bytes of the line, with its metadata and its thumbnail as base64.
    static constexpr std::size_t max_size = std::size_t{4} << 20U;

    /// 0 for a plain file, which has no header.
    int format = current_format;
    /// The version of the game's data.
    int version = 1;
    /// When it was saved, to the second. For a plain file in a store, when the file last changed.
    save_time time{};
    /// Orders autosaves whatever the clock did. 0 for other saves.
    std::uint64_t sequence = 0;
    save_metadata metadata{};
    /// Any bytes, such as a PNG file's.
    std::vector<std::byte> thumbnail{};
    /// The names of the codecs that the body went through, in order.
    std::vector<std::string> codecs{};
    /// Goes up whenever a `.versioned()` type in the data gets a new version. 0 if none has.
    int revision = 0;

    /// Whether the body is binary, in this release's format or an earlier one.
    [[nodiscard]] bool is_binary() const noexcept { return format > current_format; }
};

/// The version of the data that a build writes, which is also the newest that it reads. The default reads any.
struct data_version {
    int number = (std::numeric_limits<int>::max)();
    /// The top-level key, if any, whose integer gives the version of a file with no header.
    std::string key{};
    /// The oldest version that it can migrate. A save sets an older file aside.
    int oldest = 1;
    /// The body has this version as "$version" already, so a plain file needs no other key.
    bool is_in_body = false;
    /// As in the header. A file of this version and a higher revision is too new to save over, until it has loaded.
    std::optional<int> revision{};
    /// The type declares no version yet. A plain file then says that it is of version 1, if the patch that declares one
    /// would take its own "version" member for another.
    bool is_undeclared = false;
    /// Set by a call that has a type.
    detail::type_probe probe{};
};

}  // namespace keepsake
