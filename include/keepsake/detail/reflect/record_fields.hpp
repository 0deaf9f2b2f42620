#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/leading_members.hpp>
#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/detail/reflect/record_members.hpp>
#include <keepsake/detail/reflect/union_models.hpp>

namespace keepsake::detail {

struct field_plan {
    std::size_t member = no_index;
    std::size_t described_at = no_index;
    field_flags flags{};
    bool has_via{};
};

/// Which members are fields: those that stand in a file under a key. The one that takes unknown keys follows them.
template <std::size_t Count> struct record_plan {
    field_plan fields[Count + 1]{};
    std::size_t field_count{};
    bool keeps_unknown_keys{};
    bool has_versions{};
    bool has_unions{};
    bool unmatched{};
    bool described_twice{};
    bool contradictory{};

    /// `listed` has what the description says, for any of the members.
    constexpr record_plan(std::initializer_list<field_plan> listed) {
        for (const field_plan& one : listed) unmatched = unmatched || one.member >= Count;
        field_plan keeper;
        // This goes in order, with no scratch array: GCC 12 may spread a store in the middle of one to its neighbours.
        for (std::size_t i = 0; i != Count; ++i) {
            field_plan member{i};
            for (const field_plan& one : listed) {
                if (one.member != i) continue;
                described_twice = described_twice || member.described_at != no_index;
                member = one;
            }
            const field_flags flags = member.flags;
            const bool is_field = !flags.skip && !flags.holds_unknown_keys;
            if ((flags.required && !is_field) || (flags.holds_unknown_keys && keeps_unknown_keys)) contradictory = true;
            if (flags.holds_unknown_keys) keeper = member;
            keeps_unknown_keys = keeper.member != no_index;
            has_versions = has_versions || flags.is_version;
            has_unions = has_unions || (flags.is_union && is_field);
            if (is_field) fields[field_count++] = member;
        }
        fields[field_count] = keeper;
    }
};

template <std::size_t Count> inline constexpr record_plan<Count> plain_plan(std::initializer_list<field_plan>{});

template <class Members, bool FullList, class Field> consteval field_plan plan_field(const Field& one, std::size_t at) {
    field_plan plan{at, at, one.flags, !std::is_same_v<typename Field::via_type, nothing>};
    if constexpr (!FullList && names_member<Field>)
        plan.member = first_match(Members::template matches<Field::pointer>());
#if defined(KEEPSAKE_REFLECTION)
    if constexpr (!FullList && !names_member<Field>)
        plan.member = meta::place_of<Field>(static_cast<Members*>(nullptr));
#endif
    return plan;
}

template <class T, class Members, std::size_t... At> consteval auto plan_described(std::index_sequence<At...> /*all*/) {
    return record_plan<Members::count>(std::initializer_list<field_plan>{
        plan_field<Members, description_of<T>::full_list>(std::get<At>(listed_fields<T>()), At)...});
}

template <class T, class Members> consteval auto plan_record() {
    if constexpr (described_record<T> && !std::is_same_v<Members, no_members>) {
        return plan_described<T, Members>(
            std::make_index_sequence<std::tuple_size_v<std::remove_cvref_t<decltype(listed_fields<T>())>>>{});
    } else {
        return plain_plan<Members::count>;
    }
}

template <class T, std::size_t Position> struct field_via {
    static constexpr const auto& get() { return std::get<Position>(listed_fields<T>()).adapter; }
};

template <class Model> constexpr auto with_any_length() {
    using T = typename Model::type;
    if constexpr (fixed_list<T> && Model::kind == shape::sequence) {
        return of_any_length<holder_model<shape::sequence, T, decltype(with_any_length<typename Model::element>())>>{};
    } else if constexpr (fixed_list<T> && Model::kind == shape::bytes) {
        return of_any_length<Model>{};
    } else {
        return Model{};
    }
}

template <class Member, class Via, bool DropUnknown, bool AnyLength> constexpr auto resolve_field() {
    if constexpr (std::is_const_v<Member>) {
        static_assert(never<Member>, "keepsake: a const member cannot be loaded; drop the const, or .skip() the field");
        return model<shape::invalid, Member>{};
    } else if constexpr (AnyLength) {
        static_assert(fixed_list<Member>, "keepsake: .any_length() is for a std::array or a C array");
        return with_any_length<model_of<Member, Via>>();
    } else {
        static_assert(!DropUnknown || list_like<Member> || set_like<Member> || map_like<Member>,
                      "keepsake: .drop_unknown() is for a list, set or map; give a single value a fallback");
        return model_of<Member, Via>{};
    }
}

/// Resolves any entry of a list that has bases, properties or a version.
template <class T, std::size_t Position, class Member, class Via, bool DropUnknown, bool AnyLength>
constexpr auto resolve_listed() {
    using entry = std::remove_cvref_t<decltype(std::get<(Position != no_index ? Position : 0)>(listed_fields<T>()))>;
    if constexpr (Position == no_index) {
        return resolve_field<Member, Via, DropUnknown, AnyLength>();
    } else if constexpr (is_inherited<entry>) {
        return typename fields_of<typename entry::base>::template field_model<entry::index>{};
    } else if constexpr (names_member<entry>) {
        return resolve_field<Member, Via, DropUnknown, AnyLength>();
    } else if constexpr (std::is_same_v<entry, version_mark>) {
        return version_model<T>{};
    } else if constexpr (requires(const T& owner) { call_on(entry::pointer.get, owner); }) {
        using saved = std::remove_cvref_t<decltype(call_on(entry::pointer.get, std::declval<const T&>()))>;
        using stored = std::conditional_t<std::is_same_v<saved, std::string_view>, std::string, saved>;
        return property_model<T, std::remove_const_t<decltype(entry::pointer)>,
                              decltype(resolve_field<saved, Via, DropUnknown, AnyLength>()),
                              decltype(resolve_field<stored, Via, DropUnknown, AnyLength>())>{};
    } else {
        static_assert(never<T>,
                      "keepsake: a property's getter must be a const member function, or take a const object");
        return model<shape::invalid, T>{};
    }
}

template <bool Mixed> struct field_resolver {
    template <class T, std::size_t Position, class Member, class Via, bool DropUnknown, bool AnyLength>
    using type = decltype(resolve_field<Member, Via, DropUnknown, AnyLength>());
};
template <> struct field_resolver<true> {
    template <class T, std::size_t Position, class Member, class Via, bool DropUnknown, bool AnyLength>
    using type = decltype(resolve_listed<T, Position, Member, Via, DropUnknown, AnyLength>());
};

/// This stands outside `fields_of`, so that all records share its function.
struct field_access {
    template <std::size_t I, class Member> KEEPSAKE_INLINE static Member& get(const tied_one<I, Member>& field) {
        return *field.address;
    }
};

/// The fields of a record, numbered from 0 in file order.
template <class T> class fields_of : public field_access {
    using source = members_of<T>;
    using tied = tied_type<source, T>;
    static constexpr auto plan = plan_record<T, source>();
    static constexpr bool is_mixed = is_instance<source, mixed_members> || is_instance<source, marked_members>;

    static constexpr std::size_t checked_count() {
        static_assert(!plan.unmatched,
                      "keepsake: a field<...> matches no member of this struct; list them all with members(...)");
        static_assert(!plan.described_twice, "keepsake: a member is listed twice; chain its options on one field<...>");
        static_assert(!plan.contradictory,
                      "keepsake: a skipped field cannot be required, and only one member can take the unknown keys");
        return plan.field_count;
    }

    template <class Tied, std::size_t... I>
    KEEPSAKE_INLINE static auto select([[maybe_unused]] const Tied& members, std::index_sequence<I...> /*fields*/) {
        return detail::tie_addresses(detail::tied_address<plan.fields[I].member>(members)...);
    }

public:
    static constexpr std::size_t count = checked_count();
    static constexpr bool keeps_unknown_keys = plan.keeps_unknown_keys;
    /// Its own, or its bases'.
    static constexpr bool has_versions = plan.has_versions;
    /// As far as its description says.
    static constexpr bool skips_nothing =
        count + keeps_unknown_keys == source::count && !requires { requires completed<T>::value.marks.partial; };
    /// Only an aggregate's members can be counted, so this is false for any other class.
    static constexpr bool lists_every_member = std::is_aggregate_v<T> && !is_mixed && skips_nothing;

    /// Gives plain names where there is no description, as `spellings` are slow to compile.
    static constexpr auto names() {
        if constexpr (described_record<T>) {
            const auto in_code = member_names<source>::all();
            const auto given = std::apply(
                [](const auto&... one) { return std::array<const spellings*, sizeof...(one)>{&one.names...}; },
                listed_fields<T>());
            std::array<spellings, count> out{};
            for (std::size_t i = 0; i != count; ++i) {
                if (plan.fields[i].described_at != no_index) out[i] = *given[plan.fields[i].described_at];
                if (out[i].unnamed()) out[i].name = in_code[plan.fields[i].member];
            }
            return out;
        } else {
            return member_names<source>::all();
        }
    }

    static constexpr auto flags() {
        std::array<field_flags, count> out{};
        for (std::size_t i = 0; i != count; ++i) out[i] = plan.fields[i].flags;
        if constexpr (has_own_mark<T>) out[0].required = type_version_of<T>.unmarked != version_of<T>;
        if constexpr (made_with_braces<T>) {
            for (std::size_t i = 0; i != leading_members<T>::count; ++i)
                out[first_member_field<T> + i].required = out[first_member_field<T> + i].lacks_initialiser = true;
        }
        return out;
    }

    /// Where a field stands among all the members.
    static constexpr std::size_t member_of(std::size_t field) { return plan.fields[field].member; }

    /// Where a field stands among the `listed_fields`, or `no_index`.
    static constexpr std::size_t entry_of(std::size_t field) { return plan.fields[field].described_at; }

    /// The field that a member is, or `no_index`.
    template <auto Member> static consteval std::size_t index_of() {
        const auto matches = source::template matches<Member>();
        for (std::size_t i = 0; i != count; ++i) {
            if (matches[plan.fields[i].member]) return i;
        }
        return no_index;
    }

    /// The fields of one object, for `get<I>` and `unknown_keys`.
    template <class Object> KEEPSAKE_INLINE static auto tie(Object& object) {
        if constexpr (plan.has_unions) {
            return detail::tie_with_unions<T>(
                object, select(source::tie(object), std::make_index_sequence<count + (keeps_unknown_keys ? 1 : 0)>{}));
        } else if constexpr (count == source::count) {
            return source::tie(object);
        } else {
            return select(source::tie(object), std::make_index_sequence<count + (keeps_unknown_keys ? 1 : 0)>{});
        }
    }

    template <class Tied> static auto& unknown_keys(const Tied& members) { return get<count>(members); }

    template <class Object = T>
    using unknown_keys_type = std::remove_reference_t<decltype(unknown_keys(tie(std::declval<Object&>())))>;

    template <std::size_t I>
    using member_type =
        std::remove_pointer_t<decltype(detail::tied_address<plan.fields[I].member>(std::declval<tied>()))>;

    /// What a field is by itself, before any union is looked at.
    template <std::size_t I>
    using plain_model = typename field_resolver<is_mixed>::template type<
        T, plan.fields[I].described_at, member_type<I>,
        std::conditional_t<plan.fields[I].has_via, field_via<T, plan.fields[I].described_at>,
                           typename common_via<T>::type>,
        plan.fields[I].flags.drop_unknown, plan.fields[I].flags.any_length>;

    template <std::size_t I>
    using field_model = typename union_resolver<plan.has_unions>::template type<T, I, plain_model<I>>;
};

template <class T, std::size_t I> using field_model = typename fields_of<T>::template field_model<I>;
template <class T> using field_indices = std::make_index_sequence<fields_of<T>::count>;
template <class Model>
concept keeps_unknown_keys = Model::kind == shape::record && fields_of<typename Model::type>::keeps_unknown_keys;

template <class Model>
concept has_versions = Model::kind == shape::record && fields_of<typename Model::type>::has_versions;

template <class Indices, class... Models> struct indexed_models {};
template <class T, std::size_t... I>
indexed_models<std::index_sequence<I...>, field_model<T, I>...> list_models(std::index_sequence<I...> /*fields*/);

/// Every field's model as a pack. Each use of `field_model` is worked out anew, so this is cheaper for many.
template <class T> using field_models = decltype(list_models<T>(field_indices<T>{}));

template <class T> inline constexpr const name_table& field_names = names_of<fields_of<T>>::table;

template <class Layout> struct layout_names_source {
    static constexpr std::array<spellings, 2> names() { return {{{Layout::key_name}, {Layout::value_name}}}; }
};

/// The two keys of an entry, or of parallel lists.
template <class Layout> inline constexpr const name_table& layout_names = names_of<layout_names_source<Layout>>::table;

/// The index of the field that holds the key, in the records of a map that is `keyed_by` a member.
template <class Map>
inline constexpr std::size_t keying_field =
    fields_of<typename Map::mapped::type>::template index_of<Map::layout::key_member>();

/// With `char`, GCC 12 takes a place in a constant array for a string of one character, and warns of any longer
/// comparison with it.
using key_byte = unsigned char;

/// Holds each key with its punctuation, as in `,"level":`, so that it is stored or compared in a few words. One
/// constant for all the keys of a record compiles far faster than one for each. Whole words can be loaded from any key.
template <std::size_t Count, std::size_t Size> struct fused_keys {
    key_byte text[Size + 8]{};
    std::size_t starts[Count + 1]{};

    constexpr explicit fused_keys(const name_table& names) {
        for (std::size_t i = 0, at = 0; i != Count; starts[++i] = at) {
            const std::string_view name = names.name(i);
            text[at++] = i == 0 ? '{' : ',';
            text[at++] = '"';
            for (const char c : name) text[at++] = static_cast<key_byte>(c);
            text[at++] = '"';
            text[at++] = ':';
        }
    }
};

constexpr std::size_t fused_size(const name_table& names) {
    std::size_t size = 0;
    for (std::size_t i = 0; i != names.count; ++i) size += names.name(i).size() + 4;
    return size;
}

template <class T>
inline constexpr fused_keys<field_names<T>.count, (fused_size(field_names<T>) + 63) / 64 * 64> fused_keys_of{
    field_names<T>};

/// The two keys of an entry, or of parallel lists.
template <class Layout>
inline constexpr fused_keys<2, fused_size(layout_names<Layout>)> fused_layout_keys{layout_names<Layout>};

}  // namespace keepsake::detail
