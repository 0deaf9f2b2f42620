#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/detail/reflect/name_table.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>
#include <keepsake/reflect/describe_variant.hpp>

namespace keepsake::detail {

/// Tags that need no declaration, the same on every compiler.
template <class T> constexpr std::string_view built_in_tag() {
    constexpr std::array<std::string_view, 8> integers{"uint8", "uint16", "uint32", "uint64",
                                                       "int8",  "int16",  "int32",  "int64"};
    if (std::is_same_v<T, std::monostate>) return "none";
    if (std::is_same_v<T, bool>) return "bool";
    if (std::is_same_v<T, char>) return "char";
    if (std::is_same_v<T, float>) return "float";
    if (std::is_same_v<T, double>) return "double";
    if (owned_string<T>) return "string";
    if (!std::is_integral_v<T> || sizeof(T) > 8) return {};
    return integers[static_cast<std::size_t>(std::countr_zero(sizeof(T))) + (std::is_signed_v<T> ? 4 : 0)];
}

/// Stands among the tags for the alternative of `.otherwise`, which has none.
inline constexpr std::string_view other_tag = "(any other)";

template <class Alternative, class Other, class Teller, class... Tagged>
constexpr spellings tag_for([[maybe_unused]] const variant_description<Other, Teller, Tagged...>& description) {
    spellings found{std::is_same_v<Alternative, Other> ? other_tag : built_in_tag<Alternative>()};
    [[maybe_unused]] std::size_t i = 0;
    ((found = std::is_same_v<Tagged, Alternative> ? description.tags[i] : found, ++i), ...);
    return found;
}

template <class Model> constexpr bool can_hold_tag([[maybe_unused]] std::string_view key) {
    if constexpr (Model::kind == shape::record) {
        for (const name_entry& entry : field_names<typename Model::type>.entries) {
            if (entry.text == key) return false;
        }
    }
    return Model::kind == shape::record;
}

template <const std::string_view& Key, class Other, class... Alternatives> constexpr bool fit_their_key() {
    if constexpr (Key.empty()) {
        return true;
    } else {
        constexpr bool fits =
            is_plain_name(Key) &&
            ((std::is_same_v<Alternatives, Other> || can_hold_tag<model_of<Alternatives>>(Key)) && ...);
        static_assert(fits, "keepsake: with .key(...), every alternative must be a struct without that key");
        return fits;
    }
}

template <class T, class... Types> constexpr std::size_t index_among() {
    return first_match(std::array<bool, sizeof...(Types)>{std::is_same_v<T, Types>...});
}

/// The alternatives of a variant: their tags, and how to tell, reach and make each. subclass_tags.hpp has another.
template <class Variant> class tags_of;

template <class... Alternatives> class tags_of<std::variant<Alternatives...>> {
    using variant = std::variant<Alternatives...>;

    static constexpr auto description = [] {
        if constexpr (described_variant<variant>) {
            return describe<variant>::value;
        } else {
            return tagged();
        }
    }();

    template <class T> static constexpr bool is_alternative = (std::is_same_v<T, Alternatives> || ...);
    using other_type = typename decltype(description)::other_type;
    static constexpr std::string_view description_key = description.tag_key;

    template <class... Tagged> static constexpr bool all_belong(type_list<Tagged...> /*tags*/) {
        return (is_alternative<Tagged> && ...) && (std::is_void_v<other_type> || is_alternative<other_type>);
    }

    template <class T> static constexpr bool is_repeated = (0 + ... + int{std::is_same_v<T, Alternatives>}) > 1;

    static constexpr bool validate() {
        if constexpr ((is_repeated<Alternatives> || ...)) {
            static_assert(never<variant>,
                          "keepsake: a variant has one type twice, and a tag cannot tell them apart; wrap each in a "
                          "struct of its own");
            return false;
        } else if constexpr (!all_belong(typename decltype(description)::alternatives{}) ||
                             (tag_for<Alternatives>(description).unnamed() || ...)) {
            static_assert(never<variant>,
                          "keepsake: each alternative of this variant needs a stable tag, and each tag an "
                          "alternative: describe<V>::value = tagged(tag<A>(\"a\"), ...)");
            return false;
        } else {
            return fit_their_key<description_key, other_type, Alternatives...>();
        }
    }

public:
    /// False after a `static_assert`, when nothing else should be compiled.
    static constexpr bool valid = validate();
    static constexpr std::size_t count = sizeof...(Alternatives);
    /// Empty when the tag is the only key of an object around the alternative.
    static constexpr std::string_view key = description_key;
    /// The alternative that keeps an object with an unknown tag, or `no_index`.
    static constexpr std::size_t other = index_among<other_type, Alternatives...>();
    static constexpr std::size_t own = no_index;

    template <std::size_t I> using alternative = std::variant_alternative_t<I, variant>;

    /// `no_index` if it holds no value.
    static std::size_t index(const variant& held) { return held.index(); }
    template <std::size_t I> static const alternative<I>& get(const variant& held) { return *std::get_if<I>(&held); }

    /// Makes an alternative the active one, blank.
    template <std::size_t I> static alternative<I>& fill(variant& held) {
        emplace_blank<alternative<I>>([&](auto&&... from) { held.template emplace<I>(std::move(from)...); });
        return *std::get_if<I>(&held);
    }

    static constexpr std::array<spellings, count> names() { return {tag_for<Alternatives>(description)...}; }
};

template <class Model>
concept usable_variant = Model::kind == shape::variant && tags_of<typename Model::type>::valid;

template <class Model>
concept keeps_unknown_tags = usable_variant<Model> && tags_of<typename Model::type>::other != no_index;

template <class Variant> inline constexpr const name_table& tag_names = names_of<tags_of<Variant>>::table;
template <class Variant, std::size_t I>
using alternative_model = model_of<typename tags_of<Variant>::template alternative<I>>;
template <class Variant> using alternative_indices = std::make_index_sequence<tags_of<Variant>::count>;

}  // namespace keepsake::detail
