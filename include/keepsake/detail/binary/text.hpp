#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/binary/schema_builder.hpp>
#include <keepsake/detail/binary/walker.hpp>
#include <keepsake/detail/json/writer/indent.hpp>

// Between bytes and JSON text. It needs no type and no simdjson, so every store has it.

namespace keepsake {
namespace detail::bin {

/// Turns data into the JSON of the value that was written. It only notices faults: a `walker` words them.
class transcoder {
public:
    transcoder(const body& in, std::string& out, const write_options& options)
        : in_(in), max_size_(options.limits.max_size), options_(options), w_(out, bounded(options_, in.bytes.size())) {}

    result<void> run() {
        const bool whole = value(*in_.root, 0) && at_ == in_.end;
        result<void> written = w_.finish(p_);
        if (whole && written) return written;
        result<void> checked = walker(in_, w_.options.limits.max_depth, true).check_all();
        if (!checked) return checked;
        if (!written && written.error().code == errc::too_large && options_.limits.max_size != max_size_)
            return too_wordy();
        return written ? fault_at(in_.offset(in_.data), errc::damaged, "this is no value") : written.error();
    }

private:
    static const write_options& bounded(write_options& options, std::size_t size) {
        limits& most = options.limits;
        most.max_size = static_cast<std::size_t>((std::min<std::uint64_t>)(most.max_size, most_text(size, most)));
        return options;
    }

    void add_string(std::string_view text) { p_ = write_string(w_, w_.room(p_), text); }
    void add_id(std::string_view key, std::uint64_t id) {
        add_key(key), add('"');
        p_ = write_integer(w_.room(p_), id);
        add('"');
    }
    void add(std::string_view text) { p_ = w_.append(p_, text); }
    void add(char c) { *(p_ = w_.room(p_)) = c, ++p_; }
    void add_key(std::string_view name) { add('"'), add(name), add("\":"); }
    bool open(char opener, std::size_t depth) { return w_.may_open(p_, depth) && (add(opener), true); }
    /// Each item is followed by a comma, and the closer takes the place of the last.
    bool close(char closer) { return !w_.failed() && (p_ -= static_cast<int>(p_[-1] == ','), add(closer), true); }
    bool take(std::uint64_t& count) { return (at_ = take_count(at_, in_.end, count)) != nullptr; }
    bool skip(walker& by, const node& type, std::size_t depth) { return (at_ = by.pass(type, at_, depth)) != nullptr; }

    bool value(const node& type, std::size_t depth) {
        const char* const start = at_;
        if (type.kind <= form::enumeration) {
            if (!skip(checker_, type, depth)) return false;
            p_ = write_scalar(w_, w_.room(p_), type, {start, at_}, depth);
            return !w_.failed();
        }
        std::uint64_t count = type.kind == form::array ? type.detail : type.count();
        switch (type.kind) {
            case form::optional:
                if (!take(count) || count > 1) return false;
                if (count == 1) return value(in_.part(type, 0), depth);
                return add(in_.part(type, 0).kind == form::string && w_.options.dialect == dialect::unity ? "\"\""
                                                                                                          : "null"),
                       true;
            case form::record: return open('{', depth) && own_id(type) && fields(type, depth);
            case form::variant: return variant(type, depth);
            case form::pointer: return pointer(type, depth);
            case form::map: return take(count) && map(type, count, depth);
            case form::list: return take(count) && elements(type, count, depth);
            default: return (count != 0 || (take(count) && count == 0)) && elements(type, count, depth);
        }
    }

    bool elements(const node& type, std::uint64_t count, std::size_t depth) {
        if (!open('[', depth)) return false;
        for (std::uint64_t i = 0; i != count; ++i, add(',')) {
            const std::size_t index = type.kind == form::tuple ? static_cast<std::size_t>(i) : 0;
            if (!value(in_.part(type, index), depth + 1)) return false;
        }
        return close(']');
    }

    bool fields(const node& type, std::size_t depth) {
        for (std::size_t i = 0; i != type.count(); ++i, add(',')) {
            add_key(type.names[i].text);
            if (!value(in_.part(type, i), depth + 1)) return false;
        }
        std::string_view kept;
        at_ = checker_.pass_rest(type, at_, depth, kept);
        if (at_ == nullptr) return false;
        return kept.empty() ? close('}') : (add(kept.substr(1)), !w_.failed());
    }

    bool own_id(const node& record) {
        std::uint64_t id = 0;
        if (record.has_id()) at_ = in_.take_id(record, at_, id), add_id("$id", id), add(',');
        return at_ != nullptr;
    }

    bool pointer(const node& type, std::size_t depth) {
        std::uint64_t id = 0;
        at_ = in_.take_id(type, at_, id);
        if (at_ == nullptr) return false;
        if (id == null_pointer) return add("null"), true;
        if (id == holds_object) return value(in_.part(type, 0), depth);
        return open('{', depth) && (add_id("$ref", id - holds_object), close('}'));
    }

    bool variant(const node& type, std::size_t depth) {
        variant_content held;
        at_ = in_.take_alternative(type, at_, held);
        if (at_ == nullptr) return false;
        if (!held.has_tag) return w_.may_open(p_, depth) && value(*held.type, depth);
        if (!open('{', depth)) return false;
        if (type.label.empty()) return add_string(held.tag), add(':'), value(*held.type, depth + 1) && close('}');
        if (!own_id(*held.type)) return false;
        add_key(type.label), add_string(held.tag), add(',');
        return fields(*held.type, depth);
    }

    bool map(const node& type, std::uint64_t count, std::size_t depth) {
        if (type.detail == map_parallel) return parallel_lists(type, count, depth);
        const bool as_object = is_object(in_, type, w_.options.dialect);
        if (!open(as_object ? '{' : '[', depth)) return false;
        for (; count != 0; --count, add(',')) {
            if (as_object) {
                if (!object_key(in_.part(type, 0), depth + 1) || !value(in_.part(type, 1), depth + 1)) return false;
                continue;
            }
            if (!open('{', depth + 1)) return false;
            for (std::size_t side = 0; side != 2; ++side, add(',')) {
                add_key(type.names[side].text);
                if (!value(in_.part(type, side), depth + 2)) return false;
            }
            close('}');
        }
        return close(as_object ? '}' : ']');
    }

    bool object_key(const node& type, std::size_t depth) {
        const std::size_t position = w_.offset(p_);
        const bool value_names = std::exchange(w_.enum_names, w_.options.enums != enum_style::numbers);
        const bool done = value(type, depth);
        w_.enum_names = value_names;
        if (!done) return false;
        // As keys, .NET has `True` and `1` for `true` and `1.0`.
        if (type.kind == form::boolean) *w_.at(position) = *w_.at(position) == 't' ? 'T' : 'F';
        if ((type.kind == form::f32 || type.kind == form::f64) && p_[-2] == '.' && p_[-1] == '0') p_ -= 2;
        p_ = quote_key(w_, position, w_.room(p_));
        return add(':'), true;
    }

    /// Goes through the entries twice: for the keys, and then for the values.
    bool parallel_lists(const node& type, std::uint64_t count, std::size_t depth) {
        const char* const first = at_;
        if (!open('{', depth)) return false;
        for (std::size_t side = 0; side != 2; ++side, add(',')) {
            at_ = first;
            add_key(type.names[side].text);
            if (!open('[', depth + 1)) return false;
            for (std::uint64_t i = 0; i != count; ++i, add(',')) {
                if ((side == 1 && !skip(skipper_, in_.part(type, 0), depth + 2)) ||
                    !value(in_.part(type, side), depth + 2) ||
                    (side == 0 && !skip(skipper_, in_.part(type, 1), depth + 2))) {
                    return false;
                }
            }
            close(']');
        }
        return close('}');
    }

    const body& in_;
    std::size_t max_size_;
    write_options options_;
    writer w_;
    walker checker_{in_, w_.options.limits.max_depth, true};
    walker skipper_{in_, w_.options.limits.max_depth, false};
    /// The positions in the data and in the text.
    const char* at_ = in_.data;
    char* p_ = w_.start();
};

/// For JSON that the library makes of `size` bytes for its own use, which `max_size` is not about.
inline limits limits_for_text(limits bounds, std::size_t size) {
    const std::uint64_t roomy = (std::max<std::uint64_t>)(bounds.max_size, std::uint64_t{size} * 256);
    bounds.max_size = static_cast<std::size_t>((std::min<std::uint64_t>)(roomy, 0xFFFFFFFFU));
    return bounds;
}

/// Binary data whose whole value is this compact JSON.
inline std::string wrapped_json(std::string_view json) {
    std::string bytes = header_around(std::string(1, static_cast<char>(form::json)));
    append_run(bytes, json);
    return bytes;
}

}  // namespace detail::bin

KEEPSAKE_ONCE result<std::string> binary_to_json(std::string_view bytes, const write_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        detail::bin::body in(bytes);
        std::string text;
        result<void> outcome = in.open();
        if (outcome) outcome = detail::bin::transcoder(in, text, options).run();
        if (outcome && options.pretty) {
            result<void> indented = detail::indent(text, std::string(std::move(text)), options);
            if (!indented) return indented.error();
        }
        return {std::move(outcome), std::move(text)};
    });
}

KEEPSAKE_ONCE result<std::string> json_to_binary(std::string_view text, const read_options& options) {
    return detail::or_out_of_memory([&]() -> result<std::string> {
        if (const result<void> valid = check_json(text, options); !valid) return valid.error();
        std::string compact;
        detail::compact_into(compact, detail::after_bom(text));
        // Comments and trailing commas are gone, but a bare NaN or key has no place in the format.
        if (options.lenient) {
            const result<void> strict = detail::check_syntax(compact, options.limits.max_depth, false);
            if (!strict) return strict.error();
        }
        std::string bytes = detail::bin::wrapped_json(compact);
        if (bytes.size() > options.limits.max_size) return detail::bin::too_many_bytes(options.limits.max_size);
        return bytes;
    });
}

}  // namespace keepsake
