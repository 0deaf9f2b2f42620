#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/identity/link_writing.hpp>
#include <keepsake/detail/json/writer/records.hpp>
#include <keepsake/detail/reflect/parts.hpp>
#include <keepsake/detail/table/complaints.hpp>

// Variants, and pointers into a class hierarchy.

namespace keepsake::detail {

/// The fields of a subclass as a row of Unity's table has them: with no id and no tag.
template <class T> char* write_row_data(writer& w, char* p, const void* object, std::size_t depth) {
    return w.may_open(p, depth) ? write_object<false>(w, p, *static_cast<const T*>(object), depth, {}, {}) : p;
}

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

/// After an opening: the fields of the class of `.otherwise`, which the game may have changed, then all else that it
/// kept.
template <class Variant, class T> char* write_kept_content(writer& w, char* p, const T& object, std::size_t depth) {
    [[maybe_unused]] const auto members = fields_of<T>::tie(object);
    [&]<std::size_t... I, class... Models>(indexed_models<std::index_sequence<I...>, Models...>) {
        ((p = I == holder_field<T>()
                  ? p
                  : put(w.room(write_value<Models>(w, put(write_string(w, w.room(p), field_names<T>.name(I)), ":"),
                                                   field_access::get<I>(members), depth + 1)),
                        ",")),
         ...);
    }(field_models<T>{});
    return write_members(
        w, p, *kept_in<Variant>(object).members,
        [](std::string_view key) {
            const std::size_t field = field_names<T>.find(key);
            return (field != name_table::none && field != holder_field<T>()) || (has_identity<T> && key == "$id") ||
                   (!key.empty() && key == tags_of<Variant>::key);
        },
        depth);
}

template <class Variant, class T> char* write_kept_row(writer& w, char* p, const void* object, std::size_t depth) {
    return w.may_open(p, depth) ? write_kept_content<Variant>(w, put(p, "{"), *static_cast<const T*>(object), depth)
                                : p;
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
        if (!w.failed() && *w.at(position) != '{')
            w.fail(w.at(position), errc::invalid_value, "what .otherwise keeps must be an object with a tag");
        return p;
    } else {
        [[maybe_unused]] const kept_link* link = nullptr;
        if constexpr (is_kept) {
            const kept_alternative kept = kept_in<Variant>(content);
            if (kept.members == nullptr)
                return w.fail(p, errc::invalid_value, "what .otherwise keeps must be an object with a tag"), p;
            tag = kept.tag;
            link = link_of(*kept.members);
        }
        if constexpr (owning_pointer<Variant> && alternative::kind == shape::record) {
            if (writes_rows(w, is_instance<Variant, std::shared_ptr>)) {
                row_content row{tag, written_object::of(content, link), nullptr};
                if constexpr (is_instance<Variant, std::shared_ptr>) row.keeper = variant;
                if constexpr (is_kept) {
                    row.write = &write_kept_row<Variant, T>;
                } else {
                    row.write = &write_row_data<T>;
                }
                return write_row_reference(w, p, &row, depth);
            }
        }
        if constexpr (tags::key.empty()) p = put(write_string(w, w.room(put(p, "{")), tag), ":");
        const std::size_t inside = tags::key.empty() ? depth + 1 : depth;
        if constexpr (is_kept) {
            if (w.may_open(p, inside))
                p = write_kept_content<Variant>(w, write_opening<true>(w, p, content, tags::key, tag, link), content,
                                                inside);
        } else if constexpr (tags::key.empty()) {
            p = write_value<alternative>(w, p, content, inside);
        } else {
            p = write_object<true>(w, p, content, depth, tags::key, tag);
        }
        return tags::key.empty() ? put(w.room(p), "}") : p;
    }
}

template <class Variant, std::size_t... I>
char* write_variant(writer& w, char* p, const Variant& variant, std::size_t depth, std::index_sequence<I...> /*tags*/) {
    if (!w.may_open(p, depth)) return p;
    static constexpr std::array writers{&write_alternative<Variant, I>...};
    const std::size_t index = tags_of<Variant>::index(variant);
    if constexpr (owning_pointer<Variant>) {
        if (tags_of<Variant>::is_ambiguous(index)) return w.fail(p, errc::lossy_value, complaint::inherited_tag), p;
    }
    if (index < writers.size()) return writers[index](w, p, variant, depth);
    w.fail(p, owning_pointer<Variant> ? errc::unknown_name : errc::invalid_value,
           owning_pointer<Variant> ? complaint::no_tag : complaint::no_value);
    return p;
}

}  // namespace keepsake::detail
