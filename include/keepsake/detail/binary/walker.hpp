#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/schema.hpp>
#include <keepsake/detail/core/findings.hpp>
#include <keepsake/json/text.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail::bin {

/// The JSON writer's view of an enum. Its names cannot be looked up, which only a warning would need.
inline enum_table enum_table_for(const node& type) {
    static constexpr std::array<std::uint16_t, 1> no_buckets{};
    const enum_settings settings{.flags = (type.detail & enum_flags) != 0,
                                 .as_numbers = (type.detail & enum_as_numbers) != 0,
                                 .low = INT_MIN,
                                 .high = INT_MAX};
    const auto min = static_cast<std::int64_t>(is_signed(type.base()) ? ~std::uint64_t{} << (8 * type.size - 1) : 0);
    return {{type.count(), type.names, no_buckets}, type.numbers, settings, true, false, min, 0};
}

/// Has the JSON writer spell a value with no parts. `bytes` are the whole of it, and have been checked.
inline char* write_scalar(writer& w, char* p, const node& type, std::string_view bytes, std::size_t depth) {
    const std::uint64_t bits = bits_at(type, bytes.data());
    if (type.size == 0) take_run(bytes.data(), bytes.data() + bytes.size(), bytes);
    switch (type.kind) {
        case form::boolean: return write_boolean(p, bits != 0);
        case form::character: return write_value<model_of<char>>(w, p, bytes[0], depth);
        case form::f32: return write_float(w, p, std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        case form::f64: return write_float(w, p, std::bit_cast<double>(bits));
        case form::string: return write_string(w, p, bytes);
        case form::bytes: return write_bytes(w, p, std::as_bytes(std::span(bytes)), depth);
        case form::json: return w.append(p, bytes);
        case form::enumeration: return write_enum_by_table(w, p, enum_table_for(type), bits);
        default:
            return is_signed(type.kind) ? write_integer(p, static_cast<std::int64_t>(bits)) : write_integer(p, bits);
    }
}

inline bool is_object(const body& in, const node& map, dialect spelling = dialect::native) {
    const form key = in.part(map, 0).kind;
    if (map.detail != map_object || key == form::bytes || key == form::json || key > form::enumeration) return false;
    // All textual keys are alike here, and so are bools and floats.
    const bool textual = key != form::boolean && key != form::f32 && key != form::f64;
    return keys_an_object(textual ? shape::string : shape::floating, spelling);
}

/// The path from a map to the key (0) or the value (1) of an entry. `key` has the key's bytes, or none if it is at
/// fault.
KEEPSAKE_COLD inline std::string entry_path(const body& in, const node& map, std::uint64_t entry, std::size_t side,
                                            std::string_view key) {
    std::string path;
    if (!is_object(in, map)) {
        if (map.detail == map_parallel) append_pointer_key(path, map.names[side].text);
        append_pointer_key(path, std::to_string(entry));
        if (map.detail != map_parallel) append_pointer_key(path, map.names[side].text);
    } else if (!key.empty()) {
        std::string text;
        const write_options options;
        writer w(text, options);
        static_cast<void>(w.finish(write_scalar(w, w.start(), in.part(map, 0), key, 0)));
        append_pointer_key(path, text.size() > 4096 ? excerpt(text.substr(1)) : unquote_json(text).value_or(text));
    }
    return path;
}

/// What one pass notes for those after it.
struct landmarks {
    std::vector<std::string_view> texts;
    /// About how much memory the data would take as a `value`.
    double weight = 0;
    /// Where each long value ends that starts with a count or a flag, which no other value shares its start with.
    std::unordered_map<const char*, const char*> ends;
};

/// Goes through data by its schema. Each step returns the next position, or null with a `fault`,
/// whose path grows as the calls return. Every value takes a byte at least, so the bytes bound the work.
class walker {
public:
    /// Without `checks_content` it only finds where values end. It fills in `notes`, and goes by `ends`.
    walker(const body& in, std::size_t max_depth, bool checks_content, landmarks* notes = nullptr,
           const decltype(landmarks::ends)* ends = nullptr)
        : in_(in),
          max_depth_(max_depth),
          checks_content_(checks_content),
          notes_(notes),
          ends_(ends != nullptr && !ends->empty() ? ends : nullptr) {}

    diagnostic fault;
    /// No id that it has passed is larger.
    std::uint64_t largest_id = 0;

    result<void> check_all() {
        const char* p = pass(*in_.root, in_.data, 0);
        if (p != nullptr && p != in_.end) p = fail(p, errc::damaged, "more bytes follow the data");
        return p != nullptr ? result<void>() : std::move(fault);
    }

    /// The path of the value that starts at `offset` inside `depth` others, or of the first fault. The data may end
    /// there.
    std::string path_at(std::size_t offset, std::size_t depth) {
        stop_ = in_.bytes.data() + offset;
        stop_depth_ = depth;
        fault = {};
        pass(*in_.root, in_.data, 0);
        return std::move(fault.path);
    }

    const char* pass(const node& type, const char* p, std::size_t depth) {
        if (p == stop_ && depth >= stop_depth_) return nullptr;
        const bool leaps = !(checks_content_ && type.checked) && may_leap(type, p, depth) != 0;
        if (notes_ != nullptr) notes_->weight += leaps ? type.all_weight : type.own_weight;
        if (leaps) return p + type.size;
        if (type.kind <= form::enumeration) return pass_scalar(type, p, depth);
        const bool has_own_byte = type.kind != form::record && type.kind != form::tuple && type.kind != form::array;
        if (has_own_byte && ends_ != nullptr) {
            if (const auto known = ends_->find(p); known != ends_->end()) return known->second;
        }
        const char* const last = pass_parts(type, p, depth);
        if (has_own_byte && notes_ != nullptr && last != nullptr && last - p >= 1024) notes_->ends.emplace(p, last);
        return last;
    }

    /// What follows the fields of a record: the byte of one that has none, and the keys that it kept.
    const char* pass_rest(const node& type, const char* p, std::size_t depth, std::string_view& kept) {
        if (type.count() == 0) p = pass_zero(p);
        if (p == nullptr || !type.keeps_keys()) return p;
        if (p == stop_) return nullptr;
        const char* const next = take_run(p, in_.end, kept);
        if (next == nullptr) return cut_short(p);
        if (kept.empty() || !checks_content_) return next;
        if (!kept.starts_with("{\"") || !kept.ends_with('}')) return fail(p, errc::damaged, "kept keys are no object");
        return check_text(p, kept, depth) ? next : nullptr;
    }

private:
    KEEPSAKE_INLINE const char* pass_parts(const node& type, const char* p, std::size_t depth) {
        if (type.kind == form::optional) {
            if (p == in_.end) return cut_short(p);
            if (*p == 1) return pass(in_.part(type, 0), p + 1, depth);
            return *p == 0 ? p + 1 : fail(p, errc::damaged, "an optional starts with neither 0 nor 1");
        }
        if (type.kind == form::pointer && p != in_.end && *p == null_pointer) return p + 1;
        if (depth >= max_depth_) return fail(p, errc::too_deep, depth_error(max_depth_).detail);
        if (std::uint64_t id = 0; type.kind == form::pointer || type.has_id()) {
            p = pass_id(type, p, id);
            if (p == nullptr) return nullptr;
            if (type.kind == form::pointer) return id == holds_object ? pass(in_.part(type, 0), p, depth) : p;
        }
        if (type.kind == form::variant) return pass_variant(type, p, depth);
        if (type.kind == form::record || type.kind == form::tuple) return pass_fields(type, p, depth);
        std::uint64_t count = type.detail;
        if (type.kind == form::array && count == 0) return pass_zero(p);
        if (type.kind != form::array) p = pass_length(p, count);
        if (p == nullptr) return nullptr;
        return type.kind == form::map ? pass_entries(type, p, count, depth) : pass_elements(type, p, count, depth);
    }

    /// How many bytes at `p` may be taken for values of a fixed size.
    [[nodiscard]] std::size_t may_leap(const node& type, const char* p, std::size_t depth) const {
        if (type.size == 0 || depth + type.height > max_depth_) return 0;
        const auto left = static_cast<std::size_t>((stop_ != nullptr && stop_ >= p ? stop_ : in_.end) - p);
        return left < type.size ? 0 : left;
    }

    /// Zero if `count` values of a fixed size, `stride` bytes apart, are sound. It goes down each column of bools.
    [[nodiscard]] unsigned faults_in(const node& type, const char* p, std::size_t count, std::size_t stride) const {
        if (!type.checked) return 0;
        const std::size_t parts = type.kind == form::array ? static_cast<std::size_t>(type.detail) : type.count();
        unsigned faults = 0;
        if (parts == 0) {
            for (std::size_t i = 0; i != count; ++i) faults |= static_cast<unsigned char>(p[i * stride]);
            return type.kind == form::boolean ? faults & 0xFEU : faults;
        }
        for (std::size_t i = 0; i != parts; ++i) {
            const node& part = in_.part(type, type.kind == form::array ? 0 : i);
            faults |= faults_in(part, std::exchange(p, p + part.size), count, stride);
        }
        return faults;
    }

    const char* pass_scalar(const node& type, const char* p, std::size_t depth) {
        if (type.size != 0) {
            if (static_cast<std::size_t>(in_.end - p) < type.size) return cut_short(p);
            const bool valid = type.kind != form::boolean || *p == 0 || *p == 1;
            return valid ? p + type.size : fail(p, errc::damaged, "a bool is neither 0 nor 1");
        }
        std::string_view run;
        const char* const next = take_run(p, in_.end, run);
        if (next == nullptr) return cut_short(p);
        return !checks_content_ || type.kind != form::json || check_text(p, run, depth) ? next : nullptr;
    }

    const char* pass_id(const node& type, const char* p, std::uint64_t& id) {
        if (const char* const next = in_.take_id(type, p, id)) {
            largest_id = (std::max)(largest_id, type.kind == form::pointer && id != 0 ? id - holds_object : id);
            return next;
        }
        if (take_count(p, in_.end, id) == nullptr) return cut_short(p);
        return fail(p, errc::damaged,
                    type.kind == form::pointer && id == holds_object ? "a pointer that owns nothing holds an object"
                                                                     : "no object can have such an id");
    }

    bool check_text(const char* p, std::string_view text, std::size_t depth) {
        const result<void> valid = check_syntax(text, max_depth_ - depth, false);
        if (valid && notes_ != nullptr) notes_->texts.push_back(text);
        if (valid) return true;
        const bool deep = valid.error().code == errc::too_deep;
        fail(p, deep ? errc::too_deep : errc::damaged, deep ? depth_error(max_depth_).detail : "a text is not JSON");
        fault.path = valid.error().path;
        return false;
    }

    const char* pass_zero(const char* p) {
        if (p == in_.end) return cut_short(p);
        return *p == 0 ? p + 1 : fail(p, errc::damaged, "a value with no parts is not 0");
    }

    const char* pass_length(const char* p, std::uint64_t& count) {
        const char* const next = take_count(p, in_.end, count);
        return next != nullptr && (count <= static_cast<std::size_t>(in_.end - next) || stop_ != nullptr)
                   ? next
                   : cut_short(p);
    }

    const char* pass_fields(const node& type, const char* p, std::size_t depth) {
        for (std::size_t i = 0; i != type.count(); ++i) {
            p = pass(in_.part(type, i), p, depth + 1);
            if (p == nullptr) return type.kind == form::record ? inside(type.names[i].text) : inside(std::to_string(i));
        }
        std::string_view kept;
        return type.count() != 0 && type.detail == 0 ? p : pass_rest(type, p, depth, kept);
    }

    const char* pass_elements(const node& type, const char* p, std::uint64_t count, std::size_t depth) {
        const node& element = in_.part(type, 0);
        std::uint64_t i = 0;
        for (std::size_t bytes = 0; i != count && (bytes = may_leap(element, p, depth + 1)) != 0;) {
            // Pieces that are checked stay in the cache, and one with a fault is left to be gone through.
            if (checks_content_ && element.checked) bytes = (std::min)(bytes, element.size + 16384);
            const auto piece = static_cast<std::size_t>((std::min<std::uint64_t>)(count - i, bytes / element.size));
            if (checks_content_ && faults_in(element, p, piece, element.size) != 0) break;
            if (notes_ != nullptr) notes_->weight += static_cast<double>(piece) * element.all_weight;
            i += piece;
            p += piece * element.size;
        }
        for (; i != count; ++i) {
            p = pass(element, p, depth + 1);
            if (p == nullptr) return inside(std::to_string(i));
        }
        return p;
    }

    const char* pass_entries(const node& type, const char* p, std::uint64_t count, std::size_t depth) {
        const std::size_t inner = depth + (is_object(in_, type) ? 1 : 2);
        if (inner > max_depth_ && (count != 0 || type.detail == map_parallel)) {
            fail(p, errc::too_deep, depth_error(max_depth_).detail);
            return inside(type.detail == map_parallel ? type.names[0].text : "0");
        }
        if (notes_ != nullptr && !is_object(in_, type)) notes_->weight += static_cast<double>(count) * type.own_weight;
        for (std::uint64_t i = 0; i != count; ++i) {
            const char* const key = p;
            const char* mapped = pass(in_.part(type, 0), key, inner);
            p = mapped != nullptr ? pass(in_.part(type, 1), mapped, inner) : nullptr;
            if (p != nullptr) continue;
            const std::size_t side = mapped != nullptr ? 1 : 0;
            if (key == stop_) mapped = walker(in_, max_depth_, false).pass(in_.part(type, 0), key, inner);
            fault.path.insert(0, entry_path(in_, type, i, side, {key, mapped != nullptr ? mapped : key}));
            return nullptr;
        }
        return p;
    }

    const char* pass_variant(const node& type, const char* p, std::size_t depth) {
        variant_content held;
        const char* next = in_.take_alternative(type, p, held);
        if (std::uint64_t index = 0; next == nullptr) {
            const bool is_unknown = take_count(p, in_.end, index) != nullptr && index >= type.count();
            return is_unknown ? fail(p, errc::damaged, "a variant has no such alternative") : cut_short(p);
        }
        const bool wrapped = type.label.empty() && held.has_tag;
        next = pass(*held.type, next, wrapped ? depth + 1 : depth);
        return next == nullptr && wrapped ? inside(held.tag) : next;
    }

    KEEPSAKE_COLD const char* fail(const char* p, errc code, std::string_view what) {
        fault = fault_at(in_.offset(p), code, what);
        return nullptr;
    }

    KEEPSAKE_COLD const char* cut_short(const char* p) {
        return fail(p, errc::unexpected_end, "a value is cut short, or its length is wrong");
    }

    KEEPSAKE_COLD const char* inside(std::string_view key) {
        std::string step;
        append_pointer_key(step, key.substr(0, 4096));
        fault.path.insert(0, step);
        return nullptr;
    }

    const body& in_;
    std::size_t max_depth_;
    bool checks_content_;
    landmarks* notes_;
    const decltype(landmarks::ends)* ends_;
    const char* stop_ = nullptr;
    std::size_t stop_depth_ = 0;
};

}  // namespace keepsake::detail::bin
