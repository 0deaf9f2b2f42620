#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/core/text.hpp>

namespace keepsake::detail {

constexpr bool is_forbidden_in_file_name(char c) {
    return static_cast<unsigned char>(c) < 0x20 || c == 0x7F ||
           std::string_view(R"(<>:"/\|?*)").find(c) != std::string_view::npos;
}

constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

/// Whether Windows takes `name` for a device, as it does whatever the extension.
constexpr bool is_device_name(std::string_view name) {
    name = name.substr(0, name.find('.'));
    while (name.ends_with(' ')) name.remove_suffix(1);
    const std::string_view port = name.substr(0, 3);
    if (equal_ignoring_case(port, "com") || equal_ignoring_case(port, "lpt")) {
        const std::string_view unit = name.substr(3);
        return (unit.size() == 1 && is_digit(unit[0])) || unit == "\xC2\xB9" || unit == "\xC2\xB2" ||
               unit == "\xC2\xB3";
    }
    for (const std::string_view device : {"con", "prn", "aux", "nul", "conin$", "conout$"}) {
        if (equal_ignoring_case(name, device)) return true;
    }
    return false;
}

/// Leaves room for the longest suffix of a temporary file in the 255 bytes that file systems allow.
inline constexpr std::size_t max_file_name = 235;

/// Turns any slot name into a file name that is its own on every system, and back.
class slot_names {
public:
    /// `verbatim` keeps every character that all systems allow, as another program's files need.
    slot_names(std::string_view pattern, bool verbatim) : verbatim_(verbatim) {
        const std::size_t gap = pattern.find("{}");
        prefix_ = pattern.substr(0, gap);
        if (gap != std::string_view::npos) suffix_ = pattern.substr(gap + 2);
        if (gap == std::string_view::npos || suffix_.find("{}") != std::string::npos || pattern.ends_with('.') ||
            pattern.ends_with(' ') || std::any_of(pattern.begin(), pattern.end(), is_forbidden_in_file_name)) {
            fault_ = error{.code = errc::invalid_name,
                           .expected = "a file name with one {} in it as the store's pattern",
                           .found = in_quotes(pattern)};
        }
    }

    [[nodiscard]] const result<void>& status() const noexcept { return fault_; }

    [[nodiscard]] result<std::string> file_of(std::string_view slot) const {
        if (!fault_) return fault_.error();
        if (slot.empty()) return error{.code = errc::invalid_name, .detail = "the slot's name is empty"};
        std::string stem = escaped(slot.substr(0, max_file_name + 1));
        if (is_device_name(prefix_ + stem + suffix_)) stem = percent(slot[0]) + escaped(slot.substr(1));
        std::string name = prefix_ + stem + suffix_;
        if (name.size() <= max_file_name) return name;
        return error{.code = errc::invalid_name,
                     .detail = concat({"the slot's name is too long for a file: ", in_quotes(slot)})};
    }

    /// Nothing for a file that is no slot's.
    [[nodiscard]] std::optional<std::string> slot_of(std::string_view file) const {
        const std::size_t fixed = prefix_.size() + suffix_.size();
        if (file.size() <= fixed) return std::nullopt;
        const std::string_view stem = file.substr(prefix_.size(), file.size() - fixed);
        std::string slot;
        for (std::size_t i = 0; i < stem.size(); ++i) {
            unsigned code = static_cast<unsigned char>(stem[i]);
            if (stem[i] == '%' && i + 2 < stem.size()) {
                std::from_chars(stem.data() + i + 1, stem.data() + i + 3, code, 16);
                i += 2;
            } else if (stem[i] == '+' && !verbatim_ && i + 1 < stem.size()) {
                code = static_cast<unsigned char>(stem[++i] - 'a' + 'A');
            }
            slot += static_cast<char>(code);
        }
        const auto again = file_of(slot);
        return again && *again == file ? std::optional(slot) : std::nullopt;
    }

    /// Whether a file that is no slot's looks like a slot's file that was renamed or copied.
    [[nodiscard]] bool resembles(std::string_view file) const {
        const auto has = [&](std::string_view part) {
            const auto alike = [](char a, char b) { return ascii_lower(a) == ascii_lower(b); };
            return std::search(file.begin(), file.end(), part.begin(), part.end(), alike) != file.end();
        };
        return has(prefix_) && has(suffix_);
    }

    /// `file` with the pattern's own letters, if it may be a slot's file whose case a storage has changed. Outside
    /// ASCII any letter may be the other case of any other, so only the storage can confirm it.
    [[nodiscard]] std::string in_case_of_pattern(std::string_view file) const {
        const auto alike = [](char a, char b) {
            return ascii_lower(a) == ascii_lower(b) || (!is_ascii(a) && !is_ascii(b));
        };
        const std::size_t fixed = prefix_.size() + suffix_.size();
        const bool fits = file.size() > fixed && std::equal(prefix_.begin(), prefix_.end(), file.begin(), alike) &&
                          std::equal(suffix_.rbegin(), suffix_.rend(), file.rbegin(), alike);
        return fits ? concat({prefix_, file.substr(prefix_.size(), file.size() - fixed), suffix_}) : std::string(file);
    }

private:
    static std::string percent(char c) {
        constexpr std::string_view hex = "0123456789abcdef";
        const unsigned byte = static_cast<unsigned char>(c);
        return {'%', hex[byte >> 4U], hex[byte & 15U]};
    }

    [[nodiscard]] bool keeps(char c) const {
        if (!verbatim_) return (c >= 'a' && c <= 'z') || is_digit(c) || c == '-' || c == '_';
        // With no suffix, slot "a.bak" would be the backup of slot "a", and Windows drops a final space.
        return !is_forbidden_in_file_name(c) && c != '%' && (!suffix_.empty() || (c != '.' && c != ' '));
    }

    [[nodiscard]] std::string escaped(std::string_view slot) const {
        std::string out;
        while (!slot.empty()) {
            const utf8_character next = decode_utf8(slot.data(), slot.data() + slot.size());
            for (const char c : slot.substr(0, next.size)) {
                if (next.valid && keeps(c)) {
                    out += c;
                } else if (c != ascii_lower(c)) {
                    out += {'+', ascii_lower(c)};
                } else {
                    out += percent(c);
                }
            }
            slot.remove_prefix(next.size);
        }
        return out;
    }

    std::string prefix_;
    std::string suffix_;
    bool verbatim_;
    result<void> fault_;
};

}  // namespace keepsake::detail
