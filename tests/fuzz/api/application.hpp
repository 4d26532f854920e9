// An application that makes its calls with whatever arguments the input chooses, and knows which handles it holds.
//
// It is careless in every way that a driver can notice, and in no other: each pointer has the memory behind it that
// its call may use, and nothing waits for a user event that is not set or a queue that is not flushed.
#pragma once

#include <CL/cl.h>

#include <array>
#include <string_view>
#include <tuple>
#include <typeindex>
#include <vector>

#include "tests/fuzz/fuzz.hpp"

namespace refcl::fuzz {

template <class T, class... Others>
concept OneOf = (std::same_as<T, Others> || ...);

template <class T>
concept Counted = OneOf<T, cl_context, cl_command_queue, cl_mem, cl_sampler, cl_program, cl_kernel, cl_event>;

// In place of an argument: let the input choose it, by its type.
inline constexpr struct Any {
} any;

class Application {
 public:
  // Starts with a context and an object or two of most kinds.
  explicit Application(std::string_view input);
  // Releases all that it holds, and expects every context to end.
  ~Application();

  bool has_input() const { return !input_.empty(); }

  // The arguments that are left out at the end are `any`.
  template <class Result, class... Parameters, class... Given>
  Result call(Result (*function)(Parameters...), Given... given) {
    begin_call();
    const auto padded = std::tuple(given..., (static_cast<void>(sizeof(Parameters)), any)...);
    const auto arguments = [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return std::tuple<Parameters...>{argument<Parameters>(std::get<kIndex>(padded))...};
    }(std::index_sequence_for<Parameters...>());

    if constexpr (std::is_void_v<Result>) {
      std::apply(function, arguments);
    } else {
      const Result result = std::apply(function, arguments);
      if constexpr (Counted<Result>) add(result);
      if constexpr (std::same_as<Result, void*>) pointers_.push_back(result);
      if constexpr (std::same_as<Result, cl_int>) {
        end_call(result);
      } else {
        expect(code_ == kNoCode || code_ != CL_SUCCESS || result != nullptr, "success comes with a result");
        end_call(code_ != kNoCode ? code_ : result != nullptr ? CL_SUCCESS : CL_INVALID_VALUE);
      }
      return result;
    }
  }

  // One of the clGet...Info, for one of `count` names from `first`. `subjects` are the arguments before the name.
  template <class Function, class... Subjects>
  void query(Function* function, cl_uint first, cl_uint count, Subjects... subjects) {
    answer_[0] = answer_[1] = answer_[2] = answer_[3] = nullptr;  // CL_PROGRAM_BINARIES takes these for pointers
    const std::size_t size = rarely() ? number() % sizeof answer_ : sizeof answer_;
    if (call(function, subjects..., first + below(count), size, or_null(answer_)) == CL_SUCCESS) hand_out(answer_[0]);
  }

  template <Counted Handle>
  void retain(cl_int (*function)(Handle)) {
    const auto handle = choose<Handle>();
    if (call(function, handle) == CL_SUCCESS) ++find(handle)->references;
  }

  template <Counted Handle>
  void release(cl_int (*function)(Handle)) {
    const auto handle = choose<Handle>();
    Object* object = find(handle);
    const bool is_held = object != nullptr && object->type == typeid(Handle) && object->references != 0;
    if (is_held && object->references == 1) set_if_user_event(*object);
    expect((function(handle) == CL_SUCCESS) == is_held, "a release succeeds if and only if a reference is held");
    if (is_held) --object->references;
  }

  // Takes note of a reference that a call has given.
  template <Counted Handle>
  Handle add(Handle handle) {
    if (handle != nullptr) add(handle, typeid(Handle));
    return handle;
  }

  // Sets the user events and flushes the queues.
  void prepare_to_wait();

  // Arguments that need more care than their type says. Most are right, so that calls get past their checks.
  unsigned below(unsigned limit);
  bool rarely() { return below(32) == 31; }
  std::size_t number();  // up to 4096, or too large for any object
  std::size_t pitch();   // for host memory
  std::size_t offset() { return below(4) == 3 ? number() : one_of({0, 16, 128}); }
  std::size_t size() { return below(4) == 3 ? number() : one_of({16, 64, 128, 4}); }
  const std::size_t* origin() { return triple(0); }
  const std::size_t* region() { return triple(1); }
  cl_mem buffer() { return memory(/*is_image=*/false); }
  cl_mem image() { return memory(/*is_image=*/true); }
  cl_bool blocking();
  cl_mem_flags memory_flags();
  const std::size_t* small_sizes(unsigned limit);
  const std::size_t* properties(std::initializer_list<std::size_t> names, std::initializer_list<std::size_t> values);
  void* earlier_pointer();  // from a map or an SVM allocation, perhaps no longer valid

  template <class T>
  T* or_null(T* pointer) {
    return rarely() ? nullptr : pointer;
  }

  template <class T>
  T one_of(std::initializer_list<T> values) {
    return std::data(values)[below(values.size())];
  }

  template <class T>
  T choose() {
    using Target = std::remove_pointer_t<T>;
    if constexpr (Counted<T> || std::same_as<T, cl_device_id>) {
      return static_cast<T>(choose_handle(typeid(T)));
    } else if constexpr (std::is_function_v<Target>) {
      has_callback_ = below(4) != 0;
      return has_callback_ ? static_cast<T>([](auto...) {}) : nullptr;
    } else if constexpr (std::is_void_v<Target>) {
      return or_null(host_memory_ + one_of({0, 128, 4096, 1}));
    } else if constexpr (OneOf<T, cl_uint, cl_int, std::size_t, cl_platform_id, cl_int*, cl_event*, const char*,
                               const cl_image_format*, const cl_image_desc*>) {
      return choose(std::type_identity<T>());
    } else {
      auto* list = scratch<std::remove_const_t<Target>>();
      if constexpr (std::is_const_v<Target>) {
        for (unsigned i = 0; i < kListLength; ++i) list[i] = choose<std::remove_const_t<Target>>();
        if (std::is_pointer_v<Target> && (last_count_ == 0) != rarely()) return nullptr;
      }
      return or_null(list);
    }
  }

 private:
  static constexpr unsigned kListLength = 3;
  static constexpr cl_int kNoCode = 1;

  struct Object {
    void* handle;
    std::type_index type;
    unsigned references = 1;
    bool is_handed_out = false;  // by a query or to a callback, which keeps a handle valid while its object lives
  };

  template <class T, class Given>
  T argument(Given given) {
    T value{};
    if constexpr (std::same_as<Given, Any>) {
      value = choose<T>();
    } else {
      value = static_cast<T>(given);
    }
    if constexpr (Counted<T>) note_argument(value, typeid(T));
    return value;
  }

  // Room for a list that lasts through the call.
  template <class T>
  T* scratch() {
    static std::array<std::array<T, 2 * kListLength + 1>, 8> lists;
    return lists[lists_used_++ % lists.size()].data();
  }

  cl_uint choose(std::type_identity<cl_uint>);
  cl_int choose(std::type_identity<cl_int>);
  std::size_t choose(std::type_identity<std::size_t>) { return number(); }
  cl_platform_id choose(std::type_identity<cl_platform_id>);
  cl_int* choose(std::type_identity<cl_int*>) { return or_null(&code_); }
  cl_event* choose(std::type_identity<cl_event*>) { return below(2) == 0 ? &event_ : nullptr; }
  const char* choose(std::type_identity<const char*>);
  const cl_image_format* choose(std::type_identity<const cl_image_format*>);
  const cl_image_desc* choose(std::type_identity<const cl_image_desc*>);
  void* choose_handle(std::type_index type);
  cl_mem memory(bool is_image);
  const std::size_t* triple(std::size_t least);

  Object* find(const void* handle);
  void add(void* handle, std::type_index type);
  void hand_out(const void* handle);
  void note_argument(void* handle, std::type_index type);
  void begin_call();
  void end_call(cl_int code);
  static void set_if_user_event(const Object& object);

  alignas(4096) static inline char host_memory_[32 << 20];
  static inline void* answer_[1024];

  std::string_view input_;
  std::vector<Object> objects_;
  std::vector<void*> pointers_ = {nullptr};
  unsigned lists_used_ = 0;
  cl_uint last_count_ = 0;

  // Of the call that is being made.
  std::vector<void*> handles_;
  bool must_fail_ = false;
  bool has_callback_ = false;
  cl_int code_ = kNoCode;
  cl_event event_ = nullptr;
};

}  // namespace refcl::fuzz
