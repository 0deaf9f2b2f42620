#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include <keepsake/detail/binary/unpack.hpp>

// A type's generated code as data, for the plain code that reads binary.

namespace keepsake::detail::bin {

template <class Model> const char* unpack_erased(unpacker& c, const char* p, void* out, std::size_t depth) {
    return unpack<Model>(c, p, *static_cast<typename Model::type*>(out), depth);
}

struct root_packer;
struct unpack_operations;
using unpack_table = type_table<unpack_operations>;

/// The generated code for a step through structs: for what it takes, with all its parts, and for what it returns.
struct fast_step {
    using writer = result<void> (*)(std::string& out, const void* object, const write_options& options);

    const unpack_table* reads = nullptr;
    type_id makes{};
    writer write = nullptr;
};
struct fast_readers {
    std::span<const fast_step> steps{};
};

template <class Change> constexpr fast_step fast_step_of() {
    if constexpr (goes_through_structs<Change>) {
        using next = next_type_of<Change>;
        return {table_of<old_type_of<Change>, unpack_operations>, type_id_of<next>(),
                [](std::string& out, const void* object, const write_options& options) {
                    return binary_codec<next>::write(out, *static_cast<const next*>(object), options);
                }};
    } else {
        return {};
    }
}

/// `root`, which is read as if by a step, and then the steps.
template <int... From, class... Change>
constexpr auto fast_steps(const unpack_table* root, const std::tuple<migration_step<From, Change>...>& /*steps*/) {
    return std::array{fast_step{root}, fast_step_of<Change>()...};
}
template <class T> inline constexpr auto fast_steps_of = fast_steps(nullptr, migrations_of<T>());

/// What the resolver needs of a type, beside the reader's table.
struct unpack_operations {
    const char* (*read)(unpacker&, const char*, void*, std::size_t depth);
    const facts_table* layout;
    const read_table* json;
    void (*reserve)(void* list, std::size_t count) = nullptr;
    /// This is set for the field that holds a version.
    fast_readers migrations{};

    template <class Model> static constexpr unpack_operations of() {
        unpack_operations can{&unpack_erased<Model>, &table_holder<Model, no_operations>::table,
                              &table_holder<Model, read_operations>::table};
        if constexpr (Model::kind == shape::sequence && reserves<typename Model::type>)
            can.reserve = &reserve_erased<typename Model::type>;
        if constexpr (is_version<Model>) can.migrations = {fast_steps_of<typename Model::type>};
        return can;
    }
};

/// The header with the classes that `with` registers. Empty if there are none, or one has no generated code.
std::string header_with_subclasses(const facts_table& type, const context& with);

struct binary_root {
    const root_reader* json;
    /// The root comes first.
    fast_readers fast;
    std::string_view (*header)();
    /// Null unless it can hold registered classes.
    std::string (*open_header)(const facts_table& type, const context& with);
};

/// Both ways, for a type that is a part of a scene.
struct binary_code {
    const root_packer* writes;
    const binary_root* reads;
};

template <class T>
inline constexpr auto root_tables_of =
    fast_steps(&table_holder<root_model<T>, unpack_operations>::table, migrations_of<T>());
template <class T>
inline constexpr binary_root root_of{&root_reader_of<T>,
                                     {root_tables_of<T>},
                                     &header_of<model_of<T>>,
                                     features_of<model_of<T>>.open ? &header_with_subclasses : nullptr};

/// As `read_fully`, with the generated code.
result<void> unpack_document(const binary_root& root, void* holder, const input& from, const read_options& options,
                             const read_goal& goal);

}  // namespace keepsake::detail::bin
