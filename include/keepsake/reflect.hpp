#pragma once

/// Everything that a `describe<T>` specialization uses, `for_each_field`, and nothing that reads or writes.

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/annotations.hpp>
#include <keepsake/reflect/bit_field.hpp>
#include <keepsake/reflect/describe.hpp>
#include <keepsake/reflect/describe_enum.hpp>
#include <keepsake/reflect/describe_record.hpp>
#include <keepsake/reflect/describe_variant.hpp>
#include <keepsake/reflect/for_each_field.hpp>
#include <keepsake/reflect/layouts.hpp>
#include <keepsake/reflect/pimpl.hpp>
#include <keepsake/reflect/subclass_registry.hpp>
#include <keepsake/reflect/versions.hpp>

#if defined(KEEPSAKE_REFLECTION)
#include <keepsake/reflect/annotate_union.hpp>
#include <keepsake/reflect/descriptions.hpp>
#endif
