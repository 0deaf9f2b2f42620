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

/// What went wrong where a `value` could not say so, for the migration to report once its step returns.
struct opening_faults {
    /// A migration will look at these.
    std::atomic<bool> are_watched{false};
    std::atomic<bool> lacked_memory{false};
    /// A hole has met the limit on text, and was left empty.
    std::atomic<bool> overflowed{false};
};

/// Strict JSON with no repeated key, shared by the values that stand for its parts. Reading is virtual, so that only a
/// program with migrations gets the code.
class checked_text {
public:
    virtual ~checked_text() = default;
    /// One level of a list or an object.
    [[nodiscard]] virtual value read(const unread& part) const = 0;
    [[nodiscard]] virtual opening_faults& faults() const noexcept = 0;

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
    [[nodiscard]] value* content() const noexcept {
        void* const known = content_.load(std::memory_order_acquire);
        return known != failure_mark() ? static_cast<value*>(known) : nullptr;
    }
    /// Threads that race here all get the same content. Throws `std::bad_alloc` if it `has_failed`.
    [[nodiscard]] value& open() const;
    /// Null if memory runs out. It then stays so, as two looks at one list must agree.
    [[nodiscard]] value* try_open() const noexcept;
    [[nodiscard]] bool has_failed() const noexcept { return content_.load() == failure_mark(); }

private:
    /// An address that no content has, and that a move keeps.
    [[nodiscard]] void* failure_mark() const noexcept { return const_cast<checked_text*>(source_.get()); }

    std::shared_ptr<const checked_text> source_;
    std::uint32_t offset_;
    std::uint32_t size_;
    mutable std::atomic<void*> content_{nullptr};
};

}  // namespace detail
}  // namespace keepsake
