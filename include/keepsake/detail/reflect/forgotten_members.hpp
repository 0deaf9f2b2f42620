#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include <keepsake/detail/reflect/listed_members.hpp>

// A member that `members(...)` forgets leaves a gap between those that it lists. A gap proves one only if nothing else
// can explain it: padding, an `alignas` on the next member, a vtable pointer, a reference, or what is behind a
// property. All but padding are counted in words, as it is not known where they lie.

namespace keepsake::detail {

// Only GCC and Clang tell at compile time how a class lies in memory: its offsets, vtable pointers and bases.
#if defined(__GNUC__) && !defined(_MSC_VER)
#define KEEPSAKE_SEES_LAYOUT

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wnon-virtual-dtor"
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif

template <class T> union object_over_bytes {
    unsigned char bytes[sizeof(T)];
    T object;
};

/// An object that never exists, whose parts `offset_in` can place.
template <class T> constexpr T& laid_out() { return fake_object<object_over_bytes<T>>().object; }

/// Addresses cannot be subtracted in a constant expression, but they can be compared with those of the bytes.
template <class T> constexpr std::size_t offset_in(const volatile void* part) {
    std::size_t low = 0;
    for (std::size_t high = sizeof(T); high - low > 1;) {
        const std::size_t middle = (low + high) / 2;
        const volatile void* const byte = &fake_object<object_over_bytes<T>>().bytes[middle];
        // This form has Clang fold a comparison that it would else refuse.
        // NOLINTNEXTLINE(bugprone-branch-clone,misc-redundant-expression)
        const bool is_before = __builtin_constant_p(part < byte) ? part < byte : part < byte;
        (is_before ? high : low) = middle;
    }
    return low;
}

template <class T> struct with_virtual_function : T {
    virtual void keepsake_probe() {}
};

/// A class with a virtual base has a vtable pointer too, and so does not grow when it gets a virtual function.
template <class T> constexpr bool has_vtable() {
    if constexpr (std::is_polymorphic_v<T> || std::is_final_v<T> || std::is_standard_layout_v<T> ||
                  std::is_trivially_copyable_v<T>) {
        return std::is_polymorphic_v<T>;
    } else {
        return sizeof(with_virtual_function<T>) == sizeof(T);
    }
}

template <class T, std::size_t Size> struct with_aligned_member : T {
    alignas(Size) char keepsake_probe[Size];
};

/// Whether some of `Base` may lie apart from the rest in a derived class, as a virtual base does: after all members.
template <class Base> constexpr bool may_be_scattered() {
    if constexpr (!has_vtable<Base>() || sizeof(Base) > 4096) {
        return has_vtable<Base>();
    } else {
        constexpr std::size_t size = std::bit_ceil(sizeof(Base));
        return sizeof(with_aligned_member<Base, size>) > 2 * size;
    }
}

/// What the bases of a class may add to it, beside their members. Neither is ever too low.
struct base_census {
    /// Vtable pointers beyond the first, which come of multiple inheritance.
    std::size_t more_vtables = 0;
    bool has_empty_base = false;
};

#if defined(__clang__)

/// Clang lists bases only to `__builtin_dump_struct`'s printer, which gets each one's name, a brace, its fields, and
/// another brace.
struct base_counter {
    base_census found{};
    std::string_view last{};
    std::string_view before_last{};

    constexpr void operator()(std::string_view format, const auto&... /*arguments*/) {
        constexpr std::string_view base_name = "%s%s";
        constexpr std::string_view closing = "%s}\n";
        if (format == base_name && last == closing) ++found.more_vtables;
        if (format == closing && before_last == base_name) found.has_empty_base = true;
        before_last = last;
        last = format;
    }
};

template <class T> constexpr base_census dump_bases() {
    base_counter counter;
    __builtin_dump_struct(__builtin_addressof(laid_out<T>()), counter);
    return counter.found;
}

template <int> struct census_sample_base {};
template <class T> struct census_sample : census_sample_base<0>, census_sample_base<1> {};

/// The printer's formats are not promised, and a reference or a bit-field cannot be given to it. Then this guesses.
template <class T> constexpr base_census census_of() {
    if constexpr (requires {
                      requires dump_bases<census_sample<T>>().more_vtables == 1;
                      typename std::integral_constant<bool, dump_bases<T>().has_empty_base>;
                  }) {
        return dump_bases<T>();
    } else {
        return {2, true};
    }
}

#else

template <class T> constexpr base_census census_of();

template <class... Bases> constexpr base_census census_among() {
    constexpr std::size_t vtables = (std::size_t{} + ... + std::size_t{has_vtable<Bases>()});
    return {((vtables > 1 ? vtables - 1 : 0) + ... + census_of<Bases>().more_vtables),
            ((std::is_empty_v<Bases> || census_of<Bases>().has_empty_base) || ...)};
}

template <class T> constexpr base_census census_of() { return census_among<__direct_bases(T)...>(); }

#endif

#pragma GCC diagnostic pop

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
template <class Entry, class Member = std::remove_all_extents_t<typename listed_member<Entry>::type>>
concept prevents_assignment =
    std::is_const_v<Member> || (std::is_move_constructible_v<Member> && !std::is_move_assignable_v<Member>);

/// No member pointer can name a reference. A class that has one cannot be assigned, so it is taken to have up to two,
/// unless a listed member is reason enough for that.
template <class T, class... Entries> constexpr std::size_t words_for_references() {
    if constexpr (std::is_move_assignable_v<T>) {
        return 0;
    } else if constexpr ((prevents_assignment<Entries> || ...)) {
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
        }(completed<Base>::value.fields);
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
    using whole = T*;
    return requires(Owner* part) { whole(part); } ? nullptr : &class_key<Owner>;
}

template <class T, class Entry> constexpr explained_part explain(const Entry* /*entry*/) {
    if constexpr (requires { requires unambiguous_base<owner_of<Entry::pointer>, T>; }) {
        auto& owner = as_base<owner_of<Entry::pointer>, T>(laid_out<T>());
        // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion): the member may well be a pointer.
        return {offset_in<T>(__builtin_addressof(owner.*Entry::pointer)), size_of_listed<Entry>, 0,
                key_if_virtual<T, owner_of<Entry::pointer>>()};
    } else if constexpr (requires(const T& owner) { call_on(Entry::pointer.get, owner); }) {
        return {.words = words_behind_getter<decltype(call_on(Entry::pointer.get, std::declval<const T&>()))>()};
    } else {
        // A getter that cannot be called, or a base that is there twice, gets an error of its own.
        return {.words = std::is_same_v<Entry, version_mark> ? 0 : sizeof(T)};
    }
}

template <class T, unambiguous_base<T> Base> constexpr explained_part explain(const whole_base<Base>* /*entry*/) {
    return {offset_in<T>(__builtin_addressof(as_base<Base, T>(laid_out<T>()))), sizeof(Base),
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
