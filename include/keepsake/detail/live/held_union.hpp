#pragma once

#include <memory>

#include <keepsake/detail/live/held_value.hpp>
#include <keepsake/detail/reflect/union_models.hpp>

namespace keepsake::detail {

/// The content of a union, on its way into a live object or back into it. A backup restores the selector too. Any other
/// is left out if the selector there names another arm: the union has then come along with that selector.
template <class Model> class held_union final : public held_value {
    using owner = typename Model::type;
    using field = typename Model::field;

public:
    /// Leaves `from` with a blank arm.
    held_union(owner& to, owner& from, const context& with)
        : to_(to),
          is_backup_(std::addressof(to) == std::addressof(from)),
          selector_(field::selector_in(from)),
          with_(with),
          content_(field::blank_of(field::arm_in(from), with)) {
        union_value<field> taken = field::take(from);
        field::replace(from, content_);
        rebuild(content_, std::move(taken));
    }

    ~held_union() override {
        if (content_.index() != no_index && !is_placed_) delete_owned<typename Model::stored::element>(content_, with_);
    }

    [[nodiscard]] bool is_due() const override { return !is_spent_; }

    void put(bool as_copy) override {
        is_spent_ = !as_copy;
        if (is_spent_ && is_backup_) Model::select(to_, selector_, with_);
        is_placed_ = is_spent_ && content_.index() == field::arm_in(to_);
        if (!is_placed_) return;
        delete_owned<Model>(to_, with_);
        field::replace(to_, content_);
    }

private:
    owner& to_;
    bool is_backup_;
    member_type_of<field::selector> selector_;
    const context& with_;
    union_value<field> content_;
    bool is_spent_ = false;
    bool is_placed_ = false;
};

}  // namespace keepsake::detail
