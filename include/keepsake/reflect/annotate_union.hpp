#pragma once

/// The annotations of a union under C++26 reflection:
///
///     [[=ks::selected_by<&Worker::doing>(ks::when<Doing::Walking, &Detail::walk>)]] Detail detail;
///
///     union {
///         [[=ks::selected_by<"doing">(), =ks::held_when<Doing::Walking>]] Walk walk;
///         [[=ks::held_when<Doing::Digging, Doing::Filling>]] Dig dig;
///     };

#include <keepsake/detail/reflect/meta/queries.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <cstddef>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/reflect/describe_union.hpp>

namespace keepsake {
namespace detail::meta {

/// A `when`, in a structural type.
template <std::size_t Place, auto Value, auto Member, class Via> struct kept_arm {
    const char* name = nullptr;
    const char* aliases[spellings::max_aliases + 1]{};
    Via adapter;

    consteval explicit kept_arm(const arm_description<Value, Member, Via>& arm) : adapter(arm.adapter) {
        if (!arm.names.unnamed()) name = std::define_static_string(arm.names.name);
        for (std::size_t i = 0; i != arm.names.alias_count; ++i)
            aliases[i] = std::define_static_string(arm.names.aliases[i]);
        // One too many, so that the names are refused as they would be in a description.
        if (arm.names.overflowed) aliases[spellings::max_aliases] = aliases[0];
    }

    consteval arm_description<Value, Member, Via> arm() const {
        arm_description<Value, Member, Via> out{{}, adapter};
        if (name != nullptr) out.names.name = name;
        for (const char* const one : aliases) {
            if (one != nullptr) out.names.add_alias(one);
        }
        return out;
    }
};

/// The data member of this name in a class or in a base of it, or null.
consteval info member_named(info type, std::string_view name) {
    info found{};
    for (const info base : bases(type)) found = found != info{} ? found : member_named(type_of(base), name);
    for (const info member : data_members(type)) {
        if (has_identifier(member) && identifier_of(member) == name && !is_bit_field(member)) found = member;
    }
    return found;
}

template <info Member, auto... Values> consteval auto arms_for(held_when_annotation<Values...> /*note*/) {
    if constexpr (is_selected(Member)) {
        // It stands for an anonymous union, so its other annotations are those of that field.
        return std::tuple(when<Values, pointer_to<Member>>...);
    } else {
        return std::tuple(annotate<Member>(when<Values, pointer_to<Member>>)...);
    }
}

/// The `when` that each `held_when` on a member of the union stands for.
template <info Union> consteval auto annotated_arms() {
    static constexpr auto pairs = std::define_static_array([] {
        infos all;
        for (const info member : data_members(Union)) {
            for (const info note : notes(member)) {
                if (is_instance_of(remove_cv(type_of(note)), ^^held_when_annotation))
                    all.append_range(infos{member, constant_of(note)});
            }
        }
        return all;
    }());
    return []<std::size_t... I>(std::index_sequence<I...>) {
        return std::tuple_cat(arms_for<pairs[2 * I]>([:pairs[2 * I + 1]:])...);
    }(std::make_index_sequence<pairs.size() / 2>{});
}

template <auto Selector, class... Kept> struct selected_by_annotation : selection_annotation, Kept... {
    static constexpr unsigned sites = on_member;

    template <class Entry> consteval auto apply(const Entry& entry) const {
        constexpr info member = pointed<Entry::pointer>;
        if constexpr (std::is_member_pointer_v<decltype(Selector)>) {
            return select<Selector, member>(entry);
        } else if constexpr (constexpr info found = member_named(dealias(^^owner_of<Entry::pointer>), Selector.view());
                             found != info{}) {
            return select<pointer_to<found>, member>(entry);
        } else {
            static_assert(never<Entry>, "keepsake: the selected_by of " + label(member) +
                                            " names no member of its class; correct the name");
            return entry.skip();
        }
    }

private:
    template <auto Pointer, info Member> consteval auto select(const auto& entry) const {
        constexpr info whole = is_union_type(parent_of(Member)) ? parent_of(Member) : type_of(Member);
        if constexpr (is_union_type(whole)) {
            const auto [... more] = annotated_arms<whole>();
            return entry.template selected_by<Pointer>(Kept::arm()..., more...);
        } else {
            return entry.template selected_by<Pointer>(Kept::arm()...);
        }
    }
};

template <auto Selector, std::size_t... Place, auto... Values, auto... Members, class... Vias>
consteval auto keep_arms(std::index_sequence<Place...> /*places*/,
                         const arm_description<Values, Members, Vias>&... arms) {
    return selected_by_annotation<Selector, kept_arm<Place, Values, Members, Vias>...>{
        {}, kept_arm<Place, Values, Members, Vias>(arms)...};
}

}  // namespace detail::meta

inline namespace annotations {

/// On a member that is a union, or on one member of an anonymous union.
template <auto Selector, class... Arms>
    requires std::is_member_object_pointer_v<decltype(Selector)> && (detail::is_arm_description<Arms> && ...)
consteval auto selected_by(const Arms&... arms) {
    return detail::meta::keep_arms<Selector>(std::index_sequence_for<Arms...>{}, arms...);
}

/// The same with the selector's name in the code, for one that is declared after the union.
template <detail::fixed_string Selector, class... Arms>
    requires(detail::is_arm_description<Arms> && ...)
consteval auto selected_by(const Arms&... arms) {
    return detail::meta::keep_arms<Selector>(std::index_sequence_for<Arms...>{}, arms...);
}

/// On a member of a union, in place of a `when`: the union holds it while its selector has one of these values.
template <auto... Values> inline constexpr detail::held_when_annotation<Values...> held_when{};

}  // namespace annotations
}  // namespace keepsake

#endif
