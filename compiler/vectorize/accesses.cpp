// Loads and stores, in the forms of access_plan.hpp. None touches a byte for an inactive lane, and where two lanes
// store to one place the later one wins.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include "compiler/vectorize/access_plan.hpp"
#include "compiler/vectorize/instructions.hpp"
#include "compiler/vectorize/wide_code.hpp"

namespace refcl::compiler::vectorize {
namespace {

using Form = AccessPlan::Form;

constexpr llvm::Align kAnyAddress;

// Within each four lanes, vector i gets lane i of all four vectors. Doing it twice undoes it.
Leaves transpose(Builder& builder, llvm::ArrayRef<llvm::Value*> vectors, unsigned width) {
  const auto mix = [&](llvm::Value* left, llvm::Value* right, std::array<unsigned, 4> pattern) {
    llvm::SmallVector<int> chosen;
    for (unsigned lane = 0; lane < width; ++lane) {
      chosen.push_back(static_cast<int>(lane / 4 * 4 + pattern[lane % 4] % 4 + pattern[lane % 4] / 4 * width));
    }
    return builder.CreateShuffleVector(left, right, chosen);
  };
  Leaves results;
  for (const unsigned half : {0U, 2U}) {
    llvm::Value* first = mix(vectors[0], vectors[1], {half, half + 4, half + 1, half + 5});
    llvm::Value* second = mix(vectors[2], vectors[3], {half, half + 4, half + 1, half + 5});
    results.append({mix(first, second, {0, 1, 4, 5}), mix(first, second, {2, 3, 6, 7})});
  }
  return results;
}

// One row of one access. `lanes` is null if all are active.
class RowAccess {
 public:
  RowAccess(WideCode& code, const AccessPlan& plan, unsigned row, llvm::Value* lanes, llvm::Value* start)
      : code_(code),
        builder_(code.builder),
        plan_(plan),
        pointer_(plan.pointer),
        width_(code.tile.width),
        row_(row),
        lanes_(lanes),
        start_(start) {}

  Leaves load() {
    if (plan_.form == Form::strided) return load_strided();
    if (plan_.form == Form::quads) return load_quads();
    Leaves words;
    for (unsigned word = 0; word < plan_.words; ++word) words.push_back(load_word(word));
    return words;
  }

  void store(llvm::ArrayRef<llvm::Value*> words) {
    if (plan_.form == Form::strided) return store_strided(words);
    if (plan_.form == Form::quads) return store_quads(words);
    for (unsigned word = 0; word < plan_.words; ++word) store_word(word, words[word]);
  }

 private:
  llvm::Value* advance(llvm::Value* pointer, std::int64_t bytes) {
    return bytes == 0 ? pointer : builder_.CreatePtrAdd(pointer, builder_.getInt64(bytes));
  }

  // Takes the lane out as early as can be: an index is narrower than an address.
  llvm::Value* in_lane(llvm::Value* value, unsigned lane) {
    if (code_.shape(value).is_same_in_row()) return code_.base(value, row_);
    if (!llvm::isa<llvm::GetElementPtrInst, llvm::SExtInst, llvm::ZExtInst>(value)) {
      return builder_.CreateExtractElement(code_.vector(value, row_), lane);
    }
    llvm::Instruction* copy = llvm::cast<llvm::Instruction>(value)->clone();
    for (llvm::Use& operand : copy->operands()) operand = in_lane(operand, lane);
    return builder_.Insert(copy);
  }

  llvm::Value* address(unsigned lane, unsigned word) {
    const std::int64_t offset = word * plan_.word_size;
    if (plan_.address.is_varying()) return advance(in_lane(pointer_, lane), offset);
    return advance(code_.base(pointer_, row_),
                   static_cast<std::int64_t>(std::uint64_t{lane} * plan_.address.stride + offset));
  }

  llvm::Value* addresses(unsigned word) { return advance(code_.vector(pointer_, row_), word * plan_.word_size); }

  // Of a contiguous access.
  llvm::Value* lowest_address() {
    return start_ != nullptr ? start_ : address(plan_.address.stride > 0 ? 0 : width_ - 1, 0);
  }
  llvm::Value* in_order(llvm::Value* vector) {
    return plan_.address.stride > 0 ? vector : builder_.CreateVectorReverse(vector);
  }

  llvm::Value* load_run(llvm::Value* address, unsigned words) {
    return builder_.CreateAlignedLoad(llvm::FixedVectorType::get(plan_.word, words), address, kAnyAddress);
  }

  // For `count` words of a strided access from the one at `first`, the lanes' bits or false in the gaps.
  llvm::Value* spread_lanes(unsigned first, unsigned count) {
    const unsigned stride = plan_.address.stride / plan_.word_size;
    llvm::SmallVector<int> chosen;
    for (unsigned place = first; place < first + count; ++place)
      chosen.push_back(static_cast<int>(place % stride < plan_.words ? place / stride : width_));
    llvm::Value* lanes = lanes_ != nullptr ? lanes_ : code_.splat(builder_.getTrue());
    return builder_.CreateShuffleVector(lanes, code_.splat(builder_.getFalse()), chosen);
  }

  // Of an access in quads. An inactive lane gets a harmless one.
  Leaves starts() {
    llvm::Value* chosen = nullptr;
    if (lanes_ != nullptr) {
      llvm::Value* spare = builder_.CreateAddrSpaceCast(code_.buffer(0), pointer_->getType());
      chosen = builder_.CreateSelect(lanes_, addresses(0), code_.splat(spare));
    }
    Leaves all;
    for (unsigned lane = 0; lane < width_; ++lane)
      all.push_back(chosen != nullptr ? builder_.CreateExtractElement(chosen, lane) : address(lane, 0));
    return all;
  }

  llvm::Value* load_word(unsigned word) {
    llvm::Type* type = code_.wide(plan_.word);
    llvm::Value* zero = llvm::Constant::getNullValue(type);
    if (plan_.form == Form::gathered)
      return builder_.CreateMaskedGather(type, addresses(word), kAnyAddress, lanes_, zero);
    if (plan_.form == Form::broadcast)
      return code_.splat(builder_.CreateAlignedLoad(plan_.word, address(0, word), kAnyAddress));
    if (plan_.form == Form::contiguous) {
      if (lanes_ == nullptr) return in_order(load_run(lowest_address(), width_));
      return in_order(builder_.CreateMaskedLoad(type, lowest_address(), kAnyAddress, in_order(lanes_), zero));
    }
    llvm::Value* result = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < width_; ++lane) {
      result = builder_.CreateInsertElement(
          result, builder_.CreateAlignedLoad(plan_.word, address(lane, word), kAnyAddress), lane);
    }
    return result;
  }

  void store_word(unsigned word, llvm::Value* values) {
    if (plan_.form == Form::gathered) {
      builder_.CreateMaskedScatter(values, addresses(word), kAnyAddress, lanes_);
    } else if (plan_.form == Form::separate) {
      for (unsigned lane = 0; lane < width_; ++lane) {
        builder_.CreateAlignedStore(builder_.CreateExtractElement(values, lane), address(lane, word), kAnyAddress);
      }
    } else if (lanes_ != nullptr) {
      builder_.CreateMaskedStore(in_order(values), lowest_address(), kAnyAddress, in_order(lanes_));
    } else {
      builder_.CreateAlignedStore(in_order(values), lowest_address(), kAnyAddress);
    }
  }

  // A register at a time. The last run is moved back so that it ends with the last lane's last word.
  // Runs are longer than that distance, so the one before does not reach beyond it either.
  Leaves load_strided() {
    const unsigned stride = plan_.address.stride / plan_.word_size;
    const unsigned chunk = std::clamp(code_.simd.register_bits / 8 / plan_.word_size, 4U, std::min(width_, 16U));
    const unsigned overlap = stride - plan_.words;
    llvm::SmallVector<Leaves> pieces(plan_.words);
    for (unsigned first = 0; first < width_; first += chunk) {
      Leaves runs;
      for (unsigned run = 0; run < stride; ++run) {
        const unsigned start = first * stride + run * chunk - (run + 1 == stride ? overlap : 0);
        llvm::Type* type = llvm::FixedVectorType::get(plan_.word, chunk);
        runs.push_back(lanes_ == nullptr
                           ? load_run(address(0, start), chunk)
                           : builder_.CreateMaskedLoad(type, address(0, start), kAnyAddress, spread_lanes(start, chunk),
                                                       llvm::Constant::getNullValue(type)));
      }
      llvm::Value* whole = concatenate(builder_, runs);
      for (unsigned word = 0; word < plan_.words; ++word) {
        llvm::SmallVector<int, 16> chosen = llvm::createStrideMask(word, stride, chunk);
        for (int& place : chosen)
          place += place >= static_cast<int>((stride - 1) * chunk) ? static_cast<int>(overlap) : 0;
        pieces[word].push_back(builder_.CreateShuffleVector(whole, chosen));
      }
    }
    Leaves words;
    for (const Leaves& parts : pieces) words.push_back(concatenate(builder_, parts));
    return words;
  }

  void store_strided(llvm::ArrayRef<llvm::Value*> words) {
    const unsigned stride = plan_.address.stride / plan_.word_size;
    const unsigned chunk = std::min(width_, code_.simd.register_bits / 8 / plan_.word_size);
    llvm::Value* whole = concatenate(builder_, words);
    for (unsigned first = 0; first < width_ * stride; first += chunk) {
      llvm::SmallVector<int> chosen;
      for (unsigned place = first; place < first + chunk; ++place) {
        const unsigned word = place % stride;
        chosen.push_back(word < plan_.words ? static_cast<int>(word * width_ + place / stride) : llvm::PoisonMaskElem);
      }
      builder_.CreateMaskedStore(builder_.CreateShuffleVector(whole, chosen), address(0, first), kAnyAddress,
                                 spread_lanes(first, chunk));
    }
  }

  Leaves load_quads() {
    const Leaves places = starts();
    Leaves words;
    for (unsigned first = 0; first < plan_.words; first += 4) {
      const unsigned count = std::min(4U, plan_.words);
      Leaves vectors;
      for (unsigned turn = 0; turn < 4; ++turn) {
        Leaves quads;
        for (unsigned lane = turn; lane < width_; lane += 4) {
          quads.push_back(builder_.CreateShuffleVector(load_run(advance(places[lane], first * plan_.word_size), count),
                                                       llvm::createSequentialMask(0, count, 4 - count)));
        }
        vectors.push_back(concatenate(builder_, quads));
      }
      words.append(transpose(builder_, vectors, width_));
    }
    words.truncate(plan_.words);
    return words;
  }

  void store_quads(llvm::ArrayRef<llvm::Value*> words) {
    const unsigned count = std::min(4U, plan_.words);
    llvm::SmallVector<Leaves> quads;
    for (unsigned first = 0; first < plan_.words; first += 4) {
      Leaves vectors(words.slice(first, count));
      vectors.resize(4, vectors.back());
      quads.push_back(transpose(builder_, vectors, width_));
    }
    const Leaves places = starts();
    for (unsigned lane = 0; lane < width_; ++lane) {
      for (const auto [index, vectors] : llvm::enumerate(quads)) {
        builder_.CreateAlignedStore(slice(builder_, vectors[lane % 4], lane / 4 * 4, count),
                                    advance(places[lane], static_cast<std::int64_t>(4 * index * plan_.word_size)),
                                    kAnyAddress);
      }
    }
  }

  WideCode& code_;
  Builder& builder_;
  const AccessPlan& plan_;
  llvm::Value* const pointer_;
  const unsigned width_;
  const unsigned row_;
  llvm::Value* const lanes_;
  llvm::Value* const start_;  // of a hidden run
};

// A row with no active lane may have any address, so it gets a harmless one.
void emit_scalar(WideCode& code, llvm::Instruction& access) {
  const Shape shape = code.shape(&access);
  const unsigned place = llvm::isa<llvm::StoreInst>(access) ? 1 : 0;
  for (unsigned row = 0; row < code.rows(shape); ++row) {
    llvm::Instruction* copy = access.clone();
    for (llvm::Use& operand : copy->operands()) operand = code.base(operand, row);
    if (shape.by_row && !code.has_all_lanes()) {
      llvm::Value* pointer = copy->getOperand(place);
      llvm::Value* spare = code.builder.CreateAddrSpaceCast(code.buffer(0), pointer->getType());
      copy->setOperand(place, code.builder.CreateSelect(code.any(code.mask[row]), pointer, spare));
      copy->dropUnknownNonDebugMetadata();
    }
    code.define_base(access, row, code.builder.Insert(copy, access.getName()));
  }
}

// `starts` are those of hidden runs, for each row of the address.
Leaves emit_rows(WideCode& code, llvm::Instruction& access, const AccessPlan& plan, bool is_masked,
                 llvm::ArrayRef<llvm::Value*> starts = {}) {
  if (plan.form == Form::looped) return run_for_each_lane(code, access);
  Builder& builder = code.builder;
  const Shape shape = code.shape(&access);
  llvm::Type* type = llvm::getLoadStoreType(&access);
  Leaves results;
  for (unsigned row = 0; row < code.rows(shape); ++row) {
    RowAccess words(code, plan, row, is_masked && !code.has_all_lanes() ? code.lanes_for(shape, row) : nullptr,
                    starts.empty() ? nullptr : starts[row % starts.size()]);
    if (plan.is_store) {
      words.store(recast(builder, code.leaves(access.getOperand(0), row), plan.word, plan.words));
    } else {
      results.append(recast(builder, words.load(), type->getScalarType(), leaf_count(type)));
    }
  }
  return results;
}

Leaves emit_with_guards(WideCode& code, llvm::Instruction& access, const AccessPlan& plan) {
  llvm::Value* condition = code.builder.getTrue();
  if (plan.form != Form::gathered && plan.form != Form::looped) {
    if (!plan.takes_mask(code.simd)) condition = code.all(code.mask);
    for (unsigned row = 0; row < code.rows(plan.address); ++row) {
      condition = code.both(condition, code.guard(plan.pointer, row));
    }
  }
  const auto usually = [&] { return emit_rows(code, access, plan, plan.takes_mask(code.simd)); };
  const auto in_any_case = [&] { return emit_rows(code, access, plan.fallback(code.simd), true); };
  const auto otherwise = [&] {
    const AccessPlan general = plan.for_any_address(code.simd);
    if (!plan.address.is_risky || general.takes_mask(code.simd) || general.form == Form::quads) return in_any_case();
    return code.choose(code.all(code.mask), [&] { return emit_rows(code, access, general, false); }, in_any_case);
  };
  const auto with_any_lanes = [&] { return code.choose(condition, usually, otherwise); };
  if (!plan.avoids_mask || !plan.takes_mask(code.simd) || code.has_all_lanes()) return with_any_lanes();
  return code.choose(
      code.both(condition, code.all(code.mask)), [&] { return emit_rows(code, access, plan, false); }, with_any_lanes);
}

Leaves emit_planned(WideCode& code, llvm::Instruction& access, const AccessPlan& plan) {
  const auto in_any_case = [&] { return emit_with_guards(code, access, plan); };
  if (!may_hide_run(plan, code.divergence, code.simd)) return in_any_case();
  llvm::Value* holds = code.builder.getTrue();
  Leaves starts;
  for (unsigned row = 0; row < code.rows(plan.address); ++row) {
    const HiddenRun run = find_hidden_run(code, plan, row);
    holds = code.both(holds, run.holds);
    starts.push_back(run.start);
  }
  AccessPlan contiguous = plan;
  contiguous.form = Form::contiguous;
  contiguous.address = {.by_row = plan.address.by_row, .stride = plan.word_size};
  return code.choose(holds, [&] { return emit_rows(code, access, contiguous, true, starts); }, in_any_case, /*odds=*/1);
}

// Whether every active lane has the likely address. The ends of each row often tell.
llvm::Value* is_as_expected(WideCode& code, const llvm::SelectInst& redirection) {
  Builder& builder = code.builder;
  llvm::Value* condition = redirection.getOperand(0);
  const Shape shape = code.shape(condition);
  const bool expected = expected_condition(redirection) == true;
  const auto by_lanes = [&] {
    Mask others;
    for (unsigned row = 0; row < code.rows(shape); ++row) {
      llvm::Value* lanes = code.vector(condition, row);
      others.push_back(code.both(code.lanes_for(shape, row), expected ? builder.CreateNot(lanes) : lanes));
    }
    return Leaves{builder.CreateNot(code.any(others))};
  };
  if (shape.is_varying()) return by_lanes().front();
  llvm::Value* by_ends = builder.getTrue();
  for (unsigned row = 0; row < code.rows(shape); ++row) {
    llvm::Value* first = code.base(condition, row);
    by_ends = code.both(code.both(by_ends, code.guard(condition, row)), expected ? first : builder.CreateNot(first));
  }
  return code.choose(by_ends, [&] { return Leaves{builder.getTrue()}; }, by_lanes).front();
}

// The processor follows only a few streams by itself, and each row of a work-group is one. Gathers from an array of
// structures gain from a prefetch too.
void prefetch(WideCode& code, const AccessPlan& plan) {
  constexpr std::int64_t kLeastDistance = 256;
  constexpr std::int64_t kLine = 64;
  Builder& builder = code.builder;
  const std::int64_t span = plan.address.stride * code.tile.width;
  const std::int64_t distance =
      plan.form == Form::contiguous || plan.form == Form::strided ? kLeastDistance : std::max(kLeastDistance, span);
  std::int64_t member = 0;
  const llvm::Value* array =
      llvm::GetPointerBaseWithConstantOffset(plan.pointer, member, builder.GetInsertBlock()->getDataLayout());
  const auto is_near = [&](const auto& other) {
    return other.first == array && std::abs(other.second - member) < kLeastDistance;
  };
  if (llvm::any_of(code.prefetched, is_near)) return;
  code.prefetched.emplace_back(array, member);
  for (unsigned row = 0; row < code.rows(plan.address); ++row) {
    llvm::Value* first =
        builder.CreateAddrSpaceCast(builder.CreateFreeze(code.base(plan.pointer, row)), builder.getPtrTy());
    for (std::int64_t offset = 0; offset < span; offset += kLine) {
      builder.CreateIntrinsic(
          llvm::Intrinsic::prefetch, {first->getType()},
          {builder.CreatePtrAdd(first, builder.getInt64(distance + offset)),
           /*write=*/builder.getInt32(0), /*locality=*/builder.getInt32(3), /*data=*/builder.getInt32(1)});
    }
  }
}

}  // namespace

void widen_access(WideCode& code, llvm::Instruction& access) {
  if (llvm::isa<llvm::LoadInst>(access) && access.use_empty()) return;
  const AccessPlan plan(access, code.divergence, code.simd);
  if (plan.form == Form::scalar) return emit_scalar(code, access);
  if (plan.is_prefetched) prefetch(code, plan);
  const bool may_be_redirected = plan.redirection != nullptr && plan.form != Form::looped;
  define_rows(code, access,
              code.choose(
                  may_be_redirected ? is_as_expected(code, *plan.redirection) : code.builder.getTrue(),
                  [&] { return emit_planned(code, access, plan); }, [&] { return run_for_each_lane(code, access); }));
}

}  // namespace refcl::compiler::vectorize
