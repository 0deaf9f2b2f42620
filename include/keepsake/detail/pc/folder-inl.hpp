#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>

#include <keepsake/detail/core/utf8.hpp>
#include <keepsake/detail/pc/parts.hpp>
#include <keepsake/detail/save/files/replace.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>
#include <keepsake/pc/folder.hpp>

namespace keepsake::detail::pc_file {

inline constexpr std::string_view extension = ".pc";

constexpr bool has_extension(std::string_view file) {
    return file.size() >= extension.size() &&
           equal_ignoring_case(file.substr(file.size() - extension.size()), extension);
}

/// Takes whatever the game may have called a file on this system, and nothing that leads out of the folder.
inline result<void> check_file_name(std::string_view file) {
#if defined(_WIN32)
    const bool plain = std::none_of(file.begin(), file.end(), is_forbidden_in_file_name) && !is_device_name(file);
#else
    const bool plain = std::none_of(file.begin(), file.end(), [](char c) { return c == '/' || c == '\0'; });
#endif
    if (plain && has_extension(file)) return {};
    return error{
        .code = errc::invalid_name, .expected = "the name of a .pc file, with no folder", .found = in_quotes(file)};
}

/// Turns any text into the stem of a file name that every system allows, with room left for a number.
inline std::string stem_for(std::string_view name) {
    if (has_extension(name)) name.remove_suffix(extension.size());
    constexpr std::size_t longest = max_file_name - 32;
    std::string stem;
    while (!name.empty() && stem.size() < longest) {
        const utf8_character next = decode_utf8(name.data(), name.data() + name.size());
        // A leading dot would hide the file.
        const bool kept = next.valid && !is_forbidden_in_file_name(name[0]) && (name[0] != '.' || !stem.empty());
        stem += kept ? name.substr(0, next.size) : "_";
        name.remove_prefix(next.size);
    }
    return stem.empty() || is_device_name(stem) ? "_" + stem : stem;
}

/// `Study` becomes `Study (1)`, and `Study (7)` becomes `Study (8)`.
inline std::string next_stem(const std::string& stem) {
    const std::size_t open = stem.rfind('(');
    if (open == std::string::npos || !stem.ends_with(')')) return stem + " (1)";
    const auto number = integer_of<std::uint32_t>(stem.substr(open + 1, stem.size() - open - 2));
    return number ? concat({stem.substr(0, open + 1), std::to_string(std::uint64_t{*number} + 1), ")"}) : stem + " (1)";
}

inline error signed_room(std::string_view file) {
    return {.code = errc::read_only, .detail = "a signed room is read-only", .file = std::string(file)};
}

inline result<std::string> bytes_of(storage& files, std::string_view file, const limits& bounds) {
    if (const result<void> named = check_file_name(file); !named) return named.error();
    result<file_part> part = files.read(file, 0, 0);
    if (part && part->file_size <= bounds.max_size) part = files.read(file, 0, bounds.max_size);
    if (!part) return part.error();
    if (part->file_size > bounds.max_size) return about(std::string(file), result<std::string>(too_large(bounds)));
    return std::move(part->bytes);
}

inline result<void> replace(storage& files, std::string_view file, std::string_view bytes, const limits& bounds) {
    const result<std::string> old = bytes_of(files, file, bounds);
    if (!old && old.error().code != errc::not_found) return old.status();
    std::string_view keep_as;
    if (old) {
        const auto head = pc::read_header(*old, {.salvage = true, .limits = bounds});
        if (lacks_memory(head)) return head.status();
        if (head && head->read_only()) return signed_room(file);
        const auto whole = pc::decode(*old, bounds);
        if (lacks_memory(whole)) return whole.status();
        keep_as = whole ? backup_suffix : damaged_suffix;
    }
    return replacer(files, default_patience).replace(std::string(file), {&bytes, 1}, keep_as);
}

/// Gives the file `fresh` the first free name from `stem` on. `disk` is `files`, if that is a folder on a disk.
inline result<void> place(storage& files, const disk_storage* disk, const std::string& fresh, std::string stem,
                          std::string& file) {
    const auto path_of = [disk](std::string_view name) { return disk->folder() / path_from_utf8(name); };
    const result<std::vector<std::string>> names = files.list();
    if (!names) return names.status();
    // Names that differ by letter case would be one file on another system.
    std::set<std::string> taken;
    for (const std::string& one : *names) taken.insert(lowered(one));
    for (;; stem = next_stem(stem)) {
        file = stem + std::string(extension);
        if (taken.contains(lowered(file))) continue;
        // The game takes no lock. Unlike a rename, a link fails if it has made this file in the meantime.
        if (disk != nullptr && !os::link(path_of(fresh), path_of(file))) return {};
        const result<file_part> there = files.read(file, 0, 0);
        if (!there) return there.error().code == errc::not_found ? files.rename(fresh, file) : there.status();
    }
}

}  // namespace keepsake::detail::pc_file

namespace keepsake::pc {

KEEPSAKE_ONCE result<std::vector<listed_room>> folder::list(const read_options& options) const {
    return detail::or_out_of_memory([&]() -> result<std::vector<listed_room>> {
        result<std::vector<std::string>> names = files_->list();
        if (!names) return names.error();
        std::sort(names->begin(), names->end());
        std::vector<listed_room> rooms;
        for (const std::string& file : *names) {
            if (!detail::pc_file::has_extension(file)) continue;
            rooms.push_back({file, load_header(file, options)});
            if (detail::lacks_memory(rooms.back().header)) return rooms.back().header.error();
        }
        return rooms;
    });
}

KEEPSAKE_ONCE result<header> folder::load_header(std::string_view file, const read_options& options) const {
    return detail::or_out_of_memory([&]() -> result<header> {
        if (const result<void> named = detail::pc_file::check_file_name(file); !named) return named.error();
        for (std::size_t size = 4096;; size *= 2) {
            const result<file_part> part = files_->read(file, 0, size);
            if (!part) return part.error();
            result<header> head = read_header(part->bytes, options);
            const bool needs_more = !head && head.error().code == errc::unexpected_end && size < part->file_size;
            if (!needs_more) return detail::about(std::string(file), std::move(head));
        }
    });
}

KEEPSAKE_ONCE result<room> folder::load(std::string_view file, const read_options& options) const {
    return detail::or_out_of_memory([&]() -> result<room> {
        const result<std::string> bytes = detail::pc_file::bytes_of(*files_, file, options.limits);
        if (!bytes) return bytes.error();
        return detail::about(std::string(file), read(*bytes, options));
    });
}

KEEPSAKE_ONCE result<void> folder::save(std::string_view file, const room& state, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<void> {
        if (result<void> named = detail::pc_file::check_file_name(file); !named) return named;
        if (state.header.read_only()) return detail::pc_file::signed_room(file);
        const result<std::string> bytes = detail::about(std::string(file), write(state, bounds));
        if (!bytes) return bytes.status();
        result<void> saved =
            files_->exclusively([&] { return detail::pc_file::replace(*files_, file, *bytes, bounds); });
        saved.warn(bytes.warnings());
        return saved;
    });
}

KEEPSAKE_ONCE result<std::string> folder::import(std::string_view name, std::string_view bytes, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (const result<room> checked = detail::about(std::string(name), read(bytes, {.limits = bounds})); !checked)
            return checked.error();
        std::string file;
        const result<void> stored = files_->exclusively([&] {
            const std::string fresh = "import" + std::string(detail::temporary_suffix);
            result<void> placed = files_->write(fresh, {&bytes, 1});
            if (placed) placed = detail::pc_file::place(*files_, disk_, fresh, detail::pc_file::stem_for(name), file);
            static_cast<void>(files_->remove(fresh));
            return placed ? files_->sync() : placed;
        });
        return {stored, std::move(file)};
    });
}

}  // namespace keepsake::pc
