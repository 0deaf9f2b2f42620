#pragma once

#include <cstddef>
#include <iterator>
#include <tuple>
#include <utility>

#include <keepsake/detail/json/predict/records.hpp>
#include <keepsake/detail/load/fill.hpp>
#include <keepsake/detail/reflect/model.hpp>

namespace keepsake::detail {

/// The key of an object, which holds a number in quotes.
template <class Key> const char* predict_object_key(predictor& c, const char* p, typename Key::type& key) {
    if (!c.next_is(p, '"')) return nullptr;
    if constexpr (unadapted<Key>::kind == shape::integer || unadapted<Key>::kind == shape::enumeration) {
        if (p + 1 != c.end && (is_digit(p[1]) || p[1] == '-')) {
            if constexpr (unadapted<Key>::kind == shape::enumeration) {
                // A declared name may look like a number.
                std::string_view text;
                predict_text(c, p, text);
                if (enum_table_of<typename unadapted<Key>::type>.names.find(text) != name_table::none) return nullptr;
            }
            p = predict_value<Key>(c, p + 1, key);
            return p != nullptr && c.next_is(p, '"') ? p + 1 : nullptr;
        }
    }
    return predict_value<Key>(c, p, key);
}

template <class Model> const char* predict_as_object(predictor& c, const char* start, typename Model::type& map) {
    return predict_items(c, start, '{', [&](const char* p) -> const char* {
        // It may be Newtonsoft's and no entry, which is for the reader to say.
        if (c.options.lenient && starts_with(p, c.end, "\"$")) return nullptr;
        return read_entry<Model>(c.links, map, c.options.context, [&](auto& key, auto& mapped) {
            p = predict_object_key<typename Model::key>(c, p, key);
            if (p != nullptr) p = c.next_is(p, ':') ? c.past_space(p + 1) : c.past(p, ':');
            return p != nullptr ? predict_value<typename Model::mapped>(c, p, mapped) : nullptr;
        });
    });
}

template <class Model> const char* predict_keyed(predictor& c, const char* p, typename Model::mapped::type& out) {
    if constexpr (Model::mapped::kind == shape::record) {
        return predict_record<keying_field<Model>>(c, p, out);
    } else {
        return predict_value<typename Model::mapped>(c, p, out);
    }
}

template <class Model> const char* predict_as_list(predictor& c, const char* list, typename Model::type& map) {
    return predict_items(c, list, '[', [&](const char* start) {
        return read_entry<Model>(c.links, map, c.options.context, [&](auto& key, auto& mapped) {
            if constexpr (Model::layout::form == map_form::keyed) {
                const char* const next = predict_keyed<Model>(c, start, mapped);
                if (next != nullptr) set_element(key, mapped.*Model::layout::key_member);
                return next;
            } else {
                const char* p = start;
                constexpr const auto& names = fused_layout_keys<typename Model::layout>;
                std::uint64_t absent = 0;
                const bool read =
                    c.open(p, '{') &&
                    predict_field<typename Model::key>(c, p, start, names.text, names.starts[1], absent, 1, key) &&
                    predict_field<typename Model::mapped>(c, p, start, names.text + names.starts[1],
                                                          names.starts[2] - names.starts[1], absent, 1, mapped);
                return read && absent == 0 ? c.close(p, '}') : nullptr;
            }
        });
    });
}

/// Reads the keys once to find the values, then both lists in step.
template <class Model> const char* predict_as_parallel(predictor& c, const char* start, typename Model::type& map) {
    constexpr const auto& names = fused_layout_keys<typename Model::layout>;
    const std::size_t warnings = warnings_so_far(c);
    const char* const keys = c.open(start, '{') ? predict_key(c, start, start, names.text, names.starts[1]) : nullptr;
    if (keys == nullptr) return nullptr;
    std::size_t left = 0;
    const char* p = predict_items(c, keys, '[', [&](const char* at) {
        element_holder<typename Model::key::type> key(c.options.context);
        ++left;
        return predict_value<typename Model::key>(c, at, *key);
    });
    if (p != nullptr) p = predict_key(c, p, start, names.text + names.starts[1], names.starts[2] - names.starts[1]);
    // A warning about a key would be given twice.
    if (p == nullptr || warnings_so_far(c) != warnings) return nullptr;
    const char* before_key = keys;
    p = predict_items(c, p, '[', [&](const char* at) {
        return read_entry<Model>(c.links, map, c.options.context, [&](auto& key, auto& mapped) -> const char* {
            if (left-- == 0) return nullptr;
            before_key = predict_value<typename Model::key>(c, c.past_space(c.past_space(before_key) + 1), key);
            return before_key != nullptr ? predict_value<typename Model::mapped>(c, at, mapped) : nullptr;
        });
    });
    return p != nullptr && left == 0 ? c.close(p, '}') : nullptr;
}

/// The forms that the writer gives this map, in any dialect.
template <class Model> const char* predict_map(predictor& c, const char* p, typename Model::type& map) {
    make_empty(map, c.options);
    if constexpr (Model::layout::form == map_form::parallel) {
        return linked<typename Model::key> ? nullptr : predict_as_parallel<Model>(c, p, map);
    } else {
        if constexpr (Model::layout::form == map_form::automatic && textual_key<typename Model::key>) {
            if (c.next_is(p, '{')) return predict_as_object<Model>(c, p, map);
        }
        return predict_as_list<Model>(c, p, map);
    }
}

template <class Model>
KEEPSAKE_NOINLINE const char* predict_growing(predictor& c, const char* list, typename Model::type& out) {
    make_empty(out, c.options);
    const bool lacked_field = c.lacked_field;
    const char* const next = predict_items(c, list, '[', [&](const char* p) -> const char* {
        if (is_full(out)) return nullptr;
        // The reader counts the elements first.
        if constexpr (ring<typename Model::type>) {
            if (out.full()) return nullptr;
        }
        const list_progress text{static_cast<std::size_t>(p - list), static_cast<std::size_t>(c.end - p)};
        add_element(out, text, c.options.context, [&](auto& element) {
            p = predict_value<typename Model::element>(c, p, element);
            if constexpr (confused_by_nan<typename Model::type, typename Model::element>) {
                if (p != nullptr && holds_nan<typename Model::element>(element, c.options.context)) p = nullptr;
            }
            return p != nullptr;
        });
        return p;
    });
    c.lacked_field = lacked_field;
    trim_forecast(out);
    return next;
}

template <class Model> const char* predict_fixed(predictor& c, const char* p, typename Model::type& out) {
    std::size_t count = 0;
    p = predict_items(c, p, '[', [&](const char* at) -> const char* {
        if (count == std::size(out)) return nullptr;
        reset_part<Model, typename Model::element>(out[count], c.options.context);
        return predict_value<typename Model::element>(c, at, out[count++]);
    });
    return count == std::size(out) || requires { Model::any_length; } ? p : nullptr;
}

template <class Model, std::size_t... I>
const char* predict_tuple(predictor& c, const char* p, [[maybe_unused]] typename Model::type& out,
                          std::index_sequence<I...> /*elements*/) {
    if (!c.open(p, '[')) return nullptr;
    p = c.past_space(p + 1);
    const bool read =
        (((I == 0 || (p = c.past(p, ',')) != nullptr) &&
          (reset_part<Model, typename Model::template element<I>>(std::get<I>(out), c.options.context),
           (p = predict_value<typename Model::template element<I>>(c, p, std::get<I>(out))) != nullptr)) &&
         ...);
    return read ? c.close(p, ']') : nullptr;
}

template <class Model> const char* predict_optional(predictor& c, const char* p, typename Model::type& out) {
    if (!starts_with(p, c.end, "null")) {
        const auto read = [&](auto& content) { return predict_value<typename Model::element>(c, p, content); };
        if constexpr (linked<Model> && owning_pointer<typename Model::type>) {
            return c.links.inside(true, [&] { return read_content<Model>(out, c.options.context, read); });
        } else {
            return read_content<Model>(out, c.options.context, read);
        }
    }
    drop_content<Model>(out, c.options.context);
    return p + 4;
}

template <class Model> const char* predict_adapted(predictor& c, const char* p, typename Model::type& out) {
    auto stored = Model::start_from(out, c.options.context);
    p = predict_value<typename Model::stored>(c, p, stored);
    // An adapter must not see the 3 of 3.5.
    if (p == nullptr || (p != c.end && (is_digit(*p) || *p == '.' || ascii_lower(*p) == 'e'))) return nullptr;
    return fill_adapted<Model>(out, stored, c.options, [](const result<void>&) { return false; }) ? p : nullptr;
}

/// `p` is at the value's first byte. What follows the value is the caller's to check.
template <class Model>
KEEPSAKE_INLINE const char* predict_value([[maybe_unused]] predictor& c, [[maybe_unused]] const char* p,
                                          [[maybe_unused]] typename Model::type& out) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (drops_owned<Model>) drop_owned<Model>(out, c.options.context);
    if constexpr (kind == shape::boolean) {
        return parse_boolean(p, c.end, out);
    } else if constexpr (kind == shape::integer) {
        return parse_integer(p, c.end, out);
    } else if constexpr (kind == shape::floating) {
        return parse_float(p, c.end, out);
    } else if constexpr (kind == shape::character) {
        return predict_character(c, p, out);
    } else if constexpr (kind == shape::string) {
        return predict_string(c, p, out);
    } else if constexpr (kind == shape::bytes) {
        return predict_bytes(c, p, out);
    } else if constexpr (kind == shape::enumeration) {
        return predict_enum(c, p, out);
    } else if constexpr (kind == shape::optional) {
        return predict_optional<Model>(c, p, out);
    } else if constexpr (kind == shape::sequence && fixed_list<T>) {
        return predict_fixed<Model>(c, p, out);
    } else if constexpr (kind == shape::sequence) {
        if (starts_with(p, c.end, "[]") && has_no_elements(out) && !uses_arena<T> && c.depth_left != 0) return p + 2;
        if constexpr (linked<Model>) {
            return predict_linked_list<Model>(c, p, out);
        } else {
            return predict_growing<Model>(c, p, out);
        }
    } else if constexpr (kind == shape::tuple) {
        return predict_tuple<Model>(c, p, out, std::make_index_sequence<Model::size>{});
    } else if constexpr (kind == shape::map) {
        return predict_map<Model>(c, p, out);
    } else if constexpr (kind == shape::record) {
        return predict_record(c, p, out);
    } else if constexpr (usable_variant<Model>) {
        return predict_variant(c, p, out, alternative_indices<T>{});
    } else if constexpr (kind == shape::reference) {
        return predict_pointer<Model>(c, p, out);
    } else if constexpr (kind == shape::adapted && linked<Model>) {
        return read_linked_adapted<Model>(c.links, out, c.options.context, [&](auto& stored) {
            return predict_value<typename Model::stored>(c, p, stored);
        });
    } else if constexpr (kind == shape::adapted) {
        return predict_adapted<Model>(c, p, out);
    } else if constexpr (is_pimpl<Model>) {
        return Model::codec::predict(c, p, out);
    } else if constexpr (requires { predict_free_form(c, p, out); }) {
        return predict_free_form(c, p, out);
    } else {
        static_assert(kind == shape::invalid || kind == shape::variant || kind == shape::free_form);
        return nullptr;
    }
}

}  // namespace keepsake::detail
