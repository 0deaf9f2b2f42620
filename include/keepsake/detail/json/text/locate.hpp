#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/detail/json/text/strings.hpp>

// Reading and writing keep only byte offsets. These turn offsets, in ascending order, into places in one pass.

namespace keepsake::detail {

/// Finds JSON Pointers in text that is well formed up to the offsets asked for.
class path_finder {
public:
    explicit path_finder(std::string_view text) : text_(text), p_(text.data()) {}

    /// The path of the value, or of the key, that starts at `offset`.
    KEEPSAKE_NOINLINE std::string path_at(std::size_t offset) {
        const char* const end = text_.data() + text_.size();
        const char* const stop = text_.data() + offset;
        while (p_ < stop || (p_ == stop && p_ != end && *p_ == '"')) step(end);
        std::string path;
        for (const level& at : levels_) {
            if (at.is_array) append_pointer_key(path, std::to_string(at.index));
            if (at.key != nullptr) append_key(path, at.key, end);
        }
        return path;
    }

private:
    struct level {
        bool is_array;
        std::size_t index;
        const char* key;
    };

    void step(const char* end) {
        const char c = *p_;
        if (c == '"') {
            if (!levels_.empty() && !levels_.back().is_array && levels_.back().key == nullptr) levels_.back().key = p_;
            p_ = skip_string(p_, end);
            return;
        }
        ++p_;
        if (c == '[' || c == '{') {
            levels_.push_back({c == '[', 0, nullptr});
        } else if (c == ',' && !levels_.empty()) {
            ++levels_.back().index;
            levels_.back().key = nullptr;
        } else if ((c == ']' || c == '}') && !levels_.empty()) {
            levels_.pop_back();
        }
    }

    /// A huge key is cut short, or every warning below it would hold a copy.
    KEEPSAKE_COLD void append_key(std::string& path, const char* quote, const char* end) {
        constexpr std::ptrdiff_t longest = 4096;
        std::string_view key;
        if (parse_string(quote, end - quote > longest ? quote + longest : end, scratch_, key) != nullptr) {
            append_pointer_key(path, key);
        } else if (end - quote > longest) {
            append_pointer_key(path, excerpt({quote + 1, longest}));
        }
    }

    std::string_view text_;
    const char* p_;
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
    struct placer {
        path_finder paths;
        std::optional<line_counter> lines;

        KEEPSAKE_COLD diagnostic operator()(std::size_t offset, diagnostic& what) {
            what.path.insert(0, paths.path_at(offset));
            if (lines) lines->move_to(offset);
            what.line = lines ? lines->line() : 0;
            what.column = lines ? lines->column() : 0;
            return std::move(what);
        }
    };
    return found.report([&] { return placer{path_finder(json), std::optional<line_counter>(source)}; });
}

}  // namespace keepsake::detail
