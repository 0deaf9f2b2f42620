#pragma once

#include <utility>

#include <keepsake/save/options.hpp>

namespace keepsake::detail {

KEEPSAKE_ONCE json_style style_of(const store_options& store) {
    return {store.dialect.value_or(store.plain ? dialect::unity : dialect::native), store.enums};
}

KEEPSAKE_ONCE write_options write_options_of(const store_options& store, const std::optional<context>& instead) {
    return {.pretty = store.pretty,
            .dialect = style_of(store).dialect,
            .enums = store.enums,
            .context = instead.value_or(store.context),
            .limits = store.limits};
}

KEEPSAKE_ONCE read_options read_options_of(const store_options& store, const load_options& load) {
    return {.lenient = store.plain,
            .unknown_keys = store.unknown_keys,
            .salvage = load.salvage,
            .context = load.context.value_or(store.context),
            .limits = store.limits,
            .caller = {.fixes_options = true}};
}

}  // namespace keepsake::detail
