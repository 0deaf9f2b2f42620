#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/binary/wire.hpp>
#include <keepsake/detail/table/features.hpp>
#include <keepsake/detail/table/type_table.hpp>

// What the compiler knows about a type's bytes, for the fast writer and the fast reader.

namespace keepsake::detail::bin {

struct extent {
    /// The fewest bytes that a value takes. A list counts only for its length.
    std::size_t least = 1;
    /// Every value takes just so many. The rest is only of use if so.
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

/// Of parts side by side, `times` over. A value with no parts is one zero byte.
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
        if (keeps_unknown_keys<Model> || std::is_polymorphic_v<T>) all.fixed = all.raw = false;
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

/// Where the root has pointers, such a part is kept as JSON, as that is where ids are given and followed.
template <class Model>
concept may_hold_ids = Model::kind >= shape::optional && (features_of<Model>.links || features_of<Model>.free_form);

/// A record that has no id itself is split into its fields even so, which keeps the others in binary.
template <class Model>
concept splits = Model::kind == shape::record && !has_identity<typename Model::type> && !keeps_unknown_keys<Model>;

struct layout_facts {
    bool holds_ids;
    bool is_split;

    template <class Model> static constexpr layout_facts of() { return {may_hold_ids<Model>, splits<Model>}; }
};
using layout_table = type_table<layout_facts>;

/// All that comes before the data: the magic, the version and the schema.
std::string make_header(const layout_table& root, bool has_pointers);

/// Made on first use and never destroyed, as a static object may save from its destructor.
template <class Model> std::string_view header_of() {
    static const std::string* const header =
        new std::string(make_header(table_holder<Model, layout_facts>::table, has_pointers<Model>));
    return *header;
}

}  // namespace keepsake::detail::bin
