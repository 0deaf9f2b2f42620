#pragma once

// How the guard, which is built without SQLite, reads a world.

#include <filesystem>
#include <string_view>

#include <keepsake/detail/load/callback.hpp>
#include <keepsake/save/options.hpp>

namespace keepsake::detail {

/// A load of each part whose key starts with `prefix`, one at a time.
struct part_walk {
    const std::filesystem::path& file;
    std::string_view prefix;
    /// Its codecs and limits.
    const store_options& store;
    const data_version& known;
    callback<result<void>(save_file&)> use;
    /// Hears how each load ended.
    callback<void(std::string_view key, const result<void>&)> ended;
};

using part_walker = result<void> (*)(const part_walk&);

struct no_part_walker {
    static constexpr part_walker walk = nullptr;
};

/// As `binary_codec_of`: its `walk` is null unless the source file includes <keepsake/save/world.hpp>.
template <class T> struct world_probe;
no_part_walker part_walker_for(const void* probe);
template <class T> using part_walker_of = decltype(part_walker_for(static_cast<world_probe<T>*>(nullptr)));

}  // namespace keepsake::detail
