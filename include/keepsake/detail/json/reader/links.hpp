#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <keepsake/detail/json/reader/free_form.hpp>
#include <keepsake/detail/json/reader/kept_objects.hpp>
#include <keepsake/detail/json/reader/references.hpp>
#include <keepsake/detail/table/object_graph.hpp>

// One attempt to read a type that has pointers between its objects, or into a class hierarchy.

namespace keepsake::detail {

class link_reader final : public references, public link_hooks {
public:
    link_reader(reader& r, token root, object_graph& graph, object_graph::lost_elements& lost)
        : references(r, root), graph_(graph), lost_(lost), kept_(graph) {
        r.links = this;
        r.drops_broken_references = !lost.empty();
    }

    bool read(const read_table& type, void* out) override {
        if (type.kind == shape::reference && !lost_.empty()) {
            if (const auto lost = lost_.find(*r_.at); lost != lost_.end()) return r_.fail(lost->first, lost->second);
        }
        if (root_type_ == nullptr) root_type_ = &type, root_object_ = out;
        const object_graph::mark start = graph_.now();
        const read_table* const holder = std::exchange(holder_, type.kind == shape::reference ? holder_ : &type);
        const bool outer = std::exchange(stays_, type.is_pointer || (stays_ && type.kind != shape::adapted));
        const bool done = (!type.has_identity || define(type, out)) && references::read(type, out);
        stays_ = outer;
        holder_ = holder;
        if (!done) graph_.go_back(start);
        return done;
    }

    bool put(const read_table& type, void* out, part_source& from, token where) override {
        const object_graph::mark start = graph_.now();
        std::unique_ptr<pending_part> waiting;
        from.waiting = &waiting;
        if (!type.operations.put(out, from)) return graph_.go_back(start), false;
        if (waiting) graph_.put_off(std::move(waiting), *where, start, type.kind != shape::adapted);
        return true;
    }

    /// A shared pointer holds the object or names it, and a weak or raw one names it.
    bool read_pointer(const read_table& type, void* out) {
        reader& r = r_;
        const link_operations& can = *type.operations.links;
        const token start = r.at;
        can.point(out, nullptr, nullptr);
        if (r.take_null()) return true;
        // What a mod's object kept may have a reference inside a tag, or the null that took its place.
        if (is_wrapped(type) && has_one_token(start) && r.peek(start + 3) == 'n') return r.skip_value();
        const token object = is_wrapped(type) && is_wrapper(start) ? start + 3 : start;
        std::string_view id;
        const bool refers = is_reference(start, id) || (object != start && is_reference(object, id));
        if (refers && is_null(object, id)) return r.skip_value();
        // Newtonsoft writes an object where it first meets it, which need not be at its owner.
        const bool has_id = refers || own_id(object, id);
        const std::size_t number = has_id ? graph_.ids.number_of(id) : 0;
        const object_graph::object* const known = has_id && !refers ? graph_.find(number) : nullptr;
        if (refers || (has_id && (can.share == nullptr || (known != nullptr && known->where == *object)))) {
            graph_.pointers.push_back({number, *start, out, &can, &type, is_element(type)});
            // All of a bare reference has been checked.
            return refers && object == start && r.depth < r.options.limits.max_depth && r.peek(start + 3) == '"'
                       ? (r.at += 5, true)
                       : r.skip_value();
        }
        // A migration that takes a reference for its object adds keys to it. Reading those would make a second object.
        if (!has_id && r.peek(object) == '{' && r.member_of(object, "$ref") != nullptr)
            return r.mismatch(R"(a reference with no other key, as in {"$ref":"1"})");
        return can.share != nullptr ? read_owned(type, out) : r.mismatch(R"(null or a reference, as in {"$ref":"1"})");
    }

    bool read_kept(value::object& out) override {
        const token start = r_.at;
        std::string id;
        const bool refers = is_reference(start, id);
        if (!refers && !own_id(start, id)) return read_members(r_, out);
        // An object with `$rows` is a row again too. Else each save would start the next row one level deeper.
        const bool is_row = !refers && (kept_.has_row_at(*start) ||
                                        (r_.member_of(start, "$rows") != nullptr && r_.is_inline_row(start)));
        if (!(is_row ? r_.skip_value() : read_members(r_, out))) return false;
        if (refers || is_row) {
            kept_.refer(out, id, *start, refers && is_null(start, id));
        } else {
            kept_.define(out, id, *start, false, false);
        }
        return true;
    }

    void note_holder(value::object& out, token where) override {
        if (std::string id; own_id(where, id)) kept_.define(out, id, *where, true, where == r_.row.object);
    }

    /// Once the root has been read. `moves` is null unless it is read for a live object.
    bool connect(assignment* moves, hook_run* hooks) {
        // It grows as they are read.
        for (std::size_t i = 0; i < graph_.pointers.size(); ++i) {
            if (!adopt(object_graph::pointer(graph_.pointers[i]))) return false;
        }
        if (r_.migrated->is_searching) return true;
        if (!has_no_repeated_row()) return false;
        const auto place_of = [&](const std::string& id) {
            const definition* const other = find(id);
            return other != nullptr ? std::optional<reader::place>(*other->object) : std::nullopt;
        };
        if (!kept_.resolve(place_of, [&](const std::string& id, kept_target& out) { return read_kept_row(id, out); }))
            return false;
        // A pointer may name an object that is in the text but has no owner: only a mod's object had it.
        for (const object_graph::pointer& one : graph_.pointers) {
            if (!graph_.lost_some && graph_.find(one.id) == nullptr && find(graph_.ids.text_of(one.id)) != nullptr)
                graph_.lost_some = true;
        }
        kept_.trace(*root_type_, root_object_, moves);
        const bool connected = graph_.connect(r_, moves, hooks, lost_);
        r_.starts_over = !r_.drops_broken_references && !lost_.empty();
        return connected;
    }

private:
    /// Whether a shared pointer holds its object as `{"tag":{...}}`.
    static bool is_wrapped(const read_table& pointer) {
        if (pointer.part_count == 0) return false;
        const read_table& held = pointer.part(0).part(0);
        return held.kind == shape::variant && held.tag_key.empty();
    }

    [[nodiscard]] bool is_wrapper(token where) const {
        return r_.peek(where) == '{' && r_.peek(where + 1) == '"' && r_.peek(where + 2) == ':' &&
               r_.peek(where + 3) == '{';
    }

    [[nodiscard]] bool is_element(const read_table& pointer) const {
        return holder_ != nullptr && holder_->length == no_index &&
               (holder_->kind == shape::sequence || holder_->kind == shape::map) && &holder_->part(0) == &pointer;
    }

    template <class Text> bool own_id(token object, Text& id) const {
        if (object == r_.row.object) return id = r_.row.id, true;
        if (r_.peek(object) != '{') return false;
        const bool is_first = r_.is_key(object + 1, "$id") && r_.peek(object + 2) == ':';
        const token given = is_first ? object + 3 : r_.member_of(object, "$id");
        return given != nullptr && id_at(given, id);
    }

    /// The same text that is read again, for a reference, makes a copy, which has no id.
    bool define(const read_table& type, void* out) {
        std::string_view id;
        if (!own_id(r_.at, id)) return true;
        const std::size_t number = graph_.ids.number_of(id);
        if (const object_graph::object* const known = graph_.find(number)) {
            return known->where == *r_.at ||
                   r_.fail(*r_.at,
                           make_diagnostic(errc::duplicate_id, concat({"another object has the id ", in_quotes(id)})));
        }
        graph_.define({number, *r_.at, out, type.operations.links, stays_});
        return true;
    }

    /// An object that has no tag of its own could not be written anywhere else.
    bool read_kept_row(const std::string& id, kept_target& out) {
        const definition& row = *find(id);
        const token tag = row.type == nullptr ? r_.member_of(row.object, "$type") : nullptr;
        if (r_.peek(row.object) != '{' || (row.type == nullptr && (tag == nullptr || r_.peek(tag) != '"'))) return true;
        return at(row, id, [&] {
            value::object& members = out.row.emplace();
            if (!read_members(r_, members)) return false;
            out.tag = tag != nullptr ? members["$type"].get<std::string>().value_or("") : r_.row_tag();
            if (tag != nullptr) members.erase("$type"), members.erase("$id");
            return true;
        });
    }

    bool read_owned(const read_table& type, void* out) {
        const link_operations& can = *type.operations.links;
        const std::size_t first = graph_.objects.size();
        if (!r_.read(type.part(0), out)) return false;
        if (first == graph_.objects.size()) return true;
        // If the object has no id, the first that has is one of its parts.
        object_graph::object& object = graph_.objects[first];
        std::shared_ptr<void> owner = can.share(out);
        if (object.operations->find_base(object.address, can.target) == owner.get()) object.owner = std::move(owner);
        return true;
    }

    /// Reads the object of a shared pointer that has been read nowhere: it stands in Unity's table, at a weak pointer,
    /// or under a key that was skipped.
    bool adopt(const object_graph::pointer& pointer) {
        if (pointer.operations->share == nullptr || graph_.find(pointer.id) != nullptr) return true;
        const std::string id = graph_.ids.text_of(pointer.id);
        definition* const other = find(id);
        if (other == nullptr || other->has_failed) return true;
        const bool may_drop = graph_.lost_some;
        const read_table& type = *static_cast<const read_table*>(pointer.table);
        definition whole = *other;
        if (is_wrapped(type) && whole.type == nullptr && whole.object - root_ >= 3 && is_wrapper(whole.object - 3) &&
            !r_.is_inline_row(whole.object))
            whole.object -= 3;
        if (at(whole, id, [&] { return read_owned(type, pointer.address); })) return true;
        other->has_failed = true;
        if (!r_.may_drop(may_drop)) return false;
        r_.dropped(pointer.where, r_.take_failure());
        return true;
    }

    object_graph& graph_;
    object_graph::lost_elements& lost_;
    /// What holds the pointer that is being read.
    const read_table* holder_ = nullptr;
    /// False inside what an adapter stores, up to the next pointer.
    bool stays_ = true;
    const read_table* root_type_ = nullptr;
    void* root_object_ = nullptr;
    kept_objects kept_;
};

template <> KEEPSAKE_ONCE bool read_as<shape::reference>(reader& r, const read_table& type, void* out) {
    return static_cast<link_reader*>(r.links)->read_pointer(type, out);
}

}  // namespace keepsake::detail
