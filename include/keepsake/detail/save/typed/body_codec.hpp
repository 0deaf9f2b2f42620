#pragma once

// Which codecs a typed call has. A source file pays for a type's binary writer and generated reader only if it includes
// <keepsake/binary.hpp>. The choice is a default argument of the call's template, so files that differ in that call
// different functions.

#include <optional>
#include <string>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/load/callback.hpp>
#include <keepsake/save/options.hpp>

namespace keepsake::detail {

/// A type's writers, each given an object of it.
struct body_writers {
    using function = result<void> (*)(std::string& out, const void* object, const write_options& options);

    function json;
    function binary;

    result<void> write(body_format format, std::string& out, const void* object, const write_options& options) const {
        if (format == body_format::json) return json(out, object, options);
        // Migrations and the guard would expect that style, and the bytes do not have it.
        if (options.dialect != dialect::native || options.enums == enum_style::numbers) {
            return error{.code = errc::invalid_state,
                         .detail =
                             "body_format::binary keeps enums by name, in the native dialect, so it cannot go "
                             "with plain, another dialect or enum_style::numbers"};
        }
        if (binary != nullptr) return binary(out, object, options);
        return error{
            .code = errc::invalid_state,
            .detail = "body_format::binary needs #include <keepsake/binary.hpp> in the source file that saves"};
    }
};

template <class T, class Codec>
result<void> write_object(std::string& out, const void* object, const write_options& options) {
    return Codec::write(out, *static_cast<const T*>(object), options);
}

/// `Binary` is `binary_codec<T>`, or void.
template <class T, class Binary> struct body_codec {
    static constexpr body_writers writers() { return {write_object<T, json_codec<T>>, write_object<T, Binary>}; }

    static result<void> read(std::optional<T>& out, const input& body, const read_options& options) {
        return body.open != nullptr ? Binary::read(out, body, options) : json_codec<T>::read(out, body, options);
    }
    static result<void> read_into(T& target, const input& body, const read_options& options, absent_fields absent) {
        return body.open != nullptr ? Binary::read_into(target, body, options, absent)
                                    : json_codec<T>::read_into(target, body, options, absent);
    }
};

template <class T> struct body_codec<T, void> : json_codec<T> {
    static constexpr body_writers writers() { return {write_object<T, json_codec<T>>, nullptr}; }
};

/// <keepsake/binary.hpp> adds a better overload, which gives `binary_codec<T>`.
template <class T> struct binary_probe;
void binary_codec_for(const void* probe);

template <class T>
using body_codec_of = body_codec<T, decltype(binary_codec_for(static_cast<binary_probe<T>*>(nullptr)))>;

}  // namespace keepsake::detail
