#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <keepsake/binary/rescue.hpp>
#include <keepsake/detail/binary/resync.hpp>
#include <keepsake/detail/json/rescue/mender.hpp>

namespace keepsake {
namespace detail::bin {

/// Turns data into JSON, without each value that has a lost byte. It goes on past such a value if it knows its size.
/// Once a count, a length or a tag is lost it is out of sync: it cannot tell where the next value starts, until
/// `resync` finds a later item of a list or a map that it is in.
///
/// Each function that reads a value returns whether it kept anything. It runs once.
class rescuer {
public:
    rescuer(const body& in, std::span<const byte_range> lost, const rescue_options& options, version_clues& clues)
        : in_(in), lost_(lost), options_(options), clues_(clues) {}

    result<std::string> run() {
        w_.start();
        const std::size_t size = in_.bytes.size();
        const bool kept = value(*in_.root, 0, options_.cut_short ? unknown : size);
        if (!out_of_sync_ && at_ != size && !is_lost(at_, at_ + 1)) reject("more bytes follow the data");
        if (fault_ && fault_->code != errc::damaged) return *fault_;
        if (!kept) return fault_.value_or(nothing_to_keep());
        result<std::string> json =
            log_.attach_to(without_broken_references(std::move(out_), log_, in_.root->kind == form::json));
        if (fault_) json.warn(*fault_);
        return json;
    }

private:
    static constexpr std::size_t unknown = std::string_view::npos;

    /// The position never goes back, so neither need `lost_`.
    bool is_lost(std::size_t begin, std::size_t end) {
        while (!lost_.empty() && lost_.front().end <= begin) lost_ = lost_.subspan(1);
        return begin != end && (end > in_.bytes.size() || (!lost_.empty() && lost_.front().begin < end));
    }

    struct checkpoint {
        std::size_t text, notes;
    };
    [[nodiscard]] checkpoint now() const { return {out_.size(), log_.count()}; }

    /// What is taken back still counts against the limit, which so bounds the time too.
    void undo(checkpoint to) {
        undone_ += out_.size() - to.text;
        out_.resize(to.text);
        log_.rewind(to.notes);
    }

    [[nodiscard]] const char* here() const { return in_.bytes.data() + at_; }
    bool lose_sync() { return out_of_sync_ = true, false; }
    bool stop(diagnostic why) { return fault_ = std::move(why), lose_sync(); }
    bool reject(std::string_view what) { return stop(fault_at(at_, errc::damaged, what)); }

    /// Steps over `size` bytes, or to the end if there are fewer. True if none of them is lost.
    bool take_bytes(std::uint64_t size) {
        if (size <= in_.bytes.size() - at_) {
            const std::size_t start = std::exchange(at_, at_ + static_cast<std::size_t>(size));
            return !is_lost(start, at_);
        }
        if (!options_.cut_short) return reject("a value goes past the end");
        at_ = in_.bytes.size();
        return lose_sync();
    }

    bool take(std::uint64_t& count, std::uint64_t most = ~std::uint64_t{}) {
        const char* const next = take_count(here(), in_.end, count);
        if (at_ == in_.bytes.size()) return take_bytes(1);
        if (is_lost(at_, next != nullptr ? in_.offset(next) : at_ + longest_count)) return lose_sync();
        if (next == nullptr || count > most) return reject("a count or a tag is not valid");
        at_ = in_.offset(next);
        return true;
    }

    /// `end` is where the value ends, if that is known without going through it.
    bool value(const node& type, std::size_t depth, std::size_t end = unknown) {
        if (out_of_sync_ && (type.kind != form::record || end == unknown || fault_)) return false;
        if (out_.size() + undone_ > options_.limits.max_size) return stop(size_error(options_.limits.max_size));
        if (out_.size() + undone_ > most_text(in_.bytes.size(), options_.limits)) return stop(too_wordy());
        const checkpoint before = now();
        const std::size_t outer = open_.size();
        const bool kept = try_value(type, depth, end);
        open_.resize(outer);
        if (!kept) undo(before);
        return kept;
    }

    bool value_at(loss_log::step place, const node& type, std::size_t depth, std::size_t end = unknown) {
        log_.path.push_back(place);
        const bool kept = value(type, depth, end);
        log_.path.pop_back();
        return kept;
    }

    bool try_value(const node& type, std::size_t depth, std::size_t end) {
        std::uint64_t count = type.kind == form::array ? type.detail : type.count();
        if (type.kind <= form::enumeration) return scalar(type, depth);
        if (type.kind == form::optional)
            return take(count, 1) && (count == 0 ? (out_ += "null", true) : value(in_.part(type, 0), depth));
        if (type.kind == form::pointer) return pointer(type, depth);
        if (depth >= options_.limits.max_depth) return stop(depth_error(options_.limits.max_depth));
        switch (type.kind) {
            case form::record: return out_ += '{', own_id(type), fields(type, depth, end);
            case form::variant:
                if (count == 0) return reject("a variant has no alternatives");
                return take(count, count - 1) && alternative(type, static_cast<std::size_t>(count), depth);
            case form::map: return take(count) && entries(type, count, depth);
            case form::list: return take(count) && elements(type, count, depth);
            default: return (count != 0 || take_bytes(1)) && elements(type, count, depth);
        }
    }

    bool scalar(const node& type, std::size_t depth) {
        const std::size_t start = at_;
        std::uint64_t size = type.size;
        if (size == 0 && !take(size)) return false;
        const std::size_t content = at_;
        if (!take_bytes(size)) return type.kind == form::json && !fault_ && damaged_text(content, depth);
        const std::string_view bytes = in_.bytes.substr(start, at_ - start);
        if (checker_.pass(type, bytes.data(), depth) == nullptr) {
            if (checker_.fault.code == errc::too_deep) return stop(depth_error(options_.limits.max_depth));
            return stop({.code = errc::damaged, .detail = checker_.fault.detail});
        }
        const char* const written = write_scalar(w_, w_.at(0), type, bytes, depth);
        if (w_.failed()) return stop(size_error(options_.limits.max_size));
        out_.append(w_.at(0), w_.offset(written));
        return true;
    }

    /// Rescues the free-form value from `start` up to the position. It may be the whole save, as a scene's is.
    bool damaged_text(std::size_t start, std::size_t depth) {
        std::string text(in_.bytes.substr(start, at_ - start));
        for (const byte_range& gap : lost_) {
            if (gap.begin >= at_) break;
            const std::size_t begin = (std::max)(gap.begin, start);
            if (gap.end > begin) std::fill_n(text.data() + (begin - start), (std::min)(gap.end, at_) - begin, '\0');
        }
        const rescued_text root = options_.knows_version ? rescued_text::root_of_known_version : rescued_text::root;
        const auto json =
            json_mender(log_, options_.limits.max_depth - depth, options_.join, depth == 0 ? root : rescued_text::part)
                .run(text, out_of_sync_);
        if (json) out_ += *json;
        if (!json && json.error().code == errc::missing_field) stop(json.error());
        return static_cast<bool>(json);
    }

    /// Each item is followed by a comma, and the closer takes the place of the last.
    void close(char closer) {
        if (out_.ends_with(',')) out_.pop_back();
        out_ += closer;
    }

    bool member(std::string_view name, const node& type, std::size_t depth, std::size_t end = unknown) {
        const checkpoint before = now();
        out_.append("\"").append(name).append("\":");
        if (value_at({name}, type, depth, end)) return out_ += ',', true;
        undo(before);
        const bool fixed = type.kind == form::array || type.kind == form::tuple;
        log_.add_at({name}, errc::dropped_value, fixed ? "lost, as it would not load with an element missing" : "lost");
        return false;
    }

    /// If the record's end is known, so are the places of its last fields, as far back as their sizes are fixed.
    bool fields(const node& type, std::size_t depth, std::size_t end) {
        std::size_t first_fixed = type.count();
        if (type.keeps_keys()) end = unknown;
        for (; end != unknown && first_fixed != 0 && in_.part(type, first_fixed - 1).size != 0; --first_fixed) {
            const std::size_t size = in_.part(type, first_fixed - 1).size;
            end = size <= end ? end - size : unknown;
        }
        bool kept = type.count() == 0 && !out_of_sync_ && take_bytes(1);
        // Where the first lost field stood that may be a version, and whether one is likely to be.
        std::optional<checkpoint> doubt;
        bool lost_version = false;
        open_.push_back({&type, type.count()});
        for (std::size_t i = 0; i != type.count(); ++i) {
            open_.back().next = i + 1;
            if (i == first_fixed && out_of_sync_ && !fault_ && end != unknown && end > at_)
                at_ = end, out_of_sync_ = false;
            const std::string_view name = type.names[i].text;
            const std::size_t value_start = out_.size() + name.size() + 3;
            if (member(name, in_.part(type, i), depth + 1, i + 1 == first_fixed ? end : unknown)) {
                clues_.note(type, i, {out_.data() + value_start, &out_.back()});
                kept = true;
            } else if (clues_.may_be_version(type, i) &&
                       (depth != 0 || !options_.knows_version || name.starts_with('$'))) {
                lost_version = lost_version || clues_.is_likely_version(type, i);
                if (!doubt) doubt = now();
            }
        }
        if (type.keeps_keys()) kept = kept_keys(depth) || kept;
        // Without its version, what follows it would be migrated a second time. A little is given up on a mere doubt.
        const std::size_t at_risk = doubt ? out_.size() - doubt->text : 0;
        if (lost_version && depth != 0) return false;
        if (lost_version && at_risk != 0 && !fault_) return stop(version_may_be_lost());
        if (at_risk != 0 && (lost_version || (depth != 0 && at_risk <= 256))) {
            undo(*doubt);
            log_.add(errc::dropped_value, "the members after a lost one are left out, as that may be their version");
        }
        return close('}'), kept;
    }

    bool kept_keys(std::size_t depth) {
        if (!out_of_sync_ && !is_lost(at_, at_ + 1) && *here() == 0) return ++at_, false;
        const std::size_t written = out_.size();
        if (!value({form::json}, depth)) {
            log_.add(errc::dropped_value, "any unknown keys that it kept are lost");
            return false;
        }
        if (!std::string_view(out_).substr(written).starts_with("{\"")) {
            out_.resize(written);
            return reject("kept keys are no object");
        }
        out_.erase(written, 1).back() = ',';
        return true;
    }

    std::string quoted(std::string_view text) {
        const std::size_t size = w_.offset(write_string(w_, w_.at(0), text));
        return {w_.at(0), size};
    }

    /// Nothing if it is lost, and the rescuer is then out of sync.
    void own_id(const node& record) {
        if (std::uint64_t id = 0; record.has_id() && !out_of_sync_ && take(id))
            out_ += concat({R"("$id":")", std::to_string(id), "\","});
    }

    bool pointer(const node& type, std::size_t depth) {
        std::uint64_t start = 0;
        if (!take(start)) return false;
        if (start == null_pointer) return out_ += "null", true;
        if (start == holds_object)
            return type.count() != 0 ? value(in_.part(type, 0), depth)
                                     : reject("a pointer that owns nothing holds an object");
        if (depth >= options_.limits.max_depth) return stop(depth_error(options_.limits.max_depth));
        return out_ += concat({R"({"$ref":")", std::to_string(start - holds_object), "\"}"}), true;
    }

    bool alternative(const node& type, std::size_t index, std::size_t depth) {
        const node& content = in_.part(type, index);
        const std::string_view name = type.names[index].text;
        if (name.empty() && content.kind == form::json) return value(content, depth);
        const std::optional<std::string> tag = name.empty() ? key({form::string}, depth) : quoted(name);
        if (!tag) return false;
        out_ += '{';
        if (type.label.empty())
            return member(tag->substr(1, tag->size() - 2), content, depth + 1) && (close('}'), true);
        own_id(content);
        out_ += concat({"\"", type.label, "\":", *tag});
        const checkpoint before = now();
        out_ += ',';
        if (fields(content, depth, unknown) || log_.count() == before.notes) return true;
        if (clues_.placeholder(content) != "{}") return false;
        undo(before);
        log_.add(errc::dropped_value, "all but its tag is lost");
        return close('}'), true;
    }

    void note_items(std::string_view noun, std::uint64_t from, std::uint64_t to, std::string_view fate,
                    errc code = errc::dropped_value) {
        if (from == to) return;
        const std::string last = to - from == 1 ? "" : " to " + std::to_string(to - 1);
        log_.add(code, concat({noun, " ", std::to_string(from), last, ": ", fate}));
    }

    struct item_cursor {
        std::uint64_t index;
        std::size_t start;
        std::size_t longest;
    };

    /// Moves to the next item of the list or map that is open, or past those that a gap hides.
    void advance(item_cursor& item, std::uint64_t count) {
        ++item.index;
        item.longest = (std::max)(item.longest, at_ - item.start);
        if (out_of_sync_ && !fault_ && !options_.cut_short && open_.back().type->kind != form::tuple) {
            if (const auto found = resync_.find(open_, lost_, item.index, count, item.longest)) {
                item.index = found->index;
                at_ = found->offset;
                out_of_sync_ = false;
            }
        }
        item.start = at_;
    }

    /// Only a record can have a placeholder, so a list ends at any other element that is lost.
    bool elements(const node& type, std::uint64_t count, std::size_t depth) {
        const bool of_records = type.kind != form::tuple && in_.part(type, 0).kind == form::record;
        const std::string placeholder = of_records ? clues_.placeholder(in_.part(type, 0)) : "";
        std::uint64_t next = 0;
        const auto placeholders_up_to = [&](std::uint64_t index) {
            note_items("index", next, index, concat({"lost, and ", placeholder, " holds the place"}));
            std::string text;
            for (; next != index; ++next) text.append(placeholder) += ',';
            return text;
        };
        out_ += '[';
        bool has_gap = false;
        std::uint64_t unplaced = 0;
        open_.push_back({&type, count});
        for (item_cursor item{0, at_, 0}; item.index != count && !out_of_sync_; advance(item, count)) {
            const std::uint64_t i = item.index;
            open_.back().next = i + 1;
            const checkpoint before = now();
            const node& element = in_.part(type, type.kind == form::tuple ? static_cast<std::size_t>(i) : 0);
            if (!value_at({.index = i}, element, depth + 1)) continue;
            if (next != i && !placeholder.empty()) {
                out_.insert(before.text, placeholders_up_to(i));
            } else if (next != i && options_.join) {
                note_items("index", next, i, "lost, so the elements after it have moved up", errc::lossy_value);
                has_gap = true;
            } else if (next != i) {
                undo(before);
                ++unplaced;
                continue;
            }
            out_ += ',';
            next = i + 1;
        }
        if (next == 0 && count != 0) return false;
        if (type.kind != form::list) {
            // The bound keeps a small file from asking for a long text.
            if (!placeholder.empty() && count - next <= 2 * (in_.bytes.size() + 4096) / placeholder.size())
                out_ += placeholders_up_to(count);
            if (next != count || has_gap) return false;
        }
        note_items("index", next, count, "lost");
        if (unplaced != 0)
            log_.add(errc::unclaimed_data, std::to_string(unplaced) + " of those are whole, but would have to move up");
        return close(']'), true;
    }

    /// The text of a map's key, if all of it is there.
    std::optional<std::string> key(const node& type, std::size_t depth) {
        const checkpoint before = now();
        const bool whole = value(type, depth) && log_.count() == before.notes;
        std::string text = out_.substr(before.text);
        undo(before);
        return whole ? std::optional(std::move(text)) : std::nullopt;
    }

    bool entries(const node& type, std::uint64_t count, std::size_t depth) {
        const bool as_object = is_object(in_, type);
        const bool parallel = type.detail == map_parallel;
        const std::string_view key_name = type.names[0].text;
        const std::string_view value_name = type.names[1].text;
        const std::size_t inner = depth + (as_object ? 1 : 2);
        if (inner > options_.limits.max_depth && (count != 0 || parallel))
            return stop(depth_error(options_.limits.max_depth));
        const std::size_t start = out_.size();
        out_ += as_object ? '{' : '[';
        std::string keys;
        std::uint64_t next = 0;
        open_.push_back({&type, 2 * count});
        for (item_cursor item{0, at_, 0}; item.index != count && !out_of_sync_; advance(item, count)) {
            const std::uint64_t i = item.index;
            open_.back().next = 2 * i + 1;
            const checkpoint before = now();
            const std::size_t steps = log_.path.size();
            const std::optional<std::string> whole_key = key(in_.part(type, 0), inner);
            std::string name = whole_key.value_or("");
            if (as_object) {
                if (!name.starts_with('"')) name = concat({"\"", name, "\""});
                out_.append(name) += ':';
                log_.path.push_back({name});
            } else if (parallel) {
                log_.path.insert(log_.path.end(), {{value_name}, {.index = i}});
            } else {
                out_ += concat({"{\"", key_name, "\":", name, ",\"", value_name, "\":"});
                log_.path.insert(log_.path.end(), {{.index = i}, {value_name}});
            }
            ++open_.back().next;
            const bool kept = value(in_.part(type, 1), inner) && whole_key;
            log_.path.resize(steps);
            if (!kept) {
                undo(before);
                continue;
            }
            out_ += as_object || parallel ? "," : "},";
            if (parallel) keys.append(keys.empty() ? "" : ",") += name;
            if (as_object) note_items("entry", next, i, "lost");
            if (!as_object) note_items("entry", next, i, "lost, so those after it have moved up", errc::lossy_value);
            next = i + 1;
        }
        note_items("entry", next, count, "lost");
        close(as_object ? '}' : ']');
        if (parallel) out_.insert(start, concat({"{\"", key_name, "\":[", keys, "],\"", value_name, "\":"})) += '}';
        return next != 0 || count == 0;
    }

    const body& in_;
    std::span<const byte_range> lost_;
    const rescue_options& options_;
    version_clues& clues_;
    write_options spelling_{.limits = options_.limits};
    std::string scalar_text_;
    writer w_{scalar_text_, spelling_};
    walker checker_{in_, options_.limits.max_depth, true};
    resync resync_{in_, options_.limits.max_depth};
    /// The values that are under way, from the root inwards.
    std::vector<open_parts> open_;
    loss_log log_{options_.limits.max_warnings};
    std::string out_;
    std::size_t undone_ = 0;
    std::size_t at_ = in_.offset(in_.data);
    bool out_of_sync_ = false;
    /// A limit that was passed, or bytes that are not lost and yet cannot be right.
    std::optional<diagnostic> fault_;
};

}  // namespace detail::bin

KEEPSAKE_ONCE result<std::string> rescue_binary(std::string_view bytes, std::span<const byte_range> lost,
                                                const rescue_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        detail::bin::body in(bytes);
        if (const result<void> opened = in.open(); !opened) return opened.error();
        if (!lost.empty() && lost.front().begin < in.offset(in.data))
            return detail::bin::fault_at(lost.front().begin, errc::damaged, "a part of the schema is lost");
        // The first run only gathers the clues, as those after the damage count too.
        detail::bin::version_clues clues(in);
        static_cast<void>(detail::bin::rescuer(in, lost, options, clues).run());
        clues.is_complete = true;
        return detail::bin::rescuer(in, lost, options, clues).run();
    });
}

}  // namespace keepsake
