#pragma once

#include <array>
#include <complex>

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>

namespace keepsake {

/// A complex number is `[real, imaginary]`.
template <class T> struct describe<std::complex<T>> : detail::built_in {
    static constexpr adapter value{[](const std::complex<T>& z) { return std::array<T, 2>{z.real(), z.imag()}; },
                                   [](const std::array<T, 2>& parts) { return std::complex<T>(parts[0], parts[1]); }};
};

}  // namespace keepsake
