#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/json/writer/free_form.hpp>

namespace keepsake::detail {

/// Finds, among the objects of one write that no `shared_ptr` owns, the one that a kept reference was loaded with. In
/// doubt it finds none.
class object_finder {
public:
    explicit object_finder(root_object root) : root_(root) {}

    /// An object that `may_vanish` before the write ends is looked at now, and the others only if one is searched for.
    void add(const written_object& object, std::uint64_t id, bool may_vanish) {
        if (!root_.may_keep_json) return;
        if (may_vanish) return index(object.address, object.look(object.address), id);
        waiting_.push_back({object.address, object.look, id});
    }

    /// The object's id, or 0. It is called once all have been added.
    std::uint64_t find(const kept_target::trace& was) {
        for (const waiting& one : std::exchange(waiting_, {})) index(one.address, one.look(one.address), one.id);
        const bool is_in_root = was.root != 0;
        const std::uintptr_t address = was.address + (is_in_root ? address_number(root_.address) : 0);
        if (!is_in_root || was.root == root_mark(root_.size, root_.names)) {
            const std::uint64_t namesakes = namesakes_[was.looks.name];
            // What must not have changed. Twins take each other's places unseen, but not while none is gone.
            const bool has_own_name = was.looks.has_name && was.namesakes == 1 && namesakes == 1;
            const std::uint64_t hash = was.is_fixed ? was.looks.type : has_own_name ? was.looks.name : was.looks.whole;
            const std::uint64_t id = placed_[address ^ hash];
            if (id != 0 && (was.is_fixed || namesakes >= was.namesakes)) return id;
        }
        return was.twins == 1 && twins_[was.looks.whole] == 1 ? last_twin_[was.looks.whole] : 0;
    }

private:
    struct waiting {
        const void* address;
        likeness_function look;
        std::uint64_t id;
    };

    void index(const void* address, const likeness& looks, std::uint64_t id) {
        placed_[address_number(address) ^ looks.type] = placed_[address_number(address) ^ looks.name] = id;
        placed_[address_number(address) ^ looks.whole] = last_twin_[looks.whole] = id;
        ++namesakes_[looks.name], ++twins_[looks.whole];
    }

    root_object root_;
    std::vector<waiting> waiting_;
    /// Ids, by an address mixed with each of its object's hashes, and by the whole hash alone.
    std::unordered_map<std::uint64_t, std::uint64_t> placed_, last_twin_;
    /// How many objects have each hash.
    std::unordered_map<std::uint64_t, std::uint64_t> namesakes_, twins_;
};

/// The ids of one write, given as objects are first met. Whether every pointer's object is in the save shows at the
/// end.
class link_table final : public link_writer {
public:
    link_table(writer& w, root_object root, bool rows, std::uint64_t first_id)
        : link_writer(rows), w_(w), next_id_(first_id), unshared_(root) {}

    char* write_id(char* p, const written_object& object) override {
        // What an adapter stores is gone once it has been converted, on a load as now, so nothing may point to it.
        if (w_.in_adapter) entries_[object.self].was_in_adapter = true;
        const std::uint64_t id = w_.in_adapter ? next_id_++ : define(p, object);
        return put(quoted(put(w_.room(p), R"("$id":)"), id), ",");
    }

    char* write_reference(writer& w, char* p, identity object, pointer_kind kind, bool as_row,
                          std::size_t depth) override {
        if (w.is_trial) return write_rank(w, p, object);
        entry& known = entry_of(object);
        if (kind == pointer_kind::shared && !known.is_written) {
            known.is_shared = true;
            return nullptr;
        }
        if (!known.is_written && w_.options.dialect == dialect::newtonsoft) {
            w_.warn(w_.offset(p), errc::lossy_value,
                    "the object comes later in the text, so Newtonsoft itself would load null here");
        }
        if (!known.is_written || !known.is_shared) uses_.push_back({&known, w_.offset(p), kind != pointer_kind::raw});
        return refer(p, known.id, as_row, depth);
    }

    void hold(std::shared_ptr<const void> object) override { held_.push_back(std::move(object)); }

    char* write_row(char* p, const row_content* content, std::size_t depth) override {
        if (content == nullptr) {
            has_null_ = true;
            return w_.may_open(p, depth) ? put(p, R"({"rid":-2})") : p;
        }
        const std::uint64_t id = define(p, content->object);
        // The reader follows a reference at the depth where it stands, unless its object is shared and has identity.
        const bool is_flat = content->keeper != nullptr && content->object.self.address != nullptr;
        rows_.push_back({*content, std::string(content->tag), id, is_flat ? 0 : depth});
        return refer(p, id, true, depth);
    }

    char* write_kept(char* p, const value::object& members, const kept_link& link, std::size_t depth) override {
        if (!w_.may_open(p, depth)) return p;
        if (link.kind == kept_link::role::null) return with_rows ? write_row(p, nullptr, depth) : put(p, "null");
        const kept_target* const target = use_target(link);
        const bool is_shared = target != nullptr && !target->owner.expired();
        // A holder that is met here is a copy that the game has made, and not the object itself.
        if (link.kind == kept_link::role::holder)
            return write_members(w_, put(p, "{"), members, [](std::string_view key) { return key == "$id"; }, depth);
        if (link.kind == kept_link::role::definition && !is_shared)
            return write_members(w_, put(p, "{"), members, nullptr, depth);
        const bool is_row = target != nullptr && !target->row.is_null();
        if (is_row && kept_id(target) == 0) return write_kept_row(p, *target, depth);
        // Its object may be yet to come, so `finish` fills this in.
        kept_uses_.push_back({target, w_.offset(p), members.contains("rid") || is_row});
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
    char* write_rows(char* p, std::size_t depth) {
        if (!w_.may_open(p, depth + 2)) return p;
        const bool is_empty = p[-2] == '{';
        p = put(w_.room(is_empty ? p - 1 : put(p - 1, ",")), R"("references":{"version":2,"RefIds":[)");
        const std::size_t start = w_.offset(p);
        for (; !rows_.empty() && w_.may_open(p, depth + 4); rows_.pop_front()) {
            const waiting_row& next = rows_.front();
            p = row_type(write_integer(put(w_.room(p), R"({"rid":)"), next.id), next.tag);
            p = put(w_.room(next.content.write(w_, w_.room(p), next.content.object.address,
                                               (std::max)(next.depth, depth + 4))),
                    "},");
        }
        const bool has_rows = w_.offset(p) != start;
        if (has_null_ && w_.may_open(p, depth + 4)) {
            null_row_ = {start, 0, R"({"rid":-2,"type":{"class":"","ns":"","asm":""},"data":{}})"};
            if (has_rows) null_row_.text += ',';
        }
        return put(w_.room(close_items(w_, p, has_rows, ']')), "}}");
    }

    char* finish(char* p) {
        check_uses(p);
        if (w_.failed()) return p;
        std::vector<writer::edit> edits;
        for (const kept_use& one : kept_uses_) {
            if (!null_row_.text.empty() && null_row_.position < one.position)
                edits.push_back(std::exchange(null_row_, {}));
            const std::uint64_t id = one.target != nullptr ? id_of(*one.target) : 0;
            if (id == 0) {
                w_.warn(one.position, errc::broken_reference,
                        "a kept object refers to one that is no longer in the save, or that has changed too much to "
                        "be recognised, so this is null");
            }
            char text[writer::value_room];
            edits.push_back(
                {one.position, 2, {text, id != 0 ? spell_reference(text, id, one.as_row) : put(text, "null")}});
        }
        if (!null_row_.text.empty()) edits.push_back(std::move(null_row_));
        return w_.replace(p, edits);
    }

    void check_uses(const char* end) {
        for (const use& one : uses_) {
            if (w_.failed()) return;
            if (one.target->is_written && (one.target->is_shared || !one.needs_owner)) continue;
            std::string_view why = "the pointer's object is not in the save; save it too, or make the pointer null";
            if (one.target->was_in_adapter)
                why = "the pointer's object is inside an adapter or a property; hold it by a pointer there";
            if (one.target->is_written) why = "the pointer's object is in the save, but no shared_ptr there owns it";
            w_.fail_at(one.position, end, make_diagnostic(errc::broken_reference, why));
        }
    }

private:
    struct entry {
        std::uint64_t id = 0;
        bool is_written = false;
        bool is_shared = false;
        bool was_in_adapter = false;
    };
    /// A reference that has yet to be checked.
    struct use {
        const entry* target;
        std::size_t position;
        bool needs_owner;
    };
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
    struct by_identity {
        std::size_t operator()(identity object) const { return std::hash<const void*>()(object.address); }
        bool operator()(identity a, identity b) const { return a.address == b.address && a.root == b.root; }
    };

    /// In a text that only serves to sort by, an object is its id if it has one yet, and else its address.
    char* write_rank(writer& trial, char* p, identity object) const {
        const auto found = entries_.find(object);
        const std::string digits =
            std::to_string(found != entries_.end() ? found->second.id : address_number(object.address));
        return trial.append(trial.append(p, std::string(20 - digits.size(), '0')), digits);
    }

    entry& entry_of(identity object) {
        entry& known = entries_[object];
        if (known.id == 0) known.id = next_id_++;
        return known;
    }

    std::uint64_t define(const char* p, const written_object& object) {
        const std::uint64_t id = object.self.address != nullptr ? own_id(p, object) : next_id_++;
        if (object.link != nullptr && kept_id(use_target(*object.link)) == 0) kept_id(object.link->target) = id;
        return id;
    }

    /// A pointer that an adapter made for this write may be freed, and its address used again.
    std::uint64_t own_id(const char* p, const written_object& object) {
        entry& known = entry_of(object.self);
        if (!known.is_shared) {
            if (known.is_written && w_.adapters != 0) return next_id_++;
            if (w_.sharing != nullptr && w_.adapters == 0) w_.sharing->note(w_, p, object.self.address, {});
            unshared_.add(object, known.id, w_.adapters != 0);
        }
        if (std::exchange(known.is_written, true)) {
            w_.fail(p, errc::duplicate_id,
                    "the object is owned here and elsewhere too; make one of the two a weak or raw pointer");
        }
        return known.id;
    }

    /// The value that has the link may be an adapter's, and the last owner of its graph.
    const kept_target* use_target(const kept_link& link) {
        if (held_.empty() || held_.back().get() != link.graph) hold(link.graph->shared_from_this());
        return link.target;
    }

    /// 0 until the target's kept JSON has been written.
    std::uint64_t& kept_id(const kept_target* target) { return kept_ids_[reinterpret_cast<std::uintptr_t>(target)]; }

    /// 0 if the object is not in this save.
    std::uint64_t id_of(const kept_target& target) {
        const auto shared = target.owner.expired() ? entries_.end() : entries_.find(target.shared);
        if (shared != entries_.end() && shared->second.is_written) return shared->second.id;
        if (kept_id(&target) != 0) return kept_id(&target);
        return target.live.twins != 0 ? unshared_.find(target.live) : 0;
    }

    /// A kept row stays a row where there is a table. Elsewhere the first reference to it holds it. Inside such an
    /// object, that is done only for a row's one reference, which must be its owner, and only to a modest depth. The
    /// other rows follow side by side, under the outermost object's `$rows`.
    char* write_kept_row(char* p, const kept_target& target, std::size_t depth) {
        const std::uint64_t id = kept_id(&target) = next_id_++;
        if (with_rows && !target.tag.empty()) {
            const write_function data = [](writer& w, char* at, const void* members, std::size_t inside) {
                return write_free_form(w, at, *static_cast<const value*>(members), inside);
            };
            rows_.push_back({{{}, {.address = &target.row}, data}, target.tag, id, 0});
            return refer(p, id, true, depth);
        }
        const bool is_outermost = side_rows_.empty();
        if (!is_outermost && target.references == 1 &&
            depth < (std::min)(w_.options.limits.max_depth / 2, std::size_t{32}))
            return write_inline_row(p, target, depth);
        side_rows_.push_back(&target);
        if (!is_outermost) return refer(p, id, false, depth);
        p = write_inline_row(p, target, depth);
        if (side_rows_.size() > 1 && !w_.failed()) {
            p = put(w_.room(p - 1), R"(,"$rows":[)");
            for (std::size_t i = 1; i < side_rows_.size(); ++i)
                p = put(w_.room(write_inline_row(w_.room(p), *side_rows_[i], depth + 2)), ",");
            p = put(close_items(w_, p, true, ']'), "}");
        }
        side_rows_.clear();
        return p;
    }

    /// Nothing says how the row's hierarchy spells its tags, so the reader takes this form for every hierarchy.
    char* write_inline_row(char* p, const kept_target& target, std::size_t depth) {
        if (!w_.may_open(p, depth)) return p;
        p = put(quoted(put(p, R"({"$id":)"), kept_id(&target)), ",");
        if (!target.tag.empty()) p = put(write_string(w_, w_.room(put(p, R"("$type":)")), target.tag), ",");
        return write_members(
            w_, p, *target.row.as_object(), [](std::string_view key) { return key == "$id" || key == "$type"; }, depth);
    }

    static char* quoted(char* p, std::uint64_t id) { return put(write_integer(put(p, "\""), id), "\""); }

    char* refer(char* p, std::uint64_t id, bool as_row, std::size_t depth) {
        return w_.may_open(p, depth) ? spell_reference(p, id, as_row) : p;
    }

    char* spell_reference(char* p, std::uint64_t id, bool as_row) const {
        return put(as_row && with_rows ? write_integer(put(p, R"({"rid":)"), id) : quoted(put(p, R"({"$ref":)"), id),
                   "}");
    }

    char* row_type(char* p, std::string_view tag) {
        const dotnet_name parts(tag);
        p = write_string(w_, put(w_.room(p), R"(,"type":{"class":)"), parts.name);
        p = write_string(w_, put(w_.room(p), R"(,"ns":)"), parts.space);
        p = write_string(w_, put(w_.room(p), R"(,"asm":)"), parts.assembly);
        return put(w_.room(p), R"(},"data":)");
    }

    writer& w_;
    std::uint64_t next_id_;
    std::unordered_map<identity, entry, by_identity, by_identity> entries_;
    std::vector<use> uses_;
    std::deque<waiting_row> rows_;
    std::vector<std::shared_ptr<const void>> held_;
    bool has_null_ = false;
    writer::edit null_row_{};

    /// The ids of the kept objects that have been written, and the references in kept JSON.
    std::unordered_map<std::uint64_t, std::uint64_t> kept_ids_;
    std::vector<kept_use> kept_uses_;
    std::vector<const kept_target*> side_rows_;
    object_finder unshared_;
};

KEEPSAKE_ONCE char* write_with_links(writer& w, char* p, root_object root, write_function write, std::size_t depth,
                                     bool open_ended) {
    const std::uint64_t first_id = w.options.caller.first_id;
    const bool rows = open_ended && w.options.dialect == dialect::unity && first_id == 0;
    link_table links(w, root, rows, first_id != 0 ? first_id : rows ? 1000 : 1);
    link_writer* const outer = std::exchange(w.links, &links);
    p = write(w, p, root.address, depth);
    if (links.with_rows) p = links.write_rows(p, depth);
    p = links.finish(p);
    w.links = outer;
    return p;
}

}  // namespace keepsake::detail
