#pragma once

// Applies the changes of one copy of a value to a file that someone else has changed since that copy was read.

#include <string>
#include <string_view>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/table/type_table.hpp>

namespace keepsake::detail {

/// Three texts of one type, all as the writer makes them with the same options.
struct three_texts {
    /// What both sides started from.
    std::string_view base;
    std::string_view ours;
    std::string_view theirs;
};

/// A text with the changes of both sides. Where both have set one value, ours wins. It fails where both have changed a
/// list in ways that do not add up. Null stands for a type whose parts cannot be taken apart, as they refer to each
/// other by number.
result<std::string> merge_changes(const three_texts& texts, const facts_table* type);

}  // namespace keepsake::detail

#if defined(KEEPSAKE_BODIES)

#include <algorithm>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <keepsake/json/text.hpp>

namespace keepsake::detail {

/// A part that a side lacks has an empty text, and a part whose type is not known has a null one.
class three_way_merge {
public:
    std::string out;
    /// The JSON Pointer of the list that could not be merged.
    std::string conflict;

    bool merge(const three_texts& texts, const facts_table* type) {
        if (texts.ours == texts.base) return take(texts.theirs);
        const char opener = texts.ours.empty() ? '\0' : texts.ours[0];
        const bool has_parts = (opener == '{' || opener == '[') && texts.theirs.starts_with(opener);
        if (texts.theirs == texts.base || texts.theirs == texts.ours || !has_parts) return take(texts.ours);

        while (type != nullptr && (type->kind == shape::adapted || type->kind == shape::optional))
            type = &type->part(0);
        const shape kind = type != nullptr ? type->kind : shape::free_form;
        if (kind == shape::variant && tag_in(texts.ours, *type) != tag_in(texts.theirs, *type)) return take(texts.ours);
        if (kind == shape::map && type->form == map_form::parallel) return false;
        if (opener == '{' || (type != nullptr && (type->unique || type->length != no_index))) {
            return merge_parts(texts, type);
        }
        return merge_list(texts);
    }

private:
    struct part {
        /// With its quotes and colon, in an object.
        std::string_view key;
        three_texts texts;
    };

    bool take(std::string_view text) {
        out += text;
        return true;
    }

    void close(char closer) {
        if (out.ends_with(',')) out.pop_back();
        out += closer;
    }

    static std::string_view member_in(std::string_view object, std::string_view key) {
        for (json_items member(object); member.next();) {
            if (member.key == key) return member.value;
        }
        return {};
    }

    static std::string tag_in(std::string_view object, const facts_table& variant) {
        if (!variant.tag_key.empty()) return std::string(member_in(object, variant.tag_key));
        json_items member(object);
        return member.next() ? member.key : std::string();
    }

    /// What tells an element of a set, a map or an array from the others.
    static std::string name_in_list(std::string_view element, std::size_t index, const facts_table& list) {
        if (!list.unique) return std::to_string(index);
        if (list.kind != shape::map) return std::string(element);
        if (list.key_field != no_index)
            return std::string(member_in(element, list.part(1).names->name(list.key_field)));
        json_items key(element);
        return std::string(key.next() ? key.value : element);
    }

    static const facts_table* type_of_part(const facts_table* whole, std::string_view name, std::size_t index,
                                           bool in_object) {
        if (whole == nullptr) return nullptr;
        switch (whole->kind) {
            case shape::record:
                index = whole->names->find(name);
                return index != name_table::none ? &whole->part(index) : nullptr;
            case shape::map: return in_object || whole->form == map_form::keyed ? &whole->part(1) : nullptr;
            case shape::tuple: return &whole->part(index);
            case shape::sequence: return &whole->part(0);
            default: return nullptr;
        }
    }

    /// For an object, a set, a map or an array, whose parts have names. They go in their order, and then in ours.
    bool merge_parts(const three_texts& texts, const facts_table* type) {
        const bool in_object = texts.ours[0] == '{';
        std::map<std::string, part> parts;
        std::vector<const std::pair<const std::string, part>*> order;
        for (const auto side : {&three_texts::theirs, &three_texts::ours, &three_texts::base}) {
            if (!(texts.*side).starts_with(texts.ours[0])) continue;
            std::size_t index = 0;
            for (json_items item(texts.*side); item.next(); ++index) {
                const auto [at, is_new] =
                    parts.try_emplace(in_object ? item.key : name_in_list(item.value, index, *type));
                if (is_new) order.push_back(&*at);
                at->second.key = {item.whole.data(), item.value.data()};
                at->second.texts.*side = item.value;
            }
        }
        out += texts.ours[0];
        for (std::size_t index = 0; index < order.size(); ++index) {
            const auto& [name, each] = *order[index];
            const std::size_t start = out.size();
            out += each.key;
            if (!merge(each.texts, type_of_part(type, name, index, in_object))) {
                conflict.insert(0, child_pointer("", in_object ? name : std::to_string(index)));
                return false;
            }
            const bool is_erased = out.size() == start + each.key.size();
            is_erased ? out.resize(start) : out.push_back(',');
        }
        close(in_object ? '}' : ']');
        return true;
    }

    static std::vector<std::string_view> elements_of(std::string_view list) {
        std::vector<std::string_view> elements;
        for (json_items item(list); list.starts_with('[') && item.next();) elements.push_back(item.value);
        return elements;
    }

    /// The elements of a list have no names. So one side may only have appended, or each have changed other elements.
    bool merge_list(const three_texts& texts) {
        const auto base = elements_of(texts.base);
        const auto ours = elements_of(texts.ours);
        auto merged = elements_of(texts.theirs);
        const auto [ours_left, our_additions] = std::ranges::mismatch(base, ours);
        const auto [theirs_left, their_additions] = std::ranges::mismatch(base, merged);
        if (ours_left == base.end()) {
            merged.insert(merged.end(), our_additions, ours.end());
        } else if (theirs_left == base.end()) {
            merged.insert(merged.erase(merged.begin(), their_additions), ours.begin(), ours.end());
        } else if (ours.size() == base.size() && merged.size() == base.size()) {
            for (std::size_t i = 0; i < base.size(); ++i) {
                if (ours[i] == base[i]) continue;
                if (merged[i] != base[i] && merged[i] != ours[i]) return false;
                merged[i] = ours[i];
            }
        } else {
            return false;
        }
        out += '[';
        for (const std::string_view element : merged) out.append(element).push_back(',');
        close(']');
        return true;
    }
};

KEEPSAKE_ONCE result<std::string> merge_changes(const three_texts& texts, const facts_table* type) {
    if (texts.ours == texts.base || texts.ours == texts.theirs) return std::string(texts.theirs);
    three_way_merge work;
    if (type != nullptr && work.merge(texts, type)) return std::move(work.out);
    return error{.code = errc::invalid_state,
                 .detail =
                     "this has changed both here and in the file since it was loaded; load() takes the file's "
                     "content, and overwrite() replaces it",
                 .path = std::move(work.conflict)};
}

}  // namespace keepsake::detail

#endif
