#pragma once

#include <cstddef>

#include <keepsake/detail/json/reader/reader.hpp>

// The shapes that hold values with no keys: optionals, lists, tuples, and what an adapter stores.

namespace keepsake::detail {

/// A source that reads the value that the reader is at, as the table's only part.
inline auto only_part(reader& r, const read_table& type) {
    return source_of(r.options,
                     [&r, &inner = type.part(0)](part_source&, void* part, void*) { return r.read(inner, part); });
}

template <> KEEPSAKE_ONCE bool read_as<shape::optional>(reader& r, const read_table& type, void* out) {
    if (r.take_null()) return type.operations.clear(out, r.options), true;
    auto content = only_part(r, type);
    return type.operations.put(out, content);
}

template <> KEEPSAKE_ONCE bool read_as<shape::adapted>(reader& r, const read_table& type, void* out) {
    const token start = r.at;
    source_of stored(r.options, [&](part_source& self, void* part, void*) {
        const std::size_t postponed = r.migrated->postponed;
        // The game's adapter must not be given blanks that are not in the file.
        if (r.read(type.part(0), part))
            return r.migrated->postponed == postponed || r.fail(*start, make_diagnostic(errc::invalid_state, {}));
        self.fell_back = type.has_fallback && r.falls_back(*start);
        if (self.fell_back) r.at = start;
        return self.fell_back && r.skip_value();
    });
    result<void> said;
    stored.said = &said;
    const bool read = r.put(type, out, stored, start);
    return is_clean(said) ? read : r.absorb(*start, said);
}

/// Validates the list that opens here, and moves past it.
inline bool count_elements(reader& r, std::size_t& count) {
    if (r.peek() != '[') return r.mismatch("a list");
    count = 0;
    return r.each_item(']', [&] {
        ++count;
        return r.skip_value();
    });
}

/// An array too. Under salvage a wrong length must leave the target alone, so it is checked first.
template <> KEEPSAKE_ONCE bool read_as<shape::tuple>(reader& r, const read_table& type, void* out) {
    if (r.peek() != '[') return r.mismatch("a list");
    const token start = r.at;
    std::size_t count = 0;
    if (r.options.salvage && !type.any_length) {
        if (!count_elements(r, count)) return false;
        if (count != type.length) return r.reject_length(*start, type.length, count);
        r.at = start;
        count = 0;
    }
    source_of element(r.options, [&](part_source& self, void* part, void*) {
        return r.read(type.part(type.kind == shape::tuple ? self.index : 0), part);
    });
    const bool read = r.each_element([&] {
        element.index = count++;
        return element.index < type.length ? type.operations.put(out, element) : r.skip_value();
    });
    return read && r.check_length(*start, type, count);
}

template <> KEEPSAKE_ONCE bool read_as<shape::sequence>(reader& r, const read_table& type, void* out) {
    if (type.length != no_index) return read_as<shape::tuple>(r, type, out);
    if (r.peek() != '[') return r.null_or_mismatch("a list") && (type.operations.clear(out, r.options), true);
    type.operations.clear(out, r.options);
    if (type.operations.reserve != nullptr && r.peek(r.at + 1) != ']')
        type.operations.reserve(out, r.most_elements(r.at));
    auto element = only_part(r, type);
    return r.each_element([&] { return r.put(type, out, element, r.at); });
}

}  // namespace keepsake::detail
