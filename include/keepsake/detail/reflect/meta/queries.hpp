#pragma once

#include <keepsake/reflect/annotations.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <algorithm>
#include <cstddef>
#include <meta>
#include <string>
#include <string_view>
#include <vector>

// Questions to `std::meta` about a game's types, their members and our annotations on them.

namespace keepsake::detail::meta {

using std::meta::info;
using infos = std::vector<info>;

consteval infos data_members(info type) {
    return nonstatic_data_members_of(type, std::meta::access_context::unchecked());
}
consteval infos all_members(info scope) { return std::meta::members_of(scope, std::meta::access_context::unchecked()); }
consteval infos bases(info type) { return bases_of(type, std::meta::access_context::unchecked()); }

/// None for an enum that is only declared.
consteval infos enumerators(info type) { return is_enumerable_type(type) ? std::meta::enumerators_of(type) : infos{}; }

consteval bool has(const auto& items, info sought) {
    for (const info item : items) {
        if (item == sought) return true;
    }
    return false;
}

/// The value of a variable template for one type.
template <class Value> consteval Value ask(info variable, info type) {
    return extract<Value>(substitute(variable, {type}));
}

consteval bool is_instance_of(info type, info family) {
    return has_template_arguments(type) && template_of(type) == family;
}

consteval bool is_standard(info type) {
    while (has_parent(type) && type != ^^std) type = parent_of(type);
    return type == ^^std;
}

/// An anonymous union or struct, whose members are named as those of the class around it.
consteval bool is_anonymous(info member) { return !has_identifier(member); }

consteval bool is_reference_member(info member) { return is_reference_type(type_of(member)); }

/// A name for a message: `Door::locked_`.
consteval std::string label(info item) {
    if (is_base(item)) item = type_of(item);
    if (is_type(item) || !has_identifier(item)) return std::string(display_string_of(item));
    info owner = parent_of(item);
    while (!has_identifier(owner) && !has_template_arguments(owner) && is_type(parent_of(owner)))
        owner = parent_of(owner);
    return std::string(display_string_of(owner)) + "::" + std::string(identifier_of(item));
}

/// A splice checks no access, so this is how a private member is reached.
template <info Member> inline constexpr auto pointer_to = &[:Member:];

consteval info reflect_pointer(info member) {
    return constant_of(substitute(^^pointer_to, {
                                                    std::meta::reflect_constant(member)}));
}

/// The data member or member function of `owner` that `pointer` reflects a pointer to. `type` is the member's.
consteval info find_pointed(info owner, info type, info pointer) {
    for (const info member : is_function_type(type) ? all_members(owner) : data_members(owner)) {
        if (is_nonstatic_data_member(member) && is_anonymous(member)) {
            if (const info inner = find_pointed(type_of(member), type, pointer); inner != info{}) return inner;
        } else if (is_nonstatic_data_member(member) ? !is_bit_field(member)
                                                    : is_function(member) && has_identifier(member) &&
                                                          !is_static_member(member) && !is_deleted(member)) {
            if (type_of(member) == type && reflect_pointer(member) == pointer) return member;
        }
    }
    return {};
}

/// The member that a member pointer names.
template <auto Pointer>
inline constexpr info pointed = find_pointed(dealias(^^owner_of<Pointer>), dealias(^^member_type_of<Pointer>),
                                             std::meta::reflect_constant(Pointer));

/// Our annotations on an item. Those of other libraries are passed over.
consteval infos notes(info item) {
    infos ours;
    for (const info note : annotations_of(item)) {
        if (is_base_of_type(^^annotation, type_of(note))) ours.push_back(note);
    }
    return ours;
}

template <class Annotation> consteval bool has_note(info item, const Annotation& /*kind*/) {
    return !annotations_of_with_type(item, ^^Annotation).empty();
}

/// Whether a member has a `selected_by`.
consteval bool is_selected(info member) {
    return std::ranges::any_of(notes(member),
                               [](info note) { return is_base_of_type(^^selection_annotation, type_of(note)); });
}

/// Whether a member has a `held_when`.
consteval bool is_arm(info member) {
    return std::ranges::any_of(
        notes(member), [](info note) { return is_instance_of(remove_cv(type_of(note)), ^^held_when_annotation); });
}

// GCC 16 gives two annotations one mangled name, so none is ever the template argument of a variable.
template <class Annotation> inline constexpr unsigned sites_of_kind = Annotation::sites;

consteval unsigned sites_of(info note) {
    const info kind = remove_cv(type_of(note));
    return is_same_type(kind, ^^saved_annotation) ? extract<saved_annotation>(note).sites
                                                  : ask<unsigned>(^^sites_of_kind, kind);
}

consteval site site_of(info item) {
    if (is_type(item)) return is_enum_type(item) ? on_enum : on_class;
    if (is_base(item)) return on_base;
    if (is_enumerator(item)) return on_enumerator;
    if (is_nonstatic_data_member(item)) return on_member;
    if (!is_function(item)) return site{};
    return is_static_member(item) ? on_static_function : on_function;
}

consteval bool notes_fit(info item) {
    return std::ranges::all_of(notes(item), [item](info note) { return (sites_of(note) & site_of(item)) != 0; });
}

/// The bases and members of a class, or the enumerators of an enum, that have an annotation of ours. Listing functions
/// makes the compiler declare the implicit ones and deduce return types, so that is only done on request.
consteval infos annotated_parts(info type, bool with_functions) {
    infos found;
    const auto add = [&found](info item) {
        if (!notes(item).empty()) found.push_back(item);
    };
    if (is_enum_type(type)) {
        for (const info one : enumerators(type)) add(one);
        return found;
    }
    for (const info base : bases(type)) add(base);
    for (const info member : data_members(type)) {
        add(member);
        if (is_anonymous(member)) found.append_range(annotated_parts(type_of(member), false));
    }
    for (const info member : with_functions ? all_members(type) : infos{}) {
        if (is_function(member) || is_variable(member)) add(member);
    }
    return found;
}

/// Whether a type, or a part of it, has an annotation of ours. Any of them marks it as `saved` does.
consteval bool is_annotated(info type) {
    type = remove_cv(type);
    if (!(is_class_type(type) || is_enum_type(type)) || is_standard(type) || !is_complete_type(type)) return false;
    return !notes(type).empty() || !annotated_parts(type, is_aggregate_type(type)).empty();
}

/// The message for an annotation that stands where it means nothing, or "".
consteval std::string misplaced_note(info type) {
    infos items = annotated_parts(type, true);
    items.push_back(type);
    for (const info item : items) {
        if (notes_fit(item) && (!is_arm(item) || is_union_type(parent_of(item)))) continue;
        return "keepsake: an annotation on " + label(item) +
               " means nothing there; remove it, or move it to where docs/reflection.md says it stands";
    }
    const auto is_tag = [](info note) { return remove_cv(type_of(note)) == ^^name_annotation < on_class | on_enum > ; };
    if (has_note(type, alias_annotation{}) && std::ranges::none_of(notes(type), is_tag))
        return "keepsake: the alias on " + label(type) + " is for its tag; add [[=ks::tag(\"name\")]]";
    return {};
}

/// A field, an enumerator or a tag, with what the annotations on `Item` say of it.
template <info Item, std::size_t Done = 0> consteval auto annotate(const auto& entry) {
    if constexpr (Done == notes(Item).size() || !notes_fit(Item)) {
        return entry;
    } else {
        return annotate<Item, Done + 1>([:constant_of(notes(Item)[Done]):].apply(entry));
    }
}

/// Unnamed for a type that has no such annotation.
template <class T> consteval spellings annotated_tag() {
    if constexpr (std::is_class_v<T> || std::is_enum_v<T>) {
        return annotate<^^T>(tag_description<T>{}).names;
    } else {
        return {};
    }
}

}  // namespace keepsake::detail::meta

#endif
