#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/binary/pack_records.hpp>

// The writer. `depth` counts the lists and objects that JSON would have around a value, so both refuse the same ones.

namespace keepsake::detail::bin {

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

KEEPSAKE_NOINLINE inline char* pack_any_string(packer& w, char* p, std::string_view text) { return w.run(p, text); }

/// Ids and names, which are most strings, need no call.
KEEPSAKE_INLINE char* pack_string(packer& w, char* p, std::string_view text) {
    if (text.size() > 32 || !w.has_room(p, 33)) return pack_any_string(w, p, text);
    *p = static_cast<char>(text.size());
    copy_short(p + 1, text);
    return p + 1 + text.size();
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
        // Only keys that are not plain are sorted by their JSON.
        const write_options native = Key::kind == shape::string || numbered<Key> ? write_options() : w.json_options();
        writer json(w.text, native);
        json.links = w.links;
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

template <class Model> char* pack_optional(packer& w, char* p, const typename Model::type& holder, std::size_t depth) {
    using element = typename Model::element;
    p = w.count(p, holder ? 1 : 0);
    if (p == nullptr || !holder) return p;
    [[maybe_unused]] const std::size_t start = w.offset(p);
    p = pack_content<Model>(w, p, holder, depth);
    if constexpr (constexpr shape inner = unadapted<element>::kind;
                  inner == shape::optional || inner == shape::reference || inner == shape::free_form) {
        // JSON has one null, and the two formats must load alike.
        const std::string_view null = inner == shape::free_form ? "\4null" : std::string_view("\0", 1);
        if (p == nullptr || std::string_view(w.at(start), p) != null) return p;
        // A weak pointer may expire at any time, and either way there is no object.
        if constexpr (is_instance<typename element::type, std::weak_ptr>) return w.count(w.at(start - 1), 0);
        return w.fail(w.at(start - 1), depth, errc::lossy_value, complaint::holds_null);
    }
    return p;
}

template <class Model> char* pack_adapted(packer& w, char* p, const typename Model::type& value, std::size_t depth) {
    const auto& saved = Model::save(value, *w.with);
    if constexpr (is_result<std::remove_cvref_t<decltype(saved)>>) {
        if (!is_clean(saved.status()) && !w.absorb(p, depth, saved.status())) return nullptr;
        return pack<typename Model::saved>(w, p, *saved, depth);
    } else {
        return pack<typename Model::saved>(w, p, saved, depth);
    }
}

template <class Model>
KEEPSAKE_INLINE char* pack(packer& w, char* p, [[maybe_unused]] const typename Model::type& value, std::size_t depth) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::sequence || kind == shape::map || kind == shape::bytes || kind == shape::string)
        check_only_elements<T>();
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
        return pack_string(w, p, {value.data(), value.size()});
    } else if constexpr (kind == shape::bytes) {
        return w.run(p, {reinterpret_cast<const char*>(std::data(value)), std::size(value)});
    } else if constexpr (kind == shape::optional) {
        return pack_optional<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::reference) {
        return pack_pointer<Model>(w, p, value, depth);
    } else if constexpr (kind == shape::adapted && linked<Model>) {
        return w.links->inside(false, [&] { return pack_adapted<Model>(w, p, value, depth); });
    } else if constexpr (kind == shape::adapted) {
        return pack_adapted<Model>(w, p, value, depth);
    } else if constexpr (is_pimpl<Model>) {
        return Model::codec::pack(w, p, value, depth);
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

template <class Model> char* pack_erased(packer& w, char* p, const void* object, std::size_t depth) {
    return pack<Model>(w, p, *static_cast<const typename Model::type*>(object), depth);
}

template <class Model> char* pack_linked(packer& w, char* p, const void* object, std::size_t depth) {
    return w.with_links(p, {object, Model{}}, &pack_erased<Model>, depth);
}

template <class Model>
inline constexpr root_packer packer_of = [] {
    root_packer root{&pack_erased<Model>, &pack_erased<Model>, &header_of<Model>, &estimate_root<Model>};
    if constexpr (has_pointers<Model>) root.pack = &pack_linked<Model>;
    return root;
}();

}  // namespace keepsake::detail::bin
