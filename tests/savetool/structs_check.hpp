#pragma once

#include <doctest/doctest.h>

#include <string>

#include <keepsake/json.hpp>

#include "support/corpus.hpp"

/// Without the nulls that optional members add.
inline void drop_nulls(keepsake::value& json) {
    if (auto* const elements = json.as_array()) {
        for (keepsake::value& element : *elements) drop_nulls(element);
    } else if (auto* const members = json.as_object()) {
        keepsake::value::object kept;
        for (auto& [key, member] : *members) {
            drop_nulls(member);
            if (!member.is_null()) kept[key] = member;
        }
        json = kept;
    }
}

/// The sample loads with no warning, and in its own dialect is written back with every value as it was.
template <class T> void check_structs(const char* path) {
    const std::string text = support::read_file(path);
    const auto loaded = keepsake::from_json<T>(text);
    REQUIRE_MESSAGE(loaded, loaded.error().message());
    for (const keepsake::warning& note : loaded.warnings()) FAIL_CHECK(note.message());

    keepsake::value original = *keepsake::from_json<keepsake::value>(text);
    drop_nulls(original);
    const auto comes_back = [&](keepsake::dialect dialect) {
        keepsake::value written = *keepsake::to_value(*loaded, {.dialect = dialect});
        drop_nulls(written);
        return written == original;
    };
    CHECK((comes_back(keepsake::dialect::native) || comes_back(keepsake::dialect::unity)));
}
