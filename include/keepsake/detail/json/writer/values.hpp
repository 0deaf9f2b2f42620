#pragma once

#include <cstddef>
#include <cstring>
#include <iterator>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/json/writer/records.hpp>
#include <keepsake/detail/json/writer/scalars.hpp>
#include <keepsake/detail/reflect/container_members.hpp>
#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/detail/table/features.hpp>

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

/// What the guard gets in place of a value that only the game's code can give.
inline constexpr char unseen_value[] = "{}";

template <class Key>
concept key_converted_by_game = Key::kind >= shape::optional && features_of<Key>.game_conversions;

template <class Model> char* write_map(writer& w, char* p, const typename Model::type& map, std::size_t depth) {
    if constexpr (key_converted_by_game<typename Model::key>) {
        if (w.options.caller.made_it_up) return put(p, unseen_value);
    }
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

template <class Model>
KEEPSAKE_NOINLINE char* write_sequence(writer& w, char* p, const typename Model::type& items, std::size_t depth) {
    using element = typename Model::element;
    if constexpr (set_like<typename Model::type>) {
        if (key_converted_by_game<element> && w.options.caller.made_it_up) return put(p, unseen_value);
    }
    if constexpr (unique_set<typename Model::type>) refuse_equal_keys<element>(w, p, items, depth);
    return write_items<element>(w, p, items, depth, '[', [&](char* at, const typename element::type& item) {
        return write_value<element>(w, at, item, depth + 1);
    });
}

template <class Model, std::size_t... I>
char* write_tuple(writer& w, char* p, [[maybe_unused]] const typename Model::type& tuple, std::size_t depth,
                  std::index_sequence<I...> /*elements*/) {
    if (!w.may_open(p, depth)) return p;
    *p++ = '[';
    ((p = put(write_value<typename Model::template element<I>>(w, w.room(p), std::get<I>(tuple), depth + 1), ",")),
     ...);
    return close_items(w, p, sizeof...(I) != 0, ']');
}

template <class Model> char* write_optional(writer& w, char* p, const typename Model::type& holder, std::size_t depth) {
    using element = typename Model::element;
    constexpr shape inner = unadapted<element>::kind;
    if constexpr (points_into_hierarchy<typename Model::type> && element::kind == shape::variant) {
        if (!holder && writes_rows(w, true)) return w.links->write_row(w, p, nullptr, depth);
    }
    // An adapter may not be able to load the empty string.
    if (!holder)
        return element::kind == shape::string && w.options.dialect == dialect::unity ? put(p, "\"\"") : put(p, "null");
    const std::size_t position = w.offset(p);
    if constexpr (owning_pointer<typename Model::type> && has_pointers<Model>) {
        p = w.links->inside(true, [&] { return write_value<element>(w, p, content_of<Model>(holder), depth); });
    } else {
        p = write_value<element>(w, p, *holder, depth);
    }
    if ((inner == shape::optional || inner == shape::reference || inner == shape::free_form) && !w.failed() &&
        *w.at(position) == 'n') {
        // A weak pointer may expire at any time, and either way there is no object.
        if constexpr (is_instance<typename element::type, std::weak_ptr>) return p;
        w.fail(w.at(position), errc::lossy_value, complaint::holds_null);
    }
    return p;
}

template <class Model> char* write_pointer(writer& w, char* p, const typename Model::type& pointer, std::size_t depth) {
    using T = typename Model::type;
    constexpr bool as_row = in_hierarchy<pointee_of<T>>;
    const auto& held = locked(pointer);
    if (!held) return as_row && writes_rows(w, true) ? w.links->write_row(w, p, nullptr, depth) : put(p, "null");
    const identity object = identity_of(std::to_address(held));
    if constexpr (is_instance<T, std::shared_ptr>) {
        if (char* const next = w.links->write_reference(w, p, object, pointer_kind::shared, as_row, depth)) return next;
        if (!w.links->own(object, pointer)) w.fail(p, *w.links->fault);
        return write_optional<typename Model::owned>(w, p, pointer, depth);
    } else {
        return w.links->write_reference(w, p, object, kind_of_pointer<T>, as_row, depth);
    }
}

template <class Model> char* write_adapted(writer& w, char* p, const typename Model::type& value, std::size_t depth) {
    if constexpr (converted_by_game<Model>) {
        if (w.options.caller.made_it_up) [[unlikely]]
            return put(p, unseen_value);
    }
    const auto& saved = Model::save(value, w.options.context);
    if constexpr (is_result<std::remove_cvref_t<decltype(saved)>>) {
        if (!is_clean(saved.status()) && !w.absorb(p, saved.status())) return p;
        return write_value<typename Model::saved>(w, p, *saved, depth);
    } else {
        return write_value<typename Model::saved>(w, p, saved, depth);
    }
}

/// Writes one value inside `depth` lists and objects. There is `writer::value_room` at `p`, and room for one more
/// character after the value.
template <class Model>
KEEPSAKE_INLINE char* write_value([[maybe_unused]] writer& w, char* p,
                                  [[maybe_unused]] const typename Model::type& value,
                                  [[maybe_unused]] std::size_t depth) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::sequence || kind == shape::map || kind == shape::bytes || kind == shape::string)
        check_only_elements<T>();
    if constexpr (kind == shape::boolean) {
        return write_boolean(p, value);
    } else if constexpr (kind == shape::integer) {
        return write_integer(p, value);
    } else if constexpr (kind == shape::floating) {
        return write_float(w, p, value);
    } else if constexpr (kind == shape::character) {
        return w.options.dialect == dialect::unity ? write_integer(p, static_cast<unsigned char>(value))
                                                   : write_character(w, p, value);
    } else if constexpr (kind == shape::string && char_buffer<T>) {
        return write_char_buffer(w, p, {value, sizeof value});
    } else if constexpr (kind == shape::string) {
        return write_string(w, p, {value.data(), value.size()});
    } else if constexpr (kind == shape::bytes) {
        return write_bytes(w, p, std::as_bytes(std::span(std::data(value), std::size(value))), depth);
    } else if constexpr (kind == shape::enumeration) {
        return write_enum(w, p, value);
    } else if constexpr (kind == shape::optional) {
        return write_optional<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::sequence) {
        if (std::begin(value) == std::end(value)) return w.may_open(p, depth) ? put(p, "[]") : p;
        return write_sequence<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::tuple) {
        return write_tuple<Model>(w, p, value, depth, std::make_index_sequence<Model::size>{});
    } else if constexpr (kind == shape::map) {
        return write_map<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::record) {
        return write_record(w, p, value, depth);
    } else if constexpr (usable_variant<Model>) {
        return write_variant(w, p, value, depth, alternative_indices<T>{});
    } else if constexpr (kind == shape::reference) {
        return write_pointer<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::adapted && has_pointers<Model>) {
        return w.links->inside(false, [&] { return write_adapted<Model>(w, p, value, depth); });
    } else if constexpr (kind == shape::adapted) {
        return write_adapted<Model>(w, p, value, depth);
    } else if constexpr (is_pimpl<Model>) {
        return Model::codec::write(w, p, value, depth);
    } else if constexpr (kind == shape::free_form) {
        return write_free_form(w, p, value, depth);
    } else {
        static_assert(kind == shape::invalid || kind == shape::variant);
        return p;
    }
}

}  // namespace keepsake::detail
