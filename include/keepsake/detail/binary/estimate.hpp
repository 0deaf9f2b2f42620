#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>

#include <keepsake/core/limits.hpp>
#include <keepsake/detail/binary/layout.hpp>

namespace keepsake::detail::bin {

/// Adds up the bytes that a value will take, so that a long write needs one allocation. It runs no adapter and makes no
/// JSON, so such parts count as one byte.
class estimate {
public:
    explicit estimate(const limits& most) : most_(most) {}

    std::uint64_t total = 0;

    /// False once it has met a limit, as the write will.
    template <class Model> bool add([[maybe_unused]] const typename Model::type& value, std::size_t depth) {
        using T = typename Model::type;
        constexpr shape kind = Model::kind;
        if constexpr (extent_of<Model>.fixed) {
            total += extent_of<Model>.least;
        } else if constexpr ((kind == shape::string && !char_buffer<T>) || kind == shape::bytes) {
            add_run(std::size(value), 1);
        } else if (depth > most_.max_depth || total > most_.max_size) {
            return false;
        } else if constexpr (kind == shape::optional) {
            return ++total, !value || add<typename Model::element>(content_of<Model>(value), depth);
        } else if constexpr (has_parts<Model>) {
            return each_part<Model>(value,
                                    [&]<class Part>(Part, const auto& part) { return add<Part>(part, depth + 1); });
        } else if constexpr (kind == shape::sequence || kind == shape::map) {
            return add_items<Model>(value, depth + 1);
        } else if constexpr (usable_variant<Model>) {
            return ++total, add_alternative(value, depth + 1, alternative_indices<T>{});
        } else {
            ++total;
        }
        return true;
    }

private:
    void add_run(std::uint64_t count, std::size_t each) {
        total += (static_cast<unsigned>(std::bit_width(count | 1U)) + 6) / 7 + count * each;
    }

    template <class Model> bool add_items(const typename Model::type& items, std::size_t depth) {
        add_run(items.size(), 0);
        if constexpr (Model::kind == shape::map) {
            for (const auto& entry : items) {
                if constexpr (Model::layout::form != map_form::keyed) add<typename Model::key>(entry.first, depth);
                if (!add<typename Model::mapped>(entry.second, depth)) return false;
            }
        } else if constexpr (constexpr extent each = extent_of<typename Model::element>; each.fixed) {
            total += std::uint64_t{items.size()} * each.least;
        } else {
            for (const auto& item : items) {
                if (!add<typename Model::element>(item, depth)) return false;
            }
        }
        return true;
    }

    template <class Variant, std::size_t... I>
    bool add_alternative(const Variant& held, std::size_t depth, std::index_sequence<I...> /*tags*/) {
        using tags = tags_of<Variant>;
        const std::size_t index = tags::index(held);
        return ((I != index || add<alternative_model<Variant, I>>(tags::template get<I>(held), depth)) && ...);
    }

    const limits& most_;
};

/// 0 if the value is past a limit.
template <class Model> std::size_t estimate_root(const void* object, const limits& most) {
    estimate size(most);
    const bool fits = size.add<Model>(*static_cast<const typename Model::type*>(object), 0);
    return fits && size.total <= most.max_size ? static_cast<std::size_t>(size.total) : 0;
}

}  // namespace keepsake::detail::bin
