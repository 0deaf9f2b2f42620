#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/edition_check.hpp>
#include <keepsake/detail/guard/losses.hpp>
#include <keepsake/detail/guard/old_saves.hpp>
#include <keepsake/detail/guard/snapshot.hpp>
#include <keepsake/guard/report.hpp>

namespace keepsake::detail::guard {

// Finds what no save would hold: a member of a class that has grown while its `members(...)` has not, and the name of
// an enumerator that lies outside the range in which names are looked for.

/// Builds that agree on these numbers are taken to lay out every class alike.
inline std::string this_platform() {
    std::string sizes;
    for (const std::size_t size :
         {sizeof(void*), sizeof(long), alignof(std::int64_t), sizeof(std::string), sizeof(std::vector<int>),
          sizeof(std::deque<int>), sizeof(std::map<int, int>), sizeof(std::function<void()>), std::size_t{CHAR_MAX}}) {
        sizes += concat({sizes.empty() ? "" : ".", std::to_string(size)});
    }
    return sizes;
}

inline bool outgrew_its_list(const class_size& was, const class_size& is) {
    const std::size_t added = is.entries - (std::min)(is.entries, was.entries);
    // Nothing says how much storage is behind a new property.
    if (is.used <= was.used || (added != 0 && is.has_property)) return false;
    // A listed member that is new, or has changed, may bring padding on both sides.
    const bool list_changed = is.entries != was.entries || is.listed != was.listed;
    const std::size_t padding = list_changed ? 2 * (is.alignment - 1) * (std::max)(added, std::size_t{1}) : 0;
    return is.used + was.listed > was.used + is.listed + padding;
}

/// Pairs the classes of two outlines by their paths. A migration may have put another class at a path, so one that
/// lacks a field of the old is not judged.
struct growth_check {
    const type_outline& before;
    const type_outline& after;
    verdict& out;
    std::set<std::pair<std::size_t, std::size_t>> seen{};

    void compare(std::size_t from, std::size_t to, const std::string& path) {
        from = inside_optionals(before, from);
        to = inside_optionals(after, to);
        const outline_node& old = before[from];
        const outline_node& now = after[to];
        if (old.kind != now.kind || old.kind == shape::enumeration || !seen.insert({from, to}).second) return;
        bool has_all = true;
        for (std::size_t i = 0; i < old.parts.size(); ++i) {
            const outline_part* const placed = i < now.parts.size() ? &now.parts[i] : nullptr;
            const outline_part* const part = old.is_shared() ? now.find(old.parts[i].name) : placed;
            if (part != nullptr) compare(old.parts[i].node, part->node, part_path(path, old, i));
            has_all = has_all && part != nullptr;
        }
        if (!has_all || !old.bytes || !now.bytes || !outgrew_its_list(*old.bytes, *now.bytes)) return;
        out.lose(true, path,
                 concat({"the class has grown from ", std::to_string(old.bytes->used), " to ",
                         std::to_string(now.bytes->used),
                         " bytes, by more than its members(...) has, so a new member would not be ",
                         "saved; list it, with .skip() if it is not to be saved"}));
    }
};

/// An enumerator whose name was missed is saved as a number, which the guard cannot watch.
inline void check_enum_names(guard_report& report, const type_outline& types) {
    std::string unsure;
    for (const auto& [at, path] : held_by(types, 0)) {
        const outline_node& node = types[at];
        if (node.seems_to_miss_names) {
            report.problems.push_back(
                {.code = errc::unnamed_value,
                 .detail = "this enum seems to have enumerators past the range in which names "
                           "are looked for; give its enumeration(...) a .range() that holds them, or an "
                           "enumerator<...> for each one outside it",
                 .path = path});
        } else if (node.may_miss_names) {
            unsure += concat({unsure.empty() ? "" : ", ", path});
        }
    }
    if (unsure.empty()) return;
    report.warnings.push_back({.code = errc::unnamed_value,
                               .detail = concat({"enumerators outside -128 to 127 would not be guarded at ", unsure,
                                                 "; make these enums 8 bits wide, or give each a .range()"})});
}

class guard_run {
public:
    guard_run(const guarded_type& type, const std::filesystem::path& path, const guard_options& options)
        : type_{type, outline_for(type.current, options), {}}, path_(path), options_(options) {
        for (const guarded_step& step : type.steps) type_.outlined_steps.emplace_back(step, options);
    }

    guard_report run(std::optional<accepting> accept) {
        // The snapshot would lack the registered classes, and so never guard them.
        if (reached_subclasses(*type_.current, options_.store.context).lacks_registry) {
            report_.problems.push_back({.code = errc::missing_context,
                                        .detail = "an open hierarchy's subclass_registry is not in the context; pass "
                                                  "the store's options, as in {.store = {.context = {registry}}}"});
            return std::move(report_);
        }
        const result<snapshot> saved = read();
        if (!saved && !(accept && saved.error().code == errc::not_found)) report_.problems.push_back(saved.error());
        if (accept && !report_) return std::move(report_);
        const bool forced = accept == accepting::breaking_changes;
        const snapshot next = review(saved.value_or({}), forced);
        if (essence(next) != essence(saved.value_or({}))) {
            if (!accept && report_) {
                report_.warnings.push_back(
                    {.code = errc::invalid_state,
                     .detail = concat({doubts_.empty() ? "the changes are safe" : "no loss was found",
                                       ", but what is new is not guarded until "
                                       "accept_save_format has added it to the snapshot"}),
                     .file = path_to_utf8(path_)});
            }
            append(report_.warnings, std::move(doubts_), {});
        }
        if (!accept && options_.strict) append(report_.problems, std::exchange(report_.warnings, {}), {});
        if (accept && (report_ || forced)) {
            const result<void> written = replace_file(path_, write_snapshot(next), keep_backup::never);
            if (!written) report_.problems.push_back(written.error());
        }
        return std::move(report_);
    }

private:
    /// A snapshot is not out of date for its revision or the sizes of its classes, nor if it gives no tick for the
    /// system clock.
    static std::string essence(snapshot editions) {
        for (edition& one : editions) {
            one.platform.clear();
            one.revision = 1;
            for (outline_node& node : one.types) node.tick = (std::max)(node.tick, finest_tick);
        }
        return write_snapshot(editions);
    }

    static void append(std::vector<diagnostic>& to, std::vector<diagnostic> notes, const std::string& source) {
        for (diagnostic& note : notes) {
            if (note.file.empty()) note.file = source;
            to.push_back(std::move(note));
        }
    }

    [[nodiscard]] result<snapshot> read() const {
        const result<std::string> text = read_file(path_);
        if (!text && text.error().code == errc::not_found) {
            return error{.code = errc::not_found,
                         .detail = "there is no snapshot; call accept_save_format once, and commit the file",
                         .file = path_to_utf8(path_)};
        }
        return about(path_to_utf8(path_), text ? read_snapshot(*text) : text.error());
    }

    /// Reports on the old saves and on each edition, and returns what the snapshot would become.
    snapshot review(const snapshot& saved, bool forced) {
        const std::set<int> proven = check_old_saves(report_, type_, options_);
        check_enum_names(report_, type_.outline);
        snapshot next;
        for (const edition& old : saved) {
            edition_check trial(type_, options_, proven.contains(old.version));
            trial.saves(old);
            trial.migrated_objects();
            const bool superseded = old.version == type_.version.number && !trial.found.respelt;
            if (trial.found.problems.empty() && !superseded) next.push_back(old);
            if (&old == &saved.back()) mark_added(trial.found.added);
            take(std::move(trial.found), "saves of version " + std::to_string(old.version), forced);
        }
        if (!saved.empty() && saved.back().platform == this_platform()) {
            verdict grown;
            growth_check{saved.back().types, type_.outline, grown}.compare(0, 0, "");
            take(std::move(grown), path_to_utf8(path_), forced);
        }
        const std::string version_key = options_.store.plain ? type_.version.key : "";
        int version = type_.version.oldest;
        const auto add = [&](const type_outline& types) {
            next.insert(std::ranges::upper_bound(next, version, {}, &edition::version),
                        {version, types, version_key, {}, latest_revision});
        };
        for (const outlined_step& step : type_.outlined_steps) {
            if (own_mark(type_) != nullptr) break;
            if (step.reads != nullptr && std::ranges::count(next, version, &edition::version) == 0) add(step.input);
            const bool accepted = !saved.empty() && saved.back().version > version;
            const std::string name = "the migration from version " + std::to_string(version);
            edition_check trial(type_, options_, !proven.empty() && *proven.begin() <= version);
            trial.step_input(version);
            trial.migrated_objects();
            // No edition can be given up to end these, so it is accepting the step that does.
            std::erase_if(trial.found.problems, [&](const error& problem) {
                const bool was_meant = accepted && problem.code == errc::lossy_value;
                if (was_meant) trial.found.doubts.push_back(problem);
                return was_meant;
            });
            take(std::exchange(trial.found, {}), name, forced);
            trial.step_output(version++);
            trial.migrated_objects();
            take(std::move(trial.found), concat({"what ", name, " returns"}), false);
        }
        version = type_.version.number;
        add(type_.outline);
        for (edition& one : next) one.platform.clear();
        next.back().platform = this_platform();
        return next;
    }

    void take(verdict found, const std::string& source, bool forced) {
        append(forced ? report_.warnings : report_.problems, std::move(found.problems), source);
        append(doubts_, std::move(found.doubts), source);
    }

    /// The new edition replaces the last, so it must remember which of its keys some saves lack.
    void mark_added(const std::set<const outline_part*>& added) {
        for (outline_node& node : type_.outline) {
            for (outline_part& part : node.parts) part.added_later = added.contains(&part);
        }
    }

    outlined_type type_;
    const std::filesystem::path& path_;
    const guard_options& options_;
    guard_report report_;
    std::vector<warning> doubts_;
};

KEEPSAKE_ONCE guard_report run_guard(const guarded_type& type, const std::filesystem::path& path,
                                     const guard_options& options, std::optional<accepting> accept) {
    return guard_run(type, path, options).run(accept);
}

}  // namespace keepsake::detail::guard
