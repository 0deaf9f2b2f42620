#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/detail/load/fill.hpp>
#include <keepsake/detail/migration/steps.hpp>
#include <keepsake/detail/reflect/record_members.hpp>
#include <keepsake/detail/schema/game_code.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail::schema {

/// How much of a class its `members(...)` accounts for. The guard watches the rest for growth.
struct class_size {
    /// The bytes of the class, without the padding at its end where that can be told.
    std::size_t used{};
    /// The bytes and the number of what is listed, with skipped members and those of bases.
    std::size_t listed{};
    std::size_t entries{};
    /// A snapshot has neither of these.
    std::size_t alignment{};
    bool has_property{};
};

#if __has_cpp_attribute(no_unique_address)
template <class T, std::size_t Size> struct with_tail {
    [[no_unique_address]] T object;
    char tail[Size];
};

/// A small new member often fills this padding, and so leaves `sizeof` as it was.
template <class T> constexpr std::size_t tail_padding() {
    // Compilers differ on whether they reuse the padding of a class that C could have declared.
    if constexpr (std::is_abstract_v<T> || (std::is_standard_layout_v<T> && std::is_trivially_copyable_v<T>)) {
        return 0;
    } else {
        return []<std::size_t... I>(std::index_sequence<I...> /*sizes*/) {
            return (std::size_t{} + ... + std::size_t{sizeof(with_tail<T, I + 1>) == sizeof(T)});
        }(std::make_index_sequence<(std::min)(alignof(T), alignof(std::max_align_t)) - 1>());
    }
}
#else
template <class T> constexpr std::size_t tail_padding() { return 0; }
#endif

template <class T, class Entry> constexpr void add_entry([[maybe_unused]] class_size& size, const Entry& /*entry*/) {
    if constexpr (names_member<Entry>) {
        size.listed += size_of_listed<Entry>;
        ++size.entries;
    } else if constexpr (requires(const T& owner) { call_on(Entry::pointer.get, owner); }) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a property may well be a pointer.
        size.listed += sizeof(call_on(Entry::pointer.get, std::declval<const T&>()));
        ++size.entries;
        size.has_property = true;
    }
}

template <class T>
concept has_member_list = described_record<T> && description_of<T>::full_list;

template <class T> constexpr void add_listed(class_size& size) {
    if constexpr (has_member_list<T>) {
        std::apply([&](const auto&... entries) { (add_entry<T>(size, entries), ...); }, completed<T>::value.fields);
    } else if constexpr (!std::is_empty_v<T>) {
        size.listed += sizeof(T);
        ++size.entries;
    }
}

template <class... Classes> constexpr bool all_are_counted(type_list<Classes...> /*lineage*/) {
    return ((std::is_aggregate_v<Classes> && (fully_listed<Classes> || !has_member_list<Classes>)) && ...);
}

/// None for a struct whose members the compiler counts, as a list that lacks one of them does not compile.
template <class T> constexpr std::optional<class_size> class_size_of() {
    if constexpr (has_member_list<T>) {
        class_size size{.used = sizeof(T) - tail_padding<T>(),
                        .listed = std::is_polymorphic_v<T> ? sizeof(void*) : 0,
                        .alignment = alignof(T)};
        [&]<class... Classes>(type_list<Classes...>) { (add_listed<Classes>(size), ...); }(lineage<T>{});
        if (size.has_property || !all_are_counted(lineage<T>{})) return size;
    }
    return std::nullopt;
}

struct outline_operations;
using outline_table = type_table<outline_operations>;

struct guarded_step {
    /// The struct that the step reads. Null if it works on a `value`, or does nothing.
    const outline_table* reads{};
    /// The struct that it hands on, if it does.
    const outline_table* writes{};
    /// Empty if the step does nothing.
    erased_step run{};
    /// It takes its struct by reference, so that need never be destroyed.
    bool leaves_input{};
    /// Some of what it hands on is behind the game's getters or adapters, and so is not seen.
    bool hides_output{};
};

/// From the oldest version on.
template <class T> std::vector<guarded_step> guarded_steps_of();

/// What an outline needs to know of a type beyond its facts.
struct outline_operations {
    write_function write{};
    game_code code{};
    bind_function bind{};
    /// Makes two blank records, if there is a way to.
    void (*with_blanks)(callback<void(void*, void*)> use){};
    /// The period of a duration or a time, as seconds and milliseconds are the same integer in a file.
    std::intmax_t numerator{};
    std::intmax_t denominator{};
    bool is_time{};
    /// The size of a bitset, as those of all sizes are the same string.
    std::size_t (*bit_count)(){};
    /// How many elements a container takes, if it can be full before memory is.
    std::size_t (*capacity)(){};
    bool outgrows_its_range{};
    /// This is set only for a type that has pointers.
    features uses{};
    bool is_weak{};
    /// The class that a reference points to.
    type_id target{};
    /// Whether a record with identity is of this class, or derives from it.
    bool (*is_a)(type_id){};
    /// The migrations, if this is the field that holds a version.
    std::vector<guarded_step> (*steps)(){};
    /// The table of a record that has such a field.
    const outline_table* versioned{};
    std::optional<class_size> bytes{};
    /// Of a union: the field that is its selector, and a call with the value and the arm's tag of each `when`.
    std::size_t selector_field{};
    void (*each_case)(callback<void(const void*, std::string_view)> use){};

    template <class Model> static constexpr outline_operations of() {
        using T = typename Model::type;
        outline_operations has{.write = &write_plainly<Model>, .code = game_code::of<Model>()};
        if constexpr (has_pointers<Model>) {
            has.write = [](writer& w, char* p, const void* object, std::size_t depth) {
                return write_with_links(w, p, object, &write_plainly<Model>, depth, false);
            };
            has.uses = features_of<Model>;
        }
        if constexpr (is_version<Model>) {
            has.steps = &guarded_steps_of<T>;
        } else if constexpr (is_union<Model>) {
            has.selector_field = Model::selector_field;
            has.each_case = [](callback<void(const void*, std::string_view)> use) {
                using field = typename Model::field;
                for (const auto& one : field::values)
                    use(&one, tag_names<union_value<field>>.name(field::arm_for(one)));
            };
        } else if constexpr (Model::kind == shape::record) {
            has.bytes = class_size_of<T>();
            has.bind = binder_of<T>(field_indices<T>{});
            if constexpr (has_identity<T>) has.is_a = [](type_id base) { return is_among(base, lineage<T>{}); };
            if constexpr (has_versions<Model>) has.versioned = &table_holder<Model, outline_operations>::table;
            if constexpr (made_alone<T>) {
                has.with_blanks = [](callback<void(void*, void*)> use) {
                    blank_holder<T> first{context()};
                    blank_holder<T> second{context()};
                    use(std::addressof(*first), std::addressof(*second));
                    if constexpr (declares_owning<Model> || disarms<Model>)
                        delete_owned<Model>(*first, {}), delete_owned<Model>(*second, {});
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
            if constexpr (std::same_as<Model, model_of<T>> && requires { T::period::den; }) {
                has.numerator = T::period::num;
                has.denominator = T::period::den;
                has.is_time = requires { typename T::clock; };
            } else if constexpr (std::same_as<Model, model_of<T>> && requires(T bits) { bits.to_ullong(); }) {
                has.bit_count = []() -> std::size_t { return T().size(); };
            }
        }
        return has;
    }

private:
    template <class... Classes> static bool is_among(type_id wanted, type_list<Classes...> /*classes*/) {
        return ((type_id_of<Classes>() == wanted) || ...);
    }
};

template <class T> inline constexpr const outline_table* outline_table_of = table_of<T, outline_operations>;

template <class T> inline constexpr const outline_table* table_unless_free_form = nullptr;
template <class T>
    requires(!is_free_form<T> && !std::is_void_v<T>)
inline constexpr const outline_table* table_unless_free_form<T> = outline_table_of<T>;

/// Fills the struct that a step takes with those made-up values that no code of the game's would see.
bool read_made_up_struct(migration& run, std::size_t step, const root_reader& old, const outline_table& outline,
                         bool is_kept, void* holder);

/// How the guard treats the structs of a step, in place of `real_structs`.
template <class Change> struct made_up_structs {
    static constexpr bool keeps =
        may_have_destructor<model_of<old_type_of<Change>>> || may_have_destructor<model_of<next_type_of<Change>>>;
    static constexpr bool by_reference = std::is_reference_v<typename signature_of<Change>::parameter>;

    template <class Old> static bool read(migration& run, std::size_t step, void* holder) {
        return read_made_up_struct(run, step, json_codec<Old>::reader(), *outline_table_of<Old>, by_reference, holder);
    }
};

template <class T, std::size_t I> guarded_step guarded_step_of() {
    using change = change_of<T, I>;
    if constexpr (edits_in_place<change> || returns_next<change>) {
        guarded_step step{table_unless_free_form<old_type_of<change>>, table_unless_free_form<next_type_of<change>>,
                          steps_of<T>[I]};
        if constexpr (goes_through_structs<change>) {
            step.run.convert = &convert_struct<T, I, made_up_structs<change>>;
            step.leaves_input = made_up_structs<change>::by_reference;
            step.hides_output = features_of<model_of<next_type_of<change>>>.game_conversions;
        }
        return step;
    } else {
        return {};
    }
}

template <class T> std::vector<guarded_step> guarded_steps_of() {
    const auto steps = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
        return std::vector<guarded_step>{guarded_step_of<T, I>()...};
    };
    return steps(std::make_index_sequence<steps_of<T>.size()>());
}

value build_schema(const outline_table& type, const write_options& options, std::optional<int> version);

}  // namespace keepsake::detail::schema

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/schema/outline_operations-inl.hpp>
#endif
