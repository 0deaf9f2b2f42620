#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/detail/load/source.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// `source::read_level`, with the calls that stay in one source inlined.
template <class Source> bool read_level_in(Source& in, place& at, value& out) {
    std::string scratch;
    std::string_view text;
    const auto take = [&](place& one) {
        return one.in == &in ? in.take(one, text, scratch) : one.in->take(one, text, scratch);
    };
    token kind = take(at);
    if (kind < token::list) return set_scalar(out, kind, text);
    out = kind == token::list ? value(value::array()) : value(value::object());
    value::array* const elements = out.as_array();
    value::object* const members = out.as_object();
    // Many a step adds one key before it erases another.
    const std::size_t count = in.count_items(at);
    members != nullptr ? reserve_members(*members, count + 1) : elements->reserve(count);
    items all(at);
    advance step{};
    while ((step = in.next(all, at)) == advance::item) {
        bool is_repeated = false;
        if (place key = all.key; members != nullptr && take(key) == token::fault) return false;
        value& item = members != nullptr ? add_last(*members, text, is_repeated) : elements->emplace_back();
        if (is_repeated) all.key.in->note_repeated_key(all.key);
        kind = take(at);
        if (!(kind < token::list ? set_scalar(item, kind, text) : at.in->slice(at, item))) return false;
    }
    return step == advance::end;
}

/// A tree of values. A place is the address of a value or, with its lowest bit set, of a key. An item that nobody has
/// opened is shown where it lies in its own source.
class tree_source final : public source {
public:
    /// The tree, unless it is the caller's.
    value own;
    bool is_borrowed = false;

    /// `item` is in the tree.
    place place_of(const value& item, std::size_t view) {
        if (const unread* const slice = unread_part(item)) return slice->where(view);
        return {this, reinterpret_cast<std::uintptr_t>(&as_it_stands(item)), view};
    }

    [[nodiscard]] token peek(const place& at) override {
        return is_name(at) ? token::string : static_cast<token>(static_cast<int>(value_at(at).type()) + 1);
    }

    token take(place& at, std::string_view& text, std::string& /*scratch*/) override {
        const token kind = peek(at);
        if (kind == token::number) text = value_at(at).number_text();
        if (kind == token::string) text = is_name(at) ? name_at(at) : *value_at(at).as_string();
        if (kind == token::boolean) text = value_at(at).get<bool>() == true ? "true" : "false";
        if (kind == token::null) text = "null";
        return kind;
    }

    advance next(items& all, place& at) override {
        const std::size_t index = all.begun++;
        const value& whole = value_at(all.whole);
        if (const value::array* const elements = whole.as_array()) {
            if (index == elements->size()) return at = all.whole, advance::end;
            return at = place_of((*elements)[index], all.whole.view), advance::item;
        }
        const value::object& members = *whole.as_object();
        auto member = index == 0 ? members.begin() : std::bit_cast<iterator>(static_cast<std::uintptr_t>(all.resume));
        if (member == members.end()) return at = all.whole, advance::end;
        all.key = {this, reinterpret_cast<std::uintptr_t>(&member->key) + 1, all.whole.view};
        at = place_of(member->value, all.whole.view);
        all.resume = std::bit_cast<std::uintptr_t>(++member);
        return advance::item;
    }

    [[nodiscard]] bool is_key(const place& key, std::string_view name) override {
        return is_same_key(name_at(key), name);
    }
    bool skip(place& /*at*/, std::size_t /*depth*/) override { return true; }
    bool leap(place& /*at*/) override { return true; }
    [[nodiscard]] std::size_t count_items(const place& container) override { return value_at(container).size(); }
    bool read_level(place& at, value& out) override { return read_level_in(*this, at, out); }
    bool slice(place& at, value& out) override { return out = is_borrowed ? value_at(at) : value(unread(at)), true; }
    [[nodiscard]] bool is_end(const place& /*at*/) override { return true; }
    [[nodiscard]] position locate(const place& at) override { return {pointer<char>(at.at)}; }

private:
    using iterator = value::object::const_iterator;

    template <class T> static const T* pointer(std::uint64_t address) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a place holds any source's position as a number.
        return reinterpret_cast<const T*>(static_cast<std::uintptr_t>(address));
    }
    static bool is_name(const place& at) { return at.at % 2 != 0; }
    static const std::string& name_at(const place& at) { return *pointer<std::string>(at.at - 1); }
    static const value& value_at(const place& at) { return *pointer<value>(at.at); }
};

}  // namespace keepsake::detail
