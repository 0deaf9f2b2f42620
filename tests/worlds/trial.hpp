// Runs one load by any of the calls, holds it to its budget and to what is true of every load, and reports a failure
// with its seed and its input.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/binary.hpp>
#include <keepsake/json.hpp>
#include <keepsake/save.hpp>

#include "worlds/budget.hpp"
#include "worlds/layout.hpp"
#include "worlds/oracle.hpp"
#include "worlds/report.hpp"

namespace worlds {

struct format {
    const char* name;
    ks::dialect dialect;
    bool is_binary = false;
};
inline const std::vector<format> formats{{"native", ks::dialect::native},
                                         {"unity", ks::dialect::unity},
                                         {"newtonsoft", ks::dialect::newtonsoft},
                                         {"binary", ks::dialect::native, true}};

struct save {
    std::string bytes;
    bool is_binary = false;
    /// Whether it has forms that only a lenient read takes.
    bool needs_lenient = false;
    /// The world's version, for a header.
    int version = ks::version_of<World>;
};

inline save save_of(const node& root, const format& form) {
    save made{form.is_binary ? binary_encoder(root).bytes : json_of(root), form.is_binary,
              form.dialect == ks::dialect::newtonsoft, 1};
    for (const node& member : root.items) {
        if (member.key == "$version" && member.token == "2") made.version = 2;
    }
    return made;
}

/// Renames the mod's classes in place, so that the game knows them or does not.
inline save with_mod(mod state, save file) {
    const std::string_view from = state == mod::on ? "Off" : "Mod";
    for (std::size_t at = file.bytes.find(from); at != std::string::npos; at = file.bytes.find(from, at)) {
        // Binary data may spell the word by chance.
        const char next = file.bytes[at + from.size()];
        const bool ends_tag = at >= 2 && file.bytes.compare(at - 2, 2, ", ") == 0;
        if (ends_tag || next == '.' || next == '"' || next == ',')
            file.bytes.replace(at, 3, state == mod::on ? "Mod" : "Off");
        ++at;
    }
    return file;
}

struct load_request {
    /// If set, the load goes into a live world, which was loaded from this.
    const save* into = nullptr;
    bool through_store = false;
    bool lenient = false;
    bool salvage = false;
    /// The object whose `after_load` fails.
    std::string refuser{};
    /// What the game then does with the world, before it saves it in the format `save_as`.
    std::function<void(World&)> play{};
    const format* save_as = nullptr;
    budget limit{};
};

struct outcome {
    std::optional<ks::error> error;
    std::vector<ks::warning> warnings;
    survey world;
    game_calls made;
    save saved;

    [[nodiscard]] std::string failure() const { return error ? "the load failed: " + error->message() : ""; }
};

/// Frees the objects that only own each other, which a game must see to itself.
inline void break_cycles() {
    std::vector<std::shared_ptr<void>> owners;
    std::vector<ks::value> kept;
    for (Unit* const unit : Listed<Unit>::alive()) {
        owners.push_back(std::move(unit->ally));
        owners.push_back(unit->charm());
        if (unit->errand.task == 1) owners.push_back(std::move(unit->errand.escort));
        unit->set_charm(nullptr);
    }
    for (Item* const item : Listed<Item>::alive()) {
        if (item->tag().empty()) kept.push_back(std::exchange(static_cast<UnknownItem*>(item)->kept, {}));
        if (item->tag() == bag_tag) owners.push_back(std::move(static_cast<Bag*>(item)->strap));
        if (item->tag() != wand_tag) continue;
        owners.push_back(std::move(static_cast<Wand*>(item)->tip));
        owners.push_back(std::move(static_cast<Wand*>(item)->familiar));
    }
}

inline std::size_t objects_alive() { return Listed<Unit>::alive().size() + Listed<Item>::alive().size(); }

class trial {
public:
    trial(const save& file, const load_request& request)
        : file_(file),
          request_(request),
          refusal_{request.refuser},
          options_{.lenient = request.lenient || file.needs_lenient,
                   .salvage = request.salvage,
                   .context = {refusal_, mod_items()}} {
        tell(summary(), file.bytes);
        const std::size_t alive_before = objects_alive();
        if (request.through_store) fill_store();
        request.into != nullptr ? load_live() : load_new(alive_before);
        break_cycles();
        expect(objects_alive() == alive_before, "objects outlive their world");
    }

    outcome result;

private:
    [[nodiscard]] std::string summary() const {
        return std::string(request_.into != nullptr ? "load_into" : "load") +
               (request_.through_store ? " through a store" : "") + (options_.lenient ? ", lenient" : "") +
               (options_.salvage ? ", salvage" : "") +
               (request_.refuser.empty() ? "" : ", refused by " + request_.refuser);
    }

    /// A store reads leniently if its files are plain.
    void fill_store() {
        const ks::store_options options{.plain = options_.lenient && !file_.is_binary,
                                        .dialect = ks::dialect::native,
                                        .context = options_.context,
                                        .threads = false,
                                        .body = file_.is_binary ? ks::body_format::binary : ks::body_format::json};
        store_.emplace(std::make_shared<ks::memory_storage>(), options);
        const auto saved =
            store_->save_text(1, file_.bytes, {.number = file_.version, .is_in_body = true}, {.check_text = false});
        expect_none(saved ? "" : "the store does not take the save: " + saved.error().message());
    }

    /// Called as soon as the load returns.
    template <class Result> void record(const Result& loaded, const meter& since) {
        const cost spent = since.read();
        result.made = calls;
        if (!loaded) result.error = loaded.error();
        result.warnings = loaded.warnings();
        expect_none(request_.limit.excess(spent, file_.bytes));
    }

    void load_new(std::size_t alive_before) {
        const auto finish = [&](auto&& loaded, const meter& since) {
            record(loaded, since);
            if (loaded) result.world = survey(*loaded);
            // What a mod's object keeps is not seen by the walk.
            const std::size_t reached = result.world.units + result.world.items;
            expect(result.world.has_unknown || objects_alive() - alive_before == reached, "the load leaks objects");
            if (loaded) use(*loaded);
        };
        const meter since;
        if (store_) return finish(store_->load<World>(1, {.salvage = options_.salvage}), since);
        if (file_.is_binary) return finish(ks::from_binary<World>(file_.bytes, options_), since);
        finish(ks::from_json<World>(file_.bytes, options_), since);
    }

    static ks::result<void> read_into(World& live, const save& file, const ks::read_options& options) {
        return file.is_binary ? ks::from_binary_into(live, file.bytes, options)
                              : ks::from_json_into(live, file.bytes, options);
    }

    void load_live() {
        World live;
        tell("the live world is from", request_.into->bytes);
        expect(static_cast<bool>(read_into(live, *request_.into, {.lenient = true, .context = {mod_items()}})),
               "the live world does not load");
        const survey before(live);
        const std::size_t alive_before = objects_alive();
        // This shows what the mod's objects keep, which the walk does not.
        const auto text_before = ks::to_json(live, {.context = {mod_items()}});

        const meter since;
        store_ ? record(store_->load_into(1, live, {.salvage = options_.salvage}), since)
               : record(read_into(live, file_, options_), since);
        result.world = survey(live);
        if (!result.error) return use(live);

        const std::string change = result.world.fault + difference(result.world.found, before.found);
        expect_none(change.empty() ? change : "a failed load has changed the live world\n" + change);
        if (!change.empty()) return;
        expect(result.world.addresses == before.addresses, "a failed load has moved the live objects");
        expect(ks::to_json(live, {.context = {mod_items()}}).value_or("") == text_before.value_or(""),
               "a failed load has changed what is saved");
        expect(objects_alive() == alive_before, "a failed load leaks objects");
    }

    void use(World& world) {
        expect_none(result.world.fault);
        if (!result.world.fault.empty() || request_.save_as == nullptr) return;
        if (request_.play) request_.play(world);
        const format& form = *request_.save_as;
        tell(std::string("save as ") + form.name);
        const ks::write_options how{.dialect = form.dialect, .context = {mod_items()}};
        const auto saved = form.is_binary ? ks::to_binary(world, how) : ks::to_json(world, how);
        expect_none(saved ? "" : "the world cannot be saved: " + saved.error().message());
        // A mod's object is written back in the forms that it came in.
        result.saved = {saved.value_or(""), form.is_binary, options_.lenient && result.world.has_unknown};
    }

    const save& file_;
    const load_request& request_;
    Refusal refusal_;
    ks::read_options options_;
    std::optional<ks::save_store> store_;
};

inline outcome load(const save& file, const load_request& request = {}) { return trial(file, request).result; }

/// The load must succeed, with exactly these facts.
inline void expect_world(const outcome& loaded, const facts& right) {
    expect_none(loaded.error ? loaded.failure() : difference(loaded.world.found, right));
}

/// The load must succeed, with no fact but these.
inline void expect_part_of(const outcome& loaded, const facts& all) {
    expect_none(loaded.error ? loaded.failure() : listing("wrong", beyond(loaded.world.found, all)));
}

inline void expect_error(const outcome& loaded, ks::errc code) {
    if (!loaded.error || loaded.error->code != code)
        expect_none(loaded.error ? "the wrong error: " + loaded.error->message() : "the load did not fail");
}

/// A small world that shares no name with any other, to load into.
inline save other_world(dice& random, mod state) {
    const plan objects = planner(random, era::current, "live_").grow(12);
    return with_mod(state, save_of(layout(objects, ks::dialect::native).root, formats[0]));
}

}  // namespace worlds
