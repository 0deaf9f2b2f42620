#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/identity/id_table.hpp>
#include <keepsake/detail/json/writer/free_form.hpp>

namespace keepsake::detail {

/// Two lists of edits as one. All three are in ascending order.
inline std::vector<writer::edit> merged(std::vector<writer::edit> a, std::vector<writer::edit> b) {
    if (b.empty()) return a;
    std::vector<writer::edit> both;
    std::merge(std::move_iterator(a.begin()), std::move_iterator(a.end()), std::move_iterator(b.begin()),
               std::move_iterator(b.end()), std::back_inserter(both),
               [](const writer::edit& x, const writer::edit& y) { return x.position < y.position; });
    return both;
}

/// The ids of one write, and all of their JSON: references, Unity's rows, and the ids in kept values, which binary data
/// holds as JSON too.
class link_table final : public id_table {
public:
    link_table(root_object root, bool rows, std::uint64_t first_id, sharing_check* sharing)
        : id_table(root, rows, first_id, sharing) {}

    char* write_id(writer& w, char* p, const written_object& object) override {
        return put(quoted(put(w.room(p), R"("$id":)"), define_at(w, p, object)), ",");
    }

    char* write_reference(writer& w, char* p, identity object, pointer_kind kind, bool as_row,
                          std::size_t depth) override {
        if (w.is_trial) return write_rank(w, p, object);
        const named_object known = refer(object, kind, w.offset(p), depth);
        if (known.id == 0) return nullptr;
        if (!known.is_written && w.options.dialect == dialect::newtonsoft) {
            w.warn(w.offset(p), errc::lossy_value,
                   "the object comes later in the text, so Newtonsoft itself would load null here");
        }
        return reference(w, p, known.id, as_row, depth);
    }

    char* write_row(writer& w, char* p, const row_content* content, std::size_t depth) override {
        if (content == nullptr) {
            has_null_ = true;
            return w.may_open(p, depth) ? put(p, R"({"rid":-2})") : p;
        }
        const std::uint64_t id = define_at(w, p, content->object);
        // The reader follows a reference at the depth where it stands, unless its object is shared and has identity.
        const bool is_flat = content->keeper != nullptr && content->object.self.address != nullptr;
        rows_.push_back({*content, std::string(content->tag), id, is_flat ? 0 : depth});
        return reference(w, p, id, true, depth);
    }

    char* write_kept(writer& w, char* p, const value::object& members, const kept_link& link,
                     std::size_t depth) override {
        if (!w.may_open(p, depth)) return p;
        if (link.kind == kept_link::role::null) return with_rows ? write_row(w, p, nullptr, depth) : put(p, "null");
        const kept_target* const target = use_target(link);
        const bool is_shared = target != nullptr && !target->owner.expired();
        // A holder that is met here is a copy that the game has made, and not the object itself.
        if (link.kind == kept_link::role::holder)
            return write_members(w, put(p, "{"), members, [](std::string_view key) { return key == "$id"; }, depth);
        if (link.kind == kept_link::role::definition && !is_shared)
            return write_members(w, put(p, "{"), members, nullptr, depth);
        const bool is_row = target != nullptr && !target->row.is_null();
        if (is_row && kept_id(target) == 0) return write_kept_row(w, p, *target, depth);
        // Its object may be yet to come, so `fill_in` fills this in.
        kept_uses_.push_back({target, w.offset(p), members.contains("rid") || is_row});
        return put(p, "{}");
    }

    std::uint64_t new_id(const kept_link& link) override {
        const kept_target* const target = use_target(link);
        if (target == nullptr || (target->is_id_optional && target->references == 0)) return 0;
        const bool is_first = kept_id(target) == 0;
        if (is_first) kept_id(target) = next_id_;
        return is_first || link.kind != kept_link::role::holder ? next_id_++ : 0;
    }

    /// Takes the place of the root's closing brace, which is just before `p`. Rows add rows, breadth first.
    char* write_rows(writer& w, char* p, std::size_t depth) {
        if (!w.may_open(p, depth + 2)) return p;
        const bool is_empty = p[-2] == '{';
        p = put(w.room(is_empty ? p - 1 : put(p - 1, ",")), R"("references":{"version":2,"RefIds":[)");
        const std::size_t start = w.offset(p);
        for (; !rows_.empty() && w.may_open(p, depth + 4); rows_.pop_front()) {
            const waiting_row& next = rows_.front();
            p = row_type(w, write_integer(put(w.room(p), R"({"rid":)"), next.id), next.tag);
            p = put(w.room(next.content.write(w, w.room(p), next.content.object.address,
                                              (std::max)(next.depth, depth + 4))),
                    "},");
        }
        const bool has_rows = w.offset(p) != start;
        if (has_null_ && w.may_open(p, depth + 4)) {
            null_row_.push_back({start, 0, R"({"rid":-2,"type":{"class":"","ns":"","asm":""},"data":{}})"});
            if (has_rows) null_row_.back().text += ',';
        }
        return put(w.room(close_items(w, p, has_rows, ']')), "}}");
    }

    /// How many references in kept values wait for `fill_in`.
    [[nodiscard]] std::size_t kept_references() const { return kept_uses_.size(); }

    /// Once all has been written: the edits for a text that has the next of those references, up to number `last`.
    std::vector<writer::edit> fill_in(writer& w, std::size_t last) {
        std::vector<writer::edit> edits;
        for (; filled_ != last; ++filled_) {
            const kept_use& one = kept_uses_[filled_];
            const std::uint64_t id = one.target != nullptr ? final_id(*one.target) : 0;
            if (id == 0) {
                w.warn(one.position, errc::broken_reference,
                       "a kept object refers to one that is no longer in the save, or that has changed too much to "
                       "be recognised, so this is null");
            }
            char text[writer::value_room];
            edits.push_back(
                {one.position, 2, {text, id != 0 ? spell_reference(text, id, one.as_row) : put(text, "null")}});
        }
        return edits;
    }

    /// Once all has been written: makes the edits that the whole text, which ends at `p`, has been waiting for.
    char* complete(writer& w, char* p) {
        const auto with_id = [&](std::size_t offset, std::uint64_t id) {
            constexpr std::string_view digits = "0123456789";
            const std::string_view reference(w.at(offset), p);
            const std::size_t start = reference.find_first_of(digits);
            return writer::edit{offset + start, reference.find_first_not_of(digits, start) - start, std::to_string(id)};
        };
        return w.replace(p, merged(merged(fill_in(w, kept_references()), renumbering(with_id)), std::move(null_row_)));
    }

private:
    struct kept_use {
        const kept_target* target;
        std::size_t position;
        bool as_row;
    };
    struct waiting_row {
        row_content content;
        std::string tag;
        std::uint64_t id;
        std::size_t depth;
    };

    std::uint64_t define_at(writer& w, const char* p, const written_object& object) {
        const std::uint64_t id = define(object);
        if (id == 0) w.fail(p, *fault);
        return id;
    }

    /// In a text that only serves to sort by, an object is its id if it has one yet, and else its address.
    char* write_rank(writer& trial, char* p, identity object) {
        const std::uint64_t id = id_so_far(object);
        const std::string digits = std::to_string(id != 0 ? id : address_number(object.address));
        return trial.append(trial.append(p, std::string(20 - digits.size(), '0')), digits);
    }

    /// A kept row stays a row where there is a table. Elsewhere the first reference to it holds it. Inside such an
    /// object, that is done only for a row's one reference, which must be its owner, and only to a modest depth. The
    /// other rows follow side by side, under the outermost object's `$rows`.
    char* write_kept_row(writer& w, char* p, const kept_target& target, std::size_t depth) {
        const std::uint64_t id = kept_id(&target) = next_id_++;
        if (with_rows && !target.tag.empty()) {
            const write_function data = [](writer& to, char* at, const void* members, std::size_t inside) {
                return write_free_form(to, at, *static_cast<const value*>(members), inside);
            };
            const row_content content{{}, {.address = &target.row}, data};
            rows_.push_back({content, target.tag, id, 0});
            return reference(w, p, id, true, depth);
        }
        const bool is_outermost = side_rows_.empty();
        if (!is_outermost && target.references == 1 &&
            depth < (std::min)(w.options.limits.max_depth / 2, std::size_t{32}))
            return write_inline_row(w, p, target, depth);
        side_rows_.push_back(&target);
        if (!is_outermost) return reference(w, p, id, false, depth);
        p = write_inline_row(w, p, target, depth);
        if (side_rows_.size() > 1 && !w.failed()) {
            p = put(w.room(p - 1), R"(,"$rows":[)");
            for (std::size_t i = 1; i < side_rows_.size(); ++i)
                p = put(w.room(write_inline_row(w, w.room(p), *side_rows_[i], depth + 2)), ",");
            p = put(close_items(w, p, true, ']'), "}");
        }
        side_rows_.clear();
        return p;
    }

    /// Nothing says how the row's hierarchy spells its tags, so the reader takes this form for every hierarchy.
    char* write_inline_row(writer& w, char* p, const kept_target& target, std::size_t depth) {
        if (!w.may_open(p, depth)) return p;
        p = put(quoted(put(p, R"({"$id":)"), kept_id(&target)), ",");
        if (!target.tag.empty()) p = put(write_string(w, w.room(put(p, R"("$type":)")), target.tag), ",");
        return write_members(
            w, p, *target.row.as_object(), [](std::string_view key) { return key == "$id" || key == "$type"; }, depth);
    }

    static char* quoted(char* p, std::uint64_t id) { return put(write_integer(put(p, "\""), id), "\""); }

    char* reference(writer& w, char* p, std::uint64_t id, bool as_row, std::size_t depth) {
        return w.may_open(p, depth) ? spell_reference(p, id, as_row) : p;
    }

    char* spell_reference(char* p, std::uint64_t id, bool as_row) const {
        return put(as_row && with_rows ? write_integer(put(p, R"({"rid":)"), id) : quoted(put(p, R"({"$ref":)"), id),
                   "}");
    }

    static char* row_type(writer& w, char* p, std::string_view tag) {
        const dotnet_name parts(tag);
        p = write_string(w, put(w.room(p), R"(,"type":{"class":)"), parts.name);
        p = write_string(w, put(w.room(p), R"(,"ns":)"), parts.space);
        p = write_string(w, put(w.room(p), R"(,"asm":)"), parts.assembly);
        return put(w.room(p), R"(},"data":)");
    }

    std::list<waiting_row> rows_;
    bool has_null_ = false;
    /// The edit that puts Unity's row for null first, if one is needed.
    std::vector<writer::edit> null_row_;
    std::vector<kept_use> kept_uses_;
    std::size_t filled_ = 0;
    std::vector<const kept_target*> side_rows_;
};

KEEPSAKE_ONCE char* write_with_links(writer& w, char* p, root_object root, write_function write, std::size_t depth,
                                     bool open_ended) {
    const std::uint64_t first_id = w.options.caller.first_id;
    const bool rows = open_ended && w.options.dialect == dialect::unity && first_id == 0;
    const std::uint64_t from = first_id != 0 ? first_id : rows ? 1000 : 1;
    link_table links(root, rows, from, w.sharing);
    link_writer* const outer = std::exchange(w.links, &links);
    p = write(w, p, root.address, depth);
    if (rows) p = links.write_rows(w, p, depth);
    if (std::optional<finding> broken = w.failed() ? std::nullopt : links.first_broken_pointer())
        w.fail_at(broken->where.offset(), p, std::move(broken->what));
    if (!w.failed()) p = links.complete(w, p);
    w.links = outer;
    return p;
}

}  // namespace keepsake::detail
