#pragma once

#include <string_view>

// The words of the warnings and errors that every format gives.

namespace keepsake::detail::complaint {

inline constexpr std::string_view holds_null =
    "an optional that holds null would read back as empty; empty it, or wrap what it holds in a struct";
inline constexpr std::string_view only_base =
    "the object is of a derived class, and only its base would be saved; save it as its own type, or "
    "through a pointer to a base that lists its `subclasses`";
inline constexpr std::string_view inherited_tag =
    "a subclass gives this tag too, and would be saved as its base; make the function of .told_by(...) give each "
    "class's own tag, from its construction on";
inline constexpr std::string_view made_up = "an adapter refused a made-up value";
inline constexpr std::string_view nan_key = "a key with NaN in it cannot be sorted among the others";
inline constexpr std::string_view other_key = "the value's own key differs from its key in the map";
inline constexpr std::string_view no_tag = "the object's class has no tag; add it to the `subclasses` of its base";
inline constexpr std::string_view no_value = "the variant holds no value";
inline constexpr std::string_view unknown_key = "no field has this key";
inline constexpr std::string_view key_skipped = ", so it was skipped";

}  // namespace keepsake::detail::complaint
