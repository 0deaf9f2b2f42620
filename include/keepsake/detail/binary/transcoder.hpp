#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/detail/binary/walker.hpp>

namespace keepsake::detail::bin {

/// Turns data into the JSON of the value that was written. It only notices faults: a `walker` words them.
/// A load gives it a `hole_plan` and a `match`. Without those types it cuts no holes, and needs none of the reader.
template <class Plan = void, class Match = void> class transcoder {
public:
    transcoder(const body& in, std::string& out, const write_options& options, Plan* plan = nullptr)
        : in_(in),
          w_(out, options),
          checker_(in, options.limits.max_depth, true),
          skipper_(in, options.limits.max_depth, false),
          plan_(plan),
          p_(w_.start()) {}

    /// `data` is one value of `type`. `types` is null if it is not known what will read it.
    result<void> run(const node& type, std::string_view data, Match* types = nullptr, bool may_be_one_hole = false) {
        at_ = data.data();
        may_cut_root_ = may_be_one_hole;
        const bool whole = value(type, types, 0) && at_ == data.data() + data.size();
        const result<void> written = w_.finish(p_);
        if (whole && written) return {};
        result<void> checked = walker(in_, w_.options.limits.max_depth, true).check_all();
        if (!checked) return checked;
        return written ? fault_at(in_.offset(data.data()), errc::damaged, "this is no value") : written.error();
    }

private:
    static constexpr bool cuts_holes = !std::is_void_v<Plan>;

    void add(std::string_view text) { p_ = w_.append(p_, text); }
    void add(char c) { *(p_ = w_.room(p_)) = c, ++p_; }
    void add_key(std::string_view name) { add('"'), add(name), add("\":"); }
    bool open(char opener, std::size_t depth) { return w_.may_open(p_, depth) && (add(opener), true); }
    /// Each item is followed by a comma, and the closer takes the place of the last.
    bool close(char closer) { return !w_.failed() && (p_ -= static_cast<int>(p_[-1] == ','), add(closer), true); }
    bool take(std::uint64_t& count) { return (at_ = take_count(at_, in_.end, count)) != nullptr; }
    bool skip(walker& by, const node& type, std::size_t depth) { return (at_ = by.pass(type, at_, depth)) != nullptr; }

    Match* part([[maybe_unused]] Match* types, [[maybe_unused]] std::size_t index) {
        if constexpr (cuts_holes) {
            if (types != nullptr && types->alike && types->targets[index] != no_index)
                return &plan_->known->part(*types, index);
        }
        return nullptr;
    }

    /// A carriage return would pass for the start of a hole.
    void blank_returns(std::size_t size) {
        if (!w_.failed() && std::string_view(p_ - size, size).find('\r') != std::string_view::npos)
            std::replace(p_ - size, p_, '\r', ' ');
    }

    /// Whether the value that starts here has become a hole. If its bytes are at fault, it has not.
    bool cut_hole(const node& type, const auto* types, std::size_t depth) {
        const bool is_list = type.kind == form::list || type.kind == form::array || type.kind == form::map;
        if (plan_ == nullptr || !(is_list || (type.kind == form::bytes && types != nullptr))) return false;
        const bool braces = type.kind == form::map && (type.detail == map_parallel || is_object(in_, type));
        // A migration adds keys to the text of the outermost object.
        if (depth == 0 && (!may_cut_root_ || (braces && types == nullptr))) return false;
        if (types != nullptr && !plan_->expects(*types)) return false;
        const char* const last = (types != nullptr ? skipper_ : checker_).pass(type, at_, depth);
        is_faulty_ = last == nullptr;
        if (is_faulty_) return false;
        const std::string_view data(at_, last);
        if (types == nullptr && data.size() < Plan::shortest_loose) return false;
        add(plan_->cut(types == nullptr, in_, type, data, braces));
        at_ = last;
        return true;
    }

    bool value(const node& type, Match* types, std::size_t depth) {
        const char* const start = at_;
        if constexpr (cuts_holes) {
            while (types != nullptr && types->to.kind == shape::adapted) types = part(types, 0);
            if (cut_hole(type, types, depth) || is_faulty_) return !is_faulty_ && !w_.failed();
        }
        if (type.kind <= form::enumeration) {
            if (!skip(checker_, type, depth)) return false;
            const std::size_t before = w_.offset(p_);
            p_ = write_scalar(w_, w_.room(p_), type, {start, at_}, depth);
            if (type.kind == form::json) blank_returns(w_.offset(p_) - before);
            return !w_.failed();
        }
        std::uint64_t count = type.kind == form::array ? type.detail : type.count();
        switch (type.kind) {
            case form::optional:
                if (!take(count) || count > 1) return false;
                if (count == 1) return value(in_.part(type, 0), part(types, 0), depth);
                return add(in_.part(type, 0).kind == form::string && w_.options.dialect == dialect::unity ? "\"\""
                                                                                                          : "null"),
                       true;
            case form::record: return open('{', depth) && fields(type, types, depth);
            case form::variant:
                return take(count) && count < type.count() &&
                       alternative(type, types, static_cast<std::size_t>(count), depth);
            case form::map: return take(count) && map(type, types, count, depth);
            case form::list: return take(count) && elements(type, types, count, depth);
            default: return (count != 0 || (take(count) && count == 0)) && elements(type, types, count, depth);
        }
    }

    bool elements(const node& type, Match* types, std::uint64_t count, std::size_t depth) {
        if (!open('[', depth)) return false;
        for (std::uint64_t i = 0; i != count; ++i, add(',')) {
            const std::size_t index = type.kind == form::tuple ? static_cast<std::size_t>(i) : 0;
            if (!value(in_.part(type, index), part(types, index), depth + 1)) return false;
        }
        return close(']');
    }

    /// Whether the record that starts here needs no migration, which might look at any part of it.
    bool is_current(const node& type, const auto& types, std::size_t depth) {
        const char* at = at_;
        for (std::size_t i = 0, left = types.versions; left != 0; ++i) {
            const node& field = in_.part(type, i);
            const char* const start = std::exchange(at, skipper_.pass(field, at, depth + 1));
            if (at == nullptr) return false;
            if (types.targets[i] == no_index || !types.to.flags[types.targets[i]].is_version) continue;
            const auto current = static_cast<std::uint64_t>(types.to.part(types.targets[i]).version->current);
            if (!is_integer(field.kind) || bits_at(field, start) != current) return false;
            --left;
        }
        return true;
    }

    bool is_dropped([[maybe_unused]] const Match* types, [[maybe_unused]] std::size_t field) const {
        if constexpr (cuts_holes) {
            return types != nullptr && !types->to.keeps_unknown_keys && !plan_->has_pointers &&
                   types->targets[field] == no_index;
        } else {
            return false;
        }
    }

    bool fields(const node& type, Match* types, std::size_t depth) {
        if constexpr (cuts_holes) {
            if (types != nullptr && !(types->alike && is_current(type, *types, depth))) types = nullptr;
        }
        for (std::size_t i = 0; i != type.count(); ++i, add(',')) {
            add_key(type.names[i].text);
            const node& field = in_.part(type, i);
            if (is_dropped(types, i)) {
                if (!skip(checker_, field, depth + 1)) return false;
                add('0');
            } else if (!value(field, part(types, i), depth + 1)) {
                return false;
            }
        }
        std::string_view kept;
        at_ = checker_.pass_rest(type, at_, depth, kept);
        if (at_ == nullptr) return false;
        return kept.empty() ? close('}') : (add(kept.substr(1)), blank_returns(kept.size() - 1), !w_.failed());
    }

    bool alternative(const node& type, Match* types, std::size_t index, std::size_t depth) {
        const std::string_view tag = type.names[index].text;
        const node& content = in_.part(type, index);
        if (tag.empty()) return w_.may_open(p_, depth) && value(content, nullptr, depth);
        if (!open('{', depth)) return false;
        if (type.label.empty()) return add_key(tag), value(content, part(types, index), depth + 1) && close('}');
        add_key(type.label), add('"'), add(tag), add("\",");
        return fields(content, part(types, index), depth);
    }

    bool map(const node& type, Match* types, std::uint64_t count, std::size_t depth) {
        if (type.detail == map_parallel) return parallel_lists(type, types, count, depth);
        const bool as_object = is_object(in_, type, w_.options.dialect);
        if (!open(as_object ? '{' : '[', depth)) return false;
        for (; count != 0; --count, add(',')) {
            if (as_object) {
                if (!object_key(in_.part(type, 0), depth + 1) || !value(in_.part(type, 1), part(types, 1), depth + 1))
                    return false;
                continue;
            }
            if (!open('{', depth + 1)) return false;
            for (std::size_t side = 0; side != 2; ++side, add(',')) {
                add_key(type.names[side].text);
                if (!value(in_.part(type, side), part(types, side), depth + 2)) return false;
            }
            close('}');
        }
        return close(as_object ? '}' : ']');
    }

    bool object_key(const node& type, std::size_t depth) {
        const std::size_t position = w_.offset(p_);
        const bool value_names = std::exchange(w_.enum_names, w_.options.enums != enum_style::numbers);
        const bool done = value(type, nullptr, depth);
        w_.enum_names = value_names;
        if (!done) return false;
        // As keys, .NET has `True` and `1` for `true` and `1.0`.
        if (type.kind == form::boolean) *w_.at(position) = *w_.at(position) == 't' ? 'T' : 'F';
        if ((type.kind == form::f32 || type.kind == form::f64) && p_[-2] == '.' && p_[-1] == '0') p_ -= 2;
        p_ = quote_key(w_, position, w_.room(p_));
        return add(':'), true;
    }

    /// Goes through the entries twice: for the keys, and then for the values.
    bool parallel_lists(const node& type, Match* types, std::uint64_t count, std::size_t depth) {
        const char* const first = at_;
        if (!open('{', depth)) return false;
        for (std::size_t side = 0; side != 2; ++side, add(',')) {
            at_ = first;
            add_key(type.names[side].text);
            if (!open('[', depth + 1)) return false;
            for (std::uint64_t i = 0; i != count; ++i, add(',')) {
                if ((side == 1 && !skip(skipper_, in_.part(type, 0), depth + 2)) ||
                    !value(in_.part(type, side), part(types, side), depth + 2) ||
                    (side == 0 && !skip(skipper_, in_.part(type, 1), depth + 2))) {
                    return false;
                }
            }
            close(']');
        }
        return close('}');
    }

    const body& in_;
    writer w_;
    walker checker_;
    walker skipper_;
    Plan* plan_;
    /// In the data, and in the text.
    const char* at_ = nullptr;
    char* p_;
    bool may_cut_root_ = false;
    bool is_faulty_ = false;
};

}  // namespace keepsake::detail::bin
