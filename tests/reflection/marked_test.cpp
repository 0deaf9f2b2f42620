// What only a compiler with C++26 reflection can do.
#include <keepsake/json.hpp>

#if defined(KEEPSAKE_REFLECTION)

#include <cstdint>
#include <fstream>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/scene.hpp>

#include "reflection/keep.hpp"
#include "support/corpus.hpp"

// clang-format off
namespace marked_test {

struct Sprite;
struct other_library {};

class Fixture : public std::enable_shared_from_this<Fixture> {
protected:
    int id_ = 1;
};
class [[=ks::saved]] Weighed {
    int grams_ = 2;
};
class Observer {
    std::mutex lock_;
};

class [[=ks::saved]] Door : public Fixture, public Weighed, [[=ks::skip]] public Observer {
    enum class Hinge : std::uint8_t { Left, Right };

    [[=ks::rename("locked"), =ks::alias("shut"), =other_library{}]] bool locked_ = true;
    [[=ks::skip]] Sprite* sprite_ = nullptr;
    Hinge hinge_ : 1 = Hinge::Right;
    int : 3;
    bool creaks_ : 1 = true;
    char label_[8] = "door";
    union {
        [[=ks::rename("tint")]] int tint_ = 5;
        unsigned raw_;
    };
    static inline int count_ = 0;
};

struct Animal { int legs = 4; };
struct [[=ks::saved]] Walker : virtual Animal { int speed = 1; };
struct [[=ks::saved]] Swimmer : virtual Animal { int depth = 2; };
struct Tagged { int id_ = 1; };
class Seal : public Walker, public Swimmer, Tagged {
    [[=ks::rename("id2")]] int id_ = 3;
};

struct [[=ks::saved]] Job { virtual ~Job() = default; };
class [[=ks::tag("haul"), =ks::alias("carry")]] Haul : public Job {
    int kilos_ = 0;
};

class Foreign {
public:
    explicit Foreign(const int& limit) : limit_(limit) {}
    int hp() const { return hp_; }
    int cache = 0;

private:
    const int& limit_;
    int hp_ = 10;
    [[=ks::alias("title")]] std::string name_ = "orc";
};
inline constexpr int limit = 3;

class Hero {
public:
    int health() const { return hp_; }
    void set_health(int hp) { hp_ = hp; }
    int level() const { return m_level; }
    void set_level(int level) { m_level = static_cast<std::uint8_t>(level); }

private:
    std::uint8_t m_level = 1;
    int hp_ = 2;
};

enum class Far : std::uint64_t { Near = 1, Odd = 12345, Top = 0xF000'0000'0000'0001, Again = Odd };
enum Unfixed { Low = -70000, High = 70001 };
enum class Declared : int;

struct Wide;
consteval {
    std::vector<std::meta::info> members;
    for (char a = 'a'; a != 'a' + 24; ++a) {
        for (char b = 'a'; b != 'a' + 25; ++b)
            members.push_back(std::meta::data_member_spec(^^int, {.name = std::string{'m', a, b}}));
    }
    members.push_back(std::meta::data_member_spec(^^unsigned, {.name = "last", .bit_width = 2}));
    std::meta::define_aggregate(^^Wide, members);
}

}  // namespace marked_test
// clang-format on

template <> struct keepsake::describe<marked_test::Foreign> {
    using T = marked_test::Foreign;
    static constexpr auto value = record(field<&T::cache>.skip()).construct([] { return T(marked_test::limit); });
};
template <> struct keepsake::describe<marked_test::Job> {
    static constexpr auto subclasses = tagged().open();
};
template <> struct keepsake::describe<marked_test::Hero> {
    using T = marked_test::Hero;
    static constexpr auto value =
        members(property<&T::health, &T::set_health>("health"), property<&T::level, &T::set_level>("rank"));
};
template <> struct keepsake::describe<marked_test::Wide> {
    static constexpr auto value = record(field<&marked_test::Wide::mxy>.name("late"));
};

namespace marked_test {

TEST_CASE("a marked class needs no list and no friend") {
    CHECK(*ks::to_json(Door()) ==
          R"({"id_":1,"grams_":2,"locked":true,"hinge_":"Right","creaks_":true,"label_":"door","tint":5})");
    Door door;
    REQUIRE(ks::from_json_into(door, R"({"id_":7,"grams_":8,"shut":false,"hinge_":"Left","tint":6})"));
    const std::string changed =
        R"({"id_":7,"grams_":8,"locked":false,"hinge_":"Left","creaks_":true,"label_":"door","tint":6})";
    CHECK(*ks::to_json(door) == changed);

    CHECK(ks::from_json_into(door, R"({"id_":9,"creaks_":false,"hinge_":2})").error().path == "/hinge_");
    CHECK(*ks::to_json(door) == changed);
}

TEST_CASE("a marked class is a scene's component") {
    ks::save_store store(std::make_shared<ks::memory_storage>());
    ks::scene scene;
    Door door;
    const auto handle = scene.add("door", {{"Door", door}});
    REQUIRE(scene.save_all(store, "slot"));
    REQUIRE(ks::from_json_into(door, R"({"grams_":8,"creaks_":false})"));
    REQUIRE(scene.load_all(store, "slot"));
    CHECK(*ks::to_json(door) == *ks::to_json(Door()));
}

TEST_CASE("a virtual base is saved once, and a private one is reached") {
    CHECK(*ks::to_json(Seal()) == R"({"legs":4,"speed":1,"depth":2,"id_":1,"id2":3})");
}

TEST_CASE("an annotated tag goes into a registry") {
    ks::subclass_registry<Job> jobs;
    REQUIRE(jobs.add(ks::tag<Haul>()));
    const auto job = ks::from_json<std::unique_ptr<Job>>(R"({"carry":{"kilos_":5}})", {.context = {jobs}});
    CHECK(*ks::to_json(*job, {.context = {jobs}}) == R"({"haul":{"kilos_":5}})");
}

TEST_CASE("record() describes any class") {
    const auto loaded = ks::from_json<Foreign>(R"({"hp_":4,"title":"elf"})");
    CHECK(loaded->hp() == 4);
    CHECK(*ks::to_json(*loaded) == R"({"hp_":4,"name_":"elf"})");
}

TEST_CASE("a property stands for one member of a list") { CHECK(*ks::to_json(Hero()) == R"({"health":2,"rank":1})"); }

TEST_CASE("a class may have any number of members") {
    const auto loaded = ks::from_json<Wide>(R"({"mab":1,"late":2,"last":3})");
    CHECK(loaded->mab + 10 * loaded->mxy + 100 * loaded->last == 321);
    CHECK(ks::to_json(*loaded)->ends_with(R"("mxx":0,"late":2,"last":3})"));
}

TEST_CASE("an enum has no range") {
    const auto written = ks::to_json(std::vector{Far::Again, Far::Top, Far{99999}});
    CHECK(*written == R"(["Odd","Top",99999])");
    CHECK(written.warnings().empty());
    CHECK(*ks::from_json<Far>(R"("Top")") == Far::Top);
    CHECK(*ks::to_json(std::pair(Low, High)) == R"(["Low","High"])");
    CHECK(*ks::to_json(Declared{4}) == "4");
}

TEST_CASE("the text that C++20 compilers get is up to date") {
    const std::string& text = ks::descriptions_of<keep::Keep>();
    std::ofstream("keep_descriptions.inc", std::ios::binary) << text;
    // If the change is meant, copy that file from the test's folder over this one.
    CHECK(text == support::read_file(KEEPSAKE_FIXTURE_DIR "/../reflection/keep_descriptions.inc"));
}

}  // namespace marked_test

#endif
