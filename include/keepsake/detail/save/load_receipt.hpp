#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>

#include <keepsake/core/result.hpp>

namespace keepsake::detail {

enum class load_state : std::uint8_t { under_way, taken, refused };

/// How a load that goes on after its call tells the store of its end. By then the store may be gone, or be saving on
/// its own thread.
using load_receipt = std::shared_ptr<std::atomic<load_state>>;

/// Why the game does not have all that the file holds, or null. Uncounted warnings may be of values that were dropped.
inline const diagnostic* shortfall_of(const result<void>& loaded, bool salvaging) noexcept {
    if (!loaded) return &loaded.error();
    const auto found = std::ranges::find_if(loaded.warnings(), [&](const warning& note) {
        return note.code == errc::dropped_value || (salvaging && note.code == errc::more_warnings);
    });
    return found != loaded.warnings().end() ? &*found : nullptr;
}

}  // namespace keepsake::detail
