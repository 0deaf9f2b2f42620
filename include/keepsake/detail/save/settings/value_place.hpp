#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <keepsake/detail/identity/self_pointers.hpp>

namespace keepsake::detail {

/// Where a `persistent` keeps its value: on the heap, so that it stays at one address when the `persistent` moves. The
/// optional is empty only during a load.
template <class T> class value_place {
public:
    value_place() : value_(std::make_unique<std::optional<T>>(std::in_place)) {}
    value_place(value_place&&) noexcept = default;
    value_place(const value_place& other)
        requires std::copy_constructible<T>
        : value_(std::make_unique<std::optional<T>>(other.get())) {
        static_assert(!points_into_itself<T, true>(),
                      "keepsake: this type's pointers lead into it, so a copy would point into the original; move the "
                      "persistent, or open its file again");
    }
    ~value_place() = default;

    /// The new value takes the old one's address if it can, so that references stay good.
    // NOLINTNEXTLINE(performance-noexcept-move-constructor): it is as the value's own assignment.
    value_place& operator=(value_place&& other) noexcept(!std::is_move_assignable_v<T> ||
                                                         std::is_nothrow_move_assignable_v<T>) {
        if constexpr (std::is_move_assignable_v<T> && !points_into_itself<T>()) {
            if (value_ && other.value_ && this != &other) {
                *get() = std::move(*other.get());
                return *this;
            }
        }
        value_.swap(other.value_);
        return *this;
    }
    value_place& operator=(const value_place& other)
        requires std::copy_constructible<T>
    {
        if (this != &other) *this = value_place(other);
        return *this;
    }

    /// Takes another value where it is, which ends references to this one.
    void swap(std::unique_ptr<std::optional<T>>& other) noexcept { value_.swap(other); }

    std::optional<T>& get() noexcept { return *value_; }
    [[nodiscard]] const std::optional<T>& get() const noexcept { return *value_; }

private:
    std::unique_ptr<std::optional<T>> value_;
};

}  // namespace keepsake::detail
