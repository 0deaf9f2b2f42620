// Real processes quit by `std::exit`, which destroys neither a local store nor one on the heap.
#if !defined(__EMSCRIPTEN__) && !defined(_WIN32)
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <storage/helpers.hpp>

namespace exit_test {

using namespace saves;

/// Runs `game`, which must exit, in a process of its own.
void play(const std::function<void()>& game) {
    REQUIRE(std::fflush(nullptr) == 0);
    const pid_t child = fork();
    if (child == 0) {
        game();
        std::_Exit(1);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
}

[[noreturn]] void quit() { std::exit(0); }

ks::codec codec_that(const std::function<void()>& does) {
    const auto encode = [does](std::string_view bytes, std::string_view) {
        does();
        return std::string(bytes);
    };
    return {"same", encode, [](std::string_view bytes, std::string_view, std::size_t) { return std::string(bytes); }};
}

const ks::codec slow = codec_that([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });

TEST_CASE("background saves that were accepted are written when the game calls exit") {
    for (const bool threads : {true, false}) {
        const scratch_folder folder;
        play([&] {
            ks::text_store store(folder.path, {.codecs = {slow}, .threads = threads});
            ks::text_store gone(folder.path, {.threads = threads});
            gone.save_text_in_background(0, gold(0));
            gone = ks::text_store(folder.path);
            for (const int slot : {1, 2, 3}) store.save_text_in_background(slot, gold(slot));
            quit();
        });
        const ks::text_store store(folder.path, {.codecs = {slow}});
        for (const int slot : {0, 1, 2, 3}) CHECK(text_in(store, slot) == gold(slot));
    }
}

TEST_CASE("an exit from within a background save does not wait for that save") {
    for (const bool threads : {true, false}) {
        const scratch_folder folder;
        play([&] {
            ks::text_store store(folder.path, {.codecs = {codec_that(quit)}, .threads = threads});
            store.save_text_in_background(1, gold(1));
            static_cast<void>(store.flush());
        });
        CHECK_FALSE(ks::text_store(folder.path).exists(1));
    }
}

TEST_CASE("a forked child that exits leaves its parent's saves to the parent") {
    const scratch_folder folder;
    ks::text_store store(folder.path, {.threads = false});
    store.save_text_in_background(1, gold(1));
    play(quit);
    CHECK_FALSE(ks::text_store(folder.path).exists(1));
    CHECK(store.flush().at(0).status);
}

}  // namespace exit_test
#endif
