#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/scene/registry.hpp>

namespace keepsake::detail {

/// Memory that is freed all at once. Its blocks do not grow, so that the heap can hand the same ones to the next load.
class block_arena {
public:
    KEEPSAKE_INLINE void* allocate(std::size_t size, std::size_t alignment) {
        const std::size_t padding = (0 - reinterpret_cast<std::uintptr_t>(next_)) & (alignment - 1);
        if (size + padding > left_) [[unlikely]]
            return allocate_block(size, alignment);
        left_ -= size + padding;
        return std::exchange(next_, next_ + size + padding) + padding;
    }

    KEEPSAKE_INLINE std::string_view copy(std::string_view text) {
        char* const place = static_cast<char*>(allocate(text.size(), 1));
        std::copy_n(text.data(), text.size(), place);
        return {place, text.size()};
    }

private:
    KEEPSAKE_NOINLINE void* allocate_block(std::size_t size, std::size_t alignment) {
        std::size_t room = (std::max)(size + alignment, std::size_t{32} << 10U);
        void* place = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(room)).get();
        std::align(alignment, size, place, room);
        next_ = static_cast<std::byte*>(place) + size;
        left_ = room - size;
        return place;
    }

    std::vector<std::unique_ptr<std::byte[]>> blocks_;
    std::byte* next_ = nullptr;
    std::size_t left_ = 0;
};

struct component_label {
    std::string_view key;
    std::string_view module;
};

struct saved_component {
    /// Null while no component has its name.
    const component_kind* kind = nullptr;
    /// Null if the kind says the same.
    const component_label* label = nullptr;
    /// The parsed data, until a live component takes it.
    void* parsed = nullptr;
    /// As it was saved: of `schema`, or JSON if that is null.
    std::string_view data{};
    const data_schema* schema = nullptr;
    std::uint32_t ordinal = 0;
    bool applied = false;
    /// What its entry asks for, beyond the options of the load.
    allowance needs = allowance::none;
    /// Salvage could make nothing of it, so no component gets it.
    bool unfit = false;

    [[nodiscard]] std::string key() const {
        return kind != nullptr ? component_key(*kind, ordinal) : std::string(label->key);
    }
};

struct saved_object {
    std::string_view id{};
    std::string_view prefab{};
    std::size_t first = 0;
    std::size_t count = 0;
    scene_object* live = nullptr;
    /// Whether `live` has had any of its data.
    bool restored = false;
};

/// Everything that was read from `saveables`. It owns its data, and changes nothing in the scene.
class staged_scene {
public:
    /// Parsed data can only be destroyed while its kind exists.
    explicit staged_scene(std::shared_ptr<const scene_registry> registry) : registry_(std::move(registry)) {}
    staged_scene(const staged_scene&) = delete;
    staged_scene& operator=(const staged_scene&) = delete;
    ~staged_scene() {
        for (auto part = components.begin(); parsed_count_ != 0; ++part) discard(*part);
    }

    /// Sorted by id, once the read is over.
    std::vector<saved_object> objects;
    std::vector<saved_component> components;
    /// The id of an object, and one that its data refers to.
    std::vector<std::pair<std::string_view, std::string_view>> references;
    /// Whether some data may lack a parsed form that it could now have.
    bool has_unparsed = false;
    /// Whether the text was read leniently, which a body with a bare NaN is whatever the options say.
    bool lenient = false;
    block_arena arena;

    [[nodiscard]] std::span<saved_component> components_of(const saved_object& object) {
        return {components.data() + object.first, object.count};
    }

    [[nodiscard]] saved_object* find(std::string_view id) {
        const auto at =
            std::lower_bound(objects.begin(), objects.end(), id,
                             [](const saved_object& object, std::string_view key) { return object.id < key; });
        return at != objects.end() && at->id == id ? &*at : nullptr;
    }

    /// Makes room for `count` objects that are much like the live ones.
    void reserve(std::size_t count) {
        objects.reserve(count);
        if (registry_->order.empty()) return;
        const std::size_t each = (std::min)(registry_->order.back()->components.size(), std::size_t{8});
        components.reserve((std::min)(count, registry_->size()) * each);
    }

    /// Both views must last as long as this does.
    const component_label* add_label(std::string_view key, std::string_view module) {
        has_unparsed = true;
        return ::new (arena.allocate(sizeof(component_label), alignof(component_label))) component_label{key, module};
    }

    const data_schema* add_schema(std::string_view header) {
        return schemas_.emplace_back(std::make_shared<data_schema>(header)).get();
    }

    /// Gives `part`, which is in `components`, a blank object to parse into.
    KEEPSAKE_INLINE void* renew(saved_component& part, const context& with) {
        discard(part);
        const data_type& type = *part.kind->type;
        void* const place = arena.allocate(type.size, type.alignment);
        type.construct(place, with);
        ++parsed_count_;
        return part.parsed = place;
    }

    KEEPSAKE_INLINE void discard(saved_component& part) {
        if (part.parsed == nullptr) return;
        --parsed_count_;
        part.kind->type->destroy(std::exchange(part.parsed, nullptr));
    }

private:
    std::shared_ptr<const scene_registry> registry_;
    std::vector<std::shared_ptr<const data_schema>> schemas_;
    std::size_t parsed_count_ = 0;
};

/// This is in the context of a scene's read, where the body's reader and the adapter of `object_ref` find it.
struct scene_reading {
    std::shared_ptr<const scene_registry> registry;
    mutable staged_scene* staged = nullptr;
    /// The object whose data is being read.
    mutable std::string_view id{};
};

/// The value of `saveables`.
struct saved_objects {
    std::unique_ptr<staged_scene> staged;
};
template <> inline constexpr bool is_free_form<saved_objects> = true;

/// The value of `spawned`: ids, in ascending order, and their prefabs.
struct spawned_objects {
    std::vector<std::pair<std::string_view, std::string_view>> prefabs;
    block_arena arena;
};
template <> inline constexpr bool is_free_form<spawned_objects> = true;

/// Starts a new try at reading. Null if the read is not a scene's.
inline const scene_reading* start_reading(saved_objects& out, const read_options& options) {
    const auto* const reading = options.context.find<scene_reading>();
    if (reading == nullptr) return nullptr;
    out.staged = std::make_unique<staged_scene>(reading->registry);
    out.staged->lenient = options.lenient;
    reading->staged = out.staged.get();
    return reading;
}

}  // namespace keepsake::detail
