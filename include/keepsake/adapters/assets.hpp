#pragma once

/// Assets by enum or by string id, and `asset_in`, which saves a member that holds one as its key.

#include <keepsake/adapters/assets/adapter.hpp>
#include <keepsake/adapters/assets/catalog.hpp>
#include <keepsake/adapters/assets/database.hpp>
#include <keepsake/adapters/assets/table.hpp>
