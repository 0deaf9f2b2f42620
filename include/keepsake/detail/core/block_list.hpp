#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>

namespace keepsake::detail {

/// A list whose elements never move, so that it needs no second copy of them while it grows. Unlike a `std::deque`, it
/// takes no memory while it is empty, and has blocks of a useful size in every standard library.
template <class T> class block_list {
public:
    [[nodiscard]] std::size_t size() const { return size_; }

    KEEPSAKE_INLINE T& operator[](std::size_t index) { return blocks_[index / block][index % block]; }
    KEEPSAKE_INLINE const T& operator[](std::size_t index) const { return blocks_[index / block][index % block]; }

    KEEPSAKE_INLINE T& push_back(T item) {
        if (size_ == blocks_.size() * block) add_block();
        return blocks_[size_++ / block].emplace_back(std::move(item));
    }

    void pop_back() { blocks_[--size_ / block].pop_back(); }

private:
    static constexpr std::size_t block = 64;

    KEEPSAKE_NOINLINE void add_block() {
        std::vector<T> empty;
        empty.reserve(block);
        blocks_.push_back(std::move(empty));
    }

    std::vector<std::vector<T>> blocks_;
    std::size_t size_ = 0;
};

}  // namespace keepsake::detail
