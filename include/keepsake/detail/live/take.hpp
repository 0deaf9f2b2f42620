#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <utility>

#include <keepsake/detail/live/assign_table.hpp>
#include <keepsake/detail/live/held_value.hpp>
#include <keepsake/detail/live/relocation.hpp>

// Takes what cannot be moved whole out of an object, as a `held_value`.

namespace keepsake::detail {

template <class Outcome> auto* value_in(Outcome& outcome) {
    if constexpr (is_result<std::remove_const_t<Outcome>>) {
        return outcome ? std::addressof(*outcome) : nullptr;
    } else {
        return std::addressof(outcome);
    }
}

template <class Model>
concept shown_by_reference =
    is_property<Model> && !plain_bytes<typename Model::loaded> &&
    std::same_as<typename Model::loaded, typename Model::saved::type> &&
    std::is_reference_v<decltype(Model::save(std::declval<const typename Model::type&>(), {}))>;

/// What cannot be copied is moved out of its object. A getter may also show what many objects share, which is only
/// ever copied.
template <class Model>
std::unique_ptr<held_value> take_shown(void* to, void* from, given_fields* /*given*/, const read_options& options,
                                       [[maybe_unused]] bool is_replaced) {
    using T = typename Model::type;
    using loaded = typename Model::loaded;
    auto& shown = const_cast<loaded&>(Model::save(*static_cast<const T*>(from), options.context));
    if constexpr (can_copy<typename Model::stored>()) {
        auto held = std::make_unique<held_setting<Model>>(to, loaded(std::as_const(shown)));
        if constexpr (std::is_swappable_v<loaded> && !has_own_allocator<loaded>) {
            if (is_replaced && offset_in(from, std::addressof(shown)) < sizeof(T)) held->trade(shown);
        }
        return held;
    } else {
        return std::make_unique<held_setting<Model>>(to, std::move(shown));
    }
}

/// An adapter may load another type than it saves, such as the number of an atomic, and that is what is assigned.
template <class Model>
std::unique_ptr<held_value> take_adapted(void* to, void* from, [[maybe_unused]] given_fields* given,
                                         const read_options& options, bool /*is_replaced*/) {
    using T = typename Model::type;
    using stored = typename Model::stored::type;
    auto saved = Model::save(*static_cast<const T*>(from), options.context);
    if (value_in(saved) == nullptr) return nullptr;
    stored fresh(std::move(*value_in(saved)));
    if constexpr (Model::member_for_member) {
        stored merged = Model::start_from(*static_cast<const T*>(to), options.context);
        const assign_table& type = table_holder<typename Model::stored, assign_operations>::table;
        if (!assign_given(type, &merged, &fresh, given, options, nullptr)) return nullptr;
        fresh = std::move(merged);
    }
    auto loaded = Model::load(fresh, options.context);
    if (value_in(loaded) == nullptr) return nullptr;
    return std::make_unique<held_setting<Model>>(to, std::move(*value_in(loaded)));
}

/// As `copy_members`, for each record in the bytes of `whole`.
template <class Model>
void copy_members_in([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] held_values& copies) {
    if constexpr (Model::kind == shape::record && described_record<typename Model::type>)
        copy_members<Model>(std::addressof(whole), copies);
    if constexpr (Model::kind != shape::adapted && has_parts_inside<Model>)
        each_held<Model>(whole, [&]<class Part>(Part, auto& part) { copy_members_in<Part>(part, copies); });
}

/// The fields of an optional or a variant that cannot be moved, such as one of a struct with a mutex.
template <class Model> class held_fields final : public held_value {
public:
    held_fields(void* to, const read_options& options) : to_(to), options_(options) {}

    ~held_fields() override { delete_owned<Model>(value_, options_.context); }

    static std::unique_ptr<held_value> take(void* to, void* from, given_fields* /*given*/, const read_options& with,
                                            bool is_replaced) {
        auto held = std::make_unique<held_fields>(to, with);
        if (is_replaced) copy_members_in<Model>(*static_cast<typename Model::type*>(from), held->unsaved_);
        return held->move(std::addressof(held->value_), from) ? std::move(held) : nullptr;
    }

    [[nodiscard]] bool is_due() const override { return !is_spent_; }

    void put(bool as_copy) override {
        is_spent_ = !as_copy;
        if (!is_spent_) return;
        if (!move(to_, std::addressof(value_))) return void(said = make_diagnostic(errc::invalid_value, refusal));
        for (const std::unique_ptr<held_value>& member : unsaved_) member->put(true);
    }

private:
    bool move(void* to, void* from) const {
        return assign_fields(table_holder<Model, assign_operations>::table, to, from, options_);
    }

    void* to_;
    const read_options& options_;
    typename Model::type value_ = blank<typename Model::type>(options_.context);
    /// An undo makes the object anew in its old place, and gives it these members back.
    held_values unsaved_;
    bool is_spent_ = false;
};

}  // namespace keepsake::detail
