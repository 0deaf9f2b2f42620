#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/identity/self_pointers.hpp>
#include <keepsake/detail/load/fill.hpp>

// Values on their way into a live object: what a setter is to get, and the copies from which a failed load is undone.

namespace keepsake::detail {

/// A value, and the place in a live object that it is for.
class held_value {
public:
    held_value() = default;
    held_value(const held_value&) = delete;
    held_value& operator=(const held_value&) = delete;
    virtual ~held_value() = default;

    /// False if the place is known to have the value, or if the value has been moved there.
    [[nodiscard]] virtual bool is_due() const { return true; }
    /// With `as_copy` it stays due until it is put again, and a value that cannot be copied is not put at all.
    virtual void put(bool as_copy) = 0;

    /// What the setter returned the last time.
    result<void> said;
    /// The `model_mark` of the type that a copy's raw pointers lead to.
    const void* pointee = &model_mark<void>;
};
using held_values = std::vector<std::unique_ptr<held_value>>;

template <class T>
concept has_own_allocator = !std::allocator_traits<typename T::allocator_type>::is_always_equal::value;

/// An empty member may share its byte with another.
template <class T, class Element = std::remove_all_extents_t<T>>
concept plain_bytes = std::is_trivially_copy_assignable_v<Element> && std::is_trivially_copyable_v<Element> &&
                      !std::is_volatile_v<Element> && !std::is_empty_v<Element>;

// The standard traits call every container copyable and comparable, whatever it holds, and so every class that has one.

/// Whether a type is made of nothing but scalars and standard containers, and so can be copied and compared.
template <class T> constexpr bool is_plain_value() {
    if constexpr (standard_container<T> || is_std_array<T> || template_list<std::optional, std::basic_string>::has<T>) {
        return !has_own_allocator<T> && is_plain_value<typename T::value_type>();
    } else if constexpr (is_instance<T, std::pair>) {
        return is_plain_value<std::remove_const_t<typename T::first_type>>() &&
               is_plain_value<typename T::second_type>();
    } else {
        return std::is_scalar_v<T> && std::is_same_v<T, std::remove_cv_t<T>>;
    }
}

/// Whether an entry stands for no member but a field or a plain one.
inline constexpr auto hides_nothing = []<class Class, class Entry>(std::type_identity<Class>,
                                                                   [[maybe_unused]] const Entry& entry) {
    using M = typename listed_member<Entry>::type;
    bool is_known = !names_accessors<Entry>;
    if constexpr (names_member<Entry>) is_known = !entry.flags.skip || plain_bytes<M> || is_plain_value<M>();
    return is_known && !completed<Class>::value.marks.partial;
};

/// Whether a copy is sure to compile. `Depth` ends the search in a recursive type.
template <class Model, int Depth = 8> constexpr bool can_copy() {
    using T = typename Model::type;
    if constexpr (plain_bytes<T> || is_plain_value<T>() || is_instance<T, std::shared_ptr>) {
        return true;
    } else if constexpr (Depth == 0 || Model::kind == shape::adapted || !std::is_copy_constructible_v<T>) {
        return false;
    } else {
        return []<class... Parts>(type_list<Parts...>) {
            return (can_copy<Parts, Depth - 1>() && ...);
        }(parts_of<Model>()) &&
               all_entries<T>(hides_nothing);
    }
}

template <class Model>
concept compared_property = is_property<Model> && (std::is_scalar_v<typename Model::loaded> ||
                                                   (is_plain_value<typename Model::loaded>() && !linked<Model>));

/// What a setter takes, or what an adapter has loaded.
template <class Model> class held_setting final : public held_value {
    using loaded = typename Model::loaded;

public:
    held_setting(void* to, loaded&& value) : to_(*static_cast<typename Model::type*>(to)), value_(std::move(value)) {}

    /// Leaves its copy in the object and takes the `original`, so that pointers to its elements hold once it is back.
    void trade(loaded& original) {
        std::swap(value_, original);
        is_original_ = true;
    }

    [[nodiscard]] bool is_due() const override {
        if constexpr (compared_property<Model>)
            return !is_spent_ && (is_original_ || !said || Model::save(to_, {}) != value_);
        return !is_spent_;
    }

    void put(bool as_copy) override {
        if constexpr (is_property<Model> && can_copy<typename Model::stored>()) {
            // A value that another property's old one has clamped or refused can then be tried again.
            if (as_copy || std::is_scalar_v<loaded> || (can_refuse && !is_original_)) {
                give(loaded(value_));
                is_spent_ = !as_copy && !compared_property<Model> && said;
                return;
            }
        }
        is_spent_ = !as_copy;
        if (is_spent_) give(std::move(value_));
    }

private:
    static constexpr bool can_refuse =
        !std::is_void_v<decltype(Model::assign(std::declval<typename Model::type&>(), std::declval<loaded>()))>;

    void give(loaded&& value) {
        if constexpr (can_refuse) {
            said = Model::assign(to_, std::move(value));
        } else {
            Model::assign(to_, std::move(value));
        }
    }

    typename Model::type& to_;
    loaded value_;
    bool is_spent_ = false;
    bool is_original_ = false;
};

class copied_bytes final : public held_value {
public:
    copied_bytes(void* place, std::size_t size) : place_(place), bytes_(static_cast<const char*>(place), size) {}
    void put(bool /*as_copy*/) override { std::memcpy(place_, bytes_.data(), bytes_.size()); }

private:
    void* place_;
    std::string bytes_;
};

template <class T> class copied_member final : public held_value {
public:
    explicit copied_member(T& member) : member_(member), copy_(member) {}
    [[nodiscard]] bool is_due() const override { return member_ != copy_; }
    void put(bool /*as_copy*/) override { rebuild(member_, T(copy_)); }

private:
    T& member_;
    T copy_;
};

template <class Model, class Entry>
void copy_member([[maybe_unused]] typename Model::type& record, [[maybe_unused]] const Entry& entry,
                 [[maybe_unused]] held_values& copies) {
    using M = typename listed_member<Entry>::type;
    using pointee = typename decltype(raw_target_of<std::remove_all_extents_t<M>>())::type;
    // A list of numbers in a class with no code of its own may be a whole texture, and is hardly in danger.
    constexpr bool at_risk = features_of<Model>.hooks || features_of<Model>.properties || !std::is_void_v<pointee>;
    if constexpr (plain_bytes<M> || (is_plain_value<M>() && at_risk)) {
        M& member = as_base<owner_of<Entry::pointer>, typename Model::type>(record).*Entry::pointer;
        if (!entry.flags.skip && !features_of<Model>.properties) return;
        if constexpr (plain_bytes<M>) {
            // NOLINTNEXTLINE(bugprone-sizeof-expression): it may well be a pointer.
            copies.push_back(std::make_unique<copied_bytes>(static_cast<void*>(std::addressof(member)), sizeof(M)));
        } else {
            copies.push_back(std::make_unique<copied_member<M>>(member));
        }
        if (entry.flags.skip) copies.back()->pointee = &model_mark<pointee>;
    }
}

template <class T>
concept can_move = std::is_move_assignable_v<std::remove_all_extents_t<T>> ||
                   std::is_move_constructible_v<std::remove_all_extents_t<T>>;

/// Copies the listed members of a record that an `after_load` or a setter may change. A class that skips something
/// unmovable, such as a mutex, is left alone, as other threads may be using its members.
template <class Model> void copy_members([[maybe_unused]] void* address, [[maybe_unused]] held_values& copies) {
    using T = typename Model::type;
    constexpr auto is_unshared = []<class Entry>(auto /*owner*/, const Entry& /*entry*/) {
        return !names_member<Entry> || can_move<typename listed_member<Entry>::type>;
    };
    if constexpr (all_entries<T>(is_unshared)) {
        all_entries<T>([&](auto /*owner*/, const auto& entry) {
            return copy_member<Model>(*static_cast<T*>(address), entry, copies), true;
        });
    }
}

}  // namespace keepsake::detail
