#include "runtime/check/report/python_stack.hpp"

#include <dlfcn.h>

#include <array>
#include <string_view>
#include <utility>

namespace refcl::check {
namespace {

constexpr std::size_t kMaxFrames = 16;

// The process's own interpreter. Each of its objects is an untyped pointer here.
class Interpreter {
 public:
  Interpreter() { dlerror(); }  // or the application would find the failed look-ups there

  const void* address() const { return reinterpret_cast<const void*>(is_initialized_); }

  std::vector<PythonFrame> stack() const {
    void* const thread = is_complete_ && is_initialized_() != 0 ? own_thread_() : nullptr;
    if (thread == nullptr) return {};
    if (attached_thread_() == thread) return frames();
    if (first_thread_(first_interpreter_()) != thread || next_thread_(thread) != nullptr) return {};
    attach_(thread);
    std::vector<PythonFrame> stack = frames();
    detach_();
    return stack;
  }

 private:
  template <class Function>
  Function* find(const char* name, const char* earlier_name = nullptr) {
    void* function = dlsym(RTLD_DEFAULT, name);
    if (function == nullptr && earlier_name != nullptr) function = dlsym(RTLD_DEFAULT, earlier_name);
    is_complete_ &= function != nullptr;
    return reinterpret_cast<Function*>(function);
  }

  std::string text_of(void* code, const char* attribute) const {
    void* const value = attribute_(code, attribute);
    const char* const letters = value != nullptr ? as_utf8_(value) : nullptr;
    std::string text = letters != nullptr ? letters : "";
    release_(value);
    return text;
  }

  // A destructor may make its call while an exception is on its way, and a collection would run other destructors.
  std::vector<PythonFrame> frames() const {
    std::array<void*, 3> exception = {};
    take_exception_(exception.data(), &exception[1], &exception[2]);
    const bool collects = disable_collector_() != 0;
    std::vector<PythonFrame> stack;
    void* frame = top_frame_(own_thread_());
    while (frame != nullptr && stack.size() < kMaxFrames) {
      void* const code = code_of_(frame);
      PythonFrame entry = {text_of(code, "co_name"), text_of(code, "co_filename"), line_of_(frame)};
      release_(code);
      if (entry.file.find("/_pytest/") != std::string::npos || entry.file.ends_with("/unittest/case.py")) break;
      stack.push_back(std::move(entry));
      release_(std::exchange(frame, caller_of_(frame)));
    }
    release_(frame);
    if (collects) enable_collector_();
    restore_exception_(exception[0], exception[1], exception[2]);
    return stack;
  }

  bool is_complete_ = true;
  int (*const is_initialized_)() = find<int()>("Py_IsInitialized");
  void* (*const own_thread_)() = find<void*()>("PyGILState_GetThisThreadState");
  void* (*const attached_thread_)() = find<void*()>("PyThreadState_GetUnchecked", "_PyThreadState_UncheckedGet");
  void* (*const first_interpreter_)() = find<void*()>("PyInterpreterState_Head");
  void* (*const first_thread_)(void*) = find<void*(void*)>("PyInterpreterState_ThreadHead");
  void* (*const next_thread_)(void*) = find<void*(void*)>("PyThreadState_Next");
  void (*const attach_)(void*) = find<void(void*)>("PyEval_RestoreThread");
  void* (*const detach_)() = find<void*()>("PyEval_SaveThread");
  void (*const take_exception_)(void**, void**, void**) = find<void(void**, void**, void**)>("PyErr_Fetch");
  void (*const restore_exception_)(void*, void*, void*) = find<void(void*, void*, void*)>("PyErr_Restore");
  int (*const disable_collector_)() = find<int()>("PyGC_Disable");
  int (*const enable_collector_)() = find<int()>("PyGC_Enable");
  void* (*const top_frame_)(void*) = find<void*(void*)>("PyThreadState_GetFrame");
  void* (*const caller_of_)(void*) = find<void*(void*)>("PyFrame_GetBack");
  void* (*const code_of_)(void*) = find<void*(void*)>("PyFrame_GetCode");
  int (*const line_of_)(void*) = find<int(void*)>("PyFrame_GetLineNumber");
  void* (*const attribute_)(void*, const char*) = find<void*(void*, const char*)>("PyObject_GetAttrString");
  const char* (*const as_utf8_)(void*) = find<const char*(void*)>("PyUnicode_AsUTF8");
  void (*const release_)(void*) = find<void(void*)>("Py_DecRef");  // takes null too
};

const Interpreter& interpreter() {
  static const Interpreter instance;
  return instance;
}

}  // namespace

std::vector<PythonFrame> python_stack() { return interpreter().stack(); }

const void* python_interpreter() { return interpreter().address(); }

}  // namespace refcl::check
