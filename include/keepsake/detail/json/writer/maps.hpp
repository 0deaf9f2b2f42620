#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/text/fused_key.hpp>
#include <keepsake/detail/json/writer/enums.hpp>
#include <keepsake/detail/json/writer/equal_keys.hpp>
#include <keepsake/detail/json/writer/order.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/json/writer/records.hpp>
#include <keepsake/detail/table/complaints.hpp>

namespace keepsake::detail {

/// Calls `write_one(p, element)` for each element, between brackets and with commas.
template <class KeyModel, class Container, class WriteOne>
KEEPSAKE_INLINE char* write_items(writer& w, char* p, const Container& items, std::size_t depth, char opener,
                                  WriteOne write_one) {
    if (!w.may_open(p, depth)) return p;
    *p++ = opener;
    visit_in_stable_order<KeyModel>(w, items, depth, [&](const auto& item) {
        p = write_one(w.room(p), item);
        *p++ = ',';
    });
    return close_items(w, p, std::begin(items) != std::end(items), opener == '[' ? ']' : '}');
}

/// Whether a map with such keys, each once, is an object unless it declares a layout.
constexpr bool keys_an_object(shape key, dialect spelling) {
    if (spelling == dialect::newtonsoft && (key == shape::floating || key == shape::boolean)) return true;
    return is_textual(key) && spelling != dialect::unity;
}

/// Puts quotes around the key from `position` to `p` if it came out as a number.
inline char* quote_key(writer& w, std::size_t position, char* p) {
    char* const key = w.at(position);
    if (w.failed() || *key == '"') return p;
    std::memmove(key + 1, key, static_cast<std::size_t>(p - key));
    *key = '"';
    return put(p + 1, "\"");
}

template <class Model> char* write_as_object(writer& w, char* p, const typename Model::type& map, std::size_t depth) {
    return write_items<typename Model::key>(w, p, map, depth, '{', [&](char* at, const auto& entry) {
        const std::size_t position = w.offset(at);
        const bool value_names = std::exchange(w.enum_names, w.options.enums != enum_style::numbers);
        at = write_value<typename Model::key>(w, at, entry.first, depth + 1);
        using key = unadapted<typename Model::key>;
        if constexpr (key::kind == shape::enumeration) {
            if (!w.failed() && *w.at(position) != '"')
                refuse_if_name(w, position, at, enum_table_of<typename key::type>);
        } else if constexpr (key::kind == shape::boolean) {
            // As keys, .NET has `True` and `1` for `true` and `1.0`.
            if (!w.failed()) *w.at(position) = *w.at(position) == 't' ? 'T' : 'F';
        } else if constexpr (key::kind == shape::floating) {
            if (!w.failed() && at[-2] == '.' && at[-1] == '0') at -= 2;
        }
        at = quote_key(w, position, at);
        w.enum_names = value_names;
        return write_value<typename Model::mapped>(w, put(at, ":"), entry.second, depth + 1);
    });
}

template <class Model, class Layout>
char* write_as_entries(writer& w, char* p, const typename Model::type& map, std::size_t depth) {
    return write_items<typename Model::key>(w, p, map, depth, '[', [&](char* at, const auto& entry) {
        if (!w.may_open(at, depth + 1)) return at;
        at = write_layout_key<Layout, 0>(w, at);
        at = write_value<typename Model::key>(w, at, entry.first, depth + 2);
        at = write_layout_key<Layout, 1>(w, at);
        at = write_value<typename Model::mapped>(w, at, entry.second, depth + 2);
        return put(w.room(at), "}");
    });
}

template <class Model> char* write_as_parallel(writer& w, char* p, const typename Model::type& map, std::size_t depth) {
    using key = typename Model::key;
    if (!w.may_open(p, depth)) return p;
    p = write_layout_key<typename Model::layout, 0>(w, p);
    p = write_items<key>(w, p, map, depth + 1, '[',
                         [&](char* at, const auto& entry) { return write_value<key>(w, at, entry.first, depth + 2); });
    p = write_layout_key<typename Model::layout, 1>(w, p);
    p = write_items<key>(w, p, map, depth + 1, '[', [&](char* at, const auto& entry) {
        return write_value<typename Model::mapped>(w, at, entry.second, depth + 2);
    });
    return put(w.room(p), "}");
}

template <class Model> char* write_as_keyed(writer& w, char* p, const typename Model::type& map, std::size_t depth) {
    if constexpr (Model::mapped::kind == shape::record) {
        static_assert(keying_field<Model> != no_index,
                      "keepsake: keyed_by names a member that is not saved, so the map would lose its keys; save that "
                      "member, or use entry_list<>");
    }
    return write_items<typename Model::key>(w, p, map, depth, '[', [&](char* at, const auto& entry) {
        if (!(entry.second.*Model::layout::key_member == entry.first)) {
            w.fail(at, make_diagnostic(errc::invalid_value, complaint::other_key));
        }
        return write_value<typename Model::mapped>(w, at, entry.second, depth + 1);
    });
}

template <class Model> char* write_map(writer& w, char* p, const typename Model::type& map, std::size_t depth) {
    constexpr map_form form = Model::layout::form;
    if constexpr (unique_keys<typename Model::type>) refuse_equal_keys<typename Model::key>(w, p, map, depth);
    if constexpr (form == map_form::keyed) {
        return write_as_keyed<Model>(w, p, map, depth);
    } else if constexpr (form == map_form::parallel) {
        return write_as_parallel<Model>(w, p, map, depth);
    } else {
        constexpr shape key = unadapted<typename Model::key>::kind;
        if constexpr (form == map_form::automatic && keys_an_object(key, dialect::newtonsoft) &&
                      unique_keys<typename Model::type>) {
            if (keys_an_object(key, w.options.dialect)) return write_as_object<Model>(w, p, map, depth);
        }
        return write_as_entries<Model, typename Model::layout>(w, p, map, depth);
    }
}

}  // namespace keepsake::detail
