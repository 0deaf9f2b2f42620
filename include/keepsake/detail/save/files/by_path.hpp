#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/save/files.hpp>

namespace keepsake {
namespace detail {

/// A path as a storage and a name in it. A symbolic link is followed, so that its target is what gets replaced.
struct located_file {
    explicit located_file(const std::filesystem::path& path) {
        const std::filesystem::path real = follow_links(path);
        folder = std::make_shared<disk_storage>(real.parent_path());
        name = path_to_utf8(real.filename());
    }

    std::shared_ptr<disk_storage> folder;
    std::string name;
};

/// A tool has no keys and knows no version, so it takes the game to be one that wrote the files that it is handling.
struct presumed_build {
    store_options options{};
    data_version version{1, "version"};

    void add(const examination& file) {
        version.number = (std::max)(version.number, file.line.header.version);
        for (const std::string& name : file.line.header.codecs) options.codecs.push_back({.name = name});
    }
    void add(const located_file& at, const std::string& name) {
        add(file_judge(at.folder, {}).inspect(name, {.key = version.key}, file_judge::depth::header));
    }
};

}  // namespace detail

KEEPSAKE_ONCE result<std::string> read_file(const std::filesystem::path& path, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        const detail::located_file at(path);
        auto file = detail::file_judge(at.folder, {.limits = bounds}).read(at.name);
        if (!file) return file.error();
        return std::move(file->bytes);
    });
}

KEEPSAKE_ONCE result<void> replace_file(const std::filesystem::path& path, std::string_view bytes, keep_backup backup) {
    return detail::or_out_of_memory([&] {
        const detail::located_file at(path);
        return at.folder->exclusively([&] {
            if (backup != keep_backup::if_good) {
                detail::replacer changes(*at.folder, detail::default_patience);
                const bool keeps = backup == keep_backup::always && changes.exists(at.name);
                return changes.replace(at.name, {&bytes, 1}, keeps ? detail::backup_suffix : "");
            }
            detail::presumed_build game;
            game.add(at, at.name);
            game.add(detail::examine(bytes, game.version.key, game.options.limits.max_depth));
            return detail::file_keeper(at.folder, game.options).replace(at.name, {&bytes, 1}, game.version, true);
        });
    });
}

KEEPSAKE_ONCE result<void> restore_backup(const std::filesystem::path& path) {
    return detail::or_out_of_memory([&] {
        const detail::located_file at(path);
        return at.folder->exclusively([&] {
            detail::presumed_build game;
            game.add(at, detail::backup_of(at.name));
            return detail::file_keeper(at.folder, game.options).restore(at.name);
        });
    });
}

}  // namespace keepsake
