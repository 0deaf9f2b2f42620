#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/identity/link_reader.hpp>
#include <keepsake/detail/json/predict/surprises.hpp>
#include <keepsake/detail/json/text/syntax.hpp>
#include <keepsake/detail/json/text/token_index.hpp>
#include <keepsake/detail/live/assign.hpp>
#include <keepsake/detail/load/maps.hpp>
#include <keepsake/detail/load/report.hpp>
#include <keepsake/detail/load/scalars.hpp>
#include <keepsake/detail/load/tree_source.hpp>

// A whole load, from the input to the report. This is the place to start reading.

namespace keepsake::detail {

KEEPSAKE_NOINLINE KEEPSAKE_ONCE std::optional<errc> text_source::index(std::string_view buffer) {
    if (text_.size() >= UINT32_MAX) return errc::too_large;
    // simdjson would take a byte order mark off without a word, and shift every offset.
    if (text_.starts_with("\xEF\xBB\xBF")) return errc::syntax;
    if (const std::optional<errc> fault = index_tokens(text_, buffer, index_)) return fault;
    count_ = index_.size();
    index_.push_back(static_cast<std::uint32_t>(text_.size()));
    tokens_ = index_.data();
    has_escapes_ = text_.find('\\') != std::string_view::npos;
    return {};
}

KEEPSAKE_ONCE input input_of(const value& tree) {
    input from("");
    from.tree = &tree;
    from.open = [](const input& given, const read_options&, opened_source& opened) -> result<void> {
        const auto values = std::make_shared<tree_source>();
        values->is_borrowed = true;
        opened = {values, values->place_of(*given.tree, 0)};
        return {};
    };
    return from;
}

/// Where a version of an object goes: into an object, or into the `value` that a step edits.
class destination {
public:
    explicit destination(const read_table* of_type) : type(of_type) {}
    destination(const destination&) = delete;
    destination& operator=(const destination&) = delete;

    /// Null for a `value`.
    const read_table* type;
    /// The step that takes it, if any.
    std::size_t step = no_index;

    /// From where the reader is.
    virtual bool read(reader& r) = 0;
    /// An object of `type` to move to, in place of a read.
    virtual void* blank() { return nullptr; }

protected:
    ~destination() = default;
};

/// Reads an object that is a world to itself: the root, or the struct that a migration takes. Each attempt starts with
/// a blank object in the holder.
class object_load : public destination {
public:
    /// `given`, unless it is null, is to learn which fields the input has.
    object_load(const root_reader& root, void* holder, const context& with, given_fields* given = nullptr)
        : destination(root.table), root_(root), holder_(holder), context_(with), given_(given) {}
    /// This comes after the undoing of any moves, which gives the object back what was read.
    virtual ~object_load() { abandon(); }

    /// What was read, after a success.
    void* object = nullptr;

    /// From now on the caller sees to what the object owns.
    void hand_out() { object = nullptr; }

    void* blank() override {
        if (given_ != nullptr) *given_ = {};
        abandon();
        return object = root_.renew(holder_, context_);
    }

    bool read(reader& r) override {
        if (given_ == nullptr) return read_anew(r);
        surroundings known = *r.about;
        known.given = given_;
        return r.with(known, [&] { return read_anew(r); });
    }

    /// Reads a whole input.
    KEEPSAKE_INLINE result<void> run(const input& from, const read_options& options) {
        if (from.open != nullptr) return read_opened(from, options);
        std::string_view text = from.bytes;
        if (text.size() > options.limits.max_size) return size_error(options.limits.max_size);
        while (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
        if (root_.predict != nullptr && !is_outdated(from)) {
            findings notes(options.limits.max_warnings);
            surprises policy(text, options, notes);
            const auto predict = [&](object_graph* graph) {
                return predict_document(policy, root_.predict, object, given_ == nullptr, graph);
            };
            if (read_fast(predict)) return notes.empty() ? result<void>() : report_in_text(notes, text, text);
            has_missed_ = true;
        }
        return read_text(text, from, options);
    }

protected:
    virtual bool read_generally(reader& r) { return r.read(*type, object); }
    /// Only a `full_load` has a graph to give to a fast path.
    virtual bool read_with_graph(callback<bool(object_graph*)> /*fill*/) { return false; }

    void abandon() {
        if (root_.delete_owned != nullptr && object != nullptr)
            root_.delete_owned(std::exchange(object, nullptr), context_);
    }

    const root_reader& root_;
    void* holder_;

private:
    /// `fill(graph)` is a fast path for the whole input.
    template <class Fill> KEEPSAKE_INLINE bool read_fast(Fill fill) {
        abandon();
        object = root_.renew(holder_, context_);
        return root_.has_pointers ? read_with_graph(fill) : fill(nullptr);
    }

    bool read_anew(reader& r) {
        object_load::blank();
        const direct tried = has_missed_ ? (r.last_miss = r.at, direct::failed) : r.read_direct(*type, object);
        if (tried == direct::failed && !has_missed_) blank();
        return r.unless_done(tried, [&] { return read_generally(r); });
    }

    [[nodiscard]] bool is_outdated(const input& from) const {
        return from.migrate != nullptr ||
               (from.version != 0 && type->has_own_version && from.version != type->part(0).version->current);
    }

    KEEPSAKE_NOINLINE result<void> read_opened(const input& from, const read_options& options) {
        const auto unpack = [&](object_graph* graph) { return from.read_exactly(from, object, graph, options); };
        if (from.read_exactly != nullptr && !is_outdated(from) && read_fast(unpack)) return {};
        opened_source opened;
        if (result<void> said = from.open(from, options, opened); !said) return said;
        result<void> outcome = read_source(opened, from, options, std::nullopt);
        result<void> damage = outcome ? result<void>() : opened.owner->first_damage();
        return damage ? std::move(outcome) : std::move(damage);
    }

    KEEPSAKE_NOINLINE result<void> read_text(std::string_view text, const input& from, const read_options& options) {
        abandon();
        root_.discard(holder_);
        std::string copy;
        const std::string_view json = options.lenient ? blank_lenient_syntax(text, copy) : text;
        auto tokens = std::make_shared<text_source>(json, options.lenient, options.limits.max_depth);
        const std::optional<errc> fault = tokens->index(options.buffer);
        if (fault == errc::too_large) return size_error(0xFFFFFFFFU);
        const place root(tokens.get(), 0, 0);
        result<void> outcome = fault == errc::out_of_memory ? result<void>(no_memory_t{})
                               : fault                      ? make_diagnostic(errc::syntax, "the text is not JSON")
                                       : read_source({std::move(tokens), root}, from, options, text);
        if (outcome) return outcome;
        // A fault in the text outranks a value that does not fit, which may only be its effect.
        findings damage(0);
        damage.failure = syntax_checker::first_fault(json, options);
        if (!damage.failure) return outcome;
        result<void> worded = report_in_text(damage, json, text);
        worded.warn(outcome.warnings());
        return worded;
    }

    result<void> read_source(const opened_source& opened, const input& from, const read_options& options,
                             std::optional<std::string_view> lines) {
        has_missed_ = has_missed_ || (from.migrate == nullptr && is_outdated(from));
        for (bool looks_ahead = false;; looks_ahead = true) {
            findings notes(options.limits.max_warnings);
            reader r(opened, from.tree != nullptr ? no_index : from.bytes.size(), options, notes);
            r.looks_ahead = looks_ahead;
            if (root_.predict == nullptr) r.misses = r.open_migrations = reader::most_misses;
            references others(r, options.lenient);
            const auto read_root = [&] { return from.migrate != nullptr ? from.migrate(r, from, *this) : read(r); };
            const bool done = r.with({.version = from.migrate == nullptr ? from.version : 0}, read_root) &&
                              r.is_whole(r.root) && others.has_no_repeated_row();
            if (r.met_repeated_key) continue;
            // With sound input, only a value that was skipped too deep inside others fails without a word.
            if (!done && !notes.failure) r.fail(r.root, depth_error(options.limits.max_depth));
            // What a root's steps say is about no line.
            if (from.migrate != nullptr) lines.reset();
            return notes.empty() ? result<void>() : locator(r, lines).report(notes);
        }
    }

    const context& context_;
    given_fields* given_;
    /// The fast path has been tried on the whole, or must not be.
    bool has_missed_ = false;
};

KEEPSAKE_NOINLINE KEEPSAKE_ONCE result<void> read_document(const root_reader& root, void* holder, const input& from,
                                                           const read_options& options) {
    return or_out_of_memory([&] { return object_load(root, holder, options.context).run(from, options); });
}

/// A load with more to it: pointers to set, a live object to move the fields to, or `after_load` to call.
class full_load final : public object_load {
public:
    full_load(const root_reader& root, void* holder, const read_options& options, const read_goal& goal)
        : object_load(root, holder, options.context, goal.type != nullptr && !goal.every_field ? &fields_ : nullptr),
          goal_(goal),
          hooks_(options) {}
    ~full_load() override { end_attempt(); }

    /// After a read has succeeded. Gives what the setters and `after_load` said.
    result<void> finish() {
        if (goal_.checks_only) return {};
        if (goal_.type != nullptr && !moves_) plan_moves();
        result<void> said = moves_                   ? moves_->finish(root_.hooks, hooks_)
                            : root_.hooks != nullptr ? hooks_.run(root_.hooks, object)
                                                     : result<void>();
        if (said && graph_) graph_->keep();
        return said;
    }

private:
    /// A fast path succeeds only if every field is there, and notes none.
    void plan_moves() {
        moves_.emplace(*goal_.type, goal_.target, object, fields_.fields.empty() ? nullptr : &fields_, hooks_.options);
    }

    bool read_with_graph(callback<bool(object_graph*)> fill) override {
        if (needs_places_) return false;
        lost_elements none;
        if (fill(&graph_.emplace(hooks_.options.context))) {
            if (goal_.type != nullptr) plan_moves();
            if (connection(*graph_, hooks_.options, moves(), hooks()).run(none)) return true;
        }
        needs_places_ = graph_->lacked_place;
        end_attempt();
        return false;
    }

    /// A failure is undone before its objects are taken apart. The graph sees to the shared ones, and holds them until
    /// the root has let go, so that none is tidied twice.
    void end_attempt() {
        moves_.reset();
        if (graph_ && graph_->take_apart()) abandon();
        graph_.reset();
    }

    /// Further attempts find the places that fast paths do not note, and leave out the elements whose objects turn out
    /// to be lost.
    bool read_generally(reader& r) override {
        if (!root_.has_pointers) return r.read(*type, object);
        const place start = r.at;
        const findings::mark before = r.notes.now();
        const std::uint64_t steps_run = r.steps_run;
        const std::size_t views = r.views.size();
        const auto start_over = [&] {
            needs_places_ = true;
            moves_.reset();
            blank();
            r.at = start;
            r.notes.go_back(before);
            r.steps_run = steps_run;
            return r.origin_of(start) == r.root || r.may_read_again(start);
        };
        lost_elements lost;
        bool done = read_and_connect(r, lost);
        if (graph_->lacked_place && !r.met_repeated_key) {
            lost.clear();
            done = start_over() && read_and_connect(r, lost);
        }
        if (!done) return false;
        // Only a warning can still lead into what was migrated on the way.
        if (r.notes.warnings.size() == before.kept) r.views.resize(views);
        return lost.empty() || (start_over() && read_and_connect(r, lost));
    }

    bool read_and_connect(reader& r, lost_elements& lost) {
        const place start = r.at;
        const bool is_part = r.origin_of(start) != r.root;
        link_reader links(r, graph_.emplace(hooks_.options.context), lost, is_part,
                          !needs_places_ && !(is_part && type->operations.has_versions));
        // A live object is not touched until the input is known to end here.
        if (!r.read(*type, object) || !r.is_whole(start)) return false;
        if (goal_.type != nullptr) plan_moves();
        // After a failure, the live object is put back while what was read is still there.
        return links.connect(*type, object, moves(), hooks()) || (moves_.reset(), false);
    }

    assignment* moves() { return moves_ ? &*moves_ : nullptr; }
    hook_run* hooks() { return goal_.checks_only ? nullptr : &hooks_; }

    read_goal goal_;
    given_fields fields_;
    hook_run hooks_;
    /// Set from the start if an `after_load` would run in an attempt that may have to be made again.
    bool needs_places_ = type->operations.has_early_hooks;
    std::optional<object_graph> graph_;
    std::optional<assignment> moves_;
};

KEEPSAKE_ONCE result<void> read_fully(const root_reader& root, void* holder, const input& from,
                                      const read_options& options, const read_goal& goal) {
    return or_out_of_memory([&] {
        full_load load(root, holder, options, goal);
        result<void> outcome = load.run(from, options);
        if (goal.was_checked) outcome = outcome ? result<void>() : outcome.error();
        if (!outcome) return outcome;
        result<void> said = load.finish();
        // Nothing is copied, as a live object has changed by now.
        if (!said) std::swap(said, outcome);
        outcome.warn(said.warnings());
        if (outcome && goal.type == nullptr && !goal.checks_only) load.hand_out();
        return outcome;
    });
}

}  // namespace keepsake::detail
