#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/core/compiler.hpp>
#include <keepsake/detail/json/reader/reader.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

/// Fills an object in n log n time: keys are added unchecked, and repeated ones are found by sorting at the end.
class object_builder {
public:
    object_builder(reader& r, value::object& out)
        : r_(r), out_(out), members_(unchecked_members(out)), first_key_(r.open_keys.size()) {
        out.clear();
    }
    object_builder(const object_builder&) = delete;
    object_builder& operator=(const object_builder&) = delete;
    ~object_builder() { r_.open_keys.resize(first_key_); }

    /// Reads the value that the reader is at.
    bool add(token key, std::string_view name) {
        r_.open_keys.emplace_back(key, members_.size());
        if (members_.empty()) members_.reserve(4);
        value::member& member = members_.emplace_back();
        member.key = name;
        return read_free_form(r_, member.value);
    }

    KEEPSAKE_NOINLINE bool finish() {
        const auto first = r_.open_keys.begin() + static_cast<std::ptrdiff_t>(first_key_);
        const auto last = r_.open_keys.end();
        std::sort(first, last, [&](const auto& a, const auto& b) {
            const std::string& left = members_[a.second].key;
            const std::string& right = members_[b.second].key;
            if (left.size() != right.size()) return left.size() < right.size();
            const int order = left.compare(right);
            return order != 0 ? order < 0 : a.second < b.second;
        });
        std::vector<bool> replaced;
        for (auto at = first; last - at > 1; ++at) {
            if (members_[at[0].second].key != members_[at[1].second].key) continue;
            if (!r_.repeated_key(*at[1].first)) return false;
            replaced.resize(members_.size());
            replaced[at[0].second] = true;
        }
        if (!replaced.empty()) remove(replaced);
        index_members(out_);
        return true;
    }

private:
    KEEPSAKE_COLD void remove(const std::vector<bool>& replaced) {
        std::vector<value::member> kept;
        for (std::size_t i = 0; i < members_.size(); ++i) {
            if (!replaced[i]) kept.push_back(std::move(members_[i]));
        }
        members_ = std::move(kept);
    }

    reader& r_;
    value::object& out_;
    std::vector<value::member>& members_;
    std::size_t first_key_;
};

inline bool read_members(reader& r, value::object& out) {
    object_builder members(r, out);
    const auto read_member = [&] {
        const token key = r.at;
        std::string_view name;
        return r.take_key(name) && members.add(key, name);
    };
    return r.each_item('}', read_member) && members.finish();
}

KEEPSAKE_ONCE bool read_free_form(reader& r, value::object& out) {
    if (r.peek() != '{') return r.mismatch("an object");
    return r.links != nullptr ? r.links->read_kept(out) : read_members(r, out);
}

KEEPSAKE_ONCE bool read_free_form(reader& r, value& out) {
    std::string_view text;
    bool flag = false;
    if (r.peek() == '{') return read_free_form(r, *(out = value::object()).as_object());
    if (r.peek() == '[') {
        value::array& elements = *(out = value::array()).as_array();
        return r.each_item(']', [&] { return read_free_form(r, elements.emplace_back()); });
    }
    if (r.take_string(text)) {
        out = text;
    } else if (r.take_bare_number(text)) {
        out = value(number_text{std::string(text)});
    } else if (r.take_until(parse_boolean(r.here(), r.end(), flag))) {
        out = flag;
    } else if (r.take_null()) {
        out = nullptr;
    } else {
        return false;
    }
    return true;
}

}  // namespace keepsake::detail
