#include "structs.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "identifiers.hpp"

namespace savetool {
namespace {

/// In octal, which unlike hexadecimal ends after three digits.
std::string literal(std::string_view key) {
    std::string text = "\"";
    for (const char c : key) {
        const unsigned byte = static_cast<unsigned char>(c);
        if (byte >= 0x7F) {
            text += {'\\', "0123"[byte >> 6U], "01234567"[(byte >> 3U) & 7U], "01234567"[byte & 7U]};
        } else {
            text += c == '?' && text.ends_with('?') ? "\\?" : std::string(1, c);
        }
    }
    return text + "\"";
}

class header_writer {
public:
    header_writer(const inferred& root, std::string space, std::string name)
        : space_(std::move(space)), root_name_(std::move(name)), type_names_{root_name_} {
        std::array<std::size_t, 3> votes{};
        survey(root, votes);
        dialect_ = static_cast<std::size_t>(std::ranges::max_element(votes) - votes.begin());
        dialect_matters_ = votes[dialect_] > votes[0];
        if (root.what == inferred::kind::record && !root.optional) {
            define(root, root_name_, true);
        } else {
            const std::string type = spell(root, "item");
            structs_ += "using " + root_name_ + " = " + type + ";\n\n";
        }
    }

    [[nodiscard]] std::string text() const {
        constexpr std::array dialects{"native", "unity", "newtonsoft"};
        std::string out = "#pragma once\n\n";
        if (dialect_matters_) {
            out += std::string("// The samples' numbers are spelt as keepsake::dialect::") + dialects[dialect_] +
                   " writes them.\n\n";
        }
        for (const std::string& header : includes_) out += "#include <" + header + ">\n";
        out += includes_.empty() ? "" : "\n";
        return out + "#include <keepsake/json.hpp>\n\nnamespace " + space_ + " {\n\n" + structs_ + "}  // namespace " +
               space_ + "\n" + descriptions_;
    }

private:
    /// Finds the dialect that explains most numbers. It also keeps types from being named like any member.
    void survey(const inferred& type, std::array<std::size_t, 3>& votes) {
        for (std::size_t i = 0; i < votes.size(); ++i)
            votes[i] += std::size_t{type.fits_float[i]} + type.fits_double[i];
        for (const std::string& name : member_names(type)) type_names_.insert(name);
        for (const inferred& part : type.parts) survey(part, votes);
    }

    /// A key that is a good name keeps it, whichever key before it would be cleaned to the same.
    [[nodiscard]] std::vector<std::string> member_names(const inferred& record) const {
        std::set<std::string> taken{root_name_};
        std::vector<std::string> names(record.parts.size());
        for (const bool exact : {true, false}) {
            for (std::size_t i = 0; i < names.size(); ++i) {
                const std::string name = member_name(record.parts[i].key);
                if ((name == record.parts[i].key) == exact) names[i] = claim(name, taken);
            }
        }
        if (record.has_odd_keys) names.push_back(claim("other_keys", taken));
        return names;
    }

    std::string from(const char* header, std::string type) {
        includes_.insert(header);
        return type;
    }

    std::string spell(const inferred& type, std::string_view key) {
        const std::string plain = spell_plain(type, key);
        return type.optional && plain != "keepsake::value" ? from("optional", "std::optional<" + plain + ">") : plain;
    }

    std::string spell_plain(const inferred& type, std::string_view key) {
        using kind = inferred::kind;
        switch (type.what) {
            case kind::any_object: return "keepsake::value::object";
            case kind::boolean: return "bool";
            case kind::int32: return "int";
            case kind::int64: return from("cstdint", "std::int64_t");
            case kind::uint64: return from("cstdint", "std::uint64_t");
            case kind::real:
                return type.fits_float[dialect_] ? "float" : type.fits_double.any() ? "double" : "keepsake::value";
            case kind::string: return from("string", "std::string");
            case kind::list: return from("vector", "std::vector<" + spell(type.parts[0], key) + ">");
            case kind::map:
                return from("map", "std::map<" + from("string", "std::string, ") + spell(type.parts[0], key) + ">");
            case kind::record: return define(type, type_name(key), false);
            default: return "keepsake::value";
        }
    }

    /// Records with the same members share one struct.
    std::string define(const inferred& record, const std::string& wanted, bool is_root) {
        const std::vector<std::string> names = member_names(record);
        std::string members;
        std::vector<std::string> exceptions;
        for (std::size_t i = 0; i < record.parts.size(); ++i) {
            const inferred& field = record.parts[i];
            members += "    " + spell(field, field.key) + " " + names[i] + "{};\n";
            if (names[i] != field.key) exceptions.push_back(names[i] + ">.name(" + literal(field.key) + ")");
        }
        if (record.has_odd_keys) {
            members += "    keepsake::value::object " + names.back() + "{};\n";
            exceptions.push_back(names.back() + ">.unknown_keys()");
        }
        std::string& name = defined_[{members, exceptions}];
        if (!name.empty() && !is_root) return name;
        name = is_root ? wanted : claim(wanted, type_names_);
        structs_ += "struct " + name + " {\n" + members + "};\n\n";
        if (exceptions.empty()) return name;

        const std::string qualified = "::" + space_ + "::" + name;
        descriptions_ += "\ntemplate <> struct keepsake::describe<" + qualified + "> {\n";
        const char* before = "    static constexpr auto value = record(\n";
        for (const std::string& exception : exceptions) {
            descriptions_.append(std::exchange(before, ",\n")).append("        field<&").append(qualified);
            descriptions_.append("::").append(exception);
        }
        descriptions_ += ");\n};\n";
        return name;
    }

    std::string space_;
    std::string root_name_;
    std::set<std::string> type_names_;
    std::size_t dialect_ = 0;
    bool dialect_matters_ = false;
    std::set<std::string> includes_;
    std::map<std::pair<std::string, std::vector<std::string>>, std::string> defined_;
    std::string structs_;
    std::string descriptions_;
};

}  // namespace

std::string header_for(const inferred& root, const std::string& space, const std::string& name) {
    return header_writer(root, space, name).text();
}

}  // namespace savetool
