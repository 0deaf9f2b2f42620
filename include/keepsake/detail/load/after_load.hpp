#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/table/features.hpp>

// Calls each `.after_load`, children first. It goes only into the parts that have one.

namespace keepsake::detail {

class hook_run;
using hooks_function = bool (*)(hook_run& run, void* object);

/// The calls of one load.
class hook_run {
public:
    explicit hook_run(const read_options& settings) : options(settings) {}

    const read_options& options;

    /// What they said, with paths from `object`. The first error ends them.
    result<void> run(hooks_function hooks, void* object) {
        if (options.caller.skips_hooks) return {};
        bool going = hooks(*this, object);
        while (going && !put_off_.empty()) {
            const auto [later, shared] = std::move(put_off_.back());
            put_off_.pop_back();
            going = later(*this, shared.get());
        }
        return std::exchange(outcome_, {});
    }

    /// Goes into a part that has a key or else an index.
    bool enter(std::string_view key, std::size_t index, hooks_function hooks, const void* part) {
        path_.emplace_back(key, index);
        const bool going = hooks(*this, const_cast<void*>(part));
        path_.pop_back();
        return going;
    }

    /// Goes to a shared object, unless another pointer has. References can chain further than a stack would follow.
    template <class Pointer> bool enter_shared(const void* address, hooks_function hooks, Pointer& pointer) {
        if (!met_.insert(address).second) return true;
        if (path_.size() <= options.limits.max_depth) return hooks(*this, std::addressof(pointer));
        // A copy, as the calls that come first may destroy the pointer.
        put_off_.emplace_back(hooks, std::make_shared<Pointer>(pointer));
        return true;
    }

    bool absorb(result<void> said) {
        if (is_clean(said)) return true;
        std::string path;
        for (const auto& [key, index] : path_)
            append_pointer_key(path, index == no_index ? key : std::to_string(index));
        said.annotate([&](diagnostic& note) { note.path.insert(0, path); });
        result<void> all = said ? result<void>() : result<void>(said.error());
        all.warn(outcome_.warnings());
        if (all.warnings().size() < options.limits.max_warnings) all.warn(said.warnings());
        outcome_ = std::move(all);
        return static_cast<bool>(outcome_);
    }

private:
    std::vector<std::pair<std::string_view, std::size_t>> path_;
    std::unordered_set<const void*> met_;
    std::vector<std::pair<hooks_function, std::shared_ptr<void>>> put_off_;
    result<void> outcome_;
};

template <class Class> bool call_hook([[maybe_unused]] hook_run& run, [[maybe_unused]] Class& object) {
    if constexpr (declares_hook<Class>::value) {
        const auto call = [&]() -> decltype(auto) {
            constexpr const auto& hook = completed<Class>::value.hook;
            if constexpr (requires { call_on(hook, object, run.options.context); }) {
                return call_on(hook, object, run.options.context);
            } else {
                return call_on(hook, object);
            }
        };
        if constexpr (std::is_same_v<decltype(call()), result<void>>) {
            return run.absorb(call());
        } else {
            static_assert(std::is_void_v<decltype(call())>,
                          "keepsake: an after_load function must return void or result<void>");
            call();
        }
    }
    return true;
}

template <class Model> bool run_hooks(hook_run& run, void* object);

template <class Model>
bool enter_part([[maybe_unused]] hook_run& run, [[maybe_unused]] std::string_view key,
                [[maybe_unused]] std::size_t index, [[maybe_unused]] const typename Model::type& part) {
    if constexpr (Model::kind != shape::adapted && features_of<Model>.hooks) {
        return run.enter(key, index, &run_hooks<Model>, static_cast<const void*>(std::addressof(part)));
    } else {
        return true;
    }
}

template <class Model, class... Parts, std::size_t... I>
bool run_hooks_of_parts(hook_run& run, typename Model::type& object, type_list<Parts...> /*parts*/,
                        std::index_sequence<I...> /*all*/) {
    using T = typename Model::type;
    if constexpr (Model::kind == shape::record) {
        [[maybe_unused]] const auto members = fields_of<T>::tie(object);
        return (enter_part<Parts>(run, field_names<T>.name(I), no_index, field_access::get<I>(members)) && ...) &&
               [&]<class... Classes>(type_list<Classes...>) {
                   return (call_hook(run, as_base<Classes, T>(object)) && ...);
               }(lineage<T>{});
    } else if constexpr (Model::kind == shape::tuple) {
        return (enter_part<Parts>(run, {}, I, std::get<I>(object)) && ...);
    } else {
        if constexpr (open_variant<Model>) {
            if (const auto* const added = tags_of<T>::find_added(object, run.options.context))
                return added->code().hooks(run, const_cast<void*>(tags_of<T>::get_added(object, *added)));
        }
        [[maybe_unused]] const std::size_t active = tags_of<T>::index(object);
        return ((active != I || run_hooks<Parts>(run, const_cast<typename Parts::type*>(
                                                          std::addressof(tags_of<T>::template get<I>(object))))) &&
                ...);
    }
}

/// What an adapter stores has had its calls by the time that it is converted.
template <class Model> bool run_hooks([[maybe_unused]] hook_run& run, void* address) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    [[maybe_unused]] T& object = *static_cast<T*>(address);
    if constexpr (kind == shape::adapted || !features_of<Model>.hooks) {
        return true;
    } else if constexpr (is_pimpl<Model>) {
        return Model::codec::run_hooks(run, object);
    } else if constexpr (kind == shape::reference) {
        return !object || run.enter_shared(whole_of(object.get()), &run_hooks<typename Model::owned>, object);
    } else if constexpr (kind == shape::optional) {
        return !object ||
               run_hooks<typename Model::element>(
                   run, const_cast<void*>(static_cast<const void*>(std::addressof(content_of<Model>(object)))));
    } else if constexpr (kind == shape::sequence || kind == shape::map) {
        std::size_t index = 0;
        for (const auto& item : object) {
            if constexpr (kind == shape::sequence) {
                if (!enter_part<typename Model::element>(run, {}, index, item)) return false;
            } else {
                std::string_view key;
                std::size_t number = index;
                if constexpr (Model::key::kind == shape::string)
                    key = {item.first.data(), item.first.size()}, number = no_index;
                if constexpr (Model::key::kind == shape::integer) number = static_cast<std::size_t>(item.first);
                if (!enter_part<typename Model::key>(run, key, number, item.first) ||
                    !enter_part<typename Model::mapped>(run, key, number, item.second)) {
                    return false;
                }
            }
            ++index;
        }
        return true;
    } else {
        return run_hooks_of_parts<Model>(run, object, parts_of<Model>(), indices_of(parts_of<Model>()));
    }
}

/// Null for a type that has none.
template <class Model> constexpr hooks_function hooks_of() {
    if constexpr (features_of<Model>.hooks) {
        return &run_hooks<Model>;
    } else {
        return nullptr;
    }
}

}  // namespace keepsake::detail
