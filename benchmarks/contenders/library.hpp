// Each JSON library is compiled in a file of its own, behind the same two functions for each workload.
#pragma once

#include <string>
#include <tuple>
#include <utility>

#include "harness.hpp"
#include "models.hpp"

namespace bench {

template <class T> struct codec {
    /// Reads into a fresh struct, and destroys it unless `kept` is there to take it.
    void (*read)(const std::string& text, T* kept);
    /// Replaces the text of `out`, with enums as numbers.
    void (*write)(std::string& out, const T& value);
};

struct library {
    std::string name;
    std::tuple<codec<game::SaveGame>, codec<game::Summary>, codec<game::Transforms>, codec<game::Dialogue>,
               codec<game::PlayerData>>
        codecs;

    template <class T> [[nodiscard]] codec<T> of() const { return std::get<codec<T>>(codecs); }
};

/// `Calls` has the static function templates `read` and `write`.
template <class Calls> library make_library(std::string name) {
    library made{std::move(name), {}};
    std::apply(
        []<class... T>(codec<T>&... each) { ((each = {&Calls::template read<T>, &Calls::template write<T>}), ...); },
        made.codecs);
    return made;
}

/// The end of every `read`.
template <class T> void deliver(T& value, T* kept) {
    keep(&value);
    if (kept != nullptr) *kept = std::move(value);
}

library keepsake_library();
library baseline_library();
library rapidjson_library();
library boost_json_library();
library nlohmann_library();

}  // namespace bench
