#pragma once

// Finds what a JSON text holds that a type has no place for, by the type's table alone. It makes no object, so it
// cannot tell what an adapter or a migration would say. Where a form is in doubt, it finds nothing.

#include <cstdint>
#include <string_view>

#include <keepsake/detail/save/type_probe.hpp>
#include <keepsake/detail/table/type_table.hpp>

namespace keepsake::detail {

/// `json` has passed a lenient check. Its values are told from equal ones in another text by `place`.
void add_surplus(surplus& found, std::string_view json, const facts_table& type, std::uint64_t place = 0);

type_probe probe_of(const facts_table& type, int version, bool has_json_in_binary);

}  // namespace keepsake::detail

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/save/typed/surplus-inl.hpp>
#endif
