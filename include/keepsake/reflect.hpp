#pragma once

/// Everything that a `describe<T>` specialization uses, and nothing that reads or writes. Light enough for any header.

#include <keepsake/reflect/adapter.hpp>
#include <keepsake/reflect/describe.hpp>
#include <keepsake/reflect/describe_enum.hpp>
#include <keepsake/reflect/describe_record.hpp>
#include <keepsake/reflect/describe_variant.hpp>
#include <keepsake/reflect/layouts.hpp>
