#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/load/owned.hpp>

// Nothing tells whether a class's move is only a copy of its `.owning()` pointers, so a load takes them out of whatever
// it moves.

namespace keepsake::detail {

template <class Model> constexpr auto room_for_owned();

/// Takes the pointers and containers in the bytes of an owner, while it is moved.
template <class Model> using owned_parts = typename decltype(room_for_owned<Model>())::type;

template <class Model> constexpr auto room_for_owned() {
    if constexpr (!declares_owning<Model>) {
        return std::type_identity<nothing>{};
    } else if constexpr (!has_parts_inside<Model>) {
        return std::type_identity<typename Model::type>{};
    } else if constexpr (Model::kind == shape::sequence) {
        return std::type_identity<
            std::array<owned_parts<typename Model::element>, fixed_size_of<typename Model::type>>>{};
    } else {
        return []<class... Parts>(type_list<Parts...>) {
            return std::type_identity<std::tuple<owned_parts<Parts>...>>{};
        }(held_parts_of<Model>());
    }
}

template <class Model>
void trade_owned([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] owned_parts<Model>& room) {
    using T = typename Model::type;
    if constexpr (!declares_owning<Model>) {
        return;
    } else if constexpr (!has_parts_inside<Model>) {
        T held(std::move(whole));
        rebuild(whole, std::move(room));
        rebuild(room, std::move(held));
    } else if constexpr (Model::kind == shape::sequence) {
        for (std::size_t i = 0; i != room.size(); ++i) trade_owned<typename Model::element>(whole[i], room[i]);
    } else {
        std::size_t next = 0;
        if constexpr (Model::kind == shape::variant) next = tags_of<T>::index(whole);
        if constexpr (is_union<Model>) next = Model::field::arm_in(whole);
        each_held<Model>(whole, [&]<class Part>(Part, auto& part) {
            [&]<class... Parts, std::size_t... I>(type_list<Parts...>, std::index_sequence<I...>) {
                const auto trade = [&]<class Same>(Same, [[maybe_unused]] auto& place) {
                    if constexpr (std::is_same_v<Same, Part>) trade_owned<Part>(part, place);
                };
                ((I == next ? trade(Parts{}, std::get<I>(room)) : void()), ...);
            }(held_parts_of<Model>(), indices_of(held_parts_of<Model>()));
            ++next;
        });
    }
}

/// Holds what an owner owns, so that a move or a copy finds only null pointers and empty containers. At the end of its
/// scope it gives that to the owner's successor.
template <class Model> class owned_in_transit {
public:
    owned_in_transit(typename Model::type& from, typename Model::type& to) : to_(std::addressof(from)), next_(to) {
        trade_owned<Model>(from, room_);
    }
    owned_in_transit(const owned_in_transit&) = delete;
    owned_in_transit& operator=(const owned_in_transit&) = delete;
    ~owned_in_transit() { trade_owned<Model>(*to_, room_); }

    /// Unless this is called, it all goes back.
    void moved() { to_ = std::addressof(next_); }

private:
    owned_parts<Model> room_{};
    typename Model::type* to_;
    typename Model::type& next_;
};

/// Makes an element of an array or a tuple blank, to be read into.
template <class Whole, class Part>
KEEPSAKE_INLINE void reset_part([[maybe_unused]] typename Part::type& part, [[maybe_unused]] const context& with) {
    using T = typename Part::type;
    if constexpr (is_tie<typename Whole::type>) {
        return;  // The root is blank already, and may be immovable.
    } else if constexpr (!owns<Part>) {
        reset_to_blank(part, with);
    } else if constexpr (std::is_array_v<T>) {
        for (auto& element : part) reset_part<Part, typename Part::element>(element, with);
    } else if constexpr (is_pinned<Part>()) {
        delete_owned<Part>(part, with);
        rebuild(part, blank_in_place<T>{with});
    } else {
        blank_holder<T> fresh(with);
        delete_owned<Part>(part, with);
        owned_in_transit<Part> owned(*fresh, part);
        replace_value(part, std::move(*fresh));
        owned.moved();
    }
}

}  // namespace keepsake::detail
