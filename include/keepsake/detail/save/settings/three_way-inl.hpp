#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <keepsake/core/text.hpp>
#include <keepsake/detail/load/callback.hpp>
#include <keepsake/detail/save/format/body_text.hpp>
#include <keepsake/detail/save/settings/element_merge.hpp>
#include <keepsake/detail/save/settings/three_way.hpp>

namespace keepsake::detail {

/// The type whose text stands for this one's, if that is not null.
inline const facts_table& written_as(const facts_table& type) {
    const bool is_wrapper = (type.kind == shape::adapted && !type.is_bitset) || type.kind == shape::optional;
    return is_wrapper ? written_as(type.part(0)) : type;
}

inline bool is_flags(const facts_table& type) {
    return type.kind == shape::enumeration && type.enumerators->settings.flags;
}

/// A part of free-form JSON has a null type.
class three_way_merge {
public:
    explicit three_way_merge(merge_reach reach) : reach_(reach) {}

    std::string out;
    displaced_part displaced;

    void merge(const three_texts& texts, const facts_table* given) {
        if (texts.ours == texts.base || same_json_number(texts.ours, texts.base)) return take(texts.theirs);
        if (texts.theirs == texts.base || texts.theirs == texts.ours || texts.ours.empty()) return take(texts.ours);

        const facts_table* const type = given != nullptr ? &written_as(*given) : nullptr;
        const shape kind = type != nullptr ? type->kind : shape::free_form;
        if (kind == shape::bytes || (reach_ == merge_reach::fields && kind != shape::record)) return take(texts.ours);
        if (type != nullptr && (type->is_bitset || is_flags(*type))) return merge_bits(texts, *type);
        const char opener = texts.ours[0];
        if ((opener != '{' && opener != '[') || !texts.theirs.starts_with(opener)) return take(texts.ours);

        if (opener == '[') return merge_elements(texts, type);
        if (kind == shape::record) return merge_record(texts, *type);
        if (kind == shape::variant) return merge_variant(texts, *type);
        if (kind == shape::map && type->form == map_form::parallel) return merge_parallel(texts, *type);
        merge_parts(texts, key_of, [&](const named_part& each) {
            merge(each.texts, kind == shape::map     ? &type->part(1)
                              : kind == shape::tuple ? part_at(*type, each.index)
                                                     : nullptr);
        });
    }

private:
    struct named_part {
        std::string name;
        /// The part's position in the merged text, where their parts come first.
        std::size_t index;
        /// A member's key, with its quotes and colon. It is empty in a list.
        std::string_view key{};
        three_texts texts{};
    };

    static constexpr std::array sides{&three_texts::theirs, &three_texts::ours, &three_texts::base,
                                      &three_texts::blank};

    void take(std::string_view text) { out += text; }

    void displace_theirs(const three_texts& texts) {
        if (!displaced) displaced.emplace();
        take(texts.ours);
    }

    void close(char closer) {
        if (out.ends_with(',')) out.pop_back();
        out += closer;
    }

    static constexpr auto key_of = [](const json_items& member, std::size_t /*index*/) { return member.key; };

    static const facts_table* part_at(const facts_table& type, std::size_t index) {
        return index < type.part_count ? &type.part(index) : nullptr;
    }

    static element_texts items_of(std::string_view whole) {
        element_texts items;
        for (json_items item(whole); item.next();) items.push_back(item.value);
        return items;
    }

    void merge_bits(const three_texts& texts, const facts_table& type) {
        const auto merged = type.is_bitset ? merge_bitsets(texts.base, texts.ours, texts.theirs)
                                           : merge_flags(texts.base, texts.ours, texts.theirs, *type.enumerators);
        if (texts.theirs.empty()) return take(texts.ours);
        if (merged) return take(*merged);
        // A bitset may have an adapter of the game's own.
        type.is_bitset ? displace_theirs(texts) : take(texts.ours);
    }

    /// Merges the items that `name_of` gives one name. They go in their order, and then in ours.
    void merge_parts(const three_texts& texts, callback<std::string(const json_items&, std::size_t)> name_of,
                     callback<void(const named_part&)> merge_one) {
        const char opener = texts.ours[0];
        std::vector<named_part> parts;
        std::map<std::pair<std::string, std::size_t>, std::size_t> places;
        for (const auto side : sides) {
            // A multiset holds one name several times.
            std::map<std::string, std::size_t> repeats;
            std::size_t index = 0;
            for (json_items item(texts.*side); (texts.*side).starts_with(opener) && item.next(); ++index) {
                std::string name = name_of(item, index);
                const auto [at, is_new] = places.try_emplace({name, opener == '[' ? repeats[name]++ : 0}, parts.size());
                if (is_new) parts.push_back({std::move(name), parts.size()});
                named_part& each = parts[at->second];
                if (is_new || side == &three_texts::ours) each.key = {item.whole.data(), item.value.data()};
                each.texts.*side = item.value;
            }
        }
        out += opener;
        for (const named_part& each : parts) {
            const std::size_t start = out.size();
            const bool was_displaced = displaced.has_value();
            out += each.key;
            merge_one(each);
            if (displaced && !was_displaced)
                displaced->insert(0, child_pointer("", opener == '{' ? each.name : std::to_string(each.index)));
            const bool is_erased = out.size() == start + each.key.size();
            is_erased ? out.resize(start) : out.push_back(',');
        }
        close(opener == '{' ? '}' : ']');
    }

    void merge_record(three_texts texts, const facts_table& type) {
        for (std::size_t field = 0; field < type.part_count; ++field) {
            if (!type.flags[field].is_version) continue;
            // The fields of another version may mean something else.
            const std::string_view key = type.names->name(field);
            if (member_of(texts.theirs, key) != member_of(texts.ours, key)) return displace_theirs(texts);
            if (member_of(texts.base, key) != member_of(texts.ours, key)) texts.base = {};
        }
        const auto name_of = [&](const json_items& member, std::size_t /*index*/) {
            const std::size_t field = type.names->find_in_any_case(member.key);
            return field != name_table::none ? std::string(type.names->name(field)) : member.key;
        };
        merge_parts(texts, name_of, [&](const named_part& each) {
            three_texts field = each.texts;
            if (field.base.empty() && !field.theirs.empty()) field.base = field.blank;
            merge(field, part_at(type, type.names->find(each.name)));
        });
    }

    static std::string tag_in(std::string_view object, const facts_table& variant) {
        if (!variant.tag_key.empty()) return unquote_json(member_of(object, variant.tag_key)).value_or("");
        json_items member(object);
        return member.next() ? member.key : std::string();
    }

    /// Parts of different alternatives are unrelated, even if they have the same names.
    void merge_variant(three_texts texts, const facts_table& type) {
        const std::string tag = tag_in(texts.ours, type);
        if (tag_in(texts.theirs, type) != tag) return take(texts.ours);
        if (tag_in(texts.base, type) != tag) texts.base = {};
        if (tag_in(texts.blank, type) != tag) texts.blank = {};
        const std::size_t index = type.names->find(tag);
        const facts_table* const content = index != type.other ? part_at(type, index) : nullptr;
        if (!type.tag_key.empty()) return merge(texts, content);
        merge_parts(texts, key_of, [&](const named_part& each) { merge(each.texts, content); });
    }

    void merge_elements(const three_texts& texts, const facts_table* type) {
        if (type != nullptr && type->kind == shape::map) return merge_entries(texts, *type);
        if (type != nullptr && type->sorted) {
            const auto text_of = [](const json_items& item, std::size_t /*index*/) { return std::string(item.value); };
            return merge_parts(texts, text_of, [&](const named_part& each) { merge(each.texts, nullptr); });
        }
        if (type == nullptr || type->length == no_index) return merge_list(texts, type);
        if (items_of(texts.theirs).size() != items_of(texts.ours).size()) return displace_theirs(texts);
        const auto place_of = [](const json_items& /*item*/, std::size_t index) { return std::to_string(index); };
        merge_parts(texts, place_of, [&](const named_part& each) {
            merge(each.texts, part_at(*type, type->kind == shape::tuple ? each.index : 0));
        });
    }

    /// A map as a list: of its values if they hold their keys, or else of objects with a key and a value.
    void merge_entries(const three_texts& texts, const facts_table& map) {
        const bool is_keyed = map.form == map_form::keyed;
        const auto name_of = [&](const json_items& entry, std::size_t /*index*/) {
            if (!map.unique || (is_keyed && map.key_field == no_index)) return std::string(entry.value);
            return std::string(
                member_of(entry.value, is_keyed ? map.part(1).names->name(map.key_field) : map.names->name(0)));
        };
        merge_parts(texts, name_of, [&](const named_part& entry) {
            const three_texts& both = entry.texts;
            if (is_keyed) return merge(both, &map.part(1));
            if (!both.ours.starts_with('{') || !both.theirs.starts_with('{')) return merge(both, nullptr);
            merge_parts(both, key_of, [&](const named_part& side) {
                merge(side.texts, &map.part(side.name == map.names->name(0) ? 0 : 1));
            });
        });
    }

    /// A list of keys beside a list of values is merged as the list of entries that it stands for.
    void merge_parallel(const three_texts& texts, const facts_table& map) {
        std::array<std::string_view, 2> labels;
        json_items member(texts.ours);
        for (std::string_view& label : labels) {
            if (member.next()) label = {member.whole.data(), member.value.data()};
        }
        const auto zipped = [&](std::string_view object) {
            const element_texts keys = items_of(member_of(object, map.names->name(0)));
            const element_texts values = items_of(member_of(object, map.names->name(1)));
            std::string list = "[";
            for (std::size_t i = 0; i < (std::min)(keys.size(), values.size()); ++i)
                list += concat({i != 0 ? ",{" : "{", labels[0], keys[i], ",", labels[1], values[i], "}"});
            return list + ']';
        };
        const std::size_t start = out.size();
        merge_entries({zipped(texts.base), zipped(texts.ours), zipped(texts.theirs)}, map);
        const std::string entries = out.substr(start);
        out.resize(start);
        for (std::size_t side = 0; side < labels.size(); ++side) {
            out += concat({side == 0 ? "{" : ",", labels[side], "["});
            for (const std::string_view entry : items_of(entries))
                out.append(member_of(entry, map.names->name(side))).push_back(',');
            close(']');
        }
        out += '}';
    }

    void merge_list(const three_texts& texts, const facts_table* type) {
        element_texts base = items_of(texts.base.starts_with('[') ? texts.base : "[]");
        element_texts ours = items_of(texts.ours);
        element_texts theirs = items_of(texts.theirs);
        // A list of bools is a bitset that grows.
        const bool has_bools = type != nullptr && type->kind == shape::sequence && type->part(0).kind == shape::boolean;
        if (has_bools && base.size() <= (std::min)(ours.size(), theirs.size())) {
            const std::size_t size = (std::max)(ours.size(), theirs.size());
            for (element_texts* const side : {&base, &ours, &theirs}) side->resize(size, "false");
            for (std::size_t i = 0; i < size; ++i) theirs[i] = ours[i] != base[i] ? ours[i] : theirs[i];
        } else if (std::optional<element_texts> merged = list_merge::of(base, ours, theirs)) {
            theirs = std::move(*merged);
        } else {
            return displace_theirs(texts);
        }
        out += '[';
        for (const std::string_view element : theirs) out.append(element).push_back(',');
        close(']');
    }

    merge_reach reach_;
};

KEEPSAKE_ONCE std::string merge_changes(const three_texts& texts, const facts_table* type, displaced_part& displaced,
                                        merge_reach reach) {
    if (texts.ours == texts.base) return std::string(texts.theirs);
    if (type == nullptr) {
        if (texts.theirs != texts.base && texts.theirs != texts.ours) displaced.emplace();
        return std::string(texts.ours);
    }
    three_way_merge work(reach);
    work.merge(texts, type);
    if (work.displaced) displaced = std::move(work.displaced);
    return std::move(work.out);
}

KEEPSAKE_ONCE bool has_parts(std::string_view text, const facts_table& type) {
    return text.starts_with('{') || text.starts_with('[') || written_as(type).is_bitset || is_flags(written_as(type));
}

}  // namespace keepsake::detail
