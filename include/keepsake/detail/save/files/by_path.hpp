#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake::detail {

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

}  // namespace keepsake::detail
