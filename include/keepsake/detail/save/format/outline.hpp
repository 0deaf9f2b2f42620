#pragma once

// What the store needs to know about JSON text without loading it, and without simdjson.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <keepsake/detail/json/text/lenient.hpp>
#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/detail/json/text/syntax.hpp>

namespace keepsake::detail::outline {

inline std::string_view after_space(std::string_view text) {
    return text.substr((std::min)(text.find_first_not_of(" \t\r\n"), text.size()));
}

inline std::string_view after_bom(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// `text` without the bytes that a download, a flash card or an old editor fills a file up with.
inline std::string_view before_padding(std::string_view text) {
    constexpr std::string_view filler(" \t\r\n\x1A\xFF\0", 7);
    const std::size_t end = text.find_last_not_of(filler) + 1;
    return text.substr(0, text.size() - after_space(text.substr(end)).size());
}

/// Whether there is nothing but white space and comments.
inline bool is_blank(std::string_view text) {
    text = after_space(after_bom(text));
    while (const std::size_t size = comment_size(text)) text = after_space(text.substr(size));
    return text.empty();
}

/// The length of the string token at the start of `text`.
inline std::size_t string_size(std::string_view text) {
    return static_cast<std::size_t>(skip_string(text.data(), text.data() + text.size()) - text.data());
}

/// The length of the value at the start of `text`, which is not validated. `npos` if it is never closed.
inline std::size_t value_size(std::string_view text) {
    if (text.starts_with('"')) return string_size(text);
    if (!text.starts_with('{') && !text.starts_with('[')) return bare_token(text).size();
    std::size_t depth = 0;
    for (std::size_t i = 0; i < text.size();) {
        const char c = text[i];
        i += c == '"' ? string_size(text.substr(i)) : 1;
        if (c == '{' || c == '[') ++depth;
        if ((c == '}' || c == ']') && --depth == 0) return i;
    }
    return std::string_view::npos;
}

/// False only if lists and objects nest at most `max_depth` deep. Much quicker than `validate`.
inline bool may_nest_deeper(std::string_view text, std::size_t max_depth) {
    std::size_t depth = 0;
    for (std::size_t i = 0; i < text.size();) {
        const char c = text[i];
        i += c == '"' ? string_size(text.substr(i)) : 1;
        if (c == '/' || ((c == '{' || c == '[') && ++depth > max_depth)) return true;
        if (c == '}' || c == ']') --depth;
    }
    return false;
}

/// `text` without the white space between its tokens.
inline std::string compacted(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
        size = text[0] == '"' ? string_size(text) : 1;
        if (!is_space(text[0])) out += text.substr(0, size);
    }
    return out;
}

/// Where and why `text` is not JSON that a lenient read takes.
inline result<void> validate(std::string_view text, std::size_t max_depth = std::string_view::npos) {
    const read_options options{.lenient = true, .limits = {.max_depth = max_depth}};
    if (!syntax_checker::first_fault(text, options)) return {};
    std::string copy;
    const std::string_view blanked = blank_lenient_syntax(text, copy);
    findings found(0);
    found.failure = syntax_checker::first_fault(blanked, options);
    return report_in_text(found, blanked, text);
}

inline std::optional<std::string> string_of(std::string_view token) {
    std::string scratch;
    std::string_view text;
    if (!token.starts_with('"') || parse_string(token.data(), token.data() + token.size(), scratch, text) == nullptr) {
        return std::nullopt;
    }
    return std::string(text);
}

template <class Integer> std::optional<Integer> integer_of(std::string_view token) {
    Integer number{};
    const auto [end, failure] = std::from_chars(token.data(), token.data() + token.size(), number);
    return failure == std::errc() && end == token.data() + token.size() ? std::optional(number) : std::nullopt;
}

/// Steps through the elements or members of a well-formed list or object with no comments.
class items {
public:
    explicit items(std::string_view container)
        : rest_(after_space(container.substr(1))), has_keys_(container.starts_with('{')) {}

    bool next() {
        if (rest_.starts_with('}') || rest_.starts_with(']')) return false;
        const std::string_view start = rest_;
        if (has_keys_) {
            key = string_of(take()).value_or("");
            rest_ = after_space(rest_.substr(1));
        }
        value = take();
        if (rest_.starts_with(',')) rest_ = after_space(rest_.substr(1));
        whole = start.substr(0, start.size() - rest_.size());
        return true;
    }

    std::string key;
    std::string_view value;
    /// From the key to the start of the next one.
    std::string_view whole;

private:
    std::string_view take() {
        const std::string_view token = rest_.substr(0, value_size(rest_));
        rest_ = after_space(rest_.substr(token.size()));
        return token;
    }

    std::string_view rest_;
    bool has_keys_;
};

}  // namespace keepsake::detail::outline
