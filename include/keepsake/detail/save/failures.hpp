#pragma once

// How the store words a failure, and tells a lack of memory from a fault in a file.

#include <exception>
#include <new>
#include <string>
#include <string_view>

#include <keepsake/detail/core/exceptions.hpp>

namespace keepsake::detail {

template <class Result> bool failed_with(const Result& outcome, errc code) {
    return !outcome && outcome.error().code == code;
}

/// A lack of memory says nothing about a file or a value, so nothing may be decided by it.
template <class Result> bool lacks_memory(const Result& outcome) { return failed_with(outcome, errc::out_of_memory); }

/// Whether the failure is transient, so that another try may succeed.
template <class Result> bool is_transient(const Result& outcome) {
    return lacks_memory(outcome) || failed_with(outcome, errc::io);
}

/// Reports a lack of memory from a call that returns no result.
inline void throw_if_lacks_memory([[maybe_unused]] const result<void>& outcome) {
#if defined(KEEPSAKE_EXCEPTIONS)
    if (lacks_memory(outcome)) throw std::bad_alloc();
#endif
}

/// The result of `work()`, with any exception as its error.
template <class Work> result<void> or_exception(Work work) noexcept {
#if defined(KEEPSAKE_EXCEPTIONS)
    return or_out_of_memory([&]() -> result<void> {
        try {
            return or_out_of_memory(work);
        } catch (const std::exception& thrown) {
            return error{.code = errc::invalid_state, .detail = concat({"an exception was thrown: ", thrown.what()})};
        } catch (...) {
            return error{.code = errc::invalid_state, .detail = "an exception was thrown"};
        }
    });
#else
    return work();
#endif
}

/// Turns `failure` into a warning on `outcome` if it is `allowed`, and otherwise into its error.
inline void admit(result<void>& outcome, const result<void>& failure, bool allowed) {
    if (!outcome || failure) return;
    if (allowed) {
        outcome.warn(failure.error());
    } else {
        outcome = failure;
    }
}

/// Says which file the error and the warnings are about, unless the storage did.
template <class Result> Result about(const std::string& name, Result outcome) {
    outcome.annotate([&](diagnostic& note) {
        if (note.file.empty()) note.file = name;
    });
    return outcome;
}

KEEPSAKE_COLD inline diagnostic with_remark(diagnostic note, std::string_view remark) {
    note.detail = concat({note.detail, note.detail.empty() ? "" : "; ", remark});
    return note;
}

}  // namespace keepsake::detail
