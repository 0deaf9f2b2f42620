#pragma once

// Finds the place again in binary data, after a gap that has taken a count, a length or a tag.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary/byte_range.hpp>
#include <keepsake/detail/binary/walker.hpp>
#include <keepsake/detail/json/rescue/ends.hpp>

namespace keepsake::detail::bin {

/// A value that is under way. A map's keys and values count as a part each.
struct open_parts {
    const node* type;
    std::uint64_t count;
    std::uint64_t next = 0;
};

/// An item of a list or a map, and where it starts.
struct item_start {
    std::uint64_t index;
    std::size_t offset;
};

/// If the items that are left of a list or a map cannot fit in the gap, one of them starts soon after it, and what
/// follows the last must end exactly where the data ends. So each byte is tried as that start. If all the readings that
/// fit agree from some item on, the count gives that item's index.
class resync {
public:
    resync(const body& in, std::size_t max_depth)
        : in_(in), max_depth_(max_depth), steps_left_(std::uint64_t{16} * in.bytes.size() + (1U << 20U)) {}

    /// `open` goes from the root to the list or map. `lost` starts with the gap, which is in the item before `next` or
    /// right after it. No item so far is longer than `longest`.
    std::optional<item_start> find(std::span<const open_parts> open, std::span<const byte_range> lost,
                                   std::uint64_t next, std::uint64_t count, std::size_t longest) {
        const node& type = *open.back().type;
        if (lost.empty() || steps_left_ == 0) return {};
        if (count - next <= (lost[0].end - lost[0].begin) / least_item(type) + 1) return {};
        open_ = open.first(open.size() - 1);
        lost_ = lost;
        const std::size_t stop = lost.size() > 1 ? lost[1].begin : in_.bytes.size();
        const std::size_t window_end = (std::min)(stop, lost[0].end + 2 * longest + 64);
        if (window_end - lost[0].end > widest_window) return {};

        std::set<std::size_t> starts;
        for (std::size_t at = lost[0].end; at <= window_end; ++at) starts.insert(at);
        std::vector<byte_range> items;
        std::optional<std::size_t> end;
        while (!starts.empty()) {
            const std::size_t start = starts.extract(starts.begin()).value();
            if (ends_the_data(start)) {
                if (end) return {};
                end = start;
            }
            at_ = start;
            if (skip_parts({&type, type.count()}, open.size()) && at_ <= stop) {
                items.push_back({start, at_});
                starts.insert(at_);
            }
            if (steps_left_ == 0) return {};
        }
        if (!end) return {};
        const auto [left, offset] = first_agreed(items, window_end, *end);
        return left <= count - next ? std::optional(item_start{count - left, offset}) : std::nullopt;
    }

private:
    static constexpr std::size_t widest_window = std::size_t{1} << 20U;

    [[nodiscard]] std::size_t least_item(const node& type) const {
        std::size_t least = 0;
        for (std::size_t i = 0; i != type.count(); ++i) {
            const node& part = in_.part(type, i);
            std::size_t fields = 0;
            for (std::size_t j = 0; part.kind == form::record && j != part.count(); ++j)
                fields += std::clamp<std::size_t>(in_.part(part, j).size, 1, 4096);
            least += (std::max<std::size_t>)(fields, 1);
        }
        return least;
    }

    /// How many items are left at the first place from `from` on that each way to `end` goes through, and that place.
    static std::pair<std::uint64_t, std::size_t> first_agreed(std::span<const byte_range> items, std::size_t from,
                                                              std::size_t end) {
        std::map<std::size_t, std::uint64_t> left{{end, 0}};
        for (auto item = items.rbegin(); item != items.rend(); ++item) {
            if (const auto after = left.find(item->end); after != left.end()) left[item->begin] = after->second + 1;
        }
        for (const byte_range item : items) {
            if (!left.contains(item.end)) continue;
            if (item.begin >= from) return {left[item.begin], item.begin};
            from = (std::max)(from, item.end);
        }
        return {0, end};
    }

    bool ends_the_data(std::size_t start) {
        at_ = start;
        for (std::size_t depth = open_.size(); depth != 0; --depth) {
            if (!skip_parts(open_[depth - 1], depth)) return false;
        }
        return at_ == in_.bytes.size();
    }

    // Unlike the walker, these count their steps, as most readings are wrong and some go a long way.

    bool skip_bytes(std::uint64_t count, std::size_t size = 1) {
        if (count > (in_.bytes.size() - at_) / size) return false;
        at_ += static_cast<std::size_t>(count) * size;
        return true;
    }

    bool take(std::uint64_t& count) {
        const char* const next = take_count(in_.bytes.data() + at_, in_.end, count);
        const auto gap = std::ranges::upper_bound(lost_, at_, {}, &byte_range::end);
        if (next == nullptr || (gap != lost_.end() && gap->begin < in_.offset(next))) return false;
        at_ = in_.offset(next);
        return true;
    }

    bool skip_parts(open_parts value, std::size_t depth) {
        const node& type = *value.type;
        if ((type.kind == form::list || type.kind == form::array) && in_.part(type, 0).size != 0)
            return skip_bytes(value.count - value.next, in_.part(type, 0).size);
        if (value.count - value.next > in_.bytes.size() - at_) return false;
        for (std::uint64_t i = value.next; i != value.count; ++i) {
            if (!skip(in_.part(type, static_cast<std::size_t>(i % type.count())), depth)) return false;
        }
        std::uint64_t kept_keys = 0;
        return !type.keeps_keys() || (take(kept_keys) && skip_bytes(kept_keys));
    }

    bool skip(const node& type, std::size_t depth) {
        if (steps_left_ == 0 || depth > max_depth_) return false;
        --steps_left_;
        if (type.size != 0) return skip_bytes(type.size);
        if (type.kind == form::array || type.kind == form::record || type.kind == form::tuple) {
            const std::uint64_t count = type.kind == form::array ? type.detail : type.count();
            std::uint64_t id = 0;
            return (!type.has_id() || (take(id) && id - 1 < in_.most_id)) && (count != 0 || skip_bytes(1)) &&
                   skip_parts({&type, count}, depth + 1);
        }
        std::uint64_t count = 0;
        if (!take(count)) return false;
        switch (type.kind) {
            case form::optional: return count == 0 || (count == 1 && skip(in_.part(type, 0), depth));
            case form::pointer:
                if (count != holds_object) return count <= in_.most_id + holds_object;
                return type.count() != 0 && skip(in_.part(type, 0), depth);
            case form::variant:
                return count < type.count() && skip_alternative(type, static_cast<std::size_t>(count), depth);
            case form::list:
            case form::map: return count <= in_.bytes.size() && skip_parts({&type, count * type.count()}, depth + 1);
            default: return skip_bytes(count);
        }
    }

    bool skip_alternative(const node& variant, std::size_t index, std::size_t depth) {
        const node& content = in_.part(variant, index);
        const bool has_own_tag = variant.names[index].text.empty() && content.kind == form::record;
        return (!has_own_tag || skip({form::string}, depth)) && skip(content, depth + 1);
    }

    const body& in_;
    std::size_t max_depth_;
    /// All searches share this budget.
    std::uint64_t steps_left_;
    std::span<const open_parts> open_;
    std::span<const byte_range> lost_;
    std::size_t at_ = 0;
};

// In a schema, a record's version is an int32 like any other, under a name that the game chooses. Its values tell it
// from data: a version is 1 or more, and the same in every record of its type.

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
