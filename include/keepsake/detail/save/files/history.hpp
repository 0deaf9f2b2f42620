#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include <keepsake/core/error.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake::detail {

/// What one store has learnt that no file says. Files go by their fingerprint, so it follows them to any name.
class file_history {
public:
    struct record {
        /// Its text was given to the game, which did not say how that went.
        bool handed_out = false;
        /// A restore has gone to it or away from it.
        bool restored = false;
        /// The game read it and then restored the file before it, so it had something against it.
        bool turned_down = false;
        /// The game could not load it.
        bool failed = false;
        std::optional<error> why{};
    };

    [[nodiscard]] record& of(std::uint64_t file) { return records_[file]; }
    void forget(std::uint64_t file) noexcept { records_.erase(file); }

    /// Once the file has been saved over, going back to it is a new attempt.
    void end_restore(std::uint64_t file) noexcept {
        if (const auto at = records_.find(file); at != records_.end()) at->second.restored = false;
    }

    [[nodiscard]] const record& find(std::uint64_t file) const noexcept {
        static const record none;
        const auto at = records_.find(file);
        return at != records_.end() ? at->second : none;
    }

    [[nodiscard]] bool rules_out_any() const noexcept {
        return std::ranges::any_of(records_, [](const auto& at) { return at.second.failed || at.second.restored; });
    }

    /// Whether the body is known to decode within the store's limits. It only saves time, so old entries are dropped.
    [[nodiscard]] bool opens(std::uint64_t file) const noexcept {
        return file != 0 && std::ranges::find(opened_, file) != opened_.end();
    }
    void add_opened(std::uint64_t file) noexcept {
        if (!opens(file)) opened_[next_++ % opened_.size()] = file;
    }

    /// The game's version as of the last call that gave one, for the calls that take none.
    [[nodiscard]] const std::optional<data_version>& version() const noexcept { return version_; }
    void note_version(const data_version& known) {
        if (known.number != data_version().number) version_ = data_version(known);
    }

private:
    std::map<std::uint64_t, record> records_;
    std::array<std::uint64_t, 128> opened_{};
    std::size_t next_ = 0;
    std::optional<data_version> version_;
};

}  // namespace keepsake::detail
