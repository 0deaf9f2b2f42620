#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <keepsake/json/value.hpp>

namespace keepsake {
namespace detail {

inline const value* pointer_step(const value& parent, std::string_view step) {
    if (const value::array* elements = parent.as_array()) {
        std::size_t index = 0;
        const auto [last, problem] = std::from_chars(step.data(), step.data() + step.size(), index);
        const bool valid = problem == std::errc{} && last == step.data() + step.size() && is_number(step);
        return valid && index < elements->size() ? &(*elements)[index] : nullptr;
    }
    std::string key;
    for (std::size_t i = 0; i < step.size(); ++i) {
        if (step[i] != '~') {
            key += step[i];
            continue;
        }
        const std::string_view escape = step.substr(i++, 2);
        if (escape != "~0" && escape != "~1") return nullptr;
        key += escape == "~0" ? '~' : '/';
    }
    return parent.find(key);
}

}  // namespace detail

/// The value that a JSON Pointer (RFC 6901) such as `/units/3/level` names, or null.
[[nodiscard]] inline const value* find_pointer(const value& root, std::string_view pointer) {
    const value* at = &root;
    while (at != nullptr && !pointer.empty()) {
        if (pointer.front() != '/') return nullptr;
        const std::string_view step = pointer.substr(1, pointer.find('/', 1) - 1);
        at = detail::pointer_step(*at, step);
        pointer.remove_prefix(step.size() + 1);
    }
    return at;
}

[[nodiscard]] inline value* find_pointer(value& root, std::string_view pointer) {
    return const_cast<value*>(find_pointer(std::as_const(root), pointer));
}

}  // namespace keepsake
