#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>

#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/record_fields.hpp>
#include <keepsake/reflect/describe_variant.hpp>
#include <keepsake/reflect/subclass_registry.hpp>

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

/// The alternatives of a variant: their tags, and how to tell, reach and make each.
template <class Variant> class tags_of;

template <class... Alternatives> class tags_of<std::variant<Alternatives...>> {
    using variant = std::variant<Alternatives...>;

    static constexpr auto description = [] {
        if constexpr (described_variant<variant>) {
            return completed<variant>::value;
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
        } else if constexpr (description.is_open) {
            static_assert(never<variant>,
                          "keepsake: .open() is for the `subclasses` of a base; a variant keeps an unknown tag with "
                          ".otherwise<keepsake::value>()");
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
    static constexpr bool is_open = false;

    template <std::size_t I> using alternative = std::variant_alternative_t<I, variant>;

    /// `no_index` if it holds no value.
    static std::size_t index(const variant& held) { return held.index(); }
    template <std::size_t I> static const alternative<I>& get(const variant& held) { return *std::get_if<I>(&held); }

    /// Makes an alternative the active one, blank.
    template <std::size_t I> static alternative<I>& fill(variant& held, const context& with) {
        emplace_blank<alternative<I>>(with, [&](auto&&... from) { held.template emplace<I>(std::move(from)...); });
        return *std::get_if<I>(&held);
    }

    static constexpr std::array<spellings, count> names() { return {tag_for<Alternatives>(description)...}; }
};

template <class Model>
concept usable_variant = Model::kind == shape::variant && tags_of<typename Model::type>::valid;

template <class Model>
concept keeps_unknown_tags = usable_variant<Model> && tags_of<typename Model::type>::other != no_index;

/// A pointer into a hierarchy that a registry adds to.
template <class Model>
concept open_variant = usable_variant<Model> && tags_of<typename Model::type>::is_open;

template <class Variant> inline constexpr const name_table& tag_names = names_of<tags_of<Variant>>::table;
template <class Variant, std::size_t I>
using alternative_model =
    model_of<typename tags_of<Variant>::template alternative<I>, typename alternative_via<Variant, I>::type>;
template <class Variant> using alternative_indices = std::make_index_sequence<tags_of<Variant>::count>;

// A pointer into a class hierarchy is a variant, with its own ways to choose and to reach the alternative.

template <class Above, class... Tagged> constexpr auto tags_below(type_list<Tagged...> /*listed*/);

/// The subclasses that `Class` lists, and those that they list in turn.
template <class Class, class Above = void> constexpr auto tags_under() {
    if constexpr (declares_subclasses<Class>::value && !std::is_same_v<Class, Above>) {
        return tags_below<Class>(typename std::remove_const_t<decltype(describe<Class>::subclasses)>::alternatives{});
    } else {
        return std::tuple<>();
    }
}

template <class Above, class... Tagged> constexpr auto tags_below(type_list<Tagged...> /*listed*/) {
    return std::tuple_cat(std::tuple(tag_description<Tagged>{{tag_for<Tagged>(describe<Above>::subclasses)}}...),
                          tags_under<Tagged, Above>()...);
}

template <class Class, class T>
using if_held_by = std::conditional_t<std::is_base_of_v<Class, T> && !std::is_abstract_v<T>, type_list<T>, type_list<>>;

/// Lists the classes that a pointer to `Class` can hold, each once.
template <class Class, class... Listed> constexpr auto reachable(type_list<Listed...> /*listed*/) {
    return without_repeats(type_list<>{}, (type_list<>{} + ... + if_held_by<Class, Listed>{}));
}

template <class... Tagged> type_list<Tagged...> tagged_types(const std::tuple<tag_description<Tagged>...>& /*tags*/);

template <class Class> struct hierarchy_of {
    using root = hierarchy_root<Class>;
    static constexpr const auto& description = describe<root>::subclasses;
    static constexpr auto tags = tags_under<root>();
    using other = typename std::remove_cvref_t<decltype(description)>::other_type;
    using listed = decltype(tagged_types(tags));
    using alternatives = decltype(reachable<Class>(
        listed{} + std::conditional_t<std::is_void_v<other>, type_list<>, type_list<other>>{}));

    static constexpr std::string_view key = description.tag_key;
    static constexpr bool is_open = description.is_open;
    static constexpr bool is_told = !std::is_same_v<decltype(description.teller), nothing>;
    static constexpr bool uses_teller = is_told && !(has_rtti && std::is_polymorphic_v<Class>);

    template <class T> static constexpr spellings tag_of() {
        spellings found{std::is_same_v<T, other> ? other_tag : std::string_view()};
        std::apply(
            [&]<class... Tagged>(const tag_description<Tagged>&... one) {
                ((found = std::is_same_v<Tagged, T> && found.unnamed() ? one.names : found), ...);
            },
            tags);
        return found;
    }

    template <class T> static constexpr bool lists() { return !tag_of<T>().unnamed(); }
};

/// The source of the names of the listed classes that a pointer to `Class` can hold.
template <class Class> struct listed_tags {
    static constexpr auto names() {
        return []<class... Listed>(type_list<Listed...>) {
            return std::array<spellings, sizeof...(Listed)>{hierarchy_of<Class>::template tag_of<Listed>()...};
        }(typename hierarchy_of<Class>::alternatives{});
    }
};

/// `base` is known to be a part of a `T`.
template <class T, class Base> const T& downcast(const Base& base) {
    if constexpr (requires { static_cast<const T*>(std::addressof(base)); }) {
        return static_cast<const T&>(base);
    } else {
        // The base is virtual. This cast needs no RTTI.
        const void* const whole = dynamic_cast<const void*>(std::addressof(base));
        return *static_cast<const T*>(whole);
    }
}

/// False if `Base` is a base of `T` and has fields, and no `base<...>` leads to it.
template <class T, class Base> constexpr bool names_base() {
    if constexpr (std::is_base_of_v<Base, T> && described_record<Base>) {
        return std::tuple_size_v<decltype(completed<Base>::value.fields)> == 0 ||
               []<class... Named>(type_list<Named...>) { return (std::is_same_v<Named, Base> || ...); }(lineage<T>{});
    } else {
        return true;
    }
}

/// Whether the fields of each tagged base are among those of `T`.
template <class T, class Root, class... Listed> constexpr bool has_its_bases(type_list<Listed...> /*listed*/) {
    return !described_record<T> || (names_base<T, Root>() && ... && names_base<T, Listed>());
}

/// False after a `static_assert`, if a pointer to `Class` would lose something of one of these.
template <class Class, class... Subclasses> constexpr bool are_subclasses_of() {
    using hierarchy = hierarchy_of<Class>;
    if constexpr (has_identity<Class> && !(has_identity<Subclasses> && ...)) {
        static_assert(never<Class>,
                      "keepsake: a subclass of a type with .identity() must list base<...> among its members");
    } else if constexpr (!(has_its_bases<Subclasses, typename hierarchy::root>(typename hierarchy::listed{}) && ...)) {
        static_assert(never<Class>,
                      "keepsake: a subclass would lose the fields of its base; list base<...> among its members");
    } else {
        return true;
    }
    return false;
}

template <class Pointer, class Class, class Alternatives> class subclass_tags;

template <class Pointer, class Class, class... Alternatives>
class subclass_tags<Pointer, Class, type_list<Alternatives...>> {
    using hierarchy = hierarchy_of<Class>;
    using other_type = typename hierarchy::other;
    static constexpr bool uses_teller = hierarchy::uses_teller;

    template <class... Listed> static constexpr bool all_derive(type_list<Listed...> /*listed*/) {
        return (std::is_base_of_v<typename hierarchy::root, Listed> && ...);
    }

    static constexpr bool validate() {
        if constexpr (!all_derive(typename hierarchy::listed{}) ||
                      (sizeof...(Alternatives) == 0 && !hierarchy::is_open)) {
            static_assert(never<Class>,
                          "keepsake: `subclasses` must tag classes that derive from the one that it describes");
        } else if constexpr (!std::is_void_v<other_type> && !std::is_base_of_v<typename hierarchy::root, other_type>) {
            static_assert(never<Class>,
                          "keepsake: for subclasses, .otherwise<...>() takes a subclass that holds a keepsake::value");
        } else if constexpr (!is_instance<Pointer, std::shared_ptr> && !std::has_virtual_destructor_v<Class> &&
                             !((std::is_same_v<Class, Alternatives> && ...) &&
                               (!hierarchy::is_open || std::is_final_v<Class>))) {
            static_assert(never<Class>,
                          "keepsake: a pointer that owns through a base class needs a virtual destructor there");
        } else if constexpr (!hierarchy::is_told && !(has_rtti && std::is_polymorphic_v<Class>) &&
                             !std::is_final_v<Class>) {
            static_assert(never<Class>,
                          "keepsake: without RTTI or a virtual function, the subclasses need a function that gives an "
                          "object's tag: tagged(...).told_by(&Base::tag)");
        } else if constexpr (are_subclasses_of<Class, Alternatives...>()) {
            return fit_their_key<hierarchy::key, other_type, Alternatives...>();
        }
        return false;
    }

    static std::size_t index_by_type([[maybe_unused]] const Class& object) {
#if defined(KEEPSAKE_RTTI)
        static const std::array<const std::type_info*, count> types{&typeid(Alternatives)...};
        const std::type_info* const type = &typeid(object);
        // Comparing two unequal `type_info`s compares their names, so the addresses are tried first.
        for (std::size_t i = 0; i < count; ++i) {
            if (types[i] == type) return i;
        }
        for (std::size_t i = 0; i < count; ++i) {
            if (*types[i] == *type) return i;
        }
        return no_index;
#else
        return 0;
#endif
    }

    static decltype(auto) told_tag(const Class& object) {
        return call_on(hierarchy::description.teller, static_cast<const typename hierarchy::root&>(object));
    }

    static std::size_t index_by_tag(const Class& object) {
        const auto& tag = told_tag(object);
        return std::string_view(tag).empty() ? other : names_of<tags_of<Pointer>>::table.find_written(tag);
    }

    /// Whether `T` derives from `Base`, and a new one gives the tag of `Base`.
    template <class T, class Base> static bool inherits_tag() {
        if constexpr (std::is_base_of_v<Base, T> && !std::is_same_v<Base, T> && made_alone<T>) {
            return index_by_tag(*blank_holder<T>(context())) == index_among<Base, Alternatives...>();
        } else {
            return false;
        }
    }

    /// Whether a subclass gives the tag of `Base`. The first call makes one object of each subclass to find out.
    template <class Base> static bool is_tag_inherited() {
        if constexpr ((0 + ... + int{std::is_base_of_v<Base, Alternatives>}) > 1) {
            static const bool is_inherited = (inherits_tag<Alternatives, Base>() || ...);
            return is_inherited;
        } else {
            return false;
        }
    }

public:
    static constexpr bool valid = validate();
    static constexpr std::size_t count = sizeof...(Alternatives);
    static constexpr std::string_view key = hierarchy::key;
    static constexpr bool is_open = hierarchy::is_open;
    static constexpr std::size_t other = index_among<other_type, Alternatives...>();
    /// The alternative that is the pointer's own class.
    static constexpr std::size_t own = index_among<Class, Alternatives...>();

    template <std::size_t I> using alternative = std::tuple_element_t<I, std::tuple<Alternatives...>>;

    static constexpr std::array<spellings, count> names() { return listed_tags<Class>::names(); }

    /// `no_index` for an object of a class that is not listed.
    static std::size_t index(const Pointer& pointer) {
        if constexpr (uses_teller) {
            return index_by_tag(*pointer);
        } else {
            return index_by_type(*pointer);
        }
    }

    /// Whether an object with this index may be of a subclass.
    static bool is_ambiguous([[maybe_unused]] std::size_t told) {
        if constexpr (uses_teller) {
            return ((told == index_among<Alternatives, Alternatives...>() && is_tag_inherited<Alternatives>()) || ...);
        } else {
            return false;
        }
    }

    template <std::size_t I> static const alternative<I>& get(const Pointer& pointer) {
        return downcast<alternative<I>>(*pointer);
    }

    template <std::size_t I> static alternative<I>& fill(Pointer& pointer, const context& with) {
        return point_to_blank<alternative<I>>(pointer, with);
    }

    // The rest is for an open hierarchy.

    static added_subclasses added(const context& with) {
        const auto* const registry = with.find<subclass_registry<typename hierarchy::root>>();
        return added_subclasses::in(registry != nullptr ? &registry->families() : nullptr, type_id_of<Class>());
    }

    /// The registered class of the object, or null.
    static const subclass_family::member* find_added([[maybe_unused]] const Pointer& pointer, const context& with) {
        const subclass_family* const family = added(with).family;
        if (family == nullptr) return nullptr;
        if constexpr (uses_teller) {
            return family->at(family->names.find_written(told_tag(*pointer)));
        } else if constexpr (std::is_final_v<Class>) {
            return family->members.data();
        } else {
#if defined(KEEPSAKE_RTTI)
            const Class& object = *pointer;
            return family->find(typeid(object));
#endif
        }
    }

    static const void* get_added(const Pointer& pointer, const subclass_family::member& one) {
        return one.base->to_object(static_cast<const Class*>(std::addressof(*pointer)));
    }

    /// Makes the pointer hold a blank object of that class, and returns the object.
    static void* fill_added(Pointer& pointer, const subclass_family::member& one, const context& with) {
        if constexpr (is_instance<Pointer, std::shared_ptr>) {
            const std::shared_ptr<void> fresh = one.code().make_shared(with);
            pointer = Pointer(fresh, static_cast<Class*>(one.base->from_object(fresh.get())));
            return fresh.get();
        } else {
            void* const fresh = one.code().make(with);
            adopt(pointer, static_cast<Class*>(one.base->from_object(fresh)));
            return fresh;
        }
    }
};

template <class Pointer>
    requires points_into_hierarchy<Pointer>
class tags_of<Pointer>
    : public subclass_tags<Pointer, pointee_of<Pointer>, typename hierarchy_of<pointee_of<Pointer>>::alternatives> {};

}  // namespace keepsake::detail
