#pragma once

/// `to_json` and `to_json_into`. This header does not include simdjson, so it builds for any target on its own.

#include <cstddef>
#include <memory>
#include <string>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/json/writer/values.hpp>
#include <keepsake/detail/table/type_table.hpp>
#include <keepsake/json/calls.hpp>

namespace keepsake {
namespace detail {

template <class Model> char* write_plainly(writer& w, char* p, const void* object, std::size_t depth) {
    return write_value<Model>(w, p, *static_cast<const typename Model::type*>(object), depth);
}

/// Writes a value whose pointers, if it has any, all stay inside it.
template <class Model> char* write_erased(writer& w, char* p, const void* object, std::size_t depth) {
    using T = typename Model::type;
    if constexpr (!has_pointers<Model>) {
        return write_value<Model>(w, p, *static_cast<const T*>(object), depth);
    } else if constexpr (Model::kind == shape::record && features_of<Model>.subclasses) {
        const bool open_ended = field_names<T>.find("references") == name_table::none;
        return write_with_links(w, p, {object, Model{}}, &write_plainly<Model>, depth, open_ended);
    } else {
        return write_with_links(w, p, {object, Model{}}, &write_plainly<Model>, depth, false);
    }
}

/// `out` is empty after a failure and after an exception.
result<void> write_document(std::string& out, const void* value, write_function root, const write_options& options);

}  // namespace detail

template <class T> detail::type_summary json_codec<T>::summary() {
    constexpr detail::features uses = detail::features_of<detail::model_of<T>>;
    return {detail::table_of<T, detail::no_operations>, uses.revision, uses.free_form, uses.open};
}

template <class T> result<void> json_codec<T>::write(std::string& out, const T& value, const write_options& options) {
    return detail::write_document(out, std::addressof(value), &detail::write_erased<detail::model_of<T>>, options);
}

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/write-inl.hpp>
#endif
