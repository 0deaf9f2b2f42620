#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include <keepsake/detail/save/storage/mutex.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail::world {

/// How the loads of a state have gone. Each outranks those before it.
enum class shortfall : std::uint8_t {
    unread,
    /// Some type has loaded it, and has left out at most what a commit can find for itself.
    none,
    /// A load succeeded, with something left out or replaced.
    in_part,
    failed,
    /// A load failed on an object from a later build.
    too_new,
    damaged,
};

/// What this run has learned of states, each by its checksum.
class load_memory {
public:
    /// The state was written as this type, or read as it with nothing left out.
    void note_whole(std::int64_t checksum, const type_probe& type) {
        const mutex_lock lock(turn_);
        // This only spares a commit a second look, so it may be forgotten.
        if (whole_.size() >= 65536) whole_.clear();
        whole_.insert(name_of(checksum, type));
    }

    void note(std::int64_t checksum, const type_probe& type, shortfall why) {
        const mutex_lock lock(turn_);
        if (why > shortfall::none) whole_.erase(name_of(checksum, type));
        shortfall& worst = loads_[checksum];
        worst = (std::max)(worst, why);
    }

    [[nodiscard]] bool is_whole(std::int64_t checksum, const type_probe& type) const {
        const mutex_lock lock(turn_);
        return whole_.contains(name_of(checksum, type));
    }

    [[nodiscard]] shortfall shortfall_of(std::int64_t checksum) const {
        const mutex_lock lock(turn_);
        const auto found = loads_.find(checksum);
        return found != loads_.end() ? found->second : shortfall::unread;
    }

private:
    /// A checksum is a hash already.
    static std::uint64_t name_of(std::int64_t checksum, const type_probe& type) {
        return (static_cast<std::uint64_t>(checksum) ^ reinterpret_cast<std::uintptr_t>(type.type)) + type.edition;
    }

    mutable mutex turn_;
    std::unordered_set<std::uint64_t> whole_;
    /// Only the states whose loads tell more than their bytes do.
    std::unordered_map<std::int64_t, shortfall> loads_;
};

}  // namespace keepsake::detail::world
