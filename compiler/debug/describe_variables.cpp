// Rewrites Clang's description of variables for spir64 into one that gdb can follow on the host.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/abi/work_item.hpp"
#include "compiler/debug/current_work_item.hpp"
#include "compiler/debug/passes.hpp"
#include "compiler/ir/spir.hpp"

namespace refcl::compiler::debug {
namespace {

using Records = llvm::SmallVector<llvm::DbgVariableRecord*>;

Records records_in(llvm::Function& function) {
  Records records;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
      records.push_back(&record);
  }
  return records;
}

// Null for a string literal.
llvm::DIGlobalVariable* description_of(const llvm::GlobalVariable& variable) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> descriptions;
  variable.getDebugInfo(descriptions);
  if (descriptions.empty() || descriptions.front()->getVariable()->getName().empty()) return nullptr;
  return descriptions.front()->getVariable();
}

// Null for a variable at program scope, or of a function that this kernel does not reach.
llvm::Function* declaring_function(llvm::Module& module, const llvm::DIGlobalVariable& variable) {
  const auto* scope = llvm::dyn_cast_or_null<llvm::DILocalScope>(variable.getScope());
  for (llvm::Function& function : module) {
    if (scope != nullptr && function.getSubprogram() == scope->getSubprogram()) return &function;
  }
  return nullptr;
}

llvm::DIExpression* at_address(llvm::LLVMContext& context) { return llvm::DIExpression::get(context, {}); }

llvm::DIExpression* through_pointer(llvm::LLVMContext& context) {
  return llvm::DIExpression::get(context, {llvm::dwarf::DW_OP_deref});
}

void declare(llvm::Function& function, llvm::Value* address, llvm::DILocalVariable* variable,
             llvm::DIExpression* expression) {
  const auto* location = llvm::DILocation::get(function.getContext(), variable->getLine(), 0, variable->getScope());
  llvm::BasicBlock& entry = function.getEntryBlock();
  entry.insertDbgRecordBefore(llvm::DbgVariableRecord::createDVRDeclare(address, variable, expression, location),
                              entry.getFirstNonPHIOrDbgOrAlloca());
}

// Code without a line. At a function's start, a breakpoint on the function comes after it.
class UnseenCode : public llvm::IRBuilder<> {
 public:
  explicit UnseenCode(llvm::BasicBlock::iterator before) : IRBuilder(before->getParent(), before) {
    SetCurrentDebugLocation({});
  }
};

llvm::AllocaInst* add_slot(llvm::Function& function, llvm::Type* type) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  // Its block owns it.
  return new llvm::AllocaInst(type, 0, "", entry.begin());
}

// Passes that change a signature move the body to a new function, which has no description.
void restore_subprogram(llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (function.getSubprogram() != nullptr) return;
    if (const llvm::DILocation* location = instruction.getDebugLoc())
      function.setSubprogram(location->getInlinedAtScope()->getSubprogram());
  }
}

// The code generator is sure to keep track only of a variable on the stack. So a value that the checks have moved to a
// register is copied there, and so is the address of a variable that lies elsewhere.
void pin_to_stack(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  llvm::LLVMContext& context = function.getContext();
  llvm::DenseMap<std::pair<const llvm::DILocalVariable*, llvm::Type*>, llvm::AllocaInst*> slots;
  for (llvm::DbgVariableRecord* record : records_in(function)) {
    const bool is_plain = !record->isKillLocation() && !record->hasArgList() && !record->getExpression()->isComplex();
    llvm::Value* value = is_plain ? record->getVariableLocationOp(0) : nullptr;
    if (record->isDbgDeclare() && llvm::isa_and_present<llvm::AllocaInst>(value)) continue;
    llvm::BasicBlock::iterator place = record->getMarker()->MarkedInstr->getIterator();
    llvm::DILocalVariable* variable = record->getVariable();
    llvm::DIExpression* expression = record->isDbgDeclare() ? through_pointer(context) : at_address(context);
    record->eraseFromParent();
    if (value == nullptr) continue;

    llvm::AllocaInst*& slot = slots[{variable, value->getType()}];
    if (slot == nullptr) declare(function, slot = add_slot(function, value->getType()), variable, expression);
    if (auto* definition = llvm::dyn_cast<llvm::Instruction>(value);
        definition && !dominators.dominates(value, &*place))
      place = definition->getInsertionPointAfterDef().value_or(place);
    if (llvm::isa<llvm::PHINode>(*place)) place = place->getParent()->getFirstInsertionPt();
    UnseenCode(place).CreateStore(value, slot);
  }
}

llvm::DIType* describe_work_item(llvm::Module& module) {
  llvm::DIBuilder types(module);
  constexpr std::uint64_t kBits = 8 * sizeof(abi::WorkItem::global_id);
  llvm::DIType* ids = types.createArrayType(kBits, 0, types.createBasicType("size_t", 64, llvm::dwarf::DW_ATE_unsigned),
                                            types.getOrCreateArray({types.getOrCreateSubrange(0, 3)}));
  const auto member = [&](const char* name, std::size_t offset) {
    return types.createMemberType(nullptr, name, nullptr, 0, kBits, 0, 8 * offset, llvm::DINode::FlagZero, ids);
  };
  return types.createStructType(nullptr, "__work_item_ids", nullptr, 0, 3 * kBits, 0, llvm::DINode::FlagZero, nullptr,
                                types.getOrCreateArray({member("global_id", offsetof(abi::WorkItem, global_id)),
                                                        member("local_id", offsetof(abi::WorkItem, local_id)),
                                                        member("group_id", offsetof(abi::WorkItem, group_id))}));
}

void declare_work_item(llvm::Function& function, llvm::DIType* type) {
  llvm::AllocaInst* slot = add_slot(function, llvm::PointerType::get(function.getContext(), 0));
  UnseenCode builder(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(current_work_item(builder), slot);
  llvm::DISubprogram* scope = function.getSubprogram();
  declare(function, slot,
          llvm::DILocalVariable::get(function.getContext(), scope, "__work_item", scope->getFile(), scope->getLine(),
                                     type, 0, llvm::DINode::FlagArtificial, 0, nullptr),
          through_pointer(function.getContext()));
}

// Program-scope variables are in another object. This one describes each through a pointer to it.
void describe_program_variables(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  llvm::DenseMap<const llvm::DIScope*, llvm::SmallVector<llvm::Metadata*>> by_unit;
  for (llvm::GlobalVariable* variable : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    llvm::DIGlobalVariable* description = description_of(*variable);
    variable->eraseMetadata(llvm::LLVMContext::MD_dbg);
    if (description == nullptr || variable->getAddressSpace() == spir::kLocal) continue;
    const llvm::Function* function = declaring_function(module, *description);
    const llvm::DIScope* unit = function != nullptr ? function->getSubprogram()->getUnit() : description->getScope();
    if (!llvm::isa_and_present<llvm::DICompileUnit>(unit)) continue;
    // The module owns it.
    auto* pointer = new llvm::GlobalVariable(module, variable->getType(), /*isConstant=*/true,
                                             llvm::GlobalValue::PrivateLinkage, variable, "address");
    auto* expression = llvm::DIGlobalVariableExpression::get(context, description, through_pointer(context));
    pointer->addDebugInfo(expression);
    by_unit[unit].push_back(expression);
  }
  for (llvm::DICompileUnit* unit : module.debug_compile_units())
    unit->replaceGlobalVariables(llvm::MDTuple::get(context, by_unit.lookup(unit)));
}

// A unit with only line tables would describe neither its functions nor `__work_item`. The new one has no index
// of names, since gdb 13 finds nothing in LLVM's.
void move_to_full_unit(llvm::Function& function) {
  llvm::DISubprogram* subprogram = function.getSubprogram();
  const llvm::DICompileUnit* old = subprogram->getUnit();
  if (old->getEmissionKind() == llvm::DICompileUnit::FullDebug) return;
  llvm::DIBuilder builder(*function.getParent());
  subprogram->replaceUnit(builder.createCompileUnit(old->getSourceLanguage(), subprogram->getFile(), old->getProducer(),
                                                    /*isOptimized=*/false, "", 0, "", llvm::DICompileUnit::FullDebug, 0,
                                                    false, false, llvm::DICompileUnit::DebugNameTableKind::None));
  builder.finalize();
}

}  // namespace

void declare_local_variables(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  // The expressions only name address spaces, in a way that gdb cannot read.
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) function.setSubprogram(nullptr);
    for (llvm::DbgVariableRecord* record : records_in(function)) {
      unsigned space = 0;
      const llvm::DIExpression* rest = llvm::DIExpression::extractAddressClass(record->getExpression(), space);
      record->setExpression(rest != nullptr ? const_cast<llvm::DIExpression*>(rest) : at_address(context));
    }
  }
  for (llvm::GlobalVariable& variable : module.globals()) {
    const llvm::DIGlobalVariable* old = variable.getAddressSpace() == spir::kLocal ? description_of(variable) : nullptr;
    llvm::Function* function = old != nullptr ? declaring_function(module, *old) : nullptr;
    if (function == nullptr) continue;
    declare(*function, &variable,
            llvm::DILocalVariable::get(context, function->getSubprogram(), old->getName(), old->getFile(),
                                       old->getLine(), old->getType(), 0, llvm::DINode::FlagZero, 0, nullptr),
            at_address(context));
  }
}

void describe_variables(llvm::Module& module) {
  llvm::DIType* work_item = describe_work_item(module);
  for (llvm::Function& function : module) {
    restore_subprogram(function);
    if (function.getSubprogram() == nullptr) continue;
    function.getSubprogram()->replaceLinkageName(nullptr);  // or gdb would call the function by that
    move_to_full_unit(function);
    pin_to_stack(function);
    declare_work_item(function, work_item);
  }
  describe_program_variables(module);
}

}  // namespace refcl::compiler::debug
