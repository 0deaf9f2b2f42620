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

#include <keepsake/detail/json/migration/run.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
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

/// Makes the next version of `old`, and writes it.
template <class Change, class Old>
result<void> write_changed(const Change& change, Old& old, std::string& json, const write_options& options) {
    using returned = typename signature_of<Change>::returned;
    if constexpr (std::is_void_v<returned>) {
        change(old);
        return to_json_into(json, old, options);
    } else if constexpr (edits_in_place<Change>) {
        const result<void> edited = change(old);
        return edited ? followed_by(edited, to_json_into(json, old, options)) : edited;
    } else {
        struct holder {
            returned next;
        };
        // NOLINTNEXTLINE(modernize-make-unique): that would make the object on the stack, and move it.
        const std::unique_ptr<holder> made(
            new holder{change(std::forward<typename signature_of<Change>::parameter>(old))});
        if constexpr (is_result<returned>) {
            const returned& next = made->next;
            return next ? followed_by(next.status(), to_json_into(json, *next, options)) : next.status();
        } else {
            return to_json_into(json, made->next, options);
        }
    }
}

/// Both versions are on the heap, as either may be too large for the stack.
template <class Change>
result<void> apply_step(const Change& change, std::string& json, const read_options& options,
                        [[maybe_unused]] json_style style) {
    if constexpr (edits_in_place<Change> || returns_next<Change>) {
        const auto old =
            std::make_unique<std::optional<std::remove_cvref_t<typename signature_of<Change>::parameter>>>();
        const auto write = [&](std::string& text, const write_options& how) {
            return write_changed(change, **old, text, how);
        };
        return rewrite(json, reader_of(*old), write, options, style);
    } else {
        static_assert(std::is_same_v<Change, no_change>,
                      "keepsake: a migration must be Next(const Old&) or void(value&), with no auto");
        return {};
    }
}

/// A `.versioned()` type's text goes from step to step without its mark.
template <class T, std::size_t I>
result<void> run_step(std::string& json, const read_options& options, json_style style) {
    constexpr const auto& change = std::get<I>(describe<T>::migrations).change;
    if constexpr (has_own_mark<T>) {
        using step = std::remove_cvref_t<decltype(change)>;
        if constexpr (requires {
                          requires std::is_same_v<std::remove_cvref_t<typename signature_of<step>::parameter>, T>;
                      }) {
            // The step only changes values, and reading its input must not start the migration again.
            put_member(json, type_version_of<T>.key, std::to_string(version_of<T>));
        }
        result<void> outcome = apply_step(change, json, options, style);
        take_member(json, type_version_of<T>.key);
        return outcome;
    } else {
        return apply_step(change, json, options, style);
    }
}

/// From the oldest version on.
template <class T>
inline constexpr auto steps_of = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
    return std::array<erased_step, sizeof...(I)>{&run_step<T, I>...};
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
