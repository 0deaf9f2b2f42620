#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <keepsake/detail/reflect/class_layout.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/mixed_members.hpp>

// A member that `members(...)` forgets leaves a gap between those that it lists. A gap proves one only if nothing else
// can explain it: padding, an `alignas` on the next member, a vtable pointer, a reference, or what is behind a
// property. All but padding are counted in words, as it is not known where they lie.

namespace keepsake::detail {

#if defined(KEEPSAKE_SEES_LAYOUT)

inline constexpr std::size_t word_size = sizeof(void*);

/// The most words that something of this size and alignment adds to a gap.
constexpr std::size_t words_for(std::size_t size, std::size_t alignment) {
    return (size + word_size - 1) / word_size + (alignment > word_size ? alignment / word_size - 1 : 0);
}

/// The fewest words that must hold something between `end` and `next`. What starts at `next` may have any alignment
/// that its offset and its class allow.
constexpr std::size_t words_shown(std::size_t end, std::size_t next, std::size_t class_alignment) {
    const std::size_t alignment = (std::min)(class_alignment, next & (~next + 1));
    if (next <= end || next - end < alignment) return 0;
    const std::size_t first = (end + word_size - 1) / word_size;
    const std::size_t last = (next - alignment) / word_size;
    return last > first ? last - first + 1 : 1;
}

/// A number may be kept in a wider one, and a view in a string.
template <class Given> constexpr std::size_t words_behind_getter() {
    using T = std::remove_cvref_t<Given>;
    if constexpr (std::is_same_v<T, std::string_view>) {
        return words_for(sizeof(std::string), alignof(std::string));
    } else if constexpr (!std::is_reference_v<Given> && std::is_scalar_v<T>) {
        return words_for(sizeof(double), alignof(double));
    } else {
        return words_for(sizeof(T), alignof(T));
    }
}

/// Whether the entry names a member that is const, or has such a part.
template <class Entry> constexpr bool prevents_assignment() {
    if constexpr (names_member<Entry>) {
        using member = std::remove_all_extents_t<member_type_of<Entry::pointer>>;
        return std::is_const_v<member> || (std::is_move_constructible_v<member> && !std::is_move_assignable_v<member>);
    } else {
        return false;
    }
}

/// No member pointer can name a reference. A class that has one cannot be assigned, so it is taken to have up to two,
/// unless a listed member is reason enough for that.
template <class T, class... Entries> constexpr std::size_t words_for_references() {
    if constexpr (std::is_move_assignable_v<T>) {
        return 0;
    } else if constexpr ((prevents_assignment<Entries>() || ...)) {
        return 0;
    } else {
        return std::is_move_constructible_v<T> || !std::is_default_constructible_v<T> ? 2 : 0;
    }
}

/// `Class` stands for a base that is accounted for as a whole.
template <class Class> struct whole_base {};

/// A list's entries, with each base that has a full list of its own replaced by that list's entries.
template <class Entry> constexpr auto flatten(const Entry* /*entry*/) { return type_list<Entry>{}; }
template <class Base> constexpr auto flatten(const base_description<Base>* /*entry*/) {
    if constexpr (fully_listed<Base>) {
        return []<class... Entries>(const std::tuple<Entries...>& /*list*/) {
            return (type_list<>{} + ... + flatten(static_cast<const Entries*>(nullptr)));
        }(describe<Base>::value.fields);
    } else {
        return type_list<whole_base<Base>>{};
    }
}

/// What one entry of a list explains.
struct explained_part {
    std::size_t start = 0;
    std::size_t size = 0;
    /// Storage that lies somewhere else.
    std::size_t words = 0;
    /// Stands for its class, if that is a virtual base or part of one, and so may have a vtable pointer of its own.
    const void* virtual_owner = nullptr;
};

template <class Class> inline constexpr char class_key{};

template <class T, class Owner> constexpr const void* key_if_virtual() {
    return requires(Owner* part) { static_cast<T*>(part); } ? nullptr : &class_key<Owner>;
}

template <class T, class Entry> constexpr explained_part explain(const Entry* /*entry*/) {
    if constexpr (names_member<Entry>) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the member may well be a pointer.
        constexpr std::size_t size = sizeof(member_type_of<Entry::pointer>);
        // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion): for the same reason.
        return {offset_in<T>(__builtin_addressof(fake_object<object_over_bytes<T>>().object.*Entry::pointer)), size, 0,
                key_if_virtual<T, owner_of<Entry::pointer>>()};
    } else if constexpr (requires(const T& owner) { call_on(Entry::pointer.get, owner); }) {
        return {.words = words_behind_getter<decltype(call_on(Entry::pointer.get, std::declval<const T&>()))>()};
    } else {
        // A getter that cannot be called gets an error of its own.
        return {.words = names_accessors<Entry> ? sizeof(T) : 0};
    }
}

template <class T, class Base> constexpr explained_part explain(const whole_base<Base>* /*entry*/) {
    return {offset_in<T>(static_cast<const Base*>(__builtin_addressof(laid_out<T>()))), sizeof(Base),
            may_be_scattered<Base>() ? words_for(sizeof(Base), alignof(T)) : 0, key_if_virtual<T, Base>()};
}

struct gap_survey {
    std::size_t words_shown = 0;
    std::size_t words_explained = 0;
    /// The bytes of all gaps, and of the one at the start.
    std::size_t bytes = 0;
    std::size_t leading = 0;
};

template <std::size_t Count>
constexpr gap_survey survey_gaps(std::array<explained_part, Count> parts, std::size_t alignment, bool vtable) {
    // Lists are nearly always in order already, and the compiler runs this.
    for (std::size_t i = 1; i != Count; ++i) {
        for (std::size_t k = i; k != 0 && parts[k].start < parts[k - 1].start; --k) std::swap(parts[k], parts[k - 1]);
    }
    gap_survey all;
    const void* owner = nullptr;
    for (const explained_part& part : parts) vtable = vtable || part.virtual_owner != nullptr;
    std::size_t end = vtable ? word_size : 0;
    for (const explained_part& part : parts) {
        all.words_explained += part.words;
        if (part.size == 0) continue;
        if (part.virtual_owner != nullptr && part.virtual_owner != owner)
            all.words_explained += words_for(word_size, alignment);
        owner = part.virtual_owner;
        if (end == 0) all.leading = part.start;
        all.words_shown += words_shown(end, part.start, alignment);
        all.bytes += part.start > end ? part.start - end : 0;
        end = (std::max)(end, part.start + part.size);
    }
    return all;
}

template <class T, class... Entries> constexpr gap_survey survey(type_list<Entries...> /*entries*/) {
    // The last part stands for the end of the object.
    const std::array parts{explain<T>(static_cast<const Entries*>(nullptr))..., explained_part{sizeof(T), 1}};
    gap_survey all = survey_gaps(parts, alignof(T), has_vtable<T>());
    all.words_explained += words_for_references<T, Entries...>();
    if constexpr (requires(T& object) { object.weak_from_this(); })
        all.words_explained += words_for(sizeof(std::weak_ptr<T>), word_size);
    return all;
}

template <class T> constexpr gap_survey survey_of() {
    return survey<T>(flatten(static_cast<const base_description<T>*>(nullptr)));
}

template <class T> constexpr bool has_unexplained_gap() {
    constexpr gap_survey gaps = survey_of<T>();
    if constexpr (std::has_unique_object_representations_v<T> && gaps.words_explained == 0) {
        // It has no padding at all.
        return gaps.bytes != 0;
    } else if constexpr (gaps.words_shown <= gaps.words_explained) {
        return false;
    } else {
        constexpr base_census bases = census_of<T>();
        // The first member moves off an empty base if it has a base of that type too.
        const bool is_displaced = bases.has_empty_base && !std::is_standard_layout_v<T> && gaps.leading <= alignof(T);
        return gaps.words_shown > gaps.words_explained +
                                      (has_vtable<T>() ? bases.more_vtables * words_for(word_size, alignof(T)) : 0) +
                                      (is_displaced ? words_shown(0, gaps.leading, alignof(T)) : 0);
    }
}

/// Whether `T` has storage that its list does not account for. An abstract class is checked as part of each subclass.
template <class T> constexpr bool layout_shows_more() {
    if constexpr (!fully_listed<T> || std::is_empty_v<T> || std::is_abstract_v<T>) {
        return false;
    } else if constexpr (requires { typename std::integral_constant<std::size_t, survey_of<T>().bytes>; }) {
        return has_unexplained_gap<T>();
    } else {
        return false;
    }
}

/// Whether `T` has storage that its list forgets. If a base has too, only the base gets the error.
template <class T> constexpr bool layout_shows_forgotten() {
    return layout_shows_more<T>() &&
           []<class... Bases>(type_list<Bases...>) { return !(layout_shows_more<Bases>() || ...); }(direct_bases<T>());
}

#else

template <class T> constexpr bool layout_shows_forgotten() { return false; }

#endif

}  // namespace keepsake::detail
