#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/save/format/header.hpp>

namespace keepsake {

struct autosave_t {
    explicit autosave_t() = default;
};

/// In place of a slot: a save goes to the oldest of the autosave slots, and a read to the newest.
inline constexpr autosave_t autosave{};

/// A slot's number or name. Any text is a name, and slot 3 is slot "3".
class slot_id {
public:
    template <std::integral Number>
        requires(sizeof(Number) > 1 || std::same_as<Number, std::uint8_t>)
    slot_id(Number number) : name_(std::to_string(number)), kind_(kind::number) {}
    slot_id(std::string name) : name_(std::move(name)) {}
    slot_id(std::string_view name) : name_(name) {}
    slot_id(const char* name) : name_(name) {}
    slot_id(autosave_t /*unused*/) : kind_(kind::rotating) {}

    /// Empty for `autosave`.
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] bool is_number() const noexcept { return kind_ == kind::number; }
    [[nodiscard]] bool is_autosave() const noexcept { return kind_ == kind::rotating; }

private:
    enum class kind : std::uint8_t { name, number, rotating };

    std::string name_;
    kind kind_ = kind::name;
};

enum class slot_state : std::uint8_t { empty, good, damaged, edited, too_new };

/// A row of a slot menu. The header's fields are filled as far as they could be read.
struct slot_info : save_header {
    std::string slot{};
    /// Set if the slot's name is a number.
    std::optional<int> number{};
    slot_state state = slot_state::empty;
    bool backup_available = false;
    /// Why the slot is damaged, edited or too new.
    std::optional<error> problem{};
};

/// How a background save ended.
struct save_event {
    /// For `autosave`, the slot that it went to.
    std::string slot{};
    result<void> status{};
};

/// What a load found, whether or not it succeeded.
struct load_info {
    /// For `autosave`, the newest slot.
    std::string slot{};
    /// The file that was loaded, or that could not be.
    std::string file{};
    save_header header{};
    bool backup_available = false;
    bool recovered = false;
};

template <class T> class [[nodiscard]] load_result : public result<T> {
public:
    load_result(keepsake::result<T> loaded, load_info found)
        : keepsake::result<T>(std::move(loaded)), info_(std::move(found)) {}
    explicit load_result(detail::no_memory_t tag) noexcept : keepsake::result<T>(tag) {}
    /// Runs `fill` on the value's final place, as `result` does, and only then takes `found`.
    template <class Fill>
    load_result(std::in_place_t tag, Fill fill, load_info&& found)
        : keepsake::result<T>(tag, fill), info_(std::move(found)) {}

    /// Whether there is a backup that this store has not tried yet. After a failure, it has been checked as far as
    /// that takes no type.
    [[nodiscard]] bool backup_available() const noexcept { return info_.backup_available; }
    /// Whether the value came from the backup.
    [[nodiscard]] bool recovered() const noexcept { return info_.recovered; }
    /// The loaded file's, with the version that it had before any migration.
    [[nodiscard]] const save_header& header() const& noexcept { return info_.header; }
    [[nodiscard]] save_header header() && { return std::move(info_.header); }
    [[nodiscard]] const load_info& info() const& noexcept { return info_; }
    [[nodiscard]] load_info info() && { return std::move(info_); }

private:
    load_info info_;
};

}  // namespace keepsake
