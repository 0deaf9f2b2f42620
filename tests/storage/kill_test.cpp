// Real processes save in a loop on the real disk, and are killed without warning.
#if !defined(__EMSCRIPTEN__)
#include <atomic>
#include <cstdlib>
#include <thread>

#include <storage/helpers.hpp>

#if defined(_WIN32)
#include <windows.h>
#else
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#endif

namespace kill_test {

using namespace saves;

/// In memory that the processes share.
struct progress {
    std::atomic<int> begun;
    std::atomic<int> finished;
    std::atomic<int> failures;
};

std::string state_number(int number) {
    return "[" + std::to_string(number) + ",\"" + std::string(static_cast<std::size_t>(number % 7) * 3000, 'x') + "\"]";
}

[[noreturn]] void save_for_ever(const std::filesystem::path& folder, progress& shared) {
    ks::text_store store(folder);
    // The bound is for a child whose parent is gone.
    for (int i = 0; i < 100'000; ++i) {
        const int number = ++shared.begun;
        const auto saved = store.save_text(1, state_number(number));
        if (!saved || !saved.warnings().empty()) ++shared.failures;
        shared.finished = number;
    }
    std::_Exit(1);
}

#if defined(_WIN32)

// Starting a process takes a hundred times as long as a fork.
constexpr int kills = 30;

progress& shared_progress(const std::filesystem::path& folder) {
    HANDLE memory = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof(progress),
                                       folder.filename().c_str());
    return *static_cast<progress*>(MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0));
}

TEST_CASE("the saving process" * doctest::skip()) {
    if (const wchar_t* folder = _wgetenv(L"KEEPSAKE_KILL_FOLDER")) save_for_ever(folder, shared_progress(folder));
}

class saver {
public:
    saver(const std::filesystem::path& folder, progress& /*unused*/) {
        std::wstring program(32768, L'\0');
        GetModuleFileNameW(nullptr, program.data(), 32768);
        std::wstring command = L"saver --no-skip --no-intro \"--test-case=the saving process\"";
        SetEnvironmentVariableW(L"KEEPSAKE_KILL_FOLDER", folder.c_str());
        STARTUPINFOW start{};
        start.cb = sizeof start;
        REQUIRE(CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, FALSE, 0, nullptr, nullptr, &start,
                               &process_));
    }

    /// Whether it was still running.
    [[nodiscard]] bool kill() const {
        DWORD code = 0;
        TerminateProcess(process_.hProcess, 9);
        WaitForSingleObject(process_.hProcess, INFINITE);
        GetExitCodeProcess(process_.hProcess, &code);
        CloseHandle(process_.hThread);
        CloseHandle(process_.hProcess);
        return code == 9;
    }

private:
    PROCESS_INFORMATION process_{};
};

#else

constexpr int kills = 1000;

progress& shared_progress(const std::filesystem::path& /*unused*/) {
    return *new (mmap(nullptr, sizeof(progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) progress();
}

class saver {
public:
    saver(const std::filesystem::path& folder, progress& shared) : process_(fork()) {
        if (process_ == 0) save_for_ever(folder, shared);
        REQUIRE(process_ > 0);
    }

    /// Whether it was still running.
    [[nodiscard]] bool kill() const {
        int status = 0;
        if (process_ <= 0 || ::kill(process_, SIGKILL) != 0 || waitpid(process_, &status, 0) != process_) return false;
        return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    }

private:
    pid_t process_;
};

#endif

void wait_until(const std::atomic<int>& counter, int goal) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (counter < goal && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    CHECK(counter >= goal);
}

TEST_CASE("a process that is killed while it saves loses nothing") {
    const scratch_folder folder;
    ks::disk_storage disk(folder.path);
    progress& shared = shared_progress(folder.path);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 8; ++i) REQUIRE(ks::text_store(folder.path).save_text(1, state_number(0)));
    const auto two_saves = (std::chrono::steady_clock::now() - start) / 4;

    std::mt19937 random(4);
    int caught_midway = 0;
    for (int round = 0; round < kills; ++round) {
        const int before = shared.begun;
        const saver child(folder.path, shared);
        wait_until(shared.begun, before + 1);
        std::this_thread::sleep_for(two_saves * static_cast<int>(random() % 1000) / 1000);
        REQUIRE(child.kill());

        caught_midway += static_cast<int>(files_in(disk).size() > 2);
        const ks::text_store store(folder.path);
        const auto loaded = store.load_text(1);
        REQUIRE(loaded);
        const int number = std::stoi(loaded->body.substr(1));
        // The last save that was reported done, or the one that was under way.
        REQUIRE((number == shared.finished || number == shared.begun));
        REQUIRE(loaded->body == state_number(number));
        REQUIRE(ks::decode_save(get(disk, "1.sav.bak")));
        REQUIRE(files_in(disk) == names{"1.sav", "1.sav.bak"});
        shared.finished = number;
    }
    CHECK(shared.failures == 0);
    CHECK(caught_midway > 0);
    MESSAGE(caught_midway, " of ", kills, " kills left a temporary file");
}

TEST_CASE("two processes save to one slot while a third loads it") {
    const scratch_folder folder;
    progress& shared = shared_progress(folder.path);
    REQUIRE(ks::text_store(folder.path).save_text(1, state_number(0)));
    const saver first(folder.path, shared);
    const saver second(folder.path, shared);
    for (int saves = 2; saves <= 200; saves += 2) {
        wait_until(shared.begun, saves);
        const ks::text_store store(folder.path);
        CHECK(store.load_text(1));
        CHECK(store.info(1)->state == slot_state::good);
    }
    CHECK(first.kill());
    CHECK(second.kill());
    CHECK(shared.failures == 0);
}

}  // namespace kill_test
#endif
