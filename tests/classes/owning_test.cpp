// Raw pointers that own: no load leaks an object or deletes one twice, whatever the destructors do.
#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary.hpp>
#include <keepsake/guard.hpp>
#include <keepsake/save.hpp>
#include <keepsake/scene.hpp>
#include <keepsake/schema.hpp>

#include "support/json.hpp"
#include "support/owners.hpp"

namespace owning_test {

namespace ks = keepsake;
using ks::errc;
using namespace owners;
using support::failure_of;
using support::place;

struct Town;

/// It takes itself off the lists of its town, and expects to be on the first.
struct House {
    ~House();
    Town* town = nullptr;
};
struct Town {
    std::vector<House*> houses;
    std::set<House*> ruins;
};
int houses_gone = 0;
House::~House() {
    ++houses_gone;
    if (town != nullptr && town->ruins.erase(this) == 0) std::erase(town->houses, this);
}
struct Land {
    std::vector<Town*> towns;
};

/// Only the registry knows that a job may own anything.
struct Job {
    virtual ~Job() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
};
struct Escort final : Job {
    [[nodiscard]] std::string_view tag() const override { return "escort"; }
    std::vector<std::pair<int, Worker*>> guards;
};

/// A link of a chain, which holds the next one in any of three ways.
struct Link {
    ~Link();
    Link* next = nullptr;
    std::vector<Link*> list;
    std::set<Link*> set;
    Link* listed_in = nullptr;
};
/// Those that went after all that they owned, and found themselves in their list.
int links_gone = 0;
Link::~Link() {
    const bool was_listed = listed_in == nullptr || std::erase(listed_in->list, this) == 1;
    if (was_listed && next == nullptr && list.empty() && set.empty()) ++links_gone;
}

struct OldGang {
    std::vector<Worker*> all;
};
struct SmartGang {
    std::vector<std::unique_ptr<Worker>> all;
};
struct Gang {
    Worker* first = nullptr;
    std::unique_ptr<Worker> second;
    Worker* fresh = nullptr;
};

/// It hands one worker on, has one adopted, drops the rest and makes another.
Gang split_up(const OldGang& old) { return {old.all.at(0), std::unique_ptr<Worker>(old.all.at(1)), new Miner}; }

}  // namespace owning_test

template <> struct keepsake::describe<owning_test::Town> {
    using T = owning_test::Town;
    static constexpr auto value = record(field<&T::houses>.owning(), field<&T::ruins>.owning()).identity();
};
template <> struct keepsake::describe<owning_test::Land> {
    static constexpr auto value = record(field<&owning_test::Land::towns>.owning());
};
template <> struct keepsake::describe<owning_test::Job> {
    static constexpr auto value = members();
    static constexpr auto subclasses = tagged().open().told_by(&owning_test::Job::tag);
};
template <> struct keepsake::describe<owning_test::Escort> {
    static constexpr auto value = members(field<&owning_test::Escort::guards>.owning());
};
template <> struct keepsake::describe<owning_test::Link> {
    using T = owning_test::Link;
    static constexpr auto value = record(field<&T::next>.owning(), field<&T::list>.owning(), field<&T::set>.owning(),
                                         field<&T::listed_in>.skip());
};
template <> struct keepsake::describe<owning_test::OldGang> {
    static constexpr auto value = record(field<&owning_test::OldGang::all>.owning());
};
template <> struct keepsake::describe<owning_test::Gang> {
    using T = owning_test::Gang;
    static constexpr auto value = record(field<&T::first>.owning(), field<&T::fresh>.owning()).versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>(&owning_test::split_up));
};

namespace owning_test {

std::string text_of(const Crew& crew) { return *ks::to_json(crew); }

TEST_CASE("a load replaces a chain of owning pointers that is far longer than the stack is deep") {
    constexpr int count = 200'000;
    Link first;
    Link* last = &first;
    for (int i = 0; i != count; ++i) {
        Link* const fresh = new Link;
        if (i % 3 == 0) last->next = fresh;
        if (i % 3 == 1) (fresh->listed_in = last)->list = {nullptr, fresh, nullptr};
        if (i % 3 == 2) last->set.insert(fresh);
        last = fresh;
    }
    links_gone = 0;
    REQUIRE(ks::from_json_into(first, R"({"next":null})"));
    CHECK(first.next == nullptr);
    // The load's own root is among them.
    CHECK(links_gone > count);
}

TEST_CASE("an owning pointer is saved as its object, and others refer to that") {
    with_either_destructor([] {
        kept_crew kept;
        Crew& crew = kept.crew;
        REQUIRE(ks::from_json_into(crew, R"({"favourite":{"$ref":"m"},"watch":{"Night":{"$type":"worker"}},
            "workers":[null,{"$type":"ghost"},{"$id":"m","$type":"miner","ore":3,"helper":{"$type":"worker"}}]})"));
        REQUIRE(crew.workers.size() == 2);
        CHECK(crew.workers[0] == nullptr);
        CHECK(crew.favourite == crew.workers[1]);
        CHECK(static_cast<Miner*>(crew.favourite)->ore == 3);
        CHECK(crew.watch[Night] != nullptr);
        CHECK(alive == 4);
        crew.boss = crew.favourite;
        CHECK(ks::to_json(crew).error().code == errc::duplicate_id);
        crew.boss = nullptr;
    });
    CHECK(alive == 0);
}

TEST_CASE("a load gives the saved objects, and deletes those that it replaces") {
    with_either_destructor([] {
        for (unsigned seed = 0; seed != 40; ++seed) {
            INFO("seed ", seed);
            const kept_crew saved(seed);
            const int count = alive;
            const std::string text = text_of(saved.crew);
            const auto replace = [&](auto load) {
                kept_crew live(seed + 1000);
                REQUIRE(load(live.crew));
                CHECK(text_of(live.crew) == text);
                CHECK(alive == 2 * count);
            };
            for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft})
                replace([&](Crew& crew) {
                    return ks::from_json_into(crew, *ks::to_json(saved.crew, {.dialect = dialect}));
                });
            replace([&](Crew& crew) { return ks::from_binary_into(crew, *ks::to_binary(saved.crew)); });
            for (auto loaded : {+[](const std::string& json) { return ks::from_json<Crew>(json); },
                                +[](const std::string& json) { return support::read_unpredicted<Crew>(json); }}) {
                auto fresh = loaded(text);
                REQUIRE(fresh);
                CHECK(text_of(*fresh) == text);
                CHECK(alive == 2 * count);
                fresh->disband();
            }
        }
    });
    CHECK(alive == 0);
}

TEST_CASE("a load of spoilt input frees what it made, and a failure leaves the live objects alone") {
    with_either_destructor([] {
        int failed = 0;
        int salvaged = 0;
        for (unsigned seed = 0; seed != 4; ++seed) {
            const kept_crew saved(seed);
            for (const std::string& sound : {text_of(saved.crew), *ks::to_binary(saved.crew)}) {
                for (std::size_t at = seed; at < sound.size(); at += 3) {
                    INFO("seed ", seed, ", byte ", at);
                    std::string spoilt = sound;
                    spoilt[at] = "x9\1"[at / 3 % 3];
                    const ks::read_options options{.salvage = at % 2 == 0};
                    const int others = alive;
                    {
                        kept_crew live(seed + 50);
                        const std::string before = text_of(live.crew);
                        const int count = alive;
                        const auto read = ks::is_binary(sound) ? ks::from_binary_into(live.crew, spoilt, options)
                                                               : ks::from_json_into(live.crew, spoilt, options);
                        failed += read ? 0 : 1;
                        salvaged += read && options.salvage && !read.warnings().empty() ? 1 : 0;
                        if (!read) CHECK((alive == count && text_of(live.crew) == before));
                    }
                    REQUIRE(alive == others);
                }
            }
        }
        CHECK(failed > 100);
        CHECK(salvaged > 100);
    });
}

TEST_CASE("a load that fails late deletes its objects, and gives back the old ones") {
    with_either_destructor([] {
        for (unsigned seed = 0; seed != 10; ++seed) {
            const std::string text = text_of(kept_crew(seed).crew);
            kept_crew live(seed + 1);
            const std::string before = text_of(live.crew);
            const Worker* const favourite = live.crew.favourite;
            const int count = alive;
            refuses_load = true;
            CHECK_FALSE(ks::from_json<Crew>(text));
            CHECK_FALSE(ks::from_json_into(live.crew, text));
            refuses_load = false;
            CHECK(failure_of(ks::from_json_into(live.crew, R"({"boss":{"$type":"miner"},"outposts":{"1":{"keeper":
                {"$id":"a","$type":"miner"}},"1":{"keeper":{"$id":"b","$type":"miner"}}}})")) ==
                  place(errc::duplicate_key, "/outposts/1"));
            CHECK(alive == count);
            CHECK(live.crew.favourite == favourite);
            CHECK(text_of(live.crew) == before);
        }
    });
    CHECK(alive == 0);
}

TEST_CASE("an owning field that the text lacks keeps its objects") {
    destructors_delete = true;
    Crew crew;
    const Worker* const boss = crew.boss = new Worker;
    crew.workers = {new Worker, new Miner};
    REQUIRE(ks::from_json_into(crew, R"({"favourite":null})"));
    CHECK(crew.boss == boss);
    CHECK(alive == 4);
    // The boss has a partner, which could be among those that are replaced.
    REQUIRE(ks::from_json_into(crew, R"({"workers":[]})"));
    CHECK(crew.boss == nullptr);
    CHECK(alive == 1);
}

TEST_CASE("a destructor may take its object off its owner's list") {
    Land land;
    REQUIRE(ks::from_json_into(land, R"({"towns":[{"$id":"t","houses":[{"town":{"$ref":"t"}},{"town":null},
        {"town":{"$ref":"t"}}],"ruins":[{"town":{"$ref":"t"}},{"town":{"$ref":"t"}}]}]})"));
    houses_gone = 0;
    REQUIRE(ks::from_json_into(land, R"({"towns":[]})"));
    CHECK(houses_gone == 5);
}

TEST_CASE("what a registered class owns is deleted too") {
    ks::subclass_registry<Job> jobs;
    REQUIRE(jobs.add<Escort>("escort"));
    std::unique_ptr<Job> job;
    for (int time = 0; time != 2; ++time)
        REQUIRE(ks::from_json_into(job, R"({"escort":{"guards":[[1,{"$type":"miner"}]]}})", {.context = {jobs}}));
    CHECK_FALSE(ks::from_json_into(job, R"({"escort":{"guards":[[1,{"$type":"miner"}],2]}})", {.context = {jobs}}));
    CHECK(alive == 1);
    REQUIRE(ks::from_json_into(job, "null", {.context = {jobs}}));
    CHECK(alive == 0);
}

TEST_CASE("a migration may hand owned objects on, drop them or make new ones") {
    with_either_destructor([] {
        auto gang = ks::from_json<Gang>(R"({"all":[{"$type":"worker","pay":1},{"$type":"miner","pay":2,
            "helper":{"$type":"worker"}},{"$type":"worker","helper":{"$type":"worker"}}]})");
        REQUIRE(gang);
        CHECK(gang->first->pay == 1);
        CHECK(gang->second->pay == 2);
        CHECK(alive == 4);
        gang->second->disband();
        dismiss(gang->first);
        dismiss(gang->fresh);
    });
    CHECK(alive == 0);
}

TEST_CASE("the guard and the schema take an owning pointer for a unique_ptr") {
    destructors_delete = false;
    const auto snapshot = std::filesystem::current_path() / "owning_format.json";
    std::filesystem::remove(snapshot);
    CHECK(ks::accept_save_format<Hut>(snapshot));
    CHECK(ks::accept_save_format<OldGang>(snapshot, {}, ks::accepting::breaking_changes));
    CHECK(ks::check_save_format<SmartGang>(snapshot));
    CHECK(ks::json_schema<OldGang>()["properties"] == ks::json_schema<SmartGang>()["properties"]);
    CHECK(alive == 0);
}

TEST_CASE("a scene restores a component that owns") {
    with_either_destructor([] {
        kept_crew live(3);
        const int count = alive;
        const std::string before = text_of(live.crew);
        ks::scene world;
        const ks::saveable handle = *world.add("crew", {{"Crew", live.crew}});
        const std::string body = *world.capture();
        live.crew.workers.push_back(new Miner);
        REQUIRE(world.restore(body));
        CHECK(text_of(live.crew) == before);
        CHECK(alive == count);
    });
    CHECK(alive == 0);
}

struct Beam {
    static inline std::string fallen;
    std::string name;
    ~Beam() { fallen += name; }
};
struct Frame {
    Beam* post = nullptr;
    Beam* roof = nullptr;
};

/// The destructors act on the game.
inline int treasury = 0;
struct Purse {
    ~Purse() { treasury -= gold; }
    int gold = 0;
};
struct Store {
    virtual ~Store() { treasury -= gold; }
    [[nodiscard]] virtual std::string_view tag() const = 0;
    int gold = 0;
};
template <bool IsListed> struct Vault final : Store {
    ~Vault() override { treasury -= gems; }
    [[nodiscard]] std::string_view tag() const override { return IsListed ? "listed" : "added"; }
    int gems = 0;
};
struct Bank {
    Purse* purse = nullptr;
    std::vector<Store*> stores;
    int day = 0;
};

}  // namespace owning_test

template <> struct keepsake::describe<owning_test::Purse> {
    static constexpr auto value = record();
    static void before_delete(owning_test::Purse& purse) { purse.gold = 0; }
};
template <> struct keepsake::describe<owning_test::Store> {
    using T = owning_test::Store;
    static constexpr auto value = members(field<&T::gold>);
    static constexpr auto subclasses =
        tagged(tag<owning_test::Vault<true>>("listed")).key("$type").told_by(&T::tag).open();
    static void before_delete(T& store) { store.gold = 0; }
};
template <bool IsListed> struct keepsake::describe<owning_test::Vault<IsListed>> {
    using T = owning_test::Vault<IsListed>;
    static constexpr auto value = members(base<owning_test::Store>, field<&T::gems>);
    static void before_delete(T& vault) { vault.gems = 0; }
};
template <> struct keepsake::describe<owning_test::Bank> {
    using T = owning_test::Bank;
    static constexpr auto value = record(field<&T::purse>.owning(), field<&T::stores>.owning());
};

template <> struct keepsake::describe<owning_test::Frame> {
    using T = owning_test::Frame;
    static constexpr auto value = record(field<&T::post>.owning(), field<&T::roof>.owning());
};

TEST_CASE("owned objects are deleted from the last field to the first, as members are destroyed") {
    owning_test::Frame frame;
    REQUIRE(keepsake::from_json_into(frame, R"({"post":{"name":"post "},"roof":{"name":"roof "}})"));
    REQUIRE(keepsake::from_json_into(frame, R"({"post":null,"roof":null})"));
    CHECK(owning_test::Beam::fallen == "roof post ");
}

TEST_CASE("before_delete disarms what a load throws away or replaces, and nothing else") {
    using namespace owning_test;
    ks::subclass_registry<Store> kinds;
    REQUIRE(kinds.add<Vault<false>>("added"));
    const ks::read_options with{.context = {kinds}};
    const std::string start = R"({"purse":{"gold":1},"stores":[{"$type":"listed","gold":2,"gems":4},)"
                              R"({"$type":"added","gold":8,"gems":16}],"day":)";
    Bank bank;
    CHECK_FALSE(ks::from_json_into(bank, start + "[]}", with));
    REQUIRE((ks::from_json_into(bank, start + "1}", with) && ks::from_json_into(bank, start + "2}", with)));
    CHECK(treasury == 0);
    delete bank.purse;
    for (const Store* store : bank.stores) delete store;
    CHECK(treasury == -31);
}
