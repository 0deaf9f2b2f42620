#pragma once

#include <cstddef>
#include <string_view>

namespace keepsake::detail {

/// The parts of `Namespace.Class, Assembly`, as Newtonsoft spells a type. A generic class has more of both in brackets.
struct dotnet_name {
    constexpr explicit dotnet_name(std::string_view tag) : type(tag.substr(0, tag.find(", ", tag.rfind(']') + 1))) {
        const std::size_t dot = type.substr(0, type.find('[')).rfind('.');
        if (dot != std::string_view::npos) space = type.substr(0, dot);
        name = type.substr(dot + 1);
        if (type.size() != tag.size()) assembly = tag.substr(type.size() + 2);
    }

    /// The namespace and the class.
    std::string_view type;
    std::string_view space, name, assembly;
};

}  // namespace keepsake::detail
