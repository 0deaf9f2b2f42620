#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

/// Says what a file is worth when it is superseded or about to be dropped. Asking the type that is being
/// saved gives the same answer in any run, whether or not that run has loaded the file.
class file_appraiser {
public:
    /// `game` is what the slot is used with. `new_body` is the one that is being saved, if any.
    file_appraiser(const file_judge& saves, const unread_files& unread, file_history::usage game,
                   std::string_view new_body = {})
        : saves_(saves), unread_(unread), game_(std::move(game)), new_body_(new_body) {}

    [[nodiscard]] const data_version& version() const { return game_.version; }

    /// `name` is a file of the save `owner`, and `file` the verdict on it.
    [[nodiscard]] worth of(const std::string& name, const std::string& owner, const file_verdict& file) const {
        if (file.is_worthless()) return worth::nothing;
        const unread_as listed = unread_.find(name, file.fingerprint);
        if (!file.fault || listed >= unread_as::unreadable) return worth::keep;
        if (!game_.is_proven && probe().type == nullptr) return worth::spare;

        const worth by_loads = listed == unread_as::skipped ? worth::keep : worth::nothing;
        worth found = by_loads;
        if (is_known_whole(file.fingerprint)) {
            found = worth::nothing;
        } else if (file.version != probe().version) {
            found = probe().type != nullptr ? worth_if_unmigrated(by_loads) : by_loads;
        } else {
            // A file too large to look into must not stop every save.
            const auto look = [&]() -> result<worth> { return of_content(name, owner, by_loads); };
            found = or_out_of_memory(look).value_or((std::max)(by_loads, worth::spare));
        }
        // A menu reads with a lesser type than the game saves, and a slot may hold each of two types in turn.
        const bool may_be_other_type =
            !game_.is_proven || saves_.history().fits_another_type(file.fingerprint, probe().type);
        if (probe().type == nullptr || may_be_other_type) found = (std::min)(found, worth::spare);
        const bool is_doubted = listed == unread_as::behind || saves_.history().find(file.fingerprint)->turned_down;
        return is_doubted ? (std::max)(found, worth::spare) : found;
    }

    /// Whether the type is already known to have a place for all that the file holds. `note_whole` records that.
    [[nodiscard]] bool is_known_whole(std::uint64_t file) const {
        return probe().type != nullptr && saves_.history().knows(fact::whole, file, probe().type, probe().edition);
    }
    void note_whole(std::uint64_t file) const {
        saves_.history().add(fact::whole, file, probe().type, probe().edition);
    }

private:
    using fact = file_history::fact;

    [[nodiscard]] const type_probe& probe() const { return game_.version.probe; }

    /// Values a file that only a migration could judge. A settings file is loaded before each save, so its backup has
    /// already been read.
    [[nodiscard]] worth worth_if_unmigrated(worth by_loads) const {
        return (std::max)(by_loads, saves_.role() == file_role::slot ? worth::spare : worth::nothing);
    }

    /// `by_loads` is the worth that the file's loads imply. It counts only where the type cannot tell.
    [[nodiscard]] worth of_content(const std::string& name, const std::string& owner, worth by_loads) const {
        const result<surplus> extra = surplus_of_file(name);
        if (!extra) return failed_with(extra, errc::damaged) ? worth::nothing : (std::max)(by_loads, worth::spare);
        worth least = extra->is_complete ? worth::nothing : worth_if_unmigrated(by_loads);
        if (extra->values.empty() && extra->undeclared.empty()) return least;

        const result<surplus> next = new_body_.empty() ? surplus_of_file(owner) : surplus_of(new_body_);
        if (!next || !std::ranges::includes(next->undeclared, extra->undeclared))
            least = (std::max)(least, worth::spare);
        const auto has_it_all = [&](const result<surplus>& other) {
            return other && std::ranges::includes(other->values, extra->values);
        };
        if (extra->values.empty() || ((name != owner || !new_body_.empty()) && has_it_all(next)) ||
            has_it_all(surplus_of_file(concat({owner, kept_suffix})))) {
            return least;
        }
        // A scene and a settings file write unknown data back. What any other type writes cannot be surplus.
        const bool writes_back = probe().edition != 0 || saves_.role() == file_role::settings;
        const bool is_misled = !writes_back && !new_body_.empty() && next && !next->values.empty();
        return is_misled ? worth::spare : worth::keep;
    }

    [[nodiscard]] result<surplus> surplus_of_file(const std::string& name) const {
        if (const file_verdict file = saves_.judge(name, game_.version, file_judge::depth::header); !file.fault) {
            return file.fault.error();
        }
        std::uint64_t fingerprint = 0;
        const result<save_file> file = saves_.decode(name, game_.version, {}, fingerprint);
        if (!file) return file.error();
        const std::string_view schema = probe().has_json_in_binary ? "" : schema_of(new_body_);
        return !schema.empty() && file->body.starts_with(schema) ? surplus() : surplus_of(file->body);
    }

    /// Its lists are sorted, and hold each hash once.
    [[nodiscard]] result<surplus> surplus_of(std::string_view body) const {
        const limits bounds = bin::limits_for_text(saves_.options().limits, body.size());
        const auto json = is_binary(body) ? binary_to_json(body, {.limits = bounds}) : std::string();
        if (!json) return json.error();
        surplus found = probe().surplus_in(is_binary(body) ? *json : body);
        for (std::vector<std::uint64_t>* hashes : {&found.values, &found.undeclared}) {
            std::ranges::sort(*hashes);
            hashes->erase(std::unique(hashes->begin(), hashes->end()), hashes->end());
        }
        return found;
    }

    /// The start of a binary body, up to its data. Empty for JSON.
    static std::string_view schema_of(std::string_view bytes) {
        bin::body in(bytes);
        return is_binary(bytes) && in.open() ? bytes.substr(0, in.offset(in.data)) : "";
    }

    const file_judge& saves_;
    const unread_files& unread_;
    file_history::usage game_;
    std::string_view new_body_;
};

}  // namespace keepsake::detail
