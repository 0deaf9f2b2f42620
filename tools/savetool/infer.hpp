#pragma once

// The type that takes all the values found at one place in some samples.

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace savetool {

struct inferred {
    enum class kind : std::uint8_t { any, any_object, boolean, int32, int64, uint64, real, string, list, map, record };

    kind what = kind::any;
    /// Null in some samples, or absent.
    bool optional = false;
    /// For each `keepsake::dialect`, whether it would write every number back with the same value.
    std::bitset<3> fits_float{};
    std::bitset<3> fits_double{};
    /// The key under which it stands in a record.
    std::string key{};
    /// A list or a map has one.
    std::vector<inferred> parts{};
    /// A record has keys that no member can be named for.
    bool has_odd_keys = false;
};

inferred infer(const std::vector<std::string_view>& samples);

}  // namespace savetool
