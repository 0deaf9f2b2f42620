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
#include <keepsake/detail/json/reader/links.hpp>
#include <keepsake/detail/json/reader/maps.hpp>
#include <keepsake/detail/json/reader/records.hpp>
#include <keepsake/detail/json/reader/scalars.hpp>
#include <keepsake/detail/json/reader/variants.hpp>
#include <keepsake/detail/json/reader/versions.hpp>
#include <keepsake/detail/json/text/lenient.hpp>
#include <keepsake/detail/json/text/locate.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/detail/table/assign.hpp>

#if defined(KEEPSAKE_NO_OS)
#include <keepsake/detail/json/reader/plain_token_index.hpp>
#else
#include <keepsake/detail/json/reader/token_index.hpp>
#endif

namespace keepsake::detail {

#if defined(KEEPSAKE_NO_OS)
using token_index = plain_token_index;
#endif

/// One read of one text. Every try fills a blank object in `holder`.
class document_read {
public:
    /// `given`, unless it is null, is to learn which fields the text has.
    document_read(const root_reader& root, void* holder, const read_options& options, given_fields* given = nullptr)
        : root_(root), holder_(holder), options_(options), given_(given) {}
    document_read(const document_read&) = delete;
    document_read& operator=(const document_read&) = delete;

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

protected:
    ~document_read() = default;

    /// One try. It need not be finished if `r.must_start_over()`.
    virtual bool attempt(reader& r) = 0;

    const root_reader& root_;
    void* holder_;
    const read_options& options_;
    given_fields* given_;

private:
    KEEPSAKE_NOINLINE result<void> run_reader(std::string_view text) {
        migrations old{options_};
        std::string migrated;
        result<void> outcome = read_or_migrate(text, old, migrated);
        if (migrated.empty()) return outcome;
        return read_migrated_text(std::move(outcome), old, migrated);
    }

    /// A migration may leave objects inside its own for another round.
    KEEPSAKE_COLD result<void> read_migrated_text(result<void> outcome, migrations& old, std::string& migrated) {
        while (!migrated.empty()) {
            if (migrated.size() > options_.limits.max_size) return size_error(options_.limits.max_size);
            result<void> next = read_or_migrate(std::exchange(migrated, {}), old, migrated);
            next.annotate([](diagnostic& note) { note.line = note.column = 0; });
            outcome = next ? followed_by(outcome, next) : std::move(next);
        }
        return outcome;
    }

    result<void> read_or_migrate(std::string_view text, migrations& old, std::string& migrated) {
        root_.discard(holder_);
        std::string copy;
        const std::string_view json = options_.lenient ? blank_lenient_syntax(text, copy) : text;
        findings notes(options_.limits.max_warnings);
        bool succeeded = false;
        token_index::outcome status{};
        {
            token_index index;
            status = index.build(json, options_.buffer);
            if (status == token_index::outcome::too_large) return size_error(0xFFFFFFFFU);
            succeeded = status == token_index::outcome::ok && read_tokens(json, index.offsets(), old, notes);
            if (!old.found.empty()) {
                find_old_objects(json, index.offsets(), old);
                notes = findings(options_.limits.max_warnings);
                migrated = with_migrated(json, old, notes);
                old.found.clear();
                return report_in_text(notes, json, text);
            }
        }
        if (!succeeded) {
            // A fault in the text outranks a value that does not fit, which may only be its effect.
            if (auto fault = syntax_checker::first_fault(json, options_)) notes.failure = std::move(fault);
            if (!notes.failure && status == token_index::outcome::out_of_memory) return result<void>(no_memory_t{});
            if (!notes.failure) notes.failure = finding{0, make_diagnostic(errc::syntax, "the text is not JSON")};
        }
        return notes.empty() ? result<void>() : report_in_text(notes, json, text);
    }

    KEEPSAKE_NOINLINE bool read_tokens(std::string_view json, token first, migrations& old, findings& notes) {
        for (std::vector<token> superseded;;) {
            object = root_.renew(holder_);
            reader r(json, first, options_);
            r.migrated = &old;
            r.superseded = std::move(superseded);
            if (given_ != nullptr) r.given = {first, given_};
            const bool succeeded = attempt(r);
            if (!succeeded || !r.must_start_over()) return notes = std::move(r.notes), succeeded;
            superseded = std::move(r.superseded_found);
            std::sort(superseded.begin(), superseded.end());
        }
    }

    /// Each is left blank, which what holds it may refuse.
    KEEPSAKE_COLD void find_old_objects(std::string_view json, token first, migrations& old) {
        read_options tolerant = options_;
        tolerant.salvage = true;
        tolerant.unknown_keys = tolerant.duplicate_keys = key_policy::ignore;
        object = root_.renew(holder_);
        reader r(json, first, tolerant);
        r.migrated = &old;
        old.is_searching = true;
        attempt(r);
        old.is_searching = false;
    }
};

inline bool read_plainly(reader& r, const read_table& type, void* object) {
    std::optional<references> others;
    if (r.options.lenient && references::may_be_needed(r)) others.emplace(r, r.at);
    return r.read(type, object) && r.at_end() && (!others || others->has_no_repeated_row());
}

class plain_read final : public document_read {
public:
    using document_read::document_read;

private:
    bool attempt(reader& r) override { return read_plainly(r, *root_.table, object); }
};

KEEPSAKE_NOINLINE KEEPSAKE_ONCE result<void> read_document(const root_reader& root, void* holder, std::string_view text,
                                                           const read_options& options) {
    return or_out_of_memory([&] { return plain_read(root, holder, options).run(text); });
}

/// A read with more to it: pointers to set, a live object to move the fields to, or `after_load` to call.
class full_read final : public document_read {
public:
    full_read(const root_reader& root, void* holder, const read_options& options, const read_goal& goal)
        : document_read(root, holder, options, goal.type != nullptr && !goal.every_field ? &fields_ : nullptr),
          goal_(goal),
          hooks_(options) {}

    result<void> finish(std::string_view text) {
        result<void> outcome = run(text);
        if (!outcome || goal_.checks_only) return outcome;
        if (goal_.type != nullptr && !moves_) moves_.emplace(*goal_.type, goal_.target, object, given(), options_);
        if (moves_ || root_.hooks != nullptr) {
            result<void> said = moves_ ? moves_->finish(root_.hooks, hooks_) : hooks_.run(root_.hooks, object);
            if (!said) return said.warn(outcome.warnings()), said;
            outcome.warn(said.warnings());
        }
        if (graph_) graph_->keep();
        return outcome;
    }

private:
    /// The predicted pass succeeds only if every field is there, and notes none.
    [[nodiscard]] given_fields* given() { return fields_.fields.empty() ? nullptr : &fields_; }

    bool attempt(reader& r) override {
        if (!root_.has_pointers) return read_plainly(r, *root_.table, object);
        link_reader links(r, r.at, graph_.emplace(r.size()), lost_);
        if (!r.read(*root_.table, object) || !r.at_end()) return false;
        if (r.must_start_over() && !r.migrated->is_searching) return true;
        if (goal_.type != nullptr) moves_.emplace(*goal_.type, goal_.target, object, given(), options_);
        const bool connected = links.connect(moves_ ? &*moves_ : nullptr, goal_.checks_only ? nullptr : &hooks_);
        // The live object is put back while what was read is still there.
        if (!connected || r.must_start_over() || !r.migrated->found.empty()) moves_.reset();
        return connected;
    }

    read_goal goal_;
    given_fields fields_;
    hook_run hooks_;
    std::optional<object_graph> graph_;
    object_graph::lost_elements lost_;
    /// After the graph, so that a failed load is undone before its objects are taken apart.
    std::optional<assignment> moves_;
};

KEEPSAKE_ONCE result<void> read_fully(const root_reader& root, void* holder, std::string_view text,
                                      const read_options& options, const read_goal& goal) {
    return or_out_of_memory([&] { return full_read(root, holder, options, goal).finish(text); });
}

}  // namespace keepsake::detail
