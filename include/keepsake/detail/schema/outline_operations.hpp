#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <keepsake/detail/load/fill.hpp>
#include <keepsake/detail/migration/steps.hpp>
#include <keepsake/detail/schema/class_size.hpp>
#include <keepsake/detail/table/type_table.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail::schema {

struct outline_operations;
using outline_table = type_table<outline_operations>;

/// Reads a body as some type, and gives only the outcome.
using type_check = result<void> (*)(std::string_view json, const read_options& options);

template <class T> result<void> check_body(std::string_view json, const read_options& options) {
    return read_body<T>(json, options).status();
}

struct guarded_step {
    /// The struct that the step reads. Null if it works on a `value`, or does nothing.
    const outline_table* reads{};
    /// The struct that it hands on, if it does.
    const outline_table* writes{};
    /// Empty if the step does nothing.
    erased_step run{};
    /// Reads what the step takes.
    type_check read{};
};

/// From the oldest version on.
template <class T> std::vector<guarded_step> guarded_steps_of();

/// What an outline needs to know of a type beyond its facts.
struct outline_operations {
    enum class measure : std::uint8_t { none, time, duration, bits };
    using use_blanks = void (*)(void* state, void* first, void* second);

    write_function write{};
    bind_function bind{};
    /// Makes two blank records, if there is a way to.
    void (*with_blanks)(void* state, use_blanks use){};
    /// Seconds and milliseconds are the same integer in a file, and bitsets of all sizes the same string.
    measure counts{};
    /// The period of a duration or a time.
    std::intmax_t numerator{};
    std::intmax_t denominator{};
    std::size_t (*bit_count)(){};
    /// Of a container that can be full before memory is.
    std::size_t (*capacity)(){};
    bool only_objects{};
    bool outgrows_its_range{};
    bool has_links{};
    bool has_objects{};
    bool is_weak{};
    bool has_subclasses{};
    /// The class that a reference points to.
    type_id target{};
    /// Whether a record with identity is of this class, or derives from it.
    bool (*is_a)(type_id){};
    /// Of the field that holds a version.
    std::vector<guarded_step> (*steps)(){};
    /// Of a record that has such a field.
    type_check read{};
    std::optional<class_size> bytes{};

    template <class Model> static constexpr outline_operations of() {
        using T = typename Model::type;
        outline_operations has{.write = &write_plainly<Model>, .only_objects = std::same_as<T, value::object>};
        if constexpr (has_pointers<Model>) {
            has.write = [](writer& w, char* p, const void* object, std::size_t depth) {
                return write_with_links(w, p, object, &write_plainly<Model>, depth, false);
            };
            has.has_links = features_of<Model>.links;
            has.has_objects = features_of<Model>.objects;
            has.has_subclasses = features_of<Model>.subclasses;
        }
        if constexpr (is_version<Model>) {
            has.steps = &guarded_steps_of<T>;
        } else if constexpr (Model::kind == shape::record) {
            has.bytes = class_size_of<T>();
            has.bind = binder_of<T>(field_indices<T>{});
            if constexpr (has_identity<T>) has.is_a = [](type_id base) { return is_among(base, lineage<T>{}); };
            if constexpr (has_maker<T> || std::is_default_constructible_v<T>) {
                if constexpr (has_versions<Model>) has.read = &check_body<T>;
                has.with_blanks = [](void* state, use_blanks use) {
                    blank_holder<T> first;
                    blank_holder<T> second;
                    use(state, std::addressof(*first), std::addressof(*second));
                };
            }
        } else if constexpr (Model::kind == shape::reference) {
            has.target = type_id_of<pointee_of<T>>();
            has.is_weak = is_instance<T, std::weak_ptr>;
        } else if constexpr (Model::kind == shape::sequence || Model::kind == shape::map ||
                             Model::kind == shape::bytes) {
            if constexpr (!fixed_list<T> && bounded<T> && std::is_default_constructible_v<T>)
                has.capacity = [] { return most_elements(*std::make_unique<T>()); };
        } else if constexpr (Model::kind == shape::enumeration) {
            has.outgrows_its_range = enumerators_of<T>::outgrows_range();
        } else if constexpr (Model::kind == shape::adapted && described<T>) {
            if constexpr (std::same_as<Model, model_of<T>>) has.template find_measure<T>();
        }
        return has;
    }

private:
    template <class... Classes> static bool is_among(type_id wanted, type_list<Classes...> /*classes*/) {
        return ((type_id_of<Classes>() == wanted) || ...);
    }

    template <class T> constexpr void find_measure() {
        if constexpr (requires { T::period::den; }) {
            counts = requires { typename T::clock; } ? measure::time : measure::duration;
            numerator = T::period::num;
            denominator = T::period::den;
        } else if constexpr (requires(T bits) { bits.to_ullong(); }) {
            counts = measure::bits;
            bit_count = []() -> std::size_t { return T().size(); };
        }
    }
};

template <class T> inline constexpr const outline_table* outline_table_of = table_of<T, outline_operations>;

template <class T> constexpr const outline_table* table_unless_free_form() {
    if constexpr (is_free_form<T> || std::is_void_v<T>) {
        return nullptr;
    } else {
        return outline_table_of<T>;
    }
}

template <class Change> guarded_step guarded_step_of([[maybe_unused]] erased_step run) {
    if constexpr (edits_in_place<Change> || returns_next<Change>) {
        using parameter = old_type_of<Change>;
        return {table_unless_free_form<parameter>(), table_unless_free_form<next_type_of<Change>>(), run,
                &check_body<parameter>};
    } else {
        return {};
    }
}

template <class T> std::vector<guarded_step> guarded_steps_of() {
    const auto steps = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
        return std::vector<guarded_step>{
            guarded_step_of<decltype(std::get<I>(migrations_of<T>()).change)>(steps_of<T>[I])...};
    };
    return steps(std::make_index_sequence<steps_of<T>.size()>());
}

value build_schema(const outline_table& type, const write_options& options, std::optional<int> version);

}  // namespace keepsake::detail::schema
