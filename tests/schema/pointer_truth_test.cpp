// The guard against the truth, for changes that touch pointers: it must pass exactly those after which a save loads
// with nothing lost.

#include <doctest/doctest.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <queue>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/adapters/queues.hpp>
#include <keepsake/guard.hpp>

#include "schema/linked.hpp"

namespace pointer_truth_test {

namespace ks = keepsake;
using linked::town;

/// It has the fields of a town, and is none.
struct camp {
    int people = 0;
};

template <class Owner, class Pointer = town*> struct realm {
    Owner owner{};
    Pointer pointer{};
};
/// Version 2 of a realm.
template <class Owner, class Pointer = town*> struct edited : realm<Owner, Pointer> {};

template <class T> struct plain {
    T held{};
};
template <class T> struct behind_property {
    T held{};
    [[nodiscard]] const T& get() const { return held; }
    void set(T next) { held = std::move(next); }
};
/// Version 2 of `Base`, with a step that edits a value or one that takes a struct.
template <class Base> struct versioned : Base {};
template <class T> struct rebuilt {
    T held{};
};
struct numbered {
    int v = 7;
};
struct marked {};

struct short_list : std::vector<int> {
    [[nodiscard]] static constexpr std::size_t max_size() { return 2; }
};

struct pet {
    virtual ~pet() = default;
    [[nodiscard]] virtual std::string_view tag() const = 0;
};
struct cat : pet {
    [[nodiscard]] std::string_view tag() const override { return "cat"; }
};
struct stray : pet {
    [[nodiscard]] std::string_view tag() const override { return {}; }
    ks::value kept;
};

inline std::function<void(ks::value&)> migration;
struct second_version {
    static constexpr int version = 2;
    static constexpr auto migrations =
        ks::migration_chain(ks::from_version<1>([](ks::value& save) { migration(save); }));
};

}  // namespace pointer_truth_test

template <> struct keepsake::describe<pointer_truth_test::camp> {
    static constexpr auto value = record().identity();
};
template <class Owner, class Pointer>
struct keepsake::describe<pointer_truth_test::edited<Owner, Pointer>> : pointer_truth_test::second_version {
    using T = pointer_truth_test::realm<Owner, Pointer>;
    static constexpr auto value = keepsake::members(field<&T::owner>, field<&T::pointer>);
};
template <class Held> struct keepsake::describe<pointer_truth_test::behind_property<Held>> {
    using T = pointer_truth_test::behind_property<Held>;
    static constexpr auto value = keepsake::members(property<&T::get, &T::set>("held"));
};
template <class Base>
struct keepsake::describe<pointer_truth_test::versioned<Base>> : pointer_truth_test::second_version {
    static constexpr auto value = keepsake::members(base<Base>).versioned();
};
template <class T> struct keepsake::describe<pointer_truth_test::rebuilt<T>> {
    static constexpr auto value = keepsake::record().versioned();
    static constexpr int version = 2;
    static constexpr auto migrations = keepsake::migration_chain(keepsake::from_version<1>(
        [](pointer_truth_test::plain<T> old) { return pointer_truth_test::rebuilt<T>{std::move(old.held)}; }));
};
template <> struct keepsake::describe<pointer_truth_test::marked> : pointer_truth_test::second_version {
    static constexpr auto value = record().versioned(1, "v");
};
template <> struct keepsake::describe<pointer_truth_test::pet> {
    static constexpr auto value = members().identity();
    static constexpr auto subclasses = tagged(tag<pointer_truth_test::cat>("cat"))
                                           .key("$type")
                                           .otherwise<pointer_truth_test::stray>()
                                           .told_by(&pointer_truth_test::pet::tag);
};
template <> struct keepsake::describe<pointer_truth_test::cat> {
    static constexpr auto value = members(base<pointer_truth_test::pet>);
};
template <> struct keepsake::describe<pointer_truth_test::stray> {
    static constexpr auto value = members(base<pointer_truth_test::pet>, field<&pointer_truth_test::stray::kept>);
};

namespace pointer_truth_test {

struct build {
    ks::guard_report (*accept)(const std::filesystem::path&, const ks::guard_options&, ks::accepting);
    ks::guard_report (*check)(const std::filesystem::path&, const ks::guard_options&);
    /// Loads a save of version 1, and writes it again in a dialect.
    ks::result<std::string> (*resave)(const std::string&, ks::dialect);
};

template <class T>
constexpr build build_of{&ks::accept_save_format<T>, &ks::check_save_format<T>,
                         [](const std::string& json, ks::dialect dialect) -> ks::result<std::string> {
                             const auto loaded = ks::from_save<T>({{.version = 1}, json});
                             if (!loaded) return loaded.error();
                             if (!loaded.warnings().empty()) return loaded.warnings()[0];
                             return ks::to_json(*loaded, {.dialect = dialect});
                         }};

const std::filesystem::path snapshot = "pointer_truth_test.json";

/// `words` are those of the problem, and empty for a safe change.
void hold_to_truth(const build& old, const build& now, const std::string& saved, std::string_view words = {}) {
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity}) {
        const ks::guard_options options{.store = {.dialect = dialect}};
        std::filesystem::remove(snapshot);
        REQUIRE(old.accept(snapshot, options, ks::accepting::safe_changes));
        CHECK(old.check(snapshot, options).message() == "");
        const auto text = old.resave(saved, dialect);
        REQUIRE(text);
        const auto loaded = now.resave(*text, dialect);
        const ks::guard_report report = now.check(snapshot, options);
        INFO(*text, "\nloads as ", loaded ? *loaded : loaded.error().message(), "\nand the guard says ",
             report.message());
        CHECK(static_cast<bool>(loaded) == words.empty());
        CHECK(static_cast<bool>(report) == words.empty());
        CHECK(report.message().find(words) != std::string::npos);
    }
    std::filesystem::remove(snapshot);
}

const std::string one_town = R"({"owner":{"held":{"$id":"1","people":5}},"pointer":{"$ref":"1"}})";
constexpr std::string_view by_value = "now holds it by value";

TEST_CASE("an object that pointers name cannot go behind a property or an adapter by value") {
    migration = [](ks::value&) {};
    const build& old = build_of<realm<plain<town>>>;
    const build& by_pointer = build_of<realm<behind_property<std::shared_ptr<town>>>>;
    hold_to_truth(old, build_of<realm<behind_property<town>>>, one_town, by_value);
    hold_to_truth(old, build_of<edited<behind_property<town>>>, one_town, by_value);
    hold_to_truth(old, build_of<realm<versioned<behind_property<town>>>>, one_town, by_value);
    hold_to_truth(old, by_pointer, one_town);
    hold_to_truth(build_of<realm<std::vector<town>>>, build_of<realm<std::queue<town>>>,
                  R"({"owner":[{"$id":"1","people":5}],"pointer":{"$ref":"1"}})", by_value);
    // No pointer could name the object before.
    hold_to_truth(build_of<realm<behind_property<town>>>, build_of<edited<behind_property<town>>>,
                  R"({"owner":{"held":{"people":5}}})");
}

TEST_CASE("the pointers of an object with its own migrations are held to the objects around it") {
    migration = [](ks::value&) {};
    const std::string saved = R"({"owner":{"$id":"1","people":5},"pointer":{"held":{"$ref":"1"}}})";
    const build& old = build_of<realm<town, plain<town*>>>;
    hold_to_truth(old, build_of<realm<town, versioned<plain<town*>>>>, saved);
    hold_to_truth(old, build_of<realm<town, versioned<plain<camp*>>>>, saved, "/pointer/held: the pointer is now of");
    hold_to_truth(old, build_of<realm<town, rebuilt<town*>>>, saved, "sees its object alone");
    hold_to_truth(build_of<realm<plain<town>>>, build_of<realm<rebuilt<town>>>, one_town, "sees its object alone");
    hold_to_truth(build_of<plain<plain<town>>>, build_of<plain<rebuilt<town>>>, R"({"held":{"held":{"people":5}}})");
}

TEST_CASE("a migration must keep each id once, or else clear the pointers") {
    using owner = std::unique_ptr<linked::actor>;
    const build& old = build_of<realm<owner, linked::actor*>>;
    const build& now = build_of<edited<owner, linked::actor*>>;
    const std::string saved = R"({"owner":{"$id":"1","$type":"Game.Hero"},"pointer":{"$ref":"1"}})";
    migration = [](ks::value& save) { save.erase("owner"); };
    hold_to_truth(old, now, saved, "drops the \"$id\"");
    migration = [](ks::value& save) { save.erase("owner"), save.erase("pointer"); };
    hold_to_truth(old, now, saved);
    migration = [](ks::value& save) { save["pointer"] = ks::value(save["owner"]); };
    hold_to_truth(build_of<realm<town, town>>, build_of<edited<town, town>>, "{}", "copies this object");
}

TEST_CASE("a tag that .otherwise takes over is lost to the pointers of its class") {
    const auto after_removal = [](const build& game) {
        std::filesystem::remove(snapshot);
        REQUIRE(game.accept(snapshot, {}, ks::accepting::safe_changes));
        // As if the class had had another tag.
        std::string text = *ks::read_file(snapshot);
        text.replace(text.find("\"cat\""), 5, "\"lion\"");
        text.replace(text.find("/cat"), 4, "/lion");
        REQUIRE(ks::replace_file(snapshot, text, ks::keep_backup::never));
        const bool loads =
            !!game.resave(R"({"owner":{"$id":"1","$type":"lion"},"pointer":{"$ref":"1"}})", ks::dialect::native);
        const ks::guard_report report = game.check(snapshot, {});
        std::filesystem::remove(snapshot);
        CHECK_MESSAGE(static_cast<bool>(report) == loads, report.message());
        return loads;
    };
    CHECK(after_removal(build_of<realm<std::unique_ptr<pet>, pet*>>));
    CHECK(!after_removal(build_of<realm<std::unique_ptr<pet>, cat*>>));
}

TEST_CASE("a field cannot become the version, nor a list one that is too short") {
    migration = [](ks::value&) {};
    hold_to_truth(build_of<plain<numbered>>, build_of<plain<marked>>, "{}", "taken for the objects' version");
    const build& old = build_of<realm<std::vector<int>, int>>;
    const std::string saved = R"({"owner":[1,2,3]})";
    hold_to_truth(old, build_of<realm<short_list, int>>, saved, "list of up to 2");
    hold_to_truth(old, build_of<edited<short_list, int>>, saved, "/owner");
    hold_to_truth(build_of<realm<short_list, int>>, old, R"({"owner":[1,2]})");
    migration = [](ks::value& save) {
        if (ks::value::array* const list = save["owner"].as_array(); list->size() > 2) list->resize(2);
    };
    hold_to_truth(old, build_of<edited<short_list, int>>, saved);
}

TEST_CASE("what an earlier release could not record in a snapshot is no change") {
    migration = [](ks::value&) {};
    const auto upgrade = [](const std::string& text, const build& same, const build& next) {
        REQUIRE(ks::replace_file(snapshot, text, ks::keep_backup::never));
        const ks::guard_report report = same.check(snapshot, {});
        CHECK_MESSAGE(report, report.message());
        CHECK(report.warnings.size() == 1);
        CHECK(report.message().find("the changes are safe") != std::string::npos);
        // The old shape stays in the snapshot beside the new one, and must still be known for what it is.
        CHECK(next.accept(snapshot, {}, ks::accepting::safe_changes));
        CHECK(next.check(snapshot, {}).message() == "");
        std::filesystem::remove(snapshot);
    };
    upgrade(R"({"keepsake_snapshot":1,"shapes":[{"version":1,"root":{"type":"struct","fields":{
                "owner":{"type":"list","of":[{"type":"int32"}],"default":[]},
                "pointer":{"type":"int32","default":0}}}}]})",
            build_of<realm<short_list, int>>, build_of<edited<short_list, int>>);
    upgrade(R"({"keepsake_snapshot":2,"shapes":[{"version":1,"root":{"type":"struct","fields":{
                "owner":{"type":"struct","fields":{
                    "held":{"type":"struct","identity":true,"fields":{"people":{"type":"int32","default":0}}}}},
                "pointer":{"type":"pointer","to":["/owner/held"],"default":null}}}}]})",
            build_of<realm<behind_property<town>>>, build_of<edited<behind_property<town>>>);
}

}  // namespace pointer_truth_test
