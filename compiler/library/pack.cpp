// The build tool that makes the built-in library's archive.
//   refcl_pack split OUTPUT BITCODE      simplifies one compiled file and cuts it into small modules
//   refcl_pack merge OUTPUT ARCHIVE...   joins archives
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>
#include <span>

#include "compiler/library/archive.hpp"

namespace refcl::compiler {
namespace {

// A module costs about 2 KiB of headers, and linking from it costs time for each of its symbols.
constexpr std::size_t kSymbolsPerModule = 24;

// Only clean-up that suits every target and leaves vectors and control flow as they were written.
constexpr const char* kPipeline =
    "function(lower-expect),"
    "cgscc(inline,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg),function-attrs),"
    "globaldce";

const llvm::ExitOnError check("refcl_pack: ");

std::unique_ptr<llvm::MemoryBuffer> read_file(const char* path) {
  return check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));
}

void write_archive(const char* path, const Archive::Contents& contents) {
  check(llvm::writeToOutput(path, [&](llvm::raw_ostream& stream) {
    stream << Archive::write(contents);
    return llvm::Error::success();
  }));
}

// Calls between built-ins stay calls: the library stays small, and the passes still see which built-in is meant.
void simplify(llvm::Module& module) {
  std::vector<llvm::Function*> held_back;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasLocalLinkage()) continue;
    if (function.hasFnAttribute(llvm::Attribute::NoInline) || function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      continue;
    function.addFnAttr(llvm::Attribute::NoInline);
    held_back.push_back(&function);
  }
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  check(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), kPipeline, nullptr, options.get())));
  for (llvm::Function* function : held_back) function->removeFnAttr(llvm::Attribute::NoInline);
}

// Helpers and tables become symbols like any other, so that each is stored once. No program can spell their names.
void export_local_symbols(llvm::Module& module, llvm::StringRef file) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (!object.hasLocalLinkage()) continue;
    object.setName(file + "." + object.getName().str());
    object.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

// A module with copies of some definitions, and declarations of what they refer to.
class Excerpt final : llvm::ValueMaterializer {
 public:
  explicit Excerpt(const llvm::Module& whole) : module_("builtins", whole.getContext()) {
    module_.setTargetTriple(whole.getTargetTriple());
    module_.setDataLayout(whole.getDataLayout());
  }

  void define(llvm::GlobalObject& object) {
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object)) {
      copy_of(*variable).setInitializer(&copy_of(*variable->getInitializer()));
      return;
    }
    auto& function = llvm::cast<llvm::Function>(object);
    llvm::Function& copy = copy_of(function);
    for (llvm::Argument& argument : function.args()) copies_[&argument] = copy.getArg(argument.getArgNo());
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(&copy, &function, copies_, llvm::CloneFunctionChangeType::ClonedModule, returns, "",
                            nullptr, nullptr, this);
  }

  std::string bitcode() const {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    llvm::WriteBitcodeToFile(module_, stream);
    return bytes;
  }

 private:
  template <class T>
  T& copy_of(T& value) {
    return *llvm::cast<T>(llvm::MapValue(&value, copies_, llvm::RF_None, nullptr, this));
  }

  llvm::Value* materialize(llvm::Value* value) override {
    constexpr auto kLinkage = llvm::GlobalValue::ExternalLinkage;
    if (const auto* function = llvm::dyn_cast<llvm::Function>(value)) {
      auto* copy = llvm::Function::Create(function->getFunctionType(), kLinkage, function->getName(), module_);
      copy->copyAttributesFrom(function);
      return copy;
    }
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) {
      auto* copy = new llvm::GlobalVariable(module_, variable->getValueType(), variable->isConstant(), kLinkage,
                                            nullptr, variable->getName(), nullptr, llvm::GlobalValue::NotThreadLocal,
                                            variable->getAddressSpace());  // owned by the module
      copy->copyAttributesFrom(variable);
      return copy;
    }
    return nullptr;
  }

  llvm::Module module_;
  llvm::ValueToValueMapTy copies_;
};

void split(const char* output, const char* input) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  const std::unique_ptr<llvm::Module> module = check(llvm::parseBitcodeFile(*read_file(input), context));
  simplify(*module);
  export_local_symbols(*module, llvm::sys::path::stem(input));

  std::vector<llvm::GlobalObject*> definitions;
  for (llvm::GlobalObject& object : module->global_objects())
    if (!object.isDeclarationForLinker()) definitions.push_back(&object);

  std::deque<std::string> modules;
  Archive::Contents contents;
  for (llvm::ArrayRef rest = definitions; !rest.empty();) {
    const llvm::ArrayRef group = rest.take_front(kSymbolsPerModule);
    rest = rest.drop_front(group.size());
    Excerpt excerpt(*module);
    for (llvm::GlobalObject* object : group) excerpt.define(*object);
    const std::string& bitcode = modules.emplace_back(excerpt.bitcode());
    for (const llvm::GlobalObject* object : group) contents.emplace(object->getName(), bitcode);
  }
  write_archive(output, contents);
}

void merge(const char* output, std::span<char*> inputs) {
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> files;
  Archive::Contents contents;
  for (const char* input : inputs) {
    Archive::Contents added = Archive(files.emplace_back(read_file(input))->getBuffer()).contents();
    contents.merge(added);
    if (!added.empty()) check(llvm::createStringError(added.begin()->first + " is defined again in " + input));
  }
  write_archive(output, contents);
}

}  // namespace
}  // namespace refcl::compiler

int main(int count, char** values) {
  const std::span arguments(values, static_cast<std::size_t>(count));
  if (count == 4 && std::string_view(arguments[1]) == "split") {
    refcl::compiler::split(arguments[2], arguments[3]);
  } else if (count >= 3 && std::string_view(arguments[1]) == "merge") {
    refcl::compiler::merge(arguments[2], arguments.subspan(3));
  } else {
    llvm::errs() << "usage: refcl_pack split OUTPUT BITCODE | merge OUTPUT ARCHIVE...\n";
    return 2;
  }
}
