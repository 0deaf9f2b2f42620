#pragma once

#include <memory>
#include <unordered_set>

#include <keepsake/detail/load/owned.hpp>

// A step through structs may copy the `.owning()` pointers of the old struct to the new one, or have smart pointers
// adopt them. Each object is still deleted once.

namespace keepsake::detail {

using address_set = std::unordered_set<const void*>;

/// Adds the address of every object that a pointer in `whole` owns.
template <class Model>
void note_pointees([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] address_set& found) {
    if constexpr (Model::kind == shape::optional && owning_pointer<typename Model::type>) {
        if (!whole || !found.insert(whole_of(std::to_address(whole))).second) return;
    }
    each_held<Model>(whole, [&]<class Part>(Part, [[maybe_unused]] auto& part) {
        if constexpr (Part::kind >= shape::optional) note_pointees<Part>(part, found);
    });
}

/// Makes each raw pointer null whose object is `taken`, or with null each one.
template <class Model>
void give_up([[maybe_unused]] typename Model::type& whole, [[maybe_unused]] const address_set* taken) {
    if constexpr (declares_owning<Model>) {
        if constexpr (Model::kind == shape::optional && owning_pointer<typename Model::type>) {
            if (whole && (taken == nullptr || taken->contains(whole_of(std::to_address(whole))))) {
                if constexpr (is_owning_raw<Model>) whole = nullptr;
                return;
            }
            // Shared objects may form a cycle, and the last share deletes what they own.
            if constexpr (is_instance<typename Model::type, std::shared_ptr>) {
                if (whole.use_count() != 1) return;
            }
        }
        each_held<Model>(whole, [&]<class Part>(Part, auto& part) { give_up<Part>(part, taken); });
    }
}

/// Leaves each object that both structs own to `next`.
template <class Old, class Next> void hand_over([[maybe_unused]] Old& old, [[maybe_unused]] Next& next) {
    if constexpr (declares_owning<model_of<Old>>) {
        address_set taken;
        // With no memory to tell them apart, a leak is the lesser harm.
        unless_finished in_doubt([&] { give_up<model_of<Old>>(old, nullptr); });
        note_pointees<model_of<Next>>(next, taken);
        in_doubt.finished();
        give_up<model_of<Old>>(old, &taken);
    }
}

}  // namespace keepsake::detail
