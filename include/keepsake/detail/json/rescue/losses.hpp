#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/json/text.hpp>

namespace keepsake::detail {

/// The warnings of a rescue, each at the place that `path` has when it is added.
class loss_log {
public:
    explicit loss_log(std::size_t most) : most_(most) {}

    /// A key as JSON spells it, or a name with no quotes, or else an index.
    struct step {
        std::string_view key{};
        std::uint64_t index = 0;
    };
    std::vector<step> path;

    void add(errc code, std::string detail) {
        if (++count_ > most_) return;
        std::string pointer;
        for (const step& at : path) {
            // A key is in the path of every loss below it, so a very long one is shortened.
            const std::string_view key = at.key.substr(0, 1024);
            append_pointer_key(pointer,
                               key.empty() ? std::to_string(at.index) : unquote_json(key).value_or(std::string(key)));
        }
        notes_.push_back({.code = code, .detail = std::move(detail), .path = std::move(pointer)});
    }

    void add_at(step last, errc code, std::string detail) {
        path.push_back(last);
        add(code, std::move(detail));
        path.pop_back();
    }

    [[nodiscard]] std::size_t count() const { return count_; }

    /// Forgets all but the first `count`, when a value that they are about is lost as a whole.
    void rewind(std::size_t count) {
        count_ = count;
        notes_.resize((std::min)(count, notes_.size()));
    }

    [[nodiscard]] result<std::string> attach_to(std::string json) const {
        result<std::string> kept(std::move(json));
        kept.warn(notes_);
        if (count_ > most_)
            kept.warn({.code = errc::more_warnings, .detail = "and " + std::to_string(count_ - most_) + " more"});
        return kept;
    }

private:
    std::size_t most_;
    std::size_t count_ = 0;
    std::vector<warning> notes_;
};

inline error nothing_to_keep() { return {.code = errc::damaged, .detail = "no value is whole and in a certain place"}; }

inline error version_may_be_lost() {
    return {.code = errc::missing_field,
            .detail = "its version may be lost, and a wrong one would run the wrong migrations"};
}

// One pointer to a lost object would fail the whole load. It becomes null, as to leave it out would move the elements
// after it.

/// The objects that pointers can name in compact JSON.
class known_ids {
public:
    /// `may_have_rows` is false if the text cannot be in the unity dialect.
    known_ids(std::string_view json, bool may_have_rows) : may_have_rows_(may_have_rows) {
        for (json_cursor cursor(json); !cursor.at_end();) {
            const std::string_view key = cursor.next();
            has_rows_ = has_rows_ || key == R"("RefIds")";
            if (key == R"("$id")") ids_.insert(number_between(cursor.rest(), ":\"", "\""));
            if (key == R"("rid")") ids_.insert(number_between(cursor.rest(), ":", R"(,"type":{)"));
        }
    }

    /// Whether `text` starts with a `{"$ref":"7"}` or a `{"rid":1007}` that leads nowhere. With no table of rows,
    /// a `rid` below Unity's first, 1000, is taken for a field, and Unity's null, -2, does not load.
    [[nodiscard]] bool is_broken(std::string_view text) const {
        if (const std::string_view id = number_between(text, R"({"$ref":")", "\"}"); !id.empty())
            return !ids_.contains(id);
        const std::string_view row = may_have_rows_ ? number_between(text, R"({"rid":)", "}") : "";
        return row.starts_with('-') ? !has_rows_ : row.size() >= (has_rows_ ? 1U : 4U) && !ids_.contains(row);
    }

private:
    static std::string_view number_between(std::string_view text, std::string_view before, std::string_view after) {
        if (!text.starts_with(before)) return {};
        text.remove_prefix(before.size());
        const std::string_view number = text.substr(0, text.find_first_not_of("-0123456789"));
        return text.substr(number.size()).starts_with(after) ? number : "";
    }

    std::set<std::string_view> ids_;
    bool may_have_rows_;
    bool has_rows_ = false;
};

/// Null for each pointer to a lost object. With `drop_entries`, a map's entry whose key is such a pointer is left out,
/// since two of them would have one key.
inline std::string mend_references(std::string_view json, loss_log& log, bool may_have_rows, bool drop_entries) {
    constexpr std::string_view entry_start = R"({"key":)";
    known_ids ids(json, may_have_rows);
    std::string mended;
    for (json_cursor cursor(json); !cursor.at_end();) {
        const std::string_view rest = cursor.rest();
        // Each component of a scene has ids of its own.
        if (log.path.size() == 4 && log.path[0].key == R"("saveables")" && mended.ends_with(R"("data":)"))
            ids = known_ids(json_cursor(rest).next_value(), may_have_rows);
        if (drop_entries && !log.path.empty() && log.path.back().key.empty() && rest.starts_with(entry_start) &&
            ids.is_broken(rest.substr(entry_start.size()))) {
            log.add(errc::dropped_value, "left out, as what its key pointed to is lost");
            cursor.next_value();
            if (cursor.peek() == ',') cursor.next();
            if (cursor.peek() == ']' && mended.ends_with(',')) mended.pop_back();
            ++log.path.back().index;
        } else if (ids.is_broken(rest)) {
            if (cursor.next_value() != R"({"rid":-2})")
                log.add(errc::broken_reference, "what it pointed to is lost, so it is null");
            mended += "null";
        } else {
            const std::string_view piece = cursor.next();
            mended += piece;
            if (piece == "[" || piece == "{") log.path.emplace_back();
            if (piece == "]" || piece == "}") log.path.pop_back();
            if (piece == ",") ++log.path.back().index;
            if (cursor.peek() == ':') log.path.back().key = piece;
        }
    }
    return mended;
}

inline std::string without_broken_references(std::string json, loss_log& log, bool may_have_rows) {
    // An entry that is left out may hold objects that others point to. The last round leaves none out, so it ends
    // there.
    for (int rounds_left = 8; log.count() != 0 && rounds_left-- != 0;) {
        std::string mended = mend_references(json, log, may_have_rows, rounds_left != 0);
        if (std::exchange(json, mended) == mended) break;
    }
    return json;
}

}  // namespace keepsake::detail
