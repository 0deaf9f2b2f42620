#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <array>
#include <keepsake/guard.hpp>

#include "support/corpus.hpp"

// Each instance of `Hero` stands for the same class in another release.
namespace growth_test {

namespace ks = keepsake;

struct Nothing {};
enum class list { lacks_it, skips_it, saves_it };

struct Stats {
    int hp = 0;
};
struct MoreStats {
    int hp = 0;
    double speed = 0;
    std::string title;
};

template <class Added = Nothing, list List = list::lacks_it, class Held = Stats> struct Hero {
    std::string name;
    void* sprite = nullptr;
    Held stats;
    [[no_unique_address]] Added added{};
};
template <class Base> struct Knight : Base {
    std::int64_t honour = 0;
};
template <class Member> struct Party {
    std::vector<std::unique_ptr<Member>> members;
};

}  // namespace growth_test

template <class Added, growth_test::list List, class Held>
struct keepsake::describe<growth_test::Hero<Added, List, Held>> {
    using T = growth_test::Hero<Added, List, Held>;
    static constexpr auto value = [] {
        if constexpr (List == growth_test::list::lacks_it) {
            return members(field<&T::name>, field<&T::stats>).partial();
        } else {
            constexpr auto added = field<&T::added>;
            return members(field<&T::name>, field<&T::stats>,
                           List == growth_test::list::skips_it ? added.skip() : added)
                .partial();
        }
    }();
};
template <class Base> struct keepsake::describe<growth_test::Knight<Base>> {
    static constexpr auto value = members(base<Base>, field<&growth_test::Knight<Base>::honour>);
};

namespace growth_test {

using Pets = std::vector<std::string>;

struct project {
    std::filesystem::path snapshot = "growth_test.json";

    project() { release<Hero<>>(); }
    project(const project&) = delete;
    project& operator=(const project&) = delete;
    ~project() { std::filesystem::remove(snapshot); }

    template <class T> void release() const {
        std::filesystem::remove(snapshot);
        REQUIRE(ks::accept_save_format<Party<T>>(snapshot));
    }
    template <class T> [[nodiscard]] bool has_grown() const {
        const ks::guard_report report = ks::check_save_format<Party<T>>(snapshot);
        if (report) return false;
        REQUIRE(report.problems.size() == 1);
        CHECK(report.problems[0].path == "/members/*");
        CHECK(report.problems[0].detail.find("has grown") != std::string::npos);
        return true;
    }
    void edit(std::string_view from, std::string_view to) const {
        std::string text = support::read_file(snapshot);
        REQUIRE(text.find(from) != std::string::npos);
        REQUIRE(ks::replace_file(snapshot, text.replace(text.find(from), from.size(), to), ks::keep_backup::never));
    }
};

TEST_CASE_FIXTURE(project, "a class that grows while its list does not is a problem") {
    CHECK(ks::check_save_format<Party<Hero<>>>(snapshot, {.strict = true}).message() == "");
    CHECK(has_grown<Hero<Pets>>());
    CHECK(has_grown<Hero<bool>>());
    // Where pointers have four bytes, a single string could be the padding of the changed member.
    CHECK(has_grown<Hero<std::array<std::string, 8 / sizeof(void*)>, list::lacks_it, MoreStats>>());
    release<Knight<Hero<>>>();
    CHECK(has_grown<Knight<Hero<Pets>>>());
}

TEST_CASE_FIXTURE(project, "growth that the list accounts for is none") {
    CHECK(!has_grown<Hero<Pets, list::saves_it>>());
    CHECK(!has_grown<Hero<Pets, list::skips_it>>());
    CHECK(!has_grown<Hero<Nothing, list::lacks_it, MoreStats>>());
    CHECK(!has_grown<Knight<Hero<>>>());
}

TEST_CASE_FIXTURE(project, "growth is accepted only as a breaking change") {
    CHECK(!ks::accept_save_format<Party<Hero<Pets>>>(snapshot));
    CHECK(has_grown<Hero<Pets>>());
    CHECK(ks::accept_save_format<Party<Hero<Pets>>>(snapshot, {}, ks::accepting::breaking_changes));
    CHECK(!has_grown<Hero<Pets>>());
}

TEST_CASE_FIXTURE(project, "sizes need format 3, and count only on the platform that took them") {
    CHECK(support::read_file(snapshot).find("\"keepsake_snapshot\": 3") != std::string::npos);
    edit("\"platform\": \"", "\"platform\": \"2.");
    CHECK(ks::check_save_format<Party<Hero<Pets>>>(snapshot, {.strict = true}).message() == "");
    edit("\"used\":", "\"used\":-");
    CHECK(ks::check_save_format<Party<Hero<>>>(snapshot).problems.at(0).code == ks::errc::damaged);

    release<Stats>();
    CHECK(support::read_file(snapshot).find("\"keepsake_snapshot\": 1") != std::string::npos);
}

}  // namespace growth_test
