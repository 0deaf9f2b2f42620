#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <keepsake/detail/binary/output.hpp>

// Writes records, variants and pointers. pack.hpp has the other shapes.

namespace keepsake::detail::bin {

template <class Model>
KEEPSAKE_INLINE char* pack(packer& w, char* p, const typename Model::type& value, std::size_t depth);

template <class Model> char* pack_as_json(packer& w, char* p, const typename Model::type& value, std::size_t depth) {
    return w.json_run(p, depth, &write_plainly<Model>, std::addressof(value));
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
    return w.json_run(p, depth, write, &keys);
}

template <class T>
KEEPSAKE_INLINE char* pack_id([[maybe_unused]] packer& w, char* p, [[maybe_unused]] const T& object,
                              [[maybe_unused]] std::size_t depth, [[maybe_unused]] const kept_link* link = nullptr) {
    if constexpr (has_identity<T>) {
        const std::uint64_t id = w.links->define(written_object::of(object, link));
        return id != 0 ? w.count(p, id) : w.fail(p, depth, *w.links->fault);
    } else {
        return p;
    }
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
    if constexpr (Model::kind == shape::record && has_identity<typename Model::type>) {
        p = pack_id(w, p, whole, depth);
        if (p == nullptr) return nullptr;
    }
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

/// The class of `.otherwise`: its tag, its fields, which the game may have changed, and then all else that it kept.
template <class Variant, class T> char* pack_kept_object(packer& w, char* p, const T& object, std::size_t depth) {
    const kept_alternative kept = kept_in<Variant>(object);
    p = w.run(p, kept.tag);
    const std::size_t inside = tags_of<Variant>::key.empty() ? depth + 1 : depth;
    if (p != nullptr) p = inside < w.max_depth ? pack_id(w, p, object, inside, link_of(*kept.members)) : w.too_deep(p);
    std::size_t next = 0;
    each_part<model<shape::record, T>>(object, [&]<class Part>(Part, const auto& part) {
        if (next++ != holder_field<T>() && p != nullptr) p = pack<Part>(w, p, part, inside + 1);
        return true;
    });
    if (next == (holder_field<T>() < next ? 1 : 0) && p != nullptr) p = w.count(p, 0);
    const auto write = [](writer& json, char* at, const void* members, std::size_t level) {
        return write_members(json, put(at, "{"), *static_cast<const value::object*>(members),
                             &is_written_apart<Variant, T>, level);
    };
    return p != nullptr ? w.json_run(p, inside, write, kept.members, true) : nullptr;
}

/// What follows the index of an alternative, whose tag stands inside it in JSON if it `HasKey`.
template <class Model, bool HasKey>
KEEPSAKE_INLINE char* pack_tagged(packer& w, char* p, const typename Model::type& content, std::size_t depth,
                                  [[maybe_unused]] std::string_view key) {
    if constexpr (HasKey) {
        return pack_parts<Model>(w, p, content, depth, key);
    } else {
        return pack<Model>(w, p, content, depth + 1);
    }
}

template <class Root, class T> char* pack_subclass(packer& w, char* p, const void* object, std::size_t depth) {
    constexpr std::string_view key = hierarchy_of<Root>::key;
    return pack_tagged<model_of<T>, !key.empty()>(w, p, *static_cast<const T*>(object), depth, key);
}

template <class Variant, std::size_t I>
char* pack_alternative(packer& w, char* p, const Variant& held, std::size_t depth) {
    using tags = tags_of<Variant>;
    using alternative = alternative_model<Variant, I>;
    const auto& content = tags::template get<I>(held);
    if constexpr (I == tags::other && alternative::kind == shape::record) {
        if (kept_in<Variant>(content).members == nullptr)
            return w.fail(p, depth, errc::invalid_value, complaint::untagged);
    }
    p = w.count(p, I);
    if (p == nullptr) return nullptr;
    if constexpr (I == tags::other && alternative::kind == shape::record) {
        return pack_kept_object<Variant>(w, p, content, depth);
    } else if constexpr (I == tags::other) {
        return pack_as_json<model<shape::variant, Variant>>(w, p, held, depth);
    } else {
        return pack_tagged<alternative, !tags::key.empty()>(w, p, content, depth, tags::key);
    }
}

template <class Variant, std::size_t... I>
char* pack_variant(packer& w, char* p, const Variant& held, std::size_t depth, std::index_sequence<I...> /*tags*/) {
    if constexpr (tags_of<Variant>::is_open) {
        if (const auto* const added = tags_of<Variant>::find_added(held, *w.with)) {
            p = w.count(p, added->index);
            return p != nullptr ? added->code().binary.pack(w, p, tags_of<Variant>::get_added(held, *added), depth)
                                : nullptr;
        }
    }
    using function = char* (*)(packer&, char*, const Variant&, std::size_t);
    static constexpr std::array<function, sizeof...(I)> listed{&pack_alternative<Variant, I>...};
    const std::size_t index = tags_of<Variant>::index(held);
    if (index >= listed.size()) return w.fail(p, depth, no_alternative<Variant>(*w.with));
    if constexpr (owning_pointer<Variant>) {
        if (tags_of<Variant>::is_ambiguous(index)) return w.fail(p, depth, errc::lossy_value, complaint::inherited_tag);
    }
    return listed[index](w, p, held, depth);
}

/// What an optional or an owning pointer holds.
template <class Model>
KEEPSAKE_INLINE char* pack_content(packer& w, char* p, const typename Model::type& holder, std::size_t depth) {
    if constexpr (owning_pointer<typename Model::type> && linked<Model>) {
        return w.links->inside(true,
                               [&] { return pack<typename Model::element>(w, p, content_of<Model>(holder), depth); });
    } else {
        return pack<typename Model::element>(w, p, content_of<Model>(holder), depth);
    }
}

template <class Model> char* pack_pointer(packer& w, char* p, const typename Model::type& pointer, std::size_t depth) {
    using T = typename Model::type;
    const auto& held = locked(pointer);
    if (!held) return w.count(p, null_pointer);
    const identity object = identity_of(std::to_address(held));
    const std::uint64_t id = w.links->refer(object, kind_of_pointer<T>, w.offset(p), depth).id;
    if constexpr (kind_of_pointer<T> == pointer_kind::shared) {
        if (id == 0) {
            if (!w.links->own(object, pointer)) return w.fail(p, depth, *w.links->fault);
            p = w.count(p, holds_object);
            return p != nullptr ? pack_content<typename Model::owned>(w, p, pointer, depth) : nullptr;
        }
    }
    return depth < w.max_depth ? w.count(p, id + holds_object) : w.too_deep(p);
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

}  // namespace keepsake::detail::bin
