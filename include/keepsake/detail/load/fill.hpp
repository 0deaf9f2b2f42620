#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/core/options.hpp>
#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/load/moving_owners.hpp>
#include <keepsake/detail/reflect/container_members.hpp>
#include <keepsake/detail/reflect/parts.hpp>
#include <keepsake/reflect/adapter.hpp>

// How what was read goes into strings and containers. The predicted pass and the reader share it, and so agree.

namespace keepsake::detail {

template <class T>
concept uses_arena = std::same_as<typename T::allocator_type, std::pmr::polymorphic_allocator<typename T::value_type>>;

/// An aggregate cannot hand an allocator to its members, so one that should use the arena is made anew.
template <class T>
KEEPSAKE_INLINE void move_to_arena([[maybe_unused]] T& out, [[maybe_unused]] const read_options& options) {
    if constexpr (uses_arena<T>) {
        if (options.arena != nullptr && out.get_allocator().resource() != options.arena) rebuild(out, options.arena);
    }
}

template <class T> KEEPSAKE_NOINLINE void clear(T& container) { container.clear(); }

template <class T> KEEPSAKE_INLINE bool has_no_elements(T& container) {
    return !(container.begin() != container.end());
}

template <class T> KEEPSAKE_INLINE void make_empty(T& container, const read_options& options) {
    move_to_arena(container, options);
    if (!has_no_elements(container)) detail::clear(container);
}

template <class T>
concept grows_with_memory =
    standard_container<T> && (is_instance<typename T::allocator_type, std::allocator> || uses_arena<T>);

template <class T>
concept has_capacity = requires(T& items) { items.reserve(items.capacity()); };

/// A list that may drop its first element to make room for another, such as a `circular_buffer`. Its capacity is the
/// game's choice, so a load raises it only to the number of elements.
template <class T>
concept ring = list_like<T> && requires(T& items) { items.full() && items.size() < items.capacity(); };
template <class T>
concept fixed_ring = ring<T> && !requires(T& items) { items.set_capacity(items.size()); };

/// A container that can be full before memory is.
template <class T>
concept bounded =
    !grows_with_memory<T> &&
    (requires(T& items) { items.max_size(); } || requires { T::capacity(); } || (fixed_ring<T> && !has_capacity<T>));

/// How many elements a container can hold.
template <class T> KEEPSAKE_INLINE std::size_t most_elements([[maybe_unused]] T& items) {
    if constexpr (!bounded<T>) {
        return ~std::size_t{};
    } else if constexpr (fixed_ring<T> && !has_capacity<T>) {
        return static_cast<std::size_t>(items.capacity());
    } else if constexpr (requires { items.max_size(); }) {
        return static_cast<std::size_t>(items.max_size());
    } else {
        return static_cast<std::size_t>(T::capacity());
    }
}

template <class T> KEEPSAKE_INLINE bool is_full([[maybe_unused]] T& items) {
    if constexpr (bounded<T>) return static_cast<std::size_t>(items.size()) >= most_elements(items);
    return false;
}

/// What every standard library keeps inside the string itself.
inline constexpr std::size_t short_string_size = sizeof(void*) == 8 ? 15 : 10;

/// False if the text does not fit. A `char[N]` that it fills has no NUL.
template <class T> KEEPSAKE_INLINE bool fill_string(T& out, std::string_view text, const read_options& options) {
    if constexpr (char_buffer<T>) {
        if (text.size() > sizeof out || text.find('\0') != std::string_view::npos) return false;
        std::fill(std::copy(text.begin(), text.end(), out), std::end(out), '\0');
    } else if constexpr (owned_string<T>) {
        move_to_arena(out, options);
        const auto allocator = out.get_allocator();
        if (text.empty()) {
            out.clear();
        } else if (text.size() <= short_string_size) {
            // Made in place, which inlines where assign() does not. It allocates nothing, so it cannot throw.
            std::destroy_at(std::addressof(out));
            std::construct_at(std::addressof(out), text.data(), text.size(), allocator);
        } else {
            out = T(text.data(), text.size(), allocator);
        }
    } else if constexpr (foreign_string<T>) {
        if (text.size() > most_elements(out)) return false;
        out.assign(text.empty() ? "" : text.data(), text.size());
    } else {
        static_assert(never<T>, "keepsake: a string_view owns no text to read into; use std::string");
    }
    return true;
}

/// The place for `size` bytes, or nothing if a list cannot hold so many. An array must be of that size.
template <class T>
std::optional<void*> room_for_bytes(T& out, [[maybe_unused]] std::size_t size,
                                    [[maybe_unused]] const read_options& options) {
    if constexpr (!fixed_list<T>) {
        if (size > most_elements(out)) return std::nullopt;
        make_empty(out, options);
        out.resize(size);
    }
    return std::data(out);
}

/// False if the map is full, or if the key was there already. Its value is then replaced.
template <class Map> bool add_entry(Map& map, typename Map::key_type&& key, typename Map::mapped_type&& mapped) {
    if (is_full(map)) return false;
    const std::size_t before = map.size();
    if constexpr (!unique_keys<Map>) {
        map.emplace_hint(map.end(), std::move(key), std::move(mapped));
    } else if constexpr (!std::is_move_assignable_v<typename Map::mapped_type>) {
        const auto [place, is_new] = map.try_emplace(std::move(key), std::move(mapped));
        // NOLINTNEXTLINE(bugprone-use-after-move): it is moved only for a new key.
        if (!is_new) rebuild(place->second, std::move(mapped));
    } else if constexpr (unordered<Map>) {
        map.insert_or_assign(std::move(key), std::move(mapped));
    } else {
        map.insert_or_assign(map.end(), std::move(key), std::move(mapped));
    }
    return map.size() != before;
}

/// Converts `stored` and assigns it. `accept(status)` judges an error or warnings.
template <class Model, class Accept>
bool fill_adapted(typename Model::type& out, typename Model::stored::type& stored, const read_options& options,
                  [[maybe_unused]] Accept accept) {
    const auto assign = [&](typename Model::loaded& value) {
        const auto call = [&] {
            // These may have to make a blank arm.
            if constexpr (is_union<Model> || is_selector<Model>) {
                return Model::assign(out, std::move(value), options.context);
            } else {
                return Model::assign(out, std::move(value));
            }
        };
        if constexpr (std::is_void_v<decltype(call())>) {
            return call(), true;
        } else {
            const result<void> status = call();
            return is_clean(status) || accept(status);
        }
    };
    auto loaded = Model::load(stored, options.context);
    if constexpr (is_result<decltype(loaded)>) {
        return (is_clean(loaded.status()) || accept(loaded.status())) && assign(*loaded);
    } else {
        return assign(loaded);
    }
}

class pending_part;

/// A reader's side of `load_operations::put`.
struct part_source {
    const read_options& options;
    /// Reads into a blank part and, for a map, its key.
    bool (*fill)(part_source& self, void* part, void* key);
    /// Which alternative of a variant, or element of an array or a tuple.
    std::size_t index = 0;
    /// For a map that is `keyed_by` a member: `fill` reads no key.
    bool key_in_value = false;
    /// Set by `fill`: a fallback stands in for the key, or is to stand in for what an adapter stores.
    bool fell_back = false;
    /// Set by `put`: the map had the key. The new value wins, unless the key is a fallback.
    bool repeated = false;
    /// Set by a `put` that fails for a reason of its own: the container holds no more than so many elements, or it took
    /// a NaN key for another.
    std::optional<std::size_t> full_at{};
    bool met_nan = false;
    /// Where `put` leaves an adapter's error and warnings.
    result<void>* said = nullptr;
    /// Where `put` leaves a part with links, which has to wait.
    std::unique_ptr<pending_part>* waiting = nullptr;
};

/// A source that calls `read(source, part, key)`.
template <class Read> struct source_of : part_source {
    source_of(const read_options& settings, Read function) : part_source{settings, &call}, read(function) {}

    /// With no optimization, the pointer to a lambda would add a frame to each level of the input.
    static bool call(part_source& self, void* part, void* key) {
        return static_cast<source_of&>(self).read(self, part, key);
    }

    Read read;
};

template <class Part> KEEPSAKE_INLINE bool fill_part(part_source& from, Part& part, void* key = nullptr) {
    return from.fill(from, static_cast<void*>(__builtin_addressof(part)), key);
}

// NaN is neither less nor greater than a number, so a sorted set or map takes it for whichever key it meets.

/// `Levels` ends the search in a recursive type.
template <class Model, int Levels = 4> constexpr bool may_hold_nan() {
    constexpr shape kind = Model::kind;
    if constexpr (Levels != 0 && kind == shape::adapted) {
        return may_hold_nan<typename Model::saved, Levels - 1>();
    } else if constexpr (Levels != 0 && (kind == shape::record || kind == shape::tuple || kind == shape::sequence ||
                                         usable_variant<Model> || is_instance<typename Model::type, std::optional>)) {
        return []<class... Parts>(type_list<Parts...>) {
            return (may_hold_nan<Parts, Levels - 1>() || ...);
        }(parts_of<Model>());
    } else {
        return kind == shape::floating;
    }
}

template <class Model, int Levels = 4>
bool holds_nan([[maybe_unused]] const typename Model::type& value, [[maybe_unused]] const context& with) {
    using T = typename Model::type;
    constexpr shape kind = Model::kind;
    if constexpr (!may_hold_nan<Model, Levels>()) {
        return false;
    } else if constexpr (kind == shape::floating) {
        // By its bits, as -ffast-math assumes that there is none. And from memory, as the compiler may else use the
        // number that it has just compared equal to.
        const T stored = static_cast<const volatile T&>(value);
        using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        constexpr bits infinity = (~bits{} << std::numeric_limits<T>::digits) >> 1;
        return (std::bit_cast<bits>(stored) & (~bits{} >> 1)) > infinity;
    } else if constexpr (kind == shape::adapted) {
        const auto& saved = Model::save(value, with);
        if constexpr (is_result<std::remove_cvref_t<decltype(saved)>>) {
            return saved && holds_nan<typename Model::saved, Levels - 1>(*saved, with);
        } else {
            return holds_nan<typename Model::saved, Levels - 1>(saved, with);
        }
    } else if constexpr (kind == shape::optional) {
        return value && holds_nan<typename Model::element, Levels - 1>(*value, with);
    } else if constexpr (kind == shape::variant) {
        return [&]<class... Parts, std::size_t... I>(type_list<Parts...>, std::index_sequence<I...>) {
            return ((tags_of<T>::index(value) == I &&
                     holds_nan<Parts, Levels - 1>(tags_of<T>::template get<I>(value), with)) ||
                    ...);
        }(parts_of<Model>(), alternative_indices<T>{});
    } else if constexpr (kind == shape::sequence) {
        bool found = false;
        for (const auto& item : value) found = found || holds_nan<typename Model::element, Levels - 1>(item, with);
        return found;
    } else {
        return !each_part<Model>(
            value, [&]<class Part>(Part, const auto& part) { return !holds_nan<Part, Levels - 1>(part, with); });
    }
}

/// A sorted set or map that holds each key once, and whose keys of the model `Key` may be NaN.
template <class T, class Key>
concept confused_by_nan = (unique_set<T> || unique_keys<T>) && !unordered<T> && may_hold_nan<Key>();

/// Whether a container of type `T` may take this key for another.
template <class T, class Key>
bool is_nan_key([[maybe_unused]] const typename Key::type& key, [[maybe_unused]] const context& with) {
    if constexpr (confused_by_nan<T, Key>) return holds_nan<Key>(key, with);
    return false;
}

template <class T, class Iterator> const typename T::key_type& key_at(Iterator place) {
    if constexpr (map_like<T>) {
        return place->first;
    } else {
        return *place;
    }
}

// How a list or a set grows as it is read. Allocation is half the time of a read, so a vector's capacity is guessed; a
// wrong guess costs only time or spare room, and both are bounded. Moving elements is much code, so it stands once for
// each type, out of line.

// NOLINTNEXTLINE(bugprone-sizeof-expression): an element may well be a pointer, to an asset.
template <class T> inline constexpr std::size_t element_size = sizeof(typename T::value_type);

/// From this many bytes on, a list grows by a forecast and not by doubling.
inline constexpr std::size_t long_list_bytes = 32768;

/// How much text a list has taken so far, and how much is left. Zeros ask for no forecast.
struct list_progress {
    std::size_t used;
    std::size_t left;
};

/// The capacity for a full vector to grow to.
std::size_t next_capacity(std::size_t size, std::size_t each, list_progress text);

/// A list that can be told how many elements are coming.
template <class T>
concept reserves = list_like<T> && (has_capacity<T> || (ring<T> && !fixed_ring<T>));

template <class T> void reserve_up_to(T& items, std::size_t count) {
    if constexpr (ring<T> && !fixed_ring<T>) {
        if (count > items.capacity()) items.set_capacity(count);
    } else {
        items.reserve((std::min)(count, most_elements(items)));
    }
}

/// For a list whose type is not known to the caller.
template <class T> void reserve_erased(void* list, std::size_t count) { reserve_up_to(*static_cast<T*>(list), count); }

template <class T> KEEPSAKE_NOINLINE void grow(T& items, list_progress text) {
    // An arena never gets a wrong guess back.
    reserve_up_to(items, next_capacity(items.size(), element_size<T>, uses_arena<T> ? list_progress{} : text));
}

template <class T, class... From>
KEEPSAKE_INLINE void append(T& items, [[maybe_unused]] list_progress text, From&&... from) {
    if constexpr (reserves<T>) {
        if (items.size() == items.capacity()) grow(items, text);
        KEEPSAKE_ASSUME(items.size() != items.capacity());
    }
    if constexpr (requires { items.emplace_back(std::forward<From>(from)...); }) {
        items.emplace_back(std::forward<From>(from)...);
    } else {
        items.push_back(typename T::value_type(std::forward<From>(from)...));
    }
}

template <class T> KEEPSAKE_NOINLINE void append_blank(T& items, list_progress text, const context& with) {
    emplace_blank<typename T::value_type>(with,
                                          [&](auto&&... from) { detail::append(items, text, std::move(from)...); });
}

template <class T> KEEPSAKE_COLD void remove_last(T& items) { items.pop_back(); }

/// A list whose last element can be read where it stands, and be taken off again if that fails.
template <class T>
concept filled_in_place = !set_like<T> && requires(T& items) {
    { items.back() } -> std::same_as<typename T::value_type&>;
    items.pop_back();
};

/// Adds one element, which `read(element&)` fills, to a container that is not full. If that fails, nothing is added.
template <class T, class Read>
KEEPSAKE_INLINE bool add_element(T& items, [[maybe_unused]] list_progress text, const context& with, Read read) {
    using element = typename T::value_type;
    if constexpr (std::is_scalar_v<element> || !filled_in_place<T> || has_no_blank<element>) {
        element_holder<element> next(with);
        if (!read(*next)) return false;
        if constexpr (set_like<T>) {
            items.insert(items.end(), std::move(*next));
        } else {
            detail::append(items, text, std::move(*next));
        }
    } else {
        append_blank(items, text, with);
        if (!read(items.back())) {
            remove_last(items);
            return false;
        }
    }
    return true;
}

template <class T> KEEPSAKE_COLD void shrink(T& items) { items.shrink_to_fit(); }

/// Gives back the room of a forecast that was too high.
template <class T> KEEPSAKE_INLINE void trim_forecast([[maybe_unused]] T& items) {
    if constexpr (has_capacity<T> && !ring<T> && !uses_arena<T> && requires { items.shrink_to_fit(); }) {
        if (items.size() > long_list_bytes / element_size<T> && items.capacity() / 2 > items.size()) shrink(items);
    }
}

#if defined(KEEPSAKE_BODIES)

KEEPSAKE_NOINLINE KEEPSAKE_ONCE std::size_t next_capacity(std::size_t size, std::size_t each, list_progress text) {
    // Most lists in a save are short, and growing one from nothing costs three allocations before it holds four.
    if (size == 0) return each <= 48 ? 8 : (std::max)(std::size_t{1}, std::size_t{384} / each);
    if (size * each <= long_list_bytes || text.used == 0) return size * 2;
    // Aims at the size that the list has if it fills the text, so that the last copy is small. The list may end with
    // its next element, so no step is more than 3. A forecast that falls short costs a copy of nearly all of it, so the
    // margin is that of a sample of `size`.
    const double margin = 1.03 + 2.0 / static_cast<double>(std::size_t{1} << (std::bit_width(size) / 2));
    double growth = margin * (1 + static_cast<double>(text.left) / static_cast<double>(text.used));
    while (growth > 3) growth /= 2.75;
    return static_cast<std::size_t>(static_cast<double>(size) * (std::max)(growth, 1.25)) + 1;
}

#endif

}  // namespace keepsake::detail
