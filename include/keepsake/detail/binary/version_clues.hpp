#pragma once

// In a schema, a record's version is an int32 like any other, under a name that the game chooses. Its values tell it
// from data: a version is 1 or more, and the same in every record of its type.

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/binary/walker.hpp>
#include <keepsake/detail/json/rescue/ends.hpp>

namespace keepsake::detail::bin {

class version_clues {
public:
    explicit version_clues(const body& in) : in_(in) {}

    /// Notes the JSON of a field that is whole.
    void note(const node& record, std::size_t field, std::string_view json) {
        if (is_complete || in_.part(record, field).kind != form::i32) return;
        clue& known = clues_[{&record, field}];
        if (known.count++ == 0) known.json = json;
        known.is_data = known.is_data || known.json != json || json[0] == '-' || json[0] == '0';
    }

    /// A version stands ahead of the fields that it is the version of.
    [[nodiscard]] bool may_be_version(const node& record, std::size_t field) const {
        const bool has_data_after = field == 0 || field + 1 != record.count();
        return in_.part(record, field).kind == form::i32 && !clue_of(record, field).is_data &&
               (has_data_after || is_named_as_version(record, field));
    }

    /// Whether it also has the name or the place of one. Only a base that is listed after other fields has it later.
    [[nodiscard]] bool is_likely_version(const node& record, std::size_t field) const {
        return may_be_version(record, field) &&
               (is_named_as_version(record, field) ||
                (field < most_versions && (field == 0 || is_likely_version(record, field - 1))));
    }

    /// An object to hold the place of a lost record: empty but for its versions. No text if one is not known.
    [[nodiscard]] std::string placeholder(const node& record) const {
        std::string json;
        for (std::size_t field = 0; field != record.count(); ++field) {
            if (!is_likely_version(record, field)) continue;
            const clue known = clue_of(record, field);
            if (known.count < (is_named_as_version(record, field) ? 1U : 2U)) return {};
            json += concat({json.empty() ? "\"" : ",\"", record.names[field].text, "\":", known.json});
        }
        return concat({"{", json, "}"});
    }

    /// Every record has been noted.
    bool is_complete = false;

private:
    struct clue {
        std::string json{};
        std::size_t count = 0;
        bool is_data = false;
    };

    static bool is_named_as_version(const node& record, std::size_t field) {
        return record.names[field].text.starts_with('$');
    }

    /// Types that are defined alike share a record, so one such name may have several values.
    [[nodiscard]] clue clue_of(const node& record, std::size_t field) const {
        const auto found = clues_.find({&record, field});
        if (found == clues_.end() || (found->second.is_data && is_named_as_version(record, field))) return {};
        return found->second;
    }

    const body& in_;
    std::map<std::pair<const node*, std::size_t>, clue> clues_;
};

}  // namespace keepsake::detail::bin
