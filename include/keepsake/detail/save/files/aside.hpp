#pragma once

// The names of files that are set aside beside a save.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/storage/suffixes.hpp>
#include <keepsake/save/storage.hpp>

namespace keepsake::detail {

inline constexpr std::array aside_suffixes{damaged_suffix, edited_suffix, newer_suffix, kept_suffix, spare_suffix};

/// Whether the file is there. It also counts as there if the storage cannot tell.
inline bool may_exist(storage& files, std::string_view name) {
    return !failed_with(files.read(name, 0, 0), errc::not_found);
}

/// The name of a file that was set aside, in its parts.
struct aside_name {
    std::string_view owner;
    std::string_view suffix;

    static std::optional<aside_name> parse(std::string_view file) {
        const std::size_t dot = file.find_last_not_of("0123456789");
        if (dot != std::string_view::npos && dot + 1 < file.size() && file[dot] == '.') file = file.substr(0, dot);
        for (const std::string_view kind : aside_suffixes) {
            if (file.ends_with(kind)) return aside_name{file.substr(0, file.size() - kind.size()), kind};
        }
        return std::nullopt;
    }

    /// 0 gives the name of the latest file of the kind.
    [[nodiscard]] std::string numbered(std::size_t number) const {
        return number == 0 ? concat({owner, suffix}) : concat({owner, suffix, ".", std::to_string(number)});
    }
};

/// The files that are set aside beside `owner`, of each kind the earlier ones first. It asks for each name in turn, as
/// a folder may hold thousands of slots, and looks a little way past a gap that a player has left.
inline result<std::vector<std::string>> set_aside_beside(storage& files, std::string_view owner) {
    constexpr std::size_t longest_gap = 2;
    // A file that cannot be read counts as there, but a storage that can read none must not be asked for ever.
    constexpr std::size_t most_unreadable = 16;
    std::vector<std::string> names;
    std::size_t unreadable = 0;
    for (const std::string_view suffix : aside_suffixes) {
        const aside_name kind{owner, suffix};
        const std::size_t first = names.size();
        for (std::size_t number = 0, misses = 0; misses <= longest_gap; ++number) {
            std::string name = kind.numbered(number);
            const auto file = files.read(name, 0, 0);
            if (lacks_memory(file) || (failed_with(file, errc::io) && ++unreadable > most_unreadable))
                return file.error();
            misses = failed_with(file, errc::not_found) ? misses + 1 : 0;
            if (misses == 0) names.push_back(std::move(name));
        }
        const auto start = names.begin() + static_cast<std::ptrdiff_t>(first);
        if (start != names.end() && *start == kind.numbered(0)) std::rotate(start, start + 1, names.end());
    }
    return names;
}

/// Adds to `set_aside_beside` what a store saw when it was opened, so that a slot's files go with it whatever gaps a
/// player has left in their numbers.
class companion_finder {
public:
    explicit companion_finder(std::vector<std::string> listed = {}) : seen_(std::move(listed)) {
        std::erase_if(seen_, [](const std::string& name) { return !aside_name::parse(name); });
        for (std::string& name : seen_) name = lowered(name);
        std::ranges::sort(seen_);
    }

    [[nodiscard]] result<std::vector<std::string>> beside(storage& files, const std::string& owner) const {
        auto names = set_aside_beside(files, owner);
        const std::string start = lowered(owner) + '.';
        for (auto at = std::ranges::lower_bound(seen_, start); names && at != seen_.end() && at->starts_with(start);
             ++at) {
            std::string file = owner + at->substr(owner.size());
            if (aside_name::parse(file)->owner != owner || std::ranges::count(*names, file) != 0) continue;
            if (may_exist(files, file)) names->push_back(std::move(file));
        }
        return names;
    }

private:
    /// The names are sorted, and in lower case because some storages list them so.
    std::vector<std::string> seen_;
};

}  // namespace keepsake::detail
