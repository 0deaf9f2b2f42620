// msgpack-cxx, with each struct as an array, as MSGPACK_DEFINE has it.
#if defined(KEEPSAKE_BENCH_MSGPACK)

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <boost/pfr.hpp>
#define MSGPACK_NO_BOOST
#include <msgpack.hpp>

#include "contenders/binary.hpp"
#include "fields.hpp"
#include "grid.hpp"
#include "models.hpp"

namespace {

struct string_sink {
    std::string& bytes;
    void write(const char* from, std::size_t size) { bytes.append(from, size); }
};

template <class T> void pack(msgpack::packer<string_sink>& out, const T& value) {
    if constexpr (std::is_enum_v<T>) {
        out.pack(static_cast<int>(value));
    } else if constexpr (bench::is_vector<T>) {
        out.pack_array(static_cast<std::uint32_t>(value.size()));
        for (const auto& element : value) pack(out, element);
    } else if constexpr (std::is_aggregate_v<T>) {
        out.pack_array(boost::pfr::tuple_size_v<T>);
        boost::pfr::for_each_field(value, [&](const auto& member) { pack(out, member); });
    } else {
        out.pack(value);
    }
}

template <class T> void convert(const msgpack::object& from, T& value) {
    if constexpr (std::is_enum_v<T>) {
        value = static_cast<T>(from.as<int>());
    } else if constexpr (bench::is_vector<T>) {
        value.resize(from.via.array.size);
        for (std::size_t i = 0; i != value.size(); ++i) convert(from.via.array.ptr[i], value[i]);
    } else if constexpr (std::is_aggregate_v<T>) {
        boost::pfr::for_each_field(value, [&](auto& member, std::size_t i) { convert(from.via.array.ptr[i], member); });
    } else {
        from.convert(value);
    }
}

}  // namespace

template <class T> void bench::msgpack_binary<T>::write(std::string& bytes, const T& value) {
    bytes.clear();
    string_sink sink{bytes};
    msgpack::packer<string_sink> out(sink);
    pack(out, value);
}

template <class T> void bench::msgpack_binary<T>::read(const std::string& bytes, T& value) {
    convert(msgpack::unpack(bytes.data(), bytes.size()).get(), value);
}

template struct bench::msgpack_binary<game::SaveGame>;
template struct bench::msgpack_binary<game::Transforms>;
template struct bench::msgpack_binary<game::Dialogue>;
template struct bench::msgpack_binary<game::PlayerData>;
template struct bench::msgpack_binary<grid::Map>;

#endif
