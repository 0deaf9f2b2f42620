#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <keepsake/detail/schema/outline_of.hpp>
#include <keepsake/save/migrate.hpp>

namespace keepsake::detail::schema {

/// Reads a body as some type, and gives only the outcome.
using body_check = result<void> (*)(std::string_view json, const read_options& options);

template <class T> result<void> check_body(std::string_view json, const read_options& options) {
    return read_body<T>(json, options).status();
}

struct guarded_step {
    /// The struct that the step reads. None if it works on a `value`, or does nothing.
    std::optional<type_outline> reads{};
    /// The struct that it hands on, if it does.
    std::optional<type_outline> writes{};
    /// Null if the step does nothing.
    erased_step run{};
    /// Reads what the step takes.
    body_check read{};
};

/// All that the guard knows of a root type.
struct guarded_type {
    data_version version;
    int oldest;
    type_outline current;
    /// From `oldest` on.
    std::vector<guarded_step> steps;
    result<void> (*load)(const save_file&, const read_options&);
    body_check read;
};

template <class T> std::optional<type_outline> outline_unless_free_form(const write_options& options) {
    if constexpr (is_free_form<T> || std::is_void_v<T>) {
        return std::nullopt;
    } else {
        return outline_of<T>(options);
    }
}

template <class T, std::size_t I> guarded_step guarded_step_of([[maybe_unused]] const write_options& options) {
    using change = decltype(std::get<I>(migrations_of<T>()).change);
    if constexpr (edits_in_place<change> || returns_next<change>) {
        using parameter = std::remove_cvref_t<typename signature_of<change>::parameter>;
        using returned = typename unwrap_result<std::remove_cvref_t<typename signature_of<change>::returned>>::type;
        return {outline_unless_free_form<parameter>(options), outline_unless_free_form<returned>(options),
                erased_steps<T>(std::make_index_sequence<std::tuple_size_v<decltype(migrations_of<T>())>>())[I],
                &check_body<parameter>};
    } else {
        return {};
    }
}

template <class T> guarded_type guarded_type_of(const write_options& options) {
    const auto steps = [&]<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
        return std::vector<guarded_step>{guarded_step_of<T, I>(options)...};
    };
    return {checked_version<T>(),
            oldest_version<T>(),
            outline_of<T>(options),
            steps(std::make_index_sequence<std::tuple_size_v<decltype(migrations_of<T>())>>()),
            [](const save_file& file, const read_options& how) { return result(from_save<T>(file, how).status()); },
            &check_body<T>};
}

}  // namespace keepsake::detail::schema
