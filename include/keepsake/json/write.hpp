#pragma once

/// `to_json` and `to_json_into`. This header does not include simdjson, so it builds for any target on its own.

#include <memory>
#include <string>

#include <keepsake/core/compiler.hpp>
#include <keepsake/core/exceptions.hpp>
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

/// `out` is empty after a failure and after an exception.
inline result<void> write_document(std::string& out, const void* value, write_root root, const write_options& options) {
    return or_out_of_memory([&] {
        unless_finished half_written([&] { out.clear(); });
        result<void> outcome = (options.pretty ? write_pretty : write_compact)(out, value, root, options);
        half_written.finished();
        return outcome;
    });
}

}  // namespace detail

template <class T> result<void> json_codec<T>::write(std::string& out, const T& value, const write_options& options) {
    const detail::write_root root = [](detail::writer& w, char* p, const void* object) {
        return detail::write_value<detail::model_of<T>>(w, p, *static_cast<const T*>(object), 0);
    };
    return detail::write_document(out, std::addressof(value), root, options);
}

}  // namespace keepsake
