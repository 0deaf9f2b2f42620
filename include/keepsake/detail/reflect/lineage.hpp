#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include <keepsake/detail/core/type_id.hpp>
#include <keepsake/reflect/describe_record.hpp>

#if defined(KEEPSAKE_REFLECTION)
#include <keepsake/detail/reflect/meta/completion.hpp>
#endif

// What a class has from the bases that its description names with `base<...>`.

namespace keepsake::detail {

template <class... Types> struct type_list {};

template <class... A, class... B>
constexpr type_list<A..., B...> operator+(type_list<A...> /*a*/, type_list<B...> /*b*/) {
    return {};
}

template <class Field> struct base_in : std::type_identity<type_list<>> {};
template <class Base> struct base_in<base_description<Base>> : std::type_identity<type_list<Base>> {};

template <class... Fields> constexpr auto bases_among(const std::tuple<Fields...>& /*fields*/) {
    return (type_list<>{} + ... + typename base_in<Fields>::type{});
}

template <class T> constexpr auto direct_bases() {
    if constexpr (described_record<T>) {
        return bases_among(completed<T>::value.fields);
    } else {
        return type_list<>{};
    }
}

template <class... Kept> constexpr type_list<Kept...> without_repeats(type_list<Kept...> kept, type_list<>) {
    return kept;
}
template <class... Kept, class Next, class... Rest>
constexpr auto without_repeats(type_list<Kept...> kept, type_list<Next, Rest...> /*rest*/) {
    if constexpr ((std::is_same_v<Kept, Next> || ...)) {
        return without_repeats(kept, type_list<Rest...>{});
    } else {
        return without_repeats(type_list<Kept..., Next>{}, type_list<Rest...>{});
    }
}

template <class T> constexpr auto lineage_of() {
    return []<class... Bases>(type_list<Bases...>) {
        if constexpr (sizeof...(Bases) < 2) {
            return (type_list<>{} + ... + lineage_of<Bases>()) + type_list<T>{};
        } else {
            return without_repeats(type_list<>{}, (lineage_of<Bases>() + ...)) + type_list<T>{};
        }
    }(direct_bases<T>());
}

/// A class after all of its bases, the topmost first. A virtual base is in it once.
template <class T> using lineage = decltype(lineage_of<T>());

/// Whether `test(std::type_identity<Class>(), entry)` holds for each entry that describes a record or one of its bases.
template <class T, class Test> constexpr bool all_entries([[maybe_unused]] Test test) {
    if constexpr (described_record<T>) {
        const auto own = [&](const auto&... entries) { return (test(std::type_identity<T>(), entries) && ...); };
        const auto inherited = [&]<class... Bases>(type_list<Bases...>) { return (all_entries<Bases>(test) && ...); };
        return std::apply(own, completed<T>::value.fields) && inherited(direct_bases<T>());
    } else {
        return true;
    }
}

/// The first of the types of which `Test<T>::value` holds, or void.
template <template <class> class Test, class List> struct first_with : std::type_identity<void> {};
template <template <class> class Test, class T, class... Rest>
struct first_with<Test, type_list<T, Rest...>>
    : std::conditional_t<Test<T>::value, std::type_identity<T>, first_with<Test, type_list<Rest...>>> {};

template <class T> struct declares_identity : std::bool_constant < requires {
    requires completed<T>::value.marks.identity;
}>{};
template <class T> struct declares_subclasses : std::bool_constant < requires {
    describe<T>::subclasses;
}>{};

/// The class by whose address an object is known, whatever the type of a pointer to it.
template <class T> using identity_root = typename first_with<declares_identity, lineage<std::remove_const_t<T>>>::type;
template <class T>
concept has_identity = described_record<std::remove_const_t<T>> && !std::is_void_v<identity_root<T>>;

/// The class whose `subclasses` give the tags of its whole hierarchy.
template <class T>
using hierarchy_root = typename first_with<declares_subclasses, lineage<std::remove_const_t<T>>>::type;
template <class T>
concept in_hierarchy = std::is_class_v<T> && !std::is_void_v<hierarchy_root<T>>;

/// An object with identity, as any pointer to it sees it. A member that stands first shares its owner's address.
struct identity {
    const void* address = nullptr;
    type_id root{};
};

template <has_identity T> identity identity_of(const T* object) {
    using root = const identity_root<T>*;
    return {root(object), type_id_of<identity_root<T>>()};
}

/// The same address for every pointer to an object, also for those to two bases with an identity each.
template <class T> const void* whole_of(const T* object) {
    if constexpr (std::is_polymorphic_v<T>) {
        return dynamic_cast<const void*>(object);
    } else if constexpr (has_identity<T>) {
        return identity_of(object).address;
    } else {
        return object;
    }
}

template <class Class> constexpr auto root_if_any() {
    if constexpr (has_identity<Class>) {
        return type_list<identity_root<Class>>{};
    } else {
        return type_list<>{};
    }
}

/// Gives one of an object's further identities by its number, or one with no address after the last.
using identities_function = identity (*)(const void* object, std::size_t number);

/// A class with two bases that each have `.identity()` is known by both. This is null for any other.
template <has_identity T> constexpr identities_function further_identities() {
    constexpr auto roots = []<class... Classes>(type_list<Classes...>) {
        return without_repeats(type_list<>{}, (root_if_any<Classes>() + ...));
    }(lineage<T>{});
    return []<class First, class... Roots>(type_list<First, Roots...>) -> identities_function {
        if constexpr (sizeof...(Roots) == 0) {
            return nullptr;
        } else {
            return [](const void* address, std::size_t number) {
                const T& object = *static_cast<const T*>(address);
                const identity all[]{identity_of(__builtin_addressof(as_base<Roots, const T>(object)))..., {}};
                return all[number];
            };
        }
    }(roots);
}

/// The part of a `T` that is of the type `wanted`, or null.
template <class T> void* find_base(void* object, type_id wanted) {
    return [&]<class... Classes>(type_list<Classes...>) {
        void* found = nullptr;
        T& whole = *static_cast<T*>(object);
        ((found = type_id_of<Classes>() == wanted ? __builtin_addressof(as_base<Classes, T>(whole)) : found), ...);
        return found;
    }(lineage<T>{});
}

}  // namespace keepsake::detail
