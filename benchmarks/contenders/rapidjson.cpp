// Reads through a Document, validating UTF-8 as the others do, and writes through a Writer, with no tree.
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "contenders/library.hpp"
#include "fields.hpp"

namespace bench {
namespace {

struct rapidjson_calls {
    static inline rapidjson::StringBuffer buffer;

    static rapidjson::SizeType length(std::string_view text) { return static_cast<rapidjson::SizeType>(text.size()); }

    template <class T> static void take(const rapidjson::Value& json, T& out) {
        if constexpr (std::is_same_v<T, bool>) {
            out = json.GetBool();
        } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
            out = static_cast<T>(json.GetInt());
        } else if constexpr (std::is_same_v<T, float>) {
            out = json.GetFloat();
        } else if constexpr (std::is_same_v<T, std::string>) {
            out.assign(json.GetString(), json.GetStringLength());
        } else if constexpr (is_vector<T>) {
            out.reserve(json.Size());
            for (const auto& element : json.GetArray()) take(element, out.emplace_back());
        } else {
            for_each_field(out, [&](std::string_view name, auto& member) {
                const auto found = json.FindMember(rapidjson::Value(name.data(), length(name)));
                if (found != json.MemberEnd()) take(found->value, member);
            });
        }
    }

    template <class T> static void put(rapidjson::Writer<rapidjson::StringBuffer>& writer, const T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            writer.Bool(value);
        } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
            writer.Int(static_cast<int>(value));
        } else if constexpr (std::is_same_v<T, float>) {
            writer.Double(static_cast<double>(value));
        } else if constexpr (std::is_same_v<T, std::string>) {
            writer.String(value.data(), length(value));
        } else if constexpr (is_vector<T>) {
            writer.StartArray();
            for (const auto& element : value) put(writer, element);
            writer.EndArray();
        } else {
            writer.StartObject();
            for_each_field(value, [&](std::string_view name, const auto& member) {
                writer.Key(name.data(), length(name));
                put(writer, member);
            });
            writer.EndObject();
        }
    }

    template <class T> static void read(const std::string& text, T* kept) {
        rapidjson::Document document;
        document.Parse<rapidjson::kParseValidateEncodingFlag>(text.c_str());
        require(!document.HasParseError(), "RapidJSON parses the text");
        T value;
        take(document, value);
        deliver(value, kept);
    }

    template <class T> static void write(std::string& out, const T& value) {
        buffer.Clear();
        rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
        put(writer, value);
        out.assign(buffer.GetString(), buffer.GetSize());
    }
};

}  // namespace

library rapidjson_library() { return make_library<rapidjson_calls>("RapidJSON"); }

}  // namespace bench
