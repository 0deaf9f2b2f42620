#pragma once

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/guard/report.hpp>
#include <keepsake/save/migrate.hpp>

// All that a type's own code sees of the guard.

namespace keepsake::detail::guard {

/// Reads a body as some type, and gives only the outcome.
using body_check = result<void> (*)(std::string_view json, const read_options& options);

template <class T> result<void> check_body(std::string_view json, const read_options& options) {
    return read_body<T>(json, options).status();
}

struct guarded_step {
    /// The struct that the step reads. Null if it works on a `value`, or does nothing.
    const schema::outline_table* reads{};
    /// The struct that it hands on, if it does.
    const schema::outline_table* writes{};
    /// Empty if the step does nothing.
    erased_step run{};
    /// Reads what the step takes.
    body_check read{};
};

struct guarded_type {
    data_version version;
    const schema::outline_table* current;
    /// From the oldest version on.
    std::vector<guarded_step> steps;
    result<void> (*load)(const save_file&, const read_options&);
    body_check read;
};

template <class T> constexpr const schema::outline_table* table_unless_free_form() {
    if constexpr (is_free_form<T> || std::is_void_v<T>) {
        return nullptr;
    } else {
        return schema::outline_table_of<T>;
    }
}

template <class Change> guarded_step guarded_step_of([[maybe_unused]] erased_step run) {
    if constexpr (edits_in_place<Change> || returns_next<Change>) {
        using parameter = std::remove_cvref_t<typename signature_of<Change>::parameter>;
        using returned = typename unwrap_result<std::remove_cvref_t<typename signature_of<Change>::returned>>::type;
        return {table_unless_free_form<parameter>(), table_unless_free_form<returned>(), run, &check_body<parameter>};
    } else {
        return {};
    }
}

template <class T> guarded_type guarded_type_of() {
    const auto steps = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
        return std::vector<guarded_step>{
            guarded_step_of<decltype(std::get<I>(migrations_of<T>()).change)>(steps_of<T>[I])...};
    };
    return {checked_version<T>(), schema::outline_table_of<T>, steps(std::make_index_sequence<steps_of<T>.size()>()),
            [](const save_file& file, const read_options& how) { return result(from_save<T>(file, how).status()); },
            &check_body<T>};
}

/// Only checks, unless it is told what to `accept`.
guard_report run_guard(const guarded_type& type, const std::filesystem::path& path, const guard_options& options,
                       std::optional<accepting> accept);

}  // namespace keepsake::detail::guard
