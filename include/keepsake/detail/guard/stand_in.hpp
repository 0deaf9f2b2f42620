#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <keepsake/detail/guard/shared_parts.hpp>
#include <keepsake/detail/schema/outline_operations.hpp>
#include <keepsake/detail/schema/struct_part.hpp>
#include <keepsake/detail/table/alternatives.hpp>

// A game's setters, adapters, hooks and destructors may trust their values, so a made-up save is never loaded into its
// types. The real reader reads it by tables that have the same facts, and whose operations keep nothing.

namespace keepsake::detail::guard {

class stand_in_reader {
public:
    /// Of the `shared` parts of saves, each is read as a type only until it has once been found to fit.
    stand_in_reader(const context& with, const shared_parts& shared) : with_(with), shared_(shared) {}

    /// What a load of `save` as `type` would say, unless the game's code objected.
    result<void> read(const schema::outline_table& type, const value& save, const read_options& options) {
        stand_in& root = stand_in_for(type);
        root_reader reader = in_place_reader(root);
        reader.has_pointers = type.operations.uses.links || type.operations.uses.subclasses;
        return read_fully(reader, root.object(), input_of(save), options, {.checks_only = true});
    }

private:
    /// A type's table, and also every object of that type.
    struct stand_in : read_table {
        const schema::outline_table* real{};
        stand_in_reader* owner{};
        read_function read_shape{};
        std::vector<const read_table*> tables;
        std::vector<void*> objects;
        std::vector<erased_step> steps;
        link_operations links;
        std::size_t capacity = no_index;

        // What the reader stores.
        std::size_t count = 0;
        std::uint64_t number = 0;
        std::string bytes;
        value any;
        value::object members;

        void* object() {
            if (kind == shape::free_form) return takes_any_json ? static_cast<void*>(&any) : &members;
            return kind < shape::string || kind == shape::enumeration ? static_cast<void*>(&number) : this;
        }
    };

    static stand_in& self(void* object) { return *static_cast<stand_in*>(object); }

    stand_in& stand_in_for(const schema::outline_table& real) {
        const auto [known, is_new] = stand_ins_.try_emplace(&real);
        stand_in& type = known->second;
        if (!is_new) return type;
        static_cast<type_facts&>(type) = real;
        type.real = &real;
        type.owner = this;
        const alternatives all(real, with_);
        all.list_in(type);
        if (real.operations.capacity != nullptr && !real.unique) type.capacity = real.operations.capacity();
        for (std::size_t i = 0; i != type.part_count; ++i) {
            stand_in& part = stand_in_for(all[i]);
            type.tables.push_back(&part);
            type.objects.push_back(part.object());
        }
        type.parts = type.tables.data();
        set_operations(type);
        return type;
    }

    static void set_operations(stand_in& type) {
        read_operations& can = type.operations;
        can.bind = [](void* record, void** fields) {
            *std::ranges::copy(self(record).objects, fields).out = &self(record).members;
        };
        can.put = &put;
        can.clear = [](void* object, const read_options& /*options*/) { self(object).count = 0; };
        can.text = [](void* object, std::string_view text, const read_options& /*options*/) {
            const std::size_t room = self(object).length;
            return room == no_index || (text.size() <= room && text.find('\0') == std::string_view::npos);
        };
        can.bytes = [](void* object, std::size_t size, const read_options& /*options*/) -> std::optional<void*> {
            if (size > self(object).capacity) return std::nullopt;
            self(object).bytes.resize(size);
            return self(object).bytes.data();
        };
        can.has_links = type.real->operations.uses.links;
        if (type.has_identity || type.kind == shape::reference) can.links = &(type.links = links_of(*type.real));
        if (type.version != nullptr) {
            // What a step's struct hides would not be read as it is in a game.
            constexpr erased_step refusal{[](value& /*json*/) { return schema::refuse_game_code(); }};
            for (const schema::guarded_step& step : type.real->operations.steps())
                type.steps.push_back(step.hides_output ? refusal : step.run);
            can.steps = type.steps.data();
        }
        for (std::size_t i = 0; type.kind == shape::record && i != type.part_count; ++i) {
            if (type.flags[i].is_version) can.last_mark = i, can.bases = &migrate_base;
        }
        type.read_shape = dispatch(type.kind, [&](auto kind) { return reader_of(kind, type); });
        can.read = type.kind >= shape::bytes ? &read_unless_known : type.read_shape;
    }

    static bool put(void* object, part_source& from) {
        stand_in& holder = self(object);
        // A shared pointer is also the optional that holds its object.
        if (holder.kind == shape::reference) return put(holder.objects[0], from);
        // The part may hold more objects of this type, which count their own elements here.
        const std::size_t count = holder.count;
        if (count == holder.capacity) return from.full_at = count, false;
        const bool has_several = holder.kind == shape::tuple || holder.kind == shape::variant;
        const bool filled = holder.kind == shape::map
                                ? from.fill(from, holder.objects[1], holder.objects[0])
                                : from.fill(from, holder.objects[has_several ? from.index : 0], nullptr);
        holder.count = count + (filled ? 1 : 0);
        return filled;
    }

    static link_operations links_of(const schema::outline_table& real) {
        // Every pointer that has an object leads here.
        static char somewhere;
        link_operations can;
        can.find_base = [](void* object, type_id wanted) -> void* {
            return self(object).real->operations.is_a(wanted) ? &somewhere : nullptr;
        };
        can.identify = [](const void* object) { return identity{object}; };
        can.look = [](const void* /*object*/) { return likeness(); };
        can.unlink = [](auto... /*arguments*/) {};
        can.target = real.operations.target;
        can.point = [](void* /*pointer*/, void* /*object*/, const std::shared_ptr<void>& /*owner*/) {};
        if (real.kind == shape::reference && real.part_count != 0)
            can.share = [](void* /*pointer*/) { return std::shared_ptr<void>(std::shared_ptr<void>(), &somewhere); };
        can.needs_owner = real.operations.is_weak || can.share != nullptr;
        return can;
    }

    template <shape Kind> static read_function reader_of(on<Kind>, const read_table& type) {
        const bool keeps_unknown = type.keeps_unknown_keys || type.other != no_index;
        if (Kind == shape::free_form && type.takes_any_json) return &read_kept_as<value>;
        if (type.operations.bases != nullptr)
            return keeps_unknown ? reader_for<Kind, true, true>() : reader_for<Kind, false, true>();
        return keeps_unknown ? reader_for<Kind, true, false>() : reader_for<Kind, false, false>();
    }

    static bool read_unless_known(reader& r, const read_table& table, void* out) {
        const auto& type = static_cast<const stand_in&>(table);
        if (r.about != &no_surroundings || !type.owner->shared_.has(r.at)) return type.read_shape(r, type, out);
        const std::tuple part(r.at.in, r.at.at, &table);
        if (type.owner->fitting_.contains(part)) return r.skip_value();
        const std::size_t warnings = r.notes.count();
        if (!type.read_shape(r, type, out)) return false;
        if (r.notes.count() == warnings) type.owner->fitting_.insert(part);
        return true;
    }

    const context& with_;
    const shared_parts& shared_;
    std::map<const schema::outline_table*, stand_in> stand_ins_;
    std::set<std::tuple<const source*, std::uint64_t, const read_table*>> fitting_;
};

}  // namespace keepsake::detail::guard
