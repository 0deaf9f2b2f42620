// expect: keepsake: this asset_table lacks an enumerator
#include <cstdint>

#include <keepsake/adapters/assets.hpp>

namespace ks = keepsake;

enum class Music : std::uint8_t { None, Title, Boss };

constexpr ks::asset_table<Music, int> tracks{ks::asset<Music::Title>(1)};
