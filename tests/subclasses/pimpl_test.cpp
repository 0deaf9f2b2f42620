#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/guard.hpp>
#include <keepsake/scene.hpp>
#include <keepsake/schema.hpp>

#include "storage/helpers.hpp"
#include "subclasses/depot.hpp"
#include "support/json.hpp"

namespace pimpl_test {

using namespace colony;

struct Town {
    Job* urgent = nullptr;
    Depot main;
    std::vector<Depot> others;
};

constexpr std::string_view town_text =
    R"({"urgent":{"$ref":"1"},"main":{"name":"north","inside":{"$version":2,"crates":3,)"
    R"("job":{"$id":"1","$type":"dig","priority":1,"after":null,"depth":9}}},)"
    R"("others":[{"name":"","inside":{"$version":2,"crates":0,"job":null}}]})";

job_registry mining() {
    job_registry jobs;
    REQUIRE(add_mining(jobs));
    return jobs;
}

void check_town(const Town& town, const job_registry& jobs) {
    REQUIRE(ks::to_json(town, {.context = {jobs}}).value_or("") == town_text);
    CHECK(town.urgent == town.main.job().get());
    CHECK(town.main.weight() == 30);
}

TEST_CASE("a pimpl member is saved from a file that cannot see it, with its pointers and after_load") {
    const job_registry jobs = mining();
    const ks::read_options with{.context = {jobs}};
    CHECK(support::read_predicted<Town>(town_text, with));
    Town town = *ks::from_json<Town>(town_text, with);
    check_town(town, jobs);

    const std::string bytes = *ks::to_binary(town, {.context = {jobs}});
    CHECK(bytes.find("crates") == bytes.rfind("crates"));
    check_town(*ks::from_binary<Town>(bytes, with), jobs);
    town.main.texture() = 7;
    town.main.crates() = 1;
    REQUIRE(ks::from_binary_into(town, bytes, with));
    check_town(town, jobs);
    CHECK(town.main.texture() == 7);

    // The job that `urgent` leads to is replaced, so the pointer cannot stay.
    REQUIRE(ks::from_json_into(town, R"({"main":{"inside":{"$version":2,"job":null}}})", with));
    CHECK(town.urgent == nullptr);
    town.main.job() = std::make_unique<Rest>();
    CHECK(ks::from_binary<Town>(*ks::to_binary(town))->main.job()->tag() == "rest");
}

TEST_CASE("a pimpl member migrates, salvages, and is left as it was by a failed load") {
    const std::string old = R"({"main":{"inside":{"boxes":4,"job":{"$type":"rest","priority":"high"}}}})";
    Town town;
    town.main.crates() = 1;
    CHECK(support::failure_of(ks::from_json_into(town, old)) ==
          support::place(ks::errc::type_mismatch, "/main/inside/job/priority"));
    CHECK(town.main.crates() == 1);
    CHECK(jobs_alive == 0);
    REQUIRE(ks::from_json_into(town, old, {.salvage = true}));
    CHECK(town.main.weight() == 40);
}

TEST_CASE("the schema, the guard and a scene see inside a pimpl member") {
    const job_registry jobs = mining();
    CHECK(ks::to_json(ks::json_schema<Town>({.context = {jobs}}))->find("depth") != std::string::npos);

    const saves::scratch_folder folder;
    std::filesystem::create_directories(folder.path);
    const auto snapshot = folder.path / "format.json";
    const ks::guard_options options{.store = {.context = {jobs}}};
    REQUIRE(ks::accept_save_format<Town>(snapshot, options));
    REQUIRE(ks::replace_file(snapshot, saves::replaced(*ks::read_file(snapshot), "crates", "barrels")));
    CHECK(support::mentions(ks::check_save_format<Town>(snapshot, options).problems.at(0), "/inside/barrels"));

    ks::save_store store(std::make_shared<ks::memory_storage>(), {.context = {jobs}, .body = ks::body_format::binary});
    ks::scene scene;
    Town town = *ks::from_json<Town>(town_text, {.context = {jobs}});
    const ks::saveable handle = *scene.add("town", {{"Town", town}});
    REQUIRE(scene.save_all(store, 1));
    town = {};
    REQUIRE(scene.load_all(store, 1));
    check_town(town, jobs);
}

TEST_CASE("a pimpl class at the root needs only its json_codec") {
    Ledger ledger;
    ledger.gold() = 12;
    CHECK(ks::to_json(ledger).value_or("") == R"({"inside":{"gold":12}})");
    REQUIRE(ks::from_json_into(ledger, R"({"inside":{"gold":5}})"));
    CHECK(ledger.gold() == 5);
}

}  // namespace pimpl_test
