#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/binary/body.hpp>
#include <keepsake/detail/binary/unpack.hpp>

namespace keepsake::detail::bin {

/// How a type of the file relates to the type that it is read into.
struct match {
    const node& from;
    const unpack_table& to;
    /// The fast reader takes the data as it is.
    bool fits = false;
    /// The two are of one kind, so the JSON reader is sure to read each part that has a target into that.
    bool alike = false;
    /// Alike, and the reader has nothing to say of the whole, except that keys are unknown.
    bool plain = false;
    /// An integer or an enum whose every value the other type has too, as the same number.
    bool keeps_number = false;
    /// How many fields of a record are versions: its own, and those of its bases.
    std::size_t versions = 0;
    /// For each part of `from`, or each enumerator, the one of `to`, or `no_index`.
    std::vector<std::size_t> targets{};
    std::vector<match*> parts{};
};

/// Finds matches as data asks for them, and each once.
class matches {
public:
    explicit matches(const body& in) : in_(in) {}

    KEEPSAKE_NOINLINE match& of(const node& from, const unpack_table& to) {
        const auto [at, is_new] = known_.try_emplace({&from, &to}, match{from, to});
        if (is_new) relate(at->second);
        return at->second;
    }

    /// Of a part that has a target. An adapter's only part is what it stores, which is still the whole of `from`.
    KEEPSAKE_INLINE match& part(match& whole, std::size_t index) {
        match*& found = whole.parts[index];
        if (found == nullptr) {
            const bool adapted = whole.to.kind == shape::adapted;
            found = &of(adapted ? whole.from : in_.part(whole.from, index), whole.to.part(whole.targets[index]));
        }
        return *found;
    }

private:
    /// An enum may have gained names, so long as the old ones keep their numbers.
    bool fits(const node& root, const layout_table& root_type) {
        std::vector<std::pair<const node*, const layout_table*>> open{{&root, &root_type}};
        std::set<std::pair<const node*, const layout_table*>> seen;
        while (!open.empty()) {
            const auto [from, to] = open.back();
            open.pop_back();
            if (from->kind >= form::enumeration && !seen.emplace(from, to).second) continue;
            if (comparisons_left_ == 0 || to->kind == shape::reference) return false;
            --comparisons_left_;
            const definition own = define(*to, false);
            const bool may_grow = own.kind == form::enumeration;
            if (own.kind != from->kind || own.detail != from->detail || own.label != from->label) return false;
            if (may_grow ? from->count() > own.items.size() : from->count() != own.items.size()) return false;
            for (std::size_t i = 0, k = 0; i != from->count(); ++i, ++k) {
                const std::uint64_t number = from->numbers[i];
                while (own.kind == form::enumeration && k != own.items.size() && own.items[k].number < number) ++k;
                if (k == own.items.size() || own.items[k].name != from->names[i].text) return false;
                if (own.items[k].type == nullptr && own.items[k].number != number) return false;
                if (own.items[k].type != nullptr) open.emplace_back(&in_.part(*from, i), own.items[k].type);
            }
        }
        return true;
    }

    void relate(match& m) {
        const node& from = m.from;
        const unpack_table& to = m.to;
        m.fits = fits(from, *to.operations.layout);
        if (to.kind == shape::enumeration)
            m.keeps_number = m.fits && !to.enumerators->settings.closed && to.enumerators->max != 1;
        if (to.kind == shape::integer && is_integer(from.kind))
            m.keeps_number = m.fits || (to.size > from.size && (to.range.min < 0 || !is_signed(from.kind)));
        if (to.kind == shape::adapted) {
            m.alike = m.plain = true;
            m.targets = {0};
        } else if (from.kind == form::record && to.kind == shape::record) {
            relate_fields(m);
        } else if (const definition own = define(*to.operations.layout, false);
                   own.kind == from.kind && own.label == from.label && from.kind >= form::enumeration) {
            const bool by_name = from.kind == form::enumeration || from.kind == form::variant;
            m.alike = (own.detail == from.detail || from.kind == form::enumeration) &&
                      (by_name || own.items.size() == from.count());
            for (std::size_t i = 0; m.alike && i != from.count(); ++i) {
                const std::string_view name = from.names[i].text;
                const name_table* const names = from.kind == form::enumeration ? &to.enumerators->names : to.names;
                const std::size_t target = by_name ? names->find_written(name) : to.form == map_form::keyed ? 1 : i;
                m.targets.push_back(target == to.other ? no_index : target);
                m.alike = by_name || own.items[i].name == name;
            }
            // The reader takes some objects for parallel lists, by the type of their keys.
            if (m.alike && from.kind == form::map)
                m.alike = in_.part(from, 0).kind != form::string || to.part(0).unadapted().kind == shape::string;
            m.plain = m.alike && to.form != map_form::keyed;
        }
        m.parts.resize(m.targets.size());
    }

    static void relate_fields(match& m) {
        const name_table& names = *m.to.names;
        std::vector<bool> given(names.count);
        m.alike = true;
        m.plain = m.from.detail == 0 && !m.to.keeps_unknown_keys;
        for (const name_entry& field : m.from.names) {
            const std::size_t target = names.find(field.text);
            const bool is_odd = target != name_table::none
                                    ? given[target]
                                    : field.text.starts_with('$') || field.text == "rid" ||
                                          names.find_ignoring_case(field.text) != name_table::none;
            if (is_odd) m.alike = m.plain = false;
            if (target != name_table::none) given[target] = true;
            m.targets.push_back(target);
        }
        for (std::size_t i = 0; i != names.count; ++i) {
            if (!given[i] && m.to.flags[i].required) m.plain = false;
            if (!given[i] && m.to.flags[i].is_version) m.alike = m.plain = false;
            if (m.to.flags[i].is_version) ++m.versions;
        }
    }

    const body& in_;
    std::map<std::pair<const node*, const unpack_table*>, match> known_;
    /// A schema that is made to be slow to compare only loses the fast reader.
    std::size_t comparisons_left_ = std::size_t{1} << 20U;
};

}  // namespace keepsake::detail::bin
