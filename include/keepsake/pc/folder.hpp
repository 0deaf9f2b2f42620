#pragma once

#include <concepts>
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
#include <keepsake/detail/pc/folder-inl.hpp>
#endif
