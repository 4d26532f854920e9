// A graph as calls of the functions in player.h. The same text is played, and is pasted into a reproducer.
#pragma once

#include <string>

#include "oracle/fuzz/graphs/graph.hpp"

namespace refcl::fuzz {

// A call on each line, with only numbers for arguments.
std::string script_of(const Graph& graph);

// A C program that plays the script that often. `comment` goes at its top.
std::string c_program_of(std::string_view script, unsigned rounds, std::string_view comment);

}  // namespace refcl::fuzz
