#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include <keepsake/core/text.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake::detail {

struct name_entry {
    std::string_view text{};
    std::size_t index{};
};

/// Four characters and the length tell nearly all names apart, at a cost that does not depend on the length.
constexpr std::size_t hash_name(std::string_view name) {
    const std::size_t size = name.size();
    const auto at = [name](std::size_t i) { return std::uint32_t{static_cast<unsigned char>(name[i])}; };
    const std::uint32_t mixed = at(0) | at(size / 2) << 8U | at(size - 1) << 16U | at((size - 1) * 7 / 8) << 24U;
    return ((mixed + static_cast<std::uint32_t>(size) * 97U) * 0x9E3779B1U) >> 16U;
}

/// FNV-1a tells apart the names that `hash_name` cannot, such as `Quest_001_Done` and `Quest_002_Done`.
constexpr std::size_t hash_whole_name(std::string_view name) {
    std::uint32_t hash = 2166136261U;
    for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    return hash ^ hash >> 16U;
}

template <class Word> KEEPSAKE_INLINE Word load_word(const char* p) {
    Word word;
    std::memcpy(&word, p, sizeof word);
    return word;
}

/// `memcmp` for short, non-empty names, without the call.
KEEPSAKE_INLINE bool same_bytes(const char* a, const char* b, std::size_t size) {
    using wide = std::uint64_t;
    using narrow = std::uint32_t;
    if (size >= 8) {
        for (std::size_t i = 0; i + 8 < size; i += 8) {
            if (load_word<wide>(a + i) != load_word<wide>(b + i)) return false;
        }
        return load_word<wide>(a + size - 8) == load_word<wide>(b + size - 8);
    }
    if (size >= 4) {
        return load_word<narrow>(a) == load_word<narrow>(b) &&
               load_word<narrow>(a + size - 4) == load_word<narrow>(b + size - 4);
    }
    return a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1];
}

/// Finds a field, an enumerator or a tag by its name or an alias.
struct name_table {
    static constexpr std::size_t none = ~std::size_t{};

    std::size_t count{};                       ///< Things named. Their written names are the first entries, in order.
    std::span<const name_entry> entries{};     ///< Names, then aliases.
    std::span<const std::uint16_t> buckets{};  ///< An open hash table of entry numbers plus one.
    bool hashes_whole_names = false;

    [[nodiscard]] constexpr std::string_view name(std::size_t index) const { return entries[index].text; }

    /// Finds a name or an alias.
    [[nodiscard]] KEEPSAKE_INLINE std::size_t find(std::string_view text) const {
        const std::size_t entry = find_entry(text);
        return entry != none ? entries[entry].index : none;
    }

    /// Finds only a name that is written, and no alias.
    [[nodiscard]] KEEPSAKE_INLINE std::size_t find_written(std::string_view text) const {
        const std::size_t entry = find_entry(text);
        return entry < count ? entry : none;
    }

    [[nodiscard]] KEEPSAKE_INLINE std::size_t find_entry(std::string_view text) const {
        if (text.empty()) return none;
        for (std::size_t at = hashes_whole_names ? hash_whole_name(text) : hash_name(text);; ++at) {
            const std::size_t slot = buckets[at & (buckets.size() - 1)];
            if (slot == 0) return none;
            const std::string_view known = entries[slot - 1].text;
            if (known.size() == text.size() && same_bytes(known.data(), text.data(), text.size())) return slot - 1;
        }
    }

    /// The only one that differs from `text` by ASCII letter case alone.
    [[nodiscard]] KEEPSAKE_NOINLINE std::size_t find_ignoring_case(std::string_view text) const {
        std::size_t found = none;
        for (const name_entry& entry : entries) {
            if (!equal_ignoring_case(entry.text, text)) continue;
            if (found != none && found != entry.index) return none;
            found = entry.index;
        }
        return found;
    }

    /// Tries the exact spelling first, and then any letter case.
    [[nodiscard]] std::size_t find_in_any_case(std::string_view text) const {
        const std::size_t index = find(text);
        return index != none ? index : find_ignoring_case(text);
    }

    /// `one of "a", "b"`, for a message.
    [[nodiscard]] KEEPSAKE_COLD std::string choices() const {
        constexpr std::size_t most = 24;
        std::string text = "one of ";
        for (std::size_t i = 0; i < count && i < most; ++i) text += concat({i == 0 ? "\"" : ", \"", name(i), "\""});
        if (count > most) text += concat({" and ", std::to_string(count - most), " more"});
        return text;
    }
};

/// Whether a declared name stands in a file as it is, which lets it be copied and compared unescaped.
constexpr bool is_plain_name(std::string_view name) {
    const char* p = name.data();
    for (const char* const end = p + name.size(); p != end;) {
        if (*p >= ' ' && *p <= '~' && *p != '"' && *p != '\\') {
            ++p;
            continue;
        }
        const utf8_character c = decode_utf8(p, end);
        if (!c.valid || c.code < 0x7F) return false;
        p += c.size;
    }
    return !name.empty();
}

struct filled_buckets {
    bool hashes_whole_names;
    bool names_are_unique;
};

/// Fills the buckets of a `name_table`, which are zero. It starts over with the whole hash if the quick one crowds the
/// names together.
constexpr filled_buckets fill_buckets(const name_entry* entries, std::size_t size, std::uint16_t* buckets,
                                      std::size_t slot_count, bool whole = false) {
    bool unique = true;
    for (std::size_t i = 0; i != size; ++i) {
        const std::string_view text = entries[i].text;
        std::size_t at = (whole ? hash_whole_name(text) : hash_name(text)) % slot_count;
        for (std::size_t probes = 0; buckets[at] != 0; at = (at + 1) % slot_count) {
            unique = unique && entries[buckets[at] - 1U].text != text;
            if (whole || ++probes <= 8) continue;
            for (std::size_t slot = 0; slot != slot_count; ++slot) buckets[slot] = 0;
            return fill_buckets(entries, size, buckets, slot_count, true);
        }
        buckets[at] = static_cast<std::uint16_t>(i + 1);
    }
    return {whole, unique};
}

/// What a `name_table` points into. It depends on the size alone, so that types share its code.
template <std::size_t Entries> struct name_storage {
    static constexpr std::size_t slot_count = std::bit_ceil(Entries * 4 + 1);

    name_entry entries[Entries + 1]{};
    std::uint16_t buckets[slot_count]{};
    std::size_t size{};
    filled_buckets filled{false, true};
    bool plain = true;
    bool overflowed = false;

    template <std::size_t Count> constexpr explicit name_storage(const std::array<std::string_view, Count>& names) {
        for (std::size_t i = 0; i != Count; ++i) add(names[i], i);
        fill_slots();
    }

    template <std::size_t Count> constexpr explicit name_storage(const std::array<spellings, Count>& names) {
        for (std::size_t i = 0; i != Count; ++i) add(names[i].name, i);
        for (std::size_t i = 0; i != Count; ++i) {
            for (std::size_t k = 0; k != names[i].alias_count; ++k) add(names[i].aliases[k], i);
            overflowed = overflowed || names[i].overflowed;
        }
        fill_slots();
    }

private:
    constexpr void add(std::string_view text, std::size_t index) {
        entries[size++] = {text, index};
        plain = plain && is_plain_name(text);
    }

    constexpr void fill_slots() {
        if (plain) filled = fill_buckets(entries, size, buckets, slot_count);
    }
};

template <std::size_t Count> constexpr std::size_t count_entries(const std::array<std::string_view, Count>& /*names*/) {
    return Count;
}

template <std::size_t Count> constexpr std::size_t count_entries(const std::array<spellings, Count>& names) {
    std::size_t total = Count;
    for (const spellings& one : names) total += one.alias_count;
    return total;
}

/// The table for `Source::names()`, an array of `spellings` or of names alone.
template <class Source> class names_of {
    static constexpr auto source = Source::names();
    static constexpr name_storage<count_entries(source)> built{source};

    static constexpr name_table checked() {
        static_assert(built.filled.names_are_unique,
                      "keepsake: two names or aliases in this describe<T> collide; change one of them");
        static_assert(built.plain,
                      "keepsake: a name must be UTF-8 text, not empty, with no quote, backslash or control character");
        static_assert(!built.overflowed, "keepsake: a name takes at most 8 aliases; move older ones to a migration");
        return {source.size(),
                {built.entries, built.size},
                {built.buckets, built.slot_count},
                built.filled.hashes_whole_names};
    }

public:
    static constexpr name_table table = checked();
};

/// The parts of `Namespace.Class, Assembly`, as Newtonsoft spells a type. A generic class has more of both in brackets.
struct dotnet_name {
    constexpr explicit dotnet_name(std::string_view tag) : type(tag.substr(0, tag.find(", ", tag.rfind(']') + 1))) {
        const std::size_t dot = type.substr(0, type.find('[')).rfind('.');
        if (dot != std::string_view::npos) space = type.substr(0, dot);
        name = type.substr(dot + 1);
        if (type.size() != tag.size()) assembly = tag.substr(type.size() + 2);
    }

    /// The namespace and the class.
    std::string_view type;
    std::string_view space, name, assembly;
};

}  // namespace keepsake::detail
