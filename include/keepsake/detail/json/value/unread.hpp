#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace keepsake {

class value;

namespace detail {

class hole_contents;
class unread;

/// Strict JSON with no repeated key, shared by the values that stand for its parts. Reading is virtual, so that only a
/// program with migrations gets the code.
class checked_text {
public:
    virtual ~checked_text() = default;
    /// One level of a list or an object.
    [[nodiscard]] virtual value read(const unread& part) const = 0;

    std::string json;
    /// Null unless the text has holes.
    std::shared_ptr<const hole_contents> holes;
};

/// In the context of a write whose text is only read again, so that its spelling does not matter and its depth will be
/// checked.
struct copies_unread_text {
    /// Only these holes mean something to the reader.
    const hole_contents* holes = nullptr;
};

/// A list or an object that stays text until it is first looked into. Its functions are defined after `value`.
class unread {
public:
    unread(std::shared_ptr<const checked_text> whole, std::string_view part) noexcept;
    /// Of the text alone.
    unread(const unread& other) noexcept;
    unread(unread&& other) noexcept;
    unread& operator=(unread other) noexcept;
    ~unread();

    [[nodiscard]] const std::shared_ptr<const checked_text>& source() const noexcept { return source_; }
    [[nodiscard]] std::string_view text() const noexcept { return {source_->json.data() + offset_, size_}; }

    /// Null until `open` is called. From then on the text no longer counts.
    [[nodiscard]] value* content() const noexcept { return content_.load(std::memory_order_acquire); }
    /// Threads that race here all get the same content.
    [[nodiscard]] value& open() const;

private:
    std::shared_ptr<const checked_text> source_;
    std::uint32_t offset_;
    std::uint32_t size_;
    mutable std::atomic<value*> content_{nullptr};
};

}  // namespace detail
}  // namespace keepsake
