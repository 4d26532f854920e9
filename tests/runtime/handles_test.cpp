// The handle table.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <thread>
#include <vector>

#include "runtime/object/object.hpp"

namespace refcl {
namespace {

struct Thing final : Object {
  Thing() : Object(Kind::sampler) {}
};

Lookup::Outcome outcome_of(const void* handle, Kind kind = Kind::sampler) { return Lookup::find(handle, kind).outcome; }

TEST(Handles, GoStaleWithTheApplicationsLastReferenceUnlessHandedOut) {
  const auto thing = make_ref<Thing>();
  const void* handle = thing->publish();
  EXPECT_EQ(outcome_of(handle), Lookup::Outcome::found);
  EXPECT_EQ(outcome_of(handle, Kind::event), Lookup::Outcome::wrong_kind);
  EXPECT_EQ(thing->release(), 1U);
  EXPECT_EQ(outcome_of(handle), Lookup::Outcome::stale);
  thing->hand_out();
  EXPECT_EQ(outcome_of(handle), Lookup::Outcome::found);
  EXPECT_EQ(thing->release(), 0U);
}

TEST(Handles, WildAddressesAreNotRead) {
  const auto thing = make_ref<Thing>();
  thing->reserve_handle();
  EXPECT_EQ(outcome_of(reinterpret_cast<const void*>(16)), Lookup::Outcome::foreign);
  EXPECT_EQ(outcome_of(static_cast<const char*>(thing->handle()) + 8), Lookup::Outcome::foreign);
}

TEST(Handles, AreReusedOnlyAfterTheQuarantine) {
  const auto short_lived = [] {
    const auto thing = make_ref<Thing>();
    thing->reserve_handle();
    return thing->handle();
  };
  const void* first = short_lived();
  size_t later = 0;
  while (later < 2 * kHandleQuarantine && short_lived() != first) ++later;
  EXPECT_GE(later, kHandleQuarantine);
  EXPECT_LT(later, kHandleQuarantine + kHandleQuarantine / 16);
}

TEST(Handles, ThoseThatOneThreadFreesServeAnother) {
  std::set<const void*> handles;
  for (int round = 0; round < 20; ++round) {
    std::vector<Ref<Thing>> things(kHandleQuarantine / 8);
    for (Ref<Thing>& thing : things) {
      thing = make_ref<Thing>();
      thing->reserve_handle();
      handles.insert(thing->handle());
    }
    std::thread([&] { things.clear(); }).join();
  }
  EXPECT_LT(handles.size(), 2 * kHandleQuarantine);
}

TEST(Handles, StayStaleWhenManyAreFreedAtOnce) {
  std::vector<Ref<Thing>> things(2 * kHandleQuarantine);
  std::vector<const void*> handles;
  for (Ref<Thing>& thing : things) {
    thing = make_ref<Thing>();
    thing->reserve_handle();
    handles.push_back(thing->handle());
  }
  things.clear();
  const auto next = make_ref<Thing>();
  next->reserve_handle();
  EXPECT_EQ(std::ranges::count(handles, next->handle()), 0);
}

}  // namespace
}  // namespace refcl
