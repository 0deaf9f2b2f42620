#pragma once

#include <algorithm>
#include <cstddef>
#include <set>

#include <keepsake/detail/pc/names.hpp>
#include <keepsake/detail/pc/parts.hpp>
#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/files/replace.hpp>
#include <keepsake/detail/save/storage/posix.hpp>
#include <keepsake/detail/save/storage/windows.hpp>
#include <keepsake/pc/folder.hpp>

namespace keepsake::detail::pc_file {

inline error signed_room(std::string_view file) {
    return {.code = errc::read_only, .detail = "a signed room is read-only", .file = std::string(file)};
}

inline std::string folded(std::string name) {
    std::transform(name.begin(), name.end(), name.begin(), ascii_lower);
    return name;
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
    for (const std::string& one : *names) taken.insert(folded(one));
    for (;; stem = next_stem(stem)) {
        file = stem + std::string(extension);
        if (taken.contains(folded(file))) continue;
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
