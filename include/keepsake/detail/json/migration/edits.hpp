#pragma once

// The migrations that work on a `value`. They build only what they look into, and the rest is copied as text.

#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/json/migration/run.hpp>
#include <keepsake/json/value.hpp>

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/json/value/lazy_read.hpp>
#endif

namespace keepsake::detail {

/// It brings the reader and the writer along, so that a program with no such step compiles neither.
struct value_edit {
    result<void> (*change)(value&);
    result<void> (*read)(std::optional<value>&, std::string_view, const read_options&);
    result<void> (*write)(std::string&, const value&, const write_options&);
};

result<void> edit_text(std::string& json, const value_edit& edit, const read_options& options, json_style style);

/// Takes `json`, which is of version `from`, through `steps`. Edits that follow each other share one `value`.
result<void> run_steps(std::string& json, int from, std::span<const erased_step> steps, const read_options& options,
                       json_style style);

#if defined(KEEPSAKE_BODIES)

/// Holds a text as a `value` from the first edit until the last.
class text_editor {
public:
    text_editor(std::string& json, const read_options& options, json_style style)
        : json_(json), options_(options), style_(style) {}
    text_editor(const text_editor&) = delete;
    text_editor& operator=(const text_editor&) = delete;
    ~text_editor() { watch(nullptr); }

    result<void> apply(const value_edit& edit, bool is_last) {
        result<void> outcome = tree_ ? result<void>() : read(edit);
        if (outcome) outcome = followed_by(outcome, change(edit));
        if (outcome && is_last) outcome = followed_by(outcome, write(edit));
        if (source_ && source_->faults().overflowed) return size_error(options_.limits.max_size);
        if (is_last) watch(nullptr);
        return outcome;
    }

private:
    void watch(std::shared_ptr<const checked_text> source) noexcept {
        if (source_) source_->faults().are_watched = false;
        source_ = std::move(source);
        if (source_) source_->faults().are_watched = true;
    }

    /// A step that was shown an empty list for lack of memory may return or throw anything, and none of it counts.
    result<void> change(const value_edit& edit) {
#if defined(KEEPSAKE_EXCEPTIONS)
        const auto lacked_memory = [&] { return source_ && source_->faults().lacked_memory; };
        try {
            result<void> outcome = edit.change(*tree_);
            if (!lacked_memory()) return outcome;
        } catch (...) {
            if (!lacked_memory()) throw;
        }
        throw std::bad_alloc();
#else
        return edit.change(*tree_);
#endif
    }

    result<void> read(const value_edit& edit) {
        size_ = json_.size();
        text_holes* const holes = holes_in(json_, options_);
        holes_ = holes != nullptr ? holes->share(json_) : nullptr;
        tree_ = read_lazily(json_, options_.limits, holes_);
        watch(tree_ ? unread_part(*tree_)->source() : nullptr);
        if (tree_) return {};
        if (result<void> filled = holes_ ? holes_->fill_in(json_) : result<void>(); !filled) return filled;
        const auto in_full = [&](std::string_view text, const read_options& how) {
            return edit.read(tree_, text, how);
        };
        return read_padded(in_full, json_, options_);
    }

    result<void> write(const value_edit& edit) {
        json_.clear();
        json_.reserve(size_ + size_ / 8 + 1024);
        // The outermost object must not be a hole, as keys are added to its text.
        if (holes_) opens_as(*tree_, value::kind::object);
        const copies_unread_text verbatim{holes_.get()};
        write_options how{.dialect = style_.dialect, .enums = style_.enums, .limits = options_.limits};
        how.context.add(verbatim);
        result<void> outcome = edit.write(json_, *tree_, how);
        tree_.reset();
        return outcome;
    }

    std::string& json_;
    const read_options& options_;
    json_style style_;
    std::size_t size_ = 0;
    std::shared_ptr<const hole_contents> holes_;
    /// Null unless `tree_` is lazy.
    std::shared_ptr<const checked_text> source_;
    std::optional<value> tree_;
};

KEEPSAKE_ONCE result<void> edit_text(std::string& json, const value_edit& edit, const read_options& options,
                                     json_style style) {
    return text_editor(json, options, style).apply(edit, true);
}

KEEPSAKE_ONCE result<void> run_steps(std::string& json, int from, std::span<const erased_step> steps,
                                     const read_options& options, json_style style) {
    text_editor editor(json, options, style);
    result<void> outcome;
    for (std::size_t i = 0; outcome && i < steps.size(); ++i) {
        const bool edit_follows = i + 1 < steps.size() && steps[i + 1].edit != nullptr;
        result<void> done =
            steps[i].edit != nullptr ? editor.apply(*steps[i].edit, !edit_follows) : steps[i](json, options, style);
        outcome = followed_by(outcome, of_step(std::move(done), "in", from++));
    }
    return outcome;
}

#endif

}  // namespace keepsake::detail
