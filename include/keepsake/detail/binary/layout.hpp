#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/core/limits.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/detail/table/features.hpp>
#include <keepsake/detail/table/type_table.hpp>

// What the compiler knows about a type's bytes, for the fast writer and the fast reader.

namespace keepsake::detail::bin {

// The smallest parts of the format: numbers, counts and text.

inline constexpr bool little_endian = std::endian::native == std::endian::little;

/// Copies a number between memory and the file, in either direction.
template <std::size_t Size> KEEPSAKE_INLINE void copy_number(void* to, const void* from) {
    std::memcpy(to, from, Size);
    if constexpr (!little_endian) std::reverse(static_cast<char*>(to), static_cast<char*>(to) + Size);
}

inline constexpr std::size_t longest_count = 10;

/// A count takes seven bits of each byte, the lowest first.
KEEPSAKE_INLINE char* put_count(char* p, std::uint64_t count) {
    for (; count >= 0x80; count >>= 7U) *p++ = static_cast<char>(count | 0x80U);
    *p = static_cast<char>(count);
    return p + 1;
}

/// Null if the count is cut short, has more than 64 bits, or is longer than it need be.
KEEPSAKE_INLINE const char* take_count(const char* p, const char* end, std::uint64_t& count) {
    if (p == end) return nullptr;
    count = static_cast<unsigned char>(*p++);
    if (count < 0x80) [[likely]]
        return p;
    count &= 0x7FU;
    for (unsigned shift = 7; p != end; shift += 7) {
        const std::uint64_t byte = static_cast<unsigned char>(*p++);
        if (byte == 0 || (shift == 63 && byte != 1)) break;
        count |= (byte & 0x7FU) << shift;
        if (byte < 0x80) return p;
    }
    return nullptr;
}

/// Reads a count, and as many bytes.
KEEPSAKE_INLINE const char* take_run(const char* p, const char* end, std::string_view& run) {
    std::uint64_t size = 0;
    p = take_count(p, end, size);
    if (p == nullptr || size > static_cast<std::size_t>(end - p)) return nullptr;
    run = {p, static_cast<std::size_t>(size)};
    return p + size;
}

/// Copies up to 32 bytes in words that overlap, so that few branches depend on the size.
KEEPSAKE_INLINE void copy_short(char* to, std::string_view text) {
    const auto words = [&]<class Word>(Word) {
        for (std::size_t at = 0; at != 4 * sizeof(Word); at += sizeof(Word)) {
            const std::size_t start = (std::min)(at, text.size() - sizeof(Word));
            std::memcpy(to + start, text.data() + start, sizeof(Word));
        }
    };
    if (text.size() >= 8) {
        words(std::uint64_t{});
    } else if (text.size() >= 2) {
        words(std::uint16_t{});
    } else if (!text.empty()) {
        *to = text[0];
    }
}

/// A pointer starts with one of these counts, or with the id that it refers to plus `holds_object`.
inline constexpr std::uint64_t null_pointer = 0, holds_object = 1;

struct extent {
    /// The fewest bytes that a value takes. A list counts only for its length.
    std::size_t least = 1;
    /// Every value takes exactly `least` bytes. The members below matter only in that case.
    bool fixed = false;
    /// How deep its JSON nests.
    std::size_t height = 0;
    /// Its memory has the same bytes, if its fields lie in their order: see `lies_in_order`.
    bool raw = false;
    /// Some bytes are no value, so a read has to look.
    bool checked = false;
    /// It has an enum that may not be writable, so a write has to look.
    bool watched = false;
};

/// The extent of parts that stand side by side, `times` over. A value with no parts is one zero byte.
constexpr extent join(std::initializer_list<extent> parts, std::size_t times, std::size_t size_if_copyable) {
    if (parts.size() == 0 || times == 0) return {.fixed = true, .height = 1, .checked = true};
    extent all{.least = 0, .fixed = true, .raw = true};
    for (const extent& part : parts) {
        all = {all.least + part.least * times,
               all.fixed && part.fixed,
               (std::max)(all.height, part.height + 1),
               all.raw && part.raw,
               all.checked || part.checked,
               all.watched || part.watched};
    }
    all.raw = all.raw && all.least == size_if_copyable;
    return all;
}

template <class Model> constexpr extent measure();
template <class Model> inline constexpr extent extent_of = measure<Model>();

template <class Model>
concept array_model = Model::kind == shape::sequence && fixed_list<typename Model::type>;

template <class Model> constexpr extent measure() {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::boolean) {
        return {.fixed = true, .raw = sizeof(bool) == 1, .checked = true};
    } else if constexpr (kind == shape::integer || kind == shape::floating || kind == shape::character) {
        return {.least = sizeof(T), .fixed = true, .raw = little_endian};
    } else if constexpr (kind == shape::enumeration) {
        constexpr const enum_table& table = enum_table_of<T>;
        constexpr enum_settings is = table.settings;
        constexpr bool all_scanned = is.low <= table.min && std::cmp_greater_equal(is.high, table.max);
        return {sizeof(T),
                true,
                0,
                little_endian,
                is.closed || table.max == 1,
                is.closed || !(is.flags || is.as_numbers || is.open || all_scanned)};
    } else if constexpr (array_model<Model>) {
        return join({extent_of<typename Model::element>}, fixed_size_of<T>, sizeof(T));
    } else if constexpr (kind == shape::record || kind == shape::tuple) {
        extent all = []<class... Parts>(type_list<Parts...>) {
            return join({extent_of<Parts>...}, 1,
                        kind == shape::record && std::is_trivially_copyable_v<T> ? sizeof(T) : 0);
        }(parts_of<Model>());
        if (keeps_unknown_keys<Model> || std::is_polymorphic_v<T> || has_identity<T>) all.fixed = all.raw = false;
        return all;
    } else {
        return {};
    }
}

template <class Model>
concept has_parts = Model::kind == shape::record || Model::kind == shape::tuple || array_model<Model>;

template <class Model>
concept has_no_parts = (array_model<Model> && fixed_size_of<typename Model::type> == 0) ||
                       (has_parts<Model> && indices_of(parts_of<Model>()).size() == 0);

/// A description may list fields in any order. The optimizer makes a constant of this.
template <class Model> KEEPSAKE_INLINE bool lies_in_order([[maybe_unused]] const typename Model::type& value) {
    if constexpr (Model::kind == shape::record) {
        const char* next = reinterpret_cast<const char*>(std::addressof(value));
        return each_part<Model>(value, [&]<class Part>(Part, const auto& part) {
            return std::exchange(next, next + sizeof part) == static_cast<const void*>(std::addressof(part)) &&
                   lies_in_order<Part>(part);
        });
    } else if constexpr (Model::kind == shape::sequence) {
        return lies_in_order<typename Model::element>(value[0]);
    } else {
        return true;
    }
}

/// A list or an array whose elements may be copied as one block.
template <class Model>
concept raw_list = extent_of<typename Model::element>.raw && !set_like<typename Model::type> &&
                   std::contiguous_iterator<decltype(std::begin(std::declval<typename Model::type&>()))>;

/// All that comes before the data: the magic, the version and the schema, with the classes that `with` registers.
std::string make_header(const facts_table& root, const context& with = {});

/// The header is made on first use and never destroyed, as a static object may save from its destructor.
template <class Model> std::string_view header_of() {
    static const std::string* const header = new std::string(make_header(table_holder<Model, no_operations>::table));
    return *header;
}

/// Adds up the bytes that a value will take, so that a long write needs one allocation. It runs no adapter, makes no
/// JSON and follows no pointer that may be shared, so such parts count as one byte.
class estimate {
public:
    explicit estimate(const limits& most) : most_(most) {}

    std::uint64_t total = 0;

    /// False once it has met a limit, as the write will.
    template <class Model> bool add([[maybe_unused]] const typename Model::type& value, std::size_t depth) {
        using T = typename Model::type;
        constexpr shape kind = Model::kind;
        if constexpr (extent_of<Model>.fixed) {
            total += extent_of<Model>.least;
        } else if constexpr ((kind == shape::string && !char_buffer<T>) || kind == shape::bytes) {
            add_run(std::size(value), 1);
        } else if (depth > most_.max_depth || total > most_.max_size) {
            return false;
        } else if constexpr (kind == shape::optional) {
            return ++total, !value || add<typename Model::element>(content_of<Model>(value), depth);
        } else if constexpr (has_parts<Model>) {
            return each_part<Model>(value,
                                    [&]<class Part>(Part, const auto& part) { return add<Part>(part, depth + 1); });
        } else if constexpr (kind == shape::sequence || kind == shape::map) {
            return add_items<Model>(value, depth + 1);
        } else if constexpr (usable_variant<Model>) {
            return ++total, add_alternative(value, depth + 1, alternative_indices<T>{});
        } else {
            ++total;
        }
        return true;
    }

private:
    void add_run(std::uint64_t count, std::size_t each) {
        total += (static_cast<unsigned>(std::bit_width(count | 1U)) + 6) / 7 + count * each;
    }

    template <class Model> bool add_items(const typename Model::type& items, std::size_t depth) {
        add_run(items.size(), 0);
        if constexpr (Model::kind == shape::map) {
            for (const auto& entry : items) {
                if constexpr (Model::layout::form != map_form::keyed) add<typename Model::key>(entry.first, depth);
                if (!add<typename Model::mapped>(entry.second, depth)) return false;
            }
        } else if constexpr (constexpr extent each = extent_of<typename Model::element>; each.fixed) {
            total += std::uint64_t{items.size()} * each.least;
        } else {
            for (const auto& item : items) {
                if (!add<typename Model::element>(item, depth)) return false;
            }
        }
        return true;
    }

    template <class Variant, std::size_t... I>
    bool add_alternative(const Variant& held, [[maybe_unused]] std::size_t depth, std::index_sequence<I...> /*tags*/) {
        using tags = tags_of<Variant>;
        [[maybe_unused]] const std::size_t index = tags::index(held);
        return ((I != index || add<alternative_model<Variant, I>>(tags::template get<I>(held), depth)) && ...);
    }

    const limits& most_;
};

/// Returns 0 if the value is past a limit.
template <class Model> std::size_t estimate_root(const void* object, const limits& most) {
    estimate size(most);
    const bool fits = size.add<Model>(*static_cast<const typename Model::type*>(object), 0);
    return fits && size.total <= most.max_size ? static_cast<std::size_t>(size.total) : 0;
}

}  // namespace keepsake::detail::bin
