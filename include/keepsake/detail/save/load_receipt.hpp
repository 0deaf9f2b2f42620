#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include <keepsake/core/result.hpp>

namespace keepsake::detail {

/// How much of a file a load gave the game. From `taken` to `refused`, each is worse than the one before.
enum class load_state : std::uint8_t {
    under_way,
    taken,
    /// Keys that no field has were passed over.
    skipped_keys,
    /// Something stood in for a value, as a fallback does for an unknown name.
    altered,
    /// The load failed on what the file holds, or left a value out.
    refused,
    /// The game stopped the load.
    abandoned,
    /// The storage or the memory failed, which says nothing about the file.
    unreadable,
    /// The file is damaged, edited or gone, and nothing was loaded in its place.
    broken,
};

/// How a load that goes on after its call tells the store of its end. By then the store may be gone, or be saving on
/// its own thread.
struct load_report {
    std::atomic<load_state> state = load_state::under_way;
    std::weak_ptr<const std::function<void()>> tell_store{};

    void end(load_state how) noexcept {
        state = how;
        if (const auto tell = tell_store.lock()) (*tell)();
    }
};
using load_receipt = std::shared_ptr<load_report>;

/// Classifies a load by one of its warnings. `more_warnings` counts ones that may have been of any kind.
inline load_state state_after(const warning& note, bool salvaging) noexcept {
    switch (note.code) {
        case errc::dropped_value: return load_state::refused;
        case errc::more_warnings: return salvaging ? load_state::refused : load_state::skipped_keys;
        case errc::unknown_name:
        case errc::duplicate_key: return load_state::altered;
        case errc::unknown_key: return load_state::skipped_keys;
        default: return load_state::taken;
    }
}

/// `counts(warning)` is false for a warning about data that the game keeps all the same.
template <std::predicate<const warning&> Counts>
load_state state_after(const result<void>& loaded, bool salvaging, Counts counts) {
    if (!loaded) return loaded.error().code == errc::out_of_memory ? load_state::unreadable : load_state::refused;
    load_state worst = load_state::taken;
    for (const warning& note : loaded.warnings()) {
        if (const load_state state = state_after(note, salvaging); state > worst && counts(note)) worst = state;
    }
    return worst;
}

}  // namespace keepsake::detail
