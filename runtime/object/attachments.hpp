// State that an observer keeps with an object, and that ends with it. The object knows nothing of it.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace refcl {

class Attachments {
 public:
  Attachments() = default;
  Attachments(const Attachments&) = delete;
  Attachments& operator=(const Attachments&) = delete;
  ~Attachments() {
    for (Node* node = first_.load(std::memory_order_acquire); node != nullptr;) delete std::exchange(node, node->next);
  }

  // The attachment of this type, made from the arguments if there is none yet. Thread-safe.
  template <class T, class... Arguments>
  T& get(Arguments&&... arguments) const {
    Node* first = first_.load(std::memory_order_acquire);
    if (T* known = find_from<T>(first)) return *known;
    auto made = std::make_unique<Holder<T>>(std::forward<Arguments>(arguments)...);
    for (made->next = first; !first_.compare_exchange_weak(made->next, made.get(), std::memory_order_acq_rel);) {
      if (T* known = find_from<T>(made->next)) return *known;
    }
    return made.release()->value;
  }

  template <class T>
  T* find() const {
    return find_from<T>(first_.load(std::memory_order_acquire));
  }

 private:
  struct Node {
    explicit Node(const void* type) : type(type) {}
    virtual ~Node() = default;
    const void* type;
    Node* next = nullptr;
  };

  template <class T>
  struct Holder final : Node {
    template <class... Arguments>
    explicit Holder(Arguments&&... arguments) : Node(&kType), value(std::forward<Arguments>(arguments)...) {}
    static constexpr char kType = 0;
    T value;
  };

  template <class T>
  static T* find_from(Node* node) {
    while (node != nullptr && node->type != &Holder<T>::kType) node = node->next;
    return node != nullptr ? &static_cast<Holder<T>*>(node)->value : nullptr;
  }

  mutable std::atomic<Node*> first_ = nullptr;
};

}  // namespace refcl
