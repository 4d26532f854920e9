#include "compiler/spirv/functions.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <unordered_set>

namespace refcl::compiler::spirv {
namespace {

using Instructions = std::span<const Instruction>;

// The parameter that stands for the first of SPIR-V's.
unsigned first_parameter(const Type& result) { return result.is_aggregate() ? 1 : 0; }

void add_attributes(Reader& reader, llvm::Argument& parameter) {
  using Attribute = spv::FunctionParameterAttribute;
  const Id id = reader.current->result;
  const Type& type = reader.result_type();
  const auto has = [&](Attribute attribute) { return reader.binary.has_attribute(id, attribute); };
  const auto pass_by_value = [&](const Type& copied) {
    require(copied.memory->isSized() && parameter.getType() == reader.builder.getPtrTy(),
            "what is passed by value must have a size, and be in Function storage");
    llvm::LLVMContext& context = parameter.getContext();
    parameter.addAttr(llvm::Attribute::getWithByValType(context, copied.memory));
    parameter.addAttr(llvm::Attribute::getWithAlignment(context, declared_alignment(reader, id, copied)));
  };
  if (type.is_aggregate()) return pass_by_value(type);
  if (type.value->isPointerTy()) {
    if (has(Attribute::ByVal)) return pass_by_value(reader.pointee(type));
    if (has(Attribute::NoAlias) || reader.is_decorated(spv::Decoration::Restrict))
      parameter.addAttr(llvm::Attribute::NoAlias);
  } else if (type.value->isIntegerTy() && (has(Attribute::Zext) || has(Attribute::Sext))) {
    parameter.addAttr(has(Attribute::Zext) ? llvm::Attribute::ZExt : llvm::Attribute::SExt);
  }
}

bool has_body(Instructions function) { return std::ranges::count(function, Op::OpLabel, &Instruction::op) != 0; }

bool is_mere_import(const Reader& reader, Instructions function) {
  return !has_body(function) && is_imported(reader, function.front().result);
}

void declare(Reader& reader, Instructions instructions) {
  const Instruction& head = instructions.front();
  reader.current = &head;
  const Type& type = reader.type(head[1]);
  require(type.definition->op == Op::OpTypeFunction && reader.type((*type.definition)[0]).value == reader.result(),
          "%{} is not the type of a function with its result type", head[1]);
  auto* function = llvm::Function::Create(llvm::cast<llvm::FunctionType>(type.value),
                                          llvm::GlobalValue::ExternalLinkage, "", reader.module);
  function->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function->setConvergent();
  function->setDoesNotThrow();
  reader.functions[head.result] = function;
  const unsigned first = first_parameter(reader.result_type());
  unsigned count = 0;
  for (const Instruction& instruction : instructions) {
    if (instruction.op != Op::OpFunctionParameter) continue;
    reader.current = &instruction;
    ++count;
    require(count < type.definition->size() && reader.type((*type.definition)[count]).value == reader.result(),
            "the function's type has no such parameter");
    add_attributes(reader, *function->getArg(first + count - 1));
  }
  reader.current = &head;
  require(first + count == function->arg_size(), "its type has more parameters");
  name_symbol(reader, *function, head.result, has_body(instructions));
}

// Passes that order the waits of sub-groups take a loop to be a run of blocks, as it is in Clang's code.
void order_blocks(llvm::Function& function, const llvm::DominatorTree& dominators) {
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const llvm::Loop*, llvm::SmallVector<llvm::BasicBlock*>> members;  // an inner loop by its header
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    const llvm::Loop* loop = loops.getLoopFor(block);
    members[loop].push_back(block);
    if (loops.isLoopHeader(block)) members[loop->getParentLoop()].push_back(block);
  }
  llvm::BasicBlock* last = nullptr;
  const auto place = [&](const auto& self, const llvm::Loop* loop) -> void {
    for (llvm::BasicBlock* block : members.find(loop)->second) {
      if (loops.getLoopFor(block) != loop) {
        self(self, loops.getLoopFor(block));
        continue;
      }
      if (last != nullptr) block->moveAfter(last);
      last = block;
    }
  };
  place(place, nullptr);
}

class Body {
 public:
  Body(Reader& reader, DebugInfo& debug, Instructions instructions)
      : reader_(reader),
        builder_(reader.builder),
        debug_(debug),
        instructions_(instructions),
        function_(*reader.functions.at(instructions.front().result)),
        result_(reader.type(instructions.front().type)),
        next_parameter_(first_parameter(result_)) {}

  void read() {
    for (const Instruction& label : instructions_) {
      if (label.op == Op::OpLabel)
        blocks_[label.result] = llvm::BasicBlock::Create(builder_.getContext(), "", &function_);
    }
    if (blocks_.empty()) return;
    debug_.begin_function(function_, instructions_);
    for (const Instruction& instruction : instructions_.subspan(1)) {
      reader_.current = &instruction;
      read_instruction();
    }
    for (const Phi& phi : phis_) complete(phi);
    finish();
  }

 private:
  struct Phi {
    const Instruction* instruction;
    llvm::BasicBlock* block;
    llvm::Value* target;  // the node, or for an aggregate the variable that each predecessor writes
  };

  bool is_in_block() const { return builder_.GetInsertBlock() != nullptr; }

  void read_instruction() {
    const Instruction& instruction = *reader_.current;
    if (debug_.read() || is_annotation(reader_)) return;
    if (instruction.op == Op::OpFunctionParameter) {
      require(!has_begun_, "it comes after the function's first block");
      return reader_.define(function_.getArg(next_parameter_++));
    }
    if (instruction.op == Op::OpLabel || instruction.op == Op::OpFunctionEnd) {
      require(!is_in_block(), "the block before it has no end");
      has_begun_ = true;
      if (instruction.op == Op::OpLabel) builder_.SetInsertPoint(blocks_.at(instruction.result));
      return;
    }
    require(is_in_block(), "it is not in a block");
    builder_.SetCurrentDebugLocation(debug_.location());
    if (read_terminator()) {
      builder_.ClearInsertionPoint();
      return debug_.end_block();
    }
    llvm::Value* result = read_operation();
    require(result != nullptr, "refcl does not support this instruction in a function");
    if (instruction.type != 0 && !(instruction.op == Op::OpExtInst && reader_.result()->isVoidTy()))
      reader_.define(result);
  }

  llvm::Value* read_operation() {
    switch (reader_.current->op) {
      case Op::OpPhi: return begin_phi();
      case Op::OpFunctionCall: return call();
      case Op::OpExtInst: return read_opencl_std(reader_);
      default: break;
    }
    for (const auto read : {read_memory, read_conversion, read_composite, read_arithmetic, read_synchronization,
                            read_group, read_image}) {
      if (llvm::Value* result = read(reader_)) return result;
    }
    return nullptr;
  }

  llvm::BasicBlock* block(unsigned index) const {
    const auto found = blocks_.find(reader_.word(index));
    require(found != blocks_.end(), "%{} is not a block of this function", reader_.word(index));
    return found->second;
  }

  llvm::BasicBlock* target(unsigned index) const {
    require(!block(index)->isEntryBlock(), "it branches to the function's first block");
    return block(index);
  }

  bool read_terminator() {
    switch (reader_.current->op) {
      case Op::OpBranch: builder_.CreateBr(target(0)); return true;
      case Op::OpBranchConditional:
        require(reader_.boolean(0)->getType()->isIntegerTy(), "its condition is not a scalar");
        builder_.CreateCondBr(reader_.boolean(0), target(1), target(2));
        return true;
      case Op::OpSwitch: read_switch(); return true;
      case Op::OpReturn:
        require(result_.value->isVoidTy(), "the function must return a value");
        builder_.CreateRetVoid();
        return true;
      case Op::OpReturnValue: return_value(reader_.operand(0, result_)); return true;
      case Op::OpUnreachable: builder_.CreateUnreachable(); return true;
      default: return false;
    }
  }

  void read_switch() {
    llvm::Value* selector = reader_.plain(0);
    const unsigned width = selector->getType()->getScalarSizeInBits();
    require(selector->getType()->isIntegerTy() && width <= 64, "its selector is not a scalar integer");
    llvm::SwitchInst* choice = builder_.CreateSwitch(selector, target(1));
    llvm::SmallPtrSet<llvm::ConstantInt*, 16> cases;
    for (unsigned index = 2; index < reader_.current->size();) {
      std::uint64_t literal = reader_.word(index++);
      if (width > 32) literal |= std::uint64_t{reader_.word(index++)} << 32;
      llvm::ConstantInt* value = builder_.getInt(llvm::APInt(64, literal).trunc(width));
      require(cases.insert(value).second, "it has case {} twice", literal);
      choice->addCase(value, target(index++));
    }
  }

  void return_value(const Value& value) {
    if (result_.is_aggregate()) reader_.store(value, function_.getArg(0));
    result_.is_aggregate() ? builder_.CreateRetVoid() : builder_.CreateRet(value.ir);
  }

  llvm::Value* call() {
    const auto found = reader_.functions.find(reader_.word(0));
    require(found != reader_.functions.end(), "%{} is not a function", reader_.word(0));
    llvm::Function& callee = *found->second;
    const Instruction& type = *reader_.type((*reader_.binary.definition(reader_.word(0)))[1]).definition;
    require(reader_.current->size() == type.size(), "the function takes {} arguments", type.size() - 1);
    const Type& result = reader_.type(type[0]);
    require(result.value == reader_.result(), "the function has another result type");
    llvm::SmallVector<llvm::Value*> arguments;
    if (result.is_aggregate()) arguments.push_back(reader_.add_variable(result.memory));
    for (unsigned index = 1; index < type.size(); ++index) {
      const Value argument = reader_.operand(index, reader_.type(type[index]));
      arguments.push_back(argument.type->is_aggregate() ? reader_.address_of(argument) : argument.ir);
    }
    llvm::CallInst* call = builder_.CreateCall(&callee, arguments);
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    call->setAttributes(callee.getAttributes().removeFnAttributes(callee.getContext()));
    return result.is_aggregate() ? arguments.front() : call;
  }

  llvm::Value* begin_phi() {
    const Type& type = reader_.sized_type(reader_.current->type);
    llvm::BasicBlock* here = builder_.GetInsertBlock();
    require(!here->isEntryBlock(), "it is in the function's first block");
    if (type.is_aggregate()) {
      phis_.push_back({reader_.current, here, reader_.add_variable(type.memory)});
      return reader_.load(type, phis_.back().target);
    }
    const llvm::IRBuilderBase::InsertPointGuard guard(builder_);
    const llvm::DebugLoc location = builder_.getCurrentDebugLocation();
    if (!here->empty() && !llvm::isa<llvm::PHINode>(here->back())) builder_.SetInsertPoint(here, here->begin());
    builder_.SetCurrentDebugLocation(location);
    return phis_.emplace_back(Phi{reader_.current, here, builder_.CreatePHI(type.value, 0)}).target;
  }

  void complete(const Phi& phi) {
    reader_.current = phi.instruction;
    llvm::DenseMap<llvm::BasicBlock*, llvm::Value*> incoming;
    auto* node = llvm::dyn_cast<llvm::PHINode>(phi.target);
    for (unsigned index = 0; index < phi.instruction->size(); index += 2) {
      llvm::BasicBlock* from = block(index + 1);
      builder_.SetInsertPoint(from->getTerminator());
      const Value value = reader_.operand(index, reader_.result_type());
      if (incoming.try_emplace(from, value.ir).second && node == nullptr) reader_.store(value, phi.target);
    }
    for (llvm::BasicBlock* from : llvm::predecessors(phi.block)) {
      require(incoming.contains(from), "it has no value for one of the blocks that lead to it");
      if (node != nullptr) node->addIncoming(incoming[from], from);
    }
  }

  void finish() {
    llvm::DominatorTree dominators(function_);
    for (const DistantUse& use : std::exchange(reader_.distant_uses, {})) {
      reader_.current = use.user;
      require(dominators.dominates(use.from, use.in), "%{} is not defined on every path to it", use.id);
    }
    for (const Instruction& instruction : instructions_) reader_.values.erase(instruction.result);
    builder_.ClearInsertionPoint();
    builder_.SetCurrentDebugLocation({});
    reader_.current = &instructions_.front();
    branch_on_image_choices(reader_);
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    if (llvm::verifyFunction(function_, &stream))
      refuse("the function is not valid: {}", faults.substr(0, faults.find('\n')));
    llvm::EliminateUnreachableBlocks(function_);
    dominators.recalculate(function_);
    order_blocks(function_, dominators);
  }

  Reader& reader_;
  llvm::IRBuilder<>& builder_;
  DebugInfo& debug_;
  const Instructions instructions_;
  llvm::Function& function_;
  const Type& result_;
  unsigned next_parameter_;
  bool has_begun_ = false;
  std::unordered_map<Id, llvm::BasicBlock*> blocks_;
  std::vector<Phi> phis_;
};

}  // namespace

bool is_annotation(const Reader& reader) {
  switch (reader.current->op) {
    case Op::OpExtInst: {
      const auto set = reader.instruction_sets.find(reader.word(0));
      require(set != reader.instruction_sets.end(), "%{} is not an instruction set", reader.word(0));
      return set->second != InstructionSet::opencl;
    }
    case Op::OpNop:
    case Op::OpLine:
    case Op::OpNoLine:
    case Op::OpLoopMerge:
    case Op::OpSelectionMerge:
    case Op::OpLoopControlINTEL:
    case Op::OpAliasDomainDeclINTEL:
    case Op::OpAliasScopeDeclINTEL:
    case Op::OpAliasScopeListDeclINTEL: return true;
    default: return false;
  }
}

void read_functions(Reader& reader, DebugInfo& debug, Instructions instructions) {
  std::unordered_set<Id> called;
  for (const Instruction& instruction : instructions) {
    if (instruction.op == Op::OpFunctionCall && instruction.size() != 0) called.insert(instruction[0]);
  }
  std::vector<Instructions> functions;
  while (!instructions.empty()) {
    reader.current = &instructions.front();
    std::size_t count = 1;
    if (reader.current->op == Op::OpFunction) {
      count += std::ranges::find(instructions, Op::OpFunctionEnd, &Instruction::op) - instructions.begin();
      require(count <= instructions.size(), "the function has no end");
      // A translator that replaces the calls of one of LLVM's intrinsics leaves its import behind.
      if (called.contains(reader.current->result) || !is_mere_import(reader, instructions.first(count)))
        declare(reader, functions.emplace_back(instructions.first(count)));
    } else {
      require(is_annotation(reader), "it must come before the first function");
    }
    instructions = instructions.subspan(count);
  }
  for (const Instructions function : functions) Body(reader, debug, function).read();
}

}  // namespace refcl::compiler::spirv
