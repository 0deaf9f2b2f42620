#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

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
};

}  // namespace keepsake::detail
