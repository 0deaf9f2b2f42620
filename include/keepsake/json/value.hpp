#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/json/text/numbers.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>
#include <keepsake/json/value_object.hpp>

namespace keepsake {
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

    /// Empty unless the source is JSON text.
    [[nodiscard]] std::string_view text() const;

    /// Null until `open` is called. From then on the source no longer counts.
    [[nodiscard]] value* content() const noexcept { return content_.load(std::memory_order_acquire); }
    /// Builds one level. Threads that race here all get the same content.
    [[nodiscard]] value& open() const;

private:
    std::shared_ptr<source> in_;
    std::uint64_t at_;
    mutable std::atomic<value*> content_{nullptr};
};

/// A valid JSON number, or a bare NaN or infinity from lenient text.
struct number_text {
    explicit number_text(std::string_view spelling) : text(spelling) {}

    std::string text;

    bool operator==(const number_text& other) const;
};

/// Whether `text` is a number with a whole value in the range.
bool integer_in(std::string_view text, integer_range range, std::uint64_t& bits);

std::string spell_float(const float& number);
std::string spell_float(const double& number);

/// Gives `out` what a source has taken. False for a fault.
bool set_scalar(value& out, token kind, std::string_view text);

template <class T>
concept value_integer = std::integral<T> && !std::same_as<T, bool> && !std::same_as<T, char> && sizeof(T) <= 8;
template <class T>
concept value_float = std::same_as<T, float> || std::same_as<T, double>;

}  // namespace detail

/// Any JSON. It keeps the order of keys, and each number as it was written. In a migration, a list or an object is
/// built when it is first looked into, so a call that looks into one may throw `std::bad_alloc`.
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
    explicit value(detail::unread slice);

    value(const value& other);
    value(value&& other) noexcept;
    ~value();

    /// By value, so that the source may be a part of this value.
    value& operator=(value other) noexcept;

    [[nodiscard]] kind type() const noexcept {
        if (const auto* slice = std::get_if<detail::unread>(&data_))
            return slice->is_list() ? kind::array : kind::object;
        return static_cast<kind>(data_.index());
    }
    [[nodiscard]] bool is_null() const noexcept { return type() == kind::null; }

    /// The content, or null if it is of another kind.
    [[nodiscard]] const std::string* as_string() const noexcept { return std::get_if<std::string>(&data_); }
    [[nodiscard]] std::string* as_string() noexcept { return std::get_if<std::string>(&data_); }
    [[nodiscard]] const array* as_array() const { return std::get_if<array>(&seen_as(kind::array).data_); }
    [[nodiscard]] array* as_array() { return std::get_if<array>(&seen_as(kind::array).data_); }
    [[nodiscard]] const object* as_object() const { return std::get_if<object>(&seen_as(kind::object).data_); }
    [[nodiscard]] object* as_object() { return std::get_if<object>(&seen_as(kind::object).data_); }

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
            if (std::uint64_t bits = 0; detail::integer_in(number_text(), detail::range_of<T>, bits))
                return static_cast<T>(bits);
        } else if constexpr (detail::value_float<T>) {
            return get_float<T>();
        } else if (const T* content = std::get_if<T>(&data_)) {
            return *content;
        }
        return std::nullopt;
    }

    /// The number of elements or members. 0 for the other kinds.
    [[nodiscard]] std::size_t size() const {
        if (const array* elements = as_array()) return elements->size();
        return as_object() != nullptr ? as_object()->size() : 0;
    }

    /// Null unless this is an object with the key.
    [[nodiscard]] const value* find(std::string_view key) const {
        return as_object() != nullptr ? as_object()->find(key) : nullptr;
    }
    [[nodiscard]] value* find(std::string_view key) {
        return as_object() != nullptr ? as_object()->find(key) : nullptr;
    }
    [[nodiscard]] bool contains(std::string_view key) const {
        return as_object() != nullptr && as_object()->contains(key);
    }

    /// The member, or a null value if there is none.
    [[nodiscard]] const value& operator[](std::string_view key) const;

    /// The member, added if it is not there. Anything but an object is first replaced by an empty one.
    value& operator[](std::string_view key);

    /// Elements are reached through `as_array()`. This keeps `v[0]` from taking 0 for a null key.
    template <std::integral Index> void operator[](Index) const = delete;

    /// False unless this is an object with the key.
    bool erase(std::string_view key) { return as_object() != nullptr && as_object()->erase(key); }
    bool rename(std::string_view from, std::string_view to) {
        return as_object() != nullptr && as_object()->rename(from, to);
    }

    /// Numbers compare by their exact value, and objects in any order of keys. NaN and the infinities equal the strings
    /// that they are written as.
    bool operator==(const value& other) const;

private:
    friend bool detail::set_scalar(value& out, detail::token kind, std::string_view text);

    /// Null unless it is a list or an object that nobody has looked into.
    friend const detail::unread* unread_part(const value& json) noexcept {
        const auto* slice = std::get_if<detail::unread>(&json.data_);
        return slice != nullptr && slice->content() == nullptr ? slice : nullptr;
    }

    /// The content of a slice that has been opened, and otherwise the value itself.
    friend const value& as_it_stands(const value& json) noexcept {
        const auto* slice = std::get_if<detail::unread>(&json.data_);
        return slice != nullptr && slice->content() != nullptr ? *slice->content() : json;
    }

    /// Opens a slice of that kind.
    [[nodiscard]] value& seen_as(kind wanted) const {
        const auto* slice = std::get_if<detail::unread>(&data_);
        return slice != nullptr && type() == wanted ? slice->open() : const_cast<value&>(*this);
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

KEEPSAKE_INLINE bool is_same_key(std::string_view a, std::string_view b) {
    return a.size() == b.size() && (a.empty() || same_bytes(a.data(), b.data(), a.size()));
}

template <class Member> value::object& refuse_to_keep_keys() {
    static_assert(never<Member>, "keepsake: .unknown_keys() needs a member of type keepsake::value::object");
    return refuse_to_keep_keys<Member>();
}

/// The member of `T` that is declared with `.unknown_keys()`.
template <class T, class Tied> auto& kept_keys(const Tied& members) {
    auto& member = fields_of<T>::unknown_keys(members);
    using type = std::remove_cvref_t<decltype(member)>;
    if constexpr (std::same_as<type, value::object>) {
        return member;
    } else {
        return refuse_to_keep_keys<type>();
    }
}

/// A new member at the end. It takes the place of any that has the key, which `was_there` tells.
value& add_last(value_object& members, std::string_view key, bool& was_there);

}  // namespace detail
}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/value-inl.hpp>
#endif
