// expect: keepsake: this asset_table has an enumerator twice
#include <cstdint>

#include <keepsake/adapters/assets.hpp>

namespace ks = keepsake;

enum class Music : std::uint8_t { Title };

constexpr ks::asset_table<Music, int> tracks{ks::asset<Music::Title>(1), ks::asset<Music::Title>(2)};
