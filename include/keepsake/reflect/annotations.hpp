#pragma once

/// What a class, an enum and their members can say of themselves under C++26 reflection:
///
///     class [[=ks::saved]] Door {
///         [[=ks::rename("locked"), =ks::alias("shut")]] bool locked_ = true;
///         [[=ks::skip]] Sprite* sprite_ = nullptr;
///     };
///
/// Each annotation makes the call of the same name on a description.

#include <keepsake/detail/core/compiler.hpp>

#if !defined(KEEPSAKE_REFLECTION)

/// For a header that C++20 compilers read too: `KEEPSAKE_ANNOTATE(=ks::skip)` is `[[=ks::skip]]` or nothing.
#define KEEPSAKE_ANNOTATE(...)

#else

#define KEEPSAKE_ANNOTATE(...) [[__VA_ARGS__]]

#include <meta>
#include <string_view>
#include <type_traits>

#include <keepsake/reflect/describe_enum.hpp>
#include <keepsake/reflect/describe_record.hpp>
#include <keepsake/reflect/describe_variant.hpp>

namespace keepsake {
namespace detail {

/// Where an annotation may stand, as bits.
enum site : unsigned {
    on_class = 1,
    on_enum = 2,
    on_base = 4,
    on_member = 8,
    on_enumerator = 16,
    on_function = 32,
    on_static_function = 64,
};

/// An annotation of ours derives from this, and has `sites` and `apply(description)`. Like a template argument it must
/// be of a structural type, so it holds text as a pointer to a static copy.
struct annotation {};

/// One that makes a call with no argument. `Change` is a lambda that takes a description and returns the changed one.
template <unsigned Sites, class Change> struct call_annotation : annotation {
    static constexpr unsigned sites = Sites;
    static consteval auto apply(const auto& description) { return Change{}(description); }
};

template <unsigned Sites = on_member, class Change> consteval auto calling(Change /*change*/) {
    return call_annotation<Sites, Change>{};
}

/// One that only marks what it stands on, for the description of the class or the enum around it.
template <site Site> struct mark_annotation : annotation {
    static constexpr unsigned sites = Site;
    static consteval auto apply(const auto& description) { return description; }
};

template <unsigned Sites> struct name_annotation : annotation {
    static constexpr unsigned sites = Sites;
    const char* text;

    /// A name in `describe<T>` wins.
    consteval auto apply(const auto& entry) const { return entry.names.unnamed() ? entry.name(text) : entry; }
};

struct alias_annotation : annotation {
    static constexpr unsigned sites = on_class | on_enum | on_member | on_enumerator;
    const char* text;

    consteval auto apply(const auto& entry) const { return entry.alias(text); }
};

/// `Held` is the adapter or, if that is not of a structural type, its address.
template <class Held> struct via_annotation : annotation {
    static constexpr unsigned sites = on_member;
    Held held;

    consteval auto apply(const auto& entry) const {
        if constexpr (std::is_pointer_v<Held>) {
            return entry.via(*held);
        } else {
            return entry.via(held);
        }
    }
};

// annotate_union.hpp has the rest of these two.
struct selection_annotation : annotation {};
template <auto... Values> struct held_when_annotation : mark_annotation<on_member> {};

/// `saved`, and what is chained on it.
struct saved_annotation : annotation {
    record_marks marks{};
    int unmarked = 1;
    const char* version_key = nullptr;
    enum_settings settings{};
    unsigned sites = on_class | on_enum;

    [[nodiscard]] consteval saved_annotation identity() const { return with(&record_marks::identity); }
    [[nodiscard]] consteval saved_annotation safe_to_move() const { return with(&record_marks::safe_to_move); }
    [[nodiscard]] consteval saved_annotation versioned(int without_mark = 1, std::string_view key = "$version") const {
        saved_annotation copy = with(&record_marks::versioned);
        copy.unmarked = without_mark;
        copy.version_key = std::define_static_string(key);
        return copy;
    }

    [[nodiscard]] consteval saved_annotation flags() const { return with(&enum_settings::flags); }
    [[nodiscard]] consteval saved_annotation as_numbers() const { return with(&enum_settings::as_numbers); }
    [[nodiscard]] consteval saved_annotation closed() const { return with(&enum_settings::closed); }
    [[nodiscard]] consteval saved_annotation open() const { return with(&enum_settings::open); }

    /// The type's own annotations also give its tag, which this is no part of.
    static consteval auto apply(const auto& tag) { return tag; }

private:
    [[nodiscard]] consteval saved_annotation with(bool record_marks::* mark) const {
        saved_annotation copy = *this;
        copy.marks.*mark = true;
        copy.sites &= on_class;
        return copy;
    }
    [[nodiscard]] consteval saved_annotation with(bool enum_settings::* setting) const {
        saved_annotation copy = *this;
        copy.settings.*setting = true;
        copy.sites &= on_enum;
        return copy;
    }
};

namespace meta {
template <class T> consteval spellings annotated_tag();
}

}  // namespace detail

inline namespace annotations {

/// On a class: its bases and all of its members are saved, private ones and bit-fields too. It takes `.identity()`,
/// `.safe_to_move()` and `.versioned(...)` there, and on an enum `.flags()`, `.as_numbers()`, `.closed()` and
/// `.open()`.
///
/// Any other annotation marks a class too. A `record(...)` or an `enumeration(...)` in its description adds to the
/// annotations. A reference member is left out, so bind it in the function that `construct` marks.
inline constexpr detail::saved_annotation saved{};

/// On a member or an enumerator: its name in the file.
consteval detail::name_annotation<detail::on_member | detail::on_enumerator> rename(std::string_view name) {
    return {{}, std::define_static_string(name)};
}

/// On a member, an enumerator or a type with a `tag`: another name that is read but never written.
consteval detail::alias_annotation alias(std::string_view name) { return {{}, std::define_static_string(name)}; }

/// On a class or an enum: its tag as an alternative of a variant, or as a subclass.
consteval detail::name_annotation<detail::on_class | detail::on_enum> tag(std::string_view name) {
    return {{}, std::define_static_string(name)};
}

/// For `tagged` or a `subclass_registry`: a type with the tag and the aliases that its annotations give.
template <class Alternative> constexpr detail::tag_description<Alternative> tag() {
    constexpr detail::spellings names = detail::meta::annotated_tag<Alternative>();
    static_assert(!names.unnamed(), "keepsake: this type has no [[=ks::tag(...)]]; add one, or pass tag<T> its name");
    return {{names.unnamed() ? detail::spellings{"-"} : names}};
}

/// On a member or a base.
inline constexpr auto skip = detail::calling < detail::on_member | detail::on_base > ([](auto f) { return f.skip(); });

// On a member, each as the call on its `field`.
inline constexpr auto required = detail::calling([](auto f) { return f.required(); });
inline constexpr auto drop_unknown = detail::calling([](auto f) { return f.drop_unknown(); });
inline constexpr auto any_length = detail::calling([](auto f) { return f.any_length(); });
inline constexpr auto owning = detail::calling([](auto f) { return f.owning(); });
inline constexpr auto unknown_keys = detail::calling([](auto f) { return f.unknown_keys(); });

/// An adapter that could not be a template argument, such as one with a `string_view`, must be a named constant.
template <class Adapter>
    requires std::is_class_v<Adapter>
consteval auto via(const Adapter& through) {
    if constexpr (std::meta::is_structural_type(^^Adapter)) {
        return detail::via_annotation<Adapter>{{}, through};
    } else {
        return detail::via_annotation<const Adapter*>{{}, &through};
    }
}

/// On an enumerator: an unknown name or number loads as this one, with a warning.
inline constexpr detail::mark_annotation<detail::on_enumerator> fallback{};

/// On a member function: it is the `.after_load` of its class.
inline constexpr detail::mark_annotation<detail::on_function> after_load{};

/// On a static member function: it is the `.construct` of its class.
inline constexpr detail::mark_annotation<detail::on_static_function> construct{};

}  // namespace annotations
}  // namespace keepsake

#endif
