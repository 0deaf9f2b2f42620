#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include <keepsake/detail/binary/plans.hpp>
#include <keepsake/detail/binary/walker.hpp>
#include <keepsake/detail/load/scalars.hpp>

namespace keepsake::detail::bin {

/// The fast path of binary data. It follows the plans: it moves fields, widens numbers, and hands all that has not
/// changed to the generated code. It gives up at anything else. `Source` makes the places of its warnings.
template <class Source> class resolver {
public:
    resolver(reader& r, Source& source, const body& in, plans& known)
        : r_(r), source_(source), in_(in), plans_(known), about_(*r.about), depth_(r.depth), view_(r.at.view) {}

    /// The position after the value, or null.
    const char* run(const node& from, const char* p, const read_table& to, void* out) {
        plan& whole = plans_.of(from, to);
        // Only the general reader notes which fields there are.
        if (about_.given != nullptr && !whole.fits && to.kind != shape::sequence && to.kind != shape::map)
            return nullptr;
        p_ = p;
        fast_.unclaimed = static_cast<std::size_t>(in_.end - p);
        return r_.with(no_surroundings, [&] { return read(whole, out, depth_); }) ? p_ : nullptr;
    }

private:
    using way = plan::way;

    [[nodiscard]] KEEPSAKE_INLINE bool has(std::size_t size) const {
        return static_cast<std::size_t>(in_.end - p_) >= size;
    }

    KEEPSAKE_INLINE bool read(plan& known, void* out, std::size_t depth) {
        const node& from = known.from;
        if (known.how == way::number && has(from.size))
            return store_bits(out, known.to.size, bits_at(from, std::exchange(p_, p_ + from.size)));
        if (known.fits) return (p_ = known.generated->read(fast_, p_, out, depth)) != nullptr;
        if (known.how == way::record) return depth < fast_.max_depth && read_record(known, out, depth);
        return read_changed(known, out, depth);
    }

    KEEPSAKE_NOINLINE bool read_changed(plan& known, void* out, std::size_t depth) {
        switch (known.how) {
            case way::enumerator: return read_enumerator(known, out);
            case way::bytes: return read_bytes(known, out);
            case way::scalar: return read_scalar(known, out);
            case way::held: return put(known, out, 0, depth);
            case way::optional:
                if (has(1) && *p_ == 1) return ++p_, read(plans_.part(known, 0), out, depth);
                if (known.to.kind == shape::reference) return read_pointer(known, out, depth);
                p_ = known.to.kind == shape::optional ? past_zero(fast_, p_) : nullptr;
                return p_ != nullptr && (known.to.operations.clear(out, r_.options), true);
            case way::pointer: return read_pointer(known, out, depth);
            case way::owned: return read_owned(known, out, depth);
            case way::elements: return depth < fast_.max_depth && read_elements(known, out, depth);
            case way::map: return read_map(known, out, depth);
            case way::variant: return depth < fast_.max_depth && read_variant(known, out, depth);
            default: return false;
        }
    }

    /// Has `out` make a place for a part, at `index` if it has several, and reads it.
    KEEPSAKE_INLINE bool put(plan& known, void* out, std::size_t part, std::size_t depth, std::size_t index = 0) {
        return put(known, out, plans_.part(known, part), depth, index);
    }

    KEEPSAKE_INLINE bool put(plan& known, void* out, plan& inner, std::size_t depth, std::size_t index) {
        source_of source(r_.options, [&](part_source&, void* place, void*) { return read(inner, place, depth); });
        result<void> said;
        source.said = &said;
        source.index = index;
        return put(known.to, out, source) && is_clean(said);
    }

    KEEPSAKE_INLINE bool put(const read_table& type, void* out, part_source& from) {
        if (!type.operations.has_links) return type.operations.put(out, from);
        return fast_.links.inside(fast_.links.stays_in(type), [&] { return r_.links->put(type, out, from, {}); });
    }

    /// The file may have an optional that is empty, too.
    bool read_pointer(plan& known, void* out, std::size_t depth) {
        const link_operations& can = *known.to.operations.links;
        if (known.to.operations.clear != nullptr) known.to.operations.clear(out, r_.options);
        can.point(out, nullptr, nullptr);
        std::uint64_t start = null_pointer;
        p_ = known.how == way::pointer ? in_.take_id(known.from, p_, start) : past_zero(fast_, p_);
        if (p_ == nullptr || start == null_pointer) return p_ != nullptr;
        if (start == holds_object) return read(plans_.part(known, 0), out, depth);
        fast_.links.refer(fast_.links.number_of(start - holds_object), out, can);
        return depth < fast_.max_depth;
    }

    bool read_owned(plan& known, void* out, std::size_t depth) {
        const graph_mark start = fast_.links.now();
        return read(plans_.part(known, 0), out, depth) && fast_.links.own(start, out, *known.to.operations.links);
    }

    /// A key of an object is text, so only a string is the same there as anywhere.
    bool read_scalar(const plan& known, void* out) {
        if (is_at_key_ && known.from.kind != form::string) return false;
        r_.at = source_.place_of(p_, known.from, view_);
        const std::size_t warnings = r_.notes.count();
        if (!known.to.operations.read(r_, known.to, out) || (is_at_key_ && r_.notes.count() != warnings)) return false;
        return p_ = source_.bytes_at(r_.at), true;
    }

    bool read_enumerator(const plan& known, void* out) {
        const node& from = known.from;
        if (!has(from.size)) return false;
        const std::uint64_t bits = bits_at(from, p_);
        const auto old = static_cast<std::size_t>(std::ranges::lower_bound(from.numbers, bits) - from.numbers.begin());
        if (old == from.count() || from.numbers[old] != bits || known.targets[old] == no_index)
            return read_scalar(known, out);
        p_ += from.size;
        return store_bits(out, known.to.size, known.to.enumerators->values[known.targets[old]]);
    }

    bool read_bytes(const plan& known, void* out) {
        std::string_view bytes;
        const char* const last = take_run(p_, in_.end, bytes);
        if (last == nullptr || (known.to.length != no_index && known.to.length != bytes.size()))
            return read_scalar(known, out);
        const auto room = known.to.operations.bytes(out, bytes.size(), r_.options);
        return room && (bytes.copy(static_cast<char*>(*room), bytes.size()), p_ = last, true);
    }

    bool read_record(plan& known, void* out, std::size_t depth) {
        if (std::uint64_t id = 0; known.from.has_id()) {
            p_ = in_.take_id(known.from, p_, id);
            if (p_ == nullptr || !fast_.links.define(fast_.links.number_of(id), out, *known.to.operations.links))
                return false;
        }
        const per_field<void*> members(known.to.part_count);
        known.to.operations.bind(out, members.data());
        for (std::size_t i = 0; i != known.targets.size(); ++i) {
            const std::size_t target = known.targets[i];
            if (!(target != no_index ? read(plans_.part(known, i), members[target], depth + 1)
                                     : skip(known.from, i, depth)))
                return false;
        }
        if (known.targets.empty()) p_ = past_zero(fast_, p_);
        // Keys that were kept are left to the reader, as one may have a field by now.
        if (known.from.keeps_keys()) p_ = past_zero(fast_, p_);
        if (known.to.keeps_unknown_keys) static_cast<value::object*>(members[known.to.part_count])->clear();
        return p_ != nullptr;
    }

    /// A field that the game's type lacks.
    KEEPSAKE_INLINE bool skip(const node& record, std::size_t index, std::size_t depth) {
        const std::string_view name = record.names[index].text;
        if (depth != depth_ || !about_.has_settled(name)) {
            // These have a meaning to the reader.
            if (name[0] == '$' || name == "rid" || name == "references") return false;
            if (!r_.unknown_key(source_.name_at(p_, record, index, view_))) return false;
        }
        const node& unknown = in_.part(record, index);
        if (unknown.size != 0 && !unknown.checked && unknown.height == 0 && has(unknown.size))
            return p_ += unknown.size, true;
        return (p_ = walker(in_, fast_.max_depth, true).pass(unknown, p_, depth + 1)) != nullptr;
    }

    bool read_elements(plan& known, void* out, std::size_t depth) {
        const node& from = known.from;
        const read_table& to = known.to;
        std::size_t count = from.kind == form::array ? static_cast<std::size_t>(from.detail) : from.count();
        if (from.kind == form::list) {
            p_ = fast_.length(p_, 1, count);
        } else if (from.kind == form::array && from.detail > static_cast<std::uint64_t>(in_.end - p_)) {
            return false;
        } else if (count == 0) {
            p_ = past_zero(fast_, p_);
        }
        if (p_ == nullptr || (to.length != no_index && (to.any_length ? count > to.length : count != to.length)))
            return false;
        if (to.length == no_index) {
            to.operations.clear(out, r_.options);
            auto reserve = to.operations.reserve;
            if (reserve == nullptr && known.generated != nullptr) reserve = known.generated->reserve;
            if (reserve != nullptr) reserve(out, count);
        }
        for (std::size_t i = 0; i != count; ++i) {
            if (!put(known, out, from.kind == form::tuple ? i : 0, depth + 1, i)) return false;
        }
        return true;
    }

    bool read_map(plan& known, void* out, std::size_t depth) {
        const bool as_object = is_object(in_, known.from);
        const std::size_t inner = depth + (as_object ? 1 : 2);
        std::size_t count = 0;
        p_ = fast_.length(p_, 1, count);
        if (p_ == nullptr || inner > fast_.max_depth) return false;
        known.to.operations.clear(out, r_.options);
        source_of entry(r_.options, [&](part_source&, void* mapped, void* key) {
            is_at_key_ = as_object;
            const bool has_key = read(plans_.part(known, 0), key, inner);
            is_at_key_ = false;
            return has_key && read(plans_.part(known, 1), mapped, inner);
        });
        for (; count != 0; --count) {
            if (!put(known.to, out, entry) || entry.repeated) return false;
        }
        return true;
    }

    bool read_variant(plan& known, void* out, std::size_t depth) {
        std::uint64_t tag = 0;
        p_ = take_count(p_, in_.end, tag);
        const auto index = static_cast<std::size_t>(tag);
        if (p_ == nullptr || tag >= known.targets.size()) return false;
        const std::size_t inner = known.from.label.empty() ? depth + 1 : depth;
        if (known.targets[index] != no_index) return put(known, out, index, inner, known.targets[index]);
        const alternatives all(known.to, r_.options.context);
        const std::size_t target = all.names().find_written(known.from.names[index].text);
        const subclass_code* const added = all.code(target);
        return added != nullptr && put(known, out, plans_.part(known, index, *added), inner, target);
    }

    reader& r_;
    Source& source_;
    const body& in_;
    plans& plans_;
    /// Of the value that it starts at.
    const surroundings& about_;
    std::size_t depth_;
    std::size_t view_;
    unpacker fast_{in_.end, 0, r_.options.limits.max_depth, r_.options, r_.fast, r_.links != nullptr, in_.most_id};
    const char* p_ = nullptr;
    bool is_at_key_ = false;
};

KEEPSAKE_ONCE const char* unpack_json(unpacker& c, const char* p, const read_table& type, void* out,
                                      std::size_t depth) {
    std::string_view text;
    p = take_run(p, c.end, text);
    if (p == nullptr || after_bom(text).size() != text.size()) return nullptr;
    // Only the reader links an id in a value to its object.
    for (const std::string_view sign : {"\"$", "\"rid\"", "\\u00"}) {
        if (c.has_ids && text.find(sign) != std::string_view::npos) return nullptr;
    }
    read_options options = c.options;
    options.lenient = false;
    options.limits.max_depth -= depth;
    return is_clean(read_document(in_place_reader(type), out, text, options)) ? p : nullptr;
}

}  // namespace keepsake::detail::bin
