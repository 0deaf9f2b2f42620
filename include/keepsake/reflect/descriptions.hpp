#pragma once

#include <keepsake/detail/reflect/meta/description_text.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include <keepsake/detail/core/type_id.hpp>
#include <keepsake/detail/reflect/parts.hpp>

namespace keepsake {
namespace detail::meta {

/// Gathers the text for each type that a root reaches, parts first.
class description_gatherer {
public:
    template <class... Types> void add_types(type_list<Types...> /*types*/) { (add<model_of<Types>>(), ...); }

    [[nodiscard]] std::string text() const {
        // Assigning to a bit-field narrows, and `bit_field` checks that.
        const bool narrows = text_.contains("bit_field<");
        return concat(
            {"// Made by keepsake::descriptions_of. Include it at global scope, after the types, in their header.\n"
             "#if !defined(KEEPSAKE_REFLECTION)\n",
             narrows ? "#if defined(__GNUC__)\n#pragma GCC diagnostic push\n"
                       "#pragma GCC diagnostic ignored \"-Wconversion\"\n#endif\n"
                     : "",
             text_, narrows ? "\n#if defined(__GNUC__)\n#pragma GCC diagnostic pop\n#endif" : "", "\n#endif\n"});
    }

private:
    bool is_new(type_id id) {
        if (std::ranges::contains(seen_, id)) return false;
        seen_.push_back(id);
        return true;
    }

    template <class... Models> void add_models(type_list<Models...> /*models*/) { (add<Models>(), ...); }

    template <class Model> void add() {
        using T = Model::type;
        if (!is_new(type_id_of<Model>())) return;
        add_models(parts_of<Model>());
        if constexpr (Model::kind == shape::reference) add<model_of<pointee_of<T>>>();
        if constexpr (Model::kind == shape::adapted) add<typename Model::saved>();
        if constexpr (Model::kind == shape::record) add_types(direct_bases<T>());
        if constexpr (points_into_hierarchy<T>) add<model_of<pointee_of<T>>>();
        if constexpr (declares_subclasses<T>::value)
            add_types(typename std::remove_const_t<decltype(describe<T>::subclasses)>::alternatives{});
        if constexpr (is_indexed_array<T>) add<model_of<typename[:template_arguments_of(dealias(^^T))[1]:]>>();
        std::apply([this](const auto&... steps) { (this->add_step(steps.change), ...); }, migrations_of<T>());
        if constexpr (needs_text<T>()) {
            static constexpr printed_description printed = print_description<T>();
            static_assert(printed.fault.empty(), printed.fault);
            if (is_new(type_id_of<description_text<T>*>())) text_.append("\n").append(printed.text);
        }
    }

    /// The old struct of a migration, and the one that it gives.
    template <class Change> void add_step(const Change& /*change*/) {
        if constexpr (requires(Change change) { std::function(change); }) {
            [this]<class Next, class Old>(std::function<Next(Old)>* /*signature*/) {
                this->add<model_of<std::remove_cvref_t<Old>>>();
                using made = unwrap_result<Next>::type;
                if constexpr (!std::is_void_v<made>) this->add<model_of<made>>();
            }(static_cast<decltype(std::function(std::declval<Change>()))*>(nullptr));
        }
    }

    std::vector<type_id> seen_;
    std::string text_;
};

}  // namespace detail::meta

/// Under C++26 reflection: the source of the `describe<T>` that a C++20 compiler needs to save these types in the same
/// bytes. It covers each marked class, enum and variant that they reach, and says which classes need a `friend`.
///
/// Name the subclasses in a registry, and what is behind a `pimpl`, as roots too. The text refers to adapters, hooks
/// and migrations by name. So each must be a function or a `constexpr` variable in or around its type, outside
/// `describe<T>`.
template <class... Roots>
    requires(sizeof...(Roots) > 0)
const std::string& descriptions_of() {
    static const std::string text = [] {
        detail::meta::description_gatherer gatherer;
        gatherer.add_types(detail::type_list<Roots...>{});
        return gatherer.text();
    }();
    return text;
}

}  // namespace keepsake

#endif
