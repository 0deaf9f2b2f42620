#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <keepsake/detail/binary/output.hpp>
#include <keepsake/detail/json/text/utf8_check.hpp>
#include <keepsake/json/text.hpp>

// The writer. `depth` counts the lists and objects that JSON would have around a value, so both refuse the same ones.

namespace keepsake::detail::bin {

template <class Model>
KEEPSAKE_INLINE char* pack(packer& w, char* p, const typename Model::type& value, std::size_t depth);

/// Writes a value of a fixed size, for which there is room.
template <class Model>
KEEPSAKE_INLINE char* store([[maybe_unused]] packer& w, char* p, [[maybe_unused]] const typename Model::type& value,
                            [[maybe_unused]] std::size_t depth) {
    constexpr extent known = extent_of<Model>;
    if constexpr (has_no_parts<Model>) {
        *p = 0;
    } else if constexpr (has_parts<Model>) {
        if constexpr (known.raw && !known.watched) {
            if (lies_in_order<Model>(value)) return std::memcpy(p, std::addressof(value), known.least), p + known.least;
        }
        char* at = p;
        each_part<Model>(
            value, [&]<class Part>(Part, const auto& part) { return at = store<Part>(w, at, part, depth + 1), true; });
    } else if constexpr (Model::kind == shape::boolean) {
        *p = static_cast<char>(value);
    } else {
        copy_number<known.least>(p, &value);
        if constexpr (known.watched) {
            constexpr const enum_table& table = enum_table_of<typename Model::type>;
            const auto bits = static_cast<std::uint64_t>(+load_enum(value));
            if (table.settings.closed ? !table.knows(bits) : table.may_have_missed(bits)) [[unlikely]]
                check_enum(w, p, table, bits, depth);
        }
    }
    return p + known.least;
}

KEEPSAKE_NOINLINE inline char* pack_any_string(packer& w, char* p, std::string_view text, std::size_t depth) {
    p = w.room(p, longest_count + text.size());
    if (p == nullptr) return nullptr;
    char* const content = put_count(p, text.size());
    return scan_ascii<true>(text, content) || is_utf8(text) ? content + text.size() : pack_repaired(w, p, text, depth);
}

/// Ids and names, which are most strings, need no call.
KEEPSAKE_INLINE char* pack_string(packer& w, char* p, std::string_view text, std::size_t depth) {
    if (text.size() <= 32 && w.has_room(p, 33) && scan_ascii<true>(text, p + 1)) [[likely]] {
        *p = static_cast<char>(text.size());
        return p + 1 + text.size();
    }
    return pack_any_string(w, p, text, depth);
}

/// Writes the elements of a list or an array, which are of a fixed size.
template <class Model> char* store_all(packer& w, char* p, const typename Model::type& items, std::size_t depth) {
    using element = typename Model::element;
    constexpr extent each = extent_of<element>;
    if constexpr (raw_list<Model> && !each.watched) {
        const auto* const first = std::to_address(std::begin(items));
        if (lies_in_order<element>(*first)) return w.copy(p, first, std::size(items) * each.least);
    }
    p = w.room(p, std::size(items) * each.least);
    if (p == nullptr) return nullptr;
    for (const auto& item : items) p = store<element>(w, p, item, depth + 1);
    return p;
}

/// Calls `pack_one(p, item)` for the items of a container, in the order that JSON has, and refuses the same keys.
template <class Key, class T, class PackOne>
KEEPSAKE_INLINE char* pack_items(packer& w, char* p, const T& items, [[maybe_unused]] std::size_t depth,
                                 PackOne pack_one) {
    if constexpr ((unique_set<T> || unique_keys<T>) && !keeps_values_apart<Key>()) {
        const auto compare = [](writer& json, char* at, const void* all, std::size_t inside) {
            return refuse_equal_keys<Key>(json, at, *static_cast<const T*>(all), inside), at;
        };
        if (!w.as_json(p, depth, compare, std::addressof(items))) return nullptr;
    }
    p = w.count(p, items.size());
    if constexpr (unordered<T> || ordered_by_address<T>) {
        const writer json(w.text, w.json_options());
        visit_in_stable_order<Key>(json, items, depth, [&](const auto& item) {
            if (p != nullptr) p = pack_one(p, item);
        });
    } else {
        for (auto at = items.begin(), end = items.end(); at != end && p != nullptr; ++at) p = pack_one(p, *at);
    }
    return p;
}

/// Writes a list or a set that is not empty.
template <class Model>
KEEPSAKE_NOINLINE char* pack_list(packer& w, char* p, const typename Model::type& items, std::size_t depth) {
    using element = typename Model::element;
    if constexpr (extent_of<element>.fixed && !set_like<typename Model::type>) {
        p = w.count(p, items.size());
        if (p != nullptr) p = store_all<Model>(w, p, items, depth);
        return p == nullptr || depth + extent_of<element>.height < w.max_depth ? p : w.too_deep(p);
    } else {
        return pack_items<element>(w, p, items, depth, [&](char* at, const typename element::type& item) {
            return pack<element>(w, at, item, depth + 1);
        });
    }
}

template <class Model> char* pack_map(packer& w, char* p, const typename Model::type& map, std::size_t depth) {
    using key = typename Model::key;
    constexpr map_form layout = Model::layout::form;
    if constexpr (layout == map_form::keyed && Model::mapped::kind == shape::record) {
        static_assert(keying_field<Model> != no_index,
                      "keepsake: keyed_by names a member that is not saved, so the map would lose its keys; save that "
                      "member, or use entry_list<>");
    }
    constexpr bool is_flat = layout == map_form::keyed ||
                             (layout == map_form::automatic && textual_key<key> && unique_keys<typename Model::type>);
    const std::size_t inner = depth + (is_flat ? 1 : 2);
    if (inner > w.max_depth && (!map.empty() || layout == map_form::parallel)) {
        p = w.count(p, map.size());
        return p != nullptr ? w.too_deep(p) : nullptr;
    }
    return pack_items<key>(w, p, map, depth, [&](char* at, const auto& entry) {
        if constexpr (layout != map_form::keyed) {
            at = pack<key>(w, at, entry.first, inner);
        } else if (!(entry.second.*Model::layout::key_member == entry.first)) {
            at = w.fail(at, inner, errc::invalid_value, complaint::other_key);
        }
        return at != nullptr ? pack<typename Model::mapped>(w, at, entry.second, inner) : nullptr;
    });
}

template <class Model> char* pack_as_json(packer& w, char* p, const typename Model::type& value, std::size_t depth) {
    return w.as_json(p, depth, &write_plainly<Model>, std::addressof(value)) ? w.run(p, w.text) : nullptr;
}

/// `tag_key` is that of the variant, if any, whose object this is.
template <class T>
char* pack_kept_keys(packer& w, char* p, const T& object, std::size_t depth, std::string_view tag_key) {
    struct kept {
        const value::object& members;
        std::string_view tag_key;
    } const keys{kept_keys<T>(fields_of<T>::tie(const_cast<T&>(object))), tag_key};
    if (keys.members.empty()) return w.count(p, 0);
    const auto write = [](writer& json, char* at, const void* from, std::size_t inside) {
        const kept& all = *static_cast<const kept*>(from);
        char opener = '{';
        at = write_kept_keys(json, at, all.members, field_names<T>, all.tag_key, opener, inside);
        return opener == '{' ? at : put(json.room(at), "}");
    };
    return w.as_json(p, depth, write, &keys) ? w.run(p, w.text) : nullptr;
}

/// This uses no lambda, as one would keep the position in memory.
template <class Model, class... Parts, std::size_t... I>
KEEPSAKE_INLINE char* pack_fields([[maybe_unused]] packer& w, char* p, const typename Model::type& record,
                                  [[maybe_unused]] std::size_t depth, type_list<Parts...> /*parts*/,
                                  std::index_sequence<I...> /*all*/) {
    [[maybe_unused]] const auto members =
        fields_of<typename Model::type>::tie(const_cast<typename Model::type&>(record));
    static_cast<void>((((p = pack<Parts>(w, p, field_access::get<I>(members), depth + 1)) != nullptr) && ...));
    return p;
}

/// Writes a record, a tuple or an array.
template <class Model>
inline char* pack_parts(packer& w, char* p, const typename Model::type& whole, std::size_t depth,
                        [[maybe_unused]] std::string_view tag_key = {}) {
    if constexpr (has_no_parts<Model>) {
        p = w.count(p, 0);
    } else if constexpr (Model::kind == shape::record) {
        p = pack_fields<Model>(w, p, whole, depth, parts_of<Model>(), indices_of(parts_of<Model>()));
    } else {
        each_part<Model>(whole, [&]<class Part>(Part, const auto& part) {
            return (p = pack<Part>(w, p, part, depth + 1)) != nullptr;
        });
    }
    if constexpr (keeps_unknown_keys<Model>) {
        if (p != nullptr) p = pack_kept_keys(w, p, whole, depth, tag_key);
    }
    return p;
}

template <class Variant, std::size_t I>
char* pack_alternative(packer& w, char* p, const Variant& held, std::size_t depth) {
    using tags = tags_of<Variant>;
    using alternative = alternative_model<Variant, I>;
    if constexpr (I == tags::other) {
        return pack_as_json<model<shape::variant, Variant>>(w, p, held, depth);
    } else if constexpr (tags::key.empty()) {
        return pack<alternative>(w, p, tags::template get<I>(held), depth + 1);
    } else {
        return pack_parts<alternative>(w, p, tags::template get<I>(held), depth, tags::key);
    }
}

template <class Variant, std::size_t... I>
char* pack_variant(packer& w, char* p, const Variant& held, std::size_t depth, std::index_sequence<I...> /*tags*/) {
    static constexpr std::array alternatives{&pack_alternative<Variant, I>...};
    const std::size_t index = tags_of<Variant>::index(held);
    if (index >= alternatives.size()) {
        return owning_pointer<Variant> ? w.fail(p, depth, errc::unknown_name, complaint::no_tag)
                                       : w.fail(p, depth, errc::invalid_value, complaint::no_value);
    }
    if constexpr (owning_pointer<Variant>) {
        if (tags_of<Variant>::is_ambiguous(index)) return w.fail(p, depth, errc::lossy_value, complaint::inherited_tag);
    }
    p = w.count(p, index);
    return p != nullptr ? alternatives[index](w, p, held, depth) : nullptr;
}

template <class Model> char* pack_optional(packer& w, char* p, const typename Model::type& holder, std::size_t depth) {
    using element = typename Model::element;
    p = w.count(p, holder ? 1 : 0);
    if (p == nullptr || !holder) return p;
    [[maybe_unused]] const std::size_t start = w.offset(p);
    p = pack<element>(w, p, content_of<Model>(holder), depth);
    if constexpr (constexpr shape inner = unadapted<element>::kind;
                  inner == shape::optional || inner == shape::free_form) {
        // JSON has one null, and the two formats must load alike.
        const std::string_view null = inner == shape::optional ? std::string_view("\0", 1) : "\4null";
        if (p != nullptr && std::string_view(w.at(start), p) == null)
            return w.fail(w.at(start - 1), depth, errc::lossy_value, complaint::holds_null);
    }
    return p;
}

template <class Model> char* pack_adapted(packer& w, char* p, const typename Model::type& value, std::size_t depth) {
    const auto& saved = Model::save(value, w.options.context);
    if constexpr (is_result<std::remove_cvref_t<decltype(saved)>>) {
        if (!is_clean(saved.status()) && !w.absorb(p, depth, saved.status())) return nullptr;
        return pack<typename Model::saved>(w, p, *saved, depth);
    } else {
        return pack<typename Model::saved>(w, p, saved, depth);
    }
}

/// Whether the object is of a class that derives from the model's.
template <class Model> KEEPSAKE_INLINE bool would_slice([[maybe_unused]] const typename Model::type& value) {
#if defined(KEEPSAKE_RTTI)
    using T = typename Model::type;
    if constexpr (Model::kind == shape::record && std::is_polymorphic_v<T> && !std::is_final_v<T>)
        return typeid(value) != typeid(T);
#endif
    return false;
}

template <class Model>
KEEPSAKE_INLINE char* pack(packer& w, char* p, [[maybe_unused]] const typename Model::type& value, std::size_t depth) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::sequence || kind == shape::map || kind == shape::bytes) check_only_elements<T>();
    if constexpr (std::is_polymorphic_v<T>) {
        if (would_slice<Model>(value)) return w.fail(p, depth, errc::lossy_value, complaint::only_base);
    }
    if constexpr (extent_of<Model>.fixed) {
        p = w.room(p, extent_of<Model>.least);
        if (p == nullptr) return nullptr;
        p = store<Model>(w, p, value, depth);
        return extent_of<Model>.height == 0 || depth + extent_of<Model>.height <= w.max_depth ? p : w.too_deep(p);
    } else if constexpr (kind == shape::string && char_buffer<T>) {
        return pack_char_buffer(w, p, {value, sizeof value}, depth);
    } else if constexpr (kind == shape::string) {
        return pack_string(w, p, {value.data(), value.size()}, depth);
    } else if constexpr (kind == shape::bytes) {
        return w.run(p, {reinterpret_cast<const char*>(std::data(value)), std::size(value)});
    } else if constexpr (kind == shape::optional) {
        return pack_optional<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::adapted) {
        return pack_adapted<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::free_form) {
        return pack_as_json<Model>(w, p, value, depth);
    } else {
        if (depth >= w.max_depth) return w.too_deep(p);
        if constexpr (has_parts<Model>) {
            return pack_parts<Model>(w, p, value, depth);
        } else if constexpr (kind == shape::sequence) {
            return value.begin() == value.end() ? w.count(p, 0) : pack_list<Model>(w, p, value, depth);
        } else if constexpr (kind == shape::map) {
            return pack_map<Model>(w, p, value, depth);
        } else if constexpr (usable_variant<Model>) {
            return pack_variant(w, p, value, depth, alternative_indices<T>{});
        } else {
            static_assert(kind == shape::invalid || kind == shape::variant);
            return p;
        }
    }
}

/// The JSON of a value with pointers, less the fields that can hold no id.
template <class Model> char* write_ids(writer& w, char* p, const void* object, std::size_t depth) {
    using T = typename Model::type;
    if constexpr (splits<Model>) {
        if (!w.may_open(p, depth)) return p;
        *p++ = '{';
        std::size_t field = 0;
        each_part<Model>(*static_cast<const T*>(object), [&]<class Part>(Part, [[maybe_unused]] const auto& part) {
            if constexpr (may_hold_ids<Part>) {
                p = put(write_string(w, w.room(p), field_names<T>.name(field)), ":");
                const auto* const address = static_cast<const void*>(std::addressof(part));
                p = put(w.room(write_ids<Part>(w, w.room(p), address, depth + 1)), ",");
            }
            return ++field, true;
        });
        return close_items(w, p, true, '}');
    } else {
        return write_plainly<Model>(w, p, object, depth);
    }
}

/// `json` is what `write_ids` made of the value.
template <class Model>
char* pack_beside_ids(packer& w, char* p, [[maybe_unused]] const typename Model::type& value, std::string_view json,
                      [[maybe_unused]] std::size_t depth) {
    if constexpr (splits<Model>) {
        if (would_slice<Model>(value)) return w.fail(p, depth, errc::lossy_value, complaint::only_base);
        json_items fields(json);
        each_part<Model>(value, [&]<class Part>(Part, const auto& part) {
            if constexpr (may_hold_ids<Part>) {
                fields.next();
                p = pack_beside_ids<Part>(w, p, part, fields.value, depth + 1);
            } else {
                p = pack<Part>(w, p, part, depth + 1);
            }
            return p != nullptr;
        });
        return p;
    } else {
        return w.run(p, json);
    }
}

template <class Model> char* pack_root(packer& w, char* p, const void* object) {
    const auto& value = *static_cast<const typename Model::type*>(object);
    if constexpr (has_pointers<Model> && may_hold_ids<Model>) {
        const auto write = [](writer& json, char* at, const void* root, std::size_t depth) {
            return write_with_links(json, at, {root, Model{}}, &write_ids<Model>, depth, false);
        };
        if (!w.as_json(p, 0, write, object)) return nullptr;
        const std::string json = std::exchange(w.text, {});
        return pack_beside_ids<Model>(w, p, value, json, 0);
    } else {
        return pack<Model>(w, p, value, 0);
    }
}

template <class Model>
inline constexpr root_packer packer_of{&pack_root<Model>, &header_of<Model>, &estimate_root<Model>};

}  // namespace keepsake::detail::bin
