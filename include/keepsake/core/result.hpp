#pragma once

#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/core/error.hpp>
#include <keepsake/detail/core/compiler.hpp>

namespace keepsake {
namespace detail {

[[noreturn]] KEEPSAKE_COLD inline void abort_with(std::string_view reason) {
    std::fputs(concat({"keepsake: ", reason, "\n"}).c_str(), stderr);
    std::abort();
}

/// Reporting that there is no memory must take none, so every such result shares this error. Its text is short enough
/// to lie inside the string.
inline error* no_memory() noexcept {
    static error shared{.code = errc::out_of_memory, .detail = "no memory"};
    return &shared;
}

struct no_memory_t {};

/// An error or none. It is on the heap, so that success stays small.
class failure_slot {
public:
    failure_slot() = default;
    explicit failure_slot(no_memory_t /*tag*/) noexcept : error_(no_memory()) {}
    KEEPSAKE_COLD explicit failure_slot(error&& why) : error_(new error(std::move(why))), owned_(true) {}
    failure_slot(const failure_slot& other)
        : error_(other.owned_ ? new error(*other.error_) : other.error_), owned_(other.owned_) {}
    failure_slot(failure_slot&& other) noexcept : error_(other.error_), owned_(other.owned_) {
        other.error_ = nullptr;
        other.owned_ = false;
    }
    failure_slot& operator=(failure_slot other) noexcept {
        std::swap(error_, other.error_);
        std::swap(owned_, other.owned_);
        return *this;
    }
    ~failure_slot() {
        if (owned_) release();
    }

    [[nodiscard]] const error* get() const noexcept { return error_; }
    [[nodiscard]] error* editable() noexcept { return owned_ ? error_ : nullptr; }

private:
    KEEPSAKE_COLD void release() noexcept { delete error_; }

    error* error_ = nullptr;
    bool owned_ = false;
};

/// A value that needs to know when it is about to leave a result has a friend `on_unwrap(T&, unwrapping)`.
struct unwrapping {
    bool is_temporary;
};

/// A `T` is about to be moved or copied out of a result. The reader's headers add a better overload, which stops the
/// build if that would leave the value's own pointers behind.
template <class T, bool Copies> struct departure;
inline void check_departure(const void* /*probe*/) noexcept {}

/// Makes that check part of moving and copying a result.
template <class T> struct departure_check {
    static void before_move() noexcept { check_departure(static_cast<departure<T, false>*>(nullptr)); }
    static void before_copy() noexcept { check_departure(static_cast<departure<T, true>*>(nullptr)); }

    departure_check() = default;
    departure_check(const departure_check& /*other*/) noexcept { before_copy(); }
    departure_check(departure_check&& /*other*/) noexcept { before_move(); }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): it has no state.
    departure_check& operator=(const departure_check& /*other*/) noexcept {
        before_copy();
        return *this;
    }
    departure_check& operator=(departure_check&& /*other*/) noexcept {
        before_move();
        return *this;
    }
    ~departure_check() = default;
};

}  // namespace detail

/// A value or an error, and any warnings. It never throws: taking the side that is not there prints why and aborts.
/// A temporary gives each of these by value, so that a reference to one, or a loop over it, does not dangle.
/// But `->` points into the result, as that of a `std::optional` does. So loop over `(*call()).units`, or name the
/// result.
template <class T> class result;

template <> class [[nodiscard]] result<void> {
public:
    using value_type = void;

    result() = default;
    KEEPSAKE_COLD result(keepsake::error failure) : failure_(std::move(failure)) {}
    explicit result(detail::no_memory_t tag) noexcept : failure_(tag) {}

    /// True on success.
    explicit operator bool() const noexcept { return failure_.get() == nullptr; }

    [[nodiscard]] const keepsake::error& error() const& {
        if (*this) detail::abort_with("error() was called on a result that succeeded");
        return *failure_.get();
    }
    [[nodiscard]] keepsake::error error() && {
        if (keepsake::error* const own = failure_.editable()) return std::move(*own);
        return error();
    }

    [[nodiscard]] const std::vector<warning>& warnings() const& noexcept { return warnings_; }
    [[nodiscard]] std::vector<warning> warnings() && noexcept { return std::move(warnings_); }

    KEEPSAKE_COLD void warn(warning note) { warnings_.push_back(std::move(note)); }
    KEEPSAKE_COLD void warn(const std::vector<warning>& notes) {
        for (const warning& note : notes) warn(note);
    }

    /// Calls `edit(diagnostic&)` on the error and on each warning, to add what only the caller knows.
    template <std::invocable<diagnostic&> Edit> void annotate(Edit edit) {
        if (diagnostic* const failure = failure_.editable()) edit(*failure);
        for (diagnostic& note : warnings_) edit(note);
    }

private:
    detail::failure_slot failure_;
    std::vector<warning> warnings_;
};

template <class T> class [[nodiscard]] result : private result<void>, private detail::departure_check<T> {
public:
    using value_type = T;

    template <class U = T>
        requires std::convertible_to<U, T> && (!std::derived_from<std::remove_cvref_t<U>, keepsake::error>) &&
                 (!std::is_base_of_v<result<void>, std::remove_cvref_t<U>>) && (!std::same_as<U, detail::no_memory_t>)
    result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}
    result(keepsake::error failure) : result<void>(std::move(failure)) {}
    explicit result(detail::no_memory_t tag) noexcept : result<void>(tag) {}

    /// Takes the warnings of `status`, and its error if it has one. If not, `value` must be there.
    result(result<void> status, std::optional<T>&& value) : result<void>(std::move(status)) {
        if (*this) value_.emplace(std::move(value.value()));
    }

    /// Runs `fill(std::optional<T>&)`, which returns a `result<void>`, on the value's final place.
    template <std::invocable<std::optional<T>&> Fill> result(std::in_place_t, Fill fill) {
        static_cast<result<void>&>(*this) = fill(value_);
        if (!*this) value_.reset();
    }

    using result<void>::operator bool;
    using result<void>::error;
    using result<void>::warnings;
    using result<void>::warn;
    using result<void>::annotate;

    /// The error and the warnings without the value.
    [[nodiscard]] const result<void>& status() const& noexcept { return *this; }
    [[nodiscard]] result<void> status() && noexcept { return static_cast<result<void>&&>(*this); }

    T& operator*() & { return unwrapped(false); }
    const T& operator*() const& { return checked(*this); }
    /// Like `value_or`, and a move or a copy of the result, it does not compile for a type that can point into itself.
    T operator*() && {
        this->before_move();
        return std::move(unwrapped(true));
    }
    T* operator->() { return std::addressof(checked(*this)); }
    const T* operator->() const { return std::addressof(checked(*this)); }

    [[nodiscard]] T value_or(T fallback) const& {
        this->before_copy();
        return value_.value_or(std::move(fallback));
    }
    [[nodiscard]] T value_or(T fallback) && {
        this->before_move();
        return value_ ? std::move(unwrapped(true)) : std::move(fallback);
    }

private:
    template <class Self> static auto& checked(Self& self) {
        if (!self.value_) detail::abort_with("the value of a failed result was used: " + self.error().message());
        return *self.value_;
    }

    T& unwrapped([[maybe_unused]] bool is_temporary) {
        if constexpr (requires(T& value) { on_unwrap(value, detail::unwrapping{}); }) {
            on_unwrap(checked(*this), detail::unwrapping{is_temporary});
        }
        return checked(*this);
    }

    std::optional<T> value_;
};

}  // namespace keepsake
