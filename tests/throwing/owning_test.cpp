#include <cstdint>
#include <string>

#include <doctest/doctest.h>

#include "support/owners.hpp"
#include "throwing/faults.hpp"

namespace owning_test {

namespace ks = keepsake;
using namespace owners;

TEST_CASE("a load that runs out of memory deletes the objects that it made, and no others") {
    with_either_destructor([] {
        const std::string sound = *ks::to_json(kept_crew(5).crew);
        // The predicted pass gives up at the end of the second, and the reader takes it.
        for (const std::string& text : {sound, sound.substr(0, sound.size() - 1) + R"(,"boss":null})"}) {
            bool has_failed = true;
            for (std::int64_t point = 0; has_failed; ++point) {
                INFO("allocation ", point);
                {
                    kept_crew live(6);
                    const std::string before = *ks::to_json(live.crew);
                    const int count = alive;
                    ks::result<void> read;
                    has_failed = faults::allocations.during(point, [&] { read = ks::from_json_into(live.crew, text); });
                    if (!read) CHECK((alive == count && *ks::to_json(live.crew) == before));
                }
                REQUIRE(alive == 0);
            }
        }
    });
}

}  // namespace owning_test
