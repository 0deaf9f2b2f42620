#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/reflect/record_members.hpp>

// How much of a class its `members(...)` accounts for. The guard watches the rest for growth.

namespace keepsake::detail::schema {

struct class_size {
    /// The bytes of the class, without the padding at its end where that can be told.
    std::size_t used{};
    /// The bytes and the number of what is listed, with skipped members and those of bases.
    std::size_t listed{};
    std::size_t entries{};
    /// A snapshot has neither of these.
    std::size_t alignment{};
    bool has_property{};
};

#if __has_cpp_attribute(no_unique_address)
template <class T, std::size_t Size> struct with_tail {
    [[no_unique_address]] T object;
    char tail[Size];
};

/// A small new member often fills this padding, and so leaves `sizeof` as it was.
template <class T> constexpr std::size_t tail_padding() {
    // Compilers differ on whether they reuse the padding of a class that C could have declared.
    if constexpr (std::is_abstract_v<T> || (std::is_standard_layout_v<T> && std::is_trivially_copyable_v<T>)) {
        return 0;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...> /*sizes*/) {
            return (std::size_t{} + ... + std::size_t{sizeof(with_tail<T, I + 1>) == sizeof(T)});
        }(std::make_index_sequence<(std::min)(alignof(T), alignof(std::max_align_t)) - 1>());
    }
}
#else
template <class T> constexpr std::size_t tail_padding() { return 0; }
#endif

template <class T> constexpr void add_listed(class_size& size);

template <class T, class Base> constexpr void add_entry(class_size& size, const base_description<Base>& /*base*/) {
    add_listed<Base>(size);
}

template <class T, class Entry> constexpr void add_entry([[maybe_unused]] class_size& size, const Entry& /*entry*/) {
    if constexpr (names_member<Entry>) {
        size.listed += sizeof(member_type_of<Entry::pointer>);
        ++size.entries;
    } else if constexpr (requires(const T& owner) { call_on(Entry::pointer.get, owner); }) {
        size.listed += sizeof(call_on(Entry::pointer.get, std::declval<const T&>()));
        ++size.entries;
        size.has_property = true;
    }
}

template <class T>
concept has_member_list = described_record<T> && description_of<T>::full_list;

template <class T> constexpr void add_listed(class_size& size) {
    if constexpr (has_member_list<T>) {
        std::apply([&](const auto&... entries) { (add_entry<T>(size, entries), ...); }, describe<T>::value.fields);
    } else if constexpr (!std::is_empty_v<T>) {
        size.listed += sizeof(T);
        ++size.entries;
    }
}

template <class... Classes> constexpr bool all_are_counted(type_list<Classes...> /*lineage*/) {
    return ((std::is_aggregate_v<Classes> && (fully_listed<Classes> || !has_member_list<Classes>)) && ...);
}

/// None for a struct whose members the compiler counts, as a list that lacks one of them does not compile.
template <class T> constexpr std::optional<class_size> class_size_of() {
    if constexpr (has_member_list<T>) {
        class_size size{.used = sizeof(T) - tail_padding<T>(),
                        .listed = std::is_polymorphic_v<T> ? sizeof(void*) : 0,
                        .alignment = alignof(T)};
        add_listed<T>(size);
        if (size.has_property || !all_are_counted(lineage<T>{})) return size;
    }
    return std::nullopt;
}

}  // namespace keepsake::detail::schema
