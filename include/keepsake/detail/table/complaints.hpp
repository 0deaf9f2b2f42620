#pragma once

#include <string_view>

// The words of the warnings and errors that every format gives.

namespace keepsake::detail::complaint {

inline constexpr std::string_view holds_null = "an optional that holds null will read back as empty";
inline constexpr std::string_view only_elements =
    "this type has a container's functions, so only its elements were saved; give describe<T> "
    "record() or members(...) to save its other members, or elements_only if they need no saving";
inline constexpr std::string_view only_base =
    "the object is of a derived class, and only its base was saved; save it as its own type, or "
    "through a pointer to a base that lists its `subclasses`";
inline constexpr std::string_view other_key = "the value's own key differs from its key in the map";
inline constexpr std::string_view no_tag = "the object's class has no tag; add it to the `subclasses` of its base";
inline constexpr std::string_view no_value = "the variant holds no value";
inline constexpr std::string_view unknown_key = "no field has this key";
inline constexpr std::string_view key_skipped = ", so it was skipped";

}  // namespace keepsake::detail::complaint
