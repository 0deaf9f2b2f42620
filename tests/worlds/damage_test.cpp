// Random worlds whose saves are spoiled, scrambled or cut.
#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <keepsake/binary/rescue.hpp>
#include <keepsake/json/rescue.hpp>

#include "worlds/mutations.hpp"
#include "worlds/sample.hpp"

namespace damage_test {

using namespace worlds;

/// The facts that `loaded` lacks though the damage does not touch them.
facts needless_losses(const outcome& loaded, const facts& all, const damage& done) {
    facts lost = beyond(all, loaded.world.found);
    for (auto& [member, values] : lost) {
        if (member == done.member || done.objects.contains(member.substr(0, member.find('.')))) values.clear();
        std::erase_if(values, [&](const std::string& value) { return done.objects.contains(value); });
    }
    return lost;
}

TEST_CASE("one bad value fails a load, and salvage loses only what depends on it") {
    for_each_seed(64, [](dice& random, std::size_t seed) {
        sample world(random, seed);
        const std::array spoilers{give_wrong_type, break_reference, fail_step};
        damage done = random.among(spoilers)(world.tree, world.objects, random);
        tell("the damage is in " + done.member);
        const save file = world.file();
        const facts all = facts_of(world.objects, world.state);
        const bool lenient = random.one_in(3);

        // With the mod off, the damage may be in what is only kept, or take away an object that stood there.
        if (world.state == mod::off) done.errors.insert(ks::errc::broken_reference);
        const outcome strict = load(file, {.into = random.one_in(2) ? &world.live : nullptr, .lenient = lenient});
        expect(strict.error || world.state == mod::off, "the load did not fail");
        if (strict.error) expect_none(done.errors.contains(strict.error->code) ? "" : strict.failure());

        const outcome salvaged = load(file, {.through_store = random.one_in(4), .lenient = lenient, .salvage = true});
        expect_part_of(salvaged, all);
        expect_none(listing("lost", needless_losses(salvaged, all, done)));
        expect(!strict.error || !salvaged.warnings.empty(), "salvage gave no warning");

        expect_none(load(file, {.into = &world.live, .lenient = lenient, .salvage = true}).failure());
    });
}

/// The code and the path of the error and of each warning.
std::string findings_of(const outcome& loaded) {
    std::vector<ks::diagnostic> all = loaded.warnings;
    if (loaded.error) all.push_back(*loaded.error);
    std::string text;
    for (const ks::diagnostic& one : all) text += " " + std::to_string(static_cast<int>(one.code)) + " at " + one.path;
    return text;
}

TEST_CASE("whatever a save holds, every call agrees on it, and a world that has loaded can be saved") {
    for_each_seed(96, [](dice& random, std::size_t seed) {
        sample world(random, seed);
        for (int n = random.from_one_to(3); n > 0; --n) scramble(world.tree, random);
        const save file = world.file();
        load_request request{.lenient = random.one_in(2), .salvage = random.one_in(2), .save_as = &world.next_form};
        const outcome loaded = load(file, request);
        if (!loaded.error) expect_world(load(loaded.saved), loaded.world.found);

        request.save_as = nullptr;
        if (file.is_binary) {
            const outcome as_json = load(with_mod(world.state, save_of(world.tree, formats[0])), request);
            expect_none(difference(loaded.world.found, as_json.world.found));
            if (findings_of(loaded) != findings_of(as_json))
                expect_none("binary finds" + findings_of(loaded) + "\nJSON finds" + findings_of(as_json));
        }

        request.into = &world.live;
        const outcome live = load(file, request);
        if (live.error.has_value() != loaded.error.has_value())
            expect_none("only one call fails: " + loaded.failure() + live.failure());
    });
}

/// The save as it was planned, or as the library writes that world.
save either_save(const sample& world, dice& random) {
    if (random.one_in(2)) return world.file();
    const outcome loaded = load(world.file(), {.save_as = &world.form});
    expect_none(loaded.failure());
    return loaded.saved;
}

TEST_CASE("a save that is cut short does not load, and what is rescued of it loads as a part of its world") {
    for_each_seed(32, [](dice& random, std::size_t seed) {
        const sample world(random, seed);
        const save whole = either_save(world, random);
        for (int round = 0; round < 4 && !has_failed; ++round) {
            save cut = whole;
            cut.bytes.resize(random.below(whole.bytes.size()));
            const outcome loaded = load(cut, {.into = round == 0 ? &world.live : nullptr, .salvage = round % 2 == 1});
            expect(loaded.error.has_value(), "the load did not fail");

            const std::array lost{ks::byte_range{cut.bytes.size(), whole.bytes.size()}};
            const auto rescued = cut.is_binary ? ks::rescue_binary(cut.bytes, lost, {.cut_short = true})
                                               : ks::rescue_json(cut.bytes, {.cut_short = true});
            tell("rescue that");
            if (rescued)
                expect_part_of(load({*rescued, false, whole.needs_lenient}), facts_of(world.objects, world.state));
        }
    });
}

TEST_CASE("what is rescued from around a block of zeros loads as a part of its world") {
    for_each_seed(32, [](dice& random, std::size_t seed) {
        const sample world(random, seed);
        const save whole = either_save(world, random);
        for (int round = 0; round < 4 && !has_failed; ++round) {
            const std::size_t begin = random.below(whole.bytes.size());
            const std::size_t size = std::min(4 + random.below(round % 2 == 0 ? 12 : 200), whole.bytes.size() - begin);
            const std::string bytes = std::string(whole.bytes).replace(begin, size, size, '\0');
            tell("rescue", bytes);
            const std::array lost{ks::byte_range{begin, begin + size}};
            const auto rescued = whole.is_binary ? ks::rescue_binary(bytes, lost) : ks::rescue_json(bytes);
            if (rescued)
                expect_part_of(load({*rescued, false, whole.needs_lenient}), facts_of(world.objects, world.state));
        }
    });
}

}  // namespace damage_test
