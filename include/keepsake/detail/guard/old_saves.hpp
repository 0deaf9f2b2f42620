#pragma once

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <keepsake/detail/guard/guarded_type.hpp>
#include <keepsake/detail/guard/load_findings.hpp>
#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
#include <keepsake/detail/save/world/part_place.hpp>
#include <keepsake/detail/save/world/recognition.hpp>
#include <keepsake/save/files.hpp>

namespace keepsake::detail::guard {

/// Every unknown key is reported, whatever the store says, and none is hidden behind the cap on warnings.
inline read_options watchful_read(const store_options& store) {
    read_options options = read_options_of(store, {});
    options.unknown_keys = key_policy::warn;
    options.limits.max_warnings = (std::numeric_limits<std::size_t>::max)();
    return options;
}

/// The files of a folder and of those below it, in order, but for hidden ones.
inline result<std::vector<std::filesystem::path>> old_saves_in(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code failure;
    for (std::filesystem::recursive_directory_iterator at(folder, failure), end; !failure && at != end;
         at.increment(failure)) {
        std::error_code ignored;
        if (path_to_utf8(at->path().filename()).starts_with('.')) {
            at.disable_recursion_pending();
        } else if (!at->is_directory(ignored)) {
            files.push_back(at->path());
        }
    }
    if (failure || files.empty()) {
        return error{.code = errc::not_found,
                     .detail = failure ? "cannot read the folder of old saves: " + failure.message()
                                       : "the folder of old saves is empty; put a save of each release in it",
                     .file = path_to_utf8(folder)};
    }
    std::sort(files.begin(), files.end());
    return files;
}

/// Whether a problem can come of reading data as a type that it was never saved from.
inline bool may_be_other_type(const error& problem) {
    return problem.code != errc::damaged && problem.code != errc::missing_codec && problem.code != errc::wrong_key &&
           problem.code != errc::edited && problem.code != errc::io && problem.code != errc::foreign_file;
}

struct old_saves_check {
    guard_report& report;
    const guarded_type& type;
    const guard_options& options;
    /// Of the saves that loaded.
    std::set<int> versions{};

    void check_slot(const std::filesystem::path& path, bool is_beside_worlds) {
        const store_options& store = options.store;
        result<std::string> bytes = read_file(path, store.limits);
        // A binary body stays as it is, so that it meets the limits that it would in the game.
        std::uint64_t fingerprint = 0;
        const decode_options decoding{
            .codecs = store.codecs, .version = type.version, .limits = store.limits, .style = style_of(store)};
        const result<save_file> file = bytes ? decode_file(std::move(*bytes), decoding, fingerprint) : bytes.error();
        // What is no slot either may be a world that has lost its start.
        if (options.part_prefix && bytes && !failed_with(file, errc::foreign_file) && !failed_with(file, errc::damaged))
            return;
        const std::size_t first = report.problems.size();
        judge_load(report, about(path_to_utf8(path), file ? load(*file) : file.status()));
        if (is_beside_worlds) hint(first, "if this type is saved only in worlds, set guard_options::part_prefix");
    }

    void check_world(const std::filesystem::path& path) {
        const std::string name = path_to_utf8(path);
        if (type.walk_parts == nullptr) {
            report.problems.push_back({.code = errc::invalid_state,
                                       .detail = "this is a world; include <keepsake/save/world.hpp> before the guard "
                                                 "is called, or set guard_options::skip_worlds",
                                       .file = name});
            return;
        }
        const std::string prefix = options.part_prefix.value_or("");
        world_findings findings;
        const auto use = [&](save_file& file) { return load(file); };
        const auto ended = [&](std::string_view key, const result<void>& loaded) {
            const std::size_t first = report.problems.size();
            findings.add(report, about(world::place_of_part(name, key), loaded));
            hint(first,
                 "if this part is of another type, set guard_options::part_prefix to the start of this type's keys, "
                 "or skip_worlds if it has none");
        };
        result<void> walked = type.walk_parts({path, prefix, options.store, type.version, use, ended});
        findings.finish();
        if (walked && findings.parts() == 0) {
            walked = make_diagnostic(
                errc::not_found, prefix.empty()
                                     ? "the world has no part"
                                     : concat({"no key starts with guard_options::part_prefix, ", in_quotes(prefix)}));
        }
        judge_load(report, about(name, walked));
    }

private:
    result<void> load(const save_file& file) {
        result<void> loaded = type.load(file, watchful_read(options.store));
        if (loaded) versions.insert(file.header.version);
        return loaded;
    }

    void hint(std::size_t index, std::string_view remark) {
        if (index < report.problems.size() && may_be_other_type(report.problems[index]))
            report.problems[index] = with_remark(report.problems[index], remark);
    }
};

/// Returns the versions of the saves that loaded.
inline std::set<int> check_old_saves(guard_report& report, const guarded_type& type, const guard_options& options) {
    if (!options.old_saves) return {};
    const auto files = old_saves_in(*options.old_saves);
    if (!files) {
        report.problems.push_back(files.error());
        return {};
    }
    std::vector<std::filesystem::path> slot_files;
    std::vector<std::filesystem::path> worlds;
    for (const std::filesystem::path& path : *files) {
        if (!world::owner_of_log(path)) (world::is_world(path) ? worlds : slot_files).push_back(path);
    }
    if (options.skip_worlds) worlds.clear();
    if (worlds.empty() && (options.part_prefix || slot_files.empty())) {
        report.problems.push_back({.code = errc::not_found,
                                   .detail = options.skip_worlds
                                                 ? "guard_options::skip_worlds leaves no old save to read"
                                                 : "guard_options::part_prefix is set, but no old save is a world",
                                   .file = path_to_utf8(*options.old_saves)});
    }
    old_saves_check trial{report, type, options};
    for (const std::filesystem::path& path : slot_files) trial.check_slot(path, !worlds.empty());
    for (const std::filesystem::path& path : worlds) trial.check_world(path);
    return std::move(trial.versions);
}

}  // namespace keepsake::detail::guard
