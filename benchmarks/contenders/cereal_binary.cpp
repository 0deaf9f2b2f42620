// cereal's binary archive.
#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

#include <boost/pfr.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include "contenders/binary.hpp"
#include "grid.hpp"
#include "models.hpp"
#include "string_buffer.hpp"

namespace cereal {

template <class T>
    requires std::is_aggregate_v<T>
void serialize(BinaryOutputArchive& archive, T& value) {
    boost::pfr::for_each_field(value, [&](auto& member) { archive(member); });
}
template <class T>
    requires std::is_aggregate_v<T>
void serialize(BinaryInputArchive& archive, T& value) {
    boost::pfr::for_each_field(value, [&](auto& member) { archive(member); });
}

}  // namespace cereal

template <class T> void bench::cereal_binary<T>::write(std::string& bytes, const T& value) {
    bytes.clear();
    string_buffer buffer(bytes);
    std::ostream stream(&buffer);
    cereal::BinaryOutputArchive archive(stream);
    archive(value);
}

template <class T> void bench::cereal_binary<T>::read(const std::string& bytes, T& value) {
    string_buffer buffer(const_cast<std::string&>(bytes));
    std::istream stream(&buffer);
    cereal::BinaryInputArchive archive(stream);
    archive(value);
}

template struct bench::cereal_binary<game::SaveGame>;
template struct bench::cereal_binary<game::Transforms>;
template struct bench::cereal_binary<game::Dialogue>;
template struct bench::cereal_binary<game::PlayerData>;
template struct bench::cereal_binary<grid::Map>;
