// Classes that own by raw pointers, as older games have them. They have no move constructors.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <keepsake/json.hpp>

namespace owners {

/// How many workers there are.
inline int alive = 0;
/// Whether the destructors delete what their objects own, or leave that to `disband`.
inline bool destructors_delete = false;
inline bool refuses_load = false;

struct Worker {
    Worker() { ++alive; }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    virtual ~Worker() {
        if (destructors_delete) disband();
        --alive;
    }
    void disband();

    [[nodiscard]] virtual std::string_view tag() const { return "worker"; }

    int pay = 0;
    Worker* partner = nullptr;
    Worker* helper = nullptr;
};

struct Miner final : Worker {
    [[nodiscard]] std::string_view tag() const override { return "miner"; }
    int ore = 0;
};

inline void dismiss(Worker*& worker) {
    if (worker != nullptr) worker->disband();
    delete std::exchange(worker, nullptr);
}

inline void Worker::disband() { dismiss(helper); }

/// It is held by value, and its constructor makes what it owns.
struct Hut {
    ~Hut() {
        if (destructors_delete) dismiss(keeper);
    }
    Hut() = default;
    Hut(const Hut&) = default;
    Hut& operator=(const Hut&) = default;

    Worker* keeper = new Worker;
};

struct Depot {
    ~Depot() {
        if (destructors_delete) dismiss(guard);
    }
    Worker* guard = nullptr;
};

enum Shift { Day, Night };

struct Crew {
    Crew() = default;
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew() {
        if (destructors_delete) disband();
    }

    void disband() {
        dismiss(boss);
        for (Worker*& one : workers) dismiss(one);
        for (auto& [name, one] : by_name) dismiss(one);
        for (Worker* one : std::exchange(idle, {})) dismiss(one);
        for (Worker*& one : watch) dismiss(one);
        for (Hut& hut : huts) dismiss(hut.keeper);
        for (auto& [number, hut] : outposts) dismiss(hut.keeper);
        for (Hut& hut : gates) dismiss(hut.keeper);
        if (spare) dismiss(spare->keeper);
        if (Hut* const hut = std::get_if<Hut>(&plot)) dismiss(hut->keeper);
        if (depot) dismiss(depot->guard);
    }

    [[nodiscard]] keepsake::result<void> inspect() const {
        if (refuses_load) return keepsake::error{.detail = "refused"};
        return {};
    }

    Worker* boss = nullptr;
    std::vector<Worker*> workers;
    std::map<std::string, Worker*> by_name;
    std::set<Worker*> idle;
    Worker* watch[2] = {};
    std::vector<Hut> huts;
    std::map<int, Hut> outposts;
    std::array<Hut, 1> gates;
    std::optional<Hut> spare;
    std::variant<int, Hut> plot;
    std::shared_ptr<Depot> depot;
    std::shared_ptr<Depot> same_depot;
    Worker* favourite = nullptr;
};

}  // namespace owners

template <> struct keepsake::describe<owners::Worker> {
    using T = owners::Worker;
    static constexpr auto value = members(field<&T::pay>, field<&T::partner>, field<&T::helper>.owning()).identity();
    static constexpr auto subclasses =
        tagged(tag<T>("worker"), tag<owners::Miner>("miner")).key("$type").told_by(&T::tag);
};
template <> struct keepsake::describe<owners::Miner> {
    static constexpr auto value = members(base<owners::Worker>, field<&owners::Miner::ore>);
};
template <> struct keepsake::describe<owners::Hut> {
    static constexpr auto value = members(field<&owners::Hut::keeper>.owning());
};
template <> struct keepsake::describe<std::variant<int, owners::Hut>> {
    static constexpr auto value = tagged(tag<owners::Hut>("hut"));
};
template <> struct keepsake::describe<owners::Depot> {
    static constexpr auto value = record(field<&owners::Depot::guard>.owning()).identity();
};
template <> struct keepsake::describe<owners::Crew> {
    using T = owners::Crew;
    static constexpr auto value = members(field<&T::boss>.owning(), field<&T::workers>.owning().drop_unknown(),
                                          field<&T::by_name>.owning().via(entry_list<>), field<&T::idle>.owning(),
                                          field<&T::watch>.via(indexed_by<owners::Shift>).owning(), field<&T::huts>,
                                          field<&T::outposts>, field<&T::gates>, field<&T::spare>, field<&T::plot>,
                                          field<&T::depot>, field<&T::same_depot>, field<&T::favourite>)
                                      .after_load(&T::inspect);
};

namespace owners {

/// Fills a crew as a seed says.
inline void hire(Crew& crew, unsigned seed) {
    const auto below = [&](unsigned bound) {
        return static_cast<int>(((seed = seed * 1664525U + 1013904223U) >> 16U) % bound);
    };
    std::vector<Worker*> all;
    const auto one = [&] {
        Worker* const made = below(2) == 0 ? new Worker : new Miner;
        made->pay = static_cast<int>(all.size()) + 100;
        all.push_back(made);
        if (below(3) == 0) made->helper = all.emplace_back(new Miner);
        return made;
    };
    if (below(4) != 0) crew.boss = one();
    for (int n = below(4); n != 0; --n) crew.workers.push_back(below(5) != 0 ? one() : nullptr);
    for (int n = below(3); n != 0; --n) crew.by_name[std::to_string(n)] = one();
    for (int n = below(3); n != 0; --n) crew.idle.insert(one());
    crew.watch[below(2)] = one();
    crew.huts = std::vector<Hut>(static_cast<std::size_t>(below(3)));
    for (int n = below(3); n != 0; --n) all.push_back(crew.outposts[n].keeper);
    if (below(2) == 0) crew.spare.emplace().keeper->pay = 7;
    if (below(2) == 0) crew.plot.emplace<Hut>().keeper->pay = 8;
    if (below(2) == 0) (crew.depot = crew.same_depot = std::make_shared<Depot>())->guard = one();
    const auto any = [&] { return all[static_cast<std::size_t>(below(static_cast<unsigned>(all.size())))]; };
    for (Worker* const worker : all) worker->partner = below(2) == 0 ? any() : nullptr;
    crew.favourite = any();
}

/// A crew that the game ends as it should, whatever the destructors do.
struct kept_crew {
    kept_crew() = default;
    explicit kept_crew(unsigned seed) { hire(crew, seed); }
    ~kept_crew() {
        if (!destructors_delete) crew.disband();
    }
    Crew crew;
};

/// Runs `test` with destructors of both kinds.
template <class Test> void with_either_destructor(Test test) {
    for (const bool deletes : {false, true}) {
        destructors_delete = deletes;
        test();
    }
}

}  // namespace owners
