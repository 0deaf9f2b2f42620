#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/json.hpp>
#include <keepsake/reflect/adapter.hpp>
#include <keepsake/save/format.hpp>
#include <keepsake/save/versions.hpp>

namespace keepsake {
namespace detail {

/// A body is JSON as far as a lenient read goes, but nearly always strict, which reads faster.
template <class T> result<T> read_body(std::string_view json, const read_options& options) {
    result<T> strict = from_json<T>(json, options);
    if (strict || options.lenient || strict.error().code != errc::syntax) return strict;
    read_options lenient = options;
    lenient.lenient = true;
    return from_json<T>(json, lenient);
}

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

/// Adds `next` to `outcome`, with the warnings of both. Returns whether it succeeded.
inline bool carry_on(result<void>& outcome, const result<void>& next) {
    outcome.warn(next.warnings());
    if (!next) outcome = next.error();
    return static_cast<bool>(next);
}

/// Rewrites `json` as the next version.
template <class Change>
result<void> apply_step(const Change& change, std::string& json, const read_options& options,
                        [[maybe_unused]] json_style style) {
    if constexpr (std::is_same_v<Change, no_change>) {
        return {};
    } else if constexpr (edits_in_place<Change> || returns_next<Change>) {
        using parameter = typename signature_of<Change>::parameter;
        using returned = typename signature_of<Change>::returned;
        result<void> outcome;
        const auto write = [&](const auto& next) {
            carry_on(outcome, to_json_into(json, next,
                                           {.dialect = style.dialect,
                                            .enums = style.enums,
                                            .context = options.context,
                                            .limits = options.limits}));
        };
        auto old = read_body<std::remove_cvref_t<parameter>>(json, options);
        if (!carry_on(outcome, old.status())) return outcome;
        if constexpr (std::is_void_v<returned>) {
            change(*old);
            write(*old);
        } else if constexpr (edits_in_place<Change>) {
            if (carry_on(outcome, change(*old))) write(*old);
        } else if constexpr (is_result<returned>) {
            const returned next = change(std::forward<parameter>(*old));
            if (carry_on(outcome, next.status())) write(*next);
        } else {
            write(change(std::forward<parameter>(*old)));
        }
        return outcome;
    } else {
        static_assert(never<Change>, "keepsake: a migration must be Next(const Old&) or void(value&), with no auto");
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

using erased_step = result<void> (*)(std::string& json, const read_options& options, json_style style);

template <class T, std::size_t... I> constexpr auto erased_steps(std::index_sequence<I...> /*unused*/) {
    return std::array<erased_step, sizeof...(I)>{[](std::string& json, const read_options& options, json_style style) {
        return apply_step(std::get<I>(describe<T>::migrations).change, json, options, style);
    }...};
}

/// Places in migrated text are not places in the file, so only the path is kept.
KEEPSAKE_COLD inline void blame_step(diagnostic& note, std::string_view when, int from) {
    note.line = note.column = 0;
    note.detail = concat({when, " the migration from version ", std::to_string(from), " to ", std::to_string(from + 1),
                          note.detail.empty() ? "" : ": ", note.detail});
}

KEEPSAKE_COLD inline error as_migration_failure(error why) {
    if (why.code != errc::out_of_memory) why.code = errc::migration_failed;
    return why;
}

/// `steps` start at version `oldest`.
inline result<std::string> run_migrations(const save_file& file, int oldest, std::span<const erased_step> steps,
                                          const read_options& options) {
    if (const result<void> known = check_oldest(file.header, oldest); !known) return known.error();
    result<std::string> json = file.body;
    int from = file.header.version;
    for (const erased_step step : steps.subspan(static_cast<std::size_t>(from - oldest))) {
        result<void> done = step(*json, options, file.style);
        done.annotate([&](diagnostic& note) { blame_step(note, "in", from); });
        if (!done) return as_migration_failure(done.error());
        json.warn(done.warnings());
        ++from;
    }
    return json;
}

template <class T> result<T> read_migrated(const save_file& file, const read_options& options) {
    constexpr std::size_t step_count = std::tuple_size_v<decltype(migrations_of<T>())>;
    if (file.header.version >= checked_version<T>().number) {
        result<T> loaded = read_body<T>(file.body, options);
        loaded.annotate([&](diagnostic& note) { note.line += note.line != 0 ? file.lines_before : 0; });
        return loaded;
    }
    static constexpr auto steps = erased_steps<T>(std::make_index_sequence<step_count>());
    const auto json = run_migrations(file, oldest_version<T>(), steps, options);
    if (!json) return json.error();
    result<T> loaded = read_body<T>(*json, options);
    loaded.annotate([](diagnostic& note) { blame_step(note, "after", version_of<T> - 1); });
    if (!loaded) return as_migration_failure(loaded.error());
    loaded.warn(json.warnings());
    return loaded;
}

}  // namespace detail

/// Reads a decoded save as a `T`, through the migrations from its version. One that is newer is read as it is:
/// refusing it is up to `decode_save`. A failed step is `errc::migration_failed`, and the message names it.
template <readable T> result<T> from_save(const save_file& file, const read_options& options = {}) {
    return detail::or_out_of_memory([&] { return detail::read_migrated<T>(file, options); });
}

/// The bytes of a save file, or of plain JSON, as a `T`: `decode_save` with the type's version, then `from_save`.
template <readable T>
result<T> decode_save_as(std::string bytes, decode_options decoding = {}, const read_options& reading = {}) {
    return detail::or_out_of_memory([&]() -> result<T> {
        decoding.version = data_version_of<T>();
        const auto file = decode_save(std::move(bytes), decoding);
        if (!file) return file.error();
        result<T> loaded = from_save<T>(*file, reading);
        loaded.warn(file.warnings());
        return loaded;
    });
}

}  // namespace keepsake
