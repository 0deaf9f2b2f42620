#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/core/compiler.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/json/predict/predictor.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/json/reader/token_index.hpp>
#include <keepsake/json/text/lenient.hpp>
#include <keepsake/json/text/syntax.hpp>

namespace keepsake::detail {

/// What reading a document needs to know about its root type.
struct root_reader {
    /// Replaces what the holder has by a blank object, and returns that.
    void* (*renew)(void* holder);
    void (*discard)(void* holder);
    /// Null to go straight to the reader.
    predict_function predict;
    read_function read;
};

/// One read of one text. Every try fills a blank object in `holder`. With a `target`, that is a rehearsal: only once it
/// has succeeded is the same read made into the target, where it cannot fail.
class document_read {
public:
    document_read(const root_reader& root, void* holder, void* target, const read_options& options)
        : root_(root), holder_(holder), target_(target), options_(options), rehearsal_(&options) {
        if (target != nullptr && options.arena != nullptr) {
            rehearsal_ = &without_arena_.emplace(options);
            without_arena_->arena = nullptr;
        }
    }

    KEEPSAKE_NOINLINE result<void> run(std::string_view text) {
        if (text.size() > options_.limits.max_size) return size_error(options_.limits.max_size);
        // simdjson would take a second mark off without a word, and shift every offset.
        while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
        if (root_.predict == nullptr || !predict_document(text, root_.predict, root_.renew(holder_), *rehearsal_)) {
            return run_reader(text);
        }
        if (target_ != nullptr) {
            root_.discard(holder_);
            predict_document(text, root_.predict, target_, options_);
        }
        return {};
    }

private:
    KEEPSAKE_NOINLINE result<void> run_reader(std::string_view text) {
        root_.discard(holder_);
        std::string copy;
        json_ = options_.lenient ? blank_lenient_syntax(text, copy) : text;
        notes_.emplace(options_.limits.max_warnings);
        const auto use = [](void* self, token first) { static_cast<document_read*>(self)->read_tokens(first); };
        const index_status status = json_.empty() ? index_status::malformed : with_token_index(json_, this, use);
        if (status == index_status::too_large) return size_error(0xFFFFFFFFU);
        if (!succeeded_) {
            // A fault in the text outranks a value that does not fit, which may only be its effect.
            if (auto fault = syntax_checker::first_fault(json_, options_)) notes_->failure = std::move(fault);
            if (status == index_status::out_of_memory && !notes_->failure) {
                return make_diagnostic(errc::out_of_memory, "there is not enough memory to index the text");
            }
            if (!notes_->failure) notes_->failure = finding{0, make_diagnostic(errc::syntax, "the text is not JSON")};
        }
        return notes_->empty() ? result<void>() : notes_->report(json_, text);
    }

    void read_tokens(token first) {
        read_into(root_.renew(holder_), first, *rehearsal_);
        if (succeeded_ && !superseded_.empty()) read_into(root_.renew(holder_), first, *rehearsal_);
        if (succeeded_ && target_ != nullptr) {
            root_.discard(holder_);
            read_into(target_, first, options_);
        }
    }

    KEEPSAKE_NOINLINE void read_into(void* object, token first, const read_options& options) {
        reader r(json_, first, options);
        r.superseded = superseded_;
        succeeded_ = root_.read(r, object) && r.at_end();
        *notes_ = std::move(r.notes);
        if (superseded_.empty()) {
            superseded_ = std::move(r.superseded_found);
            std::sort(superseded_.begin(), superseded_.end());
        }
    }

    const root_reader& root_;
    void* holder_;
    void* target_;
    const read_options& options_;
    const read_options* rehearsal_;
    std::optional<read_options> without_arena_;
    std::string_view json_;
    std::optional<findings> notes_;
    std::vector<token> superseded_;
    bool succeeded_ = false;
};

}  // namespace keepsake::detail
