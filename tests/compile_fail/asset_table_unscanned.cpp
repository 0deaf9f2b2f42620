// expect: keepsake: an enumerator may have been missed
// with reflection: keepsake: this asset_table lacks an enumerator
#include <cstdint>

#include <keepsake/adapters/assets.hpp>

namespace ks = keepsake;

enum class Sfx : std::int32_t { Click, Boom = 5000 };

constexpr ks::asset_table<Sfx, int> sounds{ks::asset<Sfx::Click>(1)};
