#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>

namespace bench {
namespace {

struct settings {
    std::string filter;
    std::ofstream tsv;
    int rounds = 100;
    int rows_run = 0;
};

settings& current() {
    static settings instance;
    return instance;
}

std::map<std::string, void (*)()>& sections() {
    static std::map<std::string, void (*)()> by_title;
    return by_title;
}

double seconds_per_run(const contender& timed, int batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch; ++i) timed.run();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (timed.clean_up) timed.clean_up();
    return elapsed.count() / batch;
}

/// Warms the contender up, and returns how many runs fill half a millisecond.
int batch_size(const contender& timed) {
    seconds_per_run(timed, 1);
    int batch = 1;
    while (!timed.clean_up && batch < 1 << 20 && seconds_per_run(timed, batch) * batch < 0.0005) batch *= 2;
    return batch;
}

double median(std::vector<double> samples) {
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

void print_speed(const std::string& name, std::size_t bytes, double seconds) {
    if (bytes != 0)
        std::printf("  %-24s %9.0f MB/s", name.c_str(), static_cast<double>(bytes) / seconds / 1e6);
    else
        std::printf("  %-24s %9.3f ms  ", name.c_str(), seconds * 1e3);
}

/// glibc hands freed memory back to the system until it has seen a large block freed. Without this, what a row pays in
/// page faults would depend on which rows ran before it.
void settle_allocator() {
    std::vector<char> block(std::size_t{30} << 20);
    keep(block.data());
}

bool parse_arguments(const std::vector<std::string>& arguments) {
    settings& run = current();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const bool has_value = i + 1 < arguments.size();
        if (arguments[i] == "--tsv" && has_value) {
            run.tsv.open(arguments[++i]);
            require(run.tsv.is_open(), arguments[i] + " can be written");
            run.tsv << "row\tbytes\tsubject\trival\tsubject_seconds\trival_seconds\tratio\n";
        } else if (arguments[i] == "--rounds" && has_value) {
            run.rounds = std::atoi(arguments[++i].c_str());
        } else if (!arguments[i].starts_with('-') && run.filter.empty()) {
            run.filter = arguments[i];
        } else {
            return false;
        }
    }
    return run.rounds > 0;
}

}  // namespace

measurement interleaved_ratio(const contender& subject, const contender& rival) {
    constexpr int fewest_rounds = 15;
    const int subject_batch = batch_size(subject);
    const int rival_batch = batch_size(rival);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    std::vector<double> ratios, subject_times, rival_times;
    for (int round = 0; round < current().rounds; ++round) {
        if (round >= fewest_rounds && std::chrono::steady_clock::now() > deadline) break;
        subject_times.push_back(seconds_per_run(subject, subject_batch));
        rival_times.push_back(seconds_per_run(rival, rival_batch));
        ratios.push_back(rival_times.back() / subject_times.back());
    }
    return {median(ratios), median(subject_times), median(rival_times)};
}

bool wanted(std::string_view row) {
    const std::string_view filter = current().filter;
    if (filter.ends_with('$')) return row.ends_with(filter.substr(0, filter.size() - 1));
    return row.find(filter) != std::string_view::npos;
}

void compare(std::string_view row, std::size_t bytes, const contender& subject, const std::vector<contender>& rivals) {
    if (!wanted(row)) return;
    ++current().rows_run;
    std::printf("\n%s\n", std::string(row).c_str());
    for (const contender& rival : rivals) {
        const measurement found = interleaved_ratio(subject, rival);
        if (&rival == &rivals.front()) {
            print_speed(subject.name, bytes, found.subject_seconds);
            std::printf("\n");
        }
        print_speed(rival.name, bytes, found.rival_seconds);
        std::printf("  %6.2fx", found.ratio);
        for (const target& goal : rival.targets) {
            std::printf("   %s %.2fx %s", goal.name.c_str(), goal.at_least,
                        found.ratio >= goal.at_least ? "met" : "MISSED");
        }
        std::printf("\n");
        std::fflush(stdout);
        current().tsv << row << '\t' << bytes << '\t' << subject.name << '\t' << rival.name << '\t'
                      << found.subject_seconds << '\t' << found.rival_seconds << '\t' << found.ratio << '\n';
    }
}

void require(bool holds, std::string_view claim) {
    if (holds) return;
    std::fprintf(stderr, "keepsake_bench: check failed: %s\n", std::string(claim).c_str());
    std::exit(1);
}

void keep(const void* object) { [[maybe_unused]] const void* volatile seen = object; }

section::section(std::string_view title, void (*run)()) {
    require(sections().emplace(title, run).second, "each section has a title of its own");
}

}  // namespace bench

int main(int count, char** words) {
    if (!bench::parse_arguments({words + 1, words + count})) {
        std::fputs(
            "usage: keepsake_bench [FILTER] [--rounds N] [--tsv FILE]\n"
            "Runs the rows whose name contains FILTER; a final $ stands for the name's end.\n",
            stderr);
        return 2;
    }
    bench::settle_allocator();
    std::puts("A ratio is the speed of a row's first line over that of the line it stands on.");
    for (const auto& [title, run] : bench::sections()) run();
    bench::require(bench::current().rows_run > 0, "a row matches the filter");
}
