// The conditions that Clang and LLVM need, whatever thread the application calls from.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace refcl::compiler {

// Runs `work` on a thread that ends with the call, with a deep stack, the default floating-point mode and LLVM set up.
// What `work` throws is thrown to the caller. A fatal error of LLVM's becomes a std::runtime_error, but skips the
// destructors inside `work` (see `abandon_work`): so take locks outside it. Calls may nest. Without memory or a thread
// to start with, it throws std::bad_alloc or std::system_error.
void run_on_deep_stack(const std::function<void()>& work);

// The same, handing back the result.
template <class Work>
auto on_deep_stack(Work&& work) {
  using Value = std::invoke_result_t<Work>;
  if constexpr (std::is_void_v<Value>) {
    run_on_deep_stack(std::ref(work));
  } else {
    std::optional<Value> value;
    run_on_deep_stack([&] { value.emplace(work()); });
    return std::move(*value);
  }
}

// Ends this thread's work at once, and makes `run_on_deep_stack` throw the reason. LLVM is built without exceptions,
// so its objects cannot be unwound or trusted afterwards: they are leaked. Returns only when not on a deep stack.
void abandon_work(std::string_view reason);

// The same, but `run_on_deep_stack` throws std::bad_alloc.
void abandon_work_for_lack_of_memory();

// The bytes of the calling thread's deep stack, and how many of them it has used.
inline constexpr std::size_t kFullStackSize = std::size_t{512} << 20;  // less where address space is short
std::size_t deep_stack_size();
std::size_t deep_stack_used();

}  // namespace refcl::compiler
