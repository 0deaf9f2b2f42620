// What a load does to the registered objects that it discards.
#include <doctest/doctest.h>

#include <memory>
#include <vector>

#include "subclasses/jobs.hpp"

namespace tidying_test {

struct Guard : colony::Job {
    [[nodiscard]] std::string_view tag() const override { return "guard"; }
    static inline int disarmed = 0;
};
struct Camp {
    std::unique_ptr<colony::Job> job;
};

}  // namespace tidying_test

template <> struct keepsake::describe<tidying_test::Guard> {
    static constexpr auto value = members(base<colony::Job>);
    static void before_delete(tidying_test::Guard& /*guard*/) { ++tidying_test::Guard::disarmed; }
};
template <> struct keepsake::describe<tidying_test::Camp> {
    static constexpr auto value = record().identity();
};

namespace tidying_test {

TEST_CASE("a registered object is disarmed once, however many pointers share what holds it") {
    colony::job_registry jobs;
    REQUIRE(jobs.add<Guard>("guard"));
    for (const std::size_t shares : {1U, 3U}) {
        std::vector<std::shared_ptr<Camp>> camps(shares, std::make_shared<Camp>());
        camps[0]->job = std::make_unique<Guard>();
        Guard::disarmed = 0;
        REQUIRE(keepsake::from_json_into(camps, "[]", {.context = {jobs}}));
        CHECK(Guard::disarmed == 1);
    }
}

}  // namespace tidying_test
