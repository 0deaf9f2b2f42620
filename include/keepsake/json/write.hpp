#pragma once

/// `to_json` and `to_json_into`. This header does not include simdjson, so it builds for any target on its own.

#include <memory>
#include <string>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/calls.hpp>
#include <keepsake/json/writer/indent.hpp>
#include <keepsake/json/writer/values.hpp>

namespace keepsake {
namespace detail {

using write_root = char* (*)(writer&, char*, const void*);

inline result<void> write_compact(std::string& out, const void* value, write_root root, const write_options& options) {
    writer w(out, options);
    return w.finish(root(w, w.start(), value));
}

KEEPSAKE_NOINLINE inline result<void> write_pretty(std::string& out, const void* value, write_root root,
                                                   const write_options& options) {
    std::string compact;
    result<void> outcome = write_compact(compact, value, root, options);
    result<void> indented = indent(out, compact, options);
    return indented ? std::move(outcome) : std::move(indented);
}

}  // namespace detail

template <class T> result<void> json_codec<T>::write(std::string& out, const T& value, const write_options& options) {
    const detail::write_root root = [](detail::writer& w, char* p, const void* object) {
        return detail::write_value<detail::model_of<T>>(w, p, *static_cast<const T*>(object), 0);
    };
    return (options.pretty ? detail::write_pretty : detail::write_compact)(out, std::addressof(value), root, options);
}

}  // namespace keepsake
