#pragma once

#include <string_view>
#include <type_traits>

#include <keepsake/core/result.hpp>
#include <keepsake/detail/core/binary_probe.hpp>
#include <keepsake/detail/core/exceptions.hpp>
#include <keepsake/detail/reflect/subclass_family.hpp>
#include <keepsake/reflect/describe_variant.hpp>

namespace keepsake {
namespace detail {
error refuse_tag(errc code, std::string_view name, std::string_view why);
result<void> add_subclass(subclass_families& registry, const subclass_code& code, const spellings& names);
result<void> remove_subclass(subclass_families& registry, std::string_view name);
}  // namespace detail

/// The classes that a game adds at run time to a hierarchy whose `subclasses` are `.open()`. `Base` is the topmost
/// class of that hierarchy. Put the registry in the context of each save and load: `{.context = {jobs}}`.
///
/// Any number of threads may use it, while none changes it. A file that calls `add` includes <keepsake/json.hpp>.
/// With no registry in the context, a class that is not listed is `errc::missing_context`.
template <class Base>
    requires std::is_class_v<Base>
class subclass_registry {
public:
    /// Gives `T` a tag. Only the file that calls this needs to see `T` and its description. A tag or an alias that
    /// another class has, or a class that has a tag already, is `errc::duplicate_id`. A failure changes nothing.
    /// Leave `Codec` to its default, which knows whether the file includes <keepsake/binary.hpp>.
    template <class T, class Codec = detail::binary_codec_of<T>>
        requires std::is_class_v<T>
    result<void> add(std::string_view name) {
        return add<T, Codec>(tag<T>(name));
    }

    /// The same with aliases: `add(tag<Haul>("haul").alias("carry"))`.
    template <class T, class Codec = detail::binary_codec_of<T>>
        requires std::is_class_v<T>
    result<void> add(const detail::tag_description<T>& names);

    /// Takes out the class with this tag, as a plug-in must before it is unloaded. `errc::unknown_name` if none was
    /// added with it.
    result<void> remove(std::string_view name) {
        return detail::or_out_of_memory([&] { return remove_(families_, name); });
    }

    /// Whether a class was added with this tag.
    [[nodiscard]] bool contains(std::string_view name) const {
        return !families_.empty() && families_[0]->at(families_[0]->names.find_written(name)) != nullptr;
    }

    /// For the library.
    [[nodiscard]] const detail::subclass_families& families() const { return families_; }

private:
    detail::subclass_families families_;
    /// What these allocate is freed by code of their own binary. So they are the registry's, and not a plug-in's.
    decltype(&detail::add_subclass) add_ = &detail::add_subclass;
    decltype(&detail::remove_subclass) remove_ = &detail::remove_subclass;
};

}  // namespace keepsake

#if defined(KEEPSAKE_BODIES)
#include <keepsake/detail/reflect/subclass_registry-inl.hpp>
#endif
