#pragma once

// A type's migrations as data, and all that their typed code sees of the reader.

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <keepsake/detail/identity/self_pointers.hpp>
#include <keepsake/detail/load/callback.hpp>
#include <keepsake/detail/migration/handed_over.hpp>
#include <keepsake/detail/reflect/lineage.hpp>
#include <keepsake/detail/reflect/version_mark.hpp>
#include <keepsake/json/value.hpp>

namespace keepsake::detail {

class migration;

/// A step that changes nothing has neither function.
struct erased_step {
    result<void> (*edit)(value& json) = nullptr;
    /// Reads the old struct, makes the next, and hands that to `to`.
    bool (*convert)(migration& run, std::size_t step, destination& to) = nullptr;
    /// The keys under which a `.versioned()` type and its bases keep their versions, its own first.
    std::span<const std::string_view> marks{};

    explicit operator bool() const { return edit != nullptr || convert != nullptr; }
};

/// Takes the root through the steps of `from`.
bool migrate_root(reader& r, const input& from, destination& to);

/// Makes a load take the root through `steps`, from `version` on. With version 0 no message names the step.
inline input with_steps(input from, std::span<const erased_step> steps, int version) {
    from.version = version;
    from.steps = steps.data();
    from.step_count = steps.size();
    from.migrate = &migrate_root;
    return from;
}

/// Each reads what the steps before `step` make, into `holder`. The first is for a struct with no hooks or pointers.
bool read_plain_struct(migration& run, std::size_t step, const root_reader& old, void* holder);
bool read_linked_struct(migration& run, std::size_t step, const root_reader& old, void* holder);

/// What a step has made.
struct next_version {
    void* object;
    type_id id;
    result<void> (*write)(std::string& json, const void* object, const write_options& options);
    /// Set if it may be moved, unwritten, to a destination of this type.
    const root_reader* type = nullptr;
    void (*move)(void* to, void* from) = nullptr;
    /// It has a `value`, whose ids only a read links to their objects.
    bool may_hold_ids = false;
    /// The old struct, if only a save and a load give the new one as it must be. Until then that may still view it.
    std::shared_ptr<void> origin{};
};

bool hand_on(migration& run, const next_version& made, destination& to);

const context& context_of(const migration& run);

/// Passes on what a step said. False if it failed.
bool absorb(migration& run, const result<void>& said);

template <class Function> struct step_signature {};
template <class Return, class Parameter> struct step_signature<std::function<Return(Parameter)>> {
    using parameter = Parameter;
    using returned = Return;
};

template <class Change> using signature_of = step_signature<decltype(std::function(std::declval<Change>()))>;

template <class Change>
concept edits_in_place = std::is_same_v<typename signature_of<Change>::parameter, value&> &&
                         (std::is_void_v<typename signature_of<Change>::returned> ||
                          std::is_same_v<typename signature_of<Change>::returned, result<void>>);

template <class Change>
concept returns_next = !std::is_void_v<typename signature_of<Change>::returned> &&
                       !std::is_same_v<typename signature_of<Change>::returned, result<void>>;

template <class Change>
concept maps_values = std::is_same_v<std::remove_cvref_t<typename signature_of<Change>::parameter>, value> &&
                      (std::is_same_v<typename signature_of<Change>::returned, value> ||
                       std::is_same_v<typename signature_of<Change>::returned, result<value>>);

template <class Change>
concept goes_through_structs = returns_next<Change> && !maps_values<Change>;

template <class T, std::size_t I>
using change_of = std::remove_cvref_t<decltype(std::get<I>(describe<T>::migrations).change)>;

template <class Change> using old_type_of = std::remove_cvref_t<typename signature_of<Change>::parameter>;

template <class Change>
using next_type_of = typename unwrap_result<std::remove_cvref_t<typename signature_of<Change>::returned>>::type;

template <class T, std::size_t I> result<void> change_value(value& json) {
    constexpr const auto& change = std::get<I>(describe<T>::migrations).change;
    using signature = signature_of<change_of<T, I>>;
    if constexpr (std::is_void_v<typename signature::returned>) {
        change(json);
        return {};
    } else if constexpr (edits_in_place<change_of<T, I>>) {
        return change(json);
    } else {
        result<value> next = change(std::forward<typename signature::parameter>(json));
        if (next) json = std::move(*next);
        return next.status();
    }
}

/// What `make()` returns, on the heap if it is large: objects inside one another each have theirs at the same time.
template <class T, bool IsShared = false> class made_by {
    struct holder {
        T object;
    };
    static constexpr bool is_small = sizeof(holder) <= 128 && !IsShared;

    template <class Make> static auto hold(Make make) {
        if constexpr (is_small) {
            return holder{make()};
        } else {
            // NOLINTNEXTLINE(modernize-make-shared): that would make the object on the stack, and move it.
            return std::shared_ptr<holder>(new holder{make()});
        }
    }

    std::conditional_t<is_small, holder, std::shared_ptr<holder>> held_;

public:
    template <class Make> explicit made_by(Make make) : held_(hold(make)) {}

    T& operator*() {
        if constexpr (is_small) {
            return held_.object;
        } else {
            return held_->object;
        }
    }

    [[nodiscard]] std::shared_ptr<void> share() const {
        if constexpr (IsShared) return held_;
        return nullptr;
    }
};

template <class Next, class Change>
concept is_taken_by = goes_through_structs<Change> && std::is_same_v<Next, old_type_of<Change>>;

/// Whether a `Next` can be moved, and some later read may want just that type.
template <class T, class Next, int... From, class... Change>
constexpr bool may_be_moved_on(const std::tuple<migration_step<From, Change>...>& /*steps*/) {
    if constexpr (std::is_move_assignable_v<Next> && (std::is_same_v<Next, T> || (is_taken_by<Next, Change> || ...))) {
        constexpr features uses = features_of<model_of<Next>>;
        return !uses.loose_pointers && !uses.owning && !uses.disarms && !(uses.links && uses.hooks);
    } else {
        return false;
    }
}

template <class T, bool Keeps, class Old, class Next>
bool hand_on_struct(migration& run, [[maybe_unused]] Old& old, Next& next, destination& to,
                    [[maybe_unused]] const std::shared_ptr<void>& origin) {
    using type = std::remove_const_t<Next>;
    if constexpr (!Keeps) hand_over(old, const_cast<type&>(next));
    const unless_finished once_written([&] {
        if constexpr (!Keeps) delete_owned<model_of<type>>(const_cast<type&>(next), context_of(run));
    });
    next_version made{const_cast<type*>(std::addressof(next)), type_id_of<type>(),
                      [](std::string& json, const void* object, const write_options& options) {
                          return json_codec<type>::write(json, *static_cast<const type*>(object), options);
                      }};
    if constexpr (may_be_moved_on<T, Next>(describe<T>::migrations)) {
        made.type = &json_codec<type>::reader();
        made.may_hold_ids = features_of<model_of<type>>.free_form;
        made.origin = origin;
        made.move = [](void* into, void* from) { *static_cast<type*>(into) = std::move(*static_cast<type*>(from)); };
    }
    return hand_on(run, made, to);
}

/// Holds an object until the program ends, and does not destroy it even then.
void keep_for_ever(std::shared_ptr<void> object);

/// How a load treats the structs of a step. The guard has another way.
struct real_structs {
    /// The struct that the step takes and the one that it returns are never destroyed.
    static constexpr bool keeps = false;

    template <class Old> static bool read(migration& run, std::size_t step, void* holder) {
        if constexpr (has_pointers<model_of<Old>> || features_of<model_of<Old>>.hooks) {
            return read_linked_struct(run, step, json_codec<Old>::reader(), holder);
        } else {
            return read_plain_struct(run, step, json_codec<Old>::reader(), holder);
        }
    }
};

template <class T, std::size_t I, class Structs = real_structs>
bool convert_struct(migration& run, std::size_t step, destination& to) {
    using signature = signature_of<change_of<T, I>>;
    using old_type = old_type_of<change_of<T, I>>;
    if constexpr (!std::is_reference_v<typename signature::parameter>) {
        static_assert(!points_into_itself<old_type>(),
                      "keepsake: the old struct's pointers can lead into it, so the step must take it by reference");
        static_assert(!declares_owning<model_of<old_type>> && !disarms<model_of<old_type>>,
                      "keepsake: the old struct has .owning() pointers or a class with before_delete, so the step must "
                      "take it by reference");
    }
    constexpr bool may_be_viewed = features_of<model_of<next_type_of<change_of<T, I>>>>.unsaved_state;
    made_by<std::optional<old_type>, may_be_viewed || Structs::keeps> old([] { return std::optional<old_type>(); });
    if constexpr (Structs::keeps) keep_for_ever(old.share());
    if (!Structs::template read<old_type>(run, step, &*old)) return false;
    const unless_finished tidy([&] {
        if constexpr (!Structs::keeps) delete_owned<model_of<old_type>>(**old, context_of(run));
    });
    using returned = std::remove_cvref_t<typename signature::returned>;
    made_by<returned, Structs::keeps> next([&]() -> returned {
        return std::get<I>(describe<T>::migrations).change(std::forward<typename signature::parameter>(**old));
    });
    if constexpr (Structs::keeps) keep_for_ever(next.share());
    if constexpr (is_result<returned>) {
        return absorb(run, (*next).status()) && hand_on_struct<T, Structs::keeps>(run, **old, **next, to, old.share());
    } else {
        return hand_on_struct<T, Structs::keeps>(run, **old, *next, to, old.share());
    }
}

template <class T, class... Classes> constexpr auto marks_in(type_list<Classes...> /*lineage*/) {
    std::array<std::string_view, (std::size_t{has_own_mark<Classes>} + ...)> keys{};
    [[maybe_unused]] std::size_t bases = 0;
    const auto add = [&]<class Class>(type_list<Class> /*one*/) {
        if constexpr (has_own_mark<Class>) keys[std::is_same_v<T, Class> ? 0 : ++bases] = type_version_of<Class>.key;
    };
    (add(type_list<Classes>{}), ...);
    return keys;
}

template <class T>
inline constexpr auto marks_of = [] {
    if constexpr (has_own_mark<T>) {
        return marks_in<T>(lineage<T>{});
    } else {
        return std::array<std::string_view, 0>{};
    }
}();

template <class T, std::size_t I> constexpr erased_step step_of() {
    using step = change_of<T, I>;
    if constexpr (edits_in_place<step> || maps_values<step>) {
        return {&change_value<T, I>, nullptr, marks_of<T>};
    } else if constexpr (goes_through_structs<step>) {
        return {nullptr, &convert_struct<T, I>, marks_of<T>};
    } else {
        static_assert(std::is_same_v<step, no_change>,
                      "keepsake: a migration must be Next(const Old&) or void(value&), with no auto");
        return {};
    }
}

/// From the oldest version on.
template <class T>
inline constexpr auto steps_of = []<std::size_t... I>(std::index_sequence<I...> /*steps*/) {
    return std::array<erased_step, sizeof...(I)>{step_of<T, I>()...};
}(std::make_index_sequence<std::tuple_size_v<decltype(migrations_of<T>())>>());

template <int... From, class... Change>
constexpr bool only_edits(const std::tuple<migration_step<From, Change>...>& /*steps*/) {
    return ((edits_in_place<Change> || std::is_same_v<Change, no_change>) && ...);
}

/// Whether every migration that a `T` has from its bases leaves the rest of the object alone.
template <class T, class... Classes> constexpr bool bases_only_edit(type_list<Classes...> /*lineage*/) {
    return ((std::is_same_v<T, Classes> || !has_own_mark<Classes> || only_edits(migrations_of<Classes>())) && ...);
}

}  // namespace keepsake::detail
