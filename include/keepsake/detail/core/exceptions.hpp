#pragma once

#include <concepts>
#include <new>
#include <type_traits>

#include <keepsake/core/result.hpp>

// What the library does about exceptions: no memory is an error like any other, and all else passes through to the
// caller with nothing left half done.

namespace keepsake::detail {

/// The result of `work()`, or `errc::out_of_memory` if it throws `std::bad_alloc`. Every public call that returns a
/// result runs inside one of these.
template <std::invocable Work> std::invoke_result_t<Work> or_out_of_memory(Work work) {
#if defined(KEEPSAKE_EXCEPTIONS)
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return std::invoke_result_t<Work>(no_memory_t{});
    }
#else
    return work();
#endif
}

/// Runs `work` where no exception can be passed on, as in a destructor. Returns false if it threw.
template <std::invocable Work> bool ignoring_exceptions(Work work) noexcept {
#if defined(KEEPSAKE_EXCEPTIONS)
    try {
        static_cast<void>(work());
    } catch (...) {
        return false;
    }
#else
    static_cast<void>(work());
#endif
    return true;
}

/// Calls `undo()`, which must not throw, if its scope is left before `finished()`.
template <std::invocable Undo> class [[nodiscard]] unless_finished {
public:
    explicit unless_finished(Undo undo) : undo_(undo) {}
    unless_finished(const unless_finished&) = delete;
    unless_finished& operator=(const unless_finished&) = delete;
    ~unless_finished() {
        if (!finished_) undo_();
    }

    void finished() noexcept { finished_ = true; }

private:
    Undo undo_;
    bool finished_ = false;
};

}  // namespace keepsake::detail
