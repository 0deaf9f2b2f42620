#pragma once

// What background saves need under Emscripten. On every other system a save that is written has ended.

#include <cstdint>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/save/storage/indexed_db.hpp>

namespace keepsake::detail::web {

#if defined(__EMSCRIPTEN__)

/// Follows a save from the page's memory into the browser's storage.
class receipt {
public:
    receipt() = default;

    /// `saved` is the result of a `change` that has just been made.
    explicit receipt(const result<void>& saved) noexcept {
        if (const warning* const doubt = unstored_warning_in(saved)) change_ = report_on(doubt->file.c_str()).made;
    }

    [[nodiscard]] bool is_waiting(const result<void>& saved) const noexcept {
        return change_ != 0 && report_on(unstored_warning_in(saved)->file.c_str()).tried < change_;
    }

    /// Puts the browser's answer, if it has come, in place of the warning.
    void settle(result<void>& saved) {
        if (change_ == 0 || is_waiting(saved)) return;
        const warning* const doubt = unstored_warning_in(saved);
        const report found = report_on(doubt->file.c_str());
        result<void> outcome = found.stored < change_ ? failure_in(doubt->file, found) : result<void>();
        for (const warning& note : saved.warnings()) {
            if (&note != doubt) outcome.warn(note);
        }
        saved = std::move(outcome);
        change_ = 0;
    }

private:
    static const warning* unstored_warning_in(const result<void>& saved) noexcept {
        for (const warning& note : saved.warnings()) {
            if (note.code == errc::not_stored) return &note;
        }
        return nullptr;
    }

    /// 0 if there is nothing to wait for.
    std::int32_t change_ = 0;
};

#else

struct receipt {
    receipt() = default;
    explicit receipt(const result<void>& /*saved*/) noexcept {}
    [[nodiscard]] bool is_waiting(const result<void>& /*saved*/) const noexcept { return false; }
    void settle(result<void>& /*saved*/) {}
};

inline bool can_start_thread() { return true; }

#endif

}  // namespace keepsake::detail::web
