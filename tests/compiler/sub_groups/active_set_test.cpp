// Which work-items are active at a non-uniform function: those that the source brings there together.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// Work-items of a sub-group are active together if this is the same for them. It is negative for one that never comes.
using Meeting = std::function<int(int x)>;

int input_of(std::size_t item) { return static_cast<int>((item * 2654435761U >> 7) % 12); }

// The statements have `x`, and set `seen` to `active()` once at most. The group's last sub-group is short.
void expect_meetings(const std::string& statements, const Meeting& meeting, const std::string& functions = "") {
  for (const unsigned size : {8, 64, 128}) {
    for (const Range& range : {Range{{150}, {150}}, Range{{10, 5, 3}, {10, 5, 3}}}) {
      constexpr std::size_t kItems = 150;
      std::vector<cl_int> in(kItems);
      for (std::size_t item = 0; item < kItems; ++item) in[item] = input_of(item);
      std::vector<cl_uint> out(4 * kItems), expected(4 * kItems);
      Program(fmt::format(R"(
        #define active() sub_group_ballot(1)
        {}
        __attribute__((intel_reqd_sub_group_size({}))) kernel void k(global const int* in, global uint4* out) {{
          const int x = in[get_local_linear_id()];
          #define seen out[get_local_linear_id()]
          {}
        }})",
                          functions, size, statements))
          .run("k", range, in, out);
      for (std::size_t item = 0; item < kItems; ++item) {
        const std::size_t first = item / size * size;
        for (std::size_t lane = 0; lane < size && first + lane < kItems && meeting(in[item]) >= 0; ++lane) {
          if (meeting(in[first + lane]) == meeting(in[item])) expected[4 * item + lane / 32] |= 1U << lane % 32;
        }
      }
      ASSERT_EQ(out, expected) << "sub-groups of " << size << " in " << range.local.size() << " dimensions";
    }
  }
}

int all(int) { return 0; }
int by_value(int x) { return x; }
int by_parity(int x) { return x % 2; }

TEST(ActiveWorkItems, AreThoseOnOneSideOfABranch) {
  expect_meetings("if (x % 2) seen = active(); else seen = active();", by_parity);
  expect_meetings("seen = x % 2 ? active() : active();", by_parity);
}

TEST(ActiveWorkItems, MeetAgainAfterABranch) {
  expect_meetings("if (x > 3) { if (x > 7) active(); active(); } seen = active();", all);
}

TEST(ActiveWorkItems, MeetAgainAfterLoopsOfUnequalLength) {
  expect_meetings("for (int i = 0; i < x; ++i) for (int j = i; j < 3; ++j) active(); seen = active();", all);
}

TEST(ActiveWorkItems, AreThoseOfOneIteration) {
  expect_meetings("for (int i = 0; i < 12; ++i) { if (i != x) continue; seen = active(); }", by_value);
  expect_meetings("int i = 0; while (i < 12) { if (i++ != x) continue; seen = active(); }", by_value);
}

TEST(ActiveWorkItems, AreThoseOfOneIterationAlsoOnTheWayOut) {
  expect_meetings(
      "for (;;) { const int first = sub_group_broadcast_first(x); if (first == x) { seen = active(); break; } }",
      by_value);
  expect_meetings("for (int i = 0; i < 4; ++i) if (i == x) { seen = active(); return; }",
                  [](int x) { return x < 4 ? x : -1; });
  expect_meetings("while (true) {\nif (sub_group_broadcast_first(x) != x) continue;\nseen = active();\nbreak;\n}",
                  by_value);
}

TEST(ActiveWorkItems, MeetAgainAfterLeavingALoopOneByOne) {
  expect_meetings("for (int i = 0;; ++i) if (i == x) { active(); break; } seen = active();", all);
}

TEST(ActiveWorkItems, DoNotIncludeThoseThatHaveReturned) {
  expect_meetings("if (x < 5) return; seen = active();", [](int x) { return x < 5 ? -1 : 0; });
}

TEST(ActiveWorkItems, AreThoseOfOneCallOfAFunction) {
  const char* functions = "uint4 inner(void) { return active(); } uint4 outer(void) { return inner(); }";
  expect_meetings("if (x % 2) seen = outer(); else seen = outer();", by_parity, functions);
  expect_meetings("if (x % 2) outer(); seen = outer();", all, functions);
}

TEST(ActiveWorkItems, AreThoseOfOneCaseWithThoseThatFallIntoIt) {
  expect_meetings("switch (x % 4) { case 0: active(); case 1: seen = active(); break; default: seen = active(); }",
                  [](int x) { return x % 4 / 2; });
}

TEST(ActiveWorkItems, FollowGotos) {
  expect_meetings("if (x % 2) goto late; active(); late: seen = active();", all);
  expect_meetings("int i = 0; again: if (i == x) seen = active(); if (++i < 12) goto again;", by_value);
  expect_meetings(
      "int i = 0; if (x % 2) goto in; for (; i < 12; ++i) { active(); in: if (i == x / 2) seen = active(); }",
      [](int x) { return x / 2; });
}

TEST(ActiveWorkItems, AreFoundAfreshBetweenWorkGroupBarriers) {
  expect_meetings("for (int i = 0; i < 2; ++i) { if (x % 2 == i) seen = active(); barrier(0); }", by_parity);
}

}  // namespace
}  // namespace refcl::test
