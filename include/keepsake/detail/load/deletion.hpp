#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <keepsake/core/context.hpp>
#include <keepsake/core/limits.hpp>
#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

/// Runs the steps that delete what one value owns. A game can build a chain of any length, so from some depth on the
/// steps wait in a list, and not on the stack. Their order is the same. What a load can make within the default limits
/// is never that deep, so a failed load needs no memory to tidy up.
class deletion {
public:
    using step = void (*)(void* place, std::size_t number, deletion& run);

    explicit deletion(const context& given) : with(given) {}

    const context& with;
    /// How many records are open on the stack.
    std::size_t depth = 0;
    /// It calls `before_delete`, but leaves raw pointers and their objects alone.
    bool only_disarms = false;

    /// Has `next` run after the steps that came before it, and after all that those ask for.
    KEEPSAKE_INLINE void then(step next, void* place, std::size_t number = 0) {
        if (depth <= limits().max_depth) return next(place, number, *this);
        put_off({next, place, number});
    }

    /// Whether `then` returns before its step has run, so that no local variable may be its `place`.
    [[nodiscard]] bool is_putting_off() const { return is_looping_; }

private:
    struct waiting_step {
        step run;
        void* place;
        std::size_t number;
    };

    KEEPSAKE_NOINLINE void put_off(waiting_step next) {
        waiting_.push_back(next);
        if (is_looping_) return;
        for (is_looping_ = true; !waiting_.empty();) {
            next = waiting_.back();
            waiting_.pop_back();
            const auto older = static_cast<std::ptrdiff_t>(waiting_.size());
            next.run(next.place, next.number, *this);
            std::reverse(waiting_.begin() + older, waiting_.end());
        }
        is_looping_ = false;
    }

    /// The last runs first.
    std::vector<waiting_step> waiting_;
    bool is_looping_ = false;
};

}  // namespace keepsake::detail
