#pragma once

/// The binary calls, declared. This header is light, and enough for a type whose `binary_codec` another file compiles.
/// For all other types include <keepsake/binary.hpp>.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/core/binary_probe.hpp>
#include <keepsake/json/calls.hpp>

namespace keepsake {
namespace detail::bin {
class packer;
struct binary_code;
using pack_function = char* (*)(packer&, char*, const void* object, std::size_t depth);
}  // namespace detail::bin

/// A type's whole binary reader and writer. It can be compiled once, as `json_codec` can.
template <class T> struct binary_codec {
    static result<void> write(std::string& out, const T& value, const write_options& options);
    static result<void> read(std::optional<T>& out, const detail::input& from, const read_options& options);
    static result<void> read_into(T& target, const detail::input& from, const read_options& options,
                                  absent_fields absent = absent_fields::stay);
    static detail::bin::binary_code code();
};

/// Replaces `out`, reusing its capacity. After a failure it is empty. Of the options, `context` and `limits` count.
template <writable T> result<void> to_binary_into(std::string& out, const T& value, const write_options& options = {}) {
    return binary_codec<T>::write(out, value, options);
}

template <writable T> result<std::string> to_binary(const T& value, const write_options& options = {}) {
    return {std::in_place,
            [&](std::optional<std::string>& out) { return binary_codec<T>::write(out.emplace(), value, options); }};
}

/// Gives what `from_json` gives for the JSON of the value that was written, whatever type that had.
template <readable T> result<T> from_binary(std::string_view bytes, const read_options& options = {}) {
    detail::check_has_own_version<T>();
    return {std::in_place, [&](std::optional<T>& out) { return binary_codec<T>::read(out, bytes, options); }};
}

/// As `from_json_into`: fields that the bytes lack stay as they are, and a failure changes nothing.
template <readable T>
result<void> from_binary_into(T& target, std::string_view bytes, const read_options& options = {}) {
    detail::check_has_own_version<T>();
    return binary_codec<T>::read_into(target, bytes, options);
}

/// The same for the objects of a `std::tie`.
template <readable... Roots>
result<void> from_binary_into(std::tuple<Roots&...>&& targets, std::string_view bytes,
                              const read_options& options = {}) {
    return keepsake::from_binary_into(targets, bytes, options);
}

/// What `to_json` gives for the value that was written. It needs no type. `limits.max_size` bounds the text.
result<std::string> binary_to_json(std::string_view bytes, const write_options& options = {});

/// Wraps JSON text, made compact, as bytes that load as the text does. With no type they are no smaller or faster.
result<std::string> json_to_binary(std::string_view text, const read_options& options = {});

namespace detail::bin {
inline constexpr std::string_view magic = "\x89KSB";

/// Makes the source of an `input` that is binary.
result<void> open_data(const input& from, const read_options& options, opened_source& opened);
}  // namespace detail::bin

/// Whether `bytes` start as those of `to_binary` do, which no JSON does.
constexpr bool is_binary(std::string_view bytes) { return bytes.starts_with(detail::bin::magic); }

}  // namespace keepsake
