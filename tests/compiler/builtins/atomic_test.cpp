// Atomic functions: what each returns and stores, and that no update is lost when groups contend.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "tests/compiler/builtins/scalar_type.hpp"
#include "tests/support/kernel_runner.hpp"

namespace refcl::test {
namespace {

// An expression that acts on the object at `p` with the operand `y`, and gives the value `x` that the object had.
struct Update {
  std::string expression;
  std::function<Value(Value x, Value y)> stored;
};

// The updates that all versions have, named by filling `pattern` with the operation.
std::vector<Update> integer_updates(const ScalarType& t, const std::string& pattern) {
  const auto update = [&](const char* name, auto operation) {
    return Update{fmt::format(fmt::runtime(pattern), name), [=](Value x, Value y) {
                    return t.wrap(operation(static_cast<__int128>(x), static_cast<__int128>(y)));
                  }};
  };
  return {update("add", std::plus()),     update("sub", std::minus()),   update("and", std::bit_and()),
          update("or", std::bit_or()),    update("xor", std::bit_xor()), update("min", std::ranges::min),
          update("max", std::ranges::max)};
}

// Applies each update to all pairs of edge values, on an `object_type` in global and in local memory.
void expect_updates(const ScalarType& type, const std::string& object_type, const std::vector<Update>& updates,
                    const char* version) {
  std::string source = fmt::format(R"(
    typedef {} T;
    #define UPDATE(SPACE, objects, expression) {{        \
      objects[i] = x;                                    \
      volatile SPACE OBJECT* p = (SPACE OBJECT*)&objects[i]; \
      T expected = 1;                                    \
      *out++ = expression;                               \
      *out++ = objects[i];                               \
    }}
    kernel void update(global T* xs, global T* ys, global T* in_global, local T* in_local, global T* out) {{
      const size_t i = get_global_id(0);
      const T x = xs[i], y = ys[i];
      out += i * {};
    )",
                                   type.name, 4 * updates.size());
  for (const Update& update : updates) {
    source += fmt::format("UPDATE(global, in_global, ({0})) UPDATE(local, in_local, ({0}))\n", update.expression);
  }
  Values xs, ys;
  for (const Value x : type.edges()) {
    for (const Value y : type.edges()) xs.push_back(x), ys.push_back(y);
  }
  Bytes objects(xs.size() * type.size()), out(4 * updates.size() * objects.size());
  Program(source + "}", fmt::format("-cl-std={} -DOBJECT={}", version, object_type))
      .run("update", {{xs.size()}, {xs.size()}}, type.encode(xs), type.encode(ys), objects, LocalBytes{objects.size()},
           out);

  const Values actual = type.decode(out);
  const Value* results = actual.data();
  for (std::size_t i = 0; i < xs.size(); ++i) {
    for (const Update& update : updates) {
      const Value stored = update.stored(xs[i], ys[i]);
      ASSERT_EQ(difference(Values(results, results + 4), {xs[i], stored, xs[i], stored}), "")
          << update.expression << " on " << object_type << " " << xs[i] << " with " << ys[i];
      results += 4;
    }
  }
}

Value operand(Value, Value y) { return y; }
Value operand_if_one(Value x, Value y) { return x == 1 ? y : x; }

void expect_legacy(const std::string& prefix, const ScalarType& type) {
  std::vector<Update> updates = integer_updates(type, prefix + "_{}(p, y)");
  const auto step = [&](int by) { return [=](Value x, Value) { return type.wrap(static_cast<__int128>(x) + by); }; };
  updates.insert(updates.end(), {{prefix + "_inc(p)", step(1)},
                                 {prefix + "_dec(p)", step(-1)},
                                 {prefix + "_xchg(p, y)", operand},
                                 {prefix + "_cmpxchg(p, expected, y)", operand_if_one}});
  expect_updates(type, type.name, updates, "CL1.2");
}

TEST(LegacyAtomics, ReturnTheOldValueAndStoreTheNew) {
  for (const ScalarType& type : {kInt, kUint, kLong, kUlong}) expect_legacy("atom", type);
  for (const ScalarType& type : {kInt, kUint}) expect_legacy("atomic", type);
  expect_updates(kFloat, "float", {{"atomic_xchg(p, y)", operand}}, "CL1.2");
}

TEST(Atomics, ReturnTheOldValueAndStoreTheNew) {
  const std::array patterns = {"atomic_fetch_{}(p, y)", "atomic_fetch_{}_explicit(p, y, memory_order_acq_rel)",
                               "atomic_fetch_{}_explicit(p, y, memory_order_relaxed, memory_scope_work_group)"};
  std::size_t turn = 0;
  for (const ScalarType& type : {kInt, kUint, kLong, kUlong, kFloat, kDouble}) {
    std::vector<Update> updates;
    if (!type.is_float()) updates = integer_updates(type, patterns[turn++ % patterns.size()]);
    updates.insert(
        updates.end(),
        {{"atomic_exchange(p, y)", operand},
         {"atomic_init(p, y), x", operand},
         {"expected = atomic_load(p), atomic_store(p, y), expected", operand},
         {"expected = atomic_load_explicit(p, memory_order_acquire),"
          "atomic_store_explicit(p, y, memory_order_release, memory_scope_device), expected",
          operand},
         {"atomic_compare_exchange_strong(p, &expected, y) == (x == 1) ? expected : 42", operand_if_one},
         {"atomic_compare_exchange_weak_explicit(p, &expected, y, memory_order_acq_rel, memory_order_acquire)"
          "== (x == 1) ? expected : 42",
          operand_if_one}});
    expect_updates(type, fmt::format("atomic_{}", type.name), updates, "CL3.0");
  }
}

TEST(Atomics, AnAddressTakesASignedDifference) {
  std::vector<Update> updates = integer_updates(kUlong, "atomic_fetch_{}(p, (ptrdiff_t)y)");
  updates.resize(2);  // add and sub
  expect_updates(kUlong, "atomic_uintptr_t", updates, "CL2.0");
}

TEST(Atomics, CompareExchangeComparesBitsNotValues) {
  std::vector<cl_int> exchanged(2, -1);
  Program(R"(
    kernel void exchange(global int* exchanged) {
      local atomic_float object;
      float expected = 0.0f;
      atomic_init(&object, -0.0f);
      exchanged[0] = atomic_compare_exchange_strong(&object, &expected, 1.0f);
      expected = NAN;
      atomic_store(&object, NAN);
      exchanged[1] = atomic_compare_exchange_strong(&object, &expected, 1.0f);
    })")
      .run("exchange", {{1}}, exchanged);
  EXPECT_EQ(exchanged, (std::vector<cl_int>{0, 1}));
}

constexpr std::size_t kContenders = 1 << 17, kGroupSize = 64;

TEST(Atomics, ContendingWorkItemsLoseNoUpdate) {
  std::vector<cl_uint> counts(4), tickets(kContenders), expected_tickets(kContenders);
  Program(R"(
    kernel void contend(global uint* counts, global uint* tickets) {
      local uint in_group;
      if (get_local_id(0) == 0) in_group = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc(&in_group);
      tickets[atomic_inc(&counts[0])] = get_global_id(0);
      global atomic_uint* objects = (global atomic_uint*)counts;
      atomic_fetch_add_explicit(&objects[1], 1u, memory_order_relaxed);
      for (uint seen = 0; !atomic_compare_exchange_weak(&objects[2], &seen, seen + 1);) {}
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) atomic_add(&counts[3], in_group);
    })")
      .run("contend", {{kContenders}, {kGroupSize}}, counts, tickets);
  EXPECT_EQ(counts, std::vector<cl_uint>(4, kContenders));
  std::ranges::sort(tickets);
  std::iota(expected_tickets.begin(), expected_tickets.end(), 0);
  EXPECT_TRUE(tickets == expected_tickets);
}

TEST(Atomics, AFlagWithFencesGuardsPlainMemory) {
  std::vector<cl_uint> flag(1), count(1);
  Program(R"(
    kernel void guard(global atomic_flag* flag, global uint* count) {
      while (atomic_flag_test_and_set_explicit(flag, memory_order_relaxed)) {}
      atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
      ++*count;
      atomic_flag_clear_explicit(flag, memory_order_release, memory_scope_device);
    })")
      .run("guard", {{kContenders}, {1}}, flag, count);
  EXPECT_EQ(count[0], kContenders);
  EXPECT_EQ(flag[0], 0U);
}

}  // namespace
}  // namespace refcl::test
