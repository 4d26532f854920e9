// The table of built-ins. builtins.hpp explains the columns, and a test fails for a function of the library
// (compiler/builtins/) that has no row.
#include "compiler/ir/builtins.hpp"

namespace refcl::compiler::builtins {
namespace {

using Error = Accuracy::Error;
using Scale = Accuracy::Scale;

constexpr Accuracy within_ulps(double ulps, Scale scale = Scale::none) {
  return {.error = Error::ulps, .ulps = ulps, .scale = scale};
}

constexpr Accuracy reduced(Scale scale = Scale::none) { return {.error = Error::reduced, .scale = scale}; }

constexpr Accuracy kLogGamma = {.error = Error::fixed, .ulps = kReducedUlps, .scale = Scale::one};

constexpr Builtin collective(llvm::StringRef names, Scope scope, Kind kind) {
  return {.names = names, .kind = kind, .scope = scope, .is_convergent = true};
}

constexpr Builtin collective(llvm::StringRef names, Scope scope, Reduction reduction) {
  Builtin row = collective(names, scope, Kind::reduction);
  row.reduction = reduction;
  if (reduction == Reduction::sum) row.accuracy = {.error = Error::sum, .ulps = 4};
  return row;
}

// One row to a line or two, in the order of the specification.
// clang-format off
constexpr Builtin kTable[] = {
    // Conversions
    {.names = "convert_{char,short,int,long}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", .domain = Domain::fits_signed},
    {.names = "convert_u{char,short,int,long}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", .domain = Domain::fits_unsigned},
    {.names = "convert_{,u}{char,short,int,long}{,2,3,4,8,16}_sat{,_rte,_rtz,_rtp,_rtn}"},
    {.names = "convert_{half,float,double}{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}"},

    // Work-item functions
    {.names = "get_work_dim get_global_{id,linear_id,size,offset}", .kind = Kind::query},
    {.names = "get_local_{id,linear_id,size} get_enqueued_local_size get_group_id get_num_groups",
     .kind = Kind::query, .scope = Scope::work_group},
    {.names = "get_{,enqueued_}num_sub_groups", .kind = Kind::query, .scope = Scope::work_group},
    {.names = "get_sub_group_{id,local_id,size} get_max_sub_group_size",
     .kind = Kind::query, .scope = Scope::sub_group},

    // Maths functions
    {.names = "ceil copysign fabs fdim floor fma fmod ilogb ldexp logb nan nextafter remainder rint round trunc"},
    {.names = "fract modf", .second_result = SecondResult::like_result},
    {.names = "frexp", .second_result = SecondResult::integer},
    {.names = "remquo", .second_result = SecondResult::integer, .domain = Domain::quotient_7_bit},
    {.names = "fmin fmax minmag maxmag", .accuracy = {.error = Error::zero_sign}},
    {.names = "mad", .accuracy = {.error = Error::multiply_add}},
    {.names = "sqrt", .accuracy = {.error = Error::division, .ulps = 3}},
    {.names = "cbrt rsqrt", .accuracy = within_ulps(2)},
    {.names = "hypot", .accuracy = within_ulps(4)},
    {.names = "exp{,2,10,m1}", .accuracy = within_ulps(3)},
    {.names = "log{,2,10}", .accuracy = within_ulps(3, Scale::near_zero_of_log)},
    {.names = "log1p", .accuracy = within_ulps(2, Scale::near_zero_of_log)},
    {.names = "pow{,n,r} rootn", .accuracy = within_ulps(16)},
    {.names = "{sin,cos}{,pi}", .accuracy = within_ulps(4, Scale::near_zeros_of_sin)},
    {.names = "sincos",
     .second_result = SecondResult::like_result, .accuracy = within_ulps(4, Scale::near_zeros_of_sin)},
    {.names = "tan", .accuracy = within_ulps(5, Scale::near_zeros_of_sin)},
    {.names = "tanpi", .accuracy = within_ulps(6, Scale::near_zeros_of_sin)},
    {.names = "asin{,h} acos{,h} sinh cosh", .accuracy = within_ulps(4)},
    {.names = "asinpi acospi atan{,h,pi} tanh", .accuracy = within_ulps(5)},
    {.names = "atan2{,pi}", .accuracy = within_ulps(6)},
    {.names = "erf erfc tgamma", .accuracy = within_ulps(16)},
    {.names = "lgamma", .accuracy = kLogGamma},
    {.names = "lgamma_r", .second_result = SecondResult::integer, .accuracy = kLogGamma},
    {.names = "{half,native}_{divide,recip,sqrt,rsqrt,exp,exp2,exp10,powr}", .accuracy = reduced()},
    {.names = "{half,native}_{sin,cos,tan}", .accuracy = reduced(Scale::near_zeros_of_sin)},
    {.names = "{half,native}_log{,2,10}", .accuracy = reduced(Scale::near_zero_of_log)},

    // Integer functions
    {.names = "abs abs_diff add_sat sub_sat hadd rhadd clz ctz popcount rotate mul_hi mad_hi mad_sat upsample"},
    {.names = "mul24 mad24", .domain = Domain::factors_24_bit},

    // cl_khr_extended_bit_ops
    {.names = "bitfield_{insert,extract_signed,extract_unsigned}", .domain = Domain::field_in_type},
    {.names = "bit_reverse"},

    // Common functions. The first two rows are also for integers.
    {.names = "min max", .domain = Domain::no_nan, .accuracy = {.error = Error::zero_sign}},
    {.names = "clamp", .accuracy = {.error = Error::zero_sign}},
    {.names = "sign step"},
    {.names = "degrees radians", .accuracy = within_ulps(2)},
    {.names = "mix", .accuracy = {.error = Error::fixed, .ulps = 3, .absolute = 1e-3, .scale = Scale::larger_argument}},
    {.names = "smoothstep", .accuracy = {.error = Error::fixed, .ulps = 3, .absolute = 1e-5}},

    // Geometric functions
    {.names = "dot", .accuracy = {.error = Error::dot_product, .scale = Scale::largest_product}},
    {.names = "cross", .accuracy = {.error = Error::fixed, .ulps = 3, .scale = Scale::largest_product}},
    {.names = "length", .accuracy = within_ulps(5)},
    {.names = "normalize", .accuracy = within_ulps(6)},
    {.names = "distance", .accuracy = within_ulps(11)},
    {.names = "fast_{length,normalize,distance}", .accuracy = reduced()},

    // Relational functions
    {.names = "is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater,ordered,unordered}"},
    {.names = "is{finite,inf,nan,normal} signbit any all"},
    {.names = "select bitselect", .kind = Kind::selection},

    // Vector loads and stores
    {.names = "vload{,_half,a_half}{2,3,4,8,16} vload_half", .kind = Kind::load},
    {.names = "vstore{2,3,4,8,16}", .kind = Kind::store},
    {.names = "vstore_half{,2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", .kind = Kind::store},
    {.names = "vstorea_half{2,3,4,8,16}{,_rte,_rtz,_rtp,_rtn}", .kind = Kind::store},

    // Barriers and the fences of OpenCL C 1.x
    collective("barrier work_group_barrier", Scope::work_group, Kind::barrier),
    collective("sub_group_barrier", Scope::sub_group, Kind::barrier),
    {.names = "mem_fence", .kind = Kind::legacy_fence},
    {.names = "read_mem_fence", .kind = Kind::legacy_fence, .ordering = {.default_order = spir::kAcquire}},
    {.names = "write_mem_fence", .kind = Kind::legacy_fence, .ordering = {.default_order = spir::kRelease}},

    // Address space functions. Clang turns to_global and its kin into calls of the first three.
    {.names = "__to_{global,local,private}"},
    {.names = "get_fence", .kind = Kind::query},

    // Asynchronous copies. A copy returns at once: only the wait holds work-items up.
    {.names = "async_work_group_{,strided_}copy", .kind = Kind::async_copy, .scope = Scope::work_group},
    collective("wait_group_events", Scope::work_group, Kind::wait_for_copies),
    {.names = "prefetch", .kind = Kind::prefetch},

    // Atomic functions
    {.names = "atomic_init", .kind = Kind::atomic_init},
    {.names = "atomic_work_item_fence", .kind = Kind::fence},
    {.names = "atomic_load{,_explicit}", .kind = Kind::atomic, .access = AtomicAccess::load},
    {.names = "atomic_store{,_explicit}",
     .kind = Kind::atomic, .access = AtomicAccess::store, .ordering = {.order_argument = 2, .scope_argument = 3}},
    {.names = "atomic_exchange{,_explicit} atomic_fetch_{add,sub,or,xor,and,min,max}{,_explicit}",
     .kind = Kind::atomic, .access = AtomicAccess::update, .ordering = {.order_argument = 2, .scope_argument = 3}},
    {.names = "atomic_compare_exchange_{strong,weak}{,_explicit}", .kind = Kind::atomic,
     .access = AtomicAccess::compare_exchange, .ordering = {.order_argument = 3, .scope_argument = 5}},
    {.names = "atomic_flag_test_and_set{,_explicit}", .kind = Kind::atomic, .access = AtomicAccess::update},
    {.names = "atomic_flag_clear{,_explicit}", .kind = Kind::atomic, .access = AtomicAccess::store},
    {.names = "{atom,atomic}_{add,sub,xchg,inc,dec,cmpxchg,min,max,and,or,xor}", .kind = Kind::legacy_atomic},

    // Miscellaneous vector functions, and printf, which a pass lowers and the library does not define
    {.names = "shuffle shuffle2", .kind = Kind::selection},
    {.names = "printf", .kind = Kind::print},

    // Image functions
    {.names = "read_image{f,h,i,ui}", .kind = Kind::read_image},
    {.names = "write_image{f,h,i,ui}", .kind = Kind::write_image},
    {.names = "get_image_{width,height,depth,dim,array_size,channel_data_type,channel_order}",
     .kind = Kind::image_query},

    // Work-group functions
    collective("work_group_broadcast", Scope::work_group, Kind::broadcast),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_add", Scope::work_group, Reduction::sum),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_min", Scope::work_group, Reduction::minimum),
    collective("work_group_{reduce,scan_inclusive,scan_exclusive}_max", Scope::work_group, Reduction::maximum),
    collective("work_group_all", Scope::work_group, Reduction::minimum),
    collective("work_group_any", Scope::work_group, Reduction::maximum),

    // Sub-group functions
    collective("sub_group_broadcast", Scope::sub_group, Kind::broadcast),
    collective("sub_group_{reduce,scan_inclusive,scan_exclusive}_add", Scope::sub_group, Reduction::sum),
    collective("sub_group_{reduce,scan_inclusive,scan_exclusive}_min", Scope::sub_group, Reduction::minimum),
    collective("sub_group_{reduce,scan_inclusive,scan_exclusive}_max", Scope::sub_group, Reduction::maximum),
    collective("sub_group_all", Scope::sub_group, Reduction::minimum),
    collective("sub_group_any", Scope::sub_group, Reduction::maximum),
};
// clang-format on

}  // namespace

std::span<const Builtin> table() { return kTable; }

}  // namespace refcl::compiler::builtins
