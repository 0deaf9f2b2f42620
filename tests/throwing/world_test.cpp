// Each allocation and each callback fails in turn, through the calls of a world.
#if defined(KEEPSAKE_WITH_SQLITE)
#include "throwing/faults.hpp"
#include "world_store/helpers.hpp"

namespace throwing_world_test {

using namespace parts;

TEST_CASE("whatever throws, a world has the whole of a change or none, as its commit said") {
    const scratch_world folder;
    const auto same = [](std::string_view bytes, auto...) { return faults::callback(), std::string(bytes); };
    const ks::world_options options{.codecs = {{"same", same, same}}, .threads = false};
    int stored = 0;
    int turn = 0;
    for (faults::fuse* const fuse : {&faults::allocations, &faults::callbacks}) {
        for (const bool in_background : {false, true}) {
            bool was_met = true;
            for (std::int64_t point = 0; was_met; ++point) {
                CAPTURE(point);
                const Chunk next = chunk(++turn, 100);
                Chunk live = chunk(0, 100);
                bool is_loaded = false;
                bool is_saved = false;
                {
                    ks::world_store world(folder.file, options);
                    auto change = world.begin();
                    bool is_queued = false;
                    was_met = fuse->during(point, [&] {
                        ks::detail::ignoring_exceptions([&] { is_loaded = !!world.get_into("bag", live); });
                        // The game overlooks a put that fails.
                        for (const char* key : {"bag", "chest"}) static_cast<void>(change.put(key, next));
                        ks::detail::ignoring_exceptions([&] {
                            if (in_background) change.commit_in_background(), is_queued = true;
                            is_saved = !!(in_background ? world.flush().at(0).status : change.commit());
                            is_queued = false;
                        });
                    });
                    if (is_queued) is_saved = !!world.flush().at(0).status;
                }
                CHECK(live.turn == (is_loaded ? stored : 0));
                CHECK((is_saved || was_met));
                stored = is_saved ? turn : stored;
                const ks::world_store world(folder.file, options);
                for (const char* key : {"bag", "chest"})
                    CHECK(turn_of(world, key) == (stored != 0 ? stored : gives(errc::not_found)));
            }
        }
    }
    CHECK(turn > 100);
}

}  // namespace throwing_world_test
#endif
