#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/core/decimal.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/json/cursor.hpp>

// Reading and writing keep only byte offsets. These turn offsets, in ascending order, into places in one pass.

namespace keepsake::detail {

/// An integer, which lenient text may have for a key, as Easy Save 3 writes them.
inline bool is_bare_key(std::string_view lexeme) {
    return is_number(lexeme) && lexeme.find_first_of(".eE") == std::string_view::npos;
}

/// Finds JSON Pointers in text that is well formed up to the offsets asked for.
class path_finder {
public:
    explicit path_finder(std::string_view text) : text_(text), cursor_(text) {}

    /// The path of the value, or of the key, that starts at `offset`.
    KEEPSAKE_NOINLINE std::string path_at(std::size_t offset) {
        const char* const stop = text_.data() + offset;
        while (!cursor_.at_end() && cursor_.rest().data() < stop) step();
        if (cursor_.rest().data() == stop && at_key()) step();
        std::string path;
        for (const level& at : levels_) {
            if (at.is_array) append_pointer_key(path, std::to_string(at.index));
            if (at.key != nullptr) append_key(path, text_.substr(static_cast<std::size_t>(at.key - text_.data())));
        }
        return path;
    }

private:
    struct level {
        bool is_array;
        std::size_t index;
        const char* key;
    };

    [[nodiscard]] bool at_key() const {
        return !levels_.empty() && !levels_.back().is_array && levels_.back().key == nullptr &&
               (cursor_.peek() == '"' || is_bare_key(bare_token(cursor_.rest())));
    }

    void step() {
        if (at_key()) levels_.back().key = cursor_.rest().data();
        const char c = cursor_.next()[0];
        if (c == '[' || c == '{') {
            levels_.push_back({c == '[', 0, nullptr});
        } else if (c == ',' && !levels_.empty()) {
            ++levels_.back().index;
            levels_.back().key = nullptr;
        } else if ((c == ']' || c == '}') && !levels_.empty()) {
            levels_.pop_back();
        }
    }

    /// The key at the start of `rest`. A huge one is cut short, or every warning below it would hold a copy.
    KEEPSAKE_COLD void append_key(std::string& path, std::string_view rest) {
        const std::string_view start = rest.substr(0, 4096);
        std::string_view key;
        if (start[0] != '"') {
            append_pointer_key(path, excerpt(bare_token(start)));
        } else if (parse_string(start.data(), start.data() + start.size(), scratch_, key) != nullptr) {
            append_pointer_key(path, key);
        } else if (rest.size() > start.size()) {
            append_pointer_key(path, excerpt(start.substr(1)));
        }
    }

    std::string_view text_;
    json_cursor cursor_;
    std::vector<level> levels_;
    std::string scratch_;
};

/// Counts lines, and columns in characters, from 1.
class line_counter {
public:
    explicit line_counter(std::string_view text) : text_(text) {}

    KEEPSAKE_NOINLINE void move_to(std::size_t offset) {
        std::string_view passed = text_.substr(at_, offset - at_);
        at_ = offset;
        for (std::size_t at = passed.find('\n'); at != std::string_view::npos; at = passed.find('\n')) {
            passed.remove_prefix(at + 1);
            ++line_;
            column_ = 1;
        }
        column_ += passed.size() - static_cast<std::size_t>(std::count_if(
                                       passed.begin(), passed.end(), [](char c) { return is_utf8_continuation(c); }));
    }

    [[nodiscard]] std::size_t line() const { return line_; }
    [[nodiscard]] std::size_t column() const { return column_; }

private:
    std::string_view text_;
    std::size_t at_ = 0;
    std::size_t line_ = 1;
    std::size_t column_ = 1;
};

/// Gives each finding its path in `json` and, unless `source` is absent, its line and column there.
KEEPSAKE_COLD inline result<void> report_in_text(findings& found, std::string_view json,
                                                 std::optional<std::string_view> source) {
    std::multimap<std::size_t, diagnostic*> in_order;
    if (found.failure) in_order.emplace(found.failure->where.offset(), &found.failure->what);
    for (finding& note : found.warnings) in_order.emplace(note.where.offset(), &note.what);
    path_finder paths(json);
    std::optional<line_counter> lines(source);
    for (const auto& [offset, what] : in_order) {
        what->path.insert(0, paths.path_at(offset));
        if (lines) lines->move_to(offset);
        what->line = lines ? lines->line() : 0;
        what->column = lines ? lines->column() : 0;
    }
    result<void> outcome = found.failure ? result<void>(found.failure->what) : result<void>();
    for (const auto& [offset, what] : in_order) {
        if (!found.failure || what != &found.failure->what) outcome.warn(std::move(*what));
    }
    return found.count_the_rest(std::move(outcome));
}

}  // namespace keepsake::detail
