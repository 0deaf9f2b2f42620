#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/failures.hpp>
#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/detail/save/world/sqlite.hpp>
#include <keepsake/save/world_options.hpp>

namespace keepsake::detail::world {

/// What a change does to one key.
struct staged_part {
    std::string key;
    /// Null if the part is erased.
    const data_version* version = nullptr;

    [[nodiscard]] std::string_view document() const { return in_memory != nullptr ? *in_memory : from_disk; }
    const std::string* in_memory = nullptr;
    std::string from_disk;
};

/// The parts of a change that is not in the world yet. A large change moves to a temporary database, so its size costs
/// no memory. Once it is no longer changed, any thread may read it.
class staged_parts {
public:
    static constexpr std::size_t most_in_memory = std::size_t{16} << 20U;
    /// In place of a type's number.
    static constexpr std::int64_t erased = -1;

    explicit staged_parts(std::string vfs) : vfs_(std::move(vfs)) {}

    /// The number of the type that `name` stands for. `make()` gives its version when it is first met.
    template <class Make> std::int64_t type_number(std::pair<std::uintptr_t, std::uint64_t> name, Make make) {
        if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
        const std::int64_t number = add_type(make());
        return numbers_[name] = number;
    }

    std::int64_t add_type(data_version version) {
        types_.push_back(std::move(version));
        return std::ssize(types_) - 1;
    }

    result<void> put(std::string_view key, std::int64_t type, std::string document) {
        if (!spill_.is_open() && size_ >= most_in_memory && fault_) {
            fault_ = result<void>(no_memory_t{});
            fault_ = move_to_disk();
        }
        if (!fault_) return fault_;
        if (spill_.is_open()) return fault_ = put_on_disk(key, type, document);
        // A short document may have been written into a long buffer.
        if (document.capacity() > 2 * document.size()) document.shrink_to_fit();
        entry& place = parts_.try_emplace(std::string(key)).first->second;
        size_ += key.size() + sizeof(entry) + document.capacity();
        size_ -= place.document.capacity();
        place.type = type;
        place.document.swap(document);
        return {};
    }

    /// Finds the first part whose key is `from` or a later one. False if there is none.
    result<bool> seek(std::string_view from, staged_part& found, bool with_document) const {
        if (!fault_) return fault_.error();
        if (!spill_.is_open()) {
            const auto next = parts_.lower_bound(from);
            if (next == parts_.end()) return false;
            found = {next->first, version_of(next->second.type), &next->second.document, {}};
            return true;
        }
        bool is_there = false;
        const auto take = [&](const sql::row& at) {
            found = {std::string(at.text(0)), version_of(at.integer(1)), nullptr, std::string(at.text(2))};
            is_there = true;
            return false;
        };
        const mutex_lock lock(turn_);
        result<void> read = spill_.query(
            "SELECT key, type, CASE WHEN ?2 THEN document END FROM staged WHERE key >= ?1 ORDER BY key LIMIT 1", take,
            from, std::int64_t{with_document});
        return {std::move(read), is_there};
    }

    /// False if the change does nothing to this key.
    result<bool> find(std::string_view key, staged_part& found, bool with_document) const {
        const result<bool> is_there = seek(key, found, with_document);
        return {is_there.status(), is_there && *is_there && found.key == key};
    }

    /// Calls `visit(part)`, which returns a result, for each key with this prefix in order, until one fails.
    template <std::invocable<const staged_part&> Visit>
    result<void> each(std::string_view prefix, bool with_documents, Visit visit) const {
        staged_part part;
        for (std::string from(prefix);; from = part.key + '\0') {
            const result<bool> is_there = seek(from, part, with_documents);
            if (!is_there || !*is_there || !part.key.starts_with(prefix)) return is_there.status();
            if (result<void> visited = visit(part); !visited) return visited;
        }
    }

    /// Drops each part that `later` has too, as far as both are in memory.
    void drop_keys_of(const staged_parts& later) noexcept {
        const auto is_there = [&](const auto& own) { return later.parts_.contains(own.first); };
        std::erase_if(parts_, is_there);
        std::erase_if(failures_, is_there);
    }

    [[nodiscard]] bool is_empty() const {
        return parts_.empty() && !spill_.is_open() && is_complete() && how.metadata.empty() && how.thumbnail.empty();
    }
    [[nodiscard]] bool is_complete() const { return failures_.empty() && !is_cut_short; }

    /// About how much memory it holds.
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Remembers the keys whose last `put` failed.
    void note_outcome(std::string_view key, const result<void>& outcome) {
        if (!outcome) failures_[std::string(key)] = outcome.error();
        if (outcome && !failures_.empty()) failures_.erase(std::string(key));
    }

    [[nodiscard]] const std::map<std::string, error>& failed_puts() const { return failures_; }

    /// A commit without one of its parts would store a mixture of two games.
    [[nodiscard]] result<void> check_complete() const {
        if (is_cut_short) return make_diagnostic(errc::invalid_state, "an exception left a part out of the change");
        if (failures_.empty()) return {};
        return with_remark(failures_.begin()->second, "the change is not committed without this part");
    }

    bool is_cut_short = false;
    commit_options how;

private:
    struct entry {
        std::int64_t type = erased;
        std::string document{};
    };

    [[nodiscard]] const data_version* version_of(std::int64_t type) const {
        return type == erased ? nullptr : &types_[static_cast<std::size_t>(type)];
    }

    result<void> move_to_disk() {
        // SQLite takes an empty name for a temporary file, which goes with the connection or the process.
        result<void> moved = spill_.open("", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, vfs_);
        if (moved) {
            moved = spill_.script(
                "PRAGMA journal_mode = OFF; BEGIN; CREATE TABLE staged(key TEXT PRIMARY KEY, type, document)");
        }
        for (const auto& [key, part] : parts_) moved = moved ? put_on_disk(key, part.type, part.document) : moved;
        parts_.clear();
        return moved;
    }

    result<void> put_on_disk(std::string_view key, std::int64_t type, std::string_view document) {
        result<void> added = spill_.run("REPLACE INTO staged VALUES (?, ?, ?)", key, type, sql::bytes{document});
        added.annotate([](diagnostic& note) { note.detail += ", in the temporary file of a large change"; });
        return added;
    }

    std::string vfs_;
    std::deque<data_version> types_;
    std::map<std::pair<std::uintptr_t, std::uint64_t>, std::int64_t> numbers_;
    std::map<std::string, entry, std::less<>> parts_;
    std::map<std::string, error> failures_;
    std::size_t size_ = 0;
    /// Once the temporary database has failed, what it holds is unknown.
    result<void> fault_;
    mutable mutex turn_;
    mutable sql::connection spill_;
};

using change_list = std::vector<std::shared_ptr<const staged_parts>>;

}  // namespace keepsake::detail::world
