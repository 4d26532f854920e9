#include "icd/api/call.hpp"

#include "runtime/core/graph/queue.hpp"
#include "runtime/core/memory/memory.hpp"
#include "runtime/core/program/kernel.hpp"
#include "runtime/startup/startup.hpp"
#include "support/log.hpp"
#include "support/settings/settings.hpp"

namespace refcl::api {
namespace {

thread_local const void* first_handle = nullptr;

template <class T>
Ref<Context> context_through(const void* handle) {
  const Ref<Object> object = Lookup::find(handle, T::kKind).object;
  if (!object) return nullptr;
  if constexpr (std::same_as<T, Context>) {
    return Ref(static_cast<Context*>(object.get()));
  } else {
    return Ref(&static_cast<T&>(*object).context());
  }
}

Ref<Context> context_of(const void* handle) {
  for (const auto find : {context_through<Context>, context_through<Queue>, context_through<Memory>,
                          context_through<Program>, context_through<Kernel>, context_through<Event>}) {
    if (Ref<Context> context = find(handle)) return context;
  }
  return nullptr;
}

}  // namespace

Call::Call(const char* function) noexcept : function_(function) {
  first_handle = nullptr;
  tell_observers(&Observer::call_began, function);
}

void Call::note_handle(const void* handle) noexcept {
  if (first_handle == nullptr) first_handle = handle;
}

cl_int Call::succeed() const noexcept {
  try {
    if (environment().settings.log == LogLevel::calls) print_message(fmt::format("{} returned CL_SUCCESS", function_));
  } catch (const std::bad_alloc&) {
    print_message(function_);
  }
  return CL_SUCCESS;
}

cl_int Call::report_exception() const noexcept {
  const Failure failure = current_failure();
  try {
    const std::string message = fmt::format("{} returned {}: {}", function_, error_name(failure.code), failure.reason);
    if (environment().settings.log != LogLevel::off) print_message(message);
    start_observers();
    tell_observers(&Observer::call_failed, function_, failure);
    // Correct programs probe with queries, so a failed one is no news.
    if (std::string_view(function_).starts_with("clGet")) return failure.code;
    if (const Ref<Context> context = context_of(first_handle)) context->notify(message);
  } catch (const std::exception&) {
    return failure.code;
  }
  return failure.code;
}

}  // namespace refcl::api
