#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/error.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/json/text/strings.hpp>
#include <keepsake/json/cursor.hpp>
#include <keepsake/json/options.hpp>

namespace keepsake::detail {

/// Runs only after a read has failed, to say where and why the text is not JSON. simdjson gives no place for some
/// faults, and a stray quote in a comment misleads it about all that follows.
class syntax_checker {
public:
    /// `json` has no byte order mark and, when lenient, no comment or trailing comma.
    KEEPSAKE_COLD static std::optional<finding> first_fault(std::string_view json, const read_options& options) {
        syntax_checker checker(json, options);
        checker.check_document();
        return std::move(checker.fault_);
    }

private:
    static constexpr std::string_view lenient_hint = "set read_options.lenient to accept it";

    syntax_checker(std::string_view json, const read_options& options)
        : begin_(json.data()), p_(begin_), end_(begin_ + json.size()), options_(options) {}

    [[nodiscard]] std::string_view rest() const { return {p_, static_cast<std::size_t>(end_ - p_)}; }

    KEEPSAKE_COLD bool fail(errc code, std::string_view expected, std::string_view found,
                            std::string_view detail = {}) {
        fault_ = finding{static_cast<std::size_t>(p_ - begin_), make_diagnostic(code, detail, expected, found)};
        return false;
    }

    bool cut_short(std::string_view expected) {
        p_ = end_;
        return fail(errc::unexpected_end, expected, "the end of the text", "it is cut short");
    }

    bool not_utf8() {
        return fail(errc::invalid_utf8, {}, concat({"the byte ", rest().substr(0, 1)}),
                    "the text is not UTF-8; save the file as UTF-8");
    }

    KEEPSAKE_COLD bool unexpected(std::string_view expected) {
        if (p_ == end_) return cut_short(expected);
        if (!decode_utf8(p_, end_).valid) return not_utf8();
        if (rest().starts_with("//") || rest().starts_with("/*")) {
            return fail(errc::syntax, expected, "a comment", options_.lenient ? "it is never closed" : lenient_hint);
        }
        const std::string token = *p_ == '"' ? "a string" : concat({"'", excerpt(bare_token(rest())), "'"});
        return fail(errc::syntax, expected, token);
    }

    char next() {
        p_ = skip_space(p_, end_);
        return p_ == end_ ? '\0' : *p_;
    }

    /// UTF-16 and UTF-32 start with their byte order mark, or have a zero byte beside the first ASCII character.
    [[nodiscard]] bool is_wide_text() const {
        const std::string_view text = rest();
        if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) return true;
        const std::string_view first = text.substr(0, 4);
        return text.substr(0, 2).find('\0') != std::string_view::npos &&
               first.find_first_not_of('\0') != std::string_view::npos;
    }

    KEEPSAKE_COLD bool check_document() {
        if (is_wide_text()) {
            return fail(errc::invalid_utf8, {}, "UTF-16 or UTF-32", "the text is not UTF-8; save the file as UTF-8");
        }
        if (skip_space(p_, end_) == end_) return fail(errc::empty_input, "a value", "nothing", "the text is empty");
        do {
            if (!check_value_start() || (!opened_ && !check_value_end())) return false;
        } while (!closers_.empty() && (closers_.back() == ']' || check_key()));
        if (fault_) return false;
        next();
        return p_ == end_ || unexpected("the end of the text");
    }

    /// A scalar, an empty container, or the opening of a container, which sets `opened_`.
    bool check_value_start() {
        const char c = next();
        opened_ = false;
        if (c == '"') return check_string();
        if (c != '[' && c != '{') return check_bare_value();
        if (closers_.size() >= options_.limits.max_depth) {
            fault_ = finding{static_cast<std::size_t>(p_ - begin_), depth_error(options_.limits.max_depth)};
            return false;
        }
        ++p_;
        const char closer = c == '[' ? ']' : '}';
        opened_ = next() != closer;
        if (opened_) closers_ += closer;
        if (!opened_) ++p_;
        return true;
    }

    /// Closes containers until a comma, or the end of the root.
    bool check_value_end() {
        for (; !closers_.empty() && next() == closers_.back(); ++p_) closers_.pop_back();
        if (closers_.empty()) return true;
        if (next() != ',') return unexpected(closers_.back() == ']' ? "',' or ']'" : "',' or '}'");
        const char* const comma = p_++;
        if (next() != closers_.back()) return true;
        p_ = comma;
        return fail(errc::syntax, {}, "a trailing comma", lenient_hint);
    }

    bool check_key() {
        if (next() != '"') return unexpected("a key in double quotes");
        if (!check_string()) return false;
        if (next() != ':') return unexpected("':'");
        ++p_;
        return true;
    }

    KEEPSAKE_COLD bool check_bare_value() {
        if (p_ == end_) return cut_short("a value");
        const std::string_view token = bare_token(rest());
        if (is_non_finite(token) && !options_.lenient) {
            return fail(errc::syntax, "a value", concat({"a bare ", token}), lenient_hint);
        }
        bool valid = is_number(token) || is_non_finite(token);
        bool unfinished = !valid && is_number(concat({token, "0"}));
        for (const std::string_view word : {"true", "false", "null"}) {
            valid = valid || token == word;
            unfinished = unfinished || word.starts_with(token);
            if (!valid && equal_ignoring_case(token, word)) {
                return fail(errc::syntax, word, token, "JSON spells it in lower case");
            }
        }
        if (!valid) return unfinished && token.size() == rest().size() ? cut_short("a value") : unexpected("a value");
        p_ += token.size();
        return true;
    }

    KEEPSAKE_COLD bool check_string() {
        for (p_ = find_special(p_ + 1, end_); p_ != end_ && *p_ != '"'; p_ = find_special(p_, end_)) {
            if (*p_ == '\\') {
                if (!check_escape()) return false;
                continue;
            }
            const utf8_character c = decode_utf8(p_, end_);
            if (!c.valid) return c.size == rest().size() ? cut_short("a closing quote") : not_utf8();
            if (c.code == '\n' || c.code == '\r') return fail(errc::syntax, "a closing quote", "the end of the line");
            if (c.size == 1) {
                return fail(errc::syntax, {}, concat({"the control character ", rest().substr(0, 1)}),
                            "in a string it must be escaped");
            }
            p_ += c.size;
        }
        if (p_ == end_) return cut_short("a closing quote");
        ++p_;
        return true;
    }

    bool check_escape() {
        char32_t code = 0;
        if (const char* const after = parse_escape(p_, end_, code)) {
            p_ = after;
            return true;
        }
        if (rest().size() < 12 && rest().find('"') == std::string_view::npos) return cut_short("a closing quote");
        if (p_[1] == 'u' && parse_hex4(p_ + 2, end_, code) != nullptr) {
            return fail(errc::syntax, {}, rest().substr(0, 6), "it is half of a surrogate pair");
        }
        return fail(errc::syntax, {}, concat({"the bad escape ", rest().substr(0, p_[1] == 'u' ? 6 : 2)}),
                    "a backslash is written as two");
    }

    const char* begin_;
    const char* p_;
    const char* end_;
    const read_options& options_;
    std::string closers_;
    bool opened_ = false;
    std::optional<finding> fault_;
};

}  // namespace keepsake::detail
