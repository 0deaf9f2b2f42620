#include "subclasses/depot.hpp"

#include <keepsake/pimpl.hpp>

namespace colony {

struct Depot::Impl {
    int crates = 0;
    std::unique_ptr<Job> job;
    int weight = 0;
    int texture = 0;
};

Depot::Depot() : impl_(std::make_unique<Impl>()) {}
Depot::Depot(Depot&& other) noexcept = default;
Depot& Depot::operator=(Depot&& other) noexcept = default;
Depot::~Depot() = default;
std::unique_ptr<Job>& Depot::job() const { return impl_->job; }
int& Depot::crates() const { return impl_->crates; }
int Depot::weight() const { return impl_->weight; }
int& Depot::texture() const { return impl_->texture; }

struct Ledger::Impl {
    int gold = 0;
};

Ledger::Ledger() : impl_(std::make_unique<Impl>()) {}
Ledger::~Ledger() = default;
int& Ledger::gold() const { return impl_->gold; }

}  // namespace colony

template <> struct keepsake::describe<colony::Depot::Impl> {
    using Impl = colony::Depot::Impl;
    static constexpr auto value =
        record(field<&Impl::weight>.skip(), field<&Impl::texture>.skip()).versioned().after_load([](Impl& depot) {
            depot.weight = 10 * depot.crates;
        });
    static constexpr int version = 2;
    static constexpr auto migrations =
        migration_chain(from_version<1>([](keepsake::value& depot) { depot.rename("boxes", "crates"); }));
};
template struct keepsake::pimpl_codec<std::unique_ptr<colony::Depot::Impl>>;

template <> struct keepsake::describe<colony::Ledger> {
    static constexpr auto value = members(field<&colony::Ledger::impl_>.name("inside"));
};
template struct keepsake::json_codec<colony::Ledger>;
