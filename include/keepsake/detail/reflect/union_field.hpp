#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <keepsake/detail/reflect/listed_members.hpp>
#include <keepsake/detail/reflect/model.hpp>

// One union that is `.selected_by` another member: its arms, and how a value gets into one and out of it.
//
// An object's destructor and its assignments go by the selector. So whatever is done here leaves the union holding the
// arm that the selector names.

namespace keepsake::detail {

/// Holds an arm apart from its union, even one that is a C array.
template <class T> struct arm_box {
    T arm;
};

template <class T> arm_box<T> blank_arm([[maybe_unused]] const context& with) {
    if constexpr (std::is_array_v<T>) {
        return {};
    } else {
        return {blank<T>(with)};
    }
}

/// Starts the life of an arm.
template <class T> void start_arm(T& place, T& from) {
    if constexpr (std::is_array_v<T>) {
        for (std::size_t i = 0; i != std::extent_v<T>; ++i) detail::start_arm(place[i], from[i]);
    } else {
        std::construct_at(std::addressof(place), std::move(from));
    }
}

/// Pointers to two members of one union compare equal, but they are different template arguments.
template <auto Member> struct arm_name {};
template <auto A, auto B> inline constexpr bool is_same_arm = std::is_same_v<arm_name<A>, arm_name<B>>;

template <class Via, std::size_t Position> struct arm_via {
    static constexpr const auto& get() { return std::get<Position>(Via::get().arms).adapter; }
};

template <class Field> class union_value;

/// `Via::get()` is the selection. The arms are numbered by their first `when`.
template <class Via, class Selection = std::remove_cvref_t<decltype(Via::get())>> class union_field;

template <class Via, auto Union, auto Selector, class... Whens>
class union_field<Via, selection<Union, Selector, Whens...>> {
    using selector_type = member_type_of<Selector>;
    template <std::size_t Position> using when_at = std::tuple_element_t<Position, std::tuple<Whens...>>;

    /// A member that is stored in two ways, such as owned and borrowed, is two arms.
    template <class When>
    static constexpr std::size_t first_like = first_match(
        std::array<bool, sizeof...(Whens)>{(is_same_arm<When::pointer, Whens::pointer> &&
                                            std::is_same_v<typename When::via_type, typename Whens::via_type>)...});

    struct numbering {
        std::size_t count = 0;
        std::array<std::size_t, sizeof...(Whens)> arm_of_when{}, first_when{};
    };
    static constexpr numbering numbers = [] {
        const std::array<std::size_t, sizeof...(Whens)> firsts{first_like<Whens>...};
        numbering all;
        for (std::size_t i = 0; i != firsts.size(); ++i) {
            if (firsts[i] == i) all.first_when[all.count] = i;
            all.arm_of_when[i] = firsts[i] == i ? all.count++ : all.arm_of_when[firsts[i]];
        }
        return all;
    }();

    template <std::size_t I> using first_when = when_at<numbers.first_when[I]>;

public:
    static constexpr auto selector = Selector;
    static constexpr std::size_t count = numbers.count;
    using indices = std::make_index_sequence<count>;

    template <std::size_t I> using arm = member_type_of<first_when<I>::pointer>;
    template <std::size_t I>
    using via = std::conditional_t<std::is_same_v<typename first_when<I>::via_type, nothing>, void,
                                   arm_via<Via, numbers.first_when[I]>>;

    static constexpr std::array<selector_type, sizeof...(Whens)> values{static_cast<selector_type>(Whens::value)...};

    /// `no_index` if the union then holds nothing.
    static constexpr std::size_t arm_for(const selector_type& value) {
        for (std::size_t i = 0; i != values.size(); ++i) {
            if (values[i] == value) return numbers.arm_of_when[i];
        }
        return no_index;
    }

    static constexpr selector_type first_value_for(std::size_t index) { return values[numbers.first_when[index]]; }

    template <class Object> static selector_type selector_in(const Object& object) {
        return as_base<owner_of<Selector>, const Object>(object).*Selector;
    }
    template <class Object> static std::size_t arm_in(const Object& object) { return arm_for(selector_in(object)); }

    /// An arm has the names of the first of its `when`s that gives any.
    static constexpr std::array<spellings, count> names() {
        const auto in_code = member_names<listed_members<owner_of<Union>, Whens::pointer...>>::all();
        const auto given = std::apply([](const auto&... one) { return std::array{one.names...}; }, Via::get().arms);
        std::array<spellings, count> out{};
        for (std::size_t i = 0; i != given.size(); ++i) {
            spellings& one = out[numbers.arm_of_when[i]];
            if (one.unnamed() && one.alias_count == 0) one = given[i];
        }
        for (std::size_t i = 0; i != count; ++i) {
            if (out[i].unnamed()) out[i].name = in_code[numbers.first_when[i]];
        }
        return out;
    }

    /// The members of an anonymous union are named as those of the class around it.
    template <std::size_t I, class Object> static auto& get(Object& object) {
        constexpr auto member = first_when<I>::pointer;
        auto& owner = as_base<owner_of<Union>, Object>(object);
        if constexpr (std::is_same_v<owner_of<member>, owner_of<Union>>) {
            return owner.*member;
        } else {
            return (owner.*Union).*member;
        }
    }

    /// Calls `visit(std::integral_constant<std::size_t, I>())` for the arm with this index, if there is one.
    template <class Visit> static void with_arm(std::size_t index, Visit visit) {
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            ((index == I ? visit(std::integral_constant<std::size_t, I>()) : void()), ...);
        }(indices{});
    }

    static union_value<union_field> blank_of(std::size_t index, const context& with) {
        union_value<union_field> made;
        with_arm(index, [&](auto i) { made.template fill<i>(with); });
        return made;
    }

    /// Moves the content out of the union, which keeps what the move has left.
    template <class Object> static union_value<union_field> take(Object& object) {
        union_value<union_field> taken;
        with_arm(arm_in(object), [&](auto i) { taken.template take<i>(get<i>(object)); });
        return taken;
    }

    /// Ends the arm that the selector names, and starts that of `content`. If that is another, the caller must then set
    /// the selector.
    template <class Object> static void replace(Object& object, union_value<union_field>& content) {
        with_arm(arm_in(object), [&](auto i) { std::destroy_at(std::addressof(get<i>(object))); });
        with_arm(content.index(), [&](auto i) { detail::start_arm(get<i>(object), content.template own<i>()); });
    }

    /// The same goes for this.
    template <class Object> static void exchange(Object& a, Object& b) {
        union_value<union_field> of_a = take(a);
        union_value<union_field> of_b = take(b);
        replace(a, of_b);
        replace(b, of_a);
    }
};

// Once GCC has inlined the swap of two variants, it takes the alternative that one lacks for an unset value.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

/// What a union holds, as a variant. One that is read has the arm itself, and one that is written only its address.
template <class Field> class union_value {
    template <std::size_t... I>
    static std::variant<std::monostate, arm_box<typename Field::template arm<I>>...> storage(std::index_sequence<I...>);

public:
    template <class Object> static std::optional<union_value> view_of(const Object& object) {
        std::optional<union_value> view;
        Field::with_arm(Field::arm_in(object), [&](auto i) {
            view.emplace().index_ = i;
            view->shown_ = static_cast<const void*>(std::addressof(Field::template get<i>(object)));
        });
        return view;
    }

    /// `no_index` if it holds nothing.
    [[nodiscard]] std::size_t index() const { return index_; }

    template <std::size_t I> auto& own() { return std::get_if<I + 1>(&own_)->arm; }

    template <std::size_t I> [[nodiscard]] const auto& get() const {
        using arm = typename Field::template arm<I>;
        return *(shown_ != nullptr ? static_cast<const arm*>(shown_) : std::addressof(std::get_if<I + 1>(&own_)->arm));
    }

    template <std::size_t I> auto& fill(const context& with) {
        own_.template emplace<I + 1>(blank_arm<typename Field::template arm<I>>(with));
        index_ = I;
        return own<I>();
    }

    /// Moves an arm here.
    template <std::size_t I, class Arm> void take(Arm& from) {
        if constexpr (std::is_array_v<Arm>) {
            Arm& held = own_.template emplace<I + 1>().arm;
            std::destroy_at(std::addressof(held));
            detail::start_arm(held, from);
        } else {
            own_.template emplace<I + 1>(arm_box<Arm>{std::move(from)});
        }
        index_ = I;
    }

private:
    std::size_t index_ = no_index;
    const void* shown_ = nullptr;
    decltype(storage(typename Field::indices{})) own_;
};

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

template <class Variant> class tags_of;

template <class Field> class tags_of<union_value<Field>> {
public:
    static constexpr bool valid = true;
    static constexpr bool is_open = false;
    static constexpr std::size_t count = Field::count;
    static constexpr std::string_view key{};
    static constexpr std::size_t other = no_index;
    static constexpr std::size_t own = no_index;

    template <std::size_t I> using alternative = typename Field::template arm<I>;

    static std::size_t index(const union_value<Field>& held) { return held.index(); }
    template <std::size_t I> static const alternative<I>& get(const union_value<Field>& held) {
        return held.template get<I>();
    }
    template <std::size_t I> static alternative<I>& fill(union_value<Field>& held, const context& with) {
        return held.template fill<I>(with);
    }

    static constexpr std::array<spellings, count> names() { return Field::names(); }
};

/// The adapter of an alternative. Only a union's can have one.
template <class Variant, std::size_t I> struct alternative_via : std::type_identity<void> {};
template <class Field, std::size_t I>
struct alternative_via<union_value<Field>, I> : std::type_identity<typename Field::template via<I>> {};

}  // namespace keepsake::detail
