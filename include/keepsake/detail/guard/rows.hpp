#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/guard/outline_queries.hpp>

// In the unity dialect, an object of a class hierarchy is a row of a table at the end of the root. Migrations and the
// reader get it there, as in a real save. The guard compares saves with each object where its pointer is.

namespace keepsake::detail::guard {

/// Holds the `type` of a row whose `data` stands in place.
inline constexpr std::string_view row_key = "(a row)";

/// The tag that a row's type stands for, which need not name the assembly, nor the namespace.
inline std::string row_tag(const outline_node& variant, const value& type) {
    std::string name = as_key(type["class"]);
    const std::string full = as_key(type["ns"]).empty() ? name : concat({as_key(type["ns"]), ".", name});
    for (const std::string& tag : {concat({full, ", ", as_key(type["asm"])}), full}) {
        if (variant.find(tag) != nullptr) return tag;
    }
    return name;
}

template <class Visit> void each_inside(value& json, Visit visit) {
    if (value::array* const list = json.as_array()) {
        for (value& element : *list) visit(element);
    } else if (value::object* const object = json.as_object()) {
        for (value::member& member : *object) visit(member.value);
    }
}

inline void move_to_rows(value& json, value::array& rows) {
    each_inside(json, [&rows](value& inner) { move_to_rows(inner, rows); });
    if (!json.contains(row_key)) return;
    const value id = 1000 + rows.size();
    value type = std::move(json[row_key]);
    json.erase(row_key);
    rows.emplace_back(value::object{{"rid", id}, {"type", std::move(type)}, {"data", std::move(json)}});
    json = object_with("rid", id);
}

/// The save as a file has it.
inline value with_table(value save) {
    value::array rows;
    move_to_rows(save, rows);
    if (!rows.empty() && save.as_object() != nullptr)
        save[table_key] = value::object{{"version", 2}, {"RefIds", std::move(rows)}};
    return save;
}

/// A row goes to the first pointer that names it.
inline void move_from_rows(value& json, std::map<std::string, value>& rows) {
    if (json == object_with("rid", -2)) json = value();
    if (json.size() == 1 && json.contains("rid")) {
        if (auto row = rows.extract(as_key(json["rid"]))) {
            json = std::move(row.mapped()["data"]);
            json[row_key] = std::move(row.mapped()["type"]);
        }
    }
    each_inside(json, [&rows](value& inner) { move_from_rows(inner, rows); });
}

inline value without_table(value save) {
    const value::array* const table = std::as_const(save)[table_key]["RefIds"].as_array();
    if (table == nullptr) return save;
    std::map<std::string, value> rows;
    for (const value& row : *table) rows.emplace(as_key(row["rid"]), row);
    save.erase(table_key);
    move_from_rows(save, rows);
    return save;
}

}  // namespace keepsake::detail::guard
