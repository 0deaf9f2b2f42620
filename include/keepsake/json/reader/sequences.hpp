#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/growth.hpp>
#include <keepsake/json/reader/reader.hpp>
#include <keepsake/json/reader/scalars.hpp>

namespace keepsake::detail {

KEEPSAKE_NOINLINE inline bool read_elements(reader& r, void* list, read_function add) {
    return each_element(r, [&] { return add(r, list); });
}

template <class Model> bool read_one_more(reader& r, void* list) {
    auto& items = *static_cast<typename Model::type*>(list);
    return add_element(items, {}, [&](auto& next) {
        return read_erased<typename Model::element>(r, static_cast<void*>(std::addressof(next)));
    });
}

template <class Model> bool read_growing(reader& r, typename Model::type& out) {
    if (r.peek() != '[') return r.mismatch("a list");
    make_empty(out, r.options);
    return read_elements(r, std::addressof(out), &read_one_more<Model>);
}

/// Validates the list that opens here, and moves past it.
inline bool count_elements(reader& r, std::size_t& count) {
    if (r.peek() != '[') return r.mismatch("a list");
    count = 0;
    return r.each_item(']', [&] {
        ++count;
        return r.skip_value();
    });
}

/// Checks the length of the list that opens here, and stays.
KEEPSAKE_NOINLINE inline bool has_length(reader& r, std::size_t length) {
    const token start = r.at;
    std::size_t count = 0;
    if (!count_elements(r, count)) return false;
    r.at = start;
    return count == length || reject_length(r, start, length, count);
}

/// Calls `element(index)` for a list of exactly `length`. Under salvage a wrong length must leave the target alone,
/// so it is checked first; otherwise only once it has shown.
template <class Element> bool each_of_exactly(reader& r, std::size_t length, Element element) {
    if (r.peek() != '[') return r.mismatch("a list");
    if (r.options.salvage && !has_length(r, length)) return false;
    const token start = r.at;
    std::size_t count = 0;
    const bool read = each_element(r, [&] { return count++ < length ? element(count - 1) : r.skip_value(); });
    return read && (count == length || reject_length(r, start, length, count));
}

template <class Model> bool read_fixed(reader& r, typename Model::type& out) {
    return each_of_exactly(r, std::size(out), [&](std::size_t index) {
        reset_to_blank(out[index]);
        return read_value<typename Model::element>(r, out[index]);
    });
}

template <class Model, std::size_t... I>
bool read_tuple(reader& r, [[maybe_unused]] typename Model::type& out, std::index_sequence<I...> /*elements*/) {
    return each_of_exactly(r, sizeof...(I), [&]([[maybe_unused]] std::size_t index) {
        return ((index == I && (reset_to_blank(std::get<I>(out)),
                                read_value<typename Model::template element<I>>(r, std::get<I>(out)))) ||
                ...);
    });
}

}  // namespace keepsake::detail
