#pragma once

#include <utility>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/detail/json/writer/indent.hpp>
#include <keepsake/json/text.hpp>

namespace keepsake {

KEEPSAKE_ONCE result<void> detail::check_syntax(std::string_view text, std::size_t max_depth, bool lenient) {
    const read_options options{.lenient = lenient, .limits = {.max_depth = max_depth}};
    findings found(0);
    found.failure = syntax_checker::first_fault(text, options);
    if (!found.failure) return {};
    std::string copy;
    const std::string_view json = lenient ? blank_lenient_syntax(text, copy) : text;
    if (!copy.empty()) found.failure = syntax_checker::first_fault(json, options);
    return report_in_text(found, json, text);
}

KEEPSAKE_ONCE result<void> check_json(std::string_view text, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<void> {
        if (text.size() > options.limits.max_size) return detail::size_error(options.limits.max_size);
        return detail::check_syntax(detail::after_bom(text), options.limits.max_depth, options.lenient);
    });
}

KEEPSAKE_ONCE result<std::string> reformat_json(std::string_view text, const write_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (const auto valid = check_json(text, {.lenient = true, .limits = options.limits}); !valid) {
            return valid.error();
        }
        std::string compact;
        detail::compact_into(compact, detail::after_bom(text));
        if (!options.pretty) return compact;
        std::string pretty;
        result<void> outcome = detail::indent(pretty, compact, options);
        return {std::move(outcome), std::move(pretty)};
    });
}

KEEPSAKE_ONCE std::optional<std::string> unquote_json(std::string_view token) {
    const char* const end = token.data() + token.size();
    std::string scratch;
    std::string_view text;
    if (!token.starts_with('"') || detail::parse_string(token.data(), end, scratch, text) != end) return std::nullopt;
    return detail::decodes_as_utf8(token) ? std::optional<std::string>(text) : std::nullopt;
}

KEEPSAKE_ONCE bool is_json_number(std::string_view token) { return detail::is_number(token); }

KEEPSAKE_ONCE bool same_json_number(std::string_view a, std::string_view b) {
    return is_json_number(a) && is_json_number(b) && detail::exact_decimal(a) == detail::exact_decimal(b);
}

KEEPSAKE_ONCE std::string child_pointer(std::string pointer, std::string_view key) {
    detail::append_pointer_key(pointer, key);
    return pointer;
}

KEEPSAKE_ONCE json_items::json_items(std::string_view container)
    : cursor_(detail::after_bom(container)), opener_(cursor_.skip_comments().peek()) {
    cursor_.next();
}

KEEPSAKE_ONCE bool json_items::next() {
    const std::string_view start = cursor_.skip_comments().rest();
    if ((opener_ != '{' && opener_ != '[') || start.empty() || start[0] == '}' || start[0] == ']') return false;
    if (opener_ == '{') {
        const std::string_view token = cursor_.next();
        key = token[0] == '"' ? unquote_json(token).value_or("") : std::string(token);
        cursor_.skip_comments().next();
    }
    value = cursor_.skip_comments().next_value();
    if (cursor_.skip_comments().peek() == ',') cursor_.next();
    whole = start.substr(0, start.size() - cursor_.skip_comments().rest().size());
    return true;
}

}  // namespace keepsake
