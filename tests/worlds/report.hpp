// Runs a test for each seed, and prints the seed and the inputs when one fails or crashes.
#pragma once

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "support/sanitizer.hpp"
#include "worlds/plan.hpp"

extern "C" void __sanitizer_set_death_callback(void (*callback)());

namespace worlds {

/// All that has been done for the present seed.
inline std::string story;
inline bool has_failed = false;

/// Adds a line to the story, and an input with its bytes as in a C string. The seed gives the rest of a long one.
inline void tell(std::string_view what, std::string_view input = {}) {
    story.append("\n").append(what).append(input.empty() ? "" : ": ");
    for (const char c : input.substr(0, 20'000)) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= ' ' && byte <= '~' && byte != '\\') {
            story += c;
        } else {
            story += '\\';
            for (const int place : {64, 8, 1}) story += static_cast<char>('0' + byte / place % 8);
        }
    }
}

/// Only a seed's first problem is reported, as the others tend to follow from it.
inline void expect_none(const std::string& problem) {
    if (has_failed) return;
    has_failed = !problem.empty();
    CHECK_MESSAGE(!has_failed, problem, story);
}

inline void expect(bool holds, const char* problem) { expect_none(holds ? "" : problem); }

/// While it lives, a crash or a sanitizer's finding prints the story.
class crash_report {
public:
    crash_report() {
        if constexpr (support::address_sanitizer) __sanitizer_set_death_callback(print);
        struct sigaction action{};
        action.sa_handler = pass_on;
        // doctest has set a second stack up, on which this runs when the first is full.
        action.sa_flags = SA_ONSTACK;
        for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &action, &earlier[i]);
    }
    crash_report(const crash_report&) = delete;
    ~crash_report() {
        restore();
        story.clear();
    }

private:
    static void print() { std::fprintf(stderr, "%s\n", story.c_str()); }
    static void restore() {
        for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &earlier[i], nullptr);
    }
    static void pass_on(int signal) {
        print();
        restore();
        std::raise(signal);
    }

    static constexpr std::array signals{SIGSEGV, SIGABRT};
    static inline std::array<struct sigaction, signals.size()> earlier{};
};

/// Runs `test` with the seeds from 0 to `count` - 1, until one fails. `KEEPSAKE_SEEDS=7` or `KEEPSAKE_SEEDS=0-9999`
/// runs all of those instead.
inline void for_each_seed(unsigned long count, const std::function<void(dice&, std::size_t seed)>& test) {
    unsigned long first = 0;
    unsigned long last = count - 1;
    const char* const chosen = std::getenv("KEEPSAKE_SEEDS");
    if (chosen != nullptr) {
        char* rest = nullptr;
        first = std::strtoul(chosen, &rest, 10);
        last = *rest == '-' ? std::strtoul(rest + 1, nullptr, 10) : first;
    }
    const crash_report guard;
    for (unsigned long seed = first; seed <= last; ++seed) {
        story = "\nKEEPSAKE_SEEDS=" + std::to_string(seed);
        has_failed = false;
        dice random(static_cast<unsigned>(seed));
        test(random, seed);
        if (has_failed && chosen == nullptr) return;
    }
}

}  // namespace worlds
