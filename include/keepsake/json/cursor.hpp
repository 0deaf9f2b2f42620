#pragma once

/// JSON text, one token at a time. It needs no simdjson.

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/text/strings.hpp>

namespace keepsake {
namespace detail {

inline constexpr std::array<bool, 256> ends_bare_token = [] {
    std::array<bool, 256> table{};
    for (const char c : std::string_view(" \t\r\n,:[]{}\"/")) table[static_cast<unsigned char>(c)] = true;
    return table;
}();

/// The end of the token at `p`, which is not a string: punctuation, or a run of anything else.
KEEPSAKE_INLINE const char* skip_bare_token(const char* p, const char* end) {
    const bool* const ends = ends_bare_token.data();
    if (p == end) return p;
    if (ends[static_cast<unsigned char>(*p)]) return p + 1;
    while (p != end && !ends[static_cast<unsigned char>(*p)]) ++p;
    return p;
}

inline std::string_view bare_token(std::string_view text) {
    return {text.data(), skip_bare_token(text.data(), text.data() + text.size())};
}

/// The length of the comment at the start of `text`. 0 if there is none, or it is never closed.
inline std::size_t comment_size(std::string_view text) {
    if (text.starts_with("//")) return (std::min)(text.find_first_of("\r\n"), text.size());
    const std::size_t close = text.starts_with("/*") ? text.find("*/", 2) : std::string_view::npos;
    return close == std::string_view::npos ? 0 : close + 2;
}

}  // namespace detail

/// Steps through tokens, and over the white space between them. A token is a view of the text, and its first character
/// tells its kind: one of `{}[]:,`, a string with its quotes, a comment, or a bare word such as `-1.5` or `true`.
///
/// It checks nothing, allocates nothing, and is safe on any bytes. A copy goes on by itself, and so looks ahead.
class json_cursor {
public:
    explicit json_cursor(std::string_view text)
        : end_(text.data() + text.size()), p_(detail::skip_space(text.data(), end_)) {}

    [[nodiscard]] bool at_end() const { return p_ == end_; }
    /// The first character of the next token, or NUL at the end.
    [[nodiscard]] char peek() const { return p_ == end_ ? '\0' : *p_; }
    /// The text from the next token on.
    [[nodiscard]] std::string_view rest() const { return {p_, static_cast<std::size_t>(end_ - p_)}; }

    /// Takes a token, which is empty at the end. A string or a comment that is never closed has all that is left.
    KEEPSAKE_INLINE std::string_view next() {
        const char* const start = p_;
        const char c = peek();
        const char* const stop = c == '"'   ? detail::skip_string(p_, end_)
                                 : c == '/' ? comment_end()
                                            : detail::skip_bare_token(p_, end_);
        p_ = detail::skip_space(stop, end_);
        return {start, static_cast<std::size_t>(stop - start)};
    }

    /// Takes a list or an object whole, or else one token. Empty if the list or object is never closed.
    std::string_view next_value() {
        const char* const start = p_;
        for (std::ptrdiff_t depth = 0; !at_end();) {
            const std::string_view token = next();
            if (token[0] == '[' || token[0] == '{') ++depth;
            if (token[0] == ']' || token[0] == '}') --depth;
            if (depth <= 0) return {start, static_cast<std::size_t>(token.data() - start) + token.size()};
        }
        return rest();
    }

    json_cursor& skip_comments() {
        while (peek() == '/') next();
        return *this;
    }

private:
    [[nodiscard]] const char* comment_end() const {
        if (const std::size_t size = detail::comment_size(rest())) return p_ + size;
        return rest().starts_with("/*") ? end_ : p_ + 1;
    }

    const char* end_;
    const char* p_;
};

}  // namespace keepsake
