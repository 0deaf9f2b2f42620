#pragma once

#include <string_view>
#include <type_traits>

#include <keepsake/core/text.hpp>
#include <keepsake/reflect/enumerators.hpp>
#include <keepsake/reflect/model.hpp>

// A map is read in any form. A form that the field does not declare has the default names.

namespace keepsake::detail {

template <class Model>
using entry_layout =
    std::conditional_t<Model::layout::form == map_form::entries, typename Model::layout, default_entries>;

template <class Model>
using parallel_layout =
    std::conditional_t<Model::layout::form == map_form::parallel, typename Model::layout, default_parallel>;

template <class Model> constexpr bool may_be_list() {
    using plain = unadapted<Model>;
    if constexpr (plain::kind == shape::optional) {
        return may_be_list<typename plain::element>();
    } else {
        return plain::kind == shape::sequence || plain::kind == shape::tuple || plain::kind == shape::map ||
               plain::kind == shape::bytes || plain::kind == shape::free_form;
    }
}

template <class Key> constexpr bool may_be_called([[maybe_unused]] std::string_view name) {
    if constexpr (Key::kind == shape::enumeration) {
        for (const name_entry& entry : enum_table_of<typename Key::type>.names.entries) {
            if (equal_ignoring_case(entry.text, name)) return true;
        }
    }
    return Key::kind == shape::string;
}

/// Whether `{"keys":[...],...}` means parallel lists. It does not where "keys" could be an ordinary key whose value is
/// a list, or such a map would not read back; there the field has to declare `parallel_lists`.
template <class Model> constexpr bool recognises_parallel() {
    using key = unadapted<typename Model::key>;
    return Model::layout::form == map_form::parallel || !may_be_list<typename Model::mapped>() ||
           !(may_be_called<key>(default_parallel::key_name) || may_be_called<key>(default_parallel::value_name));
}

}  // namespace keepsake::detail
