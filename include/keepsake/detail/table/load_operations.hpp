#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#include <keepsake/core/options.hpp>
#include <keepsake/core/result.hpp>
#include <keepsake/detail/table/fill.hpp>
#include <keepsake/detail/table/growth.hpp>
#include <keepsake/detail/table/type_table.hpp>

// All that a reader of any format does to objects.

namespace keepsake::detail {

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
    /// Where `put` leaves an adapter's error and warnings.
    result<void>* said = nullptr;
};

/// A source that calls `read(source, part, key)`.
template <class Read> struct source_of : part_source {
    source_of(const read_options& settings, Read function)
        : part_source{settings, [](part_source& self, void* part,
                                   void* key) { return static_cast<source_of&>(self).read(self, part, key); }},
          read(function) {}

    Read read;
};

template <class Part> KEEPSAKE_INLINE bool fill_part(part_source& from, Part& part, void* key = nullptr) {
    return from.fill(from, static_cast<void*>(__builtin_addressof(part)), key);
}

template <class T> bool put_content(T& holder, part_source& from) {
    if constexpr (requires { holder.use_count(); }) {
        T fresh;
        if (!fill_part(from, optional_traits<T>::fill(fresh))) return false;
        holder = std::move(fresh);
    } else {
        const bool was_empty = !holder;
        if (!fill_part(from, optional_traits<T>::fill(holder))) {
            if (was_empty) holder.reset();
            return false;
        }
    }
    return true;
}

template <class Element> bool put_anew(Element& element, part_source& from) {
    reset_to_blank(element);
    return fill_part(from, element);
}

template <class T, std::size_t... I>
bool put_in_tuple([[maybe_unused]] T& tuple, [[maybe_unused]] part_source& from, std::index_sequence<I...> /*all*/) {
    return ((from.index == I && put_anew(std::get<I>(tuple), from)) || ...);
}

template <class T, std::size_t... I> bool put_alternative(T& variant, part_source& from, std::index_sequence<I...>) {
    const auto put = [&] { return ((from.index == I && fill_part(from, fill_variant<I>(variant))) || ...); };
    if constexpr (std::is_move_assignable_v<T>) {
        // Salvage leaves a field that does not fit as it was.
        if (from.options.salvage) {
            const auto before = std::make_unique<T>(std::move(variant));
            if (put()) return true;
            variant = std::move(*before);
            return false;
        }
    }
    return put();
}

template <class Model> bool put_entry(typename Model::type& map, part_source& from) {
    auto key = blank<typename Model::key::type>();
    blank_holder<typename Model::mapped::type> mapped;
    if (!fill_part(from, *mapped, static_cast<void*>(__builtin_addressof(key)))) return false;
    if constexpr (Model::layout::form == map_form::keyed) {
        if (from.key_in_value) key = (*mapped).*Model::layout::key_member;
    }
    from.repeated = (unique_keys<typename Model::type> && from.fell_back && map.find(key) != map.end()) ||
                    !add_entry(map, std::move(key), std::move(*mapped));
    return true;
}

template <class Model> bool put_adapted(typename Model::type& out, part_source& from) {
    auto stored = Model::start_from(out);
    if (!fill_part(from, stored)) return false;
    if constexpr (Model::has_fallback) {
        if (from.fell_back) stored = Model::stored_fallback();
    }
    return fill_adapted<Model>(out, stored, from.options,
                               [&](const result<void>& status) { return static_cast<bool>(*from.said = status); });
}

template <class Model> bool put_part(void* object, part_source& from) {
    using T = typename Model::type;
    T& out = *static_cast<T*>(object);
    if constexpr (Model::kind == shape::optional) {
        return put_content(out, from);
    } else if constexpr (Model::kind == shape::tuple) {
        return put_in_tuple(out, from, std::make_index_sequence<Model::size>{});
    } else if constexpr (Model::kind == shape::variant) {
        return put_alternative(out, from, std::make_index_sequence<std::variant_size_v<T>>{});
    } else if constexpr (Model::kind == shape::map) {
        return put_entry<Model>(out, from);
    } else if constexpr (Model::kind == shape::adapted) {
        return put_adapted<Model>(out, from);
    } else if constexpr (fixed_list<T>) {
        return put_anew(out[from.index], from);
    } else {
        return add_element(out, {}, [&](auto& element) { return fill_part(from, element); });
    }
}

template <class T> void empty_out(void* object, [[maybe_unused]] const read_options& options) {
    if constexpr (optional_like<T>) {
        static_cast<T*>(object)->reset();
    } else {
        make_empty(*static_cast<T*>(object), options);
    }
}

template <class T> bool set_text(void* object, std::string_view text, const read_options& options) {
    return fill_string(*static_cast<T*>(object), text, options);
}

template <class T> void* size_bytes(void* object, std::size_t size, const read_options& options) {
    return room_for_bytes(*static_cast<T*>(object), size, options);
}

/// Numbers, enums and characters need none: a reader stores them by their size.
struct load_operations {
    bind_function bind{};
    /// Makes a blank part, has the source fill it, and gives it its place. If the source fails, no part is added.
    bool (*put)(void* object, part_source& from){};
    /// Empties an optional, a list or a map.
    void (*clear)(void* object, const read_options& options){};
    /// False if the text does not fit a `char[N]`.
    bool (*text)(void* object, std::string_view text, const read_options& options){};
    /// The place for so many bytes, which for an array must be its length.
    void* (*bytes)(void* object, std::size_t size, const read_options& options){};

    template <class Model> static constexpr load_operations of() {
        using T = typename Model::type;
        constexpr shape kind = Model::kind;
        if constexpr (kind == shape::record) {
            return {.bind = binder_of<T>(field_indices<T>{})};
        } else if constexpr (kind == shape::string) {
            return {.text = &set_text<T>};
        } else if constexpr (kind == shape::bytes) {
            return {.bytes = &size_bytes<T>};
        } else if constexpr (kind == shape::optional || kind == shape::map ||
                             (kind == shape::sequence && !fixed_list<T>)) {
            return {.put = &put_part<Model>, .clear = &empty_out<T>};
        } else if constexpr (kind == shape::sequence || kind == shape::tuple || kind == shape::adapted ||
                             usable_variant<Model>) {
            return {.put = &put_part<Model>};
        } else {
            return {};
        }
    }
};

}  // namespace keepsake::detail
