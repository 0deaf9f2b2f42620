#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/error.hpp>
#include <keepsake/core/options.hpp>
#include <keepsake/detail/json/text/locate.hpp>

namespace keepsake::detail {

/// The text with spaces in place of comments and trailing commas, so that every offset still holds. It views `copy`,
/// which must be empty, only if there were any.
KEEPSAKE_NOINLINE inline std::string_view blank_lenient_syntax(std::string_view text, std::string& copy) {
    const auto blank = [&](std::string_view lexeme) {
        if (copy.empty()) copy = text;
        std::fill_n(copy.begin() + (lexeme.data() - text.data()), lexeme.size(), ' ');
    };
    std::string_view open_comma;
    bool after_value = false;
    for (json_cursor cursor(text); !cursor.at_end();) {
        const std::string_view lexeme = cursor.next();
        const char c = lexeme[0];
        if (c == '/') {
            if (comment_size(lexeme) == 0) break;
            blank(lexeme);
            continue;
        }
        if ((c == ']' || c == '}') && !open_comma.empty()) blank(open_comma);
        open_comma = c == ',' && after_value ? lexeme : std::string_view();
        after_value = c != ',' && c != '[' && c != '{' && c != ':';
    }
    return copy.empty() ? text : copy;
}

/// Says where and why text is not JSON. A read asks only after it has failed: simdjson gives no place for some faults,
/// and a stray quote in a comment misleads it about all that follows.
class syntax_checker {
public:
    /// `json` must have no byte order mark. For a lenient check, its comments and trailing commas must be blanked.
    KEEPSAKE_NOINLINE static std::optional<finding> first_fault(std::string_view json, const read_options& options) {
        syntax_checker checker(json, options);
        checker.check_document();
        return std::move(checker.fault_);
    }

private:
    syntax_checker(std::string_view json, const read_options& options)
        : json_(json), cursor_(json), options_(options) {}

    static constexpr std::string_view utf8_hint = "the text is not UTF-8; save the file as UTF-8";

    [[nodiscard]] const char* end() const { return json_.data() + json_.size(); }
    [[nodiscard]] std::string_view from(const char* p) const { return {p, static_cast<std::size_t>(end() - p)}; }

    /// Records the fault and returns false, as each step of the check does at a fault.
    bool fail(std::string_view at, diagnostic what) {
        fault_ = finding{static_cast<std::size_t>(at.data() - json_.data()), std::move(what)};
        return false;
    }

    KEEPSAKE_COLD bool misspelt(std::string_view at, std::string_view expected, std::string_view found,
                                std::string_view detail = {}) {
        return fail(at, make_diagnostic(errc::syntax, detail, expected, found));
    }

    KEEPSAKE_COLD bool cut_short(std::string_view expected) {
        return fail(from(end()),
                    make_diagnostic(errc::unexpected_end, "it is cut short", expected, "the end of the text"));
    }

    KEEPSAKE_COLD bool not_utf8(std::string_view at) {
        return fail(at, make_diagnostic(errc::invalid_utf8, utf8_hint, {}, concat({"the byte ", at.substr(0, 1)})));
    }

    KEEPSAKE_COLD bool unexpected(std::string_view lexeme, std::string_view expected) {
        if (lexeme.empty()) return cut_short(expected);
        if (!decode_utf8(lexeme.data(), end()).valid) return not_utf8(lexeme);
        if (lexeme.starts_with("//") || lexeme.starts_with("/*")) {
            return misspelt(lexeme, expected, "a comment",
                            options_.lenient ? "it is never closed" : lenient_advice(options_));
        }
        return misspelt(lexeme, expected, lexeme[0] == '"' ? "a string" : concat({"'", excerpt(lexeme), "'"}));
    }

    /// UTF-16 and UTF-32 start with their byte order mark, or have a zero byte beside the first ASCII character.
    [[nodiscard]] bool is_wide_text() const {
        if (json_.starts_with("\xFF\xFE") || json_.starts_with("\xFE\xFF")) return true;
        return json_.substr(0, 2).find('\0') != std::string_view::npos &&
               json_.substr(0, 4).find_first_not_of('\0') != std::string_view::npos;
    }

    bool check_document() {
        if (is_wide_text()) return fail(json_, make_diagnostic(errc::invalid_utf8, utf8_hint, {}, "UTF-16 or UTF-32"));
        if (cursor_.at_end()) {
            return fail(json_, make_diagnostic(errc::empty_input, "the text is empty", "a value", "nothing"));
        }
        do {
            const std::size_t depth = closers_.size();
            if (closers_.ends_with('}') && !check_key()) return false;
            if (!check_value_start() || (closers_.size() == depth && !check_value_end())) return false;
        } while (!closers_.empty());
        return cursor_.at_end() || unexpected(cursor_.next(), "the end of the text");
    }

    /// A scalar, an empty container, or the opening of a container.
    bool check_value_start() {
        const char c = cursor_.peek();
        if (c == '"') return check_string();
        const std::string_view lexeme = cursor_.next();
        if (c != '[' && c != '{') return check_bare_value(lexeme);
        if (closers_.size() >= options_.limits.max_depth) return fail(lexeme, depth_error(options_.limits.max_depth));
        const char closer = c == '[' ? ']' : '}';
        if (cursor_.peek() == closer) {
            cursor_.next();
        } else {
            closers_ += closer;
        }
        return true;
    }

    /// Closes containers until a comma, or the end of the root.
    bool check_value_end() {
        for (; closers_.ends_with(cursor_.peek()); cursor_.next()) closers_.pop_back();
        if (closers_.empty()) return true;
        const std::string_view comma = cursor_.next();
        if (!comma.starts_with(',')) return unexpected(comma, closers_.back() == ']' ? "',' or ']'" : "',' or '}'");
        return cursor_.peek() != closers_.back() || misspelt(comma, {}, "a trailing comma", lenient_advice(options_));
    }

    bool check_key() {
        if (!(cursor_.peek() == '"' ? check_string() : check_bare_key(cursor_.next()))) return false;
        const std::string_view colon = cursor_.next();
        return colon.starts_with(':') || unexpected(colon, "':'");
    }

    bool check_bare_key(std::string_view lexeme) {
        constexpr std::string_view expected = "a key in double quotes";
        if (options_.lenient && from(lexeme.data()) == "-") return cut_short(expected);
        if (!is_bare_key(lexeme)) return unexpected(lexeme, expected);
        return options_.lenient ||
               misspelt(lexeme, expected, concat({"the bare key ", excerpt(lexeme)}), lenient_advice(options_));
    }

    bool check_bare_value(std::string_view lexeme) {
        if (is_number(lexeme) || lexeme == "true" || lexeme == "false" || lexeme == "null") return true;
        if (is_non_finite(lexeme)) {
            return options_.lenient ||
                   misspelt(lexeme, "a value", concat({"a bare ", lexeme}), lenient_advice(options_));
        }
        const bool is_last = lexeme.size() == from(lexeme.data()).size();
        for (const std::string_view word : {"true", "false", "null"}) {
            if (equal_ignoring_case(lexeme, word))
                return misspelt(lexeme, word, lexeme, "JSON spells it in lower case");
            if (is_last && word.starts_with(lexeme)) return cut_short("a value");
        }
        return is_last && is_unfinished_number(lexeme) ? cut_short("a value") : unexpected(lexeme, "a value");
    }

    /// Whether one more digit would make it a number. A damaged file may end in a very long token, so it is not copied.
    static bool is_unfinished_number(std::string_view lexeme) {
        const std::string_view stem = lexeme.substr(0, lexeme.find_last_not_of(".eE+-") + 1);
        const std::string_view tail = lexeme.substr(stem.size());
        if (!is_number(stem) || stem.find_first_of(tail == "." ? ".eE" : "eE") != stem.npos) return lexeme == "-";
        return tail.size() <= 2 && is_number(concat({"0", tail, "0"}));
    }

    /// It finds the string's end by itself, so that the string is read only once.
    bool check_string() {
        const char* p = cursor_.rest().data() + 1;
        for (p = find_special(p, end()); p != end() && *p != '"'; p = find_special(p, end())) {
            std::array<char, 4> bytes{};
            char* ignored = bytes.data();
            const char* const after = *p == '\\' ? parse_escape(p, end(), ignored) : skip_character(p);
            if (after == nullptr) return *p == '\\' ? bad_escape(from(p)) : bad_character(from(p));
            p = after;
        }
        if (p == end()) return cut_short("a closing quote");
        cursor_ = json_cursor(from(p + 1));
        return true;
    }

    /// Null unless a valid character past ASCII is at `p`.
    [[nodiscard]] const char* skip_character(const char* p) const {
        const utf8_character c = decode_utf8(p, end());
        return c.valid && c.size > 1 ? p + c.size : nullptr;
    }

    KEEPSAKE_COLD bool bad_character(std::string_view at) {
        const utf8_character c = decode_utf8(at.data(), end());
        if (!c.valid) return c.size == at.size() ? cut_short("a closing quote") : not_utf8(at);
        if (c.code == '\n' || c.code == '\r') return misspelt(at, "a closing quote", "the end of the line");
        return misspelt(at, {}, concat({"the control character ", at.substr(0, 1)}), "in a string it must be escaped");
    }

    KEEPSAKE_COLD bool bad_escape(std::string_view at) {
        if (at.size() < 12 && at.find('"') == std::string_view::npos) return cut_short("a closing quote");
        if (char32_t code = 0; parse_unit(at.data(), end(), code) != nullptr) {
            return misspelt(at, {}, at.substr(0, 6),
                            is_byte_escape(code) ? "these escapes of bytes spell a character; write the character"
                                                 : "it is half of a surrogate pair");
        }
        return misspelt(at, {}, concat({"the bad escape ", at.substr(0, at[1] == 'u' ? 6 : 2)}),
                        "a backslash is written as two");
    }

    std::string_view json_;
    json_cursor cursor_;
    const read_options& options_;
    std::string closers_;
    std::optional<finding> fault_;
};

}  // namespace keepsake::detail
