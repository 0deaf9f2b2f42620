#pragma once

#include <keepsake/detail/reflect/meta/class_parts.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <cstddef>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/reflect/bit_field.hpp>

// Makes `completed<T>::value` of what `describe<T>` gives, if anything, and what the type and its annotations show. It
// is an ordinary description, so nothing that reads one knows of reflection. A class's has entries only for its bases
// and for the members that say something, as a tuple of hundreds would pass the compiler's limits.

namespace keepsake::detail::meta {

template <class T>
concept is_given = requires { describe<T>::value; };

template <class T> inline constexpr bool is_variant = false;
template <class... Alternatives> inline constexpr bool is_variant<std::variant<Alternatives...>> = true;

template <class T> inline constexpr bool has_tag = !annotated_tag<T>().unnamed();

/// Whether an alternative of a variant takes its tag from an annotation.
template <class T> inline constexpr bool has_tagged_alternative = false;
template <class... Alternatives>
inline constexpr bool has_tagged_alternative<std::variant<Alternatives...>> = (has_tag<Alternatives> || ...);

template <class T> consteval auto find_given() {
    if constexpr (is_given<T>) {
        return describe<T>::value;
    } else if constexpr (std::is_enum_v<T>) {
        return enumeration();
    } else if constexpr (is_variant<T>) {
        return tagged();
    } else {
        return record();
    }
}
template <class T> inline constexpr auto given = find_given<T>();

/// What is chained on the type's `saved`.
consteval saved_annotation chained_on(info type) {
    const infos found = annotations_of_with_type(type, ^^saved_annotation);
    return found.empty() ? saved : extract<saved_annotation>(found[0]);
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wuseless-cast"

/// Reaches a bit-field of `T` or of a base. Only a C cast leads to a private one.
template <class T, info Member> struct bit_access {
    using type = std::remove_cv_t<typename[:type_of(Member):]>;
    using owner = [:has_identifier(parent_of(Member)) ? parent_of(Member) : ^^T:];

    static type get(const T& object) { return ((const owner&)object).[:Member:]; }
    static void set(T& object, type value) { ((owner&)object).[:Member:] = value; }
};

#pragma GCC diagnostic pop

/// The accessors of `bit_field`, which also tell their member.
template <class T, info Member, class Access = bit_access<T, Member>>
struct bit_accessors : accessors<&Access::get, &checked_bits<&Access::get, &Access::set>::set> {
    static constexpr info member = Member;
};

struct class_plan {
    std::span<const info> parts;
    /// The parts that need an entry, and have none in `describe<T>`.
    std::span<const info> added;
    std::span<const info> hooks;
    std::span<const info> makers;
    bool is_partial;
    std::string_view fault;
};

template <class T> consteval class_plan plan_class() {
    const infos listed = parts_among(given<T>.fields);
    class_survey survey(^^T, listed);
    // A setter may change any member, so a refused load must find them all in the description to put them back.
    const bool has_property = std::ranges::count(listed, info{}) > (given<T>.marks.versioned ? 1 : 0);
    infos added;
    for (const info part : survey.parts) {
        // An entry also shows that a base's member is the same one, where a virtual base is reached in two ways.
        const bool is_plain = !is_type(part) && (parent_of(part) == ^^T) && !is_bit_field(part) && notes(part).empty();
        if (!has(listed, part) && (has_property || !is_plain)) added.push_back(part);
        if (!is_type(part) && is_bit_field(part) && is_const(part) && survey.fault.empty())
            survey.fault = "keepsake: a const member cannot be loaded; drop the const, or skip " + label(part);
    }
    infos hooks;
    infos makers;
    for (const info part : annotated_parts(^^T, true)) {
        if (has_note(part, after_load)) hooks.push_back(part);
        if (has_note(part, construct)) makers.push_back(part);
    }
    if (survey.fault.empty() &&
        (hooks.size() + given<T>.has_hook > 1 || makers.size() + !std::is_same_v<decltype(given<T>.make), nothing> > 1))
        survey.fault = "keepsake: " + label(^^T) + " takes one after_load and one construct; remove the other";
    return {std::define_static_array(survey.parts),
            std::define_static_array(added),
            std::define_static_array(hooks),
            std::define_static_array(makers),
            survey.is_partial,
            std::define_static_string(survey.fault)};
}
template <class T> inline constexpr class_plan plan_of = plan_class<T>();

template <class Entry> consteval auto complete_entry(const Entry& entry) {
    if constexpr (part_of<Entry> != info{} && is_nonstatic_data_member(part_of<Entry>)) {
        return annotate<part_of<Entry>>(entry);
    } else {
        return entry;
    }
}

template <class T, info Part> consteval auto entry_for() {
    if constexpr (is_type(Part)) {
        return base<typename[:Part:]>;
    } else if constexpr (is_bit_field(Part)) {
        const auto entry = annotate<Part>(field_description<bit_accessors<T, Part>{}>{});
        return entry.names.unnamed() ? entry.name(identifier_of(Part)) : entry;
    } else {
        return annotate<Part>(field<pointer_to<Part>>);
    }
}

template <class T, class Make, class Hook, class... Entries>
consteval record_description<false, Make, Hook, Entries...> with_entries(Make make, Hook hook, Entries... entries) {
    record_marks marks = given<T>.marks;
    marks.partial = plan_of<T>.is_partial;
    marks.identity |= chained_on(^^T).marks.identity;
    marks.safe_to_move |= chained_on(^^T).marks.safe_to_move;
    return {std::tuple<Entries...>(entries...), make, hook, marks};
}

/// The function that has an annotation, if there is one.
template <const std::span<const info>& Annotated> consteval auto function_or(const auto& otherwise) {
    if constexpr (Annotated.empty()) {
        return otherwise;
    } else {
        return pointer_to<Annotated[0]>;
    }
}

template <class T, std::size_t... Given, std::size_t... Added>
consteval auto complete_class(std::index_sequence<Given...> /*given*/, std::index_sequence<Added...> /*added*/) {
    const auto all = with_entries<T>(
        function_or<plan_of<T>.makers>(given<T>.make), function_or<plan_of<T>.hooks>(given<T>.hook),
        complete_entry(std::get<Given>(given<T>.fields))..., entry_for<T, plan_of<T>.added[Added]>()...);
    if constexpr (constexpr saved_annotation chained = chained_on(^^T); chained.marks.versioned) {
        return all.versioned(chained.unmarked, chained.version_key);
    } else {
        return all;
    }
}

template <class T> consteval auto complete_class() {
    if constexpr (plan_of<T>.fault.empty()) {
        return complete_class<T>(std::make_index_sequence<std::tuple_size_v<decltype(given<T>.fields)>>{},
                                 std::make_index_sequence<plan_of<T>.added.size()>{});
    } else {
        // Its members are asked for later, and that gives the message.
        return record();
    }
}

/// An enum's description lists each enumerator that has an annotation. One that it lists twice counts as the last.
template <class E, auto... Listed, std::size_t... I, std::size_t... Added>
consteval auto complete_enum(const enum_description<Listed...>& listed, std::index_sequence<I...> /*listed*/,
                             std::index_sequence<Added...> /*added*/) {
    static constexpr auto added = std::define_static_array(annotated_parts(^^E, false));
    [[maybe_unused]] const auto names_for = [&](auto value) {
        spellings found{};
        ((found = enum_bits(Listed) == enum_bits(value) ? listed.listed[I] : found), ...);
        return found;
    };
    auto all = enumeration(
        enumerator_description<Listed>{{listed.listed[I]}}...,
        annotate<added[Added]>(enumerator_description<([:added[Added]:])>{{names_for([:added[Added]:])}})...);
    const enum_settings chained = chained_on(^^E).settings;
    all.settings = listed.settings;
    for (const auto one :
         {&enum_settings::flags, &enum_settings::as_numbers, &enum_settings::closed, &enum_settings::open})
        all.settings.*one |= chained.*one;
    for (const info one : added) {
        if (has_note(one, fallback) && !all.settings.has_fallback) all = all.fallback(extract<E>(one));
    }
    return all;
}

template <class Alternative> struct tag_of_annotation {};

/// A variant's description, with the annotated tag of one more alternative, unless it gives that a tag itself.
template <class Next, class Other, class Teller, class... Tagged>
consteval auto operator+(const variant_description<Other, Teller, Tagged...>& before,
                         tag_of_annotation<Next> /*next*/) {
    if constexpr (has_tag<Next> && !(std::is_same_v<Next, Tagged> || ...)) {
        const auto& [... tags] = before.tags;
        return variant_description<Other, Teller, Tagged..., Next>{
            {tags..., annotated_tag<Next>()}, before.tag_key, before.teller, before.is_open};
    } else {
        return before;
    }
}

template <class T> struct reflected_description {
    static constexpr auto value = complete_class<T>();
};

template <class E>
    requires std::is_enum_v<E>
struct reflected_description<E> {
    static constexpr auto value = complete_enum<E>(given<E>, std::make_index_sequence<given<E>.listed.size()>{},
                                                   std::make_index_sequence<annotated_parts(^^E, false).size()>{});
};

template <class... Alternatives> struct reflected_description<std::variant<Alternatives...>> {
    static constexpr auto value = (given<std::variant<Alternatives...>> + ... + tag_of_annotation<Alternatives>{});
};

template <class T> consteval bool takes_reflection() {
    if constexpr (is_variant<T>) {
        return (!is_given<T> || requires { describe<T>::value.tag_key; }) && has_tagged_alternative<T>;
    } else if constexpr (!is_given<T>) {
        return std::is_same_v<T, std::remove_cv_t<T>> && is_annotated(^^T);
    } else if constexpr (requires { requires !decltype(describe<T>::value)::full_list; }) {
        return std::is_class_v<T>;
    } else if constexpr (requires { describe<T>::value.settings.as_numbers; }) {
        return std::is_enum_v<T> && is_annotated(^^T);
    } else {
        return false;
    }
}

/// Whether reflection has a part in the description of `T`.
template <class T>
concept reflected = std::is_same_v<completed<T>, reflected_description<T>>;

}  // namespace keepsake::detail::meta

template <class T> struct keepsake::detail::completion {
    using type = std::conditional_t<meta::takes_reflection<T>(), meta::reflected_description<T>, describe<T>>;
};

#endif
