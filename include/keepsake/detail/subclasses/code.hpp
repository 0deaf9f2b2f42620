#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>
#include <keepsake/reflect/subclass_registry.hpp>

// Compiles all that is ever done with a registered class, in the file that adds it.

namespace keepsake::detail {

template <class T, class Base> constexpr subclass_base base_of_subclass() {
    return {
        type_id_of<Base>(), &names_of<listed_tags<Base>>::table,
        [](void* object) -> void* { return static_cast<Base*>(static_cast<T*>(object)); },
        [](const void* base) -> const void* { return std::addressof(downcast<T>(*static_cast<const Base*>(base))); }};
}

template <class Root, class T, class Class>
using if_below_root = std::conditional_t<std::is_same_v<Root, hierarchy_root<Class>> && !std::is_same_v<Root, Class> &&
                                             std::is_convertible_v<T*, Class*>,
                                         type_list<Class>, type_list<>>;

/// The root is added, as a description need not name one that has no fields.
template <class Root, class T, class... Classes> constexpr auto bases_in(type_list<Classes...> /*lineage*/) {
    return []<class... Bases>(type_list<Bases...>) {
        return std::array{base_of_subclass<T, Bases>()...};
    }((type_list<Root>{} + ... + if_below_root<Root, T, Classes>{}));
}
template <class Root, class T> inline constexpr auto bases_of_subclass = bases_in<Root, T>(lineage<T>{});

template <class Root, class T, class Codec> constexpr subclass_code make_subclass_code() {
    using Model = model_of<T>;
    constexpr bool has_key = !hierarchy_of<Root>::key.empty();
    subclass_code code{.id = type_id_of<T>(),
                       .is_local = is_private_spelling(spelling::of<T>()) || is_quietly_local<T>(),
                       .bases = bases_of_subclass<Root, T>,
                       .facts = table_of<T, no_operations>,
                       .read = table_of<T, read_operations>,
                       .outline = schema::outline_table_of<T>,
                       .hooks = &run_hooks<Model>,
                       .binary = binary_of_subclass<Root, Codec>};
#if defined(KEEPSAKE_RTTI)
    code.type = &typeid(T);
#endif
    code.make = [](const context& with) -> void* { return new T(blank<T>(with)); };
    code.make_shared = [](const context& with) -> std::shared_ptr<void> {
        std::shared_ptr<T> fresh;
        point_to_blank<T>(fresh, with);
        return fresh;
    };
    if constexpr (owns<Model>) code.delete_in = &delete_in_step<Model>;
    code.write = [](writer& w, char* p, const void* object, std::size_t depth, std::string_view tag) {
        return write_tagged<Model, has_key>(w, p, *static_cast<const T*>(object), depth, hierarchy_of<Root>::key, tag);
    };
    if constexpr (!features_of<Model>.early_hooks) {
        code.predict = [](predictor& c, const char* p, const char* start, void* object, id_number id) {
            return predict_tagged<Model, has_key>(c, p, start, *static_cast<T*>(object), hierarchy_of<Root>::key, id);
        };
    }
    if constexpr (Model::kind == shape::record) {
        code.write_row = &write_row_data<void, T, false>;
        code.as_written = [](const void* object) { return written_object::of(*static_cast<const T*>(object)); };
    }
    return code;
}

template <class Root, class T, class Codec>
inline constexpr subclass_code subclass_code_of = make_subclass_code<Root, T, Codec>();

template <class Root> constexpr bool is_open_root() {
    if constexpr (in_hierarchy<Root>) {
        return std::is_same_v<Root, hierarchy_root<Root>> && hierarchy_of<Root>::is_open;
    } else {
        return false;
    }
}

template <class Root, class T> constexpr bool can_register() {
    if constexpr (!is_open_root<Root>()) {
        static_assert(never<Root>,
                      "keepsake: a subclass_registry is for the topmost class of a hierarchy, whose describe<T> has "
                      "`subclasses = tagged(...).open()`");
    } else if constexpr (!std::is_convertible_v<T*, Root*> || std::is_abstract_v<T>) {
        static_assert(never<T>,
                      "keepsake: a subclass_registry takes classes that derive publicly from its own, and are not "
                      "abstract");
    } else if constexpr (hierarchy_of<Root>::template lists<T>()) {
        static_assert(never<T>, "keepsake: `subclasses` lists this class already, so leave it out of the registry");
    } else if constexpr (declares_subclasses<T>::value && !std::is_same_v<T, Root>) {
        static_assert(never<T>,
                      "keepsake: a registered class cannot list `subclasses`; add each of them to the registry too");
    } else if constexpr (model_of<T>::kind != shape::invalid) {
        check_has_own_version<T>();
        return are_subclasses_of<Root, T>() && fit_their_key<hierarchy_of<Root>::key, void, T>();
    }
    return false;
}

/// Where the game's function tells the classes apart, it must agree with the registry. One new object shows that.
template <class Root, class T> result<void> check_tag(std::string_view name) {
    if (name == other_tag) return refuse_tag(errc::invalid_name, name, " stands for the class of .otherwise");
    if constexpr (hierarchy_of<Root>::uses_teller && plainly_constructed<T>) {
        blank_holder<T> object{context()};
        const auto& told = call_on(describe<Root>::subclasses.teller, static_cast<const Root&>(*object));
        if (std::string_view(told) != name) {
            return refuse_tag(errc::invalid_value, name,
                              concat({" is for a class whose function of .told_by(...) gives ", in_quotes(told)}));
        }
    }
    return {};
}

}  // namespace keepsake::detail

namespace keepsake {

template <class Base>
    requires std::is_class_v<Base>
template <class T, class Codec>
    requires std::is_class_v<T>
result<void> subclass_registry<Base>::add([[maybe_unused]] const detail::tag_description<T>& names) {
    if constexpr (detail::can_register<Base, T>()) {
        return detail::or_out_of_memory([&] {
            const result<void> agrees = detail::check_tag<Base, T>(names.names.name);
            return agrees ? add_(families_, detail::subclass_code_of<Base, T, Codec>, names.names) : agrees;
        });
    } else {
        return {};
    }
}

}  // namespace keepsake
