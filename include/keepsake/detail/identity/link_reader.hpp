#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>

#include <keepsake/detail/identity/connection.hpp>
#include <keepsake/detail/identity/kept_objects.hpp>
#include <keepsake/detail/identity/references.hpp>
#include <keepsake/detail/load/variants.hpp>

// One attempt to read a type that has pointers between its objects, or into a class hierarchy.

namespace keepsake::detail {

class link_reader final : public references, public link_hooks {
public:
    /// Fast paths read the parts with links too if it `is_fast`.
    link_reader(reader& r, object_graph& graph, lost_elements& lost, bool is_part, bool is_fast)
        : references(r, true),
          graph_(graph),
          lost_(lost),
          kept_(graph, is_part),
          is_fast_(is_fast),
          outer_links_(std::exchange(r.links, this)),
          outer_fast_(std::exchange(r.fast, {is_fast ? &graph : nullptr})),
          outer_drops_(std::exchange(r.drops_broken_references, !lost.empty())) {}
    ~link_reader() override {
        r_.links = outer_links_;
        r_.fast = outer_fast_;
        r_.drops_broken_references = outer_drops_;
    }

    bool read(const read_table& type, void* out) override {
        if (!type.operations.has_links) return references::read(type, out);
        // Like a step, an `after_load` runs once. The root does not know of one in a class that it cannot see.
        if (type.operations.has_early_hooks && !may_migrate()) return false;
        const graph_mark start = graph_.now();
        const read_table* const holder = std::exchange(holder_, type.kind == shape::reference ? holder_ : &type);
        const bool outer = std::exchange(r_.fast.stays, r_.fast.stays_in(type));
        const bool done = (!type.has_identity || define(type, out)) && references::read(type, out);
        r_.fast.stays = outer;
        holder_ = holder;
        if (!done) forget(start);
        return done;
    }

    bool put(const read_table& type, void* out, part_source& from, const place& where) override {
        if (!type.operations.has_links) return type.operations.put(out, from);
        const graph_mark start = graph_.now();
        std::unique_ptr<pending_part> waiting;
        from.waiting = &waiting;
        if (!type.operations.put(out, from)) return forget(start), false;
        if (!waiting) return true;
        waiting->lacks_selector = r_.about->lacks_selector;
        graph_.put_off(std::move(waiting), where, start);
        return true;
    }

    /// A shared pointer holds the object or names it, and a weak or raw one names it.
    bool read_pointer(const read_table& type, void* out) {
        const std::optional<bool> named = read_name(type, out);
        return named ? *named : read_owned(type, out);
    }

    /// Nothing if the pointer holds its object.
    KEEPSAKE_NOINLINE std::optional<bool> read_name(const read_table& type, void* out) {
        reader& r = r_;
        const link_operations& can = *type.operations.links;
        const place start = r.at;
        if (type.operations.clear != nullptr) type.operations.clear(out, r.options);
        can.point(out, nullptr, nullptr);
        if (r.take_null()) return true;
        reference found;
        bool refers = is_reference(start, found);
        place object = start;
        // What a mod's object kept may have a reference inside a tag, or the null that took its place.
        if (member_place tag; !refers && is_wrapped(type) && first_member(start, tag)) {
            if (peek(tag.value) == token::null && start.in->count_items(start) == 1) return r.skip_value();
            if (peek(tag.value) == token::object) refers = is_reference(object = tag.value, found);
        }
        if (refers && found.is_null) return r.skip_value();
        // An owner usually holds its object, which starts with an id.
        if (member_place first; !refers && can.share != nullptr && !is_copying_ && copies_.empty() &&
                                first_member(object, first) && is_key(first.key, "$id"))
            return std::nullopt;
        // Newtonsoft writes an object where it first meets it, which need not be at its owner.
        const bool has_id = refers || own_id(object, found.id);
        const id_number number = has_id ? graph_.ids.number_of(found.id) : 0;
        if (refers || (has_id && (can.share == nullptr || has_been_read(number, object)))) {
            if (is_element(type) && !lost_.empty()) {
                if (const auto lost = lost_.find({graph_.ids.text_of(number), &can}); lost != lost_.end())
                    return r.fail(start, lost->second);
            }
            graph_.pointers.push_back({out, &can, number, graph_.add({start, &type, is_element(type)})});
            // All of a bare reference has been checked.
            return refers && object == start && r.depth < r.options.limits.max_depth ? (r.at = found.after, true)
                                                                                     : r.skip_value();
        }
        // A migration that takes a reference for its object adds keys to it. Reading those would make a second object.
        if (member_place stray; !has_id && find_member(object, "$ref", stray))
            return r.mismatch(R"(a reference with no other key, as in {"$ref":"1"})");
        return can.share != nullptr ? std::optional<bool>() : r.mismatch(R"(null or a reference, as in {"$ref":"1"})");
    }

    bool read_kept(value::object& out) override {
        const place start = r_.at;
        reference found;
        const bool refers = is_reference(start, found);
        if (!refers && !own_id(start, found.id)) return read_members(r_, out);
        const std::string id(found.id);
        // An object with `$rows` is a row again too. Else each save would start the next row one level deeper.
        member_place rows;
        const bool is_row =
            !refers && (kept_.has_row_at(start) || (find_member(start, "$rows", rows) && is_inline_row(start)));
        if (!(is_row ? r_.skip_value() : read_members(r_, out))) return false;
        if (refers || is_row) {
            kept_.refer(out, id, start, refers && found.is_null);
        } else {
            kept_.define(out, id, start, false, false);
        }
        return true;
    }

    void note_holder(value::object& out, const place& where) override {
        const table_row* const row = r_.about->row;
        if (std::string_view id = row != nullptr ? row->id : ""; row != nullptr || written_id(where, id))
            kept_.define(out, id, r_.origin_of(where), true, row != nullptr);
    }

    bool may_migrate() override { return !is_fast_ || (graph_.lacked_place = true, false); }

    /// Once the root has been read. `moves` is null unless it is read for a live object.
    bool connect(const read_table& root_type, void* root, assignment* moves, hook_run* hooks) {
        // It grows as they are read.
        for (std::size_t i = 0; i < graph_.pointers.size(); ++i) {
            if (!r_.with(no_surroundings, [&] { return adopt(graph_.pointers[i]); })) return false;
        }
        const auto place_of = [&](const std::string& id) {
            const definition* const other = find(id);
            return other != nullptr ? other->object : place();
        };
        const auto read_row = [&](const std::string& id, kept_target& out) { return read_kept_row(id, out); };
        if (!kept_.resolve(place_of, read_row) || !has_no_repeated_row()) return false;
        for (std::size_t i = 0; i != graph_.pointers.size(); ++i) {
            const object_graph::pointer& one = graph_.pointers[i];
            if (one.mention != 0 && graph_.find(one.id) == nullptr)
                graph_.mention_of(one)->lacks_owner = find(graph_.ids.text_of(one.id)) != nullptr;
        }
        kept_.trace(root_type, root, moves);
        return !graph_.lacked_place && connection(graph_, r_.options, moves, hooks, &r_).run(lost_);
    }

private:
    /// A fast path that fails leaves no error, and loses nothing.
    void forget(graph_mark start) {
        graph_.go_back(start);
        lost_some_ = lost_some_ || r_.notes.failure;
    }

    /// Whether a shared pointer holds its object as `{"tag":{...}}`.
    static bool is_wrapped(const read_table& pointer) {
        if (pointer.part_count == 0) return false;
        const read_table& held = pointer.part(0).part(0);
        return held.kind == shape::variant && held.tag_key.empty();
    }

    [[nodiscard]] bool is_element(const read_table& pointer) const {
        return holder_ != nullptr && holder_->length == no_index &&
               (holder_->kind == shape::sequence || holder_->kind == shape::map) && &holder_->part(0) == &pointer;
    }

    bool own_id(const place& object, std::string_view& id) {
        return r_.about->row != nullptr && object == r_.at ? (id = r_.about->row->id, true) : written_id(object, id);
    }

    bool written_id(const place& object, std::string_view& id) {
        member_place own;
        return first_member(object, own) && (is_key(own.key, "$id") || find_member(object, "$id", own)) &&
               take_id(own.value, id) != token::fault;
    }

    /// Whether the object with this id has been read from the same place, at least once for a reference. One inside a
    /// migrated object stands in a new place at each read.
    bool has_been_read(id_number id, const place& object) {
        const object_graph::object* const known = graph_.find(id);
        if (known == nullptr || !(is_copying_ || copies_.contains(id))) return false;
        const place where = r_.origin_of(object);
        const object_graph::mention* const met = graph_.mention_of(*known);
        return met != nullptr && (met->where == where || where.view != 0 || met->where.view != 0);
    }

    /// The same object that is read again, for a reference, makes a copy, which has no id.
    KEEPSAKE_NOINLINE bool define(const read_table& type, void* out) {
        std::string_view id;
        if (!own_id(r_.at, id)) return true;
        const id_number number = graph_.ids.number_of(id);
        if (graph_.find(number) != nullptr) {
            return has_been_read(number, r_.at) ||
                   r_.fail(r_.at,
                           make_diagnostic(errc::duplicate_id, concat({"another object has the id ", in_quotes(id)})));
        }
        if (is_copying_) copies_.insert(number);
        graph_.define(number, out, *type.operations.links, r_.fast.stays, graph_.add({r_.origin_of(r_.at)}));
        return true;
    }

    /// An object inside a tag could not be written anywhere else.
    bool read_kept_row(const std::string& id, kept_target& out) {
        const definition row = *find(id);
        const bool is_inline = row.type.in == nullptr;
        if (peek(row.object) != token::object) return true;
        if (row.wrapper.in != nullptr && row.wrapper.in->count_items(row.wrapper) == 1 && !is_inline_row(row.object))
            return true;
        value::object& members = *(out.row = value::object()).as_object();
        if (!r_.follow(row.object, [&] { return read_members(r_, members); })) return false;
        out.tag = is_inline ? members["$type"].get<std::string>().value_or("") : tag_of_row(r_, {row.type, id});
        if (is_inline) members.erase("$type"), members.erase("$id");
        return true;
    }

    bool read_owned(const read_table& type, void* out) {
        const std::size_t before = graph_.objects.size();
        return r_.read(type.part(0), out) && (graph_.own(before, out, *type.operations.links), true);
    }

    /// Reads the object of a shared pointer that has been read nowhere: it stands in Unity's table, at a weak pointer,
    /// or under a key that was skipped.
    bool adopt(const object_graph::pointer& pointer) {
        if (pointer.operations->share == nullptr || graph_.find(pointer.id) != nullptr) return true;
        const object_graph::mention* const met = graph_.mention_of(pointer);
        if (met == nullptr) return false;
        const std::string id = graph_.ids.text_of(pointer.id);
        definition* const other = find(id);
        // One that was read, and yet has not got the id, would only be read in vain again.
        if (other == nullptr || std::exchange(other->was_adopted, true)) return true;
        const bool may_drop = lost_some_;
        const read_table& type = *static_cast<const read_table*>(met->table);
        definition whole = *other;
        if (is_wrapped(type) && whole.wrapper.in != nullptr && !is_inline_row(whole.object))
            whole.object = whole.wrapper;
        if (visit(whole, id, whole.type.in == nullptr, [&] { return read_owned(type, pointer.address); })) return true;
        if (!r_.may_drop(may_drop)) return false;
        r_.dropped(met->where, r_.take_failure());
        return true;
    }

    object_graph& graph_;
    lost_elements& lost_;
    kept_objects kept_;
    bool is_fast_;
    link_hooks* outer_links_;
    fast_links outer_fast_;
    bool outer_drops_;
    /// What holds the pointer that is being read.
    const read_table* holder_ = nullptr;
    /// Whether a value was left out, which may have been the object of a pointer.
    bool lost_some_ = false;
    /// The ids of the objects that were first read for a reference.
    std::unordered_set<id_number> copies_;
};

template <> KEEPSAKE_ONCE bool read_as<shape::reference>(reader& r, const read_table& type, void* out) {
    return static_cast<link_reader*>(r.links)->read_pointer(type, out);
}

}  // namespace keepsake::detail
