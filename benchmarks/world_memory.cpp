// The most memory that a process needs to write a world of 2 GB and read it through. It is a program of its own, so
// that nothing else counts.
#include <sys/resource.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include <keepsake/save/world.hpp>

#include "grid.hpp"

namespace {

namespace ks = keepsake;

constexpr int chunks = 82'000;

ks::result<void> write_and_read(const std::filesystem::path& file, int per_commit) {
    ks::world_store world(file);
    grid::Map chunk = grid::make_map(64, 64);
    auto change = world.begin();
    for (int i = 1; i <= chunks; ++i) {
        chunk.width = i;
        static_cast<void>(change.put("chunk/" + std::to_string(i), chunk));
        if (i % per_commit == 0) change.commit_in_background();
    }
    for (const ks::commit_event& event : world.flush()) {
        if (!event.status) return event.status;
    }
    const auto keys = world.keys("chunk/");
    if (!keys || keys->size() != chunks) return ks::error{.detail = "the world lacks keys"};
    for (const std::string& key : *keys) {
        if (const auto read = world.get_into(key, chunk); !read) return read.error();
        if (key != "chunk/" + std::to_string(chunk.width)) return ks::error{.detail = "a chunk has changed"};
    }
    return {};
}

}  // namespace

int main() {
    const std::filesystem::path folder = "keepsake_bench_large_world";
    for (const int per_commit : {chunks, 100}) {
        std::filesystem::remove_all(folder);
        const ks::result<void> done = write_and_read(folder / "world.db", per_commit);
        rusage used{};
        if (done && getrusage(RUSAGE_SELF, &used) == 0) {
            std::printf("a world of %.2f GB, in commits of %d chunks: at most %ld MB of memory so far (target 100)\n",
                        static_cast<double>(std::filesystem::file_size(folder / "world.db")) / 1e9, per_commit,
                        used.ru_maxrss * 1024 / 1'000'000);
        }
        std::filesystem::remove_all(folder);
        if (!done) return std::fprintf(stderr, "%s\n", done.error().message().c_str()), 1;
    }
}
