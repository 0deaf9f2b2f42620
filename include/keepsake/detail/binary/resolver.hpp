#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/matches.hpp>
#include <keepsake/detail/binary/walker.hpp>

namespace keepsake::detail::bin {

/// Reads data whose type has changed in the common ways, with no text: fields added, removed, moved or aliased, wider
/// numbers, and enumerators or alternatives in new places. Like the fast reader, to which it hands all that has not
/// changed, it returns false for anything else.
class resolver {
public:
    resolver(const body& in, matches& known, std::string_view data, const read_options& options, findings& notes)
        : in_(in),
          known_(known),
          fast_{data.data() + data.size(), data.size(), options.limits.max_depth, options},
          skipper_(in, options.limits.max_depth, true),
          notes_(notes),
          p_(data.data()) {}

    /// Admitted by `notes`, with paths from the value that was read.
    std::vector<diagnostic> warnings;

    bool read_all(match& m, void* out, std::size_t depth) { return read(m, out, depth) && p_ == fast_.end; }

private:
    [[nodiscard]] KEEPSAKE_INLINE bool has(std::size_t size) const {
        return static_cast<std::size_t>(fast_.end - p_) >= size;
    }

    KEEPSAKE_INLINE bool read(match& m, void* out, std::size_t depth) {
        if (m.keeps_number && has(m.from.size))
            return store_bits(out, m.to.size, bits_at(m.from, std::exchange(p_, p_ + m.from.size)));
        if (m.fits) return (p_ = m.to.operations.read(fast_, p_, out, depth)) != nullptr;
        if (m.plain && m.to.kind == shape::record) return depth < fast_.max_depth && read_record(m, out, depth);
        return read_changed(m, out, depth);
    }

    KEEPSAKE_NOINLINE bool read_changed(match& m, void* out, std::size_t depth) {
        const shape kind = m.to.kind;
        if (kind == shape::integer || kind == shape::floating || kind == shape::enumeration) return read_number(m, out);
        if (!m.plain) return false;
        if (kind == shape::adapted) return put(m, out, 0, depth);
        if (kind == shape::optional) {
            if (past_zero(fast_, p_) != nullptr) return can(m).clear(out, fast_.options), ++p_, true;
            const form inner = in_.part(m.from, 0).kind;
            if (p_ == fast_.end || *p_ != 1 || inner == form::optional || inner == form::json) return false;
            ++p_;
            return put(m, out, 0, depth);
        }
        if (depth >= fast_.max_depth) return false;
        if (kind == shape::variant) return read_variant(m, out, depth);
        return kind == shape::map ? read_map(m, out, depth) : read_elements(m, out, depth);
    }

    static const read_operations& can(const match& m) { return m.to.operations.json->operations; }

    /// Has `out` make a place for a part, at `index` if it has several, and reads it.
    KEEPSAKE_INLINE bool put(match& m, void* out, std::size_t part, std::size_t depth, std::size_t index = 0) {
        match& inner = known_.part(m, part);
        source_of source(fast_.options, [&](part_source&, void* place, void*) { return read(inner, place, depth); });
        result<void> said;
        source.said = &said;
        source.index = index;
        return can(m).put(out, source) && is_clean(said);
    }

    /// Puts a step in front of the paths of the warnings that have come since there were `before`.
    KEEPSAKE_COLD void lead(std::size_t before, const std::string& step) {
        for (; before != warned_; ++before) warnings[before].path.insert(0, step);
    }

    bool read_number(const match& m, void* out) {
        const node& from = m.from;
        if (from.size == 0 || from.kind > form::enumeration || !has(from.size)) return false;
        const char* const at = std::exchange(p_, p_ + from.size);
        std::uint64_t bits = bits_at(from, at);
        if (m.to.kind == shape::enumeration) {
            if (!m.plain || (from.detail & (enum_flags | enum_as_numbers)) != 0) return false;
            const std::size_t old = enum_table_for(from).index_of(bits);
            if (old == name_table::none || m.targets[old] == no_index) return false;
            return store_bits(out, m.to.size, m.to.enumerators->values[m.targets[old]]);
        }
        const bool negative = is_signed(from.kind) && static_cast<std::int64_t>(bits) < 0;
        if (m.to.kind == shape::integer)
            return is_integer(from.kind) && m.to.range.holds(negative, negative ? 0 - bits : bits) &&
                   store_bits(out, m.to.size, bits);
        // By way of its digits, as in JSON: the float 0.1 becomes the double 0.1.
        char digits[writer::value_room];
        const char* last = nullptr;
        if (is_integer(from.kind)) {
            last = negative ? write_integer(digits, static_cast<std::int64_t>(bits)) : write_integer(digits, bits);
        } else if (from.kind == form::f32 && float_bits<float>::is_finite(static_cast<std::uint32_t>(bits))) {
            last = spell_shortest(digits, static_cast<std::uint32_t>(bits));
        } else {
            return false;
        }
        return last == (m.to.size == sizeof(float) ? parse_float(digits, last, *static_cast<float*>(out))
                                                   : parse_float(digits, last, *static_cast<double*>(out)));
    }

    bool read_record(match& m, void* out, std::size_t depth) {
        const per_field<void*> members(m.to.part_count);
        can(m).bind(out, members.data());
        for (std::size_t i = 0; i != m.targets.size(); ++i) {
            const std::size_t before = warned_;
            const std::size_t target = m.targets[i];
            if (!(target != no_index ? read(known_.part(m, i), members[target], depth + 1)
                                     : skip(in_.part(m.from, i), depth + 1)))
                return false;
            if (warned_ != before) lead(before, child_pointer({}, m.from.names[i].text));
        }
        return !m.targets.empty() || (p_ = past_zero(fast_, p_)) != nullptr;
    }

    KEEPSAKE_INLINE bool skip(const node& unknown, std::size_t depth) {
        const key_policy policy = fast_.options.unknown_keys;
        if (policy == key_policy::warn && notes_.admit_warning()) warn_of_unknown_key();
        const bool any_bytes_do = unknown.kind != form::boolean && unknown.kind <= form::enumeration;
        p_ = any_bytes_do && unknown.size != 0 && has(unknown.size) ? p_ + unknown.size
                                                                    : skipper_.pass(unknown, p_, depth);
        return policy != key_policy::reject && p_ != nullptr && p_ <= fast_.end;
    }

    KEEPSAKE_COLD void warn_of_unknown_key() {
        warnings.push_back(
            make_diagnostic(errc::unknown_key, concat({complaint::unknown_key, complaint::key_skipped})));
        ++warned_;
    }

    bool read_elements(match& m, void* out, std::size_t depth) {
        std::size_t count = m.to.length;
        if (count == 0) return (p_ = past_zero(fast_, p_)) != nullptr;
        if (count == no_index) {
            p_ = fast_.length(p_, 1, count);
            if (p_ == nullptr) return false;
            can(m).clear(out, fast_.options);
            if (m.to.operations.reserve != nullptr) m.to.operations.reserve(out, count);
        }
        for (std::size_t i = 0; i != count; ++i) {
            const std::size_t before = warned_;
            if (!put(m, out, m.to.kind == shape::tuple ? i : 0, depth + 1, i)) return false;
            if (warned_ != before) lead(before, child_pointer({}, std::to_string(i)));
        }
        return true;
    }

    bool read_map(match& m, void* out, std::size_t depth) {
        const bool as_object = is_object(in_, m.from);
        const std::size_t inner = depth + (as_object ? 1 : 2);
        std::size_t count = 0;
        p_ = fast_.length(p_, 1, count);
        if (p_ == nullptr || inner > fast_.max_depth) return false;
        can(m).clear(out, fast_.options);
        for (std::size_t i = 0; i != count; ++i) {
            source_of entry(fast_.options, [&](part_source&, void* mapped, void* key) {
                const char* const start = p_;
                const std::size_t before = warned_;
                if (!read(known_.part(m, 0), key, inner) || warned_ != before) return false;
                const std::string_view key_bytes(start, p_);
                if (!read(known_.part(m, 1), mapped, inner)) return false;
                if (warned_ != before) lead(before, entry_path(in_, m.from, i, 1, key_bytes));
                return true;
            });
            if (!can(m).put(out, entry) || entry.repeated) return false;
        }
        return true;
    }

    bool read_variant(match& m, void* out, std::size_t depth) {
        std::uint64_t tag = 0;
        p_ = take_count(p_, fast_.end, tag);
        const auto index = static_cast<std::size_t>(tag);
        if (p_ == nullptr || tag >= m.targets.size() || m.targets[index] == no_index) return false;
        const bool wrapped = m.from.label.empty();
        const std::size_t before = warned_;
        if (!put(m, out, index, wrapped ? depth + 1 : depth, m.targets[index])) return false;
        if (wrapped && warned_ != before) lead(before, child_pointer({}, m.from.names[index].text));
        return true;
    }

    const body& in_;
    matches& known_;
    unpacker fast_;
    walker skipper_;
    findings& notes_;
    const char* p_;
    /// The size of `warnings`, which is asked for around every value.
    std::size_t warned_ = 0;
};

}  // namespace keepsake::detail::bin
