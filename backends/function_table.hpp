// Turns one list of a library's functions into both a table of pointers and its loader.
//
// The list is a macro that applies its argument to each pair of a member's name and a function that
// the library's header declares. The loader needs a core::SharedLibrary named `library` in scope.
#pragma once

#include "core/shared_library.hpp"

#define CROSSWARP_DECLARE_FUNCTION(member, function) decltype(&::function) member = nullptr;
#define CROSSWARP_BIND_FUNCTION(member, function) library.bind(member, #function);
#define CROSSWARP_BIND_OPTIONAL_FUNCTION(member, function) library.bind_optional(member, #function);
