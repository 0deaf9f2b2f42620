#pragma once

#include <algorithm>
#include <utility>

#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/save/files.hpp>

namespace keepsake::detail {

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

namespace keepsake {

KEEPSAKE_ONCE result<std::string> read_file(const std::filesystem::path& path, const limits& bounds) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        const detail::located_file at(path);
        auto file = detail::file_judge(at.folder, {.limits = bounds}).read(at.name);
        if (!file) return file.error();
        return std::move(file->bytes);
    });
}

KEEPSAKE_ONCE result<void> replace_file(const std::filesystem::path& path, std::string_view bytes, keep_backup backup,
                                        const std::vector<codec>& codecs) {
    return detail::or_out_of_memory([&] {
        const detail::located_file at(path);
        return at.folder->exclusively([&] {
            if (backup != keep_backup::if_good) {
                detail::replacer changes(*at.folder, detail::default_patience);
                const bool keeps = backup != keep_backup::never && detail::may_exist(*at.folder, at.name);
                if (keeps && backup == keep_backup::aside) {
                    return changes.replace(at.name, {&bytes, 1}, detail::kept_suffix,
                                           {.why_kept = warning{.code = errc::already_exists, .file = at.name}});
                }
                return changes.replace(at.name, {&bytes, 1}, keeps ? detail::backup_suffix : "");
            }
            detail::presumed_build game{codecs};
            game.add(at, at.name);
            game.add(detail::examine(bytes, game.version.key, game.options.limits.max_depth));
            const detail::file_keeper saves(at.folder, game.options);
            saves.update_unread();
            return saves.replace(at.name, {&bytes, 1}, game.version);
        });
    });
}

KEEPSAKE_ONCE result<void> restore_backup(const std::filesystem::path& path, const std::vector<codec>& codecs) {
    return detail::or_out_of_memory([&] {
        const detail::located_file at(path);
        return at.folder->exclusively([&] {
            detail::presumed_build game{codecs};
            game.add(at, detail::backup_of(at.name));
            return detail::file_keeper(at.folder, game.options).restore(at.name);
        });
    });
}

}  // namespace keepsake
