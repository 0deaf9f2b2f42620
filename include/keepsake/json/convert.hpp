#pragma once

#include <optional>
#include <string>
#include <utility>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake {
namespace detail {

template <class To> result<To> read_converted(const result<std::string>& text, const read_options& options) {
    return {std::in_place, [&](std::optional<To>& out) -> result<void> {
                if (!text) return text.error();
                result<void> converted = json_codec<To>::read(out, *text, options);
                // Lines and columns would be those of a text that the caller never sees.
                converted.annotate([](diagnostic& note) { note.line = note.column = 0; });
                converted.warn(text.warnings());
                return converted;
            }};
}

}  // namespace detail

/// The JSON of `object`, as a `value`.
template <writable T> result<value> to_value(const T& object, const write_options& options = {}) {
    const bool bare_nan = options.dialect == dialect::unity;
    return detail::or_out_of_memory([&] {
        return detail::read_converted<value>(to_json(object, options), {.lenient = bare_nan, .limits = options.limits});
    });
}

/// Reads a `T` from a `value`, as `from_json` would from its text. Errors have a path but no line.
template <readable T> result<T> from_value(const value& json, const read_options& options = {}) {
    detail::check_has_own_version<T>();
    return detail::read_converted<T>(to_json(json, {.limits = options.limits}), options);
}

}  // namespace keepsake
