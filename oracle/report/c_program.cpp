#include "oracle/report/c_program.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <filesystem>

#include "compiler/support/embedded.hpp"
#include "oracle/replay/command_replay.hpp"
#include "support/exit_status.hpp"

#include "oracle/trace/geometry.hpp"
#include "oracle/trace/validate.hpp"

REFCL_DEFINE_EMBEDDED(refcl_c_prologue, PROLOGUE_FILE);
REFCL_DECLARE_EMBEDDED(refcl_c_prologue)

namespace refcl::oracle {
namespace {

using trace::Block;
using trace::Operand;

// Larger data goes into files beside the source.
constexpr std::size_t kMostInSource = std::size_t{256} << 10;

std::string literal(std::string_view text) {
  std::string result = "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = static_cast<unsigned char>(text[at]);
    if (letter == '\n') {
      result += at + 1 < text.size() ? "\\n\"\n    \"" : "\\n";
    } else if (letter == '"' || letter == '\\' || (letter == '?' && at != 0 && text[at - 1] == '?')) {
      result += {'\\', text[at]};
    } else {
      result += letter < 0x20 || letter >= 0x7f ? fmt::format("\\{:03o}", letter) : std::string(1, text[at]);
    }
  }
  return result + '"';
}

// No text of a trace's may end a comment.
std::string for_comment(std::string_view text) {
  std::string result = printable(text);
  std::ranges::replace_if(result, [](char letter) { return letter == '*' || letter == '?' || letter == '\\'; }, '_');
  return result;
}

std::string sizes(const trace::Sizes& values) {
  return fmt::format("(size_t[]){{{}u, {}u, {}u}}", values[0], values[1], values[2]);
}

std::string_view access(cl_mem_flags flags) {
  return (flags & CL_MEM_READ_ONLY) != 0    ? "CL_MEM_READ_ONLY"
         : (flags & CL_MEM_WRITE_ONLY) != 0 ? "CL_MEM_WRITE_ONLY"
                                            : "CL_MEM_READ_WRITE";
}

class Writer {
 public:
  Writer(const trace::Command& command, const Reproducer& reproducer, std::filesystem::path folder)
      : command_(command), reproducer_(reproducer), folder_(std::move(folder)) {}

  void write() {
    line("start(argc, argv);");
    for (std::size_t index = 0; index < command_.blocks.size(); ++index) make_block(index);
    for (std::size_t index = 0; index < command_.blocks.size(); ++index) fill_svm(index);
    for (std::size_t index = 0; index < command_.operands.size(); ++index) make_view(index);
    body_ += '\n';
    command_.is_launch() ? launch() : command_.is_map() || command_.is_unmap() ? map() : transfer();
    line("CHECK(clFinish(queue));\n");
    for (std::size_t index = 0; index < command_.blocks.size(); ++index) read_block(index);
    for (std::size_t index = 0; index < reproducer_.expectations.size(); ++index) expect(index);
    line(R"(puts(failures == 0 ? "PASS" : "FAIL");)");
    line("return failures != 0;");
    save(kCProgramFile, fmt::format("{}{}\n{}\nint main(int argc, char** argv) {{\n{}}}\n", introduction(),
                                    refcl_c_prologue(), data_, body_));
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    body_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  void enqueue(std::string_view function, const auto&... arguments) {
    line("CHECK({}(queue{}, 0, NULL, NULL));", function, (fmt::format(", {}", arguments) + ...));
  }

  void create(std::string_view variable, std::string_view function, const auto& first, const auto&... arguments) {
    line("{} = {}({}{}, &code);", variable, function, first, (fmt::format(", {}", arguments) + ...));
    line("check(code, \"{}\");", function);
  }

  std::string introduction() const {
    const Judgement& judgement = reproducer_.judgement;
    std::string text =
        fmt::format("/* Repeats one OpenCL command, {}, and checks its result.\n *\n * Recorded on {}.\n",
                    for_comment(judgement.name), for_comment(judgement.driver));
    if (judgement.verdict != Verdict::same) text += fmt::format(" * There it {}.\n", for_comment(judgement.summary));
    return text +
           fmt::format(
               R"( * The expected result is that of refcl, with room for what the specification leaves to a driver.
 *
 *   cc {} -lOpenCL -o command && ./command [PART OF A PLATFORM'S NAME]
 *
 * The exit status is 0 for a right result, 1 for a wrong one, and 2 if a call fails. The command is in main, at the end.
 */
)",
               kCProgramFile);
  }

  // A link in the folder could lead out of it, so what is there is replaced, not opened.
  void save(std::string_view name, std::string_view bytes) const {
    const std::string path = folder_ / name;
    unlink(path.c_str());
    const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "wbx"), std::fclose);
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0)
      throw UsageError("cannot write '{}': {}; name another folder with -o", path, std::strerror(errno));
  }

  std::string array(const std::string& name, std::string_view bytes) {
    data_ += fmt::format("const unsigned char {}[] = {{", name);
    for (std::size_t at = 0; at < bytes.size(); ++at)
      data_ += fmt::format("{}0x{:02x},", at % 16 == 0 ? "\n    " : " ", static_cast<unsigned char>(bytes[at]));
    data_ += bytes.empty() ? "0};\n" : "\n};\n";
    return name;
  }

  // An expression for a copy of the bytes.
  std::string data(const std::string& name, std::string_view bytes) {
    if (bytes.find_first_not_of('\0') == std::string_view::npos)
      return fmt::format("zeros({})", std::max<std::size_t>(bytes.size(), 1));
    if (bytes.size() <= kMostInSource) return fmt::format("copy_of({}, {})", array(name, bytes), bytes.size());
    save(name + ".bin", bytes);
    return fmt::format("load(\"{}.bin\", {})", name, bytes.size());
  }

  void make_image(const std::string& variable, std::string_view flags, const trace::Image& image,
                  std::string_view bytes, std::string_view parent, std::uint64_t row_pitch) {
    const cl_image_desc is = trace::description_of(image);
    const std::string description = fmt::format(
        "&(cl_image_desc){{.image_type = {:#x}, .image_width = {}, .image_height = {}, .image_depth = {},\n"
        "                       .image_array_size = {}, .image_row_pitch = {}, .buffer = {}}}",
        is.image_type, is.image_width, is.image_height, is.image_depth, is.image_array_size, row_pitch, parent);
    create(variable, "clCreateImage", "context", flags,
           fmt::format("&(cl_image_format){{{:#x}, {:#x}}}", image.order, image.channel_type), "\n      " + description,
           bytes);
  }

  void make_block(std::size_t index) {
    const Block& block = command_.blocks[index];
    const std::string bytes = fmt::format("bytes{}", index);
    const std::string variable = fmt::format("cl_mem block{}", index);
    const std::string flags = fmt::format("{} | CL_MEM_COPY_HOST_PTR", access(block.flags));
    line("Bytes {} = {};", bytes, data(fmt::format("before{}", index), reproducer_.before[index]));
    if (block.kind == Block::Kind::buffer) create(variable, "clCreateBuffer", "context", flags, block.size, bytes);
    if (block.kind == Block::Kind::image) make_image(variable, flags, block.image, bytes, "NULL", 0);
    if (block.kind != Block::Kind::svm) return;
    line("Bytes block{} = (Bytes)clSVMAlloc(context, {}, {}, 0);", index, access(block.flags), block.size);
    line("check(block{} != NULL ? CL_SUCCESS : CL_OUT_OF_RESOURCES, \"clSVMAlloc\");", index);
  }

  void relocate(std::string_view bytes, std::uint64_t size, bool is_inward) {
    std::vector<std::string> recorded;
    std::vector<std::string> own;
    std::vector<std::uint64_t> lengths;
    for (std::size_t index = 0; command_.is_launch() && index < command_.blocks.size(); ++index) {
      const Block& block = command_.blocks[index];
      if (block.kind != Block::Kind::svm) continue;
      recorded.push_back(fmt::format("{:#x}u", block.address));
      own.push_back(fmt::format("(cl_ulong)block{}", index));
      lengths.push_back(block.size);
    }
    if (lengths.empty()) return;
    const auto array = [](const auto& values) { return fmt::format("(cl_ulong[]){{{}}}", fmt::join(values, ", ")); };
    line("relocate({}, {}, {}, {}, {}, {});", bytes, size, lengths.size(), array(is_inward ? recorded : own),
         array(lengths), array(is_inward ? own : recorded));
  }

  void fill_svm(std::size_t index) {
    const Block& block = command_.blocks[index];
    if (block.kind != Block::Kind::svm) return;
    relocate(fmt::format("bytes{}", index), block.size, true);
    enqueue("clEnqueueSVMMemcpy", "CL_TRUE", fmt::format("block{0}, bytes{0}", index), block.size);
  }

  void make_view(std::size_t index) {
    const Operand& operand = command_.operands[index];
    std::string& view = views_.emplace_back();
    if (operand.kind != Operand::Kind::memory) return;
    const Block& block = command_.blocks[operand.block];
    if (block.kind == Block::Kind::host || block.kind == Block::Kind::svm) {
      view = fmt::format("{}{} + {}", block.kind == Block::Kind::host ? "bytes" : "block", operand.block,
                         command_.is_launch() ? operand.offset : operand.box.start);
      return;
    }
    view = fmt::format("block{}", operand.block);
    if (block.kind == Block::Kind::image && operand.image == block.image) return;
    if (operand.size != block.size || (operand.flags != block.flags && operand.image.type == 0)) {
      const std::string parent = std::exchange(view, fmt::format("part{}", index));
      create("cl_mem " + view, "clCreateSubBuffer", parent, access(operand.flags), "CL_BUFFER_CREATE_TYPE_REGION",
             fmt::format("&(cl_buffer_region){{{}, {}}}", operand.offset, operand.size));
    }
    if (operand.image.type == 0) return;
    const bool has_pitch = block.kind == Block::Kind::buffer && operand.image.type == CL_MEM_OBJECT_IMAGE2D;
    const std::string parent = std::exchange(view, fmt::format("image{}", index));
    make_image("cl_mem " + view, access(operand.flags), operand.image, "NULL", parent,
               has_pitch ? operand.image.row_pitch : 0);
  }

  void build() {
    const trace::Program& program = reproducer_.program;
    line("cl_program parts[{}];", program.units.size());
    for (std::size_t index = 0; index < program.units.size(); ++index) {
      const auto& [form, text, options] = program.units[index];
      const std::string part = fmt::format("parts[{}]", index);
      if (form == trace::Unit::Form::source) {
        data_.insert(0, fmt::format("const char* source{} =\n    {};\n\n", index, literal(text)));
        create(part, "clCreateProgramWithSource", "context", 1, fmt::format("&source{}", index), "NULL");
      } else if (form == trace::Unit::Form::intermediate) {
        create(part, "clCreateProgramWithIL", "context", data(fmt::format("module{}", index), text), text.size());
      } else {
        create(part, "clCreateProgramWithBinary", "context", "1, &device", fmt::format("(size_t[]){{{}}}", text.size()),
               fmt::format("(const unsigned char*[]){{{}}}", data(fmt::format("binary{}", index), text)), "NULL");
      }
      if (!program.is_linked) {
        line("check_build(clBuildProgram({0}, 1, &device, {1}, NULL, NULL), {0});", part, literal(options));
      } else if (form != trace::Unit::Form::binary) {
        line("check_build(clCompileProgram({0}, 1, &device, {1}, 0, NULL, NULL, NULL, NULL), {0});", part,
             literal(options));
      }
    }
    if (!program.is_linked) return line("cl_program program = parts[0];");
    line("cl_program program = clLinkProgram(context, 1, &device, {}, {}, parts, NULL, NULL, &code);",
         literal(program.link_options), program.units.size());
    line("check_build(code, program);");
  }

  void set_argument(std::size_t index) {
    const Operand& operand = command_.operands[index];
    const std::string name = fmt::format("argument{}", index);
    if (operand.kind == Operand::Kind::memory && command_.blocks[operand.block].kind == Block::Kind::svm) {
      line("CHECK(clSetKernelArgSVMPointer(kernel, {}, {}));", index, views_[index]);
    } else if (operand.kind == Operand::Kind::memory) {
      line("CHECK(clSetKernelArg(kernel, {}, sizeof(cl_mem), &{}));", index, views_[index]);
    } else if (operand.kind == Operand::Kind::sampler) {
      const auto [is_normalized, addressing, filter] = operand.sampler;
      create("cl_sampler " + name, "clCreateSampler", "context", is_normalized,
             fmt::format("{:#x}, {:#x}", addressing, filter));
      line("CHECK(clSetKernelArg(kernel, {}, sizeof(cl_sampler), &{}));", index, name);
    } else if (operand.kind == Operand::Kind::no_value) {
      line("CHECK(clSetKernelArg(kernel, {}, {}, NULL));", index, operand.size);
    } else {
      line("Bytes {} = {};", name, data(fmt::format("value{}", index), operand.value));
      if (operand.value.size() >= sizeof(cl_ulong)) relocate(name, operand.value.size(), true);
      line("CHECK(clSetKernelArg(kernel, {}, {}, {}));", index, operand.value.size(), name);
    }
  }

  void launch() {
    const trace::Launch& launch = command_.launch;
    build();
    create("cl_kernel kernel", "clCreateKernel", "program", literal(launch.kernel));
    for (std::size_t index = 0; index < command_.operands.size(); ++index) set_argument(index);
    std::string pointers;
    for (std::size_t index = 0; index < command_.blocks.size(); ++index) {
      if (command_.blocks[index].kind == Block::Kind::svm) pointers += fmt::format("block{}, ", index);
    }
    if (!pointers.empty()) {
      line("void* svm[] = {{{}}};", pointers);
      line("CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof svm, svm));");
    }
    line("const size_t* offset = {};", sizes(launch.offset));
    line("const size_t* global = {};", sizes(launch.global));
    line("const size_t* local = {};", launch.local[0] != 0 ? sizes(launch.local) : "NULL");
    enqueue("clEnqueueNDRangeKernel", "kernel", launch.dimensions, "offset, global, local");
  }

  void describe_sides() {
    for (const auto& [name, side] : {std::pair("from", 0), std::pair("to", 1)}) {
      if (command_.operands[side].kind == Operand::Kind::memory)
        line("const size_t* {} = {};", name, sizes(Side(command_.operands[side]).origin));
    }
    const bool is_from_image = command_.operands[0].image.type != 0;
    line("const size_t* region = {};", sizes(Side(command_.operands[is_from_image ? 0 : 1]).region));
  }

  void transfer() {
    const trace::Box& from = command_.operands[0].box;
    const trace::Box& to = command_.operands[1].box;
    const std::string& in = views_[0];
    const std::string& out = views_[1];
    const std::string& value = command_.operands[0].value;
    const std::string pattern = command_.is_fill() ? data("pattern", value) : "";
    const std::string function = trace::name_of(command_);
    const std::uint64_t size = to.extent[0];
    const auto with_sides = [&](const auto&... arguments) {
      describe_sides();
      line("(void){}to;", command_.is_fill() ? "" : "from, (void)");
      enqueue(function, arguments...);
    };
    switch (command_.type) {
      case CL_COMMAND_READ_BUFFER: return enqueue(function, in, "CL_TRUE", from.start, size, out);
      case CL_COMMAND_WRITE_BUFFER: return enqueue(function, out, "CL_TRUE", to.start, size, in);
      case CL_COMMAND_COPY_BUFFER: return enqueue(function, in, out, from.start, to.start, size);
      case CL_COMMAND_FILL_BUFFER: return enqueue(function, out, pattern, value.size(), to.start, size);
      case CL_COMMAND_READ_BUFFER_RECT:
        return with_sides(in, "CL_TRUE, from, to, region", from.row_pitch, from.slice_pitch, "0, 0", out);
      case CL_COMMAND_WRITE_BUFFER_RECT:
        return with_sides(out, "CL_TRUE, to, from, region", to.row_pitch, to.slice_pitch, "0, 0", in);
      case CL_COMMAND_COPY_BUFFER_RECT:
        return with_sides(in, out, "from, to, region", from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch);
      case CL_COMMAND_READ_IMAGE: return with_sides(in, "CL_TRUE, from, region, 0, 0", out);
      case CL_COMMAND_WRITE_IMAGE: return with_sides(out, "CL_TRUE, to, region, 0, 0", in);
      case CL_COMMAND_COPY_IMAGE: return with_sides(in, out, "from, to, region");
      case CL_COMMAND_FILL_IMAGE: return with_sides(out, pattern, "to, region");
      case CL_COMMAND_COPY_IMAGE_TO_BUFFER: return with_sides(in, out, "from, region", to.start);
      case CL_COMMAND_COPY_BUFFER_TO_IMAGE: return with_sides(in, out, from.start, "to, region");
      case CL_COMMAND_SVM_MEMCPY: return enqueue(function, "CL_TRUE", out, in, size);
      default: return enqueue(function, out, pattern, value.size(), size);
    }
  }

  void map() {
    const std::size_t side = command_.is_map() ? 0 : 1;
    const Operand& mapped = command_.operands[side];
    const auto [bytes, rows, slices] = mapped.box.extent;
    const std::string& view = views_[side];
    const bool is_svm = command_.blocks[mapped.block].kind == Block::Kind::svm;
    line("size_t row_pitch = 0, slice_pitch = 0;");
    if (is_svm) {
      line("Bytes pointer = {};", view);
      enqueue("clEnqueueSVMMap", "CL_TRUE", command_.map_flags, "pointer", bytes);
    } else if (mapped.image.type == 0) {
      create("Bytes pointer", "clEnqueueMapBuffer", "queue", view, "CL_TRUE", command_.map_flags, mapped.box.start,
             bytes, "0, NULL, NULL");
    } else {
      create("Bytes pointer", "clEnqueueMapImage", "queue", view, "CL_TRUE", command_.map_flags,
             sizes(Side(mapped).origin), sizes(Side(mapped).region), "&row_pitch, &slice_pitch, 0, NULL, NULL");
      if (mapped.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) line("row_pitch = slice_pitch;");
    }
    const std::string there = fmt::format("pointer + row % {0} * row_pitch + row / {0} * slice_pitch", rows);
    const std::string here = fmt::format("{} + row * {}", views_[1 - side], bytes);
    line("for (size_t row = 0; row < {}; ++row)", command_.moves_bytes() ? rows * slices : 1);
    line("  memcpy({}, {}, {});", side == 0 ? here : there, side == 0 ? there : here,
         command_.moves_bytes() ? bytes : 0);
    is_svm ? enqueue("clEnqueueSVMUnmap", "pointer") : enqueue("clEnqueueUnmapMemObject", view, "pointer");
  }

  void read_block(std::size_t index) {
    const Block& block = command_.blocks[index];
    const std::string memory = fmt::format("block{}", index);
    const std::string bytes = fmt::format("bytes{}", index);
    if (block.kind == Block::Kind::buffer) enqueue("clEnqueueReadBuffer", memory, "CL_TRUE, 0", block.size, bytes);
    if (block.kind == Block::Kind::image) {
      line("const size_t corner{}[3] = {{0}}, *extent{} = {};", index, index, sizes(block.image.extent));
      enqueue("clEnqueueReadImage", memory, fmt::format("CL_TRUE, corner{0}, extent{0}, 0, 0", index), bytes);
    }
    if (block.kind != Block::Kind::svm) return;
    enqueue("clEnqueueSVMMemcpy", "CL_TRUE", bytes, memory, block.size);
    relocate(bytes, block.size, false);
  }

  void expect(std::size_t index) {
    const auto& [output, type, reference, lowest, highest, outliers] = reproducer_.expectations[index];
    const std::string expected = fmt::format("result{}", index);
    const std::string_view before = output.in(reproducer_.before);
    const bool is_as_before = reference == before && before.size() == command_.blocks[output.block].size;
    // The inputs are in the program already.
    const auto once = [&](const std::string& name) {
      return is_as_before && before.size() > kMostInSource && before.find_first_not_of('\0') != std::string_view::npos
                 ? fmt::format("load(\"before{}.bin\", {})", output.block, before.size())
             : is_as_before && before.find_first_not_of('\0') != std::string_view::npos
                 ? fmt::format("copy_of(before{}, {})", output.block, before.size())
                 : data(name, reference);
    };
    line("Bytes {} = {};", expected, once(fmt::format("expected{}", index)));
    line("expect({}, '{}', {}, {}, bytes{} + {}, {}, {}, {}, {});", literal(output.label),
         "uif"[static_cast<int>(type.kind)], type.size, output.size / type.size, output.block, output.offset, expected,
         lowest == reference ? expected : data(fmt::format("lowest{}", index), lowest),
         highest == reference ? expected : data(fmt::format("highest{}", index), highest), outliers);
  }

  const trace::Command& command_;
  const Reproducer& reproducer_;
  const std::filesystem::path folder_;
  std::vector<std::string> views_;  // by operand: an expression for its object or its address
  std::string data_;
  std::string body_;
};

}  // namespace

void write_c_program(const trace::Command& command, const Reproducer& reproducer, const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw UsageError("cannot make the folder '{}': {}; name another with -o", folder, error.message());
  Writer(command, reproducer, folder).write();
}

}  // namespace refcl::oracle
