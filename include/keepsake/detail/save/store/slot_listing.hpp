#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/files/keeper.hpp>
#include <keepsake/detail/save/store/slot_names.hpp>
#include <keepsake/save/slots.hpp>

namespace keepsake::detail {

/// The save that `file` is the backup of, or was set aside beside. Any other file is its own.
inline std::string owning_save(std::string_view file) {
    if (const auto aside = aside_name::parse(file)) return std::string(aside->owner);
    return std::string(file.substr(0, file.size() - (file.ends_with(backup_suffix) ? backup_suffix.size() : 0)));
}

/// Whether `file` is named much like a save, and is none that the store keeps beside one.
inline bool is_stray(const slot_names& names, const std::string& file) {
    return owning_save(file) == file && !file.ends_with(temporary_suffix) && names.resembles(file);
}

inline std::optional<int> slot_number(const std::string& slot) {
    const auto number = integer_of<int>(slot);
    return number && *number >= 0 && std::to_string(*number) == slot ? number : std::nullopt;
}

inline bool is_autosave_name(const std::string& slot) {
    constexpr std::string_view start = "autosave-";
    return slot.starts_with(start) && slot_number(slot.substr(start.size())) > 0;
}

/// Makes the row that a list shows for a slot, from what was found in its file.
inline slot_info slot_row(const std::string& slot, examination found) {
    slot_info row{std::move(found.line.header), slot, slot_number(slot)};
    if (found.is(errc::not_found)) return row;
    row.state = found.fault ? slot_state::good : slot_state::damaged;
    if (found.is(errc::edited)) row.state = slot_state::edited;
    if (found.is(errc::too_new)) row.state = slot_state::too_new;
    if (!found.fault) row.problem = found.fault.error();
    return row;
}

/// A folder's files under the names that a store gave them, even where the storage lower-cases names, as Steam's does.
///
/// The pattern says how most names are spelled. Only a plain store has capitals in a slot's part of a name, so on such
/// a storage it keeps the spellings in a file, one to a line.
class slot_listing {
public:
    slot_listing(const file_keeper& saves, const slot_names& names) : saves_(saves), names_(names) {}

    [[nodiscard]] result<std::vector<std::string>> list() const {
        auto found = look();
        if (!found) return found.error();
        return std::move(found->files);
    }

    /// Plain files keep their slots' letters, so on some systems two names would be one file. This fails if `name` is
    /// another slot's file, and otherwise reserves it for this one. To be used inside `storage::exclusively`.
    [[nodiscard]] result<void> claim(const std::string& name) const {
        return saves_.options().plain ? check_spelling(name, true) : result<void>();
    }

    /// Fails if `name`, which is to be removed, is another slot's file. It lists the folder only if another name may
    /// lead to that file.
    [[nodiscard]] result<void> check_is_own(const std::string& name) const {
        if (!has_spellings(name)) return {};
        std::string other = name;
        for (char& c : other) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : ascii_lower(c);
        return saves_.exists(other) ? check_spelling(name, false) : result<void>();
    }

    /// Forgets the spelling of a removed slot. One that stays does no harm, and goes when the next is added.
    void release(const std::string& name) const {
        ignoring_exceptions([&] {
            if (keeps_case_ || !has_spellings(name)) return;
            auto known = read_spellings();
            if (known && known->erase(lowered(name)) != 0 && write_spellings(*known)) {
                static_cast<void>(saves_.files().sync());
            }
        });
    }

private:
    /// The name has a capital, so that listing it shows whether the storage keeps letter case.
    static constexpr std::string_view spellings_file = "keepsake.Names";

    /// Slots' files, by their names in lower case.
    using spellings = std::map<std::string, std::string>;

    struct listing {
        std::vector<std::string> files;
        /// This has the spellings of only those slots that have a file.
        spellings known;
    };

    /// Whether another slot's name may differ from that of this file's slot only in case. Only the store names
    /// autosaves, and always in lower case.
    [[nodiscard]] bool has_spellings(const std::string& file) const {
        if (!saves_.options().plain) return false;
        const std::string slot = names_.slot_of(file).value_or("");
        if (is_autosave_name(slot)) return false;
        return std::ranges::any_of(lowered(slot), [](char c) { return !is_ascii(c) || (c >= 'a' && c <= 'z'); });
    }

    [[nodiscard]] result<listing> look() const {
        auto listed = saves_.files().list();
        if (!listed) return listed.error();
        std::ranges::sort(*listed);
        const auto is_listed = [&](const std::string& name) { return std::ranges::binary_search(*listed, name); };
        const auto known = is_listed(lowered(spellings_file)) ? read_spellings() : spellings();
        if (!known) return known.error();

        listing found{*listed, {}};
        bool ignores_case = false;
        for (std::string& file : found.files) {
            const std::string owner = owning_save(file);
            std::string spelled = names_.in_case_of_pattern(owner);
            if (const auto entry = known->find(lowered(spelled)); entry != known->end()) {
                found.known.insert(*entry);
                spelled = entry->second;
            }
            spelled.append(file, owner.size());
            if (spelled == file || is_listed(spelled)) continue;
            if (!ignores_case || !equal_ignoring_case(spelled, file)) {
                // A storage that tells the two names apart has no such file.
                const auto same = saves_.files().read(spelled, 0, 0);
                if (is_transient(same)) return same.error();
                if (!same) continue;
                ignores_case = true;
            }
            file = std::move(spelled);
        }
        return found;
    }

    [[nodiscard]] result<void> check_spelling(const std::string& name, bool is_to_be_written) const {
        auto found = look();
        if (!found) return found.error();
        const auto is_alike = [&](const std::string& other) { return equal_ignoring_case(other, name); };
        const bool clashes = std::ranges::count(found->files, name) == 0 &&
                             (std::ranges::any_of(found->files, is_alike) || saves_.files().read(name, 0, 0));
        if (!keeps_case_ && has_spellings(name) && (clashes || is_to_be_written)) {
            // A file whose spelling is not known, as another program left it, belongs to the first slot that asks.
            std::string& spelling = found->known[lowered(name)];
            if (spelling != name && (spelling.empty() || !clashes)) {
                spelling = name;
                if (result<void> kept = keep_if_needed(found->known); !kept || !keeps_case_) return kept;
            }
        }
        if (!clashes) return {};
        return error{.code = errc::already_exists, .detail = "another file's name differs only in case", .file = name};
    }

    /// Writes the spellings, and removes them again if that shows that the storage has no need of them.
    [[nodiscard]] result<void> keep_if_needed(const spellings& known) const {
        if (result<void> written = write_spellings(known); !written) return written;
        const auto files = saves_.files().list();
        if (!files) return files.error();
        keeps_case_ = std::ranges::count(*files, spellings_file) != 0;
        if (keeps_case_) static_cast<void>(saves_.changes().remove(spellings_file));
        return {};
    }

    [[nodiscard]] result<spellings> read_spellings() const {
        const auto file = saves_.read(std::string(spellings_file));
        if (is_transient(file)) return file.error();
        spellings known;
        for (std::string_view rest = file ? std::string_view(file->bytes) : ""; !rest.empty();) {
            const std::string_view line = take_until(rest, "\r\n");
            known.emplace(lowered(line), line);
        }
        return known;
    }

    [[nodiscard]] result<void> write_spellings(const spellings& known) const {
        if (known.empty()) return saves_.changes().remove(spellings_file);
        std::string text;
        for (const auto& entry : known) text.append(entry.second) += '\n';
        return saves_.changes().replace(std::string(spellings_file), std::array<std::string_view, 1>{text}, "");
    }

    const file_keeper& saves_;
    const slot_names& names_;
    /// Whether the storage says so, or has been seen to. Only changes use it, and they take turns.
    mutable bool keeps_case_ = saves_.files().keeps_case();
};

}  // namespace keepsake::detail
