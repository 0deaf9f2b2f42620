#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <keepsake/detail/load/containers.hpp>

namespace keepsake::detail {

/// Takes the keys that no field has. A function pointer, so that only a program that keeps them gets the code.
struct key_sink {
    value::object& kept;
    bool (*add)(reader& r, value::object& kept, const place& key, std::string_view name);
};

/// Reads the object that the reader is at, and finds the field of each key.
class field_matcher {
public:
    KEEPSAKE_INLINE field_matcher(reader& r, const field_rules& rules, const key_sink* sink)
        : r_(r), rules_(rules), sink_(sink), about_(*r.about), start_(r.at), is_given_(rules.names.count) {
        std::fill_n(is_given_.data(), rules.names.count, false);
    }

    /// Calls `read(field)` at the value of each field.
    template <class Read> KEEPSAKE_INLINE bool run(bool has_required, Read read) {
        reader& r = r_;
        if (r.peek() != token::object) return r.mismatch("an object");
        const name_table& names = rules_.names;
        std::size_t turn = key_order::start(names);
        const auto read_member = [&](const items& all) {
            std::size_t field = r.order.guess(turn);
            if (field >= names.count || !is_key(all.key, names.name(field))) [[unlikely]] {
                std::size_t found = name_table::none;
                if (!take_unusual_key(all, found)) return false;
                field = r.order.learn(turn, found);
            }
            ++turn;
            if (field == name_table::none) return true;
            if (std::exchange(is_given_[field], true) && !repeat(all.key)) return false;
            if (r.looks_ahead && is_superseded(field, all)) return r.skip_value();
            const place start = r.at;
            return read(field) || (rules_.salvages(field) && r.drop(start, false));
        };
        return r.each_item(read_member) && (!has_required || check_required());
    }

    /// Whether the object has a key for a field, before or after the present one.
    bool has(std::size_t field) { return is_given_[field] || claim_on(field).member != 0; }

private:
    /// The last key that reaches a field by its own name or, if none does, by an alias.
    struct claim {
        std::size_t member = 0;
        bool is_own_name = false;
    };

    /// The reader has seen to the versions before it comes to the fields.
    KEEPSAKE_NOINLINE bool check_required() {
        return r_.check_required(start_, rules_,
                                 [&](std::size_t field) { return is_given_[field] || rules_.flags[field].is_version; });
    }

    /// A key in a new place, with an escape, an alias, one in another letter case, or an unknown one. Leaves `field` at
    /// `none` if it has read the value too.
    KEEPSAKE_NOINLINE bool take_unusual_key(const items& all, std::size_t& field) {
        if (rules_.has_identity && is_key(all.key, "$id")) return r_.skip_value();
        std::string_view name = about_.tag_key;
        if ((name.empty() || !is_key(all.key, name)) && r_.text_at(all.key, name) == token::fault) return false;
        if (rules_.has_identity && name == "$id") return r_.skip_value();
        if (!name.empty() && name == about_.tag_key) {
            return !std::exchange(has_tag_, true)
                       ? r_.skip_value()
                       : r_.fail(all.key, make_diagnostic(errc::duplicate_key, "the type key is given twice"));
        }
        field = r_.match_field(
            all.key, rules_.names, name, [&](std::size_t i) { return is_given_[i]; },
            [&](std::size_t i) { return claim_on(i).is_own_name; });
        if (field != name_table::none) return true;
        if (about_.has_settled(name) || about_.kept_field != no_index || is_metadata(name)) return r_.skip_value();
        if (sink_ != nullptr) return sink_->add(r_, sink_->kept, all.key, name);
        if (!is_reference(all, name)) return r_.unknown_key(all.key) && r_.skip_value();
        const std::string advice = lenient_advice(r_.options, "load a copy of its object");
        return r_.reject(start_, errc::type_mismatch, "an object with its fields",
                         advice.empty() ? "it is a reference" : "it is a reference; " + advice);
    }

    /// What Newtonsoft and Unity add to an object. A record that keeps unknown keys keeps what is not ours to write.
    [[nodiscard]] bool is_metadata(std::string_view name) const {
        if (name == "references" && r_.follows_references && r_.references->has_rows(&r_.at))
            return sink_ == nullptr || r_.links != nullptr;
        if (about_.tag_key == "$type" && (name == "$rows" || (name == "$id" && sink_ == nullptr))) return true;
        return sink_ == nullptr && r_.options.lenient && (name == "$id" || name == "$type");
    }

    /// Whether this is the only key of a reference, which was not followed.
    [[nodiscard]] bool is_reference(items all, std::string_view name) const {
        place at = r_.at;
        return all.begun == 1 && (name == "$ref" || (name == "rid" && r_.references->has_rows())) &&
               peek(at) < token::list && leap(at) && next(all, at) == advance::end;
    }

    /// Looks through the whole object, once. Damage ends the search, and is met again by the read.
    KEEPSAKE_COLD claim claim_on(std::size_t wanted) {
        if (!claims_.empty()) return claims_[wanted];
        claims_.resize(rules_.names.count);
        // The key that is being matched may lie in the reader's scratch text.
        std::string scratch;
        look_through(start_, [&](const items& all, const place&) {
            std::string_view name;
            place key = all.key;
            if (key.in->take(key, name, scratch) == token::fault) return false;
            if (const std::size_t field = rules_.names.find(name); field != name_table::none) {
                const bool is_own_name = rules_.names.name(field) == name;
                if (is_own_name || !claims_[field].is_own_name) claims_[field] = {all.begun, is_own_name};
            }
            return true;
        });
        return claims_[wanted];
    }

    /// Two objects would mix their fields, and pointers may lead into any value.
    KEEPSAKE_COLD bool is_superseded(std::size_t field, const items& all) {
        return (r_.peek() == token::object || r_.links != nullptr) && claim_on(field).member > all.begun;
    }

    KEEPSAKE_COLD bool repeat(const place& key) {
        return r_.repeated_key(key) && (r_.looks_ahead || (r_.met_repeated_key = true, false));
    }

    reader& r_;
    const field_rules& rules_;
    const key_sink* sink_;
    const surroundings& about_;
    place start_;
    per_field<bool> is_given_;
    bool has_tag_ = false;
    std::vector<claim> claims_;
};

/// A field that has more to it than its value.
KEEPSAKE_NOINLINE inline bool read_special_field(reader& r, const surroundings& record, const read_table& type,
                                                 std::size_t field, void* member, bool lacks_selector) {
    if (field == record.kept_field || type.flags[field].is_version) return r.skip_value();
    const surroundings known{.drops_unknown = type.flags[field].drop_unknown,
                             .lacks_selector = lacks_selector,
                             .given = record.given != nullptr ? &record.given->fields[field] : nullptr};
    if (!r.with(known, [&] { return r.read(type.part(field), member); })) return false;
    if (known.given != nullptr) known.given->given = true;
    return true;
}

KEEPSAKE_NOINLINE inline bool read_fields(reader& r, const read_table& type, void* const* members,
                                          const key_sink* sink) {
    const surroundings& about = *r.about;
    const field_rules rules{*type.names, type.flags, true, about.key_field, type.has_identity};
    if (about.given != nullptr) about.given->start(type.part_count);
    const bool all_special = about.given != nullptr || about.kept_field != no_index;
    field_matcher keys(r, rules, sink);
    return keys.run(type.has_required || about.key_field != no_index, [&](std::size_t field) {
        const field_flags& is = type.flags[field];
        if (all_special || is.drop_unknown || is.is_version || is.is_union) [[unlikely]]
            return read_special_field(r, about, type, field, members[field],
                                      is.is_union && !keys.has(type.part(field).operations.selector_field));
        return r.read(type.part(field), members[field]);
    });
}

/// Tries the fast path on a record that is a part of something else. If it fails, the record is read over what it has
/// filled, which gives the same unless a field is then left out or migrated.
KEEPSAKE_INLINE direct read_over(reader& r, const read_table& type, void* out) {
    if (type.operations.has_links || type.operations.has_versions || r.options.salvage || r.looks_ahead ||
        r.about->key_field != no_index || r.about->kept_field != no_index || r.about->given != nullptr ||
        r.at == r.last_miss)
        return direct::declined;
    r.reads_over = true;
    const direct tried = r.read_direct(type, out);
    r.reads_over = false;
    return tried;
}

template <> KEEPSAKE_ONCE bool read_as<shape::record>(reader& r, const read_table& type, void* out) {
    return r.unless_done(read_over(r, type, out), [&] {
        const per_field<void*> members(type.part_count);
        type.operations.bind(out, members.data());
        return !r.met_repeated_key && read_fields(r, type, members.data(), nullptr);
    });
}

KEEPSAKE_ONCE bool read_keeping_unknown_keys(reader& r, const read_table& type, void* out) {
    if (r.peek() != token::object) return r.mismatch("an object");
    const per_field<void*> members(type.part_count);
    type.operations.bind(out, members.data());
    const key_sink sink{*static_cast<value::object*>(members[type.part_count]), &read_member};
    sink.kept.clear();
    const place start = r.at;
    if (!read_fields(r, type, members.data(), &sink)) return false;
    if (r.links != nullptr && sink.kept.contains("$id")) r.links->note_holder(sink.kept, start);
    return true;
}

}  // namespace keepsake::detail
