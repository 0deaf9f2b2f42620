#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include <keepsake/detail/save/files/judge.hpp>

namespace keepsake::detail {

/// What the game does with a file's text.
struct file_use {
    std::function<result<void>(save_file&)> read;
    /// Whether a success of `read` means that the game can use the file.
    bool is_final = true;
    /// This is set if the load goes on after `read` has succeeded.
    load_receipt receipt{};
};

/// One load of the file `name`, which leaves in the history how much of it the game got. `fallbacks` are the files that
/// can stand in for it, best first.
class file_load {
public:
    file_load(const file_judge& saves, const std::string& name, std::span<const std::string> fallbacks,
              const data_version& known, const load_options& how)
        : saves_(saves), name_(name), fallbacks_(fallbacks), known_(known), how_(how) {}

    [[nodiscard]] load_result<void> run(const std::string& slot, const file_use& use) {
        unless_finished thrown([&] { note_unreadable(); });
        load_result<void> loaded = read(slot, use);
        thrown.finished();
        return loaded;
    }

    /// Records that the load could not read the file.
    void note_unreadable() const noexcept {
        ignoring_exceptions([&] { note(load_state::unreadable); });
    }

private:
    using fact = file_history::fact;

    [[nodiscard]] load_result<void> read(const std::string& slot, const file_use& use) {
        saves_.history().note_usage(name_, known_);
        load_info info{.slot = slot, .file = name_};
        result<save_file> file = saves_.decode(name_, known_, how_, fingerprint_);
        if (!file && how_.recover && is_recoverable(file.error().code)) recover(file, info);
        result<void> outcome = file.status();
        if (file) {
            info.header = file->header;
            outcome = about(info.file, hand_over(*file, use));
            outcome.warn(file.warnings());
        } else if (is_transient(file)) {
            note_unreadable();
        }
        if (outcome) {
            info.backup_available = info.recovered || saves_.has_untried(fallbacks_);
        } else if (!lacks_memory(outcome)) {
            const auto good = saves_.first_usable(fallbacks_, known_);
            if (!good) return {good.error(), std::move(info)};
            info.backup_available = *good != nullptr;
            if (!file && !is_transient(file)) note_broken(info.backup_available);
        }
        return {std::move(outcome), std::move(info)};
    }

    /// Records a broken file. The game's last good state is in a backup, which may be unreadable just now.
    void note_broken(bool has_good_backup) const {
        if (has_good_backup) return note(load_state::broken);
        const auto is_out_of_reach = [&](const std::string& name) {
            return is_transient(saves_.files().read(name, 0, 0));
        };
        if (std::ranges::any_of(fallbacks_, is_out_of_reach)) note(load_state::refused);
    }

    static bool is_recoverable(errc code) {
        return code == errc::damaged || code == errc::edited || code == errc::not_found;
    }

    void recover(result<save_file>& file, load_info& info) {
        const auto good = saves_.first_usable(fallbacks_, known_, 0, true);
        if (!good) file = good.error();
        if (!good || *good == nullptr) return;
        const std::string why = file.error().message();
        info.file = **good;
        fallback_used_ = *good;
        fingerprint_ = 0;
        file = saves_.decode(info.file, known_, how_, fingerprint_);
        info.recovered = static_cast<bool>(file);
        if (file) file.warn({.code = errc::recovered, .detail = "loaded in place of " + why, .file = info.file});
    }

    [[nodiscard]] result<void> hand_over(save_file& file, const file_use& use) const {
        file_history& history = saves_.history();
        // The type is asked about a file when that is to be dropped, but it cannot see past a migration.
        const bool type_can_tell = file.header.version == known_.probe.version && known_.revision == 0;
        unless_finished thrown([&] { ignoring_exceptions([&] { history.of(fingerprint_)->failed = true; }); });
        result<void> outcome = or_out_of_memory([&] { return use.read(file); });
        thrown.finished();

        load_state state = state_after(outcome, how_.salvage, [](const warning&) { return true; });
        if (state == load_state::refused) {
            const auto past = history.of(fingerprint_);
            past->failed = true;
            past->why = shortfall_of(outcome);
        } else if (state != load_state::unreadable) {
            history.add(use.is_final ? fact::opens : fact::handed_out, fingerprint_);
            if (use.is_final) history.clear(fingerprint_, &file_history::record::failed);
        }
        const bool is_silent = saves_.options().unknown_keys == key_policy::ignore;
        if (state == load_state::taken && is_silent && file.header.version < known_.probe.version)
            state = load_state::skipped_keys;
        if (state == load_state::taken && !is_silent && !use.receipt && known_.probe.type != nullptr) {
            history.note_usage(name_, known_, true);
            history.add(fact::whole, fingerprint_, known_.probe.type);
        }
        if (state != load_state::taken) history.forget(fact::whole, fingerprint_);
        if (state == load_state::skipped_keys && type_can_tell) return outcome;
        note(state, outcome ? use.receipt : nullptr);
        return outcome;
    }

    static error shortfall_of(const result<void>& refused) {
        if (!refused) return refused.error();
        const auto dropped = std::ranges::find(refused.warnings(), errc::dropped_value, &warning::code);
        return dropped != refused.warnings().end() ? *dropped : refused.warnings().back();
    }

    /// A settings file is read again before each save, and is not saved over unless that succeeds.
    void note(load_state state, const load_receipt& receipt = nullptr) const {
        if (saves_.role() == file_role::settings) return;
        short_load load{.name = fallback_used_ != nullptr ? *fallback_used_ : name_,
                        .group = (std::min)(name_, fallbacks_.empty() ? name_ : *std::ranges::min_element(fallbacks_)),
                        .fingerprint = fingerprint_,
                        .type = known_.probe.type};
        if (state == load_state::taken && !receipt) return saves_.history().add_taken(load);
        load.fallbacks.assign(fallbacks_.begin(), fallbacks_.end());
        load.report = receipt ? receipt : std::make_shared<load_report>();
        if (!receipt) load.report->state = state;
        saves_.history().add_short(std::move(load));
    }

    const file_judge& saves_;
    const std::string& name_;
    /// The fallback that was read in its place, if any.
    const std::string* fallback_used_ = nullptr;
    std::span<const std::string> fallbacks_;
    const data_version& known_;
    const load_options& how_;
    std::uint64_t fingerprint_ = 0;
};

}  // namespace keepsake::detail
