// The non-uniform functions against the host's arithmetic, with some work-items inactive and a short last sub-group.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

constexpr std::size_t kItems = 75;

// By sub-group local id, with nothing for a work-item that is not active.
using Team = std::vector<std::optional<Value>>;
using Combine = std::function<Value(Value, Value)>;

struct Function {
  std::string expression;  // of `x`, and of `id` in the sub-group
  std::function<Value(const Team& team, std::size_t id)> reference;
};

bool is_active(std::size_t item) { return item % 7 != 0 && item % 11 != 3; }

void expect_functions(const ScalarType& type, std::size_t size, const std::vector<Function>& functions) {
  std::string source = kEnableHalf + fmt::format(R"(
    __attribute__((intel_reqd_sub_group_size({1}))) kernel void k(global {0}* in, global {0}* out) {{
      const uint i = get_global_id(0), id = get_sub_group_local_id();
      const {0} x = in[i];
      if (i % 7 == 0 || i % 11 == 3) return;
    )",
                                                 type.name, size);
  for (std::size_t k = 0; k < functions.size(); ++k)
    source += fmt::format("out[{} + i] = {};\n", k * kItems, functions[k].expression);
  Values in = (type.is_float() ? kInt : type).random(kItems, 2);
  for (Value& value : in) value = type.is_float() ? type.round(1 + std::fmod(value, 1000) / 3001) : value;
  Bytes out(functions.size() * kItems * type.size());
  Program(source + "}").run("k", {{kItems}, {kItems}}, type.encode(in), out);

  const Values actual = type.decode(out);
  for (std::size_t k = 0; k < functions.size(); ++k) {
    Values expected(kItems);
    for (std::size_t item = 0; item < kItems; ++item) {
      Team team;
      for (std::size_t other = item / size * size; other < kItems && team.size() < size; ++other)
        team.push_back(is_active(other) ? std::optional(in[other]) : std::nullopt);
      if (is_active(item)) expected[item] = functions[k].reference(team, item % size);
    }
    EXPECT_EQ(difference(Values(&actual[k * kItems], &actual[k * kItems] + kItems), expected), "")
        << functions[k].expression << " on " << type.name << " in sub-groups of " << size;
  }
}

void combine_into(std::optional<Value>& total, const std::optional<Value>& next, const Combine& combine) {
  if (next) total = total ? combine(*total, *next) : next;
}

std::optional<Value> in_order(const Team& team, std::size_t end, const Combine& combine) {
  std::optional<Value> total;
  for (std::size_t id = 0; id < end; ++id) combine_into(total, team[id], combine);
  return total;
}

// The order that docs/reference/behaviour.md gives.
Value in_eights(Team team, const Combine& combine) {
  const std::size_t whole = team.size() / 8 * 8;
  for (std::size_t id = 8; id < whole; ++id) combine_into(team[id % 8], std::exchange(team[id], {}), combine);
  for (std::size_t half = whole != 0 ? 4 : 0; half != 0; half /= 2) {
    for (std::size_t id = 0; id < half; ++id) combine_into(team[id], std::exchange(team[id + half], {}), combine);
  }
  return in_order(team, team.size(), combine).value_or(NAN);
}

std::vector<Function> folds(const ScalarType& type) {
  std::vector<Function> list;
  const auto add = [&](const char* name, Value identity, const Combine& combine) {
    list.push_back({fmt::format("sub_group_non_uniform_reduce_{}(x)", name),
                    [=](const Team& team, std::size_t) { return in_eights(team, combine); }});
    list.push_back({fmt::format("sub_group_non_uniform_scan_inclusive_{}(x)", name),
                    [=](const Team& team, std::size_t id) { return in_order(team, id + 1, combine).value_or(NAN); }});
    list.push_back({fmt::format("sub_group_non_uniform_scan_exclusive_{}(x)", name),
                    [=](const Team& team, std::size_t id) { return in_order(team, id, combine).value_or(identity); }});
    list.push_back({fmt::format("sub_group_clustered_reduce_{}(x, 4)", name), [=](const Team& team, std::size_t id) {
                      Team cluster(team.begin() + static_cast<std::ptrdiff_t>(id / 4 * 4), team.end());
                      cluster.resize(4);
                      return in_eights(cluster, combine);
                    }});
  };
  const auto of_bits = [=](auto operation) {
    return [=](Value a, Value b) { return type.from_bits(operation(type.to_bits(a), type.to_bits(b))); };
  };
  add("min", type.is_float() ? HUGE_VALL : type.highest(), std::ranges::min);
  add("max", type.is_float() ? -HUGE_VALL : type.lowest(), std::ranges::max);
  if (type.is_float()) {
    add("add", 0, [=](Value a, Value b) { return type.round(static_cast<double>(a) + static_cast<double>(b)); });
    add("mul", 1, [=](Value a, Value b) { return type.round(static_cast<double>(a) * static_cast<double>(b)); });
    return list;
  }
  add("add", 0, of_bits(std::plus()));
  add("mul", 1, of_bits(std::multiplies()));
  add("and", type.wrap(-1), of_bits(std::bit_and()));
  add("or", 0, of_bits(std::bit_or()));
  add("xor", 0, of_bits(std::bit_xor()));
  return list;
}

Function exchange(std::string expression, const std::function<std::size_t(std::size_t id)>& source) {
  return {std::move(expression), [=](const Team& team, std::size_t id) {
            return source(id) < team.size() ? team[source(id)].value_or(0) : 0;
          }};
}

std::size_t first_active(const Team& team) {
  return std::ranges::find_if(team, [](const auto& value) { return value.has_value(); }) - team.begin();
}

TEST(NonUniformFunctions, CombineTheActiveValuesInTheStatedOrder) {
  for (const ScalarType& type : {kChar, kUshort, kInt, kUlong, kHalf, kFloat, kDouble})
    expect_functions(type, type.is_float() ? 32 : 8, folds(type));
  expect_functions(kFloat, 4, folds(kFloat));
}

TEST(NonUniformFunctions, ExchangeValuesAndGiveZeroForAnInactiveSource) {
  for (const auto& [type, size] :
       {std::pair(kUchar, 16U), {kHalf, 4}, {kInt, 8}, {kFloat, 64}, {kLong, 32}, {kInt, 12}}) {
    expect_functions(
        type, size,
        {exchange("sub_group_shuffle(x, id * 5 % 70)", [](std::size_t id) { return id * 5 % 70; }),
         exchange("sub_group_shuffle_xor(x, 3)", [](std::size_t id) { return id ^ 3; }),
         exchange("sub_group_shuffle_up(x, 2)", [](std::size_t id) { return id - 2; }),
         exchange("sub_group_shuffle_down(x, id % 3)", [](std::size_t id) { return id + id % 3; }),
         exchange("sub_group_rotate(x, -3)", [=](std::size_t id) { return (id + size - 3) % size; }),
         exchange("sub_group_clustered_rotate(x, 5, 4)", [](std::size_t id) { return id / 4 * 4 + (id + 5) % 4; }),
         exchange("sub_group_non_uniform_broadcast(x, 2)", [](std::size_t) { return 2; }),
         {"sub_group_broadcast_first(x)",
          [](const Team& team, std::size_t) { return team[first_active(team)].value_or(NAN); }}});
  }
}

TEST(NonUniformFunctions, VoteAndCountAmongTheActiveWorkItems) {
  const auto count = [](const Team& team, std::size_t end) -> Value {
    return static_cast<Value>(std::count_if(team.begin(), team.begin() + static_cast<std::ptrdiff_t>(end),
                                            [](const auto& value) { return value && *value > 0; }));
  };
  const auto active = [](const Team& team) { return team.size() - std::ranges::count(team, std::optional<Value>()); };
  for (const std::size_t size : {4, 16, 64, 128}) {
    expect_functions(
        kInt, size,
        {{"sub_group_elect() != 0", [](const Team& team, std::size_t id) { return id == first_active(team); }},
         {"sub_group_non_uniform_any(x > 0) != 0",
          [=](const Team& team, std::size_t) { return count(team, team.size()) != 0; }},
         {"sub_group_non_uniform_all(x > 0) != 0",
          [=](const Team& team, std::size_t) { return count(team, team.size()) == active(team); }},
         {"sub_group_non_uniform_all_equal(x > 0) != 0",
          [=](const Team& team, std::size_t) { return std::fmod(count(team, team.size()), active(team)) == 0; }},
         {"sub_group_non_uniform_reduce_logical_xor(x > 0 ? 6 : 0) != 0",
          [=](const Team& team, std::size_t) { return std::fmod(count(team, team.size()), 2); }},
         {"sub_group_ballot_bit_count(sub_group_ballot(x > 0))",
          [=](const Team& team, std::size_t) { return count(team, team.size()); }},
         {"sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))", count},
         {"sub_group_ballot_bit_count(sub_group_ballot(x > 0) & get_sub_group_le_mask())",
          [=](const Team& team, std::size_t id) { return count(team, id + 1); }},
         {"sub_group_inverse_ballot(sub_group_ballot(x > 0)) != 0",
          [](const Team& team, std::size_t id) { return team[id] > 0; }},
         {"sub_group_ballot_find_lsb(sub_group_ballot(1))",
          [](const Team& team, std::size_t) { return first_active(team); }},
         {"sub_group_ballot_find_msb(get_sub_group_ge_mask())", [=](const Team&, std::size_t) { return size - 1; }}});
  }
}

}  // namespace
}  // namespace refcl::test
