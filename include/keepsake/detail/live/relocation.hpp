#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>

#include <keepsake/detail/table/type_table.hpp>

// Raw pointers into what was read follow it to the live object.

namespace keepsake::detail {

/// Bytes of what was read, and where what they hold will be.
struct relocation {
    const void* from;
    void* to;
    std::size_t size;
};

/// The distance from `start` to `address`, which wraps around if `address` lies before `start`.
[[nodiscard]] inline std::uintptr_t offset_in(const void* start, const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start);
}

/// Where `address` will be after the `moves`. There is at least one, and they are sorted by `from` and do not overlap.
void* relocated(void* address, std::span<const relocation> moves);

template <class Model>
concept raw_pointer = Model::kind == shape::reference && std::is_pointer_v<typename Model::type>;

template <class Model>
concept list_of_raw_pointers = Model::kind == shape::sequence && raw_pointer<typename Model::element> &&
                               requires(typename Model::type& list) { *std::begin(list) = nullptr; };

template <class Model> void relocate_pointers(void* object, std::span<const relocation> moves) {
    using T = typename Model::type;
    T& held = *static_cast<T*>(object);
    if constexpr (raw_pointer<Model>) {
        held = static_cast<T>(relocated(const_cast<pointee_of<T>*>(held), moves));
    } else {
        for (auto& pointer : held) relocate_pointers<typename Model::element>(static_cast<void*>(&pointer), moves);
    }
}

}  // namespace keepsake::detail
