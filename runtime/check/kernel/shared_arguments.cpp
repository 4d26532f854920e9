#include "runtime/check/kernel/shared_arguments.hpp"

#include <fmt/format.h>

#include "runtime/check/kernel/describe.hpp"
#include "support/words.hpp"

namespace refcl::check::kernel {
namespace {

using Qualifier = compiler::Argument::Access;

const char* name_of(Qualifier access) {
  return access == Qualifier::read_only ? "read_only" : access == Qualifier::write_only ? "write_only" : "read_write";
}

void report(const CheckedLaunch& launch, FindingKind kind, Severity severity, const std::string& what,
            std::vector<Note> notes, FindingSink& sink) {
  const std::string& kernel = launch.command.info().name;
  sink.report(fmt::format("{:x} {} {}", launch.tables.program_hash, kernel, what),
              {.kind = kind,
               .severity = severity,
               .message = fmt::format("{} in kernel '{}'", what, kernel),
               .kernel = kernel,
               .location = location_of(launch.tables, launch.tables.declaration),
               .notes = std::move(notes)});
}

// Those that `writer` writes and `other` uses in any way.
ByteSet written_and_used(const Touched& writer, const Touched& other) {
  ByteSet bytes;
  for (const ByteSet* written : {&writer.written, &writer.atomic}) {
    for (const ByteSet* used : {&other.read, &other.written, &other.atomic}) bytes.add(written->common_with(*used));
  }
  return bytes;
}

}  // namespace

void report_shared_images(const CheckedLaunch& launch, FindingSink& sink) {
  const compiler::Kernel& kernel = launch.command.info();
  const auto& targets = launch.command.targets();
  for (std::size_t second = 0; second < targets.size(); ++second) {
    if (kernel.arguments[second].kind != compiler::Argument::Kind::image) continue;
    for (std::size_t first = 0; first < second; ++first) {
      const Qualifier one = kernel.arguments[first].access;
      const Qualifier other = kernel.arguments[second].access;
      if (targets[first].memory != targets[second].memory || one == other) continue;
      report(launch, FindingKind::image_misuse, Severity::error,
             fmt::format("one image is both {} {} and {} {}", name_of(one), name_of_argument(kernel, first),
                         name_of(other), name_of_argument(kernel, second)),
             {{"use two images, or one read_write argument"}}, sink);
    }
  }
}

void report_images_beside_their_buffers(const CheckedLaunch& launch, const Footprint& footprint, FindingSink& sink) {
  for (const Touched& image : footprint) {
    if (!image.memory || image.memory->type() == CL_MEM_OBJECT_BUFFER) continue;
    for (const Touched& buffer : footprint) {
      if (buffer.storage != image.storage || !buffer.memory || buffer.memory->type() != CL_MEM_OBJECT_BUFFER) continue;
      if (image.written.common_with(buffer.read).empty() && buffer.written.common_with(image.read).empty()) continue;
      report(launch, FindingKind::image_misuse, Severity::error,
             fmt::format("image {} shares bytes with buffer {}", image.argument, buffer.argument),
             {{"a kernel cannot read through one what it writes through the other, even after a barrier"}}, sink);
    }
  }
}

bool report_restrict_overlaps(const CheckedLaunch& launch, const Footprint& footprint,
                              std::span<const std::size_t> arguments, FindingSink& sink) {
  const compiler::Kernel& kernel = launch.command.info();
  bool has_any = false;
  for (std::size_t second = 0; second < arguments.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const Touched& one = footprint[first];
      const Touched& other = footprint[second];
      const bool is_first_restrict = kernel.arguments[arguments[first]].is_restrict;
      if (one.storage != other.storage || (!is_first_restrict && !kernel.arguments[arguments[second]].is_restrict))
        continue;
      ByteSet bytes = written_and_used(one, other);
      bytes.add(written_and_used(other, one));
      const std::optional<ByteSet::Summary> summary = bytes.summary();
      if (!summary) continue;
      has_any = true;
      report(launch, FindingKind::aliasing, Severity::warning,
             fmt::format("restrict {} overlaps {}", (is_first_restrict ? one : other).argument,
                         (is_first_restrict ? other : one).argument),
             {{fmt::format("the kernel writes {} through one and uses them through the other, from byte {} to byte {}",
                           counted(summary->count, "byte"), summary->first, summary->last)}},
             sink);
    }
  }
  return has_any;
}

}  // namespace refcl::check::kernel
