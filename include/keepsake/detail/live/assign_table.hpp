#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/load/after_load.hpp>
#include <keepsake/detail/table/type_table.hpp>

// The calls that assign by a type's table. `assign.hpp` has their bodies.

namespace keepsake::detail {

/// Which fields of a record the input had, and so on down for the records among them. No `fields` stands for all.
struct given_fields {
    bool given = false;
    std::vector<given_fields> fields{};

    /// For a record of `count` fields, of which none has been read.
    void start(std::size_t count) { fields = std::vector<given_fields>(count); }
};

struct assign_operations;
using assign_table = type_table<assign_operations>;

inline constexpr std::string_view refusal =
    "what was read cannot be moved to the object, or an adapter refused to hand it on";

/// Makes an `assignment`, and calls the `hooks`. If it fails or throws, nothing has changed.
result<void> assign_given(const assign_table& type, void* to, void* from, given_fields* given,
                          const read_options& options, hooks_function hooks);

/// Moves every field, also inside arrays and whatever cannot be moved whole. It is quicker, and is never undone.
bool assign_fields(const assign_table& type, void* to, void* from, const read_options& options);

}  // namespace keepsake::detail
