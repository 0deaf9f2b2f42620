#pragma once

/// Save slots, versions and settings. The codecs are opt-in: <keepsake/save/zstd.hpp> and <keepsake/save/sodium.hpp>.

// Some standard headers do not survive `min` and `max`.
#include <keepsake/detail/core/hide_macros.hpp>
// The layer:
#include <keepsake/save/format.hpp>
#include <keepsake/save/migrate.hpp>
#include <keepsake/save/persistent.hpp>
#include <keepsake/save/prefs.hpp>
#include <keepsake/save/storage/memory.hpp>
#include <keepsake/save/store.hpp>
#include <keepsake/save/text_store.hpp>
#include <keepsake/save/versions.hpp>
#if !defined(KEEPSAKE_NO_OS)
#include <keepsake/save/files.hpp>
#include <keepsake/save/folders.hpp>
#include <keepsake/save/storage/disk.hpp>
#endif
// The macros again:
#include <keepsake/detail/core/restore_macros.hpp>
