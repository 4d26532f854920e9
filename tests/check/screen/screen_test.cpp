// What the screen must pass, or checked programs would be slow, and what it must stop. Each case also compares all that
// the screen leaves with what the exact checker does.
#include <gmock/gmock.h>

#include "tests/check/screen/both_checkers.hpp"

namespace refcl::check {
namespace {

struct Case {
  const char* name;
  const char* finding;  // null if there is none
  const char* body;
  bool is_in_place = false;
};

constexpr const char* kDeclarations = R"(
typedef struct { int a; float b; } Pair;
constant int table[4] = {1, 2, 3, 4};
int first_of(int* p) { return p[0]; }
Pair swapped(Pair p) { return (Pair){p.b, p.a}; }
typedef struct { global int* out; struct { global int* others[2]; } inner; } Pointers;
)";

std::string source_of(const char* body, Trial::Memory memory = Trial::Memory::buffers) {
  const char* head =
      memory == Trial::Memory::usm_members
          ? "kernel void k(Pointers all, local int* scratch, int n) {"
            "global int *out = all.out, *in = all.inner.others[0], *sums = all.inner.others[1];"
          : "kernel void k(global int* out, global int* in, global int* sums, local int* scratch, int n) {";
  return std::string(kDeclarations) + head +
         "const int i = get_global_id(0), l = get_local_id(0), g = get_group_id(0);" + body + '}';
}

constexpr std::array kCases = std::to_array<Case>({
    {"sum_in_memory", nullptr, "out[i] = 0; for (int j = 0; j < n; j++) out[i] += in[j * 256 + i];"},
    {"running_sum", nullptr, "out[4 * i] = 0; for (int j = 1; j < n; j++) out[4 * i + j] = out[4 * i + j - 1] + j;"},
    {"rows_of_unequal_length", nullptr, "int s = 0; for (int j = i; j < i + i % 7; j++) s += in[j]; out[i] = s;"},
    {"ring", nullptr, "for (uint j = 0; j != n; j++) out[g * 256 + j * 64 + (l + j) % 64] = j;"},
    {"unrolled", nullptr,
     "global int* p = out + 4 * i; p[0] = 1; p[2] = p[0]; p[1] = 3; p[3] = p[1] + p[2] + in[0] + in[2] + in[3];"},
    {"local_window", nullptr,
     "scratch[l] = scratch[l + 64] = i; barrier(CLK_LOCAL_MEM_FENCE); local int* p = scratch + l; out[i] = p[0] + p[1] "
     "+ p[2];"},
    {"members_of_two_types", nullptr,
     "global Pair* p = (global Pair*)sums + i; for (int j = 0; j < n; j++) p->a += 1, p->b += p->a;"},
    {"in_place", nullptr, "for (int j = 0; j < n; j++) out[j * 256 + i] = in[j * 256 + i] + 1;", true},
    {"constant_table", nullptr, "out[i] = table[i % n];"},
    {"generic_pointers", nullptr,
     "int own = 1; scratch[l] = 2; out[i] = first_of(i % 3 ? i % 2 ? &own : (int*)(scratch + l) : (int*)(in + i));"},
    {"structures", nullptr, "((global Pair*)out)[i] = swapped(((global Pair*)in)[i]);"},
    {"unaligned_vectors", nullptr, "vstore3(vload3(0, in + i), i, out);"},
    {"discarded_hazard", nullptr, "int q = 100 / (i % 2); out[i] = i % 2 ? q : 0;"},
    {"collectives", nullptr,
     "out[i] = work_group_broadcast(in[i], n) + work_group_reduce_add(l) + sub_group_reduce_max(l);"},
    {"atomic_counter", nullptr,
     "atomic_fetch_add((global atomic_int*)sums, 1); out[i] = atomic_load((global atomic_int*)in);"},
    {"local_atomic_store", nullptr,
     "local atomic_int c; if (l == 0) atomic_store(&c, 0); barrier(CLK_LOCAL_MEM_FENCE);"
     "atomic_fetch_add_explicit(&c, 1, memory_order_relaxed, memory_scope_work_group);"},
    {"print_on_a_path_not_taken", nullptr, R"(if (n < 0) printf("never"); out[i] = 1;)"},

    {"last_iteration", "out-of-bounds", "int s = 0; for (int j = 0; j <= n; j++) s += in[j * 256 + i]; out[i] = s;"},
    {"unused_load", "out-of-bounds", "int unused = in[i + 769]; out[i] = 1;"},
    {"index_that_wraps", "out-of-bounds", "for (int j = 0; j < n; j++) sums[i] += in[(char)(126 + j)];"},
    {"constant_table_end", "out-of-bounds", "out[i] = table[i % (n + 1)];"},
    {"after_many_writes", "out-of-bounds",
     "sums[i] = 7; in[i] += 1; atomic_inc(sums + 999); if (i == 255) out[-1] = 0;"},
    {"member_array", "out-of-bounds", "struct { int a[4], b; } s = {}; out[i] = s.a[n];"},
    {"misaligned_vector", "misaligned", "out[i] = ((global int4*)(in + 1))[i / 2].x;"},
    {"read_before_its_write", "uninitialized",
     "for (int j = 0; j < n; j++) { out[4 * i + j] = 1; if (out[4 * i + 3]) sums[i]++; }"},
    {"unrolled_read_before_its_write", "uninitialized",
     "global int* p = out + 4 * i; p[0] = 1; int x = p[1]; p[1] = 2; sums[i] = x * x;"},
    {"unrolled_overlap", "data-race", "local int* p = scratch + l; p[0] = l; p[1] = l;"},
    {"misaligned_structure", "misaligned",
     "typedef struct __attribute__((aligned(16))) { int a; } Wide; out[i] = ((global Wide*)(in + n / 2))->a;"},
    {"unset_variable", "uninitialized", "int x; if (i != 200) x = 1; out[i] = x + 1;"},
    {"unset_member", "uninitialized", "Pair p; p.a = 1; Pair q = p; out[i] = q.b * 2;"},
    {"earlier_group's_local_memory", "uninitialized", "if (g == 0) scratch[l] = 1; out[i] = scratch[l] + 1;"},
    {"overflow", "undefined-result", "out[i] = in[i] + (INT_MAX - 254);"},
    {"hazard_through_local_memory", "undefined-result", "scratch[l] = 1 / (i - 9); out[i] = scratch[l];"},
    {"same_value", "data-race", "sums[0] = 1;"},
    {"two_lanes_of_one_row", "data-race", "out[i == 9 ? 8 : i] = i;"},
    {"two_groups", "data-race", "if (l == 0) sums[g / 2] = g;"},
    {"read_by_all_and_written_by_one", "data-race", "out[i] = sums[0]; if (l == 63) sums[g] = 1;"},
    {"atomic_store_without_barrier", "uninitialized",
     "local atomic_int c; if (l == 5) atomic_store(&c, 0); out[i] = atomic_fetch_add(&c, 1);"},
    {"atomic_update_before_the_store", "uninitialized",
     "local atomic_int c[2048]; local atomic_int* p = c + 2 * l;"
     "atomic_store(p, 0); out[i] = atomic_fetch_add(p + 1, 1); atomic_store(p + 1, 0);"},
    {"atomic_store_to_a_new_buffer", "uninitialized",
     "global atomic_int* p = (global atomic_int*)out + g; if (l == 5) atomic_store(p, 0); sums[i] = "
     "atomic_fetch_add(p, 1);"},
    {"atomic_and_plain", "data-race", "atomic_inc(sums + g); if (l == 5) out[i] = sums[g];"},
    {"narrow_atomics", "data-race",
     "atomic_fetch_add_explicit((global atomic_int*)sums, 1, memory_order_relaxed, memory_scope_work_group);"},
    {"through_an_alias", "data-race", "out[i] = in[i + 1];", true},
    {"single_bytes", "data-race", "out[i] = 0; if (i == 3) ((global char*)out)[17] = 1;"},
    {"other_type", "aliasing", "((global float*)sums)[i] = 1; out[i] = sums[i];"},
    {"early_return", "barrier-divergence", "if (i == 100) return; barrier(CLK_LOCAL_MEM_FENCE); out[i] = 1;"},
    {"other_iteration", "barrier-divergence",
     "for (int j = 0; j < 2; j++) if (j == l % 2) barrier(CLK_LOCAL_MEM_FENCE);"},
    {"varying_argument", "invalid-argument", "out[i] = work_group_broadcast(i, l % 2);"},
    {"argument_beyond_the_group", "invalid-argument", "out[i] = work_group_broadcast(i, 16 * n);"},
});

class ScreenOn : public testing::TestWithParam<unsigned> {};

TEST_P(ScreenOn, PassesExactlyTheKernelsWithoutAFinding) {
  for (const auto& [name, finding, body, is_in_place] : kCases) {
    SCOPED_TRACE(name);
    const Verdicts verdicts =
        run_both_checkers({.source = source_of(body), .tile_width = GetParam(), .is_in_place = is_in_place});
    EXPECT_EQ(verdicts.screen_passed, finding == nullptr);
    if (finding != nullptr) EXPECT_THAT(verdicts.findings, testing::Contains(finding));
  }
}

INSTANTIATE_TEST_SUITE_P(TileWidths, ScreenOn, testing::Values(0, 1, 8));

Verdicts run_on_usm(Trial::Memory memory, const char* body, bool is_in_place = false) {
  return run_both_checkers({.source = source_of(body, memory), .is_in_place = is_in_place, .memory = memory});
}

TEST(Screen, FollowsThePointersInAStructureArgument) {
  for (const auto& [name, finding, body, is_in_place] : kCases) {
    SCOPED_TRACE(name);
    const Verdicts verdicts = run_on_usm(Trial::Memory::usm_members, body, is_in_place);
    EXPECT_EQ(verdicts.screen_passed, finding == nullptr && name != std::string_view("atomic_counter"));
    if (finding != nullptr) EXPECT_THAT(verdicts.findings, testing::Contains(finding));
  }
}

TEST(Screen, FollowsAMemberThatTheKernelChangesOrChooses) {
  const auto passes = [](const char* body) { return run_on_usm(Trial::Memory::usm_members, body).screen_passed; };
  EXPECT_TRUE(passes("all.out = sums + 768; all.out[i] = 1;"));
  EXPECT_FALSE(passes("all.out = sums + 769; all.out[i] = 1;"));
  EXPECT_TRUE(passes("((global int*)*(ulong*)&all.out)[i] = 1;"));
  EXPECT_FALSE(passes("((global int*)*(ulong*)&all.out)[i + 769] = 1;"));
  EXPECT_TRUE(passes("all.inner.others[i % 2][i] = 1;"));
  EXPECT_FALSE(passes("all.inner.others[i % 2][i / 4] = i;"));
  EXPECT_FALSE(passes("out[i + (sums - out)] = 1;"));
}

// Another launch may update the allocation without naming it. Restoring it after a doubt would undo those updates.
TEST(Screen, LeavesAtomicUpdatesOfUsmToTheExactChecker) {
  for (const Trial::Memory memory : {Trial::Memory::usm_arguments, Trial::Memory::usm_members}) {
    EXPECT_TRUE(run_on_usm(memory, "sums[i] += 1;").screen_passed);
    const Verdicts verdicts = run_on_usm(memory, "atomic_inc(sums);");
    EXPECT_FALSE(verdicts.screen_passed);
    EXPECT_THAT(verdicts.findings, testing::IsEmpty());
  }
}

}  // namespace
}  // namespace refcl::check
