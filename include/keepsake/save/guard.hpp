#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/detail/save/guard/guarded_type.hpp>
#include <keepsake/detail/save/guard/old_saves.hpp>
#include <keepsake/detail/save/guard/shapes.hpp>
#include <keepsake/detail/schema/snapshot.hpp>
#include <keepsake/save/files.hpp>
#include <keepsake/save/guard/report.hpp>

namespace keepsake {
namespace detail::schema {

class guard_run {
public:
    guard_run(guarded_type type, const std::filesystem::path& path, const guard_options& options)
        : type_(std::move(type)), path_(path), options_(options) {
        if (options.compare_defaults) return;
        forget_defaults(type_.current);
        for (guarded_step& step : type_.steps) {
            if (step.reads) forget_defaults(*step.reads);
            if (step.writes) forget_defaults(*step.writes);
        }
    }

    guard_report inspect() {
        const result<snapshot> saved = read();
        if (!saved) report_.problems.push_back(saved.error());
        const snapshot next = review(saved.value_or({}), false);
        if (write_snapshot(next) != write_snapshot(saved.value_or({}))) {
            if (report_) {
                report_.warnings.push_back(
                    {.code = errc::invalid_state,
                     .detail = concat({doubts_.empty() ? "the changes are safe" : "no loss was found",
                                       ", but what is new is not guarded until "
                                       "accept_save_format has added it to the snapshot"}),
                     .file = path_to_utf8(path_)});
            }
            append(report_.warnings, std::move(doubts_), {});
        }
        if (options_.strict) append(report_.problems, std::exchange(report_.warnings, {}), {});
        return std::move(report_);
    }

    guard_report accept(accepting what) {
        const result<snapshot> saved = read();
        if (!saved && saved.error().code != errc::not_found) return {{saved.error()}};
        const snapshot next = review(saved.value_or({}), what == accepting::breaking_changes);
        if (write_snapshot(next) != write_snapshot(saved.value_or({})))
            append(report_.warnings, std::move(doubts_), {});
        if (report_ || what == accepting::breaking_changes) {
            const result<void> written = replace_file(path_, write_snapshot(next), keep_backup::never);
            if (!written) report_.problems.push_back(written.error());
        }
        return std::move(report_);
    }

private:
    static void forget_defaults(type_outline& types) {
        for (outline_node& node : types) {
            for (outline_part& part : node.parts) part.initial.clear();
        }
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

    /// Reports on the old saves and on each shape, and returns what the snapshot would become.
    snapshot review(const snapshot& saved, bool forced) {
        const std::set<int> proven = check_old_saves(report_, type_, options_);
        check_enum_names(report_, type_.current);
        snapshot next;
        for (const saved_shape& shape : saved) {
            shape_check check(type_, options_.store, proven.contains(shape.version));
            check.saves(shape);
            const bool superseded = shape.version == type_.version.number && !check.respelt;
            if (check.found.problems.empty() && !superseded) next.push_back(shape);
            if (&shape == &saved.back()) mark_added(check.found.added);
            take(std::move(check.found), "saves of version " + std::to_string(shape.version), forced);
        }
        const std::string version_key = options_.store.plain ? type_.version.key : "";
        int version = type_.oldest;
        const auto add = [&](const type_outline& types) {
            next.insert(std::ranges::upper_bound(next, version, {}, &saved_shape::version),
                        {version, types, version_key});
        };
        for (const guarded_step& step : type_.steps) {
            if (step.reads && std::ranges::count(next, version, &saved_shape::version) == 0) add(*step.reads);
            check_step(step, version, !proven.empty() && *proven.begin() <= version, forced);
            ++version;
        }
        add(type_.current);
        return next;
    }

    void take(findings found, const std::string& source, bool forced) {
        append(forced ? report_.warnings : report_.problems, std::move(found.problems), source);
        append(doubts_, std::move(found.doubts), source);
    }

    /// The new shape replaces the last, so it must remember which of its keys some saves lack.
    void mark_added(const std::set<const outline_part*>& added) {
        for (outline_node& node : type_.current) {
            for (outline_part& part : node.parts) part.added_later = added.contains(&part);
        }
    }

    /// Follows the struct that a step takes through it, and the one that it returns to whatever reads that next.
    void check_step(const guarded_step& step, int from, bool proven, bool forced) {
        const std::string name = "the migration from version " + std::to_string(from);
        if (step.reads) {
            shape_check check(type_, options_.store, proven);
            stretch way{.from = &*step.reads, .steps = {step.run}, .takes_struct = true};
            if (step.writes) {
                way.to = &*step.writes;
                migration_trace(check.found, std::move(way), options_.store, proven).run();
            } else {
                check.follow(std::move(way), from + 1);
            }
            take(std::move(check.found), name, forced);
        }
        if (step.writes) {
            // It has written every key, so its initialisers play no part.
            type_outline handed = *step.writes;
            forget_defaults(handed);
            shape_check check(type_, options_.store, proven);
            check.follow({.from = &handed}, from + 1);
            take(std::move(check.found), concat({"what ", name, " returns"}), false);
        }
    }

    guarded_type type_;
    const std::filesystem::path& path_;
    const guard_options& options_;
    guard_report report_;
    std::vector<warning> doubts_;
};

}  // namespace detail::schema

/// Checks that saves of every shape in the file `snapshot`, and those in `options.old_saves`, still load as a `T` with
/// nothing lost. It writes no file, and a missing snapshot is a problem.
template <readable T>
guard_report check_save_format(const std::filesystem::path& snapshot, const guard_options& options = {}) {
    using namespace detail::schema;
    return guard_run(guarded_type_of<T>(detail::write_options_of(options.store)), snapshot, options).inspect();
}

/// Creates the snapshot, or adds the present shape of `T` to it. If the check finds a problem nothing is written,
/// unless `what` is `breaking_changes`: that gives up the shapes that no longer load, and warns of each loss.
template <readable T>
guard_report accept_save_format(const std::filesystem::path& snapshot, const guard_options& options = {},
                                accepting what = accepting::safe_changes) {
    using namespace detail::schema;
    return guard_run(guarded_type_of<T>(detail::write_options_of(options.store)), snapshot, options).accept(what);
}

}  // namespace keepsake
