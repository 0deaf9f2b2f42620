#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/identity/link_operations.hpp>
#include <keepsake/detail/table/type_table.hpp>

// All that a reader of any format does to objects.

namespace keepsake::detail {

template <class Model> bool put_content(void* object, part_source& from) {
    using T = typename Model::type;
    T& holder = *static_cast<T*>(object);
    // The usual cases do without this, as a debug build pays for each call on the stack of every level.
    [[maybe_unused]] const auto read = [&](auto& content) { return fill_part(from, content); };
    if constexpr (owns<Model> && renews_content<Model>) {
        T before = std::move(holder);
        const unless_finished tidy([&] { delete_owned<Model>(before, from.options.context); });
        holder = nullptr;
        unless_finished put_back([&] { std::swap(holder, before); });
        if (!read_content<Model>(holder, from.options.context, read)) return false;
        put_back.finished();
    } else if constexpr (requires { Model::element::fills_vacancy; }) {
        return read_content<Model>(holder, from.options.context, read);
    } else if constexpr (requires { holder.use_count(); }) {
        T fresh;
        if (!fill_part(from, fill_content<Model>(fresh, from.options.context))) return false;
        holder = std::move(fresh);
    } else {
        const bool was_empty = !holder;
        if (!from.fill(from, static_cast<void*>(std::addressof(fill_content<Model>(holder, from.options.context))),
                       nullptr)) {
            if (was_empty) drop_content<Model>(holder, from.options.context);
            return false;
        }
    }
    return true;
}

template <class Whole, class Part> bool put_anew(typename Part::type& element, part_source& from) {
    reset_part<Whole, Part>(element, from.options.context);
    return fill_part(from, element);
}

template <class Model, std::size_t... I>
bool put_in_tuple([[maybe_unused]] typename Model::type& tuple, [[maybe_unused]] part_source& from,
                  std::index_sequence<I...> /*all*/) {
    return ((from.index == I && put_anew<Model, typename Model::template element<I>>(std::get<I>(tuple), from)) || ...);
}

template <class T, std::size_t... I> bool put_alternative(T& variant, part_source& from, std::index_sequence<I...>) {
    const auto put = [&] {
        if constexpr (tags_of<T>::is_open) {
            const context& with = from.options.context;
            if (from.index >= sizeof...(I))
                return from.fill(from,
                                 tags_of<T>::fill_added(variant, *tags_of<T>::added(with).family->at(from.index), with),
                                 nullptr);
        }
        return ((from.index == I && fill_part(from, tags_of<T>::template fill<I>(variant, from.options.context))) ||
                ...);
    };
    using Model = model<shape::variant, T>;
    if constexpr (drops_owned<Model>) drop_owned<Model>(variant, from.options.context);
    // `put_content` puts such a pointer back.
    if constexpr (std::is_move_assignable_v<T> && !std::is_pointer_v<T> && !(owning_pointer<T> && owns<Model>)) {
        // Salvage leaves a field that does not fit as it was.
        if (from.options.salvage) {
            const auto before = std::make_unique<T>(std::move(variant));
            if (put()) return true;
            if constexpr (owns<Model>) delete_owned<Model>(variant, from.options.context);
            variant = std::move(*before);
            return false;
        }
    }
    return put();
}

/// Has `add()` put a key into a set or a map. Of two keys that NaN makes equal, the one with the NaN gives way.
template <class Key, class T, class Add>
bool add_key([[maybe_unused]] T& items, [[maybe_unused]] const typename Key::type& key, part_source& from, Add add) {
    if constexpr (confused_by_nan<T, Key>) {
        const auto twin = items.find(key);
        if (twin == items.end()) {
            // Under -ffast-math two comparisons with one NaN may disagree, so the insertion can still meet a twin.
            const std::size_t before = items.size();
            add();
            from.met_nan = items.size() == before;
            return !from.met_nan;
        }
        if (holds_nan<Key>(key, from.options.context)) return from.met_nan = true, false;
        from.met_nan = holds_nan<Key>(key_at<T>(twin), from.options.context);
        if (from.met_nan) items.erase(twin);
    }
    add();
    return !from.met_nan;
}

template <class Model> bool put_entry(typename Model::type& map, part_source& from) {
    element_holder<typename Model::key::type> held_key(from.options.context);
    element_holder<typename Model::mapped::type> mapped(from.options.context);
    auto& key = *held_key;
    if (!fill_part(from, *mapped, static_cast<void*>(__builtin_addressof(key)))) return false;
    if constexpr (Model::layout::form == map_form::keyed) {
        if (from.key_in_value) set_element(key, (*mapped).*Model::layout::key_member);
    }
    return add_key<typename Model::key>(map, key, from, [&] {
        from.repeated = (unique_keys<typename Model::type> && from.fell_back && map.find(key) != map.end()) ||
                        !add_entry(map, std::move(key), std::move(*mapped));
    });
}

template <class Model> bool put_adapted(typename Model::type& out, part_source& from) {
    auto stored = Model::start_from(out, from.options.context);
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
    if constexpr (Model::kind == shape::tuple) {
        return put_in_tuple<Model>(out, from, std::make_index_sequence<Model::size>{});
    } else if constexpr (Model::kind == shape::variant) {
        return put_alternative(out, from, alternative_indices<T>{});
    } else if constexpr (Model::kind == shape::map) {
        return has_room(out, from) && put_entry<Model>(out, from);
    } else if constexpr (Model::kind == shape::adapted) {
        return put_adapted<Model>(out, from);
    } else if constexpr (fixed_list<T>) {
        return put_anew<Model, typename Model::element>(out[from.index], from);
    } else if constexpr (confused_by_nan<T, typename Model::element>) {
        element_holder<typename T::value_type> key(from.options.context);
        return has_room(out, from) && fill_part(from, *key) &&
               add_key<typename Model::element>(out, *key, from, [&] { out.insert(out.end(), std::move(*key)); });
    } else {
        return has_room(out, from) &&
               add_element(out, {}, from.options.context, [&](auto& element) { return fill_part(from, element); });
    }
}

template <class Model> void empty_out(void* object, [[maybe_unused]] const read_options& options) {
    auto& holder = *static_cast<typename Model::type*>(object);
    if constexpr (Model::kind == shape::optional) {
        drop_content<Model>(holder, options.context);
    } else if constexpr (Model::kind == shape::reference) {
        drop_owned<Model>(holder, options.context);
    } else {
        if constexpr (owns<Model>) delete_owned<Model>(holder, options.context);
        make_empty(holder, options);
    }
}

template <class T> bool set_text(void* object, std::string_view text, const read_options& options) {
    return fill_string(*static_cast<T*>(object), text, options);
}

template <class T> std::optional<void*> size_bytes(void* object, std::size_t size, const read_options& options) {
    return room_for_bytes(*static_cast<T*>(object), size, options);
}

template <class Model>
concept is_put_off = (Model::kind == shape::adapted || Model::kind == shape::map ||
                      (Model::kind == shape::sequence && !fixed_list<typename Model::type>)) &&
                     linked<Model>;

/// Numbers, enums and characters need none: a reader stores them by their size.
struct load_operations {
    bind_function bind{};
    /// Makes a blank part, has the source fill it, and gives it its place. If the source fails, no part is added.
    bool (*put)(void* object, part_source& from){};
    /// Empties an optional, a list or a map, or a shared pointer whose object may have to be tidied first.
    void (*clear)(void* object, const read_options& options){};
    /// False if the text does not fit a `char[N]`.
    bool (*text)(void* object, std::string_view text, const read_options& options){};
    /// The place for so many bytes, which for an array must be its length. Nothing if a list cannot hold them.
    std::optional<void*> (*bytes)(void* object, std::size_t size, const read_options& options){};
    /// For a record with identity, and a reference.
    const link_operations* links{};
    /// For a list that would otherwise move elements with links.
    void (*reserve)(void* object, std::size_t count){};

    template <class Model> static constexpr load_operations of() {
        using T = typename Model::type;
        constexpr shape kind = Model::kind;
        check_before_delete<Model>();
        if constexpr (kind == shape::record && has_identity<T>) {
            return {.bind = binder_of<T>(field_indices<T>{}), .links = &link_operations_of<Model>};
        } else if constexpr (kind == shape::reference && owns<Model>) {
            return {.clear = &empty_out<Model>, .links = &link_operations_of<Model>};
        } else if constexpr (kind == shape::reference) {
            return {.links = &link_operations_of<Model>};
        } else if constexpr (kind == shape::adapted && is_put_off<Model>) {
            return {.put = &put_linked<Model>};
        } else if constexpr (is_put_off<Model> && reserves<T>) {
            return {.put = &put_linked<Model>, .clear = &empty_out<Model>, .reserve = &reserve_erased<T>};
        } else if constexpr (is_put_off<Model>) {
            return {.put = &put_linked<Model>, .clear = &empty_out<Model>};
        } else if constexpr (kind == shape::record) {
            return {.bind = binder_of<T>(field_indices<T>{})};
        } else if constexpr (kind == shape::string) {
            return {.text = &set_text<T>};
        } else if constexpr (kind == shape::bytes) {
            return {.bytes = &size_bytes<T>};
        } else if constexpr (kind == shape::sequence && ring<T> && reserves<T>) {
            return {.put = &put_part<Model>, .clear = &empty_out<Model>, .reserve = &reserve_erased<T>};
        } else if constexpr (kind == shape::optional) {
            return {.put = &put_content<Model>, .clear = &empty_out<Model>};
        } else if constexpr (kind == shape::map || (kind == shape::sequence && !fixed_list<T>)) {
            return {.put = &put_part<Model>, .clear = &empty_out<Model>};
        } else if constexpr (kind == shape::sequence || kind == shape::tuple || kind == shape::adapted ||
                             usable_variant<Model>) {
            return {.put = &put_part<Model>};
        } else {
            return {};
        }
    }
};

}  // namespace keepsake::detail
