// What a graph uses beyond markers on one in-order queue. A reduced graph's traits tell its fault from others.
#pragma once

#include <functional>
#include <set>

#include "oracle/fuzz/graphs/graph.hpp"

namespace refcl::fuzz {

// Such as "barrier" and "user event".
std::set<std::string> traits_of(const Graph& graph);

// If the graph has all of these traits, it loses the rarest.
void avoid(Graph& graph, const std::set<std::string>& traits);

// Until no node, trait or entry of a wait list is left that can go.
void shrink(Graph graph, const std::function<bool(const Graph&)>& still_fails);

}  // namespace refcl::fuzz
