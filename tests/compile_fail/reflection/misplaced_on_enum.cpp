// expect: an annotation on Door::Open means nothing there
#include <keepsake/json.hpp>

namespace ks = keepsake;

// clang-format off
enum class Door { Open [[=ks::skip]], Shut };
// clang-format on

int main() { return !ks::from_json<Door>(*ks::to_json(Door())); }
