#pragma once

#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/type_id.hpp>
#include <keepsake/reflect/describe.hpp>

// A source file that misses a `describe<T>` compiles other code under the same names, and the linker keeps either one
// without a word. So each file notes before `main` whether it saw the description, and two that differ stop the
// program.

namespace keepsake::detail {

struct description_sightings {
    /// The compiler's spelling of the type, once a file has seen its description.
    const char* seen = nullptr;
    bool missed = false;
};

template <class T> inline constinit description_sightings sightings_of{};

/// `seen` is null for a file that has no description. Returns the type's name once two files differ, and else "".
KEEPSAKE_COLD inline std::string_view add_sighting(description_sightings& all, const char* seen) noexcept {
    if (seen != nullptr) all.seen = seen;
    all.missed = all.missed || seen == nullptr;
    if (all.seen == nullptr || !all.missed) return {};
    const std::string_view name = all.seen;
    const auto start = name.find("T = ");
    return start == std::string_view::npos ? name : name.substr(start + 4, name.size() - start - 5);
}

KEEPSAKE_COLD inline bool note_sighting(description_sightings& all, const char* seen) noexcept {
    const std::string_view name = add_sighting(all, seen);
    if (name.empty()) return true;
    abort_with(concat({"one source file sees describe<", name,
                       "> and another does not, so they would save it differently; put the description in the header "
                       "that defines the type"}));
}

template <class T> inline const bool description_is_seen = note_sighting(sightings_of<T>, spelling::of<T>());
template <class T> inline const bool description_is_missed = note_sighting(sightings_of<T>, nullptr);

/// Compiling this is enough: it need not be called at run time.
template <class T> constexpr const bool* note_description() {
    if constexpr (requires { typename completed<T>::unspecialized; }) {
        return &description_is_missed<T>;
    } else {
        return &description_is_seen<T>;
    }
}

}  // namespace keepsake::detail
