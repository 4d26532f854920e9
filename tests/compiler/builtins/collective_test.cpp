// Work-group and sub-group collective functions, in full and partial groups, against folds on the host.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// Groups of 1 to 105 work-items, most of which end in a partial sub-group.
const Range kRange{{15, 6, 4}, {7, 5, 3}};
constexpr std::size_t kItems = 15 * 6 * 4;

struct Collective {
  std::string expression;  // of `x`
  std::function<Value(const Values& team, std::size_t rank)> reference;
};

std::vector<Collective> folds_and_votes(const ScalarType& t, const std::string& scope) {
  std::vector<Collective> list;
  const auto add = [&](const char* operation, Value identity, const std::function<Value(Value, Value)>& combine) {
    const auto fold = [=](const Values& team, std::size_t count) {
      Value total = count == 0 ? identity : team[0];
      for (std::size_t i = 1; i < count; ++i) total = combine(total, team[i]);
      return total;
    };
    const auto reduce = [=](Values team, std::size_t) {
      const std::size_t whole = team.size() / 8 * 8;
      if (whole != 0) {
        for (std::size_t i = 8; i < whole; ++i) team[i % 8] = combine(team[i % 8], team[i]);
        for (std::size_t half = 4; half != 0; half /= 2) {
          for (std::size_t i = 0; i < half; ++i) team[i] = combine(team[i], team[i + half]);
        }
        team.erase(team.begin() + 1, team.begin() + static_cast<std::ptrdiff_t>(whole));
      }
      return fold(team, team.size());
    };
    list.push_back({fmt::format("{}_reduce_{}(x)", scope, operation), reduce});
    list.push_back({fmt::format("{}_scan_inclusive_{}(x)", scope, operation),
                    [=](const Values& team, std::size_t rank) { return fold(team, rank + 1); }});
    list.push_back({fmt::format("{}_scan_exclusive_{}(x)", scope, operation), fold});
  };
  add("add", 0, [=](Value a, Value b) {
    if (t.is_float()) return t.round(static_cast<double>(a) + static_cast<double>(b));
    return t.wrap(static_cast<__int128>(a) + static_cast<__int128>(b));
  });
  add("min", t.is_float() ? HUGE_VALL : t.highest(), std::ranges::min);
  add("max", t.is_float() ? -HUGE_VALL : t.lowest(), std::ranges::max);
  list.push_back({scope + "_all(x == 0 ? 0 : -2) != 0",
                  [](const Values& team, std::size_t) { return std::ranges::count(team, 0) == 0; }});
  list.push_back({scope + "_any(x == 0 ? -2 : 0) != 0",
                  [](const Values& team, std::size_t) { return std::ranges::count(team, 0) != 0; }});
  return list;
}

// Floating-point values are of like size, so that each addition rounds. A few values are zero, for the votes.
Values inputs(const ScalarType& type) {
  Values values = (type.is_float() ? kInt : type).random(kItems, 1);
  for (std::size_t i = 0; i < kItems; ++i) {
    if (type.is_float()) values[i] = type.round(std::fmod(values[i], 1000) / 7 + 0.01);
    if (i % 61 == 0) values[i] = 0;
  }
  return values;
}

// Calls follow one another with no barrier between. `team` and `rank` are expressions that place a work-item.
void expect_collectives(const ScalarType& type, const std::vector<Collective>& list, const char* team,
                        const char* rank) {
  std::string source = kEnableHalf + fmt::format(R"(
    kernel void collect(global {0}* in, global {0}* out, global uint* teams, global uint* ranks) {{
      const size_t i = get_global_linear_id();
      const uint group = (get_group_id(2) * 10 + get_group_id(1)) * 10 + get_group_id(0);
      const {0} x = in[i];
      teams[i] = {1};
      ranks[i] = {2};
    )",
                                                 type.name, team, rank);
  for (std::size_t k = 0; k < list.size(); ++k)
    source += fmt::format("out[{} + i] = {};\n", k * kItems, list[k].expression);
  const Values in = inputs(type);
  Bytes out(list.size() * kItems * type.size());
  std::vector<cl_uint> teams(kItems), ranks(kItems);
  Program(source + "}").run("collect", kRange, type.encode(in), out, teams, ranks);

  std::map<cl_uint, Values> members;
  for (const cl_uint id : teams) members[id].emplace_back();
  for (std::size_t i = 0; i < kItems; ++i) members[teams[i]].at(ranks[i]) = in[i];
  const Values actual = type.decode(out);
  for (std::size_t k = 0; k < list.size(); ++k) {
    Values expected;
    for (std::size_t i = 0; i < kItems; ++i) expected.push_back(list[k].reference(members[teams[i]], ranks[i]));
    EXPECT_EQ(difference(Values(&actual[k * kItems], &actual[k * kItems] + kItems), expected), "")
        << list[k].expression << " on " << type.name;
  }
}

constexpr std::array kTypes = {kInt, kUint, kLong, kUlong, kHalf, kFloat, kDouble};

Value last(const Values& team, std::size_t) { return team.back(); }

TEST(WorkGroupCollectives, FoldInTheStatedOrder) {
  for (const ScalarType& type : kTypes) {
    std::vector<Collective> list = folds_and_votes(type, "work_group");
    list.push_back(
        {"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1, get_local_size(2) - 1)", last});
    expect_collectives(type, list, "group", "get_local_linear_id()");
  }
}

TEST(WorkGroupCollectives, BroadcastTakesOneIdPerDimension) {
  const Program program(R"(
    kernel void broadcast(global int* out) {
      const int id = get_local_id(0) + 10 * get_local_id(1) + 100 * get_local_id(2);
      out[get_global_linear_id()] = get_work_dim() == 1   ? work_group_broadcast(id, 3)
                                    : get_work_dim() == 2 ? work_group_broadcast(id, 3, 2)
                                                          : work_group_broadcast(id, 3, 2, 1);
    })");
  for (const auto& [size, source] :
       std::map<std::vector<std::size_t>, cl_int>{{{60}, 3}, {{5, 12}, 23}, {{5, 4, 3}, 123}}) {
    std::vector<cl_int> out(60);
    program.run("broadcast", {size, size}, out);
    EXPECT_EQ(out, std::vector<cl_int>(60, source));
  }
}

constexpr const char* kSubGroup = "group * 1000 + get_sub_group_id()";

TEST(SubGroupCollectives, FoldInTheStatedOrder) {
  for (const ScalarType& type : kTypes) {
    std::vector<Collective> list = folds_and_votes(type, "sub_group");
    list.push_back({"sub_group_broadcast(x, get_sub_group_size() - 1)", last});
    expect_collectives(type, list, kSubGroup, "get_sub_group_local_id()");
  }
}

TEST(SubGroupCollectives, EachSubGroupMayMakeItsOwnCallsBetweenThoseOfTheGroup) {
  constexpr std::size_t kSize = 100;
  std::vector<cl_uint> out(kSize), sizes(kSize), ids(kSize);
  Program(R"(
    kernel void diverge(global uint* out, global uint* sizes, global uint* ids) {
      const size_t i = get_global_id(0);
      uint value = work_group_reduce_add(1u);
      for (uint k = 0; k < get_sub_group_id() % 3; ++k) value = sub_group_reduce_add(value);
      out[i] = work_group_scan_inclusive_add(value);
      sizes[i] = get_sub_group_size();
      ids[i] = get_sub_group_id();
    })")
      .run("diverge", {{kSize}, {kSize}}, out, sizes, ids);

  cl_uint total = 0;
  for (std::size_t i = 0; i < kSize; ++i) {
    total += kSize * static_cast<cl_uint>(std::pow(sizes[i], ids[i] % 3));
    ASSERT_EQ(out[i], total) << "work-item " << i;
  }
}

}  // namespace
}  // namespace refcl::test
