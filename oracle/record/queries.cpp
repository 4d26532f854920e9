// Queries whose answers the recorder has to change: handles, reference counts, versions and lists of extensions.
#include <cstring>
#include <span>
#include <sstream>

#include "oracle/record/recorder.hpp"
#include "support/extensions.hpp"
#include "support/queries.hpp"

namespace refcl::record {
namespace {

// Extensions that refcl does not have, with functions of their own, which the recorder can neither pass on nor record.
constexpr auto kHidden = std::to_array<std::string_view>(
    {"_command_buffer", "_unified_svm", "_semaphore", "_external_memory", "_sharing", "_gl_", "_egl_", "_create_buffer",
     "_content_size", "_device_fission", "_terminate_context", "_accelerator", "_motion_estimation", "_import_memory",
     "_host_pipe", "_function_pointers", "_icd_unloadable"});

// The last version whose functions are all in the recorder's dispatch table.
constexpr cl_version kLatestVersion = CL_MAKE_VERSION(3, 1, 0);

bool is_hidden(std::string_view extension) {
  if (const Extension* known = find_extension(extension)) return !std::ranges::all_of(known->functions, find_function);
  return std::ranges::any_of(kHidden, [&](std::string_view part) { return extension.find(part) != extension.npos; });
}

template <class Query, class Real>
std::optional<std::string> visible_extensions(Query query, Real real, cl_uint name) {
  std::string answer;
  if (name == CL_PLATFORM_EXTENSIONS || name == CL_DEVICE_EXTENSIONS) {
    std::istringstream words(text_from(query, real, name));
    for (std::string word; words >> word;) {
      if (!is_hidden(word)) answer += (answer.empty() ? "" : " ") + word;
    }
    return answer + '\0';
  }
  if (name != CL_PLATFORM_EXTENSIONS_WITH_VERSION && name != CL_DEVICE_EXTENSIONS_WITH_VERSION) return std::nullopt;
  for (cl_name_version& entry : list_from<cl_name_version>(query, real, name)) {
    // To the loader, the recorder is the driver.
    if (entry.name == std::string_view("cl_khr_icd")) entry.version = find_extension(entry.name)->version;
    if (!is_hidden(entry.name)) answer.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }
  return answer;
}

// The driver's answer, which it has checked the size of.
struct Answer {
  cl_uint name;
  void* value;
  size_t size;

  template <class T>
  std::span<T> as() const {
    return {static_cast<T*>(value), size / sizeof(T)};
  }
  template <class T>
  void replace(cl_uint query, const Ref<T>& proxy) const {
    if (name == query) std::ranges::fill(as<typename T::Handle>(), proxy ? proxy->own() : nullptr);
  }
  template <class Handle>
  void wrap_each(cl_uint query) const {
    if (name != query) return;
    for (Handle& handle : as<Handle>()) handle = own_handle(handle);
  }
  void count(cl_uint query, const Object& proxy) const {
    if (name == query) std::ranges::fill(as<cl_uint>(), proxy.reference_count());
  }
};

// The text begins "OpenCL M.N".
void limit_version(const Answer& answer, cl_uint text_query, cl_uint number_query) {
  const auto is_later = [](unsigned major, unsigned minor) {
    return CL_MAKE_VERSION(major, minor, 0) > kLatestVersion;
  };
  if (answer.name == number_query) {
    for (cl_version& version : answer.as<cl_version>()) {
      if (is_later(CL_VERSION_MAJOR(version), CL_VERSION_MINOR(version))) version = kLatestVersion;
    }
  }
  const std::span<char> text = answer.as<char>();
  if (answer.name != text_query || text.size() < 10 || !is_later(text[7] - '0', text[9] - '0')) return;
  text[7] = '0' + CL_VERSION_MAJOR(kLatestVersion);
  text[9] = '0' + CL_VERSION_MINOR(kLatestVersion);
}

void translate(Platform&, const Answer& answer) {
  limit_version(answer, CL_PLATFORM_VERSION, CL_PLATFORM_NUMERIC_VERSION);
}

void translate(Device&, const Answer& answer) {
  limit_version(answer, CL_DEVICE_VERSION, CL_DEVICE_NUMERIC_VERSION);
  answer.wrap_each<cl_platform_id>(CL_DEVICE_PLATFORM);
  answer.wrap_each<cl_device_id>(CL_DEVICE_PARENT_DEVICE);
}

void translate(Context& context, const Answer& answer) {
  answer.count(CL_CONTEXT_REFERENCE_COUNT, context);
  answer.wrap_each<cl_device_id>(CL_CONTEXT_DEVICES);
  const auto properties = answer.as<cl_context_properties>();
  for (size_t at = 1; answer.name == CL_CONTEXT_PROPERTIES && at < properties.size(); at += 2) {
    if (properties[at - 1] != CL_CONTEXT_PLATFORM) continue;
    properties[at] =
        reinterpret_cast<cl_context_properties>(own_handle(reinterpret_cast<cl_platform_id>(properties[at])));
  }
}

void translate(Queue& queue, const Answer& answer) {
  answer.count(CL_QUEUE_REFERENCE_COUNT, queue);
  answer.replace(CL_QUEUE_CONTEXT, queue.context);
  answer.replace(CL_QUEUE_DEVICE, queue.device);
  answer.replace(CL_QUEUE_DEVICE_DEFAULT, Ref<Queue>());
}

void translate(Memory& memory, const Answer& answer) {
  answer.count(CL_MEM_REFERENCE_COUNT, memory);
  answer.replace(CL_MEM_CONTEXT, memory.context);
  answer.replace(CL_MEM_ASSOCIATED_MEMOBJECT, memory.parent);
  answer.replace(CL_IMAGE_BUFFER, memory.parent);
}

void translate(Sampler& sampler, const Answer& answer) {
  answer.count(CL_SAMPLER_REFERENCE_COUNT, sampler);
  answer.replace(CL_SAMPLER_CONTEXT, sampler.context);
}

void translate(Program& program, const Answer& answer) {
  answer.count(CL_PROGRAM_REFERENCE_COUNT, program);
  answer.replace(CL_PROGRAM_CONTEXT, program.context);
  answer.wrap_each<cl_device_id>(CL_PROGRAM_DEVICES);
  if (answer.name == CL_PROGRAM_BINARIES) remember_binaries(program, answer.as<unsigned char*>().data());
}

void translate(Kernel& kernel, const Answer& answer) {
  answer.count(CL_KERNEL_REFERENCE_COUNT, kernel);
  answer.replace(CL_KERNEL_CONTEXT, kernel.program->context);
  answer.replace(CL_KERNEL_PROGRAM, kernel.program);
}

void translate(Event& event, const Answer& answer) {
  answer.count(CL_EVENT_REFERENCE_COUNT, event);
  answer.replace(CL_EVENT_CONTEXT, event.context);
  answer.replace(CL_EVENT_COMMAND_QUEUE, event.queue);
  if (answer.name == CL_EVENT_COMMAND_EXECUTION_STATUS && answer.as<cl_int>().front() <= CL_COMPLETE)
    Recorder::instance().learn_if_done(*event.node);
}

template <auto kSlot, class Handle>
cl_int query(Handle handle, cl_uint name, size_t capacity, void* value, size_t* size_ret) {
  return guard([&] {
    const auto proxy = resolve(handle);
    const auto ask = driver(proxy->real).*kSlot;
    size_t size = 0;
    if (const std::optional<std::string> list = visible_extensions(ask, proxy->real, name)) {
      check(ask(proxy->real, name, 0, nullptr, &size));
      size = list->size();
      if (value != nullptr && capacity < size) return CL_INVALID_VALUE;
      if (value != nullptr) list->copy(static_cast<char*>(value), size);
    } else {
      check(ask(proxy->real, name, capacity, value, &size));
      if (value != nullptr) translate(*proxy, {name, value, std::min(size, capacity)});
    }
    if (size_ret != nullptr) *size_ret = size;
    return CL_SUCCESS;
  });
}

}  // namespace

#define QUERY(name) t.name = query<&cl_icd_dispatch::name>  // NOLINT(bugprone-macro-parentheses)

void add_queries(cl_icd_dispatch& t) {
  QUERY(clGetPlatformInfo);
  QUERY(clGetDeviceInfo);
  QUERY(clGetContextInfo);
  QUERY(clGetCommandQueueInfo);
  QUERY(clGetMemObjectInfo);
  QUERY(clGetImageInfo);
  QUERY(clGetSamplerInfo);
  QUERY(clGetProgramInfo);
  QUERY(clGetKernelInfo);
  QUERY(clGetEventInfo);
}

}  // namespace refcl::record
