#include "runtime/check/host/descriptions.hpp"

#include <fmt/core.h>

#include "runtime/core/program/program.hpp"

namespace refcl::check {

std::string describe(const Memory* memory, const Storage& storage) {
  if (const SvmDetails* svm = svm_details_of(storage))
    return fmt::format("{} {} of {} bytes", article_of(svm->kind), name_of(svm->kind), storage.size());
  if (storage.attachments().find<ProgramVariable>() != nullptr)
    return fmt::format("a program-scope variable of {} bytes", storage.size());
  if (memory == nullptr) return fmt::format("a buffer of {} bytes", storage.size());
  while (memory->parent() != nullptr) memory = memory->parent();
  return fmt::format("{} of {} bytes", memory->type() == CL_MEM_OBJECT_BUFFER ? "a buffer" : "an image",
                     memory->size());
}

Note enqueued_at(std::string_view text, const Step& step) {
  return {.text = fmt::format("{}; enqueued at", text), .stack = step.stack->frames()};
}

}  // namespace refcl::check
