// Reads and writes through a json::value in a monotonic arena, as its documentation advises for speed.
#include <boost/json/src.hpp>

#include "contenders/library.hpp"
#include "fields.hpp"

namespace bench {
namespace {

struct boost_json_calls {
    template <class T> static void take(const boost::json::value& json, T& out) {
        if constexpr (std::is_same_v<T, bool>) {
            out = json.as_bool();
        } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
            out = static_cast<T>(json.as_int64());
        } else if constexpr (std::is_same_v<T, float>) {
            out = json.to_number<float>();
        } else if constexpr (std::is_same_v<T, std::string>) {
            out.assign(json.as_string().data(), json.as_string().size());
        } else if constexpr (is_vector<T>) {
            out.reserve(json.as_array().size());
            for (const auto& element : json.as_array()) take(element, out.emplace_back());
        } else {
            const boost::json::object& object = json.as_object();
            for_each_field(out, [&](std::string_view name, auto& member) {
                if (const auto* found = object.if_contains(name)) take(*found, member);
            });
        }
    }

    template <class T> static void put(boost::json::value& json, const T& value) {
        if constexpr (std::is_enum_v<T>) {
            json = static_cast<int>(value);
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            json = value;
        } else if constexpr (is_vector<T>) {
            boost::json::array& array = json.emplace_array();
            array.reserve(value.size());
            for (const auto& element : value) put(array.emplace_back(nullptr), element);
        } else {
            boost::json::object& object = json.emplace_object();
            object.reserve(boost::pfr::tuple_size_v<T>);
            for_each_field(value, [&](std::string_view name, const auto& member) { put(object[name], member); });
        }
    }

    template <class T> static void read(const std::string& text, T* kept) {
        boost::json::monotonic_resource arena;
        T value;
        take(boost::json::parse(text, &arena), value);
        deliver(value, kept);
    }

    template <class T> static void write(std::string& out, const T& value) {
        boost::json::monotonic_resource arena;
        boost::json::value json(&arena);
        put(json, value);
        boost::json::serializer serializer;
        serializer.reset(&json);
        out.clear();
        std::array<char, 16384> chunk;
        while (!serializer.done()) out += serializer.read(chunk.data(), chunk.size());
    }
};

}  // namespace

library boost_json_library() { return make_library<boost_json_calls>("Boost.JSON"); }

}  // namespace bench
