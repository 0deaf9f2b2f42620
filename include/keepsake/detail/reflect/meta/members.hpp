#pragma once

#include <keepsake/detail/reflect/meta/completion.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <array>
#include <cstddef>
#include <string>
#include <tuple>

#include <keepsake/detail/reflect/listed_members.hpp>

// The sources of a record's members under reflection. record_members.hpp says what a source is.

namespace keepsake::detail::meta {

/// The members of a plain aggregate.
template <class T, info... Members> struct declared_members {
    static constexpr std::size_t count = sizeof...(Members);

    static consteval std::array<printed_name, count> printed() {
        return {printed_name{identifier_of(Members).data(), identifier_of(Members).size()}...};
    }

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie([[maybe_unused]] Object& object) {
        return detail::tie_addresses(__builtin_addressof(object.*pointer_to<Members>)...);
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        return {(Members == pointed<Pointer>)...};
    }
};

/// The message for a class that is neither marked nor a plain aggregate, or "".
consteval std::string fault_of_unmarked(info type) {
    const std::string fix = "; mark " + label(type) + " [[=ks::saved]], or describe it with record()";
    if (is_annotated(type))
        return "keepsake: " + label(type) + " was saved or pointed to before its definition; define it first";
    if (!is_aggregate_type(type)) return "keepsake: this class is not an aggregate" + fix;
    if (!bases(type).empty()) return "keepsake: a struct with a base class is not saved unasked" + fix;
    for (const info member : data_members(type)) {
        if (is_reference_member(member)) return "keepsake: a reference member cannot be reflected" + fix;
        if (is_bit_field(member)) return "keepsake: a bit-field cannot be reflected unasked" + fix;
        if (is_anonymous(member)) return "keepsake: an anonymous union cannot be reflected unasked" + fix;
    }
    return {};
}

template <class T> constexpr auto members_of_aggregate() {
    if constexpr (fault_of_unmarked(^^T).empty()) {
        constexpr info source = [] {
            infos arguments{^^T};
            for (const info member : data_members(^^T)) arguments.push_back(std::meta::reflect_constant(member));
            return substitute(^^declared_members, arguments);
        }();
        return typename[:source:]{};
    } else {
        static_assert(never<T>, fault_of_unmarked(^^T));
        return no_members{};
    }
}

/// The type of each entry that a full list of `T` would have: its version, its parts in order, and its properties.
template <class T, class... Entries> consteval infos full_list(const std::tuple<Entries...>& sparse) {
    const infos types{^^Entries...};
    const infos parts = parts_among(sparse);
    infos all;
    const auto add_entries = [&](info part, std::size_t first, std::size_t end) {
        const std::size_t before = all.size();
        for (std::size_t i = first; i != end; ++i) {
            if (parts[i] == part) all.push_back(types[i]);
        }
        return all.size() - before;
    };
    const std::size_t marks = completed<T>::value.marks.versioned ? 1 : 0;
    add_entries({}, 0, marks);
    for (const info part : plan_of<T>.parts) {
        const std::size_t count = add_entries(part, marks, parts.size());
        if (is_type(part)) continue;
        if (count == 0)
            all.push_back(substitute(^^field_description, {
                                                              reflect_pointer(part)}));
        // The plan refuses a member that is listed twice.
        if (count > 1) all.resize(all.size() - count + 1);
    }
    add_entries({}, marks, parts.size());
    return all;
}

template <class... Entries> struct entry_list {};

template <class T> using entries_of = [:substitute(^^entry_list, full_list<T>(listed_fields<T>())):];

/// The index of an entry's member in a source, for an entry that has no member pointer to be matched by.
template <class Entry, class T, class... Entries>
consteval std::size_t place_of(const mixed_members<T, Entries...>* /*source*/) {
    return first_match(std::array<bool, sizeof...(Entries)>{std::is_same_v<Entry, Entries>...});
}

}  // namespace keepsake::detail::meta

#endif
