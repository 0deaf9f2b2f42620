#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/layout.hpp>
#include <keepsake/json/read.hpp>

// The fast reader, for data that has the type's own layout. Each function takes the position and returns the next one,
// or null for anything unusual: the general path then starts again, so nothing here explains an error or tidies up.

namespace keepsake::detail::bin {

struct unpacker {
    const char* end;
    /// Bytes that no list has yet claimed for its elements. Lists inside one another cannot all reserve for the same.
    std::size_t unclaimed;
    std::size_t max_depth;
    const read_options& options;
    fast_links links{};
    /// Whether the root has pointers, so that its JSON may have ids too.
    bool has_ids = false;
    std::uint64_t most_id = 0;
    /// Whether the data has the schema with the classes that the context registers, or only with the listed ones.
    bool has_added_classes = false;

    /// The length of a list whose elements take `least` bytes or more.
    KEEPSAKE_INLINE const char* length(const char* p, std::size_t least, std::size_t& count) {
        std::uint64_t stated = 0;
        p = take_count(p, end, stated);
        if (p == nullptr || stated > (std::min)(unclaimed, static_cast<std::size_t>(end - p)) / least) return nullptr;
        count = static_cast<std::size_t>(stated);
        unclaimed -= count * least;
        return p;
    }
};

const char* unpack_json(unpacker& c, const char* p, const read_table& type, void* out, std::size_t depth);

template <class Model>
KEEPSAKE_INLINE const char* unpack(unpacker& c, const char* p, typename Model::type& out, std::size_t depth);

/// Zero if the bytes at `p` are a value of a fixed size. It does not branch, so that a loop over it is quick.
template <class Model> KEEPSAKE_INLINE unsigned faults_in([[maybe_unused]] const char* p) {
    using T = typename Model::type;
    if constexpr (!extent_of<Model>.checked) {
        return 0;
    } else if constexpr (has_no_parts<Model> || Model::kind == shape::boolean) {
        return static_cast<unsigned char>(*p) & (has_no_parts<Model> ? 0xFFU : 0xFEU);
    } else if constexpr (Model::kind == shape::enumeration) {
        constexpr const enum_table& table = enum_table_of<T>;
        if (table.max == 1 && static_cast<unsigned char>(*p) > 1) return 1;
        std::underlying_type_t<T> number;
        copy_number<sizeof number>(&number, p);
        return table.settings.closed && !table.knows(static_cast<std::uint64_t>(+number)) ? 1 : 0;
    } else if constexpr (Model::kind == shape::sequence) {
        using element = typename Model::element;
        unsigned faults = 0;
        for (std::size_t i = 0; i != fixed_size_of<T>; ++i)
            faults |= faults_in<element>(p + i * extent_of<element>.least);
        return faults;
    } else {
        return [&]<class... Parts>(type_list<Parts...>) {
            unsigned faults = 0;
            ((faults |= faults_in<Parts>(p), p += extent_of<Parts>.least), ...);
            return faults;
        }(parts_of<Model>());
    }
}

/// Reads a value of a fixed size, whose bytes are there and have no fault.
template <class Model>
KEEPSAKE_INLINE void fetch([[maybe_unused]] const char* p, typename Model::type& out,
                           [[maybe_unused]] const context& with) {
    if constexpr (has_parts<Model>) {
        if constexpr (extent_of<Model>.raw) {
            if (lies_in_order<Model>(out))
                return void(std::memcpy(static_cast<void*>(std::addressof(out)), p, sizeof out));
        }
        each_part<Model>(out, [&]<class Part>(Part, auto& part) {
            if constexpr (Model::kind != shape::record && has_parts<Part>) reset_part<Model, Part>(part, with);
            fetch<Part>(p, part, with);
            return p += extent_of<Part>.least, true;
        });
    } else if constexpr (Model::kind == shape::boolean) {
        out = *p != 0;
    } else {
        copy_number<sizeof out>(&out, p);
    }
}

template <class T> KEEPSAKE_NOINLINE const char* unpack_string(unpacker& c, const char* p, T& out) {
    std::string_view text;
    p = take_run(p, c.end, text);
    return p != nullptr && fill_string(out, text, c.options) ? p : nullptr;
}

template <class T> const char* unpack_bytes(unpacker& c, const char* p, T& out) {
    std::string_view bytes;
    p = take_run(p, c.end, bytes);
    if (p == nullptr || (fixed_list<T> && bytes.size() != std::size(out))) return nullptr;
    const auto room = room_for_bytes(out, bytes.size(), c.options);
    return room ? (bytes.copy(static_cast<char*>(*room), bytes.size()), p) : nullptr;
}

/// Zero if `count` values have no fault. Without a closed enum a fault is a bit that must not be set, so the bits of a
/// whole column are gathered first, which the compiler does with vectors.
template <class Element> KEEPSAKE_INLINE unsigned faults_in_all(const char* p, std::size_t count) {
    constexpr extent each = extent_of<Element>;
    unsigned faults = 0;
    if constexpr (each.checked && !each.watched && each.least <= 16) {
        char gathered[16 * each.least]{};
        for (; count >= 16; count -= 16, p += sizeof gathered) {
            for (std::size_t i = 0; i != sizeof gathered; ++i) gathered[i] = static_cast<char>(gathered[i] | p[i]);
        }
        for (std::size_t i = 0; i != 16; ++i) faults |= faults_in<Element>(gathered + i * each.least);
    }
    for (std::size_t i = 0; i != count; ++i) faults |= faults_in<Element>(p + i * each.least);
    return faults;
}

/// Checks and copies a long list in pieces that stay in the cache.
template <class Element, class T> bool fetch_all(const char* p, std::size_t count, T& out, const context& with) {
    constexpr std::size_t each = extent_of<Element>.least;
    for (std::size_t done = 0; done != count;) {
        const std::size_t piece = (std::min)(count - done, 8192 / each + 1);
        out.resize(done + piece);
        auto* const first = std::to_address(out.begin()) + done;
        if (lies_in_order<Element>(*first)) {
            std::memcpy(static_cast<void*>(first), p, piece * each);
        } else {
            for (std::size_t i = 0; i != piece; ++i) fetch<Element>(p + i * each, first[i], with);
        }
        if (faults_in_all<Element>(p, piece) != 0) return false;
        p += piece * each;
        done += piece;
    }
    return true;
}

template <class Model>
KEEPSAKE_NOINLINE const char* unpack_list(unpacker& c, const char* p, typename Model::type& out, std::size_t depth) {
    using T = typename Model::type;
    using element = typename Model::element;
    constexpr extent each = extent_of<element>;
    std::size_t count = 0;
    p = c.length(p, each.least, count);
    if (p == nullptr) return nullptr;
    make_empty(out, c.options);
    if (count > most_elements(out)) return nullptr;
    if constexpr (has_capacity<T> || reserves<T>) reserve_up_to(out, count);
    constexpr bool resizes = plainly_constructed<typename element::type> && requires { out.resize(count); };
    if constexpr (linked<Model>) {
        for (; count != 0 && p != nullptr; --count)
            p = read_linked_element<Model>(c.links, out, c.options.context,
                                           [&](auto& item) { return unpack<element>(c, p, item, depth + 1); });
        return p;
    } else if constexpr (resizes && raw_list<Model>) {
        return depth + each.height < c.max_depth && fetch_all<element>(p, count, out, c.options.context)
                   ? p + count * each.least
                   : nullptr;
    } else {
        for (; count != 0 && p != nullptr; --count) {
            if constexpr (filled_in_place<T> && plainly_constructed<typename element::type> &&
                          !std::is_scalar_v<typename element::type>) {
                detail::append(out, {});
                p = unpack<element>(c, p, out.back(), depth + 1);
            } else {
                add_element(out, {}, c.options.context, [&](auto& item) {
                    p = unpack<element>(c, p, item, depth + 1);
                    if constexpr (confused_by_nan<T, element>) {
                        if (p != nullptr && holds_nan<element>(item, c.options.context)) p = nullptr;
                    }
                    return p != nullptr;
                });
            }
        }
        return p;
    }
}

template <class Model>
const char* unpack_map(unpacker& c, const char* p, typename Model::type& map, std::size_t depth) {
    constexpr map_form layout = Model::layout::form;
    constexpr bool is_flat =
        layout == map_form::keyed ||
        (layout == map_form::automatic && textual_key<typename Model::key> && unique_keys<typename Model::type>);
    const std::size_t inner = depth + (is_flat ? 1 : 2);
    std::size_t count = 0;
    p = c.length(p, extent_of<typename Model::mapped>.least, count);
    if (p == nullptr || inner > c.max_depth) return nullptr;
    make_empty(map, c.options);
    const auto read = [&](auto& key, auto& mapped) {
        if constexpr (layout != map_form::keyed) p = unpack<typename Model::key>(c, p, key, inner);
        if (p != nullptr) p = unpack<typename Model::mapped>(c, p, mapped, inner);
        if constexpr (layout == map_form::keyed) set_element(key, mapped.*Model::layout::key_member);
        return p;
    };
    for (; count != 0; --count) {
        if (read_entry<Model>(c.links, map, c.options.context, read) == nullptr) return nullptr;
    }
    return p;
}

KEEPSAKE_INLINE const char* past_zero(const unpacker& c, const char* p) {
    return p != nullptr && p != c.end && *p == 0 ? p + 1 : nullptr;
}

/// Reads a record, a tuple or an array. Kept keys are left to the general path, as one may have a field by now.
template <class Model>
const char* unpack_parts(unpacker& c, const char* p, typename Model::type& out, std::size_t depth) {
    using T = typename Model::type;
    if constexpr (std::uint64_t id = 0; Model::kind == shape::record && has_identity<T>) {
        p = take_count(p, c.end, id);
        if (p == nullptr || id - 1 >= c.most_id || !define_object(c.links, c.links.number_of(id), out)) return nullptr;
    }
    each_part<Model>(out, [&]<class Part>(Part, auto& part) {
        if constexpr (Model::kind != shape::record) reset_part<Model, Part>(part, c.options.context);
        return (p = unpack<Part>(c, p, part, depth + 1)) != nullptr;
    });
    if constexpr (has_no_parts<Model>) p = past_zero(c, p);
    if constexpr (keeps_unknown_keys<Model>) {
        kept_keys<T>(fields_of<T>::tie(out)).clear();
        p = past_zero(c, p);
    }
    return p;
}

template <class Variant, std::size_t I>
const char* unpack_alternative([[maybe_unused]] unpacker& c, [[maybe_unused]] const char* p,
                               [[maybe_unused]] Variant& out, [[maybe_unused]] std::size_t depth) {
    using tags = tags_of<Variant>;
    if constexpr (I == tags::other && alternative_model<Variant, I>::kind == shape::record) {
        return nullptr;
    } else if constexpr (I == tags::other) {
        return unpack_json(c, p, table_holder<model<shape::variant, Variant>, read_operations>::table,
                           std::addressof(out), depth);
    } else {
        return unpack<alternative_model<Variant, I>>(c, p, tags::template fill<I>(out, c.options.context),
                                                     tags::key.empty() ? depth + 1 : depth);
    }
}

template <class Root, class T> const char* unpack_subclass(unpacker& c, const char* p, void* out, std::size_t depth) {
    return features_of<model_of<T>>.early_hooks
               ? nullptr
               : unpack<model_of<T>>(c, p, *static_cast<T*>(out), hierarchy_of<Root>::key.empty() ? depth + 1 : depth);
}

template <class Pointer>
const char* unpack_added(unpacker& c, const char* p, Pointer& out, std::uint64_t tag, std::size_t depth) {
    const subclass_family* const family = tags_of<Pointer>::added(c.options.context).family;
    if (family == nullptr || tag >= family->names.count) return nullptr;
    const subclass_family::member& added = *family->at(static_cast<std::size_t>(tag));
    return added.code().binary.unpack(c, p, tags_of<Pointer>::fill_added(out, added, c.options.context), depth);
}

template <class Variant, std::size_t... I>
const char* unpack_variant(unpacker& c, const char* p, Variant& out, std::size_t depth,
                           std::index_sequence<I...> /*tags*/) {
    using function = const char* (*)(unpacker&, const char*, Variant&, std::size_t);
    static constexpr std::array<function, sizeof...(I)> listed{&unpack_alternative<Variant, I>...};
    std::uint64_t tag = 0;
    p = take_count(p, c.end, tag);
    if constexpr (tags_of<Variant>::is_open) {
        if (p != nullptr && tag >= listed.size() && c.has_added_classes) return unpack_added(c, p, out, tag, depth);
    }
    return p != nullptr && tag < listed.size() ? listed[static_cast<std::size_t>(tag)](c, p, out, depth) : nullptr;
}

/// What an optional or an owning pointer holds.
template <class Model>
KEEPSAKE_INLINE const char* unpack_content(unpacker& c, const char* p, typename Model::type& out, std::size_t depth) {
    const auto read = [&](auto& content) { return unpack<typename Model::element>(c, p, content, depth); };
    if constexpr (owning_pointer<typename Model::type> && linked<Model>) {
        return c.links.inside(true, [&] { return read_content<Model>(out, c.options.context, read); });
    } else {
        return read_content<Model>(out, c.options.context, read);
    }
}

template <class Model>
const char* unpack_optional(unpacker& c, const char* p, typename Model::type& out, std::size_t depth) {
    if (p == c.end || static_cast<unsigned char>(*p) > 1) return nullptr;
    if (*p++ == 0) return drop_content<Model>(out, c.options.context), p;
    // A null inside an optional empties it.
    constexpr shape inner = unadapted<typename Model::element>::kind;
    if ((inner == shape::optional || inner == shape::reference) && past_zero(c, p) != nullptr) return nullptr;
    if (inner == shape::free_form && std::string_view(p, c.end).starts_with("\4null")) return nullptr;
    return unpack_content<Model>(c, p, out, depth);
}

template <class Model>
const char* unpack_pointer(unpacker& c, const char* p, typename Model::type& out, std::size_t depth) {
    std::uint64_t start = 0;
    p = take_count(p, c.end, start);
    out = {};
    if (p == nullptr || start == null_pointer) return p;
    if (start != holds_object) {
        if (start - holds_object > c.most_id || depth >= c.max_depth) return nullptr;
        return c.links.refer(c.links.number_of(start - holds_object), &out, link_operations_of<Model>), p;
    }
    if constexpr (std::is_void_v<typename Model::owned>) {
        return nullptr;
    } else {
        return read_owner<Model>(c.links, out, [&] { return unpack_content<typename Model::owned>(c, p, out, depth); });
    }
}

template <class Model>
const char* unpack_adapted(unpacker& c, const char* p, typename Model::type& out, std::size_t depth) {
    auto stored = Model::start_from(out, c.options.context);
    p = unpack<typename Model::stored>(c, p, stored, depth);
    return p != nullptr && fill_adapted<Model>(out, stored, c.options, [](const result<void>&) { return false; })
               ? p
               : nullptr;
}

template <class Model>
KEEPSAKE_INLINE const char* unpack([[maybe_unused]] unpacker& c, [[maybe_unused]] const char* p,
                                   [[maybe_unused]] typename Model::type& out, [[maybe_unused]] std::size_t depth) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (drops_owned<Model>) drop_owned<Model>(out, c.options.context);
    if constexpr (extent_of<Model>.fixed) {
        constexpr extent known = extent_of<Model>;
        if (static_cast<std::size_t>(c.end - p) < known.least || faults_in<Model>(p) != 0) return nullptr;
        if (known.height != 0 && depth + known.height > c.max_depth) return nullptr;
        return fetch<Model>(p, out, c.options.context), p + known.least;
    } else if constexpr (kind == shape::string) {
        if constexpr (owned_string<T> && !uses_arena<T>) {
            if (p != c.end && *p == 0 && out.empty()) return p + 1;
        }
        return unpack_string(c, p, out);
    } else if constexpr (kind == shape::bytes) {
        return unpack_bytes(c, p, out);
    } else if constexpr (kind == shape::optional) {
        return unpack_optional<Model>(c, p, out, depth);
    } else if constexpr (kind == shape::reference) {
        return unpack_pointer<Model>(c, p, out, depth);
    } else if constexpr (kind == shape::adapted && linked<Model>) {
        return read_linked_adapted<Model>(c.links, out, c.options.context, [&](auto& stored) {
            return unpack<typename Model::stored>(c, p, stored, depth);
        });
    } else if constexpr (kind == shape::adapted) {
        return unpack_adapted<Model>(c, p, out, depth);
    } else if constexpr (is_pimpl<Model>) {
        return Model::codec::unpack(c, p, out, depth);
    } else if constexpr (kind == shape::free_form) {
        return unpack_json(c, p, table_holder<Model, read_operations>::table, std::addressof(out), depth);
    } else {
        if (depth >= c.max_depth) return nullptr;
        if constexpr (has_parts<Model>) {
            return unpack_parts<Model>(c, p, out, depth);
        } else if constexpr (kind == shape::sequence) {
            if (p != c.end && *p == 0 && has_no_elements(out) && !uses_arena<T>) return p + 1;
            return unpack_list<Model>(c, p, out, depth);
        } else if constexpr (kind == shape::map) {
            return unpack_map<Model>(c, p, out, depth);
        } else if constexpr (usable_variant<Model>) {
            return unpack_variant(c, p, out, depth, alternative_indices<T>{});
        } else {
            static_assert(kind == shape::invalid || kind == shape::variant);
            return nullptr;
        }
    }
}

}  // namespace keepsake::detail::bin
