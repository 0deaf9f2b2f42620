#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace keepsake {

class value;

namespace detail {

class source;
struct place;
enum class token : std::uint8_t;

/// A slice: a list or an object that stays in its source until it is first looked into.
class unread {
public:
    explicit unread(const place& container);
    /// The copy is unopened.
    unread(const unread& other) noexcept;
    unread(unread&& other) noexcept;
    unread& operator=(unread other) noexcept;
    ~unread();

    [[nodiscard]] place where(std::size_t view) const noexcept;
    [[nodiscard]] bool is_list() const noexcept;

    /// Null until `open` is called. From then on the source no longer counts.
    [[nodiscard]] value* content() const noexcept { return content_.load(std::memory_order_acquire); }
    /// Builds one level. Threads that race here all get the same content.
    [[nodiscard]] value& open() const;

private:
    std::shared_ptr<source> in_;
    std::uint64_t at_;
    mutable std::atomic<value*> content_{nullptr};
};

}  // namespace detail
}  // namespace keepsake
