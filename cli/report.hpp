// How the command tells of failures and warnings, on standard error.
#pragma once

#include <exception>
#include <string_view>

namespace crosswarp::cli {

/// Prints the failure, and then the compiler's log if it has one. `device` may be empty.
void print_failure(const std::exception& error, std::string_view device = {});

/// Prints the failure that ends the command, as JSON too if asked, and gives the exit status.
int report_failure(const std::exception& error, bool json);

/// Prints the compiler's warnings or remarks, if there are any.
void print_warnings(std::string_view text);

/// Throws if standard output did not take all that was written to it.
void finish_output();

}  // namespace crosswarp::cli
