#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/json/predict/surprises.hpp>
#include <keepsake/detail/json/reader/containers.hpp>
#include <keepsake/detail/json/reader/maps.hpp>
#include <keepsake/detail/json/reader/records.hpp>
#include <keepsake/detail/json/reader/scalars.hpp>
#include <keepsake/detail/json/reader/token_index.hpp>
#include <keepsake/detail/json/reader/variants.hpp>
#include <keepsake/detail/json/text/lenient.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/detail/table/assign.hpp>

namespace keepsake::detail {

/// One read of one text. Every try fills a blank object in `holder`.
class document_read {
public:
    /// `given`, unless it is null, is to learn which fields the text has.
    document_read(const root_reader& root, void* holder, const read_options& options, given_fields* given = nullptr)
        : root_(root), holder_(holder), options_(options), given_(given) {}

    /// What was read, after a success.
    void* object = nullptr;

    KEEPSAKE_INLINE result<void> run(std::string_view text) {
        if (text.size() > options_.limits.max_size) return size_error(options_.limits.max_size);
        // simdjson would take a second mark off without a word, and shift every offset.
        while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
        if (root_.predict == nullptr) return run_reader(text);
        object = root_.renew(holder_);
        surprises policy(text, options_);
        if (!predict_document(policy, root_.predict, object, given_ == nullptr)) return run_reader(text);
        return policy.notes.empty() ? result<void>() : report_in_text(policy.notes, text, text);
    }

private:
    KEEPSAKE_NOINLINE result<void> run_reader(std::string_view text) {
        root_.discard(holder_);
        std::string copy;
        json_ = options_.lenient ? blank_lenient_syntax(text, copy) : text;
        notes_.emplace(options_.limits.max_warnings);
        using index_status = token_index::outcome;
        index_status status{};
        {
            token_index index;
            status = index.build(json_, options_.buffer);
            if (status == index_status::ok) read_tokens(index.offsets());
        }
        if (status == index_status::out_of_memory) return result<void>(no_memory_t{});
        if (status == index_status::too_large) return size_error(0xFFFFFFFFU);
        if (!succeeded_) {
            // A fault in the text outranks a value that does not fit, which may only be its effect.
            if (auto fault = syntax_checker::first_fault(json_, options_)) notes_->failure = std::move(fault);
            if (!notes_->failure) notes_->failure = finding{0, make_diagnostic(errc::syntax, "the text is not JSON")};
        }
        return notes_->empty() ? result<void>() : report_in_text(*notes_, json_, text);
    }

    KEEPSAKE_NOINLINE void read_tokens(token first) {
        std::vector<token> superseded;
        for (bool again = true; again;) {
            object = root_.renew(holder_);
            reader r(json_, first, options_);
            r.superseded = std::move(superseded);
            if (given_ != nullptr) r.given = {first, given_};
            succeeded_ = r.read(*root_.table, object) && r.at_end();
            *notes_ = std::move(r.notes);
            superseded = std::move(r.superseded_found);
            std::sort(superseded.begin(), superseded.end());
            again = succeeded_ && r.superseded.empty() && !superseded.empty();
        }
    }

    const root_reader& root_;
    void* holder_;
    const read_options& options_;
    given_fields* given_;
    std::string_view json_;
    std::optional<findings> notes_;
    bool succeeded_ = false;
};

KEEPSAKE_NOINLINE KEEPSAKE_ONCE result<void> read_document(const root_reader& root, void* holder, std::string_view text,
                                                           const read_options& options) {
    return or_out_of_memory([&] { return document_read(root, holder, options).run(text); });
}

KEEPSAKE_ONCE result<void> read_document_into(const root_reader& root, void* holder, const assign_table& type,
                                              void* target, std::string_view text, const read_options& options) {
    return or_out_of_memory([&] {
        given_fields given;
        document_read read(root, holder, options, &given);
        result<void> outcome = read.run(text);
        // The predicted pass succeeds only if every field is there, and notes none.
        if (!outcome || assign_given(type, target, read.object, given.fields.empty() ? nullptr : &given, options)) {
            return outcome;
        }
        // A part that cannot be moved, such as an optional of a struct with a mutex, has to be read where it is.
        root.discard(holder);
        return read_document({[](void* object) { return object; }, [](void*) {}, nullptr, root.table}, target, text,
                             options);
    });
}

}  // namespace keepsake::detail
