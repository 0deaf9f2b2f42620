#include <doctest/doctest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/guard.hpp>
#include <keepsake/scene.hpp>
#include <keepsake/schema.hpp>

#include "storage/helpers.hpp"
#include "subclasses/jobs.hpp"
#include "support/json.hpp"

#if defined(KEEPSAKE_NO_LOCAL_TYPES)
inline namespace hauling_test {
#else
namespace {
#endif

int crates_loaded = 0;

/// It stands first among the bases of `Task`, so that a `Task` and its `Job` have different addresses.
struct Noisy {
    virtual ~Noisy() = default;
    int volume = 0;
};

struct Task : Noisy, colony::Errand {
    [[nodiscard]] std::string_view tag() const override { return "haul"; }
    std::string cargo;
    std::unique_ptr<Job> then;
    int seen_priority = 0;
};

struct Crate {
    int nails = 0;
};

/// Its crate has an `after_load` inside a property.
struct Pack : colony::Job {
    [[nodiscard]] std::string_view tag() const override { return "pack"; }
    [[nodiscard]] Crate crate() const { return {nails}; }
    void set_crate(Crate crate) { nails = crate.nails; }
    int nails = 0;
};

/// A second open hierarchy, with no identity, no listed class, no `.otherwise`, and its tags around the objects.
struct Shape {
    virtual ~Shape() = default;
    [[nodiscard]] virtual std::string_view tag() const { return "shape"; }
};
struct Circle : Shape {
    [[nodiscard]] std::string_view tag() const override { return "circle"; }
    int radius = 0;
};
/// One class in two builds, with the same keys and types.
template <int Version> struct Ring : Shape {
    [[nodiscard]] std::string_view tag() const override { return "ring"; }
    int radius = 0;
};
struct Drawing {
    std::vector<std::unique_ptr<Shape>> shapes;
    std::unique_ptr<Shape> frame;
};

}  // namespace

template <> struct keepsake::describe<Ring<1>> {
    static constexpr auto value = members(field<&Ring<1>::radius>).versioned();
};
template <> struct keepsake::describe<Ring<2>> {
    static constexpr auto value = members(field<&Ring<2>::radius>).versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = migration_chain(from_version<1>([](keepsake::value& /*ring*/) {}));
};
template <> struct keepsake::describe<Noisy> {
    static constexpr auto value = members(field<&Noisy::volume>);
};
template <> struct keepsake::describe<Task> {
    static constexpr auto value =
        members(base<colony::Errand>, base<Noisy>, field<&Task::cargo>, field<&Task::then>,
                field<&Task::seen_priority>.skip())
            .versioned()
            .after_load([](Task& task) { task.seen_priority = task.after != nullptr ? task.after->priority : -1; });
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& task) { task.rename("load", "cargo"); }));
};
template <> struct keepsake::describe<Crate> {
    static constexpr auto value = record().after_load([](Crate& /*crate*/) { ++crates_loaded; });
};
template <> struct keepsake::describe<Pack> {
    static constexpr auto value =
        members(base<colony::Job>, property<&Pack::crate, &Pack::set_crate>("crate")).partial();
};
template <> struct keepsake::describe<Shape> {
    static constexpr auto value = members();
    static constexpr auto subclasses = tagged().told_by(&Shape::tag).open();
};
template <> struct keepsake::describe<Circle> {
    static constexpr auto value = members(field<&Circle::radius>);
};

namespace colony {
namespace {

using ks::errc;
using support::failure_of;
using support::place;

job_registry hauling() {
    job_registry jobs;
    REQUIRE(jobs.add(ks::tag<Task>("haul").alias("carry")));
    return jobs;
}

job_registry all_jobs() {
    job_registry jobs = hauling();
    REQUIRE(add_mining(jobs));
    return jobs;
}

ks::subclass_registry<Shape> circles() {
    ks::subclass_registry<Shape> shapes;
    REQUIRE(shapes.add<Circle>("circle"));
    return shapes;
}

Colony busy_colony(bool digs = true) {
    Colony colony;
    const auto haul = std::make_shared<Task>();
    colony.queue.push_back(std::make_unique<Rest>());
    colony.queue.push_back(digs ? make_dig(9) : std::make_unique<Task>());
    colony.queue[0]->after = haul.get();
    colony.queue[1]->priority = 5;
    haul->cargo = "ore";
    haul->after = colony.queue[1].get();
    haul->then = std::make_unique<Rest>();
    colony.watched = colony.errand = haul;
    return colony;
}

constexpr std::string_view busy_text =
    R"({"queue":[{"$id":"1","$type":"rest","priority":1,"after":{"$ref":"2"}},)"
    R"({"$id":"3","$type":"dig","priority":5,"after":null,"depth":9}],)"
    R"("errand":{"$id":"2","$type":"haul","$version":2,"priority":1,"after":{"$ref":"3"},"distance":0,"volume":0,)"
    R"("cargo":"ore","then":{"$id":"4","$type":"rest","priority":1,"after":null}},"watched":{"$ref":"2"}})";

void check_busy(const Colony& colony, const job_registry& jobs) {
    REQUIRE(ks::to_json(colony, {.context = {jobs}}).value_or("") == busy_text);
    CHECK(colony.queue[0]->after == colony.errand.get());
    CHECK(colony.errand->after == colony.queue[1].get());
    CHECK(colony.watched.lock() == colony.errand);
    CHECK(static_cast<const Task&>(*colony.errand).seen_priority == 5);
}

TEST_CASE("registered classes of two files load with their pointers, by every reader") {
    const job_registry jobs = all_jobs();
    const ks::read_options with{.context = {jobs}};
    CHECK(ks::to_json(busy_colony(), {.context = {jobs}}).value_or("") == busy_text);
    const auto predicted = support::read_predicted<Colony>(busy_text, with);
    REQUIRE(predicted);
    CHECK((*predicted)->errand->tag() == "haul");
    check_busy(*ks::from_json<Colony>(busy_text, with), jobs);
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity, ks::dialect::newtonsoft}) {
        const std::string text = *ks::to_json(busy_colony(), {.dialect = dialect, .context = {jobs}});
        Colony live = busy_colony(false);
        REQUIRE(ks::from_json_into(live, text, with));
        check_busy(live, jobs);
        CHECK(ks::to_json(*support::read_unpredicted<Colony>(text, with), {.context = {jobs}}).value_or("") ==
              busy_text);
    }
    CHECK(jobs_alive == 4);
}

TEST_CASE("binary stores a registered class's schema once, with or without its generated code") {
    job_registry reversed;
    REQUIRE(add_mining(reversed));
    REQUIRE(reversed.add<Task>("haul"));
    const job_registry jobs = all_jobs();
    const std::string bytes = *ks::to_binary(busy_colony(), {.context = {jobs}});
    CHECK(ks::to_binary(busy_colony(), {.context = {reversed}}).value_or("") == bytes);
    CHECK(ks::binary_to_json(bytes).value_or("") == busy_text);
    check_busy(*ks::from_binary<Colony>(bytes, {.context = {jobs}}), jobs);

    const job_registry generated = hauling();
    Colony many;
    for (int i = 0; i < 50; ++i) many.queue.push_back(std::make_unique<Task>());
    const std::string packed = *ks::to_binary(many, {.context = {generated}});
    const std::string json = *ks::to_json(many, {.context = {generated}});
    CHECK(packed.find("cargo") == packed.rfind("cargo"));
    job_registry encoded;
    REQUIRE(encoded.add<Task, void>("haul"));
    CHECK(ks::to_binary(many, {.context = {encoded}}).value_or("") == packed);
    // Another class that sorts before it has changed every index.
    Colony live;
    REQUIRE(ks::from_binary_into(live, packed, {.context = {jobs}}));
    CHECK(ks::to_json(live, {.context = {jobs}}).value_or("") == json);
}

TEST_CASE("a class that is not registered fails a write, and loads as the class of otherwise") {
    const job_registry jobs = all_jobs();
    const job_registry fewer = hauling();
    CHECK(failure_of(ks::to_json(busy_colony(), {.context = {fewer}})) == place(errc::unknown_name, "/queue/1"));
    CHECK(failure_of(ks::to_binary(busy_colony(), {.context = {fewer}})) == place(errc::unknown_name, "/queue/1"));

    const std::string bytes = *ks::to_binary(busy_colony(), {.context = {jobs}});
    for (const auto& kept : {ks::from_json<Colony>(busy_text, {.context = {fewer}}),
                             ks::from_binary<Colony>(bytes, {.context = {fewer}})}) {
        REQUIRE(kept);
        CHECK(kept->queue[1]->tag().empty());
        check_busy(*ks::from_json<Colony>(*ks::to_json(*kept, {.context = {fewer}}), {.context = {jobs}}), jobs);
        check_busy(*ks::from_binary<Colony>(*ks::to_binary(*kept, {.context = {fewer}}), {.context = {jobs}}), jobs);
    }
    // A pointer to the middle class takes only what derives from it.
    CHECK(failure_of(ks::from_json<Colony>(R"({"errand":{"$type":"dig"}})", {.context = {jobs}})) ==
          place(errc::unknown_name, "/errand/$type"));
}

TEST_CASE("with no registry only the listed classes are saved and loaded, even under salvage") {
    CHECK(failure_of(ks::to_json(busy_colony())) == place(errc::missing_context, "/queue/1"));
    CHECK(failure_of(ks::to_binary(busy_colony())) == place(errc::missing_context, "/queue/1"));
    CHECK(failure_of(ks::from_json<Colony>(busy_text, {.salvage = true})) ==
          place(errc::missing_context, "/queue/1/$type"));
    CHECK(jobs_alive == 0);
    Colony resting;
    resting.queue.push_back(std::make_unique<Rest>());
    CHECK(ks::from_binary<Colony>(*ks::to_binary(resting))->queue[0]->tag() == "rest");
}

TEST_CASE("a registry refuses a repeated tag or class, and stays as it was") {
    job_registry jobs = all_jobs();
    const auto refusal = [&](auto names) { return failure_of(jobs.add(ks::tag<Pack>("pack").alias(names))); };
    for (const char* taken : {"haul", "carry", "rest", "dig", "pack"})
        CHECK(refusal(taken) == place(errc::duplicate_id, ""));
    for (const char* odd : {"", "a\"b", "\xFF"}) CHECK(refusal(odd) == place(errc::invalid_name, ""));
    CHECK(!jobs.add<Pack>("dig"));
    CHECK(!jobs.add<Task>("other"));
    CHECK(!add_mining(jobs));
    CHECK(!jobs.contains("pack"));
    CHECK(!jobs.contains("rest"));
    check_busy(*ks::from_json<Colony>(busy_text, {.context = {jobs}}), jobs);

    CHECK(failure_of(jobs.remove("rest")) == place(errc::unknown_name, ""));
    const job_registry before = jobs;
    REQUIRE(jobs.remove("haul"));
    CHECK((before.contains("haul") && !jobs.contains("haul") && jobs.contains("dig")));
    CHECK(!ks::to_json(busy_colony(), {.context = {jobs}}));
    REQUIRE(jobs.remove("dig"));
    // The registry keeps its own copy of a tag.
    REQUIRE(jobs.add<Task>(std::string("haul")));
    CHECK(ks::to_json(busy_colony(false), {.context = {jobs}}));
}

TEST_CASE("a registered class has aliases and migrations, and salvage drops only what does not fit") {
    const job_registry jobs = all_jobs();
    const std::string old = R"({"queue":[{"$type":"dig","depth":"deep"},{"$type":7},{"load":"ore","$type":"carry"}]})";
    CHECK(failure_of(ks::from_json<Colony>(old, {.context = {jobs}})) == place(errc::type_mismatch, "/queue/0/depth"));
    CHECK(jobs_alive == 0);
    const auto loaded = ks::from_json<Colony>(old, {.salvage = true, .context = {jobs}});
    REQUIRE(loaded);
    REQUIRE(loaded->queue.size() == 2);
    CHECK(static_cast<const Task&>(*loaded->queue[1]).cargo == "ore");
    CHECK(support::warnings_of(loaded) == place(errc::dropped_value, "/queue/0/depth") +
                                              place(errc::dropped_value, "/queue/1") +
                                              place(errc::renamed, "/queue/2/$type"));
}

TEST_CASE("an after_load inside a registered class's property runs once, though the load starts over") {
    job_registry jobs;
    REQUIRE(jobs.add<Pack>("pack"));
    const std::string text =
        R"({"queue":[{"$type":"pack","crate":{"nails":3}},{"$type":"rest","after":{"$ref":"9"}}]})";
    crates_loaded = 0;
    const auto loaded = ks::from_json<Colony>(text, {.salvage = true, .context = {jobs}});
    REQUIRE(loaded);
    CHECK(static_cast<const Pack&>(*loaded->queue[0]).nails == 3);
    CHECK(ks::from_binary<Colony>(*ks::to_binary(*loaded, {.context = {jobs}}), {.context = {jobs}}));
    CHECK(crates_loaded == 2);
}

TEST_CASE("a hierarchy may list nothing, and have its tags around its objects") {
    auto shapes = circles();
    REQUIRE(shapes.add<Shape>("shape"));
    const std::string text =
        R"({"shapes":[{"circle":{"radius":4}},null,{"shape":{}}],"frame":{"circle":{"radius":1}}})";
    const auto predicted = support::read_predicted<Drawing>(text, {.context = {shapes}});
    REQUIRE(predicted);
    Drawing live = *ks::from_binary<Drawing>(*ks::to_binary(**predicted, {.context = {shapes}}), {.context = {shapes}});
    CHECK(ks::to_json(live, {.context = {shapes}}).value_or("") == text);
    // No registered class has a pointer that could dangle, so a field that the text lacks stays.
    REQUIRE(ks::from_json_into(live, R"({"shapes":[]})", {.context = {shapes}}));
    CHECK(live.frame != nullptr);

    const ks::subclass_registry<Shape> none;
    CHECK(failure_of(ks::from_json<Drawing>(text, {.context = {none}})) ==
          place(errc::unknown_name, "/shapes/0/circle"));
    CHECK(ks::from_binary<Drawing>(*ks::to_binary(Drawing{}, {.context = {none}})));
}

TEST_CASE("a store keeps a save with a class that is gone, and no other") {
    for (const ks::body_format body : {ks::body_format::json, ks::body_format::binary}) {
        const auto shapes = circles();
        const ks::subclass_registry<Shape> none;
        const auto files = std::make_shared<ks::memory_storage>();
        const auto save_in_new_run = [&](const ks::subclass_registry<Shape>& known, int radius) {
            Drawing drawing;
            if (radius != 0) drawing.frame = std::make_unique<Circle>();
            if (radius != 0) static_cast<Circle&>(*drawing.frame).radius = radius;
            REQUIRE(ks::save_store(files, {.context = {known}, .body = body}).save("a", drawing));
        };
        for (int radius = 1; radius != 4; ++radius) save_in_new_run(shapes, radius);
        save_in_new_run(shapes, 0);
        save_in_new_run(shapes, 0);
        CHECK(saves::files_in(*files) == saves::names{"a.sav", "a.sav.bak"});
        save_in_new_run(shapes, 4);
        CHECK(ks::save_store(files).load<Drawing>("a", {.context = ks::context(shapes)})->frame->tag() == "circle");
        save_in_new_run(none, 0);
        save_in_new_run(none, 0);
        CHECK(saves::files_in(*files) == saves::names{"a.sav", "a.sav.bak", "a.sav.kept"});
    }
}

TEST_CASE("an older build loses no save that has a newer version of a registered class") {
    ks::subclass_registry<Shape> older;
    ks::subclass_registry<Shape> newer;
    REQUIRE(older.add<Ring<1>>("ring"));
    REQUIRE(newer.add<Ring<2>>("ring"));
    Drawing old_drawing;
    old_drawing.frame = std::make_unique<Ring<1>>();
    Drawing new_drawing;
    new_drawing.frame = std::make_unique<Ring<2>>();
    for (unsigned choices = 0; choices != 8; ++choices) {
        CAPTURE(choices);
        const ks::body_format body = (choices & 1U) != 0 ? ks::body_format::binary : ks::body_format::json;
        const ks::slot_id slot = (choices & 2U) != 0 ? ks::slot_id(ks::autosave) : ks::slot_id("a");
        const bool loads_first = (choices & 4U) != 0;
        const auto files = std::make_shared<ks::memory_storage>();
        const auto save_in_new_run = [&](const ks::subclass_registry<Shape>& known, const Drawing& drawing) {
            ks::save_store store(files, {.context = {known}, .body = body});
            return store.save(slot, drawing);
        };
        REQUIRE(save_in_new_run(newer, new_drawing));
        const auto bytes_of = [&](const std::string& name) { return files->read(name, 0, 1U << 20U)->bytes; };
        const std::string saved = bytes_of(*saves::files_in(*files).begin());
        if (loads_first) {
            const auto loaded = ks::save_store(files, {.context = {older}, .body = body}).load<Drawing>(slot);
            REQUIRE(!loaded);
            CHECK(loaded.error().code == errc::too_new);
        }
        for (int i = 0; i != 12; ++i) REQUIRE(save_in_new_run(older, old_drawing));
        int copies = 0;
        for (const std::string& name : saves::files_in(*files)) copies += bytes_of(name) == saved ? 1 : 0;
        CHECK(copies == 1);
    }
}

TEST_CASE("a scene's component holds registered classes, in both formats") {
    for (const ks::body_format body : {ks::body_format::json, ks::body_format::binary}) {
        job_registry jobs = hauling();
        ks::save_store store(std::make_shared<ks::memory_storage>(), {.context = {jobs}, .body = body});
        ks::scene scene;
        Colony colony = busy_colony(false);
        const ks::saveable handle = *scene.add("base", {{"Colony", colony}});
        REQUIRE(scene.save_all(store, 1));
        // The scene must not go on with the schema of its first save.
        REQUIRE(add_mining(jobs));
        colony = busy_colony();
        REQUIRE(scene.save_all(store, 2));
        REQUIRE(scene.load_all(store, 1));
        CHECK(colony.queue[1]->tag() == "haul");
        REQUIRE(scene.load_all(store, 2));
        check_busy(colony, jobs);
    }
}

TEST_CASE("the schema has the registered classes that each pointer can hold") {
    const job_registry jobs = all_jobs();
    const auto has = [](const ks::value& schema, std::string_view word) {
        return ks::to_json(schema)->find(word) != std::string::npos;
    };
    CHECK(has(ks::json_schema<Colony>({.context = {jobs}}), R"("depth")"));
    CHECK(has(ks::json_schema<Colony>({.context = {jobs}}), R"(["haul","carry"])"));
    CHECK(!has(ks::json_schema<Colony>(), "haul"));
    const auto shapes = circles();
    CHECK(!has(ks::json_schema<Drawing>({.context = {shapes}}), R"("additionalProperties":true)"));
    CHECK(has(ks::json_schema<Drawing>(), R"("additionalProperties":true)"));
}

TEST_CASE("the guard sees the registry") {
    const saves::scratch_folder folder;
    std::filesystem::create_directories(folder.path);
    const auto snapshot = folder.path / "format.json";
    const auto shapes = circles();
    const ks::subclass_registry<Shape> none;
    CHECK(ks::accept_save_format<Drawing>(snapshot).problems.at(0).code == errc::missing_context);
    REQUIRE(ks::accept_save_format<Drawing>(snapshot, {.store = {.context = {none}}}));
    REQUIRE(ks::accept_save_format<Drawing>(snapshot, {.store = {.context = {shapes}}}));
    CHECK(ks::check_save_format<Drawing>(snapshot, {.store = {.context = {shapes}}, .strict = true}));
    const ks::guard_report gone = ks::check_save_format<Drawing>(snapshot, {.store = {.context = {none}}});
    CHECK(support::mentions(gone.problems.at(0), R"(the tag "circle" is gone)"));

    const job_registry jobs = all_jobs();
    REQUIRE(ks::accept_save_format<Colony>(folder.path / "jobs.json", {.store = {.context = {jobs}}}));
    std::string text = *ks::read_file(folder.path / "jobs.json");
    REQUIRE(ks::replace_file(folder.path / "jobs.json", saves::replaced(text, "int16", "int64")));
    const ks::guard_report narrowed =
        ks::check_save_format<Colony>(folder.path / "jobs.json", {.store = {.context = {jobs}}});
    CHECK(support::mentions(narrowed.problems.at(0), "depth"));
}

}  // namespace
}  // namespace colony
