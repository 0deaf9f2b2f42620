#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/pc/names.hpp>
#include <keepsake/detail/save/replace.hpp>
#include <keepsake/pc/room.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake::pc {

/// One line of a menu.
struct listed_room {
    std::string file;
    /// An error for a file that is foreign, unreadable, or damaged in its header.
    result<pc::header> header;
};

/// A folder of `.pc` files, such as the game's `saves`. A `file` is a name in it, such as `Study (1).pc`.
class folder {
public:
    /// The first change creates it.
    explicit folder(const std::filesystem::path& path) : folder(std::make_shared<disk_storage>(path)) {}

    template <std::derived_from<storage> Storage> explicit folder(std::shared_ptr<Storage> files) {
        if constexpr (std::derived_from<Storage, disk_storage>) disk_ = files.get();
        files_ = std::move(files);
    }

    /// Every `.pc` file, by name. The bytes read do not depend on the size of the bodies.
    result<std::vector<listed_room>> list(const read_options& options = {}) const {
        return detail::or_out_of_memory([&]() -> result<std::vector<listed_room>> {
            result<std::vector<std::string>> names = files_->list();
            if (!names) return names.error();
            std::sort(names->begin(), names->end());
            std::vector<listed_room> rooms;
            for (const std::string& file : *names) {
                if (!detail::pc_file::has_extension(file)) continue;
                rooms.push_back({file, load_header(file, options)});
                if (lacked_memory(rooms.back().header)) return rooms.back().header.error();
            }
            return rooms;
        });
    }

    result<header> load_header(std::string_view file, const read_options& options = {}) const {
        return detail::or_out_of_memory([&]() -> result<header> {
            if (const result<void> named = detail::pc_file::check_file_name(file); !named) return named.error();
            for (std::size_t size = 4096;; size *= 2) {
                const result<file_part> part = files_->read(file, 0, size);
                if (!part) return part.error();
                result<header> head = read_header(part->bytes, options);
                const bool needs_more = !head && head.error().code == errc::unexpected_end && size < part->file_size;
                if (!needs_more) return about(file, std::move(head));
            }
        });
    }

    result<room> load(std::string_view file, const read_options& options = {}) const {
        return detail::or_out_of_memory([&]() -> result<room> {
            const result<std::string> bytes = bytes_of(file, options.limits);
            if (!bytes) return bytes.error();
            return about(file, read(*bytes, options));
        });
    }

    /// Creates or replaces `file` in one step. The old one stays as `file.bak`, or as `file.damaged` if it does not
    /// decode. If either `state` or the old file is signed, that is `errc::read_only`.
    result<void> save(std::string_view file, const room& state, const limits& bounds = {}) {
        return detail::or_out_of_memory([&]() -> result<void> {
            if (result<void> named = detail::pc_file::check_file_name(file); !named) return named;
            if (state.header.read_only()) return signed_room(file);
            const result<std::string> bytes = about(file, write(state, bounds));
            if (!bytes) return bytes.status();
            result<void> saved = files_->exclusively([&] { return replace(file, *bytes, bounds); });
            saved.warn(bytes.warnings());
            return saved;
        });
    }

    /// Stores the bytes of a `.pc` file under the first free one of `name.pc`, `name (1).pc` and so on, and returns
    /// that. It never overwrites. `name` is any text: what a file name cannot hold becomes `_`.
    result<std::string> import(std::string_view name, std::string_view bytes, const limits& bounds = {}) {
        return detail::or_out_of_memory([&]() -> result<std::string> {
            if (const result<room> checked = about(name, read(bytes, {.limits = bounds})); !checked)
                return checked.error();
            std::string file;
            const result<void> stored = files_->exclusively([&] {
                const std::string fresh = "import" + std::string(detail::temporary_suffix);
                result<void> placed = files_->write(fresh, {&bytes, 1});
                if (placed) placed = place(fresh, detail::pc_file::stem_for(name), file);
                static_cast<void>(files_->remove(fresh));
                return placed ? files_->sync() : placed;
            });
            if (!stored) return stored.error();
            return file;
        });
    }

private:
    template <class T> static result<T> about(std::string_view file, result<T> outcome) {
        outcome.annotate([file](diagnostic& note) { note.file = file; });
        return outcome;
    }

    /// Such a failure says nothing about the file.
    template <class T> static bool lacked_memory(const result<T>& outcome) {
        return !outcome && outcome.error().code == errc::out_of_memory;
    }

    static error signed_room(std::string_view file) {
        return {.code = errc::read_only, .detail = "a signed room is read-only", .file = std::string(file)};
    }

    static std::string folded(std::string name) {
        std::transform(name.begin(), name.end(), name.begin(), detail::ascii_lower);
        return name;
    }

    result<std::string> bytes_of(std::string_view file, const limits& bounds) const {
        if (const result<void> named = detail::pc_file::check_file_name(file); !named) return named.error();
        result<file_part> part = files_->read(file, 0, 0);
        if (part && part->file_size <= bounds.max_size) part = files_->read(file, 0, bounds.max_size);
        if (!part) return part.error();
        if (part->file_size > bounds.max_size) return about<std::string>(file, detail::pc_file::too_large(bounds));
        return std::move(part->bytes);
    }

    result<void> replace(std::string_view file, std::string_view bytes, const limits& bounds) {
        const result<std::string> old = bytes_of(file, bounds);
        if (!old && old.error().code != errc::not_found) return old.status();
        std::string_view keep_as;
        if (old) {
            const result<header> head = read_header(*old, {.salvage = true, .limits = bounds});
            if (lacked_memory(head)) return head.status();
            if (head && head->read_only()) return signed_room(file);
            const result<document> whole = decode(*old, bounds);
            if (lacked_memory(whole)) return whole.status();
            keep_as = whole ? detail::backup_suffix : detail::damaged_suffix;
        }
        return detail::replacer(*files_, detail::default_patience).replace(std::string(file), {&bytes, 1}, keep_as);
    }

    /// Gives the file `fresh` the first free name from `stem` on.
    result<void> place(const std::string& fresh, std::string stem, std::string& file) {
        const result<std::vector<std::string>> names = files_->list();
        if (!names) return names.status();
        // Names that differ by letter case would be one file on another system.
        std::set<std::string> taken;
        for (const std::string& one : *names) taken.insert(folded(one));
        for (;; stem = detail::pc_file::next_stem(stem)) {
            file = stem + std::string(detail::pc_file::extension);
            if (taken.contains(folded(file))) continue;
            // The game takes no lock. Unlike a rename, a link fails if it has made this file in the meantime.
            if (disk_ != nullptr && !detail::os::link(path_of(fresh), path_of(file))) return {};
            const result<file_part> there = files_->read(file, 0, 0);
            if (!there) return there.error().code == errc::not_found ? files_->rename(fresh, file) : there.status();
        }
    }

    [[nodiscard]] std::filesystem::path path_of(std::string_view file) const {
        return disk_->folder() / detail::path_from_utf8(file);
    }

    std::shared_ptr<storage> files_;
    const disk_storage* disk_ = nullptr;
};

}  // namespace keepsake::pc
