#pragma once

// A type's migrations as functions from text to text.

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/json/migration/edits.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
#include <keepsake/detail/table/self_pointers.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

template <class Function> struct step_signature {};
template <class Return, class Parameter> struct step_signature<std::function<Return(Parameter)>> {
    using parameter = Parameter;
    using returned = Return;
};

template <class Change> using signature_of = step_signature<decltype(std::function(std::declval<Change>()))>;

template <class Change>
concept edits_in_place = std::is_same_v<typename signature_of<Change>::parameter, value&> &&
                         (std::is_void_v<typename signature_of<Change>::returned> ||
                          std::is_same_v<typename signature_of<Change>::returned, result<void>>);

template <class Change>
concept returns_next = !std::is_void_v<typename signature_of<Change>::returned> &&
                       !std::is_same_v<typename signature_of<Change>::returned, result<void>>;

template <class Change>
concept maps_values = std::is_same_v<std::remove_cvref_t<typename signature_of<Change>::parameter>, value> &&
                      (std::is_same_v<typename signature_of<Change>::returned, value> ||
                       std::is_same_v<typename signature_of<Change>::returned, result<value>>);

template <class T, std::size_t I>
using change_of = std::remove_cvref_t<decltype(std::get<I>(describe<T>::migrations).change)>;

template <class T, std::size_t I> result<void> change_value(value& json) {
    constexpr const auto& change = std::get<I>(describe<T>::migrations).change;
    using signature = signature_of<change_of<T, I>>;
    if constexpr (std::is_void_v<typename signature::returned>) {
        change(json);
        return {};
    } else if constexpr (edits_in_place<change_of<T, I>>) {
        return change(json);
    } else {
        result<value> next = change(std::forward<typename signature::parameter>(json));
        if (next) json = std::move(*next);
        return next.status();
    }
}

/// `Value` is a parameter, so that its codec is compiled only where a step needs it.
template <class T, std::size_t I, class Value = value>
inline constexpr value_edit edit_of{&change_value<T, I>, &json_codec<Value>::read, &json_codec<Value>::write};

/// Null unless the step goes from a `value` to a `value`.
template <class T, std::size_t I> constexpr const value_edit* edit_if_any() {
    if constexpr (edits_in_place<change_of<T, I>> || maps_values<change_of<T, I>>) {
        return &edit_of<T, I>;
    } else {
        return nullptr;
    }
}

template <class Change>
concept goes_through_structs = returns_next<Change> && !maps_values<Change>;

/// Makes the next version of `old`, and writes it.
template <template <class> class Codec, class Change, class Old>
result<void> write_changed(const Change& change, Old& old, std::string& out, const write_options& options) {
    using returned = typename signature_of<Change>::returned;
    struct holder {
        returned next;
    };
    const auto write = [&]<class Next>(const Next& next) { return Codec<Next>::write(out, next, options); };
    // NOLINTNEXTLINE(modernize-make-unique): that would make the object on the stack, and move it.
    const std::unique_ptr<holder> made(new holder{change(std::forward<typename signature_of<Change>::parameter>(old))});
    if constexpr (is_result<returned>) {
        const returned& next = made->next;
        return next ? followed_by(next.status(), write(*next)) : next.status();
    } else {
        return write(made->next);
    }
}

/// Both versions of a struct are on the heap, as either may be too large for the stack.
template <template <class> class Codec, class T, std::size_t I>
result<void> convert_with(std::string& json, const read_options& options, json_style style) {
    using old_type = std::remove_cvref_t<typename signature_of<change_of<T, I>>::parameter>;
    if constexpr (!std::is_reference_v<typename signature_of<change_of<T, I>>::parameter>) {
        static_assert(!points_into_itself<old_type>(),
                      "keepsake: the old struct's pointers can lead into it, so the step must take it by reference");
    }
    const auto old = std::make_unique<std::optional<old_type>>();
    const auto write = [&](std::string& out, const write_options& how) {
        return write_changed<Codec>(std::get<I>(describe<T>::migrations).change, **old, out, how);
    };
    return rewrite(json, reader_of<old_type, Codec<old_type>>(*old), write, options, style);
}

template <class T, std::size_t I>
result<void> apply_step(std::string& json, const read_options& options, [[maybe_unused]] json_style style) {
    using step = change_of<T, I>;
    if constexpr (edits_in_place<step> || maps_values<step>) {
        return edit_text(json, edit_of<T, I>, options, style);
    } else if constexpr (goes_through_structs<step>) {
        if (text_holes* const holes = holes_in(json, options))
            return holes->convert(&apply_step<T, I>, json, options, style);
        return convert_with<json_codec, T, I>(json, options, style);
    } else {
        static_assert(std::is_same_v<step, no_change>,
                      "keepsake: a migration must be Next(const Old&) or void(value&), with no auto");
        return {};
    }
}

/// The struct that a step takes need not have the bases that its class has now.
template <class Old, class... Classes> void take_other_marks(std::string& json, type_list<Classes...> /*lineage*/) {
    const auto take = [&json]<class Class>(type_list<Class> /*one*/) {
        if constexpr (has_own_mark<Class> && !std::is_base_of_v<Class, Old> && !is_free_form<Old>)
            take_member(json, type_version_of<Class>.key);
    };
    (take(type_list<Classes>{}), ...);
}

/// A `.versioned()` type's text goes from step to step without its mark.
template <class T, std::size_t I>
result<void> run_step(std::string& json, const read_options& options, json_style style) {
    if constexpr (has_own_mark<T>) {
        using step = change_of<T, I>;
        if constexpr (returns_next<step>)
            take_other_marks<std::remove_cvref_t<typename signature_of<step>::parameter>>(json, lineage<T>{});
        if constexpr (requires {
                          requires std::is_same_v<std::remove_cvref_t<typename signature_of<step>::parameter>, T>;
                      }) {
            // The step only changes values, and reading its input must not start the migration again.
            put_member(json, type_version_of<T>.key, std::to_string(version_of<T>));
        }
        result<void> outcome = apply_step<T, I>(json, options, style);
        take_member(json, type_version_of<T>.key);
        return outcome;
    } else {
        return apply_step<T, I>(json, options, style);
    }
}

/// From the oldest version on.
template <class T>
inline constexpr auto steps_of = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
    return std::array<erased_step, sizeof...(I)>{erased_step{&run_step<T, I>, edit_if_any<T, I>()}...};
}(std::make_index_sequence<std::tuple_size_v<decltype(migrations_of<T>())>>());

template <int... From, class... Change>
constexpr bool only_edits(const std::tuple<migration_step<From, Change>...>& /*steps*/) {
    return ((edits_in_place<Change> || std::is_same_v<Change, no_change>) && ...);
}

/// Whether every migration that a `T` has from its bases leaves the rest of the object alone.
template <class T, class... Classes> constexpr bool bases_only_edit(type_list<Classes...> /*lineage*/) {
    return ((std::is_same_v<T, Classes> || !has_own_mark<Classes> || only_edits(migrations_of<Classes>())) && ...);
}

}  // namespace keepsake::detail
