// The yardstick for binary speed: members in order, as they lie in memory, with 32-bit lengths. It has no schema,
// checks nothing, and survives no change to a struct.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <boost/pfr.hpp>

namespace baseline {

/// Moves between a value and a buffer that is large enough: out of the value if that is const, else into it.
template <class T> void transfer(char*& at, T& value) {
    const auto block = [&at](auto* memory, std::size_t size) {
        if (size == 0) return;
        if constexpr (std::is_const_v<T>) {
            std::memcpy(at, memory, size);
        } else {
            std::memcpy(static_cast<void*>(memory), at, size);
        }
        at += size;
    };
    if constexpr (std::is_trivially_copyable_v<T>) {
        block(&value, sizeof value);
    } else if constexpr (std::is_aggregate_v<T>) {
        boost::pfr::for_each_field(value, [&at](auto& member) { transfer(at, member); });
    } else {
        auto length = static_cast<std::uint32_t>(value.size());
        block(&length, sizeof length);
        if constexpr (!std::is_const_v<T>) value.resize(length);
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            block(value.data(), length * sizeof(typename T::value_type));
        } else {
            for (auto& element : value) transfer(at, element);
        }
    }
}

}  // namespace baseline
