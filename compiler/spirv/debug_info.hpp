// Lines, scopes and variables, from OpLine and from the instruction sets for debug information.
//
// None of it changes what a program does, and compilers disagree on its details. So what makes no sense is left out,
// and is never a fault.
#pragma once

#include <llvm/IR/DIBuilder.h>

#include "compiler/spirv/reader.hpp"

namespace refcl::compiler::spirv {

// An instruction of OpenCL.DebugInfo.100 or of NonSemantic.Shader.DebugInfo. Its operands count from after its number.
class DebugEntry {
 public:
  // The numbers that the sets share, and from 101 those that only the non-semantic ones have.
  enum class Kind : std::uint32_t {
    none = 0,
    basic_type = 2,
    pointer = 3,
    qualifier = 4,
    array = 5,
    vector = 6,
    type_alias = 7,
    enumeration = 9,
    composite = 10,
    member = 11,
    inheritance = 12,
    instance_of_template = 14,
    function = 20,
    block = 21,
    discriminator = 22,
    scope = 23,
    no_scope = 24,
    inlined_at = 25,
    local_variable = 26,
    declare = 28,
    value = 29,
    source = 35,
    line = 103,
    no_line = 104,
    subrange = 201,
  };

  // Of Kind::none unless the instruction is one of debug information.
  DebugEntry(const Reader& reader, const Instruction* instruction);

  Kind kind() const { return kind_; }
  Id id() const { return kind_ != Kind::none ? instruction_->result : 0; }
  bool is_of(InstructionSet set) const { return set_ == set; }
  std::size_t size() const { return kind_ != Kind::none ? instruction_->size() - 2 : 0; }

  // Each gives zero or nothing for an operand that is missing or of another kind.
  Id word(unsigned index) const { return index < size() ? (*instruction_)[index + 2] : 0; }
  std::uint64_t constant(unsigned index) const;
  unsigned number(unsigned index) const;  // a literal in OpenCL's set, and a constant in the others
  std::string text(unsigned index) const;
  DebugEntry entry(unsigned index) const;  // for an instance of a template, what it describes

 private:
  const Reader* reader_;
  const Instruction* instruction_;
  InstructionSet set_ = InstructionSet::non_semantic;
  Kind kind_ = Kind::none;
};

class DebugInfo {
 public:
  explicit DebugInfo(Reader& reader) : reader_(reader), builder_(reader.module) {}

  void begin_function(llvm::Function& function, std::span<const Instruction> instructions);
  // Returns whether the reader's current instruction is debug information.
  bool read();
  void end_block();
  // Of the instruction that comes next. Null only in a function without lines.
  llvm::DILocation* location();

  // Returns the texts of the program's own files.
  std::vector<SourceFile> finish();

 private:
  struct Line {
    Id file = 0;
    unsigned number = 0;
    unsigned column = 0;
  };

  std::optional<Line> line_of(const Instruction& instruction) const;
  llvm::DIFile* file(Id id);
  std::optional<std::string> text_of(const std::string& path);
  llvm::DISubprogram* make_function(llvm::StringRef name, llvm::DIFile* file, unsigned line);
  llvm::DILocalScope* scope(const DebugEntry& entry, unsigned depth = 0);
  llvm::DILocation* call_site(const DebugEntry& entry, unsigned depth = 0);
  llvm::DILocation* scope_location(const DebugEntry& entry);

  // In debug_variables.cpp.
  void declare(const DebugEntry& entry);
  llvm::DIType* type(const DebugEntry& entry, unsigned depth = 0);
  llvm::DIType* make_type(const DebugEntry& entry, unsigned depth);
  llvm::DIType* make_array(const DebugEntry& entry, unsigned depth);
  llvm::DIType* make_composite(const DebugEntry& entry, unsigned depth);

  Reader& reader_;
  llvm::DIBuilder builder_;
  llvm::DICompileUnit* unit_ = nullptr;
  std::optional<std::map<std::string, std::string>> embedded_texts_;
  std::map<std::string, llvm::DIFile*> files_by_path_;
  std::vector<SourceFile> sources_;
  std::unordered_map<Id, llvm::DIFile*> files_;
  std::unordered_map<Id, llvm::DILocalScope*> scopes_;
  std::unordered_map<Id, llvm::DILocation*> call_sites_;
  std::unordered_map<Id, llvm::DIType*> types_;
  std::unordered_map<Id, llvm::DILocalVariable*> variables_;
  llvm::SmallPtrSet<llvm::DISubprogram*, 32> attached_;

  llvm::DISubprogram* function_ = nullptr;
  bool has_scopes_ = false;
  llvm::DILocation* scope_ = nullptr;  // the scope and where it is inlined, without a line
  Line line_;
};

}  // namespace refcl::compiler::spirv
