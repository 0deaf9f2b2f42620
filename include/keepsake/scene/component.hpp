#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/type_id.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>

namespace keepsake {

/// The parts of a restore, in order. The game loads its level between the first two.
enum class restore_phase : std::uint8_t { before_scene, after_scene, effects, ready };

/// The first use of a component's name in a scene fixes these. Later uses may leave them unset.
struct component_options {
    /// Who wrote the data, such as a mod. Unset: `core`.
    std::string module{};
    /// Unset: `after_scene`.
    std::optional<restore_phase> phase{};
};

namespace detail {

/// The type that a component's data is parsed into, ahead of any change to the component.
struct data_type {
    type_id id;
    std::size_t size;
    std::size_t alignment;
    void (*construct)(void*);
    void (*destroy)(void*);
    predict_function predict;
    const read_table* table;
    write_function write;
};

template <class T>
inline constexpr data_type data_type_of{type_id_of<T>(),
                                        sizeof(T),
                                        alignof(T),
                                        [](void* place) { ::new (place) T(blank<T>()); },
                                        [](void* object) { std::destroy_at(static_cast<T*>(object)); },
                                        &predict_erased<model_of<T>>,
                                        table_of<T, read_operations>,
                                        &write_erased<model_of<T>>};

/// One component's share of a save.
struct parsed_data {
    void* object;
    std::string_view json;
    const read_options& options;
};

/// How to get at a live component.
struct component_access {
    write_function write;
    void (*restore)(void* live, const parsed_data& data, result<void>& status);
    /// A restore rebuilds the whole of what is at the address, so no second such component may have it.
    bool exclusive = false;
};

/// Moves only what a file holds, so that a skipped field, such as a texture or the object's own handle, stays.
template <class T> void assign_component(void* live, const parsed_data& data, result<void>& status) {
    static_assert(can_assign<model_of<T>>(),
                  "keepsake: this component cannot be assigned; give it a capture and a restore function");
    if (assign_fields(*table_of<T, assign_operations>, live, data.object, data.options)) return;
    status = error{.code = errc::invalid_value, .detail = "an adapter refused the value that it had loaded"};
}

template <class T> inline constexpr component_access direct_access{&write_erased<model_of<T>>, &assign_component<T>};

/// Calls a game's function that returns nothing or a `result<void>`.
template <class Function, class... Arguments>
result<void> call_for_status(Function& function, Arguments&&... arguments) {
    using returned = std::invoke_result_t<Function&, Arguments...>;
    if constexpr (std::same_as<returned, result<void>>) {
        return function(std::forward<Arguments>(arguments)...);
    } else {
        static_assert(std::is_void_v<returned>, "keepsake: this callback must return void or result<void>");
        function(std::forward<Arguments>(arguments)...);
        return {};
    }
}

template <class Capture, class Restore> struct function_pair {
    using type = std::remove_cvref_t<std::invoke_result_t<Capture&>>;

    mutable Capture capture;
    Restore restore;

    static char* write(writer& w, char* p, const void* self, std::size_t depth) {
        return write_value<model_of<type>>(w, p, static_cast<const function_pair*>(self)->capture(), depth);
    }

    static void apply(void* self, const parsed_data& data, result<void>& status) {
        if constexpr (std::invocable<Restore&, type>) {
            status = call_for_status(static_cast<function_pair*>(self)->restore,
                                     std::move(*static_cast<type*>(data.object)));
        } else {
            static_assert(never<type>, "keepsake: the restore function must take what the capture function returns");
        }
    }

    static constexpr component_access access{&write, &apply};
};

/// The game's side of a component.
struct component_target {
    void* address;
    const component_access* access;
    /// Owns `address` where that is not the game's own object.
    std::shared_ptr<void> functions{};
};

class scene_registry;

}  // namespace detail

/// One part of an object's state, under a name that must stay the same between releases of the game.
/// In one scene a name always stands for one type, and it cannot hold a `#`.
class component {
public:
    /// Refers to `state`, which must stay where it is while the object is registered. A restore leaves its skipped
    /// fields alone.
    template <readable T>
    component(std::string name, T& state, component_options options = {})
        : component(std::move(name), detail::data_type_of<T>, {std::addressof(state), &detail::direct_access<T>},
                    std::move(options)) {}

    /// `capture()` returns the data to save. `restore(data)` returns nothing, or a `result<void>` whose warnings join
    /// those of the load and whose error ends it half way.
    template <std::invocable Capture, std::move_constructible Restore>
        requires(!std::same_as<Restore, component_options>)
    component(std::string name, Capture capture, Restore restore, component_options options = {})
        : component(std::move(name), detail::data_type_of<typename detail::function_pair<Capture, Restore>::type>,
                    own(detail::function_pair<Capture, Restore>{std::move(capture), std::move(restore)}),
                    std::move(options)) {}

protected:
    component(std::string name, const detail::data_type& type, detail::component_target target,
              component_options options)
        : name_(std::move(name)), options_(std::move(options)), type_(&type), target_(std::move(target)) {}

    template <class Functions> static detail::component_target own(Functions functions) {
        const auto owned = std::make_shared<Functions>(std::move(functions));
        return {owned.get(), &Functions::access, owned};
    }

private:
    friend detail::scene_registry;

    std::string name_;
    component_options options_;
    const detail::data_type* type_;
    detail::component_target target_;
};

}  // namespace keepsake
