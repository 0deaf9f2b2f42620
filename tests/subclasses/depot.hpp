// Two pimpl classes, whose insides only depot.cpp sees.
#pragma once

#include <memory>
#include <string>

#include "subclasses/jobs.hpp"

namespace colony {

/// A member of other types, which any file may save.
class Depot {
public:
    Depot();
    Depot(Depot&& other) noexcept;
    Depot& operator=(Depot&& other) noexcept;
    ~Depot();

    [[nodiscard]] std::unique_ptr<Job>& job() const;
    [[nodiscard]] int& crates() const;
    /// These two are not saved. `after_load` sets the first.
    [[nodiscard]] int weight() const;
    [[nodiscard]] int& texture() const;

    std::string name;

private:
    template <class> friend struct keepsake::describe;
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// A root, with no description here at all.
class Ledger {
public:
    Ledger();
    ~Ledger();
    [[nodiscard]] int& gold() const;

private:
    template <class> friend struct keepsake::describe;
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace colony

template <> struct keepsake::describe<colony::Depot> {
    static constexpr auto value =
        members(field<&colony::Depot::name>, field<&colony::Depot::impl_>.name("inside").via(pimpl));
};
extern template struct keepsake::pimpl_codec<std::unique_ptr<colony::Depot::Impl>>;

extern template struct keepsake::json_codec<colony::Ledger>;
