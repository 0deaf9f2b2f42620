#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <keepsake/detail/json/predict/records.hpp>
#include <keepsake/detail/json/predict/skipping.hpp>
#include <keepsake/detail/load/reader.hpp>

// What a patch leaves in an old save: a key that has moved, has an alias or is unknown, and an enumerator's old name.
// Each is dealt with where it stands, by the reader's own policy. If that finds an error, the pass gives up.

namespace keepsake::detail {

/// Its places are offsets in the text.
class surprises final : public load_policy {
public:
    surprises(std::string_view json, const read_options& settings, findings& found)
        : load_policy(settings, found), text(json) {}

    std::string_view text;
    /// The reader's, or else made at the first surprise, so that a small read does not pay for it.
    key_order* order = nullptr;
    std::unique_ptr<key_order> own_order;
    /// The source's, or else its own. It is made at the first value that is skipped.
    std::unique_ptr<key_trail> own_trail;
    std::unique_ptr<key_trail>* trail = &own_trail;
    /// The value that the pass starts at, and what the reader knows of it.
    const char* start = nullptr;
    const surroundings* about = nullptr;
    /// Whether a key has reached a field by an alias, or in another letter case.
    bool took_other_key = false;

    [[nodiscard]] place place_of(const char* p) const { return static_cast<std::size_t>(p - text.data()); }

    /// Only a string is ever named.
    [[nodiscard]] KEEPSAKE_COLD std::string found_at(const place& where) const override {
        std::string scratch;
        std::string_view content;
        parse_string(text.data() + where.offset(), text.data() + text.size(), scratch, content);
        return concat({"the string ", in_quotes(content)});
    }
};

inline skipper skipper_of(predictor& c) {
    std::unique_ptr<key_trail>& trail = *c.policy.trail;
    if (!trail) trail = std::make_unique<key_trail>();
    return {c, c.policy.text, *trail};
}

/// Validates one value and moves past it. `key` is its own in the trail, or 0.
KEEPSAKE_NOINLINE inline const char* predict_skipped(predictor& c, const char* p, key_trail::link key = 0) {
    return skipper_of(c).value(p, key);
}

/// The field of a key that is no field's own name, or `none` to skip it. A field that is given twice ends the pass, so
/// its own name need not be looked for.
KEEPSAKE_NOINLINE inline bool match_odd_key(predictor& c, const char* key, std::string_view name,
                                            const record_progress& record, std::size_t& field) {
    const surroundings* const about = record.start == c.policy.start ? c.policy.about : nullptr;
    if (about != nullptr && (about->has_settled(name) || (!name.empty() && name == about->tag_key))) return true;
    // These have a meaning to the reader.
    if ((!record.tag_key.empty() && name == record.tag_key) || name.starts_with('$') || name == "rid" ||
        name == "references")
        return false;
    const auto no = [](std::size_t /*field*/) { return false; };
    field = c.policy.match_field(c.policy.place_of(key), *record.type->names, name, no, no);
    c.policy.took_other_key = c.policy.took_other_key || field != name_table::none;
    return field != name_table::none ||
           (!record.type->keeps_unknown_keys && c.policy.unknown_key(c.policy.place_of(key)));
}

/// Reads the members from `p` on by the table, and returns the place of the closing brace.
KEEPSAKE_NOINLINE inline const char* predict_by_table(predictor& c, const char* p, const record_progress& record) {
    const read_table& type = *record.type;
    const name_table& names = *type.names;
    const per_field<void*> members(type.part_count);
    type.operations.bind(record.object, members.data());
    if (c.policy.order == nullptr) c.policy.order = (c.policy.own_order = std::make_unique<key_order>()).get();
    key_order& order = *c.policy.order;
    std::size_t turn = key_order::start(names);
    // Objects of one type are nearly always alike, so after an odd one the next comes straight here.
    bool odd = p != record.start;
    std::size_t next_in_order = 0;
    // What makes a key unknown is then the same for every object of the type.
    const bool uses_trail = record.tag_key.empty() && (record.start != c.policy.start || c.policy.about == nullptr);
    key_trail::link last_unknown = 0;
    do {
        const char* const before = p;
        const char* const key = c.past_space(p + 1);
        std::size_t field = order.guess(turn);
        if (field >= names.count && uses_trail) p = skipper_of(c).unknown_members(p, names, last_unknown, c.policy);
        if (field < names.count && is_plain_key(key, c.end, names.name(field))) [[likely]] {
            p = c.past_space(key + names.name(field).size() + 3);
        } else if (p != before) {
            if (p == nullptr) return nullptr;
            odd = true;
            ++turn;
            continue;
        } else {
            std::string_view name;
            p = past_key(c, key, name);
            if (p == nullptr) return nullptr;
            field = order.learn(turn, names.find_written(name));
            odd = odd || field == name_table::none;
            if (field == name_table::none && !match_odd_key(c, key, name, record, field)) return nullptr;
        }
        ++turn;
        if (field == name_table::none) {
            if (uses_trail) skipper_of(c).add_unknown(before, p, names, last_unknown);
            p = predict_skipped(c, p, last_unknown);
        } else {
            if (!record.lacks(field)) return nullptr;
            record.absent[field / 64] &= ~(std::uint64_t{1} << (field % 64));
            odd |= field < next_in_order;
            next_in_order = field;
            p = type.part(field).operations.predict(c, p, members[field]);
        }
        if (p == nullptr) return nullptr;
        p = c.past_space(p);
    } while (c.next_is(p, ','));
    c.odd_types = odd ? c.odd_types | record.type_bit : c.odd_types & ~record.type_bit;
    return p;
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* finish_record(predictor& c, const char* p, const record_progress& record) {
    const read_table& type = *record.type;
    const char* next = skip_space(p == record.start ? p + 1 : p, c.end);
    if (!c.next_is(next, '}')) {
        if (p != record.start && !c.next_is(next, ',')) return nullptr;
        next = predict_by_table(c, p == record.start ? p : next, record);
        if (next == nullptr) return nullptr;
    }
    for (std::size_t word = 0; word * 64 < type.part_count; ++word) c.lacked_field |= record.absent[word] != 0;
    if (record.key_field != no_index && record.lacks(record.key_field)) return nullptr;
    for (std::size_t i = 0; type.has_required && i < type.part_count; ++i) {
        if (type.flags[i].required && record.lacks(i)) return nullptr;
    }
    return c.close(next, '}');
}

KEEPSAKE_NOINLINE KEEPSAKE_ONCE const char* predict_enum_name(predictor& c, const char* start, const enum_table& table,
                                                              std::uint64_t& bits) {
    std::string_view text;
    const char* const p = predict_text(c, start, text);
    if (const std::size_t index = table.names.find_written(text); index != name_table::none) [[likely]] {
        bits = table.values[index];
        return p;
    }
    // Whether a number may stand in quotes depends on where it stands.
    const bool known =
        p != nullptr && !is_number(text) && c.policy.enum_by_name(c.policy.place_of(start), table, text, false, bits);
    return known ? p : nullptr;
}

KEEPSAKE_ONCE std::size_t warnings_so_far(const predictor& c) { return c.policy.notes.count(); }

KEEPSAKE_ONCE std::size_t count_elements(predictor& c, const char* p) {
    std::size_t count = 0;
    p = predict_items(c, p, '[', [&](const char* at) { return ++count, predict_skipped(c, at); });
    return p != nullptr ? count : no_index;
}

/// Whether `root` took the whole text. `graph` may be null if that has no links.
KEEPSAKE_INLINE bool predict_document(surprises& policy, predict_function root, void* out, bool may_lack_fields,
                                      object_graph* graph) {
    if (policy.text.empty()) return false;
    predictor c{policy.text.data() + policy.text.size(), policy.options.limits.max_depth, policy.options, policy};
    c.links.graph = graph;
    const char* const last = root(c, c.past_space(policy.text.data()), out);
    return last != nullptr && (may_lack_fields || !c.lacked_field) && (last == c.end || c.past_space(last) == c.end);
}

KEEPSAKE_ONCE direct text_source::read_direct(reader& r, const read_table& type, void* out) {
    // A scalar gains nothing.
    if (peek(r.at) < token::list) return direct::declined;
    // A list in which something may be odd is as quickly read record by record.
    if (r.misses != 0 && type.kind == shape::sequence && type.part(0).kind == shape::record) return direct::declined;
    surprises policy(text_, r.options, r.notes);
    policy.order = &r.order;
    policy.trail = &trail_;
    policy.start = text_at(r.at.at);
    policy.about = r.about;
    std::size_t known = r.notes.warnings.size();
    predictor c{end(), r.options.limits.max_depth - r.depth, r.options, policy, {}, r.odd_types, false, r.fast};
    // The index has checked the UTF-8.
    c.unchecked = 0;
    const char* const last = type.operations.predict(c, policy.start, out);
    r.odd_types = c.odd_types;
    // A field that was read by an alias may have its own key too, and reading that over it would mix the two.
    if (last == nullptr && policy.took_other_key && r.reads_over) r.met_repeated_key = true;
    if (last == nullptr || (c.lacked_field && r.about->given != nullptr && type.kind != shape::map))
        return direct::failed;
    for (; known != r.notes.warnings.size(); ++known) {
        place& where = r.notes.warnings[known].where;
        where = {this, token_at(text_.data() + where.offset(), r.at.at), r.at.view};
    }
    r.at.at = token_at(last, r.at.at);
    r.fallbacks += policy.fallbacks;
    return direct::done;
}

}  // namespace keepsake::detail
