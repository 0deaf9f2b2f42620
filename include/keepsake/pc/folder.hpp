#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
    result<std::vector<listed_room>> list(const read_options& options = {}) const;

    result<header> load_header(std::string_view file, const read_options& options = {}) const;

    result<room> load(std::string_view file, const read_options& options = {}) const;

    /// Creates or replaces `file` in one step. The old one stays as `file.bak`, or as `file.damaged` if it does not
    /// decode. If either `state` or the old file is signed, that is `errc::read_only`.
    result<void> save(std::string_view file, const room& state, const limits& bounds = {});

    /// Stores the bytes of a `.pc` file under the first free one of `name.pc`, `name (1).pc` and so on, and returns
    /// that. It never overwrites. `name` is any text: what a file name cannot hold becomes `_`.
    result<std::string> import(std::string_view name, std::string_view bytes, const limits& bounds = {});

private:
    std::shared_ptr<storage> files_;
    const disk_storage* disk_ = nullptr;
};

}  // namespace keepsake::pc

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/pc/files.hpp>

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
#endif
