#include "infer.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>

#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>

#include "json_text.hpp"

namespace savetool {
namespace {

using values = std::vector<std::string_view>;

inferred infer_at(const values& all, std::size_t depth);

bool is_real(std::string_view value) {
    const std::string_view word = value.starts_with('"') ? value.substr(1, value.size() - 2) : value;
    return ks::is_json_number(value) || word == "NaN" || word == "Infinity" || word == "-Infinity";
}

/// Whether `.name()` takes it, which is if it is written with no escape.
bool can_be_declared(std::string_view key) {
    return !key.empty() && ks::to_json(key).value_or("\\").find('\\') == std::string::npos;
}

template <class Integer> bool all_fit(const values& numbers) {
    return std::ranges::all_of(numbers, [](std::string_view text) { return integer_of<Integer>(text).has_value(); });
}

template <class Real> std::bitset<3> dialects_that_keep(const values& numbers) {
    std::bitset<3> kept = 0b111;
    std::string again;
    for (const std::string_view text : numbers) {
        if (!ks::is_json_number(text) || integer_of<std::int16_t>(text)) continue;
        const ks::result<Real> number = ks::from_json<Real>(text);
        if (!number) return {};
        for (std::size_t i = 0; i < kept.size(); ++i) {
            kept[i] = kept[i] && ks::to_json_into(again, *number, {.dialect = static_cast<ks::dialect>(i)}) &&
                      (again == text || ks::same_json_number(again, text));
        }
        if (kept.none()) break;
    }
    return kept;
}

inferred infer_number(const values& numbers) {
    if (all_fit<std::int32_t>(numbers)) return {inferred::kind::int32};
    if (all_fit<std::int64_t>(numbers)) return {inferred::kind::int64};
    if (all_fit<std::uint64_t>(numbers)) return {inferred::kind::uint64};
    return {.what = inferred::kind::real,
            .fits_float = dialects_that_keep<float>(numbers),
            .fits_double = dialects_that_keep<double>(numbers)};
}

inferred holder(inferred::kind what, const values& containers, std::size_t depth) {
    values inside;
    for (const std::string_view container : containers) {
        for (ks::json_items item(container); item.next();) inside.push_back(item.value);
    }
    return {.what = what, .parts = {infer_at(inside, depth + 1)}};
}

inferred infer_object(const values& objects, std::size_t depth) {
    constexpr std::size_t max_members = 200;
    struct column {
        std::string key;
        values found{};
        const char* last_object = nullptr;
    };
    std::vector<column> columns;
    std::map<std::string, std::size_t> index;
    inferred record{inferred::kind::record};
    for (const std::string_view object : objects) {
        for (ks::json_items member(object); member.next();) {
            if (!can_be_declared(member.key)) {
                record.has_odd_keys = true;
                continue;
            }
            const auto [place, is_new] = index.try_emplace(member.key, columns.size());
            if (is_new) columns.push_back({member.key});
            // One member is left for the odd keys.
            if (columns.size() >= max_members) return holder(inferred::kind::map, objects, depth);
            column& at = columns[place->second];
            if (std::exchange(at.last_object, object.data()) == object.data()) at.found.pop_back();
            at.found.push_back(member.value);
        }
    }
    if (columns.empty()) return {inferred::kind::any_object};
    if (std::ranges::all_of(columns, [](const column& at) { return ks::is_json_number(at.key); })) {
        return holder(inferred::kind::map, objects, depth);
    }
    for (const column& at : columns) {
        inferred& field = record.parts.emplace_back(infer_at(at.found, depth + 1));
        field.key = at.key;
        field.optional = field.optional || at.found.size() < objects.size();
    }
    return record;
}

inferred infer_at(const values& all, std::size_t depth) {
    // Data this deep is recursive, and a struct for each level would pass the compiler's limits.
    constexpr std::size_t max_depth = 24;
    values found = all;
    std::erase(found, "null");
    if (found.empty() || depth > max_depth) return {};
    const auto each = [&found](auto test) { return std::ranges::all_of(found, test); };

    inferred type;
    if (each(is_object)) {
        type = infer_object(found, depth);
    } else if (each(is_list)) {
        type = holder(inferred::kind::list, found, depth);
    } else if (each([](std::string_view value) { return value.starts_with('"'); })) {
        type.what = inferred::kind::string;
    } else if (each([](std::string_view value) { return value == "true" || value == "false"; })) {
        type.what = inferred::kind::boolean;
    } else if (each(is_real)) {
        type = infer_number(found);
    }
    type.optional = found.size() < all.size();
    return type;
}

}  // namespace

inferred infer(const std::vector<std::string_view>& samples) { return infer_at(samples, 0); }

}  // namespace savetool
