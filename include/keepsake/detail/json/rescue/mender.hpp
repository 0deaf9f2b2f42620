#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/json/rescue/ends.hpp>
#include <keepsake/detail/json/rescue/losses.hpp>
#include <keepsake/detail/json/writer/indent.hpp>

namespace keepsake::detail {

/// What a text is: all of a save, whose version the caller may know, or one value of a binary save.
enum class rescued_text : std::uint8_t { root, root_of_known_version, part };

/// Makes one document of what stands before the damage and what stands after it. It runs once.
class json_mender {
public:
    json_mender(loss_log& log, std::size_t max_depth, bool join, rescued_text kind)
        : log_(log), max_depth_(max_depth), join_(join), kind_(kind) {}

    result<std::string> run(std::string_view text, bool cut_short) {
        const json_head head(text, max_depth_);
        if (head.too_deep) return depth_error(max_depth_);
        if (!head.root.empty()) {
            constexpr std::string_view padding(" \t\r\n\x1A\xFF\0", 7);
            if (text.find_first_not_of(padding, head.root_end) != std::string_view::npos) {
                log_.add(errc::dropped_value,
                         "the " + std::to_string(text.size() - head.root_end) + " bytes after its end are left out");
            }
            return compacted(head.root);
        }
        const std::size_t gap = cut_short ? std::string_view::npos : text.find_last_of(gap_bytes);
        const json_tail tail(gap == std::string_view::npos ? "" : text.substr(gap + 1), max_depth_,
                             head.has_comments());
        open_ = head.open;
        if (open_.empty() && !tail.root.empty()) return compacted(tail.root);
        if (open_.empty() && !tail.levels.empty()) open_.push_back({tail.levels[0].closer == '}' ? "{" : "["});
        after_.resize(open_.size());
        place(tail.levels);
        if (kind_ == rescued_text::root && !open_.empty() && !after_[0].empty() && ends_in_preamble(0))
            return version_may_be_lost();
        choose_depth();
        if (depth_ == 0) return nothing_to_keep();
        note_losses();
        note_unplaced(tail.levels);
        return compacted(closed());
    }

private:
    static std::string compacted(std::string_view json) {
        std::string compact;
        compact_into(compact, json);
        return compact;
    }

    /// Only a member of the root, or an object of a scene, has a certain place. Elsewhere the gap may hide the end of
    /// one list or object and the start of another, and in a list it hides how many elements went before.
    void place(std::span<const json_tail::level> levels) {
        for (std::size_t i = 0; i != (std::min)(levels.size(), open_.size()); ++i) {
            const open_value& at = open_[i];
            if (levels[i].closer != at.closer()) return;
            if (i == 1 && open_[0].key == R"("saveables")" && at.is_object())
                is_scene_ = holds_scene_objects(levels[i].closed());
            if (!join_ && !is_certain(i)) return;
            if (!at.is_object() && !are_alike(i, levels[i].closed())) return;
            if (i != 0 && (is_parallel(i - 1) || (at.is_object() && share_a_key(at, levels[i].closed())))) return;
            if ((i == 0 ? kind_ == rescued_text::part : !is_scene_ || i != 1) && ends_in_preamble(i)) return;
            after_[i] = levels[i].items;
            if (!at.is_object()) return;
        }
    }

    [[nodiscard]] bool is_certain(std::size_t i) const { return i == 0 ? open_[0].is_object() : i == 1 && is_scene_; }

    /// No other member of a scene's root holds objects of components.
    static bool holds_scene_objects(std::string_view object) {
        json_items entry(object);
        if (!entry.next() || !entry.value.starts_with('{')) return false;
        json_items component(entry.value);
        return component.next() && component.value.starts_with('{') &&
               !value_under(component.value, R"("data")").empty();
    }

    /// Whether a value is a list, a single token or an object, and that object's first key. Empty if it tells nothing.
    static std::string kind_of(std::string_view value) {
        if (value[0] != '{') return value == "null" ? "" : value[0] == '[' ? "[" : "0";
        for (json_items member(value); member.next();) {
            if (member.key != "$id" && member.key != "$ref") return "{" + member.key;
        }
        return {};
    }

    /// Whether the list `after` may be the rest of an open one: each has an element of one kind, or one shows no kind.
    [[nodiscard]] bool are_alike(std::size_t i, std::string_view after) const {
        std::set<std::string> kinds;
        for (json_items element(open_[i].text); element.next();) kinds.insert(kind_of(element.value));
        if (i + 1 != open_.size()) kinds.insert(kind_of(open_[i + 1].text));
        kinds.erase("");
        bool differs = false;
        for (json_items element(after); !kinds.empty() && element.next();) {
            const std::string kind = kind_of(element.value);
            if (kinds.contains(kind)) return true;
            differs = differs || !kind.empty();
        }
        return !differs;
    }

    static bool share_a_key(const open_value& before, std::string_view after) {
        std::set<std::string> keys;
        if (!before.key.empty()) keys.insert(unquote_json(before.key).value_or(""));
        for (json_items member(before.text); member.next();) keys.insert(member.key);
        for (json_items member(after); member.next();) {
            if (keys.contains(member.key)) return true;
        }
        return false;
    }

    void choose_depth() {
        depth_ = open_.size();
        for (std::size_t i = open_.size(); i-- != 0;) {
            if (length(i) == 0 && after_[i].empty()) {
                depth_ = i;
            } else if (cannot_load(i)) {
                depth_ = i;
                gave_up_a_part_ = true;
            }
        }
    }

    /// How many items of an open value are kept before the gap, in whole or in part.
    [[nodiscard]] std::size_t length(std::size_t i) const { return open_[i].count + (depth_ > i + 1 ? 1 : 0); }

    [[nodiscard]] bool starts_with_key(std::size_t i, std::string_view key) const {
        const open_value& at = open_[i];
        return at.count <= 1 && equal_ignoring_case(at.count == 0 ? at.key : at.last_key, key);
    }

    /// Whether it may be a map as `{"keys":[...],"values":[...]}`.
    [[nodiscard]] bool is_parallel(std::size_t i) const {
        const open_value& at = open_[i];
        return starts_with_key(i, R"("keys")") &&
               (at.count == 0 || (at.text.ends_with(']') && (at.key.empty() || at.key == R"("values")")));
    }

    /// Whether it is a row of Unity's table, or a scene's component. Each holds its object under `data`.
    [[nodiscard]] bool is_row(std::size_t i) const {
        return (i >= 2 && open_[i - 2].key == R"("RefIds")") || (i == 3 && open_[0].key == R"("saveables")");
    }

    [[nodiscard]] bool ends_in_preamble(std::size_t i) const {
        // The only key of the object around it may be its tag.
        const bool is_wrapped =
            i > (kind_ == rescued_text::part ? 0 : 1) && open_[i - 1].is_object() && open_[i - 1].count == 0;
        return open_[i].is_object() && may_end_in_preamble(open_[i], is_wrapped || (i != 0 && is_row(i - 1)),
                                                           i == 0 && kind_ != rescued_text::part);
    }

    /// No load takes a part of a list whose length is fixed, a map's key without its value, a row without its data, or
    /// a part of a preamble.
    [[nodiscard]] bool cannot_load(std::size_t i) const {
        const open_value& at = open_[i];
        if (!after_[i].empty()) return false;
        if (i == 0) return ends_in_preamble(0) && (kind_ == rescued_text::part || at.last_key.starts_with("\"$"));
        if (!at.is_object()) return length(i) < usual_length(i);
        const std::string_view last_key = length(i) == at.count ? at.last_key : at.key;
        // Newtonsoft wraps a list in an object, to give it an id.
        if (at.key.starts_with(R"("$value)") && last_key != at.key) return true;
        if (is_row(i)) return last_key != R"("data")";
        if (open_[i - 1].key == R"("references")" && last_key == R"("version")" && at.count == 1) return true;
        if (ends_in_preamble(i) && !has_plain_siblings(open_[i - 1], at)) return true;
        return length(i) == 1 && (is_parallel(i) || is_entry(i));
    }

    /// Whether it may be one of a map's list of entries, whose two names the game may choose.
    [[nodiscard]] bool is_entry(std::size_t i) const {
        constexpr std::size_t longest_key = 256;
        if (open_[i - 1].is_object()) return false;
        if (starts_with_key(i, R"("key")") || starts_with_key(i, R"("entity")")) return true;
        json_items earlier(open_[i - 1].text);
        const std::string_view kept(open_[i].text.data(), &open_[depth_ - 1].text.back());
        return kept.size() < longest_key &&
               (!earlier.next() || (earlier.value.starts_with('{') && items_in(earlier.value) == 2));
    }

    static std::size_t items_in(std::string_view value) {
        std::size_t count = 0;
        for (json_items item(value); item.next();) ++count;
        return count;
    }

    /// The length that this list has in every earlier element of the list around it, of which there are two at least.
    /// Otherwise 0.
    [[nodiscard]] std::size_t usual_length(std::size_t i) const {
        std::size_t around = i - 1;
        while (around != 0 && open_[around].is_object()) --around;
        if (open_[around].is_object() || open_[around].count < 2) return 0;
        std::size_t usual = 0;
        for (json_items earlier(open_[around].text); earlier.next();) {
            std::string_view twin = earlier.value;
            for (std::size_t step = around + 1; step != i; ++step) twin = value_under(twin, open_[step].key);
            const std::size_t count = items_in(twin);
            if (count == 0 || (usual != 0 && count != usual)) return 0;
            usual = count;
        }
        return usual;
    }

    /// The keys whose values are lost, if the gap is in the values of a map of two lists.
    [[nodiscard]] std::string_view spare_keys(std::size_t i) const {
        if (!is_parallel(i) || length(i) != 2 || open_[i + 1].is_object()) return {};
        json_items keys(open_[i].text);
        keys.next();
        json_items key(keys.value);
        for (std::size_t left = length(i + 1); left != 0; --left) {
            if (!key.next()) return {};
        }
        if (key.value.empty()) return {};
        const std::string_view rest(key.value.data() + key.value.size(), &keys.value.back());
        return json_cursor(rest).at_end() ? std::string_view() : rest;
    }

    [[nodiscard]] std::string closed() const {
        std::string json;
        const char* from = open_[0].text.data();
        for (std::size_t i = 0; i != depth_; ++i) {
            if (const std::string_view spare = spare_keys(i); !spare.empty()) {
                json.append(from, spare.data());
                from = spare.data() + spare.size();
            }
        }
        const std::string_view last = open_[depth_ - 1].text;
        json.append(from, last.data() + last.size());
        for (std::size_t i = depth_; i-- != 0;) {
            if (length(i) != 0 && !after_[i].empty()) json += ',';
            json.append(after_[i]) += open_[i].closer();
        }
        return json;
    }

    void note_losses() {
        const std::size_t outer_steps = log_.path.size();
        for (std::size_t i = 0; i != depth_; ++i) {
            const open_value& at = open_[i];
            log_.add(errc::dropped_value, at.is_object() ? lost_members(i) : lost_elements(i));
            if (!spare_keys(i).empty()) log_.add_at({"keys"}, errc::dropped_value, "those with no value are left out");
            if (!after_[i].empty() && !at.is_object()) {
                log_.add(errc::lossy_value,
                         "the elements from index " + std::to_string(length(i)) +
                             " on stood after the gap, at other indexes and perhaps in another list");
            } else if (!after_[i].empty() && !is_certain(i)) {
                log_.add(errc::lossy_value, "the members from " + first_key(after_[i]) +
                                                " on stood after the gap, perhaps in another object");
            }
            log_.path.push_back({at.key, at.count});
        }
        if (gave_up_a_part_) {
            log_.add(errc::dropped_value, "left out, as it has lost its end and would not load without it");
        } else if (!open_[depth_ - 1].key.empty()) {
            log_.add(errc::dropped_value, "lost");
        }
        log_.path.resize(outer_steps);
    }

    static std::string first_key(std::string_view members) { return excerpt(json_cursor(members).next()); }

    [[nodiscard]] std::string lost_members(std::size_t i) const {
        const std::string_view last = open_[i].key.empty() ? open_[i].last_key : open_[i].key;
        std::string text = "any members";
        if (!last.empty()) text += " after " + excerpt(last) + (after_[i].empty() ? "" : " and");
        if (!after_[i].empty()) text += " before " + first_key(after_[i]);
        return text + " are lost";
    }

    [[nodiscard]] std::string lost_elements(std::size_t i) const {
        return "any elements from index " + std::to_string(length(i)) +
               (after_[i].empty() ? " on are lost" : " to the end of the gap are lost");
    }

    void note_unplaced(std::span<const json_tail::level> levels) {
        std::size_t bytes = 0;
        for (std::size_t i = 0; i != levels.size(); ++i) {
            if (i >= depth_ || after_[i].empty()) bytes += levels[i].items.size();
        }
        if (bytes == 0) return;
        log_.add(errc::unclaimed_data,
                 std::to_string(bytes) + " bytes after the gap are left out, as their place is not certain");
    }

    loss_log& log_;
    std::size_t max_depth_;
    bool join_;
    rescued_text kind_;
    std::vector<open_value> open_;
    /// For each of `open_`, its items after the gap.
    std::vector<std::string_view> after_;
    /// How many of `open_` are kept.
    std::size_t depth_ = 0;
    bool gave_up_a_part_ = false;
    bool is_scene_ = false;
};

}  // namespace keepsake::detail
