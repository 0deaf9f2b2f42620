#pragma once

#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/load/fill.hpp>

// Where the root of a load lies while it is read. Each attempt makes it anew.

namespace keepsake::detail {

/// Scratch objects for a load into the roots of a `std::tie`, tied in the same way.
template <class... Roots> class tied_roots {
public:
    std::tuple<Roots&...>& operator*() { return *tied_; }

    void fill(const context& with) {
        std::apply(
            [&](std::optional<Roots>&... root) {
                tied_.emplace(optional_traits<std::optional<Roots>>::fill(root, with)...);
            },
            roots_);
    }

    void reset() {
        tied_.reset();
        std::apply([](std::optional<Roots>&... root) { (root.reset(), ...); }, roots_);
    }

private:
    std::tuple<std::optional<Roots>...> roots_;
    std::optional<std::tuple<Roots&...>> tied_;
};

template <class T> using root_model = element_model<model_of<T>>;

template <class T> struct holder_of : std::conditional<needs_vacancy<model_of<T>>, vacancy<T>, std::optional<T>> {};
template <class First, class... Rest>
struct holder_of<std::tuple<First&, Rest&...>> : std::type_identity<tied_roots<First, Rest...>> {};
template <class T> using root_holder = typename holder_of<T>::type;

template <class T> void discard_root(void* holder) { static_cast<root_holder<T>*>(holder)->reset(); }

template <class T> void* renew_root(void* holder, [[maybe_unused]] const context& with) {
    discard_root<T>(holder);
    auto& place = *static_cast<root_holder<T>*>(holder);
    if constexpr (is_tie<T>) {
        place.fill(with);
    } else if constexpr (!needs_vacancy<model_of<T>>) {
        optional_traits<std::optional<T>>::fill(place, with);
    }
    return static_cast<void*>(std::addressof(*place));
}

/// Has `read(holder)` leave the root in `out`.
template <class T, class Read> KEEPSAKE_INLINE result<void> fill_root(std::optional<T>& out, Read read) {
    static_assert(!is_tie<T>,
                  "keepsake: a tuple of references is filled by load_into or from_json_into; to get new objects, load "
                  "a tuple of values");
    if constexpr (needs_vacancy<model_of<T>>) {
        return or_out_of_memory([&] {
            vacancy<T> place;
            result<void> outcome = read(&place);
            if (outcome) out.emplace(std::move(*place));
            return outcome;
        });
    } else {
        return read(&out);
    }
}

}  // namespace keepsake::detail
