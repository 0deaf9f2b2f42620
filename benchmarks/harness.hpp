// What a section of the benchmark, a *_bench.cpp file, is written against.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// A speed to reach, as a multiple of a contender's. "Takes at most 1.3 times as long" is `1 / 1.3`.
struct target {
    std::string name;
    double at_least = 0;
};

struct contender {
    std::string name;
    std::function<void()> run;
    /// What the subject of the comparison should reach against this contender.
    std::vector<target> targets{};
    /// Called after each run, outside the timing. Runs that have one are timed singly.
    std::function<void()> clean_up{};
};

struct measurement {
    /// The median, over the rounds, of the rival's time divided by the subject's: above 1, the subject is faster.
    double ratio = 0;
    double subject_seconds = 0;
    double rival_seconds = 0;
};

/// Times the two in turn, so that whatever else the machine does falls on both. Short runs are batched. Slow ones
/// get fewer rounds.
measurement interleaved_ratio(const contender& subject, const contender& rival);

/// Whether the command line asks for the row of this name. For skipping a costly set-up.
bool wanted(std::string_view row);

/// If the row is wanted, measures `subject` against each rival and reports it. With no `bytes`, it shows times.
void compare(std::string_view row, std::size_t bytes, const contender& subject, const std::vector<contender>& rivals);

/// Ends the benchmark unless `holds`. A contender is timed only once its result has been checked.
void require(bool holds, std::string_view claim);

/// Keeps the optimizer from dropping the work that made `*object`.
void keep(const void* object);

/// Define one at namespace scope to add a section: `const bench::section entry_lists{"entry lists", run};`
struct section {
    section(std::string_view title, void (*run)());
};

}  // namespace bench
