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
    explicit path_finder(std::string_view text) : text_(text) {}

    /// The path of the value, or of the key, that starts at `offset`.
    KEEPSAKE_NOINLINE std::string path_at(std::size_t offset) {
        const char* const end = text_.data() + text_.size();
        const std::size_t stop = (std::min)(offset, text_.size());
        walk_to(stop);
        std::string path;
        for (level& at : levels_) {
            if (at.is_array) {
                append_pointer_key(path, std::to_string(at.index));
            } else {
                at.item = skip_space(at.item, end);
                if (at.item != end && at.item <= text_.data() + stop) append_key(path, {at.item, end});
            }
        }
        return path;
    }

private:
    struct level {
        bool is_array;
        std::size_t index;
        /// What follows the last comma, or else the opening.
        const char* item;
    };

    /// A harmless warning may stand at the end of a long text, so this looks only at what gives it its structure.
    void walk_to(std::size_t stop) {
        const char* p = text_.data() + walked_;
        const char* const end = text_.data() + (walked_ = (std::max)(walked_, stop));
        bool in_string = in_string_;
        const char* escaped = escaped_;
        const auto take = [&](const char* mark) {
            if (*mark == '"') {
                in_string = in_string != (mark != escaped);
            } else if (!in_string) {
                take_punctuation(mark);
            } else if (*mark == '\\' && mark != escaped) {
                escaped = mark + 1;
            }
        };
        for (; end - p >= block::size; p += block::size) {
            for (block_mask marks = block(p).marks(); marks; marks = marks.without_first(true)) take(p + marks.first());
        }
        for (; p != end; ++p) take(p);
        in_string_ = in_string;
        escaped_ = escaped;
    }

    KEEPSAKE_INLINE void take_punctuation(const char* p) {
        if (*p == '[' || *p == '{') {
            levels_.push_back({*p == '[', 0, p + 1});
        } else if (*p == ',' && !levels_.empty()) {
            ++levels_.back().index;
            levels_.back().item = p + 1;
        } else if ((*p == ']' || *p == '}') && !levels_.empty()) {
            levels_.pop_back();
        }
    }

    /// The key at the start of `rest`. A huge one is cut short, or every warning below it would hold a copy.
    KEEPSAKE_COLD void append_key(std::string& path, std::string_view rest) {
        const std::string_view start = rest.substr(0, 4096);
        std::string_view key;
        if (start[0] != '"') {
            if (is_bare_key(bare_token(start))) append_pointer_key(path, excerpt(bare_token(start)));
        } else if (parse_string(start.data(), start.data() + start.size(), scratch_, key) != nullptr) {
            append_pointer_key(path, key);
        } else if (rest.size() > start.size()) {
            append_pointer_key(path, excerpt(start.substr(1)));
        }
    }

    std::string_view text_;
    std::size_t walked_ = 0;
    bool in_string_ = false;
    const char* escaped_ = nullptr;
    std::vector<level> levels_;
    std::string scratch_;
};

/// In runs whose count fits a byte, which compilers turn into vector code.
template <class Test> std::size_t count_bytes(std::string_view text, Test test) {
    constexpr std::size_t run = 128;
    std::size_t count = 0;
    for (; text.size() >= run; text.remove_prefix(run)) {
        unsigned char in_run = 0;
        for (std::size_t i = 0; i != run; ++i) in_run = static_cast<unsigned char>(in_run + (test(text[i]) ? 1 : 0));
        count += in_run;
    }
    return count + static_cast<std::size_t>(std::count_if(text.begin(), text.end(), test));
}

/// Counts lines, and columns in characters, from 1.
class line_counter {
public:
    explicit line_counter(std::string_view text) : text_(text) {}

    KEEPSAKE_NOINLINE void move_to(std::size_t offset) {
        std::string_view passed = text_.substr(at_, offset - at_);
        at_ = offset;
        if (const std::size_t lines = count_bytes(passed, [](char c) { return c == '\n'; }); lines != 0) {
            passed.remove_prefix(passed.rfind('\n') + 1);
            line_ += lines;
            column_ = 1;
        }
        column_ += count_bytes(passed, [](char c) { return !is_utf8_continuation(c); });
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
