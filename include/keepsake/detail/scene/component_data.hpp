#pragma once

#include <string>
#include <string_view>

#include <keepsake/detail/binary/load.hpp>
#include <keepsake/detail/load/reader.hpp>
#include <keepsake/detail/scene/staged.hpp>

// Reads one component's data, of either format.

namespace keepsake::detail {

/// The data of a component whose kind is known, as an input of its own.
inline input input_of(const saved_component& part) {
    input from(part.data);
    if (part.schema == nullptr) return from;
    from.open = &bin::open_data;
    from.schema = &part.schema->types();
    if (part.kind->type->code != nullptr) from.fast = &part.kind->type->code().reads->fast;
    from.plans = &part.schema->plans(from.fast);
    if (part.kind->has_code_for(part.schema)) from.read_exactly = &bin::unpack_exactly<>;
    return from;
}

KEEPSAKE_ONCE input parsed_data::source() const { return input_of(*part); }

/// Pointers and `after_load` wait until the component is restored.
inline result<void> parse_apart(staged_scene& staged, saved_component& part, const read_options& options) {
    struct holder {
        staged_scene& staged;
        saved_component& part;
    } both{staged, part};
    static constexpr auto held = [](void* erased) { return static_cast<holder*>(erased); };
    const data_type& type = *part.kind->type;
    const root_reader root{
        [](void* erased, const context& with) { return held(erased)->staged.renew(held(erased)->part, with); },
        [](void* erased) { held(erased)->staged.discard(held(erased)->part); },
        type.predict,
        type.table,
        nullptr,
        type.has_pointers,
        type.delete_owned};
    return read_fully(root, &both, input_of(part), options, {.checks_only = true});
}

/// Parses the data that the reader is at, which `part` has as well. What salvage can make nothing of is `unfit`.
inline bool parse_now(reader& r, staged_scene& staged, saved_component& part) {
    const place start = r.at;
    const data_type& type = *part.kind->type;
    part.unfit = !(type.is_read_apart ? r.absorb(start, parse_apart(staged, part, r.options))
                                      : r.read(*type.table, staged.renew(part, r.options.context)));
    if (part.unfit) staged.discard(part);
    return !part.unfit || r.drop(start, false);
}

/// Parses data that had no known type when the body was read, or that an object now gone has used up.
inline result<void> parse_late(const scene_reading& reading, const saved_object& object, saved_component& part,
                               const read_options& options) {
    reading.id = object.id;
    result<void> status = parse_apart(*reading.staged, part, options);
    if (!status) reading.staged->discard(part);
    return status;
}

}  // namespace keepsake::detail
