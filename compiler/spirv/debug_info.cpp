#include "compiler/spirv/debug_info.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/MD5.h>

#include "compiler/ir/library_headers.hpp"

namespace refcl::compiler::spirv {
namespace {

using Kind = DebugEntry::Kind;

constexpr unsigned kMaxDepth = 500;  // of scopes, and of inlined calls
constexpr std::size_t kMaxSourceFiles = 1000;

// Whether a file belongs to the language's library or to the compiler, and not to the program.
bool is_library_header(llvm::StringRef path) {
  constexpr std::array kFolders = {"/include/sycl/", "/include/CL/",  "/include/c++/", "/usr/include/", "/lib/clang/",
                                   "/libdevice/",    "/include/hip/", "/hipSYCL/",     "/AdaptiveCpp/"};
  return llvm::any_of(kFolders, [&](const char* folder) { return path.contains(folder); });
}

std::string string_of(const Binary& binary, Id id) {
  const Instruction* string = binary.definition(id);
  return string != nullptr && string->op == Op::OpString ? string->text(0) : "";
}

// By path.
std::map<std::string, std::string> embedded_texts(const Reader& reader) {
  constexpr std::uint32_t kSourceContinued = 102;
  std::map<std::string, std::string> texts;
  std::string* last = nullptr;
  for (const Instruction& instruction : reader.binary.instructions()) {
    const DebugEntry entry(reader, &instruction);
    if (instruction.op == Op::OpSource && instruction.size() > 3) {
      last = &(texts[string_of(reader.binary, instruction[2])] = instruction.text(3));
    } else if (entry.kind() == Kind::source) {
      // Some compilers put a checksum where the text belongs, or before it.
      std::string text = entry.text(entry.size() > 3 ? 3 : 1);
      last = text.empty() || text.starts_with("//__CSK_") ? nullptr : &(texts[entry.text(0)] = std::move(text));
    } else if (last != nullptr && instruction.op == Op::OpSourceContinued) {
      *last += instruction.text(0);
    } else if (last != nullptr && static_cast<std::uint32_t>(entry.kind()) == kSourceContinued) {
      *last += entry.text(0);
    }
  }
  return texts;
}

}  // namespace

DebugEntry::DebugEntry(const Reader& reader, const Instruction* instruction)
    : reader_(&reader), instruction_(instruction) {
  if (instruction == nullptr || instruction->op != Op::OpExtInst || instruction->size() < 2) return;
  const auto set = reader.instruction_sets.find((*instruction)[0]);
  if (set == reader.instruction_sets.end()) return;
  set_ = set->second;
  if (set_ != InstructionSet::opencl && set_ != InstructionSet::non_semantic)
    kind_ = static_cast<Kind>((*instruction)[1]);
}

std::uint64_t DebugEntry::constant(unsigned index) const {
  const Instruction* constant = reader_->binary.definition(word(index));
  if (constant == nullptr || constant->op != Op::OpConstant || constant->size() == 0) return 0;
  return (*constant)[0] | (constant->size() > 1 ? std::uint64_t{(*constant)[1]} << 32 : 0);
}

unsigned DebugEntry::number(unsigned index) const {
  return is_of(InstructionSet::debug_literals) ? word(index) : static_cast<unsigned>(constant(index));
}

std::string DebugEntry::text(unsigned index) const { return string_of(reader_->binary, word(index)); }

DebugEntry DebugEntry::entry(unsigned index) const {
  const DebugEntry found(*reader_, reader_->binary.definition(word(index)));
  if (found.kind() != Kind::instance_of_template) return found;
  return {*reader_, reader_->binary.definition(found.word(0))};
}

std::optional<std::string> DebugInfo::text_of(const std::string& path) {
  if (is_library_header(path) || sources_.size() == kMaxSourceFiles) return std::nullopt;
  if (!embedded_texts_) embedded_texts_ = embedded_texts(reader_);
  const auto embedded = embedded_texts_->find(path);
  return embedded != embedded_texts_->end() ? embedded->second : reader_.request.find_source(path);
}

// The id is that of a string or of a DebugSource.
llvm::DIFile* DebugInfo::file(Id id) {
  llvm::DIFile*& known = files_[id];
  if (known != nullptr) return known;
  const DebugEntry source(reader_, reader_.binary.definition(id));
  std::string path = source.kind() == Kind::source ? source.text(0) : string_of(reader_.binary, id);
  if (path.empty()) path = "<unknown>";
  llvm::DIFile*& by_path = files_by_path_[path];
  if (by_path == nullptr) {
    std::optional<std::string> text = text_of(path);
    // Files are told apart by their checksums, so one without a text must match no other.
    const std::string checksum = llvm::toHex(llvm::MD5::hash(llvm::arrayRefFromStringRef(text.value_or(path))), true);
    by_path =
        builder_.createFile(path, "", llvm::DIFile::ChecksumInfo<llvm::StringRef>(llvm::DIFile::CSK_MD5, checksum));
    if (text) sources_.push_back({path, std::move(*text)});
  }
  return known = by_path;
}

// A library's function is marked as artificial, so that findings in it go to the line that called it.
llvm::DISubprogram* DebugInfo::make_function(llvm::StringRef name, llvm::DIFile* file, unsigned line) {
  if (unit_ == nullptr) {
    const bool is_full = reader_.request.describes_variables;
    unit_ = builder_.createCompileUnit(llvm::dwarf::DW_LANG_OpenCL, file, "SPIR-V", false, "", 0, "",
                                       is_full ? llvm::DICompileUnit::FullDebug : llvm::DICompileUnit::LineTablesOnly);
    reader_.module.addModuleFlag(llvm::Module::Max, kLibraryHeadersFlag, 1);
    reader_.module.addModuleFlag(llvm::Module::Max, "Dwarf Version", 5);
    reader_.module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  }
  const auto flags = is_library_header(file->getFilename()) ? llvm::DINode::FlagArtificial : llvm::DINode::FlagZero;
  return builder_.createFunction(file, name, "", file, line,
                                 builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), line, flags,
                                 llvm::DISubprogram::SPFlagDefinition);
}

llvm::DILocalScope* DebugInfo::scope(const DebugEntry& entry, unsigned depth) {
  const auto [known, is_new] = scopes_.try_emplace(entry.id());
  if (!is_new || depth == kMaxDepth) return known->second;
  llvm::DILocalScope* made = nullptr;
  if (entry.kind() == Kind::function) {
    made = make_function(entry.text(0), file(entry.word(2)), entry.number(3));
  } else if (entry.kind() == Kind::block) {
    if (llvm::DILocalScope* parent = scope(entry.entry(3), depth + 1))
      made = builder_.createLexicalBlock(parent, file(entry.word(0)), entry.number(1), entry.number(2) & 0xffff);
  } else if (entry.kind() == Kind::discriminator) {
    if (llvm::DILocalScope* parent = scope(entry.entry(2), depth + 1))
      made = builder_.createLexicalBlockFile(parent, file(entry.word(0)));
  }
  return scopes_[entry.id()] = made;
}

llvm::DILocation* DebugInfo::call_site(const DebugEntry& entry, unsigned depth) {
  const auto [known, is_new] = call_sites_.try_emplace(entry.id());
  if (!is_new || depth == kMaxDepth || entry.kind() != Kind::inlined_at) return known->second;
  const unsigned has_column = entry.is_of(InstructionSet::debug_200) ? 1 : 0;
  llvm::DILocalScope* caller = scope(entry.entry(1 + has_column));
  if (caller == nullptr) return nullptr;
  llvm::DILocation* outer = call_site(entry.entry(2 + has_column), depth + 1);
  return call_sites_[entry.id()] = llvm::DILocation::getDistinct(caller->getContext(), entry.number(0),
                                                                 has_column != 0 ? entry.number(1) : 0, caller, outer);
}

// For a DebugScope.
llvm::DILocation* DebugInfo::scope_location(const DebugEntry& entry) {
  llvm::DILocalScope* inner = scope(entry.entry(0));
  return inner != nullptr ? llvm::DILocation::get(inner->getContext(), 0, 0, inner, call_site(entry.entry(1)))
                          : nullptr;
}

std::optional<DebugInfo::Line> DebugInfo::line_of(const Instruction& instruction) const {
  if (instruction.op == Op::OpLine && instruction.size() == 3)
    return Line{instruction[0], instruction[1], instruction[2]};
  const DebugEntry entry(reader_, &instruction);
  if (entry.kind() == Kind::line) return Line{entry.word(0), entry.number(1), entry.number(3)};
  return instruction.op == Op::OpNoLine || entry.kind() == Kind::no_line ? std::optional(Line()) : std::nullopt;
}

// The function's scope is the outermost of its first DebugScope. With lines alone, it starts at the first of them.
void DebugInfo::begin_function(llvm::Function& function, std::span<const Instruction> instructions) {
  function_ = nullptr;
  end_block();
  Line first;
  for (const Instruction& instruction : instructions) {
    if (first.number == 0) first = line_of(instruction).value_or(Line());
    const DebugEntry entry(reader_, &instruction);
    const llvm::DILocation* place = entry.kind() == Kind::scope ? scope_location(entry) : nullptr;
    if (place == nullptr) continue;
    llvm::DISubprogram* outermost = place->getInlinedAtScope()->getSubprogram();
    if (attached_.insert(outermost).second) function_ = outermost;
    if (function_ != nullptr) break;
  }
  has_scopes_ = function_ != nullptr;
  if (function_ == nullptr && first.number != 0)
    function_ =
        make_function(llvm::demangle(reader_.binary.name(instructions.front().result)), file(first.file), first.number);
  function.setSubprogram(function_);
}

bool DebugInfo::read() {
  const DebugEntry entry(reader_, reader_.current);
  if (const std::optional<Line> line = line_of(*reader_.current)) {
    line_ = *line;
    return true;
  }
  if (entry.kind() == Kind::no_scope) scope_ = nullptr;
  if (entry.kind() == Kind::scope) {
    scope_ = scope_location(entry);
    if (scope_ != nullptr && scope_->getInlinedAtScope()->getSubprogram() != function_) scope_ = nullptr;
  }
  if (entry.kind() == Kind::declare && reader_.request.describes_variables) declare(entry);
  return entry.kind() != Kind::none;
}

void DebugInfo::end_block() {
  scope_ = nullptr;
  line_ = {};
}

llvm::DILocation* DebugInfo::location() {
  if (function_ == nullptr) return nullptr;
  llvm::LLVMContext& context = function_->getContext();
  if (scope_ == nullptr && (has_scopes_ || line_.number == 0)) return llvm::DILocation::get(context, 0, 0, function_);
  if (line_.number == 0) return scope_;
  llvm::DILocalScope* inner = scope_ != nullptr ? scope_->getScope() : function_;
  if (inner->getFile() != file(line_.file)) inner = builder_.createLexicalBlockFile(inner, file(line_.file));
  return llvm::DILocation::get(context, line_.number, line_.column, inner,
                               scope_ != nullptr ? scope_->getInlinedAt() : nullptr);
}

std::vector<SourceFile> DebugInfo::finish() {
  if (unit_ != nullptr) builder_.finalize();
  return std::move(sources_);
}

}  // namespace refcl::compiler::spirv
