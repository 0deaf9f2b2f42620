#pragma once

#include <optional>
#include <string>
#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake {
/// The JSON of `object`, as a `value`.
template <writable T> result<value> to_value(const T& object, const write_options& options = {}) {
    return {std::in_place, [&](std::optional<value>& out) {
                return detail::or_out_of_memory([&]() -> result<void> {
                    const result<std::string> text = to_json(object, options);
                    if (!text) return text.error();
                    const bool bare_nan = options.dialect == dialect::unity;
                    result<void> read =
                        json_codec<value>::read(out, *text, {.lenient = bare_nan, .limits = options.limits});
                    // Lines and columns would be those of a text that the caller never sees.
                    read.annotate([](diagnostic& note) { note.line = note.column = 0; });
                    read.warn(text.warnings());
                    return read;
                });
            }};
}

/// Reads a `T` from a `value`, as `from_json` would from its text. Errors have a path but no line.
template <readable T> result<T> from_value(const value& json, const read_options& options = {}) {
    detail::check_has_own_version<T>();
    return {std::in_place,
            [&](std::optional<T>& out) { return json_codec<T>::read(out, detail::input_of(json), options); }};
}

}  // namespace keepsake
