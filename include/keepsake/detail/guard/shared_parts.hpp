#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <keepsake/detail/migration/run.hpp>
#include <keepsake/json/read.hpp>
#include <keepsake/json/write.hpp>

// Made-up saves differ in one place, and there are several for each place. So that the work is not the number of places
// times the size of a save, all that they have in common is a slice of one text. Copying and comparing a slice costs
// next to nothing, and only the migration's own look into it opens it.

namespace keepsake::detail::guard {

class shared_parts {
public:
    /// The same value, as a slice if it is a list or an object.
    value share(value whole) {
        if (whole.size() == 0) return whole;
        constexpr limits most{.max_depth = 1024};
        result<std::string> json = to_json(whole, {.limits = most});
        if (!json) return whole;
        const auto text = std::make_shared<text_source>(*std::move(json), false, most.max_depth);
        place root(text.get(), 0, 0);
        if (!text->index() && text->slice(root, whole)) texts_.emplace(text.get(), text);
        return whole;
    }

    [[nodiscard]] bool has(const place& at) const { return texts_.contains(at.in); }

private:
    std::map<const source*, std::shared_ptr<source>> texts_;
};

/// Whether a value is a slice that need not be opened to see that it has no such key at any depth.
inline bool surely_lacks(const value& json, std::string_view key) {
    const std::string_view text = unread_part(json) != nullptr ? unread_part(json)->text() : std::string_view();
    return !text.empty() && text.find(key) == std::string_view::npos;
}

/// Reads one level of an input, and leaves the lists and objects in it as slices.
inline result<void> read_as_slices(value& out, const input& from, const read_options& options) {
    static constexpr read_table any = [] {
        read_table type{};
        type.kind = shape::free_form;
        type.operations.read = [](reader& r, const read_table& /*type*/, void* to) {
            return r.at.in->read_level(r.at, *static_cast<value*>(to));
        };
        return type;
    }();
    return read_document(in_place_reader(any), &out, from, options);
}

}  // namespace keepsake::detail::guard
