#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>

#include <keepsake/detail/table/type_table.hpp>
#include <keepsake/json/value.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake::detail::schema {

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
    bool only_objects{};
    bool outgrows_its_range{};
    bool has_links{};
    bool is_weak{};
    bool has_subclasses{};
    /// The class that a reference points to.
    type_id target{};
    /// Whether a record with identity is of this class, or derives from it.
    bool (*is_a)(type_id){};

    template <class Model> static constexpr outline_operations of() {
        using T = typename Model::type;
        outline_operations has{.write = &write_plainly<Model>, .only_objects = std::same_as<T, value::object>};
        if constexpr (has_pointers<Model>) {
            has.write = [](writer& w, char* p, const void* object, std::size_t depth) {
                return write_with_links(w, p, object, &write_plainly<Model>, depth, false);
            };
            has.has_links = features_of<Model>.links;
            has.has_subclasses = features_of<Model>.subclasses;
        }
        if constexpr (Model::kind == shape::record) {
            has.bind = binder_of<T>(field_indices<T>{});
            if constexpr (has_identity<T>) has.is_a = [](type_id base) { return is_among(base, lineage<T>{}); };
            if constexpr (has_maker<T> || std::is_default_constructible_v<T>) {
                has.with_blanks = [](void* state, use_blanks use) {
                    blank_holder<T> first;
                    blank_holder<T> second;
                    use(state, std::addressof(*first), std::addressof(*second));
                };
            }
        } else if constexpr (Model::kind == shape::reference) {
            has.target = type_id_of<pointee_of<T>>();
            has.is_weak = is_instance<T, std::weak_ptr>;
        } else if constexpr (Model::kind == shape::enumeration) {
            has.outgrows_its_range = outgrows_range<T>();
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

using outline_table = type_table<outline_operations>;

template <class T> inline constexpr const outline_table* outline_table_of = table_of<T, outline_operations>;

value build_schema(const outline_table& type, const write_options& options, std::optional<int> version);

}  // namespace keepsake::detail::schema
