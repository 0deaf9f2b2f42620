#pragma once

#include <atomic>

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {

/// An atomic is its value. Each is loaded on its own, so several are no snapshot of one moment.
template <class T> struct describe<std::atomic<T>> : detail::built_in {
    static constexpr adapter value{[](const std::atomic<T>& cell) { return cell.load(); }, [](T held) { return held; }};
};

}  // namespace keepsake
