#pragma once

#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/load/callback.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

/// Runs `load` with a reader that changes an object in use. Once that object has changed the load has succeeded,
/// whatever becomes of the report on it.
inline load_result<void> load_live(body_reader read, callback<result<void>(body_reader, load_info&)> load) {
    return or_out_of_memory([&]() -> load_result<void> {
        result<void> unreported;
        unreported.warn(
            {.code = errc::invalid_state,
             .detail = "the save was loaded, but an exception or a lack of memory cut the report on it short"});
        bool changed = false;
        const auto noting = [&](const input& from, const read_options& options) {
            result<void> outcome = read(from, options);
            changed = static_cast<bool>(outcome);
            return outcome;
        };
        load_info found;
#if defined(KEEPSAKE_EXCEPTIONS)
        try {
#endif
            result<void> loaded = load(noting, found);
            if (loaded || !changed) return {std::move(loaded), std::move(found)};
#if defined(KEEPSAKE_EXCEPTIONS)
        } catch (...) {
            if (!changed) throw;
        }
#endif
        return {std::move(unreported), {}};
    });
}

}  // namespace keepsake::detail
