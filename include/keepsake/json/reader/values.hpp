#pragma once

#include <utility>
#include <variant>

#include <keepsake/core/compiler.hpp>
#include <keepsake/json/fill.hpp>
#include <keepsake/json/reader/enums.hpp>
#include <keepsake/json/reader/free_form.hpp>
#include <keepsake/json/reader/maps.hpp>
#include <keepsake/json/reader/records.hpp>
#include <keepsake/json/reader/scalars.hpp>
#include <keepsake/json/reader/sequences.hpp>
#include <keepsake/json/reader/variants.hpp>
#include <keepsake/reflect/model.hpp>

namespace keepsake::detail {

template <class Model> bool read_optional(reader& r, typename Model::type& out) {
    if (r.take_null()) {
        out.reset();
        return true;
    }
    using traits = optional_traits<typename Model::type>;
    if constexpr (requires { out.use_count(); }) {
        typename Model::type fresh;
        if (!read_value<typename Model::element>(r, traits::fill(fresh))) return false;
        out = std::move(fresh);
        return true;
    } else {
        const bool was_empty = !out;
        if (read_value<typename Model::element>(r, traits::fill(out))) return true;
        if (was_empty) out.reset();
        return false;
    }
}

/// After the name or number at `start` has failed as unknown: skips it, and makes the error a warning.
KEEPSAKE_COLD inline bool excuse_unknown_name(reader& r, token start) {
    if (!r.notes.failure || r.notes.failure->what.code != errc::unknown_name) return false;
    diagnostic cause = std::move(r.notes.failure->what);
    r.notes.failure.reset();
    cause.detail += cause.detail.empty() ? "the fallback was used" : "; the fallback was used";
    r.notes.warn(*start, std::move(cause));
    ++r.fallbacks;
    r.at = start;
    return r.skip_value();
}

template <class Model> bool read_stored(reader& r, typename Model::stored::type& stored) {
    [[maybe_unused]] const token start = r.at;
    if (read_value<typename Model::stored>(r, stored)) return true;
    if constexpr (Model::has_fallback) {
        stored = Model::stored_fallback();
        return excuse_unknown_name(r, start);
    } else {
        return false;
    }
}

template <class Model> bool read_adapted(reader& r, typename Model::type& out) {
    const token start = r.at;
    auto stored = Model::start_from(out);
    return read_stored<Model>(r, stored) &&
           fill_adapted<Model>(out, stored, r.options,
                               [&](const result<void>& status) { return r.absorb(start, status); });
}

template <class Model>
KEEPSAKE_INLINE bool read_value([[maybe_unused]] reader& r, [[maybe_unused]] typename Model::type& out) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (kind == shape::boolean) {
        return read_boolean(r, out);
    } else if constexpr (kind == shape::integer) {
        return read_integer(r, out);
    } else if constexpr (kind == shape::floating) {
        return read_float(r, out);
    } else if constexpr (kind == shape::character) {
        return read_character(r, out);
    } else if constexpr (kind == shape::string) {
        return read_string(r, out);
    } else if constexpr (kind == shape::bytes) {
        return read_bytes(r, out);
    } else if constexpr (kind == shape::enumeration) {
        return read_enum(r, out);
    } else if constexpr (kind == shape::optional) {
        return read_optional<Model>(r, out);
    } else if constexpr (kind == shape::sequence && fixed_list<T>) {
        return read_fixed<Model>(r, out);
    } else if constexpr (kind == shape::sequence) {
        return read_growing<Model>(r, out);
    } else if constexpr (kind == shape::tuple) {
        return read_tuple<Model>(r, out, std::make_index_sequence<Model::size>{});
    } else if constexpr (kind == shape::map) {
        return read_map<Model>(r, out);
    } else if constexpr (kind == shape::record) {
        return read_record(r, out, field_indices<T>{});
    } else if constexpr (usable_variant<Model>) {
        return read_variant(r, out, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (kind == shape::adapted) {
        return read_adapted<Model>(r, out);
    } else if constexpr (kind == shape::free_form) {
        return read_free_form(r, out);
    } else {
        return false;
    }
}

}  // namespace keepsake::detail
