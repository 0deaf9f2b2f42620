#pragma once

/// What the calls of <keepsake/save/world.hpp> take and give.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/context.hpp>
#include <keepsake/core/limits.hpp>
#include <keepsake/save/codec.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake {

struct world_options {
    /// Applied to each part in order, so compress before you encrypt. A part that uses fewer of them still loads.
    std::vector<codec> codecs{};
    /// Its objects must outlive the store.
    keepsake::context context{};
    /// They bound each part, and not the world.
    keepsake::limits limits{};
    /// False: no thread is started, and background commits are written by `poll`.
    bool threads = true;
    /// How long a call waits for another process that has locked the world.
    std::chrono::milliseconds retry_time{2000};
    /// The name of a VFS that the game has registered with SQLite. Empty: SQLite's default.
    std::string vfs{};
};

struct commit_options {
    /// Each replaces the world's, unless it is empty. Each may take 4 MiB.
    save_metadata metadata{};
    std::vector<std::byte> thumbnail{};
    /// Unset: now.
    std::optional<save_time> time{};
    /// Also replaces a part that is too new or needs a missing codec. That state is kept.
    bool force = false;
};

/// What a menu shows of a world.
struct world_info {
    /// Of the last commit.
    save_time time{};
    save_metadata metadata{};
    std::vector<std::byte> thumbnail{};
};

/// How a background commit ended.
struct commit_event {
    result<void> status{};
};

/// One state that a part has had.
struct part_state {
    std::string key{};
    /// Tells it from the part's other states.
    std::uint64_t checksum = 0;
    save_time time{};
    int version = 1;
    /// It is neither the present state nor its backup, and only `erase` drops it.
    bool is_kept = false;
};

/// A key, which stands for the part's present state, or one of the states that `history` gives. It holds no copy.
struct part_id {
    template <std::convertible_to<std::string_view> Text> part_id(const Text& text) : key(text) {}
    part_id(const part_state& state) : key(state.key), checksum(state.checksum) {}

    /// Bytes of a key.
    static constexpr std::size_t max_key_size = 65535;

    std::string_view key;
    std::optional<std::uint64_t> checksum{};
};

}  // namespace keepsake
