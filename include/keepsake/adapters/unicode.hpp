#pragma once

/// `std::u8string`, `u16string`, `u32string` and `wstring`, each as an ordinary JSON string.

#include <array>
#include <concepts>
#include <cstddef>
#include <string>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

template <class String> struct unicode_adapter {
    using unit = typename String::value_type;
    static constexpr const char* repaired = "the string is not Unicode; its bad units were saved as U+FFFD";

    static result<std::string> save(const String& text) {
        if constexpr (sizeof(unit) == 1) {
            std::string bytes(text.begin(), text.end());
            if (decodes_as_utf8(bytes)) return bytes;
            result<std::string> out = unicode_adapter<std::u32string>::save(widen_utf8<std::u32string>(bytes));
            out.warn({errc::invalid_utf8, repaired});
            return out;
        } else {
            result<std::string> out = std::string();
            for (std::size_t i = 0; i < text.size(); ++i) {
                auto code = static_cast<char32_t>(text[i]);
                if (sizeof(unit) == 2 && is_high_surrogate(code) &&
                    is_low_surrogate(static_cast<char32_t>(text[i + 1]))) {
                    code = join_surrogates(code, static_cast<char32_t>(text[++i]));
                }
                if (code > 0x10FFFF || is_high_surrogate(code) || is_low_surrogate(code)) {
                    code = replacement_character;
                    if (out.warnings().empty()) out.warn({errc::invalid_utf8, repaired});
                }
                std::array<char, 4> bytes{};
                out->append(bytes.data(), encode_utf8(bytes.data(), code));
            }
            return out;
        }
    }

    static result<String> load(const std::string& text) {
        if (!decodes_as_utf8(text)) return error{errc::invalid_utf8, "the string has bytes that are not Unicode"};
        if constexpr (sizeof(unit) == 1) {
            return String(text.begin(), text.end());
        } else {
            return widen_utf8<String>(text);
        }
    }
};

}  // namespace detail

template <class Unit, class Traits, class Allocator>
    requires(!std::same_as<Unit, char>)
struct describe<std::basic_string<Unit, Traits, Allocator>> : detail::built_in {
    static constexpr detail::unicode_adapter<std::basic_string<Unit, Traits, Allocator>> value{};
};

}  // namespace keepsake
