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
#include <keepsake/detail/save/files/encoding.hpp>
#include <keepsake/detail/save/storage/paths.hpp>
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

/// A JSON Pointer with `*` for each index.
inline std::string any_element(std::string_view pointer) {
    std::string path;
    while (!pointer.empty()) {
        const std::string_view step = pointer.substr(0, pointer.find('/', 1));
        path += std::all_of(step.begin() + 1, step.end(), is_digit) ? "/*" : step;
        pointer.remove_prefix(step.size());
    }
    return path;
}

/// Sorts what a load said. A key that is dropped from each of a thousand units is one problem.
inline void judge_load(guard_report& report, const result<void>& loaded) {
    if (!loaded) report.problems.push_back(loaded.error());
    std::set<std::pair<errc, std::string>> seen;
    for (const warning& note : loaded.warnings()) {
        if (!seen.emplace(note.code, concat({any_element(note.path), " ", note.found})).second) continue;
        const bool lost = note.code == errc::unknown_key || note.code == errc::dropped_value ||
                          note.code == errc::unknown_name || note.code == errc::duplicate_key ||
                          note.code == errc::lossy_value;
        diagnostic& added = (lost ? report.problems : report.warnings).emplace_back(note);
        if (note.code == errc::unknown_key) added.detail += "; add an alias, or erase the key in a migration";
    }
}

/// Returns the versions of the saves that loaded.
inline std::set<int> check_old_saves(guard_report& report, const guarded_type& type, const guard_options& options) {
    std::set<int> versions;
    if (!options.old_saves) return versions;
    const auto files = old_saves_in(*options.old_saves);
    if (!files) {
        report.problems.push_back(files.error());
        return versions;
    }
    const store_options& store = options.store;
    for (const std::filesystem::path& path : *files) {
        result<std::string> bytes = read_file(path, store.limits);
        // A binary body stays as it is, so that it meets the limits that it would in the game.
        std::uint64_t fingerprint = 0;
        const result<save_file> file = bytes ? decode_file(std::move(*bytes),
                                                           {.codecs = store.codecs,
                                                            .version = type.version,
                                                            .limits = store.limits,
                                                            .style = style_of(store)},
                                                           fingerprint)
                                             : bytes.error();
        const result<void> loaded = file ? type.load(*file, watchful_read(store)) : file.status();
        if (loaded) versions.insert(file->header.version);
        judge_load(report, about(path_to_utf8(path), loaded));
    }
    return versions;
}

}  // namespace keepsake::detail::guard
