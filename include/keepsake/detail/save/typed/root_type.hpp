#pragma once

// A root type's version and migrations as data, for `read_save`.

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/save/typed/read_save.hpp>
#include <keepsake/json.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/save/versions.hpp>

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

template <class T> constexpr auto migrations_of() {
    if constexpr (requires { describe<T>::migrations; }) {
        return describe<T>::migrations;
    } else {
        return std::tuple<>();
    }
}

template <class T, class... Step> constexpr bool is_whole_chain(const std::tuple<Step...>& /*unused*/) {
    int next = oldest_version<T>();
    for (const int from : std::array<int, sizeof...(Step)>{Step::from...}) {
        if (from != next) return false;
        ++next;
    }
    return oldest_version<T>() >= 1 && next == version_of<T>;
}

/// Every use of a root type goes through here, so a gap is found when the game is built, not when an old save loads.
template <class T> data_version checked_version() {
    static_assert(is_whole_chain<T>(migrations_of<T>()),
                  "keepsake: a gap in the migrations: list one from_version<N> for each N from 1 (or oldest_version) "
                  "to version - 1, in order");
    return data_version_of<T>();
}

template <class T, std::size_t... I> constexpr auto erased_steps(std::index_sequence<I...> /*unused*/) {
    return std::array<erased_step, sizeof...(I)>{[](std::string& json, const read_options& options, json_style style) {
        return apply_step(std::get<I>(describe<T>::migrations).change, json, options, style);
    }...};
}

template <class T>
inline constexpr auto steps_of =
    erased_steps<T>(std::make_index_sequence<std::tuple_size_v<decltype(migrations_of<T>())>>());

template <class T> inline constexpr root_type root_type_of{&checked_version<T>, steps_of<T>};

}  // namespace keepsake::detail
