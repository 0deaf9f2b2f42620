#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/json/kept_link.hpp>
#include <keepsake/detail/json/reader/free_form.hpp>
#include <keepsake/detail/json/reader/references.hpp>
#include <keepsake/detail/table/object_graph.hpp>

// One attempt to read a type that has pointers between its objects, or into a class hierarchy.

namespace keepsake::detail {

class link_reader final : public references, public link_hooks {
public:
    link_reader(reader& r, token root, object_graph& graph) : references(r, root), graph_(graph) { r.links = this; }

    bool read(const read_table& type, void* out) override {
        const object_graph::mark start = graph_.now();
        const bool outer = std::exchange(stays_, type.is_pointer || (stays_ && type.kind != shape::adapted));
        const bool done = (!type.has_identity || define(type, out)) && references::read(type, out);
        stays_ = outer;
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
        std::string id;
        const bool refers = is_reference(start, id);
        can.point(out, nullptr, nullptr);
        if (r.take_null()) return true;
        if (refers && is_null(start, id)) return r.skip_value();
        // Newtonsoft writes an object where it first meets it, which need not be at its owner.
        const bool has_id = refers || own_id(start, id);
        const object_graph::object* const known = has_id ? graph_.find(id) : nullptr;
        if (refers || (has_id && (can.share == nullptr || (known != nullptr && known->where == *start)))) {
            graph_.pointers.push_back({std::move(id), *start, out, &can, &type});
            return r.skip_value();
        }
        return can.share != nullptr ? read_owned(type, out) : r.mismatch(R"(null or a reference, as in {"$ref":"1"})");
    }

    /// A kept object is read as it is, but one from Unity's table comes along with the first reference to it.
    bool read_kept(value::object& out) override {
        reader& r = r_;
        const token start = r.at;
        std::string id;
        const bool refers = is_reference(start, id);
        if (refers ? is_null(start, id) : !own_id(start, id)) return read_members(r, out);
        const auto link = std::make_shared<kept_link>();
        const definition* const row = refers ? find(id) : nullptr;
        const bool is_first = !kept_objects_.contains(id);
        if (row != nullptr && row->type != nullptr && is_first) {
            return visit(id, [&] { return read_kept(out); }) && r.skip_value();
        }
        link->has_content = !refers;
        if (start == r.row.object) link->tag = r.row_tag();
        if (!refers && is_first) kept_objects_.emplace(id, link);
        kept_.push_back({std::move(id), link});
        return read_members(r, out) && (out.set_link(link), true);
    }

    /// Once the root has been read. What lies in `moves` is about to move.
    bool connect(std::span<const relocation> moves, hook_run* hooks) {
        // It grows as they are read.
        for (std::size_t i = 0; i < graph_.pointers.size(); ++i) {
            if (!adopt(object_graph::pointer(graph_.pointers[i]))) return false;
        }
        if (r_.migrated->is_searching) return true;
        if (!has_no_repeated_row()) return false;
        for (const auto& [id, link] : kept_) {
            const auto kept = kept_objects_.find(id);
            if (const object_graph::object* const live = graph_.find(id); live != nullptr && live->stays) {
                link->target = live->operations->identify(live->address);
                link->target.address = object_graph::relocated(const_cast<void*>(link->target.address), moves);
                link->owner = live->owner;
                link->is_shared = live->owner != nullptr;
            } else if (kept != kept_objects_.end() && kept->second != link && !link->has_content) {
                link->kept = kept->second;
            }
            graph_.lost_some = graph_.lost_some || link->has_content;
        }
        return graph_.connect(r_, moves, hooks);
    }

private:
    bool own_id(token object, std::string& id) const {
        if (object == r_.row.object) return id = r_.row.id, true;
        const token given = r_.peek(object) == '{' ? r_.member_of(object, "$id") : nullptr;
        return given != nullptr && id_at(given, id);
    }

    /// The same text that is read again, for a reference, makes a copy, which has no id.
    bool define(const read_table& type, void* out) {
        std::string id;
        if (!own_id(r_.at, id)) return true;
        if (const object_graph::object* const known = graph_.find(id)) {
            return known->where == *r_.at ||
                   r_.fail(*r_.at,
                           make_diagnostic(errc::duplicate_id, concat({"another object has the id ", in_quotes(id)})));
        }
        graph_.define({std::move(id), *r_.at, out, type.operations.links, stays_});
        return true;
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
        definition* const other =
            pointer.operations->share != nullptr && graph_.find(pointer.id) == nullptr ? find(pointer.id) : nullptr;
        if (other == nullptr || other->has_failed) return true;
        const bool may_drop = graph_.lost_some;
        if (at(*other, pointer.id,
               [&] { return read_owned(*static_cast<const read_table*>(pointer.table), pointer.address); }))
            return true;
        other->has_failed = true;
        if (!r_.may_drop(may_drop)) return false;
        r_.dropped(pointer.where, r_.take_failure());
        return true;
    }

    object_graph& graph_;
    /// False inside what an adapter stores, up to the next pointer.
    bool stays_ = true;
    std::vector<std::pair<std::string, std::shared_ptr<kept_link>>> kept_;
    std::unordered_map<std::string, std::shared_ptr<kept_link>> kept_objects_;
};

template <> KEEPSAKE_ONCE bool read_as<shape::reference>(reader& r, const read_table& type, void* out) {
    return static_cast<link_reader*>(r.links)->read_pointer(type, out);
}

}  // namespace keepsake::detail
