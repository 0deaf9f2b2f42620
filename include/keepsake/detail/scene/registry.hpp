#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/identity/link_writing.hpp>
#include <keepsake/detail/scene/live_object.hpp>

namespace keepsake::detail {

// Each component is read with ids of its own, so an object that two of them hold would load as two.

/// A shared object that a component held when it was unloaded.
struct unloaded_share {
    std::weak_ptr<const void> owner;
    /// The id of the component's object. It expires with the kept data.
    std::weak_ptr<const std::string> holder;

    [[nodiscard]] bool still_counts() const { return !owner.expired() && !holder.expired(); }
};
using unloaded_shares = std::unordered_map<const void*, unloaded_share>;

/// Fails a write that meets an object with identity in a second component.
class sharing_table final : public sharing_check {
public:
    explicit sharing_table(const unloaded_shares& unloaded) : unloaded_(unloaded) {}

    void begin_component(const scene_object& object, const live_component& part) {
        current_ = {&object, part.kind, part.ordinal};
        is_captured_ = part.target.functions != nullptr;
    }

    std::optional<error> note(const void* address, const std::shared_ptr<const void>& owner) override {
        // What a capture function returns is a temporary, whose address says nothing.
        if (!owner && is_captured_) return {};
        const entry met{current_, owner, owner != nullptr};
        entry& known = met_.try_emplace(address, met).first->second;
        if (known.is_shared && known.owner.expired()) known = met;
        if (known.holder != current_ && (known.is_shared || met.is_shared))
            return refuse("a component of ", known.holder.object->id,
                          "save it in one component, and refer to it from the others with an object_ref");

        const auto kept = unloaded_.find(address);
        if (kept == unloaded_.end() || !kept->second.still_counts()) return {};
        const auto id = kept->second.holder.lock();
        if (*id == current_.object->id) return {};
        return refuse("the kept data of ", *id,
                      "take it from that object before unload(), or give this component a copy, or forget() that id");
    }

    /// Adds the shared objects that were met to `out`, for as long as what this returns lives.
    [[nodiscard]] std::shared_ptr<const std::string> remember(unloaded_shares& out, const std::string& id) const {
        std::shared_ptr<const std::string> holder;
        for (const auto& [address, known] : met_) {
            if (known.owner.expired()) continue;
            if (!holder) holder = std::make_shared<const std::string>(id);
            out.insert_or_assign(address, unloaded_share{known.owner, holder});
        }
        return holder;
    }

    [[nodiscard]] bool has_refused() const { return has_refused_; }

private:
    struct component_id {
        const scene_object* object;
        const component_kind* kind;
        std::size_t ordinal;
        bool operator==(const component_id&) const = default;
    };
    struct entry {
        component_id holder;
        std::weak_ptr<const void> owner;
        bool is_shared;
    };

    KEEPSAKE_COLD error refuse(std::string_view part, std::string_view other, std::string_view fix) {
        has_refused_ = true;
        return make_diagnostic(
            errc::lossy_value,
            concat({part, in_quotes(other), " holds this object too, and each would load its own; ", fix}));
    }

    const unloaded_shares& unloaded_;
    std::unordered_map<const void*, entry> met_;
    component_id current_{};
    bool is_captured_ = false;
    bool has_refused_ = false;
};

using id_set = std::set<std::string, std::less<>>;

/// The error for a live object that is also kept or marked as destroyed, so that a save would have to drop one of the
/// two.
KEEPSAKE_COLD inline error never_claimed(std::string_view id, std::string_view how) {
    return {.code = errc::invalid_state,
            .detail = concat({in_quotes(id), " is registered, but ", how,
                              "; call claim() once a level has registered its objects, or forget() to start it anew"})};
}
inline constexpr std::string_view has_kept_data = "has not been given its kept data";

/// Checks that a name would read back from a file exactly.
inline result<void> check_scene_name(std::string_view what, std::string_view name) {
    if (!name.empty() && decodes_as_utf8(name)) return {};
    return error{
        .code = errc::invalid_name, .expected = concat({what, " in UTF-8, not empty"}), .found = in_quotes(name)};
}

/// The live objects, the kinds of component, and what is remembered of objects that are not live.
///
/// The game's callbacks may register and unregister at any time. So an unregistered object stays in `order`, where a
/// loop can step over it, until no save or restore is under way.
class scene_registry : public std::enable_shared_from_this<scene_registry> {
public:
    /// Sorted by id after `sort()`.
    std::vector<std::shared_ptr<scene_object>> order;
    std::map<std::string, kept_object, std::less<>> kept;
    id_set destroyed;
    unloaded_shares unloaded;
    /// Ids that loaded references name, and no object has. A new object must not inherit those references.
    id_set dangling;
    /// Goes up whenever objects, their components or the kinds change.
    std::uint64_t changes = 0;
    /// Callbacks of the game that may be on the stack.
    std::size_t calls = 0;
    /// How far a restore has come, and the objects that the game has destroyed since its level was loaded.
    std::optional<restore_phase> restoring;
    id_set destroyed_meanwhile;
    /// A load has emptied `kept`, and has yet to fill it.
    bool kept_is_pending = false;

    [[nodiscard]] std::size_t size() const { return live_.size(); }
    [[nodiscard]] std::size_t component_count() const { return components_; }
    [[nodiscard]] const std::map<std::string, component_kind, std::less<>>& kinds() const { return kinds_; }

    [[nodiscard]] scene_object* find(std::string_view id) const {
        const auto at = live_.find(id);
        return at == live_.end() ? nullptr : at->second;
    }

    [[nodiscard]] void* owner_of(std::string_view id, type_id type) const {
        const scene_object* const object = find(id);
        const bool found = object != nullptr && !object->moved && object->options.owner.type == type;
        return found ? object->options.owner.address : nullptr;
    }

    /// Takes a key such as `Collider#1` apart. Null if no component can have it.
    [[nodiscard]] const component_kind* kind_of(std::string_view key, std::uint32_t& ordinal) const {
        const std::size_t mark = key.find('#');
        ordinal = 0;
        if (mark != std::string_view::npos) {
            const char* const end = key.data() + key.size();
            const auto [last, problem] = std::from_chars(key.data() + mark + 1, end, ordinal);
            if (problem != std::errc{} || last != end || key[mark + 1] == '0') return nullptr;
        }
        const auto at = kinds_.find(key.substr(0, mark));
        return at == kinds_.end() ? nullptr : &at->second;
    }

    [[nodiscard]] bool has_kind_in(restore_phase phase) const {
        return std::any_of(kinds_.begin(), kinds_.end(), [&](const auto& kind) { return kind.second.phase == phase; });
    }

    result<const component_kind*> declare(const std::string& name, const data_type& type,
                                          const component_options& options) {
        if (const auto at = kinds_.find(name); at != kinds_.end()) {
            component_kind& kind = at->second;
            const bool agrees = (options.module.empty() || options.module == kind.module) &&
                                options.phase.value_or(kind.phase) == kind.phase;
            // Only some source files may have the binary code.
            if (kind.type->id == type.id && type.code != nullptr) kind.type = &type;
            if (kind.type->id == type.id && agrees) return &kind;
            return error{.code = errc::invalid_name,
                         .detail = concat({"the component name ", in_quotes(name), " is already in use with another ",
                                           agrees ? "type" : "module or phase"})};
        }
        const std::string module = options.module.empty() ? "core" : options.module;
        if (const auto valid = check_scene_name("a component name", name); !valid) return valid.error();
        if (const auto valid = check_scene_name("a module name", module); !valid) return valid.error();
        if (name.find('#') != std::string::npos) {
            return error{
                .code = errc::invalid_name, .expected = "a component name without #", .found = in_quotes(name)};
        }
        const result<std::string> key = to_json(name);
        const result<std::string> owner = to_json(module);
        if (!key || !owner) return key ? owner.error() : key.error();
        component_kind kind{name,  module,        options.phase.value_or(restore_phase::after_scene),
                            &type, kinds_.size(), concat({*key, R"(:{"module":)", *owner, R"(,"data":)"})};
        ++changes;
        return &kinds_.emplace(name, std::move(kind)).first->second;
    }

    result<void> attach(scene_object& object, const component& part) {
        if (part.target_.access->exclusive && is_taken(part.target_.address, object)) {
            return error{.code = errc::duplicate_id,
                         .detail = concat({in_quotes(part.name_),
                                           " saves what another component already does; list all of it in one"})};
        }
        const auto kind = declare(part.name_, *part.type_, part.options_);
        if (!kind) return kind.error();
        const auto earlier = std::find_if(object.components.rbegin(), object.components.rend(),
                                          [&](const live_component& other) { return other.kind == *kind; });
        const std::uint32_t ordinal = earlier == object.components.rend() ? 0 : earlier->ordinal + 1;
        object.components.push_back({*kind, ordinal, part.target_});
        ++components_;
        ++changes;
        return {};
    }

    result<std::shared_ptr<scene_object>> add(std::string id, std::span<const component> parts,
                                              object_options options) {
        if (const auto valid = check_scene_name("an id", id); !valid) return valid.error();
        if (!options.prefab.empty()) {
            if (const auto valid = check_scene_name("a prefab id", options.prefab); !valid) return valid.error();
        }
        if (live_.contains(id)) {
            return error{.code = errc::duplicate_id, .detail = concat({"another object has the id ", in_quotes(id)})};
        }
        auto object = std::make_shared<scene_object>(scene_object{this, std::move(id), {}, false, std::move(options)});
        object->components.reserve(parts.size());
        unless_finished undo([&] {
            components_ -= object->components.size();
            live_.erase(object->id);
        });
        for (const component& part : parts) {
            if (const result<void> attached = attach(*object, part); !attached) return attached.error();
        }
        const bool in_order = sorted_ == order.size() && (order.empty() || order.back()->id < object->id);
        live_.emplace(object->id, object.get());
        order.push_back(object);
        undo.finished();
        sorted_ += static_cast<std::size_t>(in_order);
        ++changes;
        return object;
    }

    /// The caller keeps `object` alive.
    void unregister(scene_object& object) {
        live_.erase(object.id);
        components_ -= object.components.size();
        set_moved(object, false);
        object.registry = nullptr;
        ++changes;
        if (calls != 0) return;
        if (order.size() > 2 * live_.size() + 16) sweep();
        release(object);
    }

    void unregister_all() {
        for (const auto& object : order) {
            object->registry = nullptr;
            object->moved = false;
        }
        live_.clear();
        moved_ = components_ = 0;
        ++changes;
        sweep();
    }

    void sort() {
        sweep();
        if (sorted_ == order.size()) return;
        const auto by_id = [](const auto& a, const auto& b) { return a->id < b->id; };
        const auto unsorted = order.begin() + static_cast<std::ptrdiff_t>(sorted_);
        std::sort(unsorted, order.end(), by_id);
        // `inplace_merge` is avoided, as Clang warns about the one in libstdc++ 12.
        std::vector<std::shared_ptr<scene_object>> merged(order.size());
        const std::move_iterator middle(unsorted);
        std::merge(std::move_iterator(order.begin()), middle, middle, std::move_iterator(order.end()), merged.begin(),
                   by_id);
        order = std::move(merged);
        sorted_ = order.size();
    }

    void set_moved(scene_object& object, bool moved) {
        moved_ = moved_ + static_cast<std::size_t>(moved) - static_cast<std::size_t>(object.moved);
        object.moved = moved;
    }

    /// An error if any component's address is stale.
    [[nodiscard]] result<void> check_addresses() const {
        if (moved_ == 0) return {};
        return moved_error(
            **std::find_if(order.begin(), order.end(), [](const auto& object) { return object->moved; }));
    }

    KEEPSAKE_COLD static error moved_error(const scene_object& object) {
        const std::string_view what =
            object.options.owner.address != nullptr
                ? " has moved; keep it at one address, or call rebind() on its handle, or add it anew if a function "
                  "captured it"
                : " has moved, or its handle has; give add() the .owner that holds its components, and call rebind() "
                  "if that moves";
        return {.code = errc::invalid_state, .detail = concat({"the object ", in_quotes(object.id), what})};
    }

private:
    [[nodiscard]] bool is_taken(const void* address, const scene_object& newest) const {
        const auto has_it = [&](const scene_object& object) {
            return std::any_of(object.components.begin(), object.components.end(), [&](const live_component& part) {
                return part.target.access->exclusive && part.target.address == address;
            });
        };
        return has_it(newest) ||
               std::any_of(live_.begin(), live_.end(), [&](const auto& one) { return has_it(*one.second); });
    }

    /// The game's functions may hold other objects' handles, so this comes last, when everything else is in order.
    static void release(scene_object& object) {
        const auto components = std::exchange(object.components, {});
        const auto remove = std::exchange(object.options.remove, nullptr);
    }

    /// Removes the unregistered objects from `order`. It takes no memory, as destructors call it.
    void sweep() {
        if (calls != 0 || restoring || order.size() == live_.size()) return;
        std::shared_ptr<scene_object> dead;
        const std::size_t was_sorted = std::exchange(sorted_, 0);
        std::size_t count = 0;
        for (std::size_t i = 0; i < order.size(); ++i) {
            if (order[i]->registry == nullptr) {
                order[i]->next_dead = std::move(dead);
                dead = std::move(order[i]);
            } else {
                order[count++].swap(order[i]);
                sorted_ += static_cast<std::size_t>(i < was_sorted);
            }
        }
        order.resize(count);
        for (; dead; dead = std::exchange(dead->next_dead, nullptr)) release(*dead);
    }

    std::unordered_map<std::string_view, scene_object*> live_;
    std::map<std::string, component_kind, std::less<>> kinds_;
    std::size_t components_ = 0;
    std::size_t sorted_ = 0;
    std::size_t moved_ = 0;
};

/// Marks a scope in which the game's code may run, and keeps the registry alive through it.
class calling_game {
public:
    explicit calling_game(scene_registry& registry) : registry_(registry.shared_from_this()) { ++registry_->calls; }
    calling_game(const calling_game&) = delete;
    calling_game& operator=(const calling_game&) = delete;
    ~calling_game() { --registry_->calls; }

private:
    std::shared_ptr<scene_registry> registry_;
};

}  // namespace keepsake::detail
