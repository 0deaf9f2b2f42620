#pragma once

// With KEEPSAKE_NO_THREADS defined, nothing needs <mutex> or <thread>, and a store never starts a thread.

#if !defined(KEEPSAKE_NO_THREADS)
#include <mutex>
#endif

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

#if defined(KEEPSAKE_NO_THREADS)
inline namespace without_threads {
struct mutex {};
using recursive_mutex = mutex;
struct mutex_lock {
    explicit mutex_lock(mutex& /*unused*/) {}
    void lock() {}
    void unlock() {}
};
using recursive_lock = mutex_lock;
#else
inline namespace with_threads {
using mutex = std::mutex;
using mutex_lock = std::unique_lock<std::mutex>;
/// Its owner can be copied, and the copy has a lock of its own.
struct recursive_mutex : std::recursive_mutex {
    recursive_mutex() = default;
    recursive_mutex(const recursive_mutex& /*other*/) noexcept : std::recursive_mutex() {}
    recursive_mutex& operator=(const recursive_mutex&) = delete;
};
using recursive_lock = std::unique_lock<std::recursive_mutex>;
#endif

// The macro changes the layout of `storage`, so a file that disagrees with the compiled library must not link.
#if defined(KEEPSAKE_COMPILED)
bool library_is_built_alike() noexcept;
inline const bool built_alike = library_is_built_alike();
#if defined(KEEPSAKE_BODIES)
KEEPSAKE_ONCE bool library_is_built_alike() noexcept { return true; }
#endif
#endif
}  // NOLINT: the namespace has one of two names.

}  // namespace keepsake::detail
