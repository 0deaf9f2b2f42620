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

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/identity/link_writing.hpp>
#include <keepsake/detail/json/text/fused_key.hpp>
#include <keepsake/detail/json/writer/free_form.hpp>
#include <keepsake/detail/json/writer/order.hpp>
#include <keepsake/detail/json/writer/output.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>
#include <keepsake/detail/reflect/variant_tags.hpp>
#include <keepsake/detail/table/complaints.hpp>
#include <keepsake/detail/value/kept_keys.hpp>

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
    if constexpr (WithId && has_identity<T>) p = write_id(w, p, written_object::of(object, link));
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

}  // namespace keepsake::detail
