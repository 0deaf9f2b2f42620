#pragma once

namespace keepsake::detail {

/// `binary_codec<T>` in a source file that includes <keepsake/binary.hpp>, which adds a better overload, and else void.
/// A file pays for a type's generated code only then. As a default argument of a template, it makes files that differ
/// in this call different functions.
template <class T> struct binary_probe;
void binary_codec_for(const void* probe);
template <class T> using binary_codec_of = decltype(binary_codec_for(static_cast<binary_probe<T>*>(nullptr)));

}  // namespace keepsake::detail
