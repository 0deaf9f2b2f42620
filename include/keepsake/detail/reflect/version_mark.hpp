#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/detail/reflect/model.hpp>
#include <keepsake/reflect/versions.hpp>

// A `.versioned()` type's version is a property like any other, so only a reader that migrates need know of it.

namespace keepsake::detail {

struct type_version {
    std::string_view key;
    int current;
    int oldest;
    /// The version that an object has if it lacks the key.
    int unmarked;
    /// The class that has it.
    type_id owner;
};

template <has_own_mark T>
inline constexpr type_version type_version_of = [] {
    constexpr const version_mark& mark = std::get<0>(completed<T>::value.fields);
    check_chain<T>();
    static_assert(
        mark.unmarked >= 1 && mark.unmarked <= version_of<T>,
        "keepsake: .versioned(n) names the version of objects that were saved without one, from 1 to `version`");
    return type_version{mark.names.name, version_of<T>, oldest_version<T>(), mark.unmarked, type_id_of<T>()};
}();

template <class T> struct version_accessors {
    static int present(const T& /*owner*/) { return version_of<T>; }

    /// This sends a fast pass to the reader, which looks at the version before the fields.
    static result<void> expect_present(T& /*owner*/, int version) {
        if (version == version_of<T>) return {};
        return make_diagnostic(errc::invalid_value, "the object has two versions");
    }

    static constexpr auto get = &present;
    static constexpr auto set = &expect_present;
};

template <class T>
struct version_model : property_model<T, version_accessors<T>, model<shape::integer, int>, model<shape::integer, int>> {
    static constexpr const type_version* version = &type_version_of<T>;
};

template <class Model>
concept is_version = requires { Model::version; };

/// Puts the version in front of the members of `Source`.
template <class Source> struct marked_members {
    static constexpr std::size_t count = Source::count + 1;

    static consteval std::array<printed_name, count> printed() {
        return after(printed_name{"-", 1}, Source::printed());
    }

    template <auto Pointer> static consteval std::array<bool, count> matches() {
        return after(false, Source::template matches<Pointer>());
    }

    template <class Object> KEEPSAKE_INLINE static constexpr auto tie(Object& object) {
        return tie_after(object, Source::tie(object), std::make_index_sequence<Source::count>{});
    }

private:
    template <class Item> static consteval std::array<Item, count> after(Item first, const auto& rest) {
        std::array<Item, count> all{first};
        for (std::size_t i = 1; i != count; ++i) all[i] = rest[i - 1];
        return all;
    }

    template <class Object, class Tied, std::size_t... I>
    KEEPSAKE_INLINE static constexpr auto tie_after(Object& object, [[maybe_unused]] const Tied& members,
                                                    std::index_sequence<I...> /*members*/) {
        return detail::tie_addresses(__builtin_addressof(object), detail::tied_address<I>(members)...);
    }
};

}  // namespace keepsake::detail
