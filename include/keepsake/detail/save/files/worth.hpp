#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/save/files/unread.hpp>

namespace keepsake::detail {

/// What becomes of a file that is in the way.
enum class worth : std::uint8_t {
    /// It is dropped.
    nothing,
    /// It may be missed, but ordinary play makes such files without end, so only the latest few are set aside.
    spare,
    /// It holds what this build did not take in, so it is set aside for good.
    keep,
};

/// Says what a file is worth, at the moment when it would be dropped. Asking then, and asking the type that is being
/// saved, gives the same answer in any run, whether or not that run has loaded the file.
class file_appraiser {
public:
    /// `game` is what the slot is used with, if that is known. `new_body` is the one that is being saved, if any.
    file_appraiser(const file_judge& saves, const unread_files& unread, std::optional<file_history::usage> game,
                   std::string_view new_body = {})
        : saves_(saves), unread_(unread), game_(std::move(game)), new_body_(new_body) {}

    [[nodiscard]] data_version version() const { return game_ ? game_->version : data_version(); }

    /// `name` is a file of the save `owner`, and `file` the verdict on it.
    [[nodiscard]] worth of(const std::string& name, const std::string& owner, const file_verdict& file) const {
        if (file.is_worthless()) return worth::nothing;
        const unread_as listed = unread_.find(name, file.fingerprint);
        if (!file.fault || listed == unread_as::wanted) return worth::keep;
        if (!game_ || (!game_->is_proven && probe().type == nullptr)) return worth::spare;

        worth found = listed == unread_as::skipped ? worth::keep : worth::nothing;
        // A settings file carries its unknown keys over by itself.
        if (file.version == probe().version && saves_.role() == file_role::slot) {
            const bool is_own =
                saves_.history().knows(file_history::fact::written, file.fingerprint, probe().type, probe().edition);
            if (!is_own && !without_throwing([&] { found = of_content(name, owner, found); })) return worth::spare;
        }
        // The keys may have been skipped only by a menu, which reads with a lesser type than the game saves.
        if (probe().type == nullptr || !game_->is_proven) found = (std::min)(found, worth::spare);
        const bool is_doubted = listed == unread_as::behind || saves_.history().find(file.fingerprint)->turned_down;
        return is_doubted ? (std::max)(found, worth::spare) : found;
    }

private:
    [[nodiscard]] const type_probe& probe() const { return game_->version.probe; }

    /// `by_loads` is what the file's loads have said, which counts only where the type cannot tell.
    [[nodiscard]] worth of_content(const std::string& name, const std::string& owner, worth by_loads) const {
        const result<surplus> extra = surplus_of_file(name);
        if (!extra) return failed_with(extra, errc::damaged) ? worth::nothing : (std::max)(by_loads, worth::spare);
        if (!extra->is_complete && by_loads == worth::keep) return by_loads;
        if (extra->count == 0) return worth::nothing;

        const auto has_it_too = [&](const result<surplus>& other) { return other && other->is_same_as(*extra); };
        const result<surplus> saved = new_body_.empty() ? surplus() : surplus_of(new_body_);
        if (has_it_too(saved) || (name != owner && has_it_too(surplus_of_file(owner))) ||
            has_it_too(surplus_of_file(concat({owner, kept_suffix})))) {
            return worth::nothing;
        }
        // What a struct writes itself cannot be surplus, so the probe is no guide to such a type.
        return saved && saved->count != 0 && probe().edition == 0 ? worth::spare : worth::keep;
    }

    [[nodiscard]] result<surplus> surplus_of_file(const std::string& name) const {
        if (const file_verdict file = saves_.judge(name, game_->version, file_judge::depth::header); !file.fault) {
            return file.fault.error();
        }
        std::uint64_t fingerprint = 0;
        const result<save_file> file = saves_.decode(name, game_->version, {}, fingerprint);
        if (!file) return file.error();
        const std::string_view schema = probe().has_json_in_binary ? "" : schema_of(new_body_);
        return !schema.empty() && file->body.starts_with(schema) ? surplus() : surplus_of(file->body);
    }

    [[nodiscard]] result<surplus> surplus_of(std::string_view body) const {
        if (!is_binary(body)) return probe().surplus_in(body);
        const auto json = binary_to_json(body, {.limits = bin::limits_for_text(saves_.options().limits, body.size())});
        if (!json) return json.error();
        return probe().surplus_in(*json);
    }

    /// The start of a binary body, up to its data. Empty for JSON.
    static std::string_view schema_of(std::string_view bytes) {
        bin::body in(bytes);
        return is_binary(bytes) && in.open() ? bytes.substr(0, in.offset(in.data)) : "";
    }

    const file_judge& saves_;
    const unread_files& unread_;
    std::optional<file_history::usage> game_;
    std::string_view new_body_;
};

}  // namespace keepsake::detail
