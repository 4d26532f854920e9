// The table of built-ins. builtins.hpp explains the columns, and a test fails for a function of the library
// (compiler/builtins/) that has no row.
#include "compiler/ir/builtins.hpp"

namespace refcl::compiler::builtins {
namespace {

using abi::check::Color;
using abi::variation::Family;
using Error = Accuracy::Error;
using Scale = Accuracy::Scale;

constexpr Accuracy within_ulps(double ulps, Family family = Family::none) {
  return {.error = Error::ulps, .ulps = ulps, .family = family};
}

constexpr Accuracy reduced(Family family) { return {.error = Error::reduced, .family = family}; }
constexpr Accuracy native(Family family) { return {.error = Error::native, .family = family}; }

// The specification sets no bound, so that of the half_ functions stands in.
constexpr Accuracy kLogGamma = {.error = Error::fixed, .ulps = 8192, .scale = Scale::one};

constexpr unsigned kEveryArgument = ~0U;
constexpr unsigned kFirstArgument = 1;
constexpr unsigned kSecondArgument = 2;

constexpr Builtin conversion(llvm::StringRef names, Domain domain, Rounding rounding) {
  return {.names = names, .moved_arguments = 1, .domain = domain, .rounding = rounding};
}

constexpr Builtin collective(llvm::StringRef names, Scope scope, Kind kind, unsigned uniform_arguments = 0) {
  return {.names = names, .kind = kind, .scope = scope, .is_convergent = true, .uniform_arguments = uniform_arguments};
}

constexpr Builtin collective(llvm::StringRef names, Scope scope, Reduction reduction) {
  Builtin row = collective(names, scope, Kind::reduction);
  row.reduction = reduction;
  row.accuracy = {.error = reduction == Reduction::sum ? Error::sum : Error::zero_sign};
  return row;
}

// Of zeros and ones, a product is the minimum.
constexpr Builtin product(llvm::StringRef names) {
  Builtin row = collective(names, Scope::work_group, Reduction::minimum);
  row.accuracy = {.error = Error::product};
  return row;
}

// A function of a sub-group's active work-items.
constexpr Builtin partial(llvm::StringRef names, Kind kind, unsigned uniform_arguments = 0) {
  return {.names = names,
          .kind = kind,
          .scope = Scope::sub_group,
          .is_partial = true,
          .uniform_arguments = uniform_arguments};
}

constexpr Builtin partial(llvm::StringRef names, Operands operands, Error error = Error::none) {
  Builtin row = partial(names, Kind::reduction);
  row.operands = operands;
  row.takes_cluster_size = operands == Operands::cluster;
  row.accuracy = {.error = error};
  return row;
}

// OpenCL C, "Fences": these have the scope of the work-group.
constexpr Builtin legacy_fence(llvm::StringRef name, spir::MemoryOrder order) {
  return {.names = name,
          .kind = Kind::legacy_fence,
          .ordering = {.default_order = order, .default_scope = spir::kWorkGroup}};
}

// One row to a line or two, in the order of the specification.
// clang-format off
constexpr Builtin kTable[] = {
    // Conversions
    conversion("convert_{char,short,int,long}{,2,3,4,8,16}{,_rtz}", Domain::fits_signed, Rounding::to_zero),
    conversion("convert_{char,short,int,long}{,2,3,4,8,16}_rte", Domain::fits_signed, Rounding::to_even),
    conversion("convert_{char,short,int,long}{,2,3,4,8,16}_rtp", Domain::fits_signed, Rounding::up),
    conversion("convert_{char,short,int,long}{,2,3,4,8,16}_rtn", Domain::fits_signed, Rounding::down),
    conversion("convert_u{char,short,int,long}{,2,3,4,8,16}{,_rtz}", Domain::fits_unsigned, Rounding::to_zero),
    conversion("convert_u{char,short,int,long}{,2,3,4,8,16}_rte", Domain::fits_unsigned, Rounding::to_even),
    conversion("convert_u{char,short,int,long}{,2,3,4,8,16}_rtp", Domain::fits_unsigned, Rounding::up),
    conversion("convert_u{char,short,int,long}{,2,3,4,8,16}_rtn", Domain::fits_unsigned, Rounding::down),
    {.names = "convert_{,u}{char,short,int,long}{,2,3,4,8,16}_sat{,_rte,_rtz,_rtp,_rtn}"},
    {.names = "convert_{half,float,double}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}"},

    // Work-item functions
    {.names = "get_work_dim get_global_{id,linear_id,size,offset}", .kind = Kind::query},
    {.names = "get_local_{id,linear_id,size} get_enqueued_local_size get_group_id get_num_groups",
     .kind = Kind::query, .scope = Scope::work_group},
    {.names = "get_{,enqueued_}num_sub_groups",
     .kind = Kind::query, .scope = Scope::work_group, .query = Query::sub_group_count},
    {.names = "get_sub_group_{id,local_id,size}", .kind = Kind::query, .scope = Scope::sub_group},
    {.names = "get_max_sub_group_size",
     .kind = Kind::query, .scope = Scope::sub_group, .query = Query::max_sub_group_size},

    // Maths functions
    {.names = "ceil fabs fdim floor fma fmod ldexp logb nan nextafter remainder rint round trunc"},
    {.names = "ilogb", .accuracy = {.error = Error::exponent}},
    {.names = "copysign", .domain = Domain::sign_of_last},
    {.names = "fract modf", .second_result = SecondResult::like_result},
    {.names = "frexp", .second_result = SecondResult::integer},
    {.names = "remquo", .second_result = SecondResult::integer, .domain = Domain::quotient_7_bit},
    {.names = "fmin fmax minmag maxmag", .accuracy = {.error = Error::zero_sign}},
    {.names = "mad", .accuracy = {.error = Error::multiply_add}},
    {.names = "sqrt", .accuracy = {.error = Error::division, .ulps = 3}},
    {.names = "rsqrt", .accuracy = within_ulps(2)},
    {.names = "cbrt", .accuracy = within_ulps(2, Family::plain)},
    {.names = "hypot", .accuracy = within_ulps(4)},
    {.names = "exp exp2", .accuracy = within_ulps(3, Family::exp)},
    {.names = "exp10", .accuracy = within_ulps(3, Family::plain)},
    {.names = "expm1", .accuracy = within_ulps(3, Family::expm1)},
    {.names = "log{,2,10}", .accuracy = within_ulps(3, Family::log)},
    {.names = "log1p", .accuracy = within_ulps(2, Family::log1p)},
    {.names = "pow{,n,r}", .accuracy = within_ulps(16, Family::pow)},
    {.names = "rootn", .accuracy = within_ulps(16, Family::plain)},
    {.names = "sin cos", .accuracy = within_ulps(4, Family::sin)},
    {.names = "sinpi cospi", .accuracy = within_ulps(4, Family::sinpi)},
    {.names = "sincos", .second_result = SecondResult::like_result, .accuracy = within_ulps(4, Family::sin)},
    {.names = "tan", .accuracy = within_ulps(5, Family::tan)},
    {.names = "tanpi", .accuracy = within_ulps(6, Family::tanpi)},
    {.names = "asin acos", .accuracy = within_ulps(4, Family::arc)},
    {.names = "atan", .accuracy = within_ulps(5, Family::arc)},
    {.names = "asinpi acospi atanpi", .accuracy = within_ulps(5, Family::plain)},
    {.names = "atan2{,pi}", .accuracy = within_ulps(6, Family::plain)},
    {.names = "sinh cosh", .accuracy = within_ulps(4, Family::hyperbolic)},
    {.names = "tanh", .accuracy = within_ulps(5, Family::hyperbolic)},
    {.names = "asinh", .accuracy = within_ulps(4, Family::asinh)},
    {.names = "acosh", .accuracy = within_ulps(4, Family::acosh)},
    {.names = "atanh", .accuracy = within_ulps(5, Family::log1p)},
    {.names = "erf erfc tgamma", .accuracy = within_ulps(16)},
    {.names = "lgamma", .accuracy = kLogGamma},
    {.names = "lgamma_r", .second_result = SecondResult::integer, .accuracy = kLogGamma},
    {.names = "half_{divide,recip,sqrt,rsqrt,exp,exp2,exp10,powr,log,log2,log10}", .accuracy = reduced(Family::plain)},
    {.names = "half_{sin,cos,tan}", .domain = Domain::small_angle, .accuracy = reduced(Family::sin)},
    {.names = "native_{divide,recip,sqrt,rsqrt}", .accuracy = native(Family::plain)},
    {.names = "native_exp{,2,10}", .accuracy = native(Family::exp)},
    {.names = "native_log{,2,10}", .accuracy = native(Family::log)},
    {.names = "native_powr", .accuracy = native(Family::pow)},
    {.names = "native_{sin,cos}", .accuracy = native(Family::sin)},
    {.names = "native_tan", .accuracy = native(Family::tan)},

    // Integer functions
    {.names = "abs abs_diff add_sat sub_sat hadd rhadd clz ctz popcount mul_hi mad_hi mad_sat"},
    {.names = "rotate", .moved_arguments = 1},
    {.names = "upsample", .moved_arguments = 2},
    {.names = "mul24 mad24", .domain = Domain::factors_24_bit},

    // cl_khr_integer_dot_product, whose `dot` has the row of the geometric function
    {.names = "dot_acc_sat dot{,_acc_sat}_4x8packed_{uu_uint,ss_int,us_int,su_int}"},

    // cl_khr_extended_bit_ops
    {.names = "bitfield_insert", .moved_arguments = 2, .domain = Domain::field_in_type},
    {.names = "bitfield_extract_{,un}signed", .moved_arguments = 1, .domain = Domain::field_in_type},
    {.names = "bit_reverse", .moved_arguments = 1},

    // Common functions. The first two rows are also for integers.
    {.names = "min max", .domain = Domain::no_nan, .accuracy = {.error = Error::zero_sign}},
    {.names = "clamp", .domain = Domain::ordered_bounds, .accuracy = {.error = Error::zero_sign}},
    {.names = "sign step"},
    {.names = "degrees radians", .accuracy = within_ulps(2)},
    {.names = "mix", .domain = Domain::blend_factor,
     .accuracy = {.error = Error::fixed, .ulps = 3, .absolute = 1e-3, .scale = Scale::larger_argument}},
    {.names = "smoothstep", .domain = Domain::ordered_edges,
     .accuracy = {.error = Error::fixed, .ulps = 3, .absolute = 1e-5}},

    // Geometric functions
    {.names = "dot", .accuracy = {.error = Error::dot_product, .scale = Scale::largest_product}},
    {.names = "cross", .mixes_components = true,
     .accuracy = {.error = Error::fixed, .ulps = 3, .scale = Scale::largest_product}},
    {.names = "length", .accuracy = within_ulps(5)},
    {.names = "normalize", .mixes_components = true, .accuracy = within_ulps(6)},
    {.names = "distance", .accuracy = within_ulps(11)},
    {.names = "fast_{length,normalize,distance}", .mixes_components = true,
     .accuracy = {.error = Error::fixed, .ulps = 8200}},

    // Relational functions
    {.names = "is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater,ordered,unordered}"},
    {.names = "is{finite,inf,nan,normal} any all"},
    {.names = "signbit", .domain = Domain::sign_of_last},
    {.names = "select", .kind = Kind::selection},
    {.names = "bitselect", .kind = Kind::bit_selection},

    // Vector loads and stores
    {.names = "vload{,_half,a_half}{2,3,4,8,16} vload_half", .kind = Kind::load},
    {.names = "vstore{2,3,4,8,16}", .kind = Kind::store},
    {.names = "vstore_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", .kind = Kind::store},
    {.names = "vstorea_half{2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", .kind = Kind::store},

    // Barriers and the fences of OpenCL C 1.x
    collective("barrier work_group_barrier", Scope::work_group, Kind::barrier, kEveryArgument),
    collective("sub_group_barrier", Scope::sub_group, Kind::barrier, kEveryArgument),
    legacy_fence("mem_fence", spir::kSequential),
    legacy_fence("read_mem_fence", spir::kAcquire),
    legacy_fence("write_mem_fence", spir::kRelease),

    // Address space functions. Clang turns to_global and its kin into calls of the first three.
    {.names = "__to_{global,local,private}"},
    {.names = "get_fence", .kind = Kind::query},

    // Asynchronous copies. A copy returns at once: only the wait holds work-items up.
    {.names = "async_work_group_{,strided_}copy", .kind = Kind::async_copy, .scope = Scope::work_group,
     .uniform_arguments = kEveryArgument},
    collective("wait_group_events", Scope::work_group, Kind::wait_for_copies, kFirstArgument),
    {.names = "prefetch", .kind = Kind::prefetch},

    // Atomic functions
    {.names = "atomic_init", .kind = Kind::atomic_init},
    {.names = "atomic_work_item_fence", .kind = Kind::fence},
    {.names = "atomic_load{,_explicit}", .kind = Kind::atomic, .access = AtomicAccess::load},
    {.names = "atomic_store{,_explicit}",
     .kind = Kind::atomic, .access = AtomicAccess::store, .ordering = {.order_argument = 2, .scope_argument = 3}},
    {.names = "atomic_fetch_{add,sub,or,xor,and,min,max}{,_explicit}",
     .kind = Kind::atomic, .access = AtomicAccess::update, .ordering = {.order_argument = 2, .scope_argument = 3}},
    {.names = "atomic_exchange{,_explicit}",
     .kind = Kind::atomic, .replaces = true, .ordering = {.order_argument = 2, .scope_argument = 3}},
    {.names = "atomic_compare_exchange_{strong,weak}{,_explicit}", .kind = Kind::atomic,
     .access = AtomicAccess::compare_exchange, .ordering = {.order_argument = 3, .scope_argument = 5}},
    {.names = "atomic_flag_test_and_set{,_explicit}", .kind = Kind::atomic, .access = AtomicAccess::update},
    {.names = "atomic_flag_clear{,_explicit}", .kind = Kind::atomic, .access = AtomicAccess::store},
    {.names = "{atom,atomic}_{add,sub,inc,dec,min,max,and,or,xor}", .kind = Kind::legacy_atomic},
    {.names = "{atom,atomic}_xchg", .kind = Kind::legacy_atomic, .replaces = true},
    {.names = "{atom,atomic}_cmpxchg", .kind = Kind::legacy_atomic, .access = AtomicAccess::compare_exchange},

    // Miscellaneous vector functions, and printf, which a pass lowers and the library does not define
    {.names = "shuffle shuffle2", .kind = Kind::shuffle},
    {.names = "printf", .kind = Kind::print},

    // Image functions
    {.names = "read_imagef", .kind = Kind::read_image, .color = Color::single},
    {.names = "read_imageh", .kind = Kind::read_image, .color = Color::half},
    {.names = "read_imagei", .kind = Kind::read_image, .color = Color::signed_integer},
    {.names = "read_imageui", .kind = Kind::read_image, .color = Color::unsigned_integer},
    {.names = "write_imagef", .kind = Kind::write_image, .color = Color::single},
    {.names = "write_imageh", .kind = Kind::write_image, .color = Color::half},
    {.names = "write_imagei", .kind = Kind::write_image, .color = Color::signed_integer},
    {.names = "write_imageui", .kind = Kind::write_image, .color = Color::unsigned_integer},
    {.names = "get_image_{width,height,depth,dim,array_size,channel_data_type,channel_order}",
     .kind = Kind::image_query},

    // Work-group functions
    collective("work_group_broadcast", Scope::work_group, Kind::broadcast, ~kFirstArgument),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_add", Scope::work_group, Reduction::sum),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_min", Scope::work_group, Reduction::minimum),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_max", Scope::work_group, Reduction::maximum),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_and", Scope::work_group, Reduction::minimum),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_or", Scope::work_group, Reduction::maximum),
    product("work_group_{reduce,scan_inclusive,scan_exclusive}_mul"),
    collective("work_group_all", Scope::work_group, Reduction::minimum),
    collective("work_group_any", Scope::work_group, Reduction::maximum),

    // Sub-group functions
    collective("{,intel_}sub_group_broadcast", Scope::sub_group, Kind::broadcast, ~kFirstArgument),
    collective("{,intel_}sub_group_{reduce,scan_inclusive,scan_exclusive}_add", Scope::sub_group, Reduction::sum),
    collective("{,intel_}sub_group_{reduce,scan_inclusive,scan_exclusive}_min", Scope::sub_group, Reduction::minimum),
    collective("{,intel_}sub_group_{reduce,scan_inclusive,scan_exclusive}_max", Scope::sub_group, Reduction::maximum),
    collective("sub_group_all", Scope::sub_group, Reduction::minimum),
    collective("sub_group_any", Scope::sub_group, Reduction::maximum),

    // cl_khr_subgroup_non_uniform_vote and cl_khr_subgroup_ballot
    partial("sub_group_elect", Kind::election),
    partial("sub_group_non_uniform_{all,any,all_equal}", Operands::all),
    partial("sub_group_non_uniform_broadcast", Kind::exchange, kSecondArgument),
    partial("sub_group_broadcast_first", Kind::exchange),
    partial("sub_group_ballot", Kind::ballot),
    {.names = "sub_group_inverse_ballot sub_group_ballot_{bit_extract,bit_count,inclusive_scan,exclusive_scan}",
     .scope = Scope::sub_group},
    {.names = "sub_group_ballot_find_{lsb,msb}", .scope = Scope::sub_group, .domain = Domain::some_bit_set},
    {.names = "get_sub_group_{eq,ge,gt,le,lt}_mask", .kind = Kind::query, .scope = Scope::sub_group},

    // cl_khr_subgroup_non_uniform_arithmetic and cl_khr_subgroup_clustered_reduce
    partial("sub_group_non_uniform_reduce_add", Operands::all, Error::sum),
    partial("sub_group_non_uniform_reduce_mul", Operands::all, Error::product),
    partial("sub_group_non_uniform_reduce_{min,max}", Operands::all, Error::zero_sign),
    partial("sub_group_non_uniform_reduce_{,logical_}{and,or,xor}", Operands::all),
    partial("sub_group_non_uniform_scan_inclusive_add", Operands::up_to_own, Error::sum),
    partial("sub_group_non_uniform_scan_inclusive_mul", Operands::up_to_own, Error::product),
    partial("sub_group_non_uniform_scan_inclusive_{min,max}", Operands::up_to_own, Error::zero_sign),
    partial("sub_group_non_uniform_scan_inclusive_{,logical_}{and,or,xor}", Operands::up_to_own),
    partial("sub_group_non_uniform_scan_exclusive_add", Operands::before_own, Error::sum),
    partial("sub_group_non_uniform_scan_exclusive_mul", Operands::before_own, Error::product),
    partial("sub_group_non_uniform_scan_exclusive_{min,max}", Operands::before_own, Error::zero_sign),
    partial("sub_group_non_uniform_scan_exclusive_{,logical_}{and,or,xor}", Operands::before_own),
    partial("sub_group_clustered_reduce_add", Operands::cluster, Error::sum),
    partial("sub_group_clustered_reduce_mul", Operands::cluster, Error::product),
    partial("sub_group_clustered_reduce_{min,max}", Operands::cluster, Error::zero_sign),
    partial("sub_group_clustered_reduce_{,logical_}{and,or,xor}", Operands::cluster),

    // cl_khr_subgroup_shuffle, cl_khr_subgroup_shuffle_relative and cl_khr_subgroup_rotate
    partial("sub_group_shuffle{,_xor,_up,_down}", Kind::exchange),
    partial("sub_group_rotate", Kind::exchange, kSecondArgument),
    {.names = "sub_group_clustered_rotate", .kind = Kind::exchange, .scope = Scope::sub_group, .is_partial = true,
     .takes_cluster_size = true, .uniform_arguments = kSecondArgument},

    // cl_intel_subgroups, with its forms for char, short and long
    partial("intel_sub_group_shuffle{,_xor}", Kind::exchange),
    {.names = "intel_sub_group_shuffle_{up,down}", .kind = Kind::exchange, .scope = Scope::sub_group,
     .is_partial = true, .moved_arguments = 2},
    collective("intel_sub_group_block_read{,_uc,_us,_ui,_ul}{,2,4,8} intel_sub_group_block_read_{uc,us,ul}16",
               Scope::sub_group, Kind::block_read, kFirstArgument),
    collective("intel_sub_group_block_write{,_uc,_us,_ui,_ul}{,2,4,8} intel_sub_group_block_write_{uc,us,ul}16",
               Scope::sub_group, Kind::block_write, kFirstArgument),

    // cl_khr_kernel_clock
    {.names = "clock_read{,_hilo}_{device,work_group,sub_group}", .domain = Domain::none},
};
// clang-format on

}  // namespace

std::span<const Builtin> table() { return kTable; }

}  // namespace refcl::compiler::builtins
