#include "runtime/core/graph/usm_users.hpp"

#include <algorithm>

#include "runtime/core/commands/effect.hpp"
#include "runtime/core/graph/queue.hpp"

namespace refcl {
namespace {

// Attached to the event, because another thread cannot ask a command that may be ending.
struct UsmUse {
  SvmKinds all_of;
  std::vector<const Storage*> allocations = {};
};

std::vector<Ref<Queue>> queues_of(Context& context) {
  std::vector<Ref<Queue>> alive;
  context.queues().with_lock([&](const std::set<Queue*>& queues) {
    alive.reserve(queues.size());
    for (Queue* queue : queues) {
      if (queue->try_add_reference()) alive.push_back(Ref<Queue>::adopt(queue));
    }
  });
  return alive;
}

}  // namespace

void note_use_of_usm(CommandEvent& event) {
  if (event.command() == nullptr) return;
  UsmUse use = {event.command()->indirect_access()};
  for (const Effect& effect : event.command()->effects()) {
    const Storage* storage = effect.operand.storage();
    if (storage != nullptr && is_usm(*storage)) use.allocations.push_back(storage);
  }
  event.attachments().get<UsmUse>(std::move(use));
}

void wait_for_users(Context& context, const Storage& usm) {
  const SvmKind kind = svm_details_of(usm)->kind;
  const std::vector<Ref<Queue>> queues = queues_of(context);
  std::vector<Ref<CommandEvent>> users;
  for (const Ref<Queue>& queue : queues) {
    std::ranges::copy_if(queue->unfinished(), std::back_inserter(users), [&](const Ref<CommandEvent>& event) {
      const UsmUse* use = event->attachments().find<UsmUse>();
      return use != nullptr && (use->all_of.has(kind) || std::ranges::count(use->allocations, &usm) != 0);
    });
  }
  if (users.empty()) return;
  // A user may wait for a command of any queue.
  for (const Ref<Queue>& queue : queues) queue->flush();
  for (const Ref<CommandEvent>& user : users) user->wait();
}

}  // namespace refcl
