// Reads and writes through a nlohmann::json.
#include <nlohmann/json.hpp>

#include "contenders/library.hpp"
#include "fields.hpp"

namespace bench {
namespace {

struct nlohmann_calls {
    template <class T> static void take(const nlohmann::json& json, T& out) {
        if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
            json.get_to(out);
        } else if constexpr (is_vector<T>) {
            out.reserve(json.size());
            for (const auto& element : json) take(element, out.emplace_back());
        } else {
            for_each_field(out, [&](std::string_view name, auto& member) {
                if (const auto found = json.find(name); found != json.end()) take(*found, member);
            });
        }
    }

    template <class T> static void put(nlohmann::json& json, const T& value) {
        if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
            json = value;
        } else if constexpr (is_vector<T>) {
            json = nlohmann::json::array();
            for (const auto& element : value) put(json.emplace_back(), element);
        } else {
            for_each_field(value, [&](std::string_view name, const auto& member) { put(json[name], member); });
        }
    }

    template <class T> static void read(const std::string& text, T* kept) {
        T value;
        take(nlohmann::json::parse(text), value);
        deliver(value, kept);
    }

    template <class T> static void write(std::string& out, const T& value) {
        nlohmann::json json;
        put(json, value);
        out = json.dump();
    }
};

}  // namespace

library nlohmann_library() { return make_library<nlohmann_calls>("nlohmann/json"); }

}  // namespace bench
