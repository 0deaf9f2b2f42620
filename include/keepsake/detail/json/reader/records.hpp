#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/json/reader/free_form.hpp>
#include <keepsake/detail/json/reader/reader.hpp>

namespace keepsake::detail {

/// Takes the keys that no field has. A function pointer, so that only a program that keeps them gets the code.
struct key_sink {
    void* state;
    bool (*add)(void* state, token key, std::string_view name);
};

/// Reads the object that opens here, and finds the field of each key.
class field_matcher {
public:
    KEEPSAKE_INLINE field_matcher(reader& r, const field_rules& rules, const key_sink* sink)
        : r_(r), rules_(rules), sink_(sink), start_(r.at), keys_(rules.names.count) {
        std::fill_n(keys_.data(), rules.names.count, nullptr);
    }

    /// Calls `read(field)` at the value of each field.
    template <class Read> KEEPSAKE_INLINE bool run(bool has_required, Read read) {
        reader& r = r_;
        if (r.peek() != '{') return r.mismatch("an object");
        const std::size_t inside = r.depth + 1;
        const name_table& names = rules_.names;
        key_order::place place = key_order::start(names);
        const auto read_member = [&] {
            const token key = r.at;
            std::size_t field = r.order.guess(place);
            if (field < names.count && is_plain_key(r.here(), r.end(), names.name(field))) [[likely]] {
                r.at += 2;
            } else {
                std::size_t found = name_table::none;
                if (!take_unusual_key(found)) return false;
                field = r.order.learn(place, found);
            }
            ++place;
            if (field == name_table::none) return true;
            if (keys_[field] != nullptr && !repeat(keys_[field], key)) return false;
            keys_[field] = key;
            if (!r.superseded.empty() && std::binary_search(r.superseded.begin(), r.superseded.end(), r.at)) {
                return r.skip_value();
            }
            if (rules_.flags[field].drop_unknown) r.dropping = r.at;
            return read(field) || (rules_.salvages(field) && r.drop(key + 2, inside, false));
        };
        return r.each_item('}', read_member) && (!has_required || check_required());
    }

private:
    KEEPSAKE_NOINLINE bool check_required() {
        return r_.check_required(*start_, rules_, [&](std::size_t field) { return keys_[field] != nullptr; });
    }

    /// A key in a new place, with an escape or a space, an alias, one in another letter case, or an unknown one. Leaves
    /// `field` at `none` if it has read the value too.
    KEEPSAKE_NOINLINE bool take_unusual_key(std::size_t& field) {
        const token key = r_.at;
        std::string_view name;
        // The variant has read its tag already.
        if (key == r_.tag.key) return r_.at += 3, true;
        if (!r_.take_key(name)) return false;
        if (rules_.has_identity && name == "$id") return r_.skip_value();
        if (start_ == r_.tag.object && name == r_.tag.name) {
            return r_.fail(*key, make_diagnostic(errc::duplicate_key, "the type key is given twice"));
        }
        field = r_.match_field(
            *key, rules_.names, name, [&](std::size_t i) { return keys_[i] != nullptr; },
            [&](std::size_t i) { return has_own_key(i); });
        if (field != name_table::none) return true;
        if (is_metadata(name) || start_ == r_.keeper.object) return r_.skip_value();
        if (sink_ == nullptr && is_reference(key, name)) {
            const std::string advice = lenient_advice(r_.options, "load a copy of its object");
            return r_.reject(*start_, errc::type_mismatch, "an object with its fields",
                             advice.empty() ? "it is a reference" : "it is a reference; " + advice);
        }
        return sink_ != nullptr ? sink_->add(sink_->state, key, name) : r_.unknown_key(*key) && r_.skip_value();
    }

    /// What Newtonsoft and Unity add to an object. A record that keeps unknown keys keeps what is not ours to write.
    [[nodiscard]] bool is_metadata(std::string_view name) const {
        if (r_.at == r_.table_of_rows) return sink_ == nullptr || r_.links != nullptr;
        if (start_ == r_.tag.object && r_.tag.name == "$type" &&
            (name == "$rows" || (name == "$id" && sink_ == nullptr)))
            return true;
        return sink_ == nullptr && r_.options.lenient && (name == "$id" || name == "$type");
    }

    /// One that is left to be met here is not being followed.
    [[nodiscard]] bool is_reference(token key, std::string_view name) const {
        if (key != start_ + 1 || r_.peek() == '\0' || r_.peek(r_.at + 1) != '}') return false;
        return name == "$ref" || (name == "rid" && r_.has_rows());
    }

    /// Looks through the whole object, once, and stays.
    KEEPSAKE_COLD bool has_own_key(std::size_t field) {
        if (own_keys_.empty()) {
            own_keys_.resize(rules_.names.count);
            // The key that is being matched may lie in the scratch text.
            std::string held(std::exchange(r_.scratch, {}));
            const token at = std::exchange(r_.at, start_);
            const std::size_t depth = r_.depth--;
            // A fault in the text ends the search, and is met again by the read.
            r_.each_item('}', [&] {
                std::string_view name;
                if (!r_.take_key(name)) return false;
                if (const std::size_t i = rules_.names.find_written(name); i != name_table::none) own_keys_[i] = 1;
                return r_.skip_value();
            });
            r_.at = at;
            r_.depth = depth;
            r_.scratch = std::move(held);
        }
        return own_keys_[field] != 0;
    }

    /// Reading a second object over the first would mix their fields, and pointers may lead into any value, so the
    /// first is noted, for a new try to skip.
    KEEPSAKE_COLD bool repeat(token earlier_key, token key) {
        if (r_.peek(earlier_key + 2) == '{' || r_.links != nullptr) r_.superseded_found.push_back(earlier_key + 2);
        return r_.repeated_key(*key);
    }

    reader& r_;
    const field_rules& rules_;
    const key_sink* sink_;
    token start_;
    per_field<token> keys_;
    std::vector<char> own_keys_;
};

KEEPSAKE_NOINLINE inline bool read_fields(reader& r, const read_table& type, void* const* members,
                                          const key_sink* sink) {
    const field_rules rules{*type.names, type.flags, true, r.keyed.object == r.at ? r.keyed.field : no_index,
                            type.has_identity};
    const std::size_t kept_field = r.keeper.object == r.at ? r.keeper.field : no_index;
    given_fields* const given = r.given.object == r.at ? r.given.fields : nullptr;
    if (given != nullptr) given->fields = std::vector<given_fields>(type.part_count);
    return field_matcher(r, rules, sink).run(type.has_required || rules.key_field != no_index, [&](std::size_t field) {
        if (field == kept_field) [[unlikely]]
            return r.skip_value();
        if (given != nullptr) [[unlikely]]
            r.given = {r.at, &given->fields[field]};
        const bool read = r.read(type.part(field), members[field]);
        if (given != nullptr && read) [[unlikely]]
            given->fields[field].given = true;
        return read;
    });
}

template <> KEEPSAKE_ONCE bool read_as<shape::record>(reader& r, const read_table& type, void* out) {
    const per_field<void*> members(type.part_count);
    type.operations.bind(out, members.data());
    return read_fields(r, type, members.data(), nullptr);
}

KEEPSAKE_ONCE bool read_keeping_unknown_keys(reader& r, const read_table& type, void* out) {
    if (r.peek() != '{') return r.mismatch("an object");
    const per_field<void*> members(type.part_count);
    type.operations.bind(out, members.data());
    struct kept_keys {
        reader& r;
        value::object& out;
    } kept{r, *static_cast<value::object*>(members[type.part_count])};
    kept.out.clear();
    const key_sink sink{&kept, [](void* to, token key, std::string_view name) {
                            const kept_keys& keys = *static_cast<kept_keys*>(to);
                            return read_member(keys.r, keys.out, key, name);
                        }};
    const token start = r.at;
    if (!read_fields(r, type, members.data(), &sink)) return false;
    if (r.links != nullptr && kept.out.contains("$id")) r.links->note_holder(kept.out, start);
    return true;
}

}  // namespace keepsake::detail
