#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include <keepsake/detail/save/storage/mutex.hpp>

namespace keepsake::detail::world {

/// How a load fell short of a state.
enum class shortfall : std::uint8_t {
    /// It succeeded, with something left out or replaced.
    in_part,
    failed,
    /// It failed on an object from a later build.
    too_new,
};

/// What this run has learned of states, each by its checksum and the type that it was read or written as.
class load_memory {
public:
    void note_whole(std::int64_t checksum, const void* type) {
        const mutex_lock lock(turn_);
        // This only spares a commit a second look, so it may be forgotten.
        if (whole_.size() >= 65536) whole_.clear();
        short_.erase(name_of(checksum, type));
        whole_.insert(name_of(checksum, type));
    }

    void note(std::int64_t checksum, const void* type, shortfall why) {
        const mutex_lock lock(turn_);
        whole_.erase(name_of(checksum, type));
        short_[name_of(checksum, type)] = why;
    }

    [[nodiscard]] bool is_whole(std::int64_t checksum, const void* type) const {
        const mutex_lock lock(turn_);
        return whole_.contains(name_of(checksum, type));
    }

    [[nodiscard]] std::optional<shortfall> shortfall_of(std::int64_t checksum, const void* type) const {
        const mutex_lock lock(turn_);
        const auto found = short_.find(name_of(checksum, type));
        return found != short_.end() ? std::optional(found->second) : std::nullopt;
    }

private:
    /// A checksum is a hash already.
    static std::uint64_t name_of(std::int64_t checksum, const void* type) {
        return static_cast<std::uint64_t>(checksum) ^ reinterpret_cast<std::uintptr_t>(type);
    }

    mutable mutex turn_;
    std::unordered_set<std::uint64_t> whole_;
    std::unordered_map<std::uint64_t, shortfall> short_;
};

}  // namespace keepsake::detail::world
