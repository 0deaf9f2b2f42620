// The rivals of the binary format. Each has a file of its own, so that none shapes another's code.
#pragma once

#include <string>

namespace bench {

/// `write` replaces the bytes, and `read` fills a fresh `T`.
template <class T> struct cereal_binary {
    static void write(std::string& bytes, const T& value);
    static void read(const std::string& bytes, T& value);
};
template <class T> struct msgpack_binary {
    static void write(std::string& bytes, const T& value);
    static void read(const std::string& bytes, T& value);
};

}  // namespace bench
