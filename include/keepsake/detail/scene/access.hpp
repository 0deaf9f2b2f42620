#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include <keepsake/binary/calls.hpp>
#include <keepsake/detail/core/type_id.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>

// A game's components and callbacks, with their types erased.

namespace keepsake::detail {

/// The type that a component's data is parsed into, ahead of any change to the component.
struct data_type {
    type_id id;
    std::size_t size;
    std::size_t alignment;
    void (*construct)(void*, const context&);
    void (*destroy)(void*);
    owned_deleter delete_owned;
    predict_function predict;
    const read_table* table;
    const facts_table* facts;
    write_function write;
    bool has_pointers;
    /// Its data is read apart from the body, as its ids are its own. So may those be that an older version had.
    bool is_read_apart;
    /// It can hold registered classes, so its schema depends on the context.
    bool is_open;
    /// Null without the generated binary code.
    bin::binary_code (*code)() = nullptr;
};

/// `Binary` is `binary_codec<T>`, or void.
template <class T, class Binary = void>
inline constexpr data_type data_type_of = [] {
    check_has_own_version<T>();
    data_type type{type_id_of<T>(),
                   sizeof(T),
                   alignof(T),
                   [](void* place, const context& with) { ::new (place) T(blank<T>(with)); },
                   [](void* object) { std::destroy_at(static_cast<T*>(object)); },
                   owned_deleter_of<model_of<T>>(),
                   &predict_erased<model_of<T>>,
                   table_of<T, read_operations>,
                   table_of<T, no_operations>,
                   &write_erased<model_of<T>>,
                   has_pointers<model_of<T>>,
                   has_pointers<model_of<T>> || features_of<model_of<T>>.versions,
                   features_of<model_of<T>>.open};
    if constexpr (!std::is_void_v<Binary>) type.code = &Binary::code;
    return type;
}();

struct saved_component;

/// One component's share of a save.
struct parsed_data {
    void* object;
    const saved_component* part;
    const read_options& options;

    /// To read it once more.
    [[nodiscard]] input source() const;
};

/// How to get at a live component.
struct component_access {
    write_function write;
    /// `data` is the generated binary writer of its type. Null if only `write` can reach the data.
    char* (*pack)(bin::packer& w, char* p, const void* live, std::size_t depth, bin::pack_function data);
    void (*restore)(void* live, const parsed_data& data, result<void>& status);
    /// A restore rebuilds the whole of what is at the address, so no second such component may have it.
    bool exclusive = false;
    /// For a pair of functions: the address that the capture function refers to, or 0.
    std::uintptr_t (*captured)(const void* functions) = nullptr;
};

/// Pointers must lead to where the data ends up, so data that has some was only checked, and is now read again.
template <class T> result<void> read_again(root_holder<T>& holder, const parsed_data& data, read_goal goal) {
    goal.was_checked = true;
    return read_fully(root_reader_of<T>, &holder, data.source(), data.options, goal);
}

template <class T>
result<void> after_load_of([[maybe_unused]] void* object, [[maybe_unused]] const read_options& options) {
    if constexpr (features_of<model_of<T>>.hooks) {
        return hook_run(options).run(hooks_of<model_of<T>>(), object);
    } else {
        return {};
    }
}

/// Moves only what a file holds, so that a skipped field, such as a texture or the object's own handle, stays.
template <class T> void assign_component(void* live, const parsed_data& data, result<void>& status) {
    static_assert(can_assign<model_of<T>>(),
                  "keepsake: this component cannot be assigned; give it a capture and a restore function");
    if constexpr (linked<model_of<T>>) {
        status = read_again<T>(*std::make_unique<root_holder<T>>(), data, {table_of<T, assign_operations>, live, true});
    } else if constexpr (features_of<model_of<T>>.hooks || features_of<model_of<T>>.properties) {
        status = assign_given(*table_of<T, assign_operations>, live, data.object, nullptr, data.options,
                              hooks_of<model_of<T>>());
    } else if (!assign_fields(*table_of<T, assign_operations>, live, data.object, data.options)) {
        status = make_diagnostic(errc::invalid_value, refusal);
    }
}

inline char* pack_in_place(bin::packer& w, char* p, const void* live, std::size_t depth, bin::pack_function data) {
    return data(w, p, live, depth);
}

template <class T>
inline constexpr component_access direct_access{&write_erased<model_of<T>>, &pack_in_place, &assign_component<T>};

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
        const type& data = static_cast<const function_pair*>(self)->capture();
        return write_erased<model_of<type>>(w, p, std::addressof(data), depth);
    }

    static char* pack(bin::packer& w, char* p, const void* self, std::size_t depth, bin::pack_function typed) {
        const type& data = static_cast<const function_pair*>(self)->capture();
        return typed(w, p, std::addressof(data), depth);
    }

    static void apply(void* self, const parsed_data& data, result<void>& status) {
        static_assert(!points_into_itself<type>(),
                      "keepsake: this type's pointers lead into it, and would dangle once a restore function had moved "
                      "it; make the object itself the component");
        if constexpr (std::invocable<Restore&, type>) {
            auto* loaded = static_cast<type*>(data.object);
            std::unique_ptr<std::optional<type>> again;
            if constexpr (linked<model_of<type>>) {
                again = std::make_unique<std::optional<type>>();
                status = read_again<type>(*again, data, {});
                if (status) loaded = std::addressof(**again);
            } else {
                status = after_load_of<type>(loaded, data.options);
            }
            if (!status) return;
            const unless_finished what_is_left([&] { disarm<model_of<type>>(*loaded, data.options.context); });
            const result<void> earlier =
                std::exchange(status, call_for_status(static_cast<function_pair*>(self)->restore, std::move(*loaded)));
            status.warn(earlier.warnings());
        } else {
            static_assert(never<type>, "keepsake: the restore function must take what the capture function returns");
        }
    }

    /// It is known only of a function that holds nothing else, such as a lambda that captures `this`.
    static std::uintptr_t captured([[maybe_unused]] const void* self) {
        std::uintptr_t address = 0;
        if constexpr (std::is_trivially_copyable_v<Capture> && sizeof(Capture) == sizeof address) {
            std::memcpy(&address, std::addressof(static_cast<const function_pair*>(self)->capture), sizeof address);
        }
        return address;
    }

    static constexpr component_access access{&write, &pack, &apply, false, &captured};
};

/// The game's side of a component.
struct component_target {
    void* address;
    const component_access* access;
    /// Owns `address` where that is not the game's own object.
    std::shared_ptr<void> functions{};
};

/// Any object's address, type and extent.
struct owner_address {
    void* address = nullptr;
    type_id type;
    std::size_t size = 0;

    owner_address() = default;
    template <class T>
        requires std::is_class_v<T> && (!std::is_const_v<T>)
    owner_address(T* owner) : address(owner), type(type_id_of<T>()), size(sizeof(T)) {}
    template <class T> owner_address(T* /*owner*/) {
        static_assert(never<T>,
                      "keepsake: .owner must point to an object of a class that is not const, as `this` does");
    }

    [[nodiscard]] std::size_t offset_of(const void* part) const {
        return reinterpret_cast<std::uintptr_t>(part) - reinterpret_cast<std::uintptr_t>(address);
    }
    [[nodiscard]] bool contains(const void* part) const { return offset_of(part) < size; }
};

class scene_registry;

}  // namespace keepsake::detail
