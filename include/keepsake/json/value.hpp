#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/json/value/unread.hpp>
#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/json/value_object.hpp>

#if defined(KEEPSAKE_BODIES)
#include <array>
#include <new>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/json/spelling/shortest.hpp>
#endif

namespace keepsake {
namespace detail {

/// A valid JSON number, or a bare NaN or infinity from lenient text.
struct number_text {
    std::string text;

    bool operator==(const number_text& other) const;
};

std::string spell_float(const float& number);
std::string spell_float(const double& number);

template <class T>
concept value_integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char> && sizeof(T) <= 8;
template <class T>
concept value_float = std::same_as<T, float> || std::same_as<T, double>;

}  // namespace detail

/// Any JSON. It keeps the order of keys, and each number as it was written.
class value {
public:
    enum class kind : std::uint8_t { null, boolean, number, string, array, object };

    using array = std::vector<value>;
    using object = detail::value_object;
    /// What iterating an object gives: `key`, which only `rename` changes, and `value`.
    using member = detail::value_member;

    value() = default;
    value(std::nullptr_t) noexcept;
    template <std::same_as<bool> T> value(T flag) : data_(std::in_place_type<bool>, flag) {}
    template <detail::value_integer T> value(T number) : value(detail::number_text{std::to_string(+number)}) {}
    template <detail::value_float T> value(const T& number) : value(detail::number_text{detail::spell_float(number)}) {}
    value(std::string text);
    value(std::string_view text);
    value(const char* text);
    value(array elements);
    value(object members);
    explicit value(detail::number_text number);
    explicit value(detail::unread text);

    value(const value& other);
    value(value&& other) noexcept;
    ~value();

    /// By value, so that the source may be a part of this value.
    value& operator=(value other) noexcept;

    [[nodiscard]] kind type() const noexcept {
        if (const auto* text = std::get_if<detail::unread>(&data_))
            return text->text()[0] == '[' ? kind::array : kind::object;
        return static_cast<kind>(data_.index());
    }
    [[nodiscard]] bool is_null() const noexcept { return type() == kind::null; }

    /// The content, or null if it is of another kind.
    [[nodiscard]] const std::string* as_string() const noexcept { return std::get_if<std::string>(&data_); }
    [[nodiscard]] std::string* as_string() noexcept { return std::get_if<std::string>(&data_); }
    [[nodiscard]] const array* as_array() const noexcept { return std::get_if<array>(&seen_as(kind::array).data_); }
    [[nodiscard]] array* as_array() noexcept { return std::get_if<array>(&seen_as(kind::array).data_); }
    [[nodiscard]] const object* as_object() const noexcept { return std::get_if<object>(&seen_as(kind::object).data_); }
    [[nodiscard]] object* as_object() noexcept { return std::get_if<object>(&seen_as(kind::object).data_); }

    /// A number's spelling, or empty.
    [[nodiscard]] std::string_view number_text() const noexcept {
        const auto* number = std::get_if<detail::number_text>(&data_);
        return number != nullptr ? std::string_view(number->text) : std::string_view();
    }

    /// A bool, number or string, if this is one that fits `T`. `from_value` converts to any type, and says why not.
    template <class T>
        requires std::same_as<T, bool> || detail::value_integer<T> || detail::value_float<T> ||
                 std::same_as<T, std::string>
    [[nodiscard]] std::optional<T> get() const {
        if constexpr (detail::value_integer<T>) {
            std::uint64_t bits = 0;
            if (detail::is_number(number_text()) &&
                detail::to_integer(number_text(), detail::range_of<T>, bits) == detail::integer_fit::fits) {
                return static_cast<T>(bits);
            }
        } else if constexpr (detail::value_float<T>) {
            return get_float<T>();
        } else if (const T* content = std::get_if<T>(&data_)) {
            return *content;
        }
        return std::nullopt;
    }

    /// The number of elements or members. 0 for the other kinds.
    [[nodiscard]] std::size_t size() const noexcept {
        if (const array* elements = as_array()) return elements->size();
        return as_object() != nullptr ? as_object()->size() : 0;
    }

    /// Null unless this is an object with the key.
    [[nodiscard]] const value* find(std::string_view key) const noexcept {
        return as_object() != nullptr ? as_object()->find(key) : nullptr;
    }
    [[nodiscard]] value* find(std::string_view key) noexcept {
        return as_object() != nullptr ? as_object()->find(key) : nullptr;
    }
    [[nodiscard]] bool contains(std::string_view key) const noexcept {
        return as_object() != nullptr && as_object()->contains(key);
    }

    /// The member, or a null value if there is none.
    [[nodiscard]] const value& operator[](std::string_view key) const noexcept;

    /// The member, added if it is not there. Anything but an object is first replaced by an empty one.
    value& operator[](std::string_view key);

    /// Elements are reached through `as_array()`. This keeps `v[0]` from taking 0 for a null key.
    template <std::integral Index> void operator[](Index) const = delete;

    /// False unless this is an object with the key.
    bool erase(std::string_view key) { return opens_as(*this, kind::object) && as_object()->erase(key); }
    bool rename(std::string_view from, std::string_view to) {
        return opens_as(*this, kind::object) && as_object()->rename(from, to);
    }

    /// Numbers compare by their exact value, and objects in any order of keys. NaN and the infinities equal the strings
    /// that they are written as.
    bool operator==(const value& other) const;

private:
    /// Null unless it is a list or an object that nobody has looked into.
    friend const detail::unread* unread_part(const value& json) noexcept {
        const auto* text = std::get_if<detail::unread>(&json.data_);
        return text != nullptr && text->content() == nullptr && !text->has_failed() ? text : nullptr;
    }

    /// Whether it is of that kind. What may throw asks this first, as the accessors cannot report a lack of memory.
    friend bool opens_as(const value& json, kind wanted) {
        return (json.is_lazy(wanted) ? std::get_if<detail::unread>(&json.data_)->open() : json).type() == wanted;
    }

    [[nodiscard]] bool is_lazy(kind wanted) const noexcept {
        return std::holds_alternative<detail::unread>(data_) && type() == wanted;
    }
    [[nodiscard]] const value& seen_as(kind wanted) const noexcept { return is_lazy(wanted) ? opened() : *this; }
    [[nodiscard]] value& seen_as(kind wanted) noexcept { return is_lazy(wanted) ? opened() : *this; }

    /// If memory runs out, a step is given an empty list or object, so that it can return and its load can fail.
    [[nodiscard]] const value& opened() const noexcept;
    [[nodiscard]] value& opened() noexcept;

    /// What a copy is made of.
    [[nodiscard]] const value& current() const noexcept {
        const auto* text = std::get_if<detail::unread>(&data_);
        return text != nullptr && text->content() != nullptr ? *text->content() : *this;
    }

    template <class T> [[nodiscard]] std::optional<T> get_float() const {
        const std::string_view text = as_string() != nullptr ? std::string_view(*as_string()) : number_text();
        std::optional<T> number(std::in_place);
        if (detail::is_non_finite(text)) {
            detail::float_bits<T>::store(*number, detail::float_bits<T>::from_non_finite_name(text));
        } else if (type() != kind::number || !detail::parse_float(text.data(), text.data() + text.size(), *number)) {
            number.reset();
        }
        return number;
    }

    std::variant<std::monostate, bool, detail::number_text, std::string, array, object, detail::unread> data_;
};

namespace detail {

template <> inline constexpr bool is_free_form<value> = true;
template <> inline constexpr bool is_free_form<value_object> = true;

struct value_member {
    const std::string key;
    keepsake::value value;
};

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_ONCE bool number_text::operator==(const number_text& other) const {
    if (text == other.text) return true;
    return !is_non_finite(text) && !is_non_finite(other.text) && exact_decimal(text) == exact_decimal(other.text);
}

template <class F> std::string spell_any_float(const F& number) {
    using bits = float_bits<F>;
    if (!bits::is_finite(bits::load(number))) return std::string(bits::non_finite_name(bits::load(number)));
    std::array<char, 48> text{};
    return {text.data(), spell_shortest(text.data(), bits::load(number))};
}
KEEPSAKE_ONCE std::string spell_float(const float& number) { return spell_any_float(number); }
KEEPSAKE_ONCE std::string spell_float(const double& number) { return spell_any_float(number); }

KEEPSAKE_ONCE unread::unread(std::shared_ptr<const checked_text> whole, std::string_view part) noexcept
    : source_(std::move(whole)),
      offset_(static_cast<std::uint32_t>(part.data() - source_->json.data())),
      size_(static_cast<std::uint32_t>(part.size())) {}
KEEPSAKE_ONCE unread::unread(const unread& other) noexcept : unread(other.source_, other.text()) {}
KEEPSAKE_ONCE unread::unread(unread&& other) noexcept
    : source_(std::move(other.source_)),
      offset_(other.offset_),
      size_(other.size_),
      content_(other.content_.load(std::memory_order_relaxed)) {
    other.content_.store(nullptr, std::memory_order_relaxed);
}
KEEPSAKE_NOINLINE KEEPSAKE_ONCE unread::~unread() { delete content(); }

KEEPSAKE_ONCE unread& unread::operator=(unread other) noexcept {
    source_.swap(other.source_);
    offset_ = other.offset_;
    size_ = other.size_;
    other.content_ = content_.exchange(other.content_);
    return *this;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE value& unread::open() const {
    void* known = content_.load(std::memory_order_acquire);
    if (known == nullptr) {
        auto made = std::make_unique<value>(source_->read(*this));
        if (content_.compare_exchange_strong(known, made.get())) return *made.release();
    }
#if defined(KEEPSAKE_EXCEPTIONS)
    if (known == failure_mark()) throw std::bad_alloc();
#endif
    return *static_cast<value*>(known);
}

KEEPSAKE_ONCE value* unread::try_open() const noexcept {
    if (content_.load(std::memory_order_acquire) == nullptr) {
        ignoring_exceptions([this] { static_cast<void>(open()); });
        void* nothing = nullptr;
        if (content_.compare_exchange_strong(nothing, failure_mark())) source_->faults().lacked_memory = true;
    }
    return content();
}

#endif

}  // namespace detail

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_ONCE value::value(std::nullptr_t) noexcept {}
KEEPSAKE_ONCE value::value(std::string text) : data_(std::move(text)) {}
KEEPSAKE_ONCE value::value(std::string_view text) : data_(std::in_place_type<std::string>, text) {}
KEEPSAKE_ONCE value::value(const char* text) : value(std::string_view(text)) {}
KEEPSAKE_ONCE value::value(array elements) : data_(std::move(elements)) {}
KEEPSAKE_ONCE value::value(object members) : data_(std::move(members)) {}
KEEPSAKE_ONCE value::value(detail::number_text number) : data_(std::move(number)) {}
KEEPSAKE_ONCE value::value(detail::unread text) : data_(std::move(text)) {}
KEEPSAKE_ONCE value::value(const value& other) : data_(other.current().data_) {}
KEEPSAKE_ONCE value::value(value&& other) noexcept : data_(std::move(other.data_)) {
    // A number with no text would be no JSON.
    if (std::holds_alternative<detail::number_text>(data_)) other.data_.emplace<std::monostate>();
    if (!std::holds_alternative<detail::unread>(data_)) return;
    // As any list or object that is moved from, it is left empty.
    other.data_ = type() == kind::array ? decltype(data_)(array()) : decltype(data_)(object());
}
KEEPSAKE_ONCE value::~value() = default;

KEEPSAKE_ONCE value& value::operator=(value other) noexcept {
    data_ = std::move(other.data_);
    return *this;
}

KEEPSAKE_ONCE const value& value::opened() const noexcept {
    if (const value* const content = std::get_if<detail::unread>(&data_)->try_open()) return *content;
    static const value no_elements = array();
    static const value no_members = object();
    return type() == kind::array ? no_elements : no_members;
}

KEEPSAKE_ONCE value& value::opened() noexcept {
    const detail::unread& text = *std::get_if<detail::unread>(&data_);
    if (value* const content = text.try_open()) return *content;
    // A copy that has outlived its load keeps its text, as nobody would report the loss.
    if (text.source()->faults().are_watched) *this = type() == kind::array ? value(array()) : value(object());
    return *this;
}

KEEPSAKE_ONCE const value& value::operator[](std::string_view key) const noexcept {
    static const value absent;
    const value* const found = find(key);
    return found != nullptr ? *found : absent;
}

KEEPSAKE_ONCE value& value::operator[](std::string_view key) {
    if (opens_as(*this, kind::object)) return (*as_object())[key];
    // The old content goes last, as adding may throw, and `key` may be a view of it.
    object members;
    value& added = members[key];
    data_ = std::move(members);
    return added;
}

KEEPSAKE_ONCE bool value::operator==(const value& other) const {
    const auto spells = [](const value& string, const value& number) {
        return string.as_string() != nullptr && detail::is_non_finite(*string.as_string()) &&
               *string.as_string() == number.number_text();
    };
    if (type() != other.type()) return spells(*this, other) || spells(other, *this);
    if (opens_as(*this, kind::array) && opens_as(other, kind::array)) return *as_array() == *other.as_array();
    if (opens_as(*this, kind::object) && opens_as(other, kind::object)) return *as_object() == *other.as_object();
    if (const std::string* text = as_string()) return *text == *other.as_string();
    if (const auto* number = std::get_if<detail::number_text>(&data_))
        return *number == *std::get_if<detail::number_text>(&other.data_);
    return get<bool>() == other.get<bool>();
}

#endif

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/value-inl.hpp>
#endif
