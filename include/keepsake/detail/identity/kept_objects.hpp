#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/detail/identity/kept_link.hpp>
#include <keepsake/detail/identity/object_graph.hpp>
#include <keepsake/detail/live/assign.hpp>
#include <keepsake/detail/load/table.hpp>

namespace keepsake::detail {

/// Builds the `kept_graph` of one attempt to read. It knows no format: the reader tells it of each object with an id
/// and each reference that it keeps in a `value`, and follows none of them.
class kept_objects {
public:
    /// In `is_part` of a save, which a migration takes, an id that links nothing may link something outside.
    kept_objects(object_graph& graph, bool is_part) : graph_(graph), is_part_(is_part) {}

    /// `out` is a reference, which may be Unity's null. Like `define`, it is called once the members have been read.
    void refer(value::object& out, std::string_view id, place where, bool is_null) {
        kept_link& link = add_link(out, is_null ? kept_link::role::null : kept_link::role::reference);
        if (!is_null) references_.push_back({&link, std::string(id), where});
    }

    /// `out` has an id. It `is_held` if it is where a live record keeps its own object or its unknown keys.
    void define(value::object& out, std::string_view id, place where, bool is_held, bool is_row) {
        kept_link& link = add_link(out, is_held ? kept_link::role::holder : kept_link::role::definition);
        known_object& known = object_at(where, id);
        known.is_defined = true;
        known.is_held = known.is_held || is_held;
        link.target = known.target;
        link.target->is_id_optional = is_row;
        if (may_be_text(id)) spelled_.push_back({&link, std::string(id), where});
    }

    /// Whether the object there has been read as a row. Where another row holds it, a reference is kept in its place.
    [[nodiscard]] bool has_row_at(place where) const {
        const auto found = objects_.find(where);
        return found != objects_.end() && !found->second.target->row.is_null();
    }

    /// Gives each reference its target, once all live objects have been read. `find(id)` gives the place of the object
    /// with that id, or one in no source. `read_row(id, target)` reads that object into `target.row` and `target.tag`
    /// if it can stand alone, and is false on a failure. Rows add references to the list, so no chain of them takes any
    /// depth.
    template <class Find, class ReadRow> bool resolve(Find find, ReadRow read_row) {
        in_rows_ = true;
        for (std::size_t i = 0; i < references_.size(); ++i) {
            const auto [link, id, from] = mention(references_[i]);
            const object_graph::object* const live = graph_.find(graph_.ids.number_of(id));
            const place where = live != nullptr ? place_of(*live) : find(id);
            if (live == nullptr && where.in == nullptr) {
                if (may_be_text(id)) link->kind = kept_link::role::text;
                continue;
            }
            known_object& known = object_at(where, id);
            link->target = known.target;
            // The base's fields in a mod's object are read both as fields and as kept JSON.
            if (std::exchange(known.last_reference, from) != from) ++known.target->references;
            if (live_object(where, known) != nullptr || std::exchange(known.is_defined, true)) continue;
            if (!read_row(id, *known.target)) return false;
        }
        for (const auto& [link, id, where] : spelled_) {
            if (link->target->references == 0 && live_object(where, object_at(where, id)) == nullptr)
                link->kind = kept_link::role::text;
        }
        return true;
    }

    /// Notes how to know each live target again. It comes before the graph is connected, when setters may move or
    /// destroy objects. `moves` is null unless the root is read for a live object.
    void trace(const read_table& root_type, void* root, assignment* moves) {
        std::unordered_map<std::uint64_t, std::uint64_t> namesakes, twins;
        for (const auto& [where, known] : objects_) {
            const object_graph::object* const live = live_object(where, known);
            if (live == nullptr) continue;
            if (live->is_owned) {
                known.target->shared = live->operations->identify(live->address());
                known.target->owner = live->held;
            }
            if (live->is_owned || known.is_held || known.target->references == 0) continue;
            for (std::size_t i = twins.empty() ? 0 : graph_.objects.size(); i < graph_.objects.size(); ++i) {
                const object_graph::object& other = graph_.objects[i];
                if (other.is_owned || !other.stays) continue;
                const likeness looks = other.operations->look(other.address());
                ++namesakes[looks.name], ++twins[looks.whole];
            }
            const likeness looks = live->operations->look(live->address());
            kept_target::trace& was = known.target->live;
            was = {looks,
                   offset_in(root, live->address()),
                   root_mark(root_type.size, root_type.kind == shape::record ? root_type.names : nullptr),
                   is_member(*live, root_type, root),
                   namesakes[looks.name],
                   twins[looks.whole]};
            if (was.address < root_type.size) continue;
            was.address = address_number(moves != nullptr ? moves->relocated(live->address()) : live->address());
            was.root = 0;
        }
    }

private:
    struct mention {
        kept_link* link;
        std::string id;
        place where;
    };
    struct known_object {
        kept_target* target;
        id_number id;
        /// Whether some `value` has its members.
        bool is_defined = false;
        bool is_held = false;
        place last_reference{};
    };

    [[nodiscard]] bool may_be_text(std::string_view id) const {
        return is_part_ || id.find_first_not_of("0123456789") != id.npos;
    }

    /// Whether only records lie between `whole` and the object.
    static bool is_member(const object_graph::object& object, const read_table& type, void* whole) {
        if (type.kind != shape::record || offset_in(whole, object.address()) >= type.size) return false;
        if (whole == object.address() && type.operations.links == object.operations) return true;
        const per_field<void*> members(type.part_count);
        type.operations.bind(whole, members.data());
        for (std::size_t i = 0; i < type.part_count; ++i) {
            if (is_member(object, type.part(i), members[i])) return true;
        }
        return false;
    }

    kept_link& add_link(value::object& out, kept_link::role kind) {
        if (!kept_) kept_ = std::make_shared<kept_graph>();
        kept_link& link = kept_->links.emplace_front(kept_link{kind, nullptr, kept_.get()});
        out.set_link({in_rows_ ? nullptr : kept_, &link});
        return link;
    }

    /// Objects are told apart by their places, as a `value` that the game made may repeat an id.
    known_object& object_at(place where, std::string_view id) {
        const auto [found, is_new] = objects_.try_emplace(where, known_object{nullptr, graph_.ids.number_of(id)});
        if (is_new) found->second.target = &kept_->targets.emplace_front();
        return found->second;
    }

    /// An object that a fast path has read has no place, so its id stands in for one.
    place place_of(const object_graph::object& live) {
        return live.mention != 0 ? graph_.mention_of(live)->where : place(live.id);
    }

    const object_graph::object* live_object(place where, const known_object& known) {
        const object_graph::object* const live = graph_.find(known.id);
        if (live != nullptr && where.in != nullptr && graph_.mention_of(*live) == nullptr) return nullptr;
        return live != nullptr && place_of(*live) == where && live->stays ? live : nullptr;
    }

    object_graph& graph_;
    bool is_part_;
    std::shared_ptr<kept_graph> kept_;
    std::map<place, known_object> objects_;
    std::vector<mention> references_;
    /// The definitions whose ids are not numbers.
    std::vector<mention> spelled_;
    bool in_rows_ = false;
};

}  // namespace keepsake::detail
