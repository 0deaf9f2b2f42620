#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/storage/clock.hpp>
#include <keepsake/detail/save/storage/suffixes.hpp>
#include <keepsake/save/storage.hpp>

namespace keepsake::detail {

// The names of files that are set aside beside a save.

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

/// The less common parts of a replacement.
struct replace_extras {
    /// What a success returns. Warnings are made beforehand, so that a lack of memory cannot fail a save that is done.
    result<void> notes{};
    /// What is wrong with the old file, for a warning that says where it is kept.
    std::optional<warning> why_kept{};
    /// The file whose permissions the new one takes, if not the old one.
    std::string model{};
    /// The last step, once the new file is in place.
    std::function<result<void>()> then{};
};

/// Changes files in steps after each of which they are whole. To be used inside `storage::exclusively`.
class replacer {
public:
    replacer(storage& files, std::chrono::milliseconds patience) : files_(files), patience_(patience) {}

    /// Puts `parts` in place of `name`. Unless `keep_as` is empty, the old file takes that suffix.
    ///
    /// The old file is copied, not moved, so `name` is never missing. It becomes the backup only after the new one
    /// is in place, so a failed save changes nothing, and the backup never shares its data with the save.
    /// An exception, or a lack of memory, puts the old file back.
    result<void> replace(const std::string& name, std::span<const std::string_view> parts, std::string_view keep_as,
                         replace_extras extras = {}) {
        const std::string fresh = temporary_of(extras.model.empty() ? name : extras.model);
        const std::string backup = backup_of(name);
        const std::string old = temporary_of(concat({name, ".old"}));
        unless_finished tidy([&] {
            for (const std::string* file : {&fresh, &old}) ignoring_exceptions([&] { return files_.remove(*file); });
        });

        if (result<void> written = files_.write(fresh, parts); !written) return written;
        result<void> keeping = files_.copy(name, old);
        if (lacks_memory(keeping)) return keeping;
        const bool is_first = failed_with(keeping, errc::not_found);
        const std::string* old_bytes = keeping ? &old : nullptr;

        std::string aside;
        if (!keep_as.empty() && keep_as != backup_suffix) {
            // Nothing else holds what this file does, so the save goes ahead only once it is safe.
            if (!keeping) return keeping;
            result<std::string> kept = set_aside(old, name, keep_as);
            if (!kept) return kept.error();
            old_bytes = &(aside = *std::move(kept));
            if (extras.why_kept) {
                extras.notes.warn(with_remark(*extras.why_kept, "it was replaced, and is kept as " + aside));
            }
        }
        if (result<void> moved = rename(fresh, name); !moved) return moved;

        unless_finished undo([&] {
            ignoring_exceptions([&] {
                if (is_first) return files_.remove(name);
                return old_bytes != nullptr && copy_apart(*old_bytes, fresh) ? rename(fresh, name) : result<void>();
            });
        });
        if (keep_as == backup_suffix) {
            if (keeping) keeping = rename(old, backup);
            if (keeping) old_bytes = &backup;
            if (lacks_memory(keeping)) return keeping;
            if (!keeping) extras.notes.warn(with_remark(keeping.error(), "saved, but the backup is an older one"));
        }
        result<void> done = files_.sync();
        if (done && extras.then) done = extras.then();
        if (lacks_memory(done)) return done;
        if (!done) done = with_remark(done.error(), "the new file is in place, but may not last");
        undo.finished();
        return done ? std::move(extras.notes) : std::move(done);
    }

    /// Moves `file` to a name beside `owner`, and gives that name. No file that was set aside is ever replaced, and
    /// none is kept twice.
    result<std::string> set_aside(const std::string& file, const std::string& owner, std::string_view suffix) {
        const auto others = set_aside_beside(files_, owner);
        if (!others) return others.error();
        const auto is_taken = [&](const std::string& name) { return std::ranges::count(*others, name) != 0; };
        const auto is_twin = [&](const std::string& name) { return name != file && same_bytes(file, name); };
        const auto twin = std::ranges::find_if(*others, is_twin);
        // A spare is dropped in time, so it cannot stand for a file that is to be kept.
        const bool has_twin =
            twin != others->end() && (suffix == spare_suffix || aside_name::parse(*twin)->suffix != spare_suffix);

        const aside_name kind{owner, suffix};
        std::string name = has_twin ? *twin : kind.numbered(0);
        result<void> moved;
        if (!has_twin && is_taken(name)) {
            std::size_t number = 1;
            while (is_taken(kind.numbered(number))) ++number;
            moved = rename(name, kind.numbered(number));
            if (failed_with(moved, errc::not_found)) moved = {};
        }
        if (moved) moved = has_twin ? remove(file) : rename(file, name);
        if (moved) moved = files_.sync();
        if (moved && !has_twin && twin != others->end()) static_cast<void>(files_.remove(*twin));
        return {std::move(moved), std::move(name)};
    }

    /// Calls `place` with the name of a temporary copy of `name`. The copy is removed unless `place` has moved it.
    template <class Place> result<void> with_copy_of(const std::string& name, Place place) {
        const std::string copy = temporary_of(name);
        const unless_finished tidy([&] { ignoring_exceptions([&] { return files_.remove(copy); }); });
        const result<void> copied = copy_apart(name, copy);
        return copied ? place(copy) : copied;
    }

    /// False also if the storage cannot tell.
    bool same_bytes(std::string_view first, std::string_view second) {
        std::size_t size = 512;
        for (std::uint64_t done = 0;; done += std::exchange(size, std::size_t{64} << 10U)) {
            const auto a = files_.read(first, done, size);
            const auto b = files_.read(second, done, size);
            if (!a || !b || a->file_size != b->file_size || a->bytes != b->bytes) return false;
            if (done + size >= a->file_size) return true;
        }
    }

    result<void> remove(std::string_view name) {
        return patiently([&] { return files_.remove(name); });
    }

    result<void> vacate(std::string_view name) {
        return patiently([&] { return files_.vacate(name); });
    }

    result<void> rename(std::string_view from, std::string_view to) {
        return patiently([&] { return files_.rename(from, to); });
    }

private:
    /// A copy that a player's edit of the original, made in place, does not reach. The two share their data only if no
    /// copy can be written, as on a full disk.
    result<void> copy_apart(std::string_view from, std::string_view to) {
        return or_exception([&] { return files_.storage::copy(from, to); }) ? result<void>() : files_.copy(from, to);
    }

    /// A virus scanner or an indexer holds a new file for a moment.
    template <class Step> result<void> patiently(Step step) {
        result<void> outcome;
        keep_trying(patience_, [&] {
            outcome = step();
            return !failed_with(outcome, errc::io);
        });
        return outcome;
    }

    storage& files_;
    std::chrono::milliseconds patience_;
};

/// Makes a change of several files all or nothing: unless it is committed, each is put back, the last one first.
class rollback {
public:
    rollback(storage& files, std::chrono::milliseconds patience) : files_(files), changes_(files, patience) {}
    rollback(const rollback&) = delete;
    rollback& operator=(const rollback&) = delete;

    ~rollback() {
        ignoring_exceptions([&] {
            result<void> undone;
            // A file that is not put back may have its content in one before it, so those stay as they are too.
            for (auto at = before_.rbegin(); !committed_ && undone && at != before_.rend(); ++at) {
                undone = at->existed ? changes_.rename(at->copy, at->name) : changes_.vacate(at->name);
            }
            return committed_ || before_.empty() ? undone : files_.sync();
        });
        for (const old_file& file : before_) ignoring_exceptions([&] { return files_.remove(file.copy); });
    }

    /// Keeps a copy of `name` to put back. Call it before the file changes.
    result<void> cover(const std::string& name) {
        if (std::ranges::count(before_, name, &old_file::name) != 0) return {};
        old_file file{name, temporary_of(concat({name, ".was"}))};
        result<void> copied = files_.copy(name, file.copy);
        if (!copied && !failed_with(copied, errc::not_found)) return copied;
        file.existed = static_cast<bool>(copied);
        before_.push_back(std::move(file));
        return {};
    }

    void commit() noexcept { committed_ = true; }

private:
    struct old_file {
        std::string name;
        std::string copy;
        bool existed = false;
    };

    storage& files_;
    replacer changes_;
    std::vector<old_file> before_;
    bool committed_ = false;
};

/// Removes what killed saves left behind, and gives the names of the other files. It is only housekeeping, so a failure
/// is left for a later attempt.
inline std::vector<std::string> remove_temporary_files(storage& files) {
    std::vector<std::string> names;
    static_cast<void>(or_out_of_memory([&] {
        names = files.list().value_or({});
        const auto stays = [](const std::string& name) { return !name.ends_with(temporary_suffix); };
        const auto first = std::partition(names.begin(), names.end(), stays);
        const std::vector<std::string> temporary(first, names.end());
        names.erase(first, names.end());
        if (temporary.empty()) return result<void>();
        return files.exclusively([&] {
            for (const std::string& name : temporary) static_cast<void>(files.remove(name));
            return result<void>();
        });
    }));
    return names;
}

}  // namespace keepsake::detail
