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

template <class Alternative, class... Tagged>
constexpr spellings tag_for([[maybe_unused]] const variant_description<Tagged...>& description) {
    spellings found{built_in_tag<Alternative>()};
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
    template <class... Tagged> static constexpr bool all_belong(const variant_description<Tagged...>& /*tags*/) {
        return (is_alternative<Tagged> && ...);
    }

    template <class T> static constexpr bool is_repeated = (0 + ... + int{std::is_same_v<T, Alternatives>}) > 1;

    static constexpr bool validate() {
        if constexpr ((is_repeated<Alternatives> || ...)) {
            static_assert(never<variant>,
                          "keepsake: a variant has one type twice, and a tag cannot tell them apart; wrap each in a "
                          "struct of its own");
            return false;
        } else if constexpr (!all_belong(description) || (tag_for<Alternatives>(description).unnamed() || ...)) {
            static_assert(never<variant>,
                          "keepsake: each alternative of this variant needs a stable tag, and each tag an "
                          "alternative: describe<V>::value = tagged(tag<A>(\"a\"), ...)");
            return false;
        } else if constexpr (!description.tag_key.empty()) {
            constexpr bool fits = is_plain_name(description.tag_key) &&
                                  (can_hold_tag<model_of<Alternatives>>(description.tag_key) && ...);
            static_assert(fits, "keepsake: with .key(...), every alternative must be a struct without that key");
            return fits;
        } else {
            return true;
        }
    }

public:
    /// False after a `static_assert`, when nothing else should be compiled.
    static constexpr bool valid = validate();
    static constexpr std::size_t count = sizeof...(Alternatives);
    /// Empty when the tag is the only key of an object around the alternative.
    static constexpr std::string_view key = description.tag_key;

    static constexpr std::array<spellings, count> names() { return {tag_for<Alternatives>(description)...}; }
};

template <class Model>
concept usable_variant = Model::kind == shape::variant && tags_of<typename Model::type>::valid;

template <class Variant> inline constexpr const name_table& tag_names = names_of<tags_of<Variant>>::table;
template <class Variant, std::size_t I> using alternative_model = model_of<std::variant_alternative_t<I, Variant>>;

}  // namespace keepsake::detail
