#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/save/storage/disk.hpp>

namespace keepsake::detail {

/// A path as a storage and a name in it. A symbolic link is followed to its target's folder, unless it has a backup
/// beside it, as a store's slot does. Either way the target is what gets replaced.
struct located_file {
    explicit located_file(const std::filesystem::path& path) {
        const bool has_backup = os::exists(std::filesystem::path(path) += backup_suffix);
        const std::filesystem::path real = has_backup ? path : follow_links(path);
        folder = std::make_shared<disk_storage>(real.parent_path());
        name = path_to_utf8(real.filename());
    }

    std::shared_ptr<disk_storage> folder;
    std::string name;
};

/// A tool knows no version and may lack a key, so it takes the game to be one that wrote the files that it is handling.
struct presumed_build {
    /// A codec that is not among these is taken on trust.
    const std::vector<codec>& at_hand;
    store_options options{};
    data_version version{1, "version"};

    void add(const examination& file) {
        version.number = (std::max)(version.number, file.line.header.version);
        for (const std::string& name : file.line.header.codecs) {
            const codec* const real = find_codec(at_hand, name);
            options.codecs.push_back(real != nullptr ? *real : codec{.name = name});
        }
    }
    void add(const located_file& at, const std::string& name) {
        add(file_judge(at.folder, {}).inspect(name, {.key = version.key}, file_judge::depth::header));
    }
};

}  // namespace keepsake::detail
