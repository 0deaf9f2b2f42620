#pragma once

#include <keepsake/detail/reflect/meta/completion.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <keepsake/detail/reflect/enum_scan.hpp>

namespace keepsake::detail::meta {

/// An enum's values that have a name, ascending as unsigned.
struct named_values {
    std::span<const std::uint64_t> values;
    std::span<const char* const> names;
};

/// Of two enumerators with one value the first gives the name, and magic_enum's customization counts, as in C++20.
template <class E> consteval named_values list_enumerators() {
    static_assert(misplaced_note(^^E).empty(), misplaced_note(^^E));
    const infos all = enumerators(^^E);
    std::vector<std::pair<std::uint64_t, std::size_t>> order;
    for (std::size_t i = 0; i != all.size(); ++i) order.emplace_back(enum_bits(extract<E>(all[i])), i);
    if (!std::is_sorted(order.begin(), order.end())) std::sort(order.begin(), order.end());
    std::vector<std::uint64_t> values;
    std::vector<const char*> names;
    for (const auto& [bits, index] : order) {
        const auto custom = magic_enum::customize::enum_name<E>(extract<E>(all[index]));
        if ((!values.empty() && values.back() == bits) || custom.first == magic_enum::customize::invalid_tag.first)
            continue;
        const bool is_custom = custom.first != magic_enum::customize::default_tag.first;
        values.push_back(bits);
        names.push_back(std::define_static_string(is_custom ? custom.second : identifier_of(all[index])));
    }
    return {std::define_static_array(values), std::define_static_array(names)};
}

}  // namespace keepsake::detail::meta

#endif
