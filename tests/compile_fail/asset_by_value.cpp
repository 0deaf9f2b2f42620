// expect: keepsake: an asset that is held by value needs operator==
#include <cstdint>

#include <keepsake/adapters/assets.hpp>

namespace ks = keepsake;

struct Item {
    std::int32_t price;
};

bool has(const ks::asset_catalog<Item>& items) { return items.key_of(Item{1}).has_value(); }
