#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <keepsake/detail/core/findings.hpp>
#include <keepsake/detail/json/writer/free_form.hpp>
#include <keepsake/detail/json/writer/order.hpp>
#include <keepsake/detail/reflect/variant_tags.hpp>

namespace keepsake::detail {

/// Stores a fused key, and leaves room for its value. Once inlined, all but `w` and `p` are constants.
KEEPSAKE_INLINE char* write_key(writer& w, char* p, const key_byte* key, std::size_t size, bool check_room,
                                char opener) {
    const std::size_t words = (size + 7) / 8 * 8;
    if (words + writer::value_room > writer::slack) {
        p = w.room(p, words);
    } else if (check_room) {
        p = w.room(p);
    }
    std::memcpy(p, key, words);
    if (opener != '\0') *p = opener;
    return p + size;
}

/// The first or the second key of an entry, or of parallel lists.
template <class Layout, std::size_t I> KEEPSAKE_INLINE char* write_layout_key(writer& w, char* p) {
    constexpr const auto& keys = fused_layout_keys<Layout>;
    return write_key(w, p, keys.text + keys.starts[I], keys.starts[I + 1] - keys.starts[I], true, '\0');
}

/// The most text that a value of this shape comes to, or more than any check for room provides.
constexpr std::size_t longest_text(shape kind) {
    if (kind == shape::boolean) return 5;
    return kind == shape::integer || kind == shape::floating ? 32 : writer::slack;
}

/// Where each field's key lies among the fused keys, and whether to check for room before it. One check covers a run of
/// numbers. The last step is the closing brace.
template <std::size_t Count> struct key_plan {
    struct step {
        std::size_t start, size;
        bool check_room;
    } steps[Count + 1]{};

    constexpr key_plan(const std::size_t* key_starts, std::initializer_list<shape> values) {
        std::size_t used = writer::slack;
        std::size_t i = 0;
        for (const shape value : values) {
            const std::size_t key = key_starts[i + 1] - key_starts[i];
            const bool check = used + key + writer::value_room > writer::slack;
            steps[i] = {key_starts[i], key, check};
            used = (check ? 0 : used) + key + longest_text(value);
            ++i;
        }
        steps[Count].check_room = used + writer::value_room / 2 > writer::slack;
    }
};

/// `opener` is a brace, or a comma after the keys that come ahead of the fields, such as `tag_key`.
template <class T, std::size_t... I, class... Models>
KEEPSAKE_INLINE char* write_fields(writer& w, char* p, const T& object, std::size_t depth, char opener,
                                   std::string_view tag_key,
                                   indexed_models<std::index_sequence<I...>, Models...> /*fields*/) {
    using fields = fields_of<T>;
    [[maybe_unused]] constexpr const key_byte* keys = fused_keys_of<T>.text;
    static constexpr key_plan<sizeof...(I)> plan(fused_keys_of<T>.starts, {Models::kind...});
    // Nothing is changed. The reader ties a `T`, and a `const T` would be compiled anew.
    [[maybe_unused]] const auto members = fields::tie(const_cast<T&>(object));
    ((p = write_value<Models>(w,
                              write_key(w, p, keys + plan.steps[I].start, plan.steps[I].size, plan.steps[I].check_room,
                                        I == 0 ? opener : '\0'),
                              field_access::get<I>(members), depth + 1)),
     ...);
    if (sizeof...(I) != 0) opener = ',';
    if constexpr (fields::keeps_unknown_keys) {
        p = write_kept_keys(w, p, kept_keys<T>(members), field_names<T>, tag_key, opener, depth);
    }
    if constexpr (plan.steps[sizeof...(I)].check_room || fields::keeps_unknown_keys) p = w.room(p);
    return opener == '{' ? put(p, "{}") : put(p, "}");
}

/// The brace, then the id and the tag, if any, each with a comma.
template <bool WithId, class T>
char* write_opening(writer& w, char* p, [[maybe_unused]] const T& object, std::string_view tag_key,
                    std::string_view tag, [[maybe_unused]] const kept_link* link = nullptr) {
    *p++ = '{';
    if constexpr (WithId && has_identity<T>) {
        if (w.links != nullptr && !w.is_trial) p = w.links->write_id(w, p, written_object::of(object, link));
    }
    if (!tag_key.empty()) p = put(write_string(w, put(write_string(w, w.room(p), tag_key), ":"), tag), ",");
    return p;
}

template <bool WithId, class T>
char* write_object(writer& w, char* p, const T& object, std::size_t depth, std::string_view tag_key,
                   std::string_view tag) {
    p = write_opening<WithId>(w, p, object, tag_key, tag) - 1;
    return write_fields(w, p, object, depth, *p, tag_key, field_models<T>{});
}

template <class T> char* write_record(writer& w, char* p, const T& object, std::size_t depth) {
#if defined(KEEPSAKE_RTTI)
    if constexpr (std::is_polymorphic_v<T> && !std::is_final_v<T>) {
        if (typeid(object) != typeid(T)) w.fail(p, errc::lossy_value, complaint::only_base);
    }
#endif
    if constexpr (has_identity<T>) {
        return w.may_open(p, depth) ? write_object<true>(w, p, object, depth, {}, {}) : p;
    } else {
        return w.may_open(p, depth) ? write_fields(w, p, object, depth, '{', {}, field_models<T>{}) : p;
    }
}

// A variant and a pointer into a class hierarchy are both written as a tag and an alternative.

/// What the class of `.otherwise` holds, and the tag in it.
struct kept_alternative {
    std::string_view tag;
    const value::object* members = nullptr;
};

inline kept_alternative open_kept(const value::object& whole, std::string_view key) {
    if (key.empty())
        return whole.size() == 1 ? kept_alternative{whole.begin()->key, whole.begin()->value.as_object()}
                                 : kept_alternative{};
    const value* const tag = whole.find(key);
    return tag != nullptr && tag->as_string() != nullptr ? kept_alternative{*tag->as_string(), &whole}
                                                         : kept_alternative{};
}
inline kept_alternative open_kept(const value& whole, std::string_view key) {
    return whole.as_object() != nullptr ? open_kept(*whole.as_object(), key) : kept_alternative{};
}

template <class Variant, class T> kept_alternative kept_in(const T& object) {
    return open_kept(field_access::get<holder_field<T>()>(fields_of<T>::tie(object)), tags_of<Variant>::key);
}

/// Whether a key that the class of `.otherwise` keeps is written from elsewhere.
template <class Variant, class T> bool is_written_apart(std::string_view key) {
    const std::size_t field = field_names<T>.find(key);
    return (field != name_table::none && field != holder_field<T>()) || (has_identity<T> && key == "$id") ||
           (!key.empty() && key == tags_of<Variant>::key);
}

/// Goes on with an open object. It writes the fields of the class of `.otherwise`, which the game may have changed, and
/// then all else that it kept.
template <class Variant, class T> char* write_kept_content(writer& w, char* p, const T& object, std::size_t depth) {
    std::size_t next = 0;
    each_part<model<shape::record, T>>(object, [&]<class Part>(Part, const auto& part) {
        if (const std::size_t field = next++; field != holder_field<T>()) {
            p = put(write_string(w, w.room(p), field_names<T>.name(field)), ":");
            p = put(w.room(write_value<Part>(w, p, part, depth + 1)), ",");
        }
        return true;
    });
    return write_members(w, p, *kept_in<Variant>(object).members, &is_written_apart<Variant, T>, depth);
}

/// The fields of a subclass as a row of Unity's table has them: with no id and no tag.
template <class Variant, class T, bool IsKept>
char* write_row_data(writer& w, char* p, const void* address, std::size_t depth) {
    if (!w.may_open(p, depth)) return p;
    const T& object = *static_cast<const T*>(address);
    if constexpr (!IsKept) {
        return write_object<false>(w, p, object, depth, {}, {});
    } else {
        return write_kept_content<Variant>(w, put(p, "{"), object, depth);
    }
}

/// An alternative with its tag: inside it if it `HasKey`, and otherwise around it.
template <class Model, bool HasKey>
KEEPSAKE_INLINE char* write_tagged(writer& w, char* p, const typename Model::type& content, std::size_t depth,
                                   [[maybe_unused]] std::string_view key, std::string_view tag) {
    if constexpr (HasKey) {
        return write_object<true>(w, p, content, depth, key, tag);
    } else {
        p = put(write_string(w, w.room(put(p, "{")), tag), ":");
        return put(w.room(write_value<Model>(w, p, content, depth + 1)), "}");
    }
}

template <class Variant, std::size_t I>
char* write_alternative(writer& w, char* p, const Variant& variant, std::size_t depth) {
    using tags = tags_of<Variant>;
    using alternative = alternative_model<Variant, I>;
    using T = typename alternative::type;
    constexpr bool is_kept = I == tags::other;
    const T& content = tags::template get<I>(variant);
    std::string_view tag = tag_names<Variant>.name(I);
    if constexpr (is_kept && alternative::kind != shape::record) {
        const std::size_t position = w.offset(p);
        p = write_value<alternative>(w, p, content, depth);
        if (!w.failed() && *w.at(position) != '{') w.fail(w.at(position), errc::invalid_value, complaint::untagged);
        return p;
    } else {
        [[maybe_unused]] const kept_link* link = nullptr;
        if constexpr (is_kept) {
            const kept_alternative kept = kept_in<Variant>(content);
            if (kept.members == nullptr) return w.fail(p, errc::invalid_value, complaint::untagged), p;
            tag = kept.tag;
            link = link_of(*kept.members);
        }
        if constexpr (owning_pointer<Variant> && alternative::kind == shape::record) {
            if (writes_rows(w, is_instance<Variant, std::shared_ptr>)) {
                row_content row{tag, written_object::of(content, link), &write_row_data<Variant, T, is_kept>};
                if constexpr (is_instance<Variant, std::shared_ptr>) row.keeper = variant;
                return w.links->write_row(w, p, &row, depth);
            }
        }
        if constexpr (is_kept) {
            if constexpr (tags::key.empty()) p = put(write_string(w, w.room(put(p, "{")), tag), ":");
            const std::size_t inside = tags::key.empty() ? depth + 1 : depth;
            if (w.may_open(p, inside))
                p = write_kept_content<Variant>(w, write_opening<true>(w, p, content, tags::key, tag, link), content,
                                                inside);
            return tags::key.empty() ? put(w.room(p), "}") : p;
        } else {
            return write_tagged<alternative, !tags::key.empty()>(w, p, content, depth, tags::key, tag);
        }
    }
}

template <class Pointer>
char* write_added(writer& w, char* p, const Pointer& pointer, const subclass_family::member& added, std::size_t depth) {
    const subclass_code& code = added.code();
    const void* const object = tags_of<Pointer>::get_added(pointer, added);
    if (code.write_row == nullptr || !writes_rows(w, is_instance<Pointer, std::shared_ptr>))
        return code.write(w, p, object, depth, added.tag());
    row_content row{added.tag(), code.as_written(object), code.write_row};
    if constexpr (is_instance<Pointer, std::shared_ptr>) row.keeper = pointer;
    return w.links->write_row(w, p, &row, depth);
}

/// Why a variant or a pointer holds none of its alternatives.
template <class Variant> KEEPSAKE_COLD error no_alternative([[maybe_unused]] const context& with) {
    if constexpr (tags_of<Variant>::is_open) {
        if (tags_of<Variant>::added(with).lacks_registry)
            return make_diagnostic(errc::missing_context, complaint::no_registry);
        return make_diagnostic(errc::unknown_name,
                               "the object's class has no tag; add it to the subclass_registry, with a base<...> that "
                               "leads to this pointer's class");
    } else {
        return owning_pointer<Variant> ? make_diagnostic(errc::unknown_name, complaint::no_tag)
                                       : make_diagnostic(errc::invalid_value, complaint::no_value);
    }
}

template <class Variant, std::size_t... I>
char* write_variant(writer& w, char* p, const Variant& variant, std::size_t depth, std::index_sequence<I...> /*tags*/) {
    if (!w.may_open(p, depth)) return p;
    if constexpr (tags_of<Variant>::is_open) {
        if (const auto* const added = tags_of<Variant>::find_added(variant, w.options.context))
            return write_added(w, p, variant, *added, depth);
    }
    using function = char* (*)(writer&, char*, const Variant&, std::size_t);
    static constexpr std::array<function, sizeof...(I)> writers{&write_alternative<Variant, I>...};
    const std::size_t index = tags_of<Variant>::index(variant);
    if constexpr (owning_pointer<Variant>) {
        if (tags_of<Variant>::is_ambiguous(index)) return w.fail(p, errc::lossy_value, complaint::inherited_tag), p;
    }
    if (index < writers.size()) return writers[index](w, p, variant, depth);
    return w.fail(p, no_alternative<Variant>(w.options.context)), p;
}

}  // namespace keepsake::detail
