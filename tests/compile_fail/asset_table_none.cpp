// expect: keepsake: None means no asset
#include <cstdint>

#include <keepsake/adapters/assets.hpp>

namespace ks = keepsake;

enum class Music : std::uint8_t { None };

constexpr ks::asset_table<Music, int> tracks{ks::asset<Music::None>(1)};
