#pragma once

#include <array>
#include <string_view>

#include <keepsake/reflect/describe.hpp>

namespace keepsake {
namespace detail {

template <class Alternative> struct tag_description : nameable<tag_description<Alternative>> {};

template <class... Types> struct type_list;

template <class Other, class Teller, class... Alternatives> struct variant_description {
    using other_type = Other;
    using alternatives = type_list<Alternatives...>;

    std::array<spellings, sizeof...(Alternatives)> tags{};
    std::string_view tag_key{};
    Teller teller{};
    bool is_open{};

    /// Stores the tag under this key inside the alternative, which must be a struct: `{"$type":"sword","damage":3}`.
    [[nodiscard]] constexpr variant_description key(std::string_view name) const {
        return {tags, name, teller, is_open};
    }

    /// For the `subclasses` of a topmost base: more are added at run time, to a `subclass_registry` in the context.
    [[nodiscard]] constexpr variant_description open() const { return {tags, tag_key, teller, true}; }

    /// An object with an unknown tag is kept whole, and written back. For a variant, `Holder` is its alternative
    /// `value`. For subclasses, it is a subclass with a `value` among its members.
    template <class Holder>
    [[nodiscard]] constexpr variant_description<Holder, Teller, Alternatives...> otherwise() const {
        return {tags, tag_key, teller, is_open};
    }

    /// For subclasses without RTTI: a member function of the base, or a function that takes it, gives an object's tag.
    /// For the class of `otherwise` it gives an empty one.
    ///
    /// It also serves a base with no virtual function. Write `tagged(...).told_by(&Item::tag)`.
    ///
    /// If a subclass inherits the tag of its base, writing either of them fails. To find that out, the first write of a
    /// class makes one object of each listed subclass, and a registry's `add` makes one too. So the tag must be right
    /// from construction on. A subclass that has no tag and gives another's is taken for that class.
    template <class Function>
    [[nodiscard]] constexpr variant_description<Other, Function, Alternatives...> told_by(Function function) const {
        return {tags, tag_key, function, is_open};
    }
};

template <class T>
concept described_variant = described<T> && requires { completed<T>::value.tag_key; };

}  // namespace detail

/// The name that stands for one alternative of a variant, or one subclass, in a file.
template <class Alternative> constexpr detail::tag_description<Alternative> tag(std::string_view name) {
    return detail::tag_description<Alternative>{}.name(name);
}

/// The tags of a variant or of the `subclasses` of a base, in any order. It is stored as `{"sword":{"damage":3}}`
/// unless `.key()` says otherwise.
template <class... Alternatives>
constexpr detail::variant_description<void, detail::nothing, Alternatives...> tagged(
    detail::tag_description<Alternatives>... tags) {
    return {{tags.names...}};
}

}  // namespace keepsake
