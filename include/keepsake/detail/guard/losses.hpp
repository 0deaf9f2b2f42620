#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <keepsake/detail/guard/compare.hpp>
#include <keepsake/detail/guard/destinations.hpp>
#include <keepsake/json/pointer.hpp>

namespace keepsake::detail::guard {

/// What a check of one edition or one step has found.
struct verdict : loose_ends {
    std::vector<error> problems{};
    /// What only the author of a change can judge. They are warnings until the change is accepted.
    std::vector<warning> doubts{};

    void fail(const std::string& path, std::string detail) {
        problems.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }
    void doubt(const std::string& path, std::string detail) {
        doubts.push_back({.code = errc::breaking_change, .detail = std::move(detail), .path = path});
    }
    /// A loss that the author may yet have meant: a problem if it is `unlikely` that they did.
    void lose(bool unlikely, const std::string& path, std::string detail) {
        (unlikely ? problems : doubts)
            .push_back({.code = errc::lossy_value, .detail = std::move(detail), .path = path});
    }
};

/// What the migrations do with the values in one place of a save.
struct place_result {
    bool arrives{};          ///< It, or a value in it, affects the migrated save.
    bool vanishes{};         ///< It is a single value, and affects nothing.
    bool counted{};          ///< It is a list or a map that has been checked for lost elements.
    bool migrates_itself{};  ///< It is, or is in, an object whose own migrations are yet to run.
    bool is_passed_over{};   ///< No made-up value can be given to a step there.
    /// Where a struct arrives if the steps edit it and do not build a new one. They can only lose a key by erasing it.
    std::optional<destination> intact{};
    /// The fields that nothing fills in the structs where its own fields arrive.
    std::vector<const outline_part*> unset{};
};

inline const outline_part& part_at(const type_outline& types, const std::vector<place>& places, const place& here) {
    return types[places[here.parent].node].parts[here.route.back()];
}

/// Tells a value that is meant to go from one that may have been forgotten, once every place has been followed.
struct loss_judge {
    verdict& out;
    const type_outline& before;
    const type_outline& after;
    const std::vector<place>& places;
    const std::vector<place_result>& results;
    const std::set<const outline_part*>& filled;
    /// A value may have gone behind a getter or an adapter, where it is not seen.
    bool may_be_hidden;
    std::set<std::string> judged{};

    /// A field of this struct, or of one in it, that the migrations fill with nothing from the old save.
    [[nodiscard]] const outline_part* constant_in(const outline_node& node, const value& json) const {
        for (const outline_part& field : node.parts) {
            if (node.kind != shape::record || !json.contains(field.name)) continue;
            const outline_part* const found =
                filled.contains(&field) ? constant_in(after[inside_optionals(after, field.node)], json[field.name])
                                        : &field;
            if (found != nullptr) return found;
        }
        return nullptr;
    }

    /// An erased key is taken to be unwanted, unless the step writes another value under it or sets a field nearby to a
    /// constant.
    void judge_erased(const place& here) {
        if (results[here.parent].intact->json.value_or(value()).contains(part_at(before, places, here).name)) {
            return out.doubt(here.path, "the migration overwrites this value; make sure that it should go");
        }
        for (const place* above = &here; !above->route.empty(); above = &places[above->parent]) {
            const std::optional<destination>& end = results[above->parent].intact;
            const outline_part* const successor =
                end && end->node && end->json ? constant_in(after[*end->node], *end->json) : nullptr;
            if (successor == nullptr) continue;
            return out.doubt(here.path,
                             concat({"the migration erases this value, and gives ", in_quotes(successor->name),
                                     " the same one in every save; make sure that it was not to be read first"}));
        }
    }

    /// Judges a value that does not arrive. If a step builds a new object without it, it may have been forgotten.
    void judge(std::size_t at) {
        while (places[at].parent != 0 && !results[places[at].parent].arrives) at = places[at].parent;
        const place& here = places[at];
        if (at == 0 || before[places[here.parent].node].kind == shape::variant || results[at].arrives ||
            !judged.insert(here.path).second) {
            return;
        }
        if (results[here.parent].intact) return judge_erased(here);
        const auto kind = [](const type_outline& types, std::size_t node) {
            return types[inside_optionals(types, node)].kind;
        };
        const std::vector<const outline_part*>& unset = results[here.parent].unset;
        const auto successor = std::ranges::find_if(unset, [&](const outline_part* field) {
            return field->name == part_at(before, places, here).name ||
                   kind(after, field->node) == kind(before, here.node);
        });
        if (successor != unset.end()) {
            out.fail(here.path, concat({"the migration does not copy this value, and leaves the field ",
                                        in_quotes((*successor)->name), " unset; copy the value, or set that field"}));
        } else if (may_be_hidden) {
            out.doubt(here.path,
                      "the migration does not seem to carry this value over, unless into a property or an adapter, "
                      "which the guard does not call; make sure of it");
        } else {
            out.doubt(here.path, "the migration does not seem to carry this value over; make sure that it should go");
        }
    }
};

/// Tries other values in one place of a save. A value that a migration carries over in one save may still be lost in
/// another: when it is large, or one of several.
struct probe {
    verdict& out;
    const std::string& path;
    const outline_node& old;
    /// What the migrations make of a save with this value in the place.
    std::function<result<value>(const value&)> migrated;

    /// `sent` is a small number that has come to `end`, where a smaller one became `least`.
    void number(const destination& end, const outline_node& now, const value& sent, const value* least) const {
        const auto arrival = [&](const value& number) {
            const value save = migrated(number).value_or(value());
            const value* const found = find_pointer(save, end.pointer);
            return found != nullptr ? *found : value();
        };
        const auto is_less = [](const value& a, const value& b) {
            return a.get<double>() && b.get<double>() && *a.get<double>() < *b.get<double>();
        };
        // A number that is converted may be an index, so it is tried only with what an `int` cannot hold.
        const bool copied = end.holds(sent);
        const bool rises = least != nullptr && is_less(*least, *end.json);
        if (!copied && !(rises && old.range.max > INT32_MAX)) return;
        for (const value& tried : awkward_numbers()) {
            const bool is_large = is_less(sent, tried);
            if (!copied && !is_large) continue;
            const value got = arrival(tried);
            if (got == tried) continue;
            const std::string cause =
                concat({"the migration turns ", tried.number_text(), " into ", excerpt(to_json(got).value_or({}))});
            if (is_large && is_less(got, *end.json)) {
                out.lose(copied, path,
                         concat({cause, "; read it as ", type_name(old), ", and clamp it if it must fit"}));
            } else if (copied && takes(now, tried)) {
                out.doubt(path, cause + ", though it keeps other numbers; make sure that it should");
            }
        }
    }

    /// The migrations tell the elements `a` and `b` apart, so each must affect the result wherever it stands.
    void elements(const sampler& samples, const value& a, const value& b, bool stays_a_collection) const {
        const auto alike = [&](const value& first, const value& second) {
            const result<value> one = migrated(first);
            const result<value> other = migrated(second);
            return one && other && *one == *other;
        };
        bool drops = false;
        if (old.size.value_or(0) > 1) {
            const value::array all(*old.size, a);
            value::array first = all;
            value::array last = all;
            first.front() = last.back() = b;
            drops = alike(all, first) != alike(all, last);
        } else if (!old.size) {
            const auto with = [&](const value* first, const value* second) {
                return samples.collection(old, first, second);
            };
            // One that is left out even when it is alone has been filtered.
            const auto displaced = [&](const value& kept, const value& other) {
                return with(&a, &b) != kept && alike(with(&a, &b), kept) && !alike(other, sampler::empty(old));
            };
            drops = alike(with(&a, nullptr), with(&b, nullptr)) || displaced(with(&a, nullptr), with(nullptr, &b)) ||
                    displaced(with(nullptr, &b), with(&a, nullptr));
        }
        if (!drops) return;
        out.lose(stays_a_collection && !old.size, path,
                 "the migration carries over only some of the elements; make sure that its loop takes them all");
    }

private:
    /// What a narrower type would refuse, wrap to 1 or less, or round.
    [[nodiscard]] value::array awkward_numbers() const {
        value::array numbers;
        if (old.kind == shape::floating) numbers.emplace_back(old.size == 32U ? 0.5 : 0.1234567890123);
        if (old.kind == shape::floating || old.range.min < 0) numbers.emplace_back(-1);
        for (const unsigned bits : {32U, 31U, 16U, 15U, 8U, 7U}) {
            if ((old.range.max >> bits) == 0) continue;
            numbers.emplace_back((std::uint64_t{1} << bits) + 1);
            break;
        }
        return numbers;
    }

    [[nodiscard]] bool takes(const outline_node& now, const value& number) const {
        if (now.kind == shape::floating) return now.size == 64U || old.size == 32U;
        std::uint64_t bits = 0;
        return number.get<std::int64_t>() && to_integer(number.number_text(), now.range, bits) == integer_fit::fits;
    }
};

}  // namespace keepsake::detail::guard
