#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/core/compiler.hpp>
#include <keepsake/reflect/model.hpp>
#include <keepsake/reflect/name_table.hpp>
#include <keepsake/reflect/record_members.hpp>

namespace keepsake::detail {

inline constexpr std::size_t no_index = ~std::size_t{};

struct member_plan {
    spellings names{};
    field_flags flags{};
    std::size_t described_at = no_index;
    bool has_via{};
};

/// Each member's name and options, and which members are fields: those that stand in a file under a key.
template <std::size_t Count> struct record_plan {
    std::array<member_plan, Count> members{};
    std::array<std::size_t, Count> fields{};
    std::size_t field_count{};
    std::size_t unknown_keys_member = no_index;
    bool described_twice{};
    bool contradictory{};
};

template <class T, class Members> constexpr auto plan_record() {
    constexpr auto description = record_description_of<T>();
    const auto code_names = Members::names();
    record_plan<Members::count> plan;
    for (std::size_t i = 0; i != Members::count; ++i) plan.members[i].names.name = code_names[i];

    std::size_t position = 0;
    [[maybe_unused]] const auto apply = [&]<class Field>(const Field& one) {
        for (std::size_t i = 0; i != Members::count; ++i) {
            if (description.full_list ? i != position : code_names[i] != pointed_name<Field::pointer>()) continue;
            member_plan& member = plan.members[i];
            plan.described_twice = plan.described_twice || member.described_at != no_index;
            member = {one.names, one.flags, position, !std::is_same_v<typename Field::via_type, nothing>};
            if (member.names.unnamed()) member.names.name = code_names[i];
        }
        ++position;
    };
    std::apply([&](const auto&... fields) { (apply(fields), ...); }, description.fields);

    for (std::size_t i = 0; i != Members::count; ++i) {
        const field_flags flags = plan.members[i].flags;
        const bool is_field = !flags.skip && !flags.holds_unknown_keys;
        if ((flags.required && !is_field) || (flags.holds_unknown_keys && plan.unknown_keys_member != no_index)) {
            plan.contradictory = true;
        }
        if (flags.holds_unknown_keys) plan.unknown_keys_member = i;
        if (is_field) plan.fields[plan.field_count++] = i;
    }
    return plan;
}

template <class T, std::size_t Position> struct field_via {
    static constexpr const auto& get() { return std::get<Position>(describe<T>::value.fields).adapter; }
};

template <class Member, class Via, bool DropUnknown> constexpr auto resolve_field() {
    if constexpr (std::is_const_v<Member>) {
        static_assert(never<Member>, "keepsake: a const member cannot be loaded; drop the const, or .skip() the field");
        return model<shape::invalid, Member>{};
    } else {
        static_assert(!DropUnknown || list_like<Member> || set_like<Member> || map_like<Member>,
                      "keepsake: .drop_unknown() is for a list, set or map; give a single value a fallback");
        return model_of<Member, Via>{};
    }
}

/// The fields of a record, numbered from 0 in file order.
template <class T> class fields_of {
    using source = members_of<T>;
    using tied = decltype(source::tie(std::declval<T&>()));
    static constexpr auto plan = plan_record<T, source>();

    static constexpr std::size_t checked_count() {
        static_assert(!plan.described_twice, "keepsake: a member is listed twice; chain its options on one field<...>");
        static_assert(!plan.contradictory,
                      "keepsake: a skipped field cannot be required, and only one member can take the unknown keys");
        return plan.field_count;
    }

    template <std::size_t I> static constexpr member_plan planned = plan.members[plan.fields[I]];

public:
    static constexpr std::size_t count = checked_count();
    static constexpr bool has_every_member = count == source::count && std::is_aggregate_v<T>;
    static constexpr bool keeps_unknown_keys = plan.unknown_keys_member != no_index;
    /// Only of an aggregate is it known that no member goes unlisted.
    static constexpr bool lists_every_member = std::is_aggregate_v<T> && count + keeps_unknown_keys == source::count;

    static constexpr auto names() {
        std::array<spellings, count> out{};
        for (std::size_t i = 0; i != count; ++i) out[i] = plan.members[plan.fields[i]].names;
        return out;
    }

    static constexpr auto flags() {
        std::array<field_flags, count> out{};
        for (std::size_t i = 0; i != count; ++i) out[i] = plan.members[plan.fields[i]].flags;
        return out;
    }

    /// The field that a member is, or `no_index`.
    template <auto Member> static constexpr std::size_t index_of() {
        for (std::size_t i = 0; i != count; ++i) {
            if (source::names()[plan.fields[i]] == pointed_name<Member>()) return i;
        }
        return no_index;
    }

    /// References to all members, for `get` and `unknown_keys`.
    template <class Object> KEEPSAKE_INLINE static auto tie(Object& object) { return source::tie(object); }

    template <std::size_t I, class Tied> KEEPSAKE_INLINE static auto& get(const Tied& members) {
        return tied_member<plan.fields[I]>(members);
    }

    template <class Tied> static auto& unknown_keys(const Tied& members) {
        return tied_member<plan.unknown_keys_member>(members);
    }

    template <class Tied = tied>
    using unknown_keys_type = std::remove_reference_t<decltype(unknown_keys(std::declval<const Tied&>()))>;

    template <std::size_t I>
    using member_type = std::remove_reference_t<decltype(tied_member<plan.fields[I]>(std::declval<const tied&>()))>;

    template <std::size_t I>
    using field_model =
        decltype(resolve_field<member_type<I>,
                               std::conditional_t<planned<I>.has_via, field_via<T, planned<I>.described_at>, void>,
                               planned<I>.flags.drop_unknown>());
};

template <class T, std::size_t I> using field_model = typename fields_of<T>::template field_model<I>;
template <class T> using field_indices = std::make_index_sequence<fields_of<T>::count>;
template <class Model>
concept keeps_unknown_keys = Model::kind == shape::record && fields_of<typename Model::type>::keeps_unknown_keys;
template <class T> inline constexpr const name_table& field_names = names_of<fields_of<T>>::table;

template <class Layout> struct layout_names_source {
    static constexpr std::array<spellings, 2> names() { return {{{Layout::key_name}, {Layout::value_name}}}; }
};

/// The two keys of an entry, or of parallel lists.
template <class Layout> inline constexpr const name_table& layout_names = names_of<layout_names_source<Layout>>::table;

/// For a map that is `keyed_by` a member of a record: that member's field.
template <class Map>
inline constexpr std::size_t keying_field =
    fields_of<typename Map::mapped::type>::template index_of<Map::layout::key_member>();

}  // namespace keepsake::detail
