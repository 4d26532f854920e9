#include "oracle/fuzz/kernels/generate.hpp"

#include "oracle/fuzz/kernels/control.hpp"
#include "oracle/fuzz/kernels/cooperation.hpp"
#include "oracle/fuzz/kernels/statements.hpp"
#include "support/exit_status.hpp"

namespace refcl::fuzz {
namespace {

// Few kernels have all of these, which finds more faults (Groce and others, "Swarm Testing", 2012).
struct Feature {
  std::string_view name;
  double chance;
  std::vector<Kind> kinds = {};
  std::string_view needs = {};  // what the device must offer
};

// No device offers this, so only refcl's own tests have such features.
constexpr std::string_view kRefcl = "refcl";

const std::vector<Feature> kFeatures = {
    {"values", 1, {{declaration, 1.5}, {assignment, 6}, {store, 2}}},
    {"branches", 0.85, {{branch, 3}}},
    {"switches", 0.25, {{switch_statement, 1.5}}},
    {"loops", 0.65, {{counted_loop, 2.5}}},
    {"walks", 0.25, {{walking_loop, 1.5}}},
    {"jumps", 0.6, {{jump, 2}}},
    {"gotos", 0.2, {{forward_goto, 1.5}}},
    {"irreducible", 0.06, {{irreducible_loop, 1.5}}, kRefcl},
    {"calls", 0.2, {{call, 1.2}}},
    {"arrays", 0.3, {{array, 1.5}, {other_view, 0.7}}},
    {"structures", 0.12, {{structure, 1}}},
    {"pointers", 0.2, {{pointer, 1.5}}},
    {"barriers", 0.3, {{barrier, 1}, {exchange, 2}}},
    {"work_groups", 0.08, {{work_group_function, 1.5}}, "__opencl_c_work_group_collective_functions"},
    {"sub_groups",
     0.12,
     {{sub_group_function, 1.5}, {sub_group_exchange, 0.6}, {sub_group_extension, 1.5}},
     "__opencl_c_subgroups"},
    {"atomics", 0.15, {{global_atomic, 1.5}}},
    {"local_atomics", 0.08, {{local_atomic, 1.5}}},
    {"images", 0.06, {{image_write, 0.3}}, "__opencl_c_images"},
    {"maths", 0.2, {{second_result, 0.3}, {rounded_store, 4}}},
    {"built_ins", 0.3},
    {"division", 0.25},
    {"as_type", 0.2},
    {"vectors", 0.3},
    {"half_storage", 0.12},
    {"strides", 0.5},
    {"wrapping", 0.3, {}, "__opencl_c_int64"},
    {"single_items", 0.25},
    {"non_uniform", 0.15, {{non_uniform_function, 3}}, kRefcl},
    {"wide_sub_groups", 0.35, {}, kRefcl},
    {"lock_step", 0.06, {{warp_exchange, 2}}, kRefcl},
};

const std::vector<std::vector<int>> kLocalSizes = {
    {1},       {3},       {8},       {16},       {17},     {32},    {37},    {64},   {64},
    {100},     {128},     {4, 4},    {8, 8},     {16, 2},  {32, 2}, {1, 16}, {2, 9}, {19, 3},
    {4, 2, 2}, {8, 2, 3}, {3, 3, 3}, {16, 1, 2}, {16, 16}, {64, 4}, {20, 6}};

// The least that a device with images allows a kernel.
constexpr int kMostSamplers = 16;
constexpr int kMostImages = 8;

constexpr int kMostDrafts = 1000;

void draw_features(Draft& draft) {
  const Target& target = draft.target;
  for (const Feature& feature : kFeatures) {
    if (draft.random.chance(feature.chance) && (feature.needs.empty() || target.offers(feature.needs)))
      draft.features.insert(feature.name);
  }
  // A work-group's scans and broadcasts go by local id; see Scope::counts_by_sub_group.
  if (target.is_portable && draft.features.contains("sub_groups")) draft.features.erase("work_groups");
  // The embedded profile has other rules for their accuracy.
  for (const std::string_view name : {"maths", "images", "half_storage"}) {
    if (!target.is_full_profile) draft.features.erase(name);
  }
  for (const Feature& feature : kFeatures) {
    if (draft.features.contains(feature.name))
      draft.kinds.insert(draft.kinds.end(), feature.kinds.begin(), feature.kinds.end());
  }
}

Range draw_range(const Scope& scope) {
  Random& random = scope.random;
  const Target& target = scope.draft.target;
  std::vector<std::vector<int>> local_sizes = kLocalSizes;
  std::erase_if(local_sizes, [&](const std::vector<int>& local) {
    return (scope.counts_by_sub_group() && local.size() > 1) ||
           std::cmp_greater(Range{local, local, {}}.items(), target.max_group_size) ||
           !std::equal(local.begin(), local.end(), target.max_item_sizes.begin(),
                       std::cmp_less_equal<int, std::uint64_t>);
  });
  Range range = {{}, random.among(local_sizes), {}};
  const std::size_t dimensions = range.local_size.size();
  for (const int local : range.local_size) range.size.push_back(local * random.between(1, dimensions == 1 ? 3 : 2));
  if (range.size[0] < 8 && random.chance(0.85)) range.size[0] *= 9;
  if (target.has_non_uniform_groups && !scope.counts_by_sub_group() && random.chance(0.3)) {
    for (std::size_t d = 0; d < dimensions; ++d) range.size[d] -= random.below(range.local_size[d]);
  }
  range.offset.resize(dimensions);
  if (random.chance(0.3)) {
    constexpr auto kOffsets = std::to_array<std::uint64_t>({0, 1, 5, 64, 250, (1U << 31) - 5, (1ULL << 32) - 11});
    for (std::uint64_t& offset : range.offset)
      offset = kOffsets[random.below(kOffsets.size() - (target.has_wide_addresses ? 0 : 1))];
  }
  if (!target.is_portable && random.chance(0.1)) range.local_size.clear();
  return range;
}

// A vector type, if there is one, is the last.
std::vector<Type> draw_types(const Scope& scope) {
  Random& random = scope.random;
  std::vector<std::string_view> scalars = {"float"};
  for (const Scalar& scalar : kScalars) {
    if (scalar.as_unsigned != "uint" && scope.draft.offers(scalar))
      scalars.insert(scalars.end(), scalar.name == "double" ? 2 : 1, scalar.name);
  }
  scalars.emplace_back("float");
  std::vector<Type> types = {random.one_of({kInt, kUint}), random.one_of({kInt, kFloat, kFloat})};
  for (int count = random.below(3); count > 0; --count) types.push_back({random.among(scalars)});
  if (scope.has("maths") || scope.has("half_storage")) types.push_back(kFloat);
  scalars.insert(scalars.end(), {"int", "uint"});
  if (scope.has("vectors"))
    types.insert(types.end(), 2, Type{random.among(scalars), random.one_of({2, 2, 3, 3, 4, 4, 4, 8, 16})});
  return types;
}

// Work-items may return at different times only in the tail, where no barrier follows.
std::string kernel_body(Scope& scope) {
  Draft& draft = scope.draft;
  const std::string finish = fill("$0[i] = h;", {draft.output(kUint, draft.range.items(), "hash")});
  const int tail = scope.random.one_of({0, 0, draft.statements_left / 2, draft.statements_left});
  std::string text = fill("uint h = 0;\n$0\n$1\n", {optional(declaration(scope)), optional(declaration(scope))});
  while (draft.statements_left > 0) {
    if (draft.statements_left <= tail && !(scope.has("barriers") && draft.statements_left > 5))
      scope.flow = Level::item;
    scope.jumps = {{finish + " return;", scope.flow}};
    text += scope.statement();
  }
  return text + observe(scope, 1) + optional(finish);
}

std::string preamble(const Scope& scope) {
  std::string text = scope.is_portable() ? "#pragma OPENCL FP_CONTRACT OFF\n" : "";
  const auto enable = [&](std::string_view extension) {
    if (scope.draft.target.offers(extension)) text += fill("#pragma OPENCL EXTENSION $0 : enable\n", {extension});
  };
  if (!scope.is_portable()) enable("cl_khr_fp16");
  if (scope.has("sub_groups") && scope.draft.target.language == "CL2.0") enable("cl_khr_subgroups");
  if (scope.has("atomics") || scope.has("local_atomics")) {
    enable("cl_khr_int64_base_atomics");
    enable("cl_khr_int64_extended_atomics");
  }
  return text +
         "#define BITS(U, x) ((U)(isnan(x) ? (U)(0) : as_##U(x)))\n#define NUMBER(T, x) (isnan(x) ? (T)(0) : (x))\n";
}

Kernel write_kernel(Draft& draft, const std::string& name) {
  Scope scope = {draft, {hash_variable()}};
  draw_features(draft);
  draft.range = draw_range(scope);
  draft.types = draw_types(scope);
  draft.statements_left = scope.random.between(5, 14);
  const std::string body = kernel_body(scope);
  std::string start;
  for (const auto& [array, type, count] : draft.local_arrays)
    start += optional(fill("local $0 $1[$2];", {type, array, count})) + '\n';
  start += id_variables(scope, body);

  std::string options = fill("-cl-std=$0 -w", {draft.target.language});
  std::string attributes;
  if (std::vector<int> local = draft.range.local_size; draft.range.is_uniform()) {
    local.resize(3, 1);
    if (draft.target.has_non_uniform_groups && scope.chance(0.5)) options += " -cl-uniform-work-group-size";
    if (scope.chance(0.2))
      attributes =
          optional(fill("__attribute__((reqd_work_group_size($0, $1, $2)))\n", {local[0], local[1], local[2]}));
  }
  if (scope.has("lock_step")) options += " -DLOCK_STEP";  // tells the tests to choose such a device
  if (scope.has("wide_sub_groups"))
    attributes +=
        fill("__attribute__((intel_reqd_sub_group_size($0)))\n", {scope.random.one_of({16, 16, 32, 64, 128})});
  return {name,
          fill("$0$1\n$2kernel void $3($4) {\n$5$6\n}",
               {preamble(scope), join(draft.definitions, "\n"), attributes, name, kParameters, start, body}),
          options, draft.range, draft.arguments};
}

// A driver needs some local memory for itself, and for alignment.
bool fits(const Draft& draft) {
  const Target& target = draft.target;
  std::uint64_t local_bytes = 0;
  std::uint64_t constant_bytes = 0;
  std::uint64_t constants = draft.constant_arrays + draft.samplers;
  int images = 0;
  for (const auto& [name, type, count] : draft.local_arrays) local_bytes += count * type.room() * type.bits() / 8;
  for (const Argument& argument : draft.arguments) {
    if (argument.kind == Argument::Kind::local) local_bytes += argument.bytes();
    if (argument.kind == Argument::Kind::image) ++images;
    if (!argument.declared_as.starts_with("constant")) continue;
    ++constants;
    constant_bytes += argument.bytes();
  }
  return 2 * local_bytes <= target.local_bytes && 2 * constant_bytes <= target.constant_bytes &&
         constants <= target.constant_arguments &&
         sizeof(cl_ulong) * draft.arguments.size() <= target.parameter_bytes && draft.samplers <= kMostSamplers &&
         images <= kMostImages;
}

}  // namespace

Kernel generate_kernel(std::uint64_t seed, const Target& target) {
  Random random(seed);
  for (int drafts = 0; drafts < kMostDrafts; ++drafts) {
    Draft draft = {random, target};
    if (Kernel kernel = write_kernel(draft, concatenate({"seed", seed})); !target.is_portable || fits(draft))
      return kernel;
  }
  throw UsageError("no kernel fits the limits that the device reports; try --only hosts");
}

}  // namespace refcl::fuzz
