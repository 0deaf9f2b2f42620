// Random calls by different builds on one folder, with accidents in between. No call may lose what it must keep.
#include <map>
#include <optional>
#include <set>

#include <storage/helpers.hpp>

namespace conservation_test {

using namespace saves;

/// One file cannot be read for a while.
struct flaky_storage : ks::memory_storage {
    std::string unreadable;

    ks::result<ks::file_part> read(std::string_view name, std::uint64_t offset, std::size_t size) override {
        auto part = memory_storage::read(name, offset, size);
        if (part && name == unreadable) return ks::error{.code = errc::io, .detail = "in use"};
        return part;
    }
};

struct build {
    ks::store_options options;
    ks::data_version version;
    /// Its migrations fail on a body that holds this.
    std::string chokes_on = "never";
};

using folder = std::map<std::string, std::string>;

constexpr std::string_view unread_list = "keepsake.unread";

class simulation {
public:
    simulation(unsigned seed, bool plain) : random_(seed), plain_(plain) {
        if (plain) {
            builds_ = {{{}, {1, "v"}},
                       {{}, {2, "v"}, "3}"},
                       {{}, {2, "w"}},
                       {{}, {3, "w"}},
                       {{.limits = {.max_size = 60}}, {1, "v"}}};
        } else {
            builds_ = {{{}, {1}},
                       {{}, {2}, "3}"},
                       {{.codecs = {cipher('a')}}, {2}},
                       {{.codecs = {cipher('b')}}, {2}},
                       {{.limits = {.max_size = 60}}, {1}}};
        }
        for (build& one : builds_) {
            one.options.plain = plain;
            one.options.pattern = "{}.sav";
            one.options.threads = false;
            one.options.retry_time = {};
        }
        start();
    }

    void step() {
        if (pick(6) == 0) start();
        if (pick(4) == 0) have_accident();
        const folder before = contents();
        if (pick(8) == 0 && !before.empty()) files_->unreadable = any_of(before).first;
        const std::string removed = call();
        files_->unreadable.clear();
        check(before, removed);
        if (pick(10) == 0) synced_ = contents();
    }

private:
    std::size_t pick(std::size_t count) { return random_() % count; }

    const folder::value_type& any_of(const folder& files) {
        return *std::next(files.begin(), static_cast<std::ptrdiff_t>(pick(files.size())));
    }

    folder contents() {
        folder all;
        for (const std::string& name : files_in(*files_)) all[name] = get(*files_, name);
        return all;
    }

    /// Half of the runs end in a crash, so that nothing which the old store does from now on reaches the folder.
    void start() {
        if (pick(2) == 0) {
            const folder left = contents();
            files_ = std::make_shared<flaky_storage>();
            for (const auto& [name, bytes] : left) put(*files_, name, bytes);
        }
        game_ = &builds_[pick(builds_.size())];
        store_.emplace(files_, game_->options);
        failed_.clear();
    }

    void have_accident() {
        const folder now = contents();
        if (now.empty()) return;
        auto [name, bytes] = std::pair<std::string, std::string>(any_of(now));
        if (name == unread_list) return;
        const std::size_t kind = pick(4);
        if (kind == 0) bytes.resize(bytes.size() / 2);
        if (kind == 1 && !bytes.empty()) bytes[pick(bytes.size())] ^= 1;
        if (kind == 2 && synced_.contains(name)) bytes = synced_[name];
        put(*files_, name, bytes);
        if (kind == 3) REQUIRE(files_->remove(name));
        // An autosave that vanishes with its backup, or goes back along with it, leaves no trace.
        if (name.starts_with("autosave") && ++accidents_ > 1) newest_.clear();
        if (name.starts_with("autosave") && kind != 0 && !now.contains("autosave-3.sav.bak")) newest_.clear();
        if (name.starts_with("autosave") && plain_ && kind == 1 && !name.ends_with("order")) newest_.clear();
    }

    ks::slot_id any_slot() { return pick(3) == 0 ? ks::slot_id(ks::autosave) : ks::slot_id(pick(3)); }

    /// Gives the file of the slot that the game asked to drop, if any.
    std::string call() {
        const ks::slot_id slot = any_slot();
        const std::size_t kind = pick(14);
        is_saving_ = kind < 7;
        if (is_saving_) {
            save(slot, kind == 0);
        } else if (kind < 9) {
            load(slot);
        } else if (kind < 11) {
            static_cast<void>(store_->restore_backup(slot));
            if (slot.is_autosave()) newest_.clear();
        } else if (kind == 11) {
            static_cast<void>(store_->copy(slot, pick(3), {.overwrite = pick(4) != 0}));
        } else if (kind == 12) {
            static_cast<void>(store_->rename(slot, pick(3), {.overwrite = pick(4) != 0}));
            if (slot.is_autosave()) newest_.clear();
        } else if (!slot.is_autosave() && pick(3) == 0) {
            static_cast<void>(store_->remove(slot));
            return slot.name() + ".sav";
        }
        return "none";
    }

    void save(const ks::slot_id& slot, bool in_background) {
        const std::string mark = R"("n":)" + std::to_string(++saves_) + "}";
        const std::string json = "{\"" + game_->version.key + "\":1," + std::string(pick(3) * 30, ' ') + mark;
        const ks::save_options how{.time = ks::save_time(std::chrono::hours(saves_)), .force = pick(3) == 0};
        if (in_background) store_->save_text_in_background(slot, json, game_->version, how);
        const ks::result<void> saved =
            in_background ? store_->flush().at(0).status : store_->save_text(slot, json, game_->version, how);
        if (!saved || !slot.is_autosave()) return;
        newest_ = mark;
        accidents_ = 0;
    }

    void load(const ks::slot_id& slot) {
        std::string body;
        const auto read = [&](const ks::save_file& file) -> ks::result<void> {
            body = file.body;
            if (body.ends_with(game_->chokes_on)) return ks::error{.code = errc::migration_failed};
            return {};
        };
        const auto loaded = store_->load_with(slot, read, game_->version);
        if (fails(loaded, errc::migration_failed)) failed_.insert(body);
        if (!fails(loaded, errc::migration_failed) && !fails(loaded, errc::io)) return;
        files_->unreadable.clear();
        if (const std::string bytes = get(*files_, loaded.info().file); is_whole(bytes)) wanted_.insert(bytes);
    }

    [[nodiscard]] bool is_usable(const std::string& bytes) const {
        const auto file = ks::decode_save(
            bytes, {.codecs = game_->options.codecs, .version = game_->version, .limits = game_->options.limits});
        return file && !failed_.contains(file->body);
    }

    static bool is_whole(const std::string& bytes) {
        const auto file = ks::decode_save(bytes);
        return file || fails(file, errc::missing_codec);
    }

    void check(const folder& before, const std::string& removed) {
        std::set<std::string> left;
        std::set<std::string> owners;
        for (const auto& [name, bytes] : contents()) {
            left.insert(bytes);
            if (is_usable(bytes)) owners.insert(name.substr(0, name.find('.')));
        }
        for (const auto& [name, bytes] : before) {
            if (left.contains(bytes) || name.starts_with(removed) || name.ends_with(".order")) continue;
            if (name == unread_list) continue;
            CAPTURE(name);
            CAPTURE(bytes);
            // In whichever run the game asked for it.
            REQUIRE_FALSE(wanted_.contains(bytes));
            // A third spare pushes one out. Only a save is sure to know whether this build can use it.
            if (name.find(".spare") != std::string::npos && (!is_saving_ || is_usable(bytes) || !is_whole(bytes)))
                continue;
            // Only a backup is ever dropped.
            REQUIRE(name.ends_with(".bak"));
            if (!is_whole(bytes)) continue;
            REQUIRE(is_usable(bytes));
            const std::string slot = name.substr(0, name.find('.'));
            const auto save = before.find(slot + ".sav");
            const bool moved_on = save != before.end() && is_usable(save->second) && left.contains(save->second);
            REQUIRE((owners.contains(slot) || moved_on));
        }
        std::erase_if(wanted_, [&](const std::string& bytes) { return !left.contains(bytes) || removed != "none"; });
        REQUIRE(std::ranges::none_of(files_in(*files_),
                                     [](const std::string& name) { return name.ends_with(".spare.2"); }));
        const auto loaded = store_->load_text(ks::autosave, game_->version);
        if (loaded && loaded.warnings().empty()) REQUIRE(loaded->body.ends_with(newest_));
        // That load has told the store its version, and a new one must do without.
        if (pick(8) == 0) start();
    }

    std::mt19937 random_;
    bool plain_;
    std::vector<build> builds_;
    const build* game_ = nullptr;
    std::shared_ptr<flaky_storage> files_ = std::make_shared<flaky_storage>();
    std::optional<ks::text_store> store_;
    std::set<std::string> failed_;
    /// The files that a load has failed to take in, or to read.
    std::set<std::string> wanted_;
    folder synced_;
    std::string newest_;
    bool is_saving_ = false;
    int saves_ = 0;
    int accidents_ = 0;
};

TEST_CASE("no sequence of calls loses a save that this build cannot use, or a slot's last good copy") {
    for (unsigned seed = 0; seed < 18; ++seed) {
        simulation run(seed, seed % 3 == 0);
        for (int step = 0; step < 80; ++step) {
            INFO("seed ", seed, ", step ", step);
            run.step();
        }
    }
}

}  // namespace conservation_test
