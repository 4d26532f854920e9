#include "oracle/fuzz/graphs/play.hpp"

#include <functional>
#include <map>

#include "oracle/fuzz/graphs/graph.hpp"
#include "oracle/fuzz/graphs/player.h"
#include "support/words.hpp"

namespace refcl::fuzz {
namespace {

static_assert(EVENTS == kMaxNodes && BUFFERS == kCells);

using Numbers = std::vector<unsigned>;

template <class... Parameters>
auto step_for(void (*function)(Parameters...)) {
  return [function](const Numbers& numbers) {
    std::size_t next = 0;
    std::apply(function, std::tuple<Parameters...>{Parameters{numbers.at(next++)}...});
    static_cast<void>(next);
  };
}

// clang-format off
#define STEP(function) {#function, step_for(function)}
const std::map<std::string_view, std::function<void(const Numbers&)>> kSteps = {
    STEP(in_order_queue), STEP(out_of_order_queue), STEP(zeroed_buffer), STEP(must_follow), STEP(must_fail), STEP(after),
    STEP(enqueue_marker), STEP(enqueue_barrier), STEP(enqueue_fill), STEP(enqueue_write), STEP(enqueue_copy),
    STEP(enqueue_read), STEP(enqueue_brief_kernel), STEP(enqueue_looping_kernel), STEP(enqueue_native_kernel),
    STEP(user_event), STEP(set_user_event), STEP(set_on_complete), STEP(on_complete_count), STEP(on_complete_check),
    STEP(on_complete_register_again), STEP(on_complete_enqueue), STEP(on_complete_enqueue_and_wait), STEP(flush_queue),
    STEP(finish_queue), STEP(wait_for), STEP(wait_for_setters), STEP(wait_for_callbacks), STEP(expect_unfinished),
    STEP(expect_unstarted), STEP(expect_ordered_times), STEP(expect_times_after), STEP(expect_read), STEP(expect_unread),
    STEP(expect_buffer), STEP(release_event), STEP(release_queue), STEP(release_buffer), STEP(release_all)};
// clang-format on

}  // namespace

void choose_device(cl_device_id chosen) { open_device(chosen); }

void play_script(std::string_view script) {
  for (const std::string_view line : split_list(script, '\n')) {
    if (line.empty()) continue;
    const std::size_t open = line.find('(');
    Numbers numbers;
    for (const std::string_view word : split_list(line.substr(open + 1, line.find(')') - open - 1))) {
      if (unsigned number = 0; parse_number(word, number)) numbers.push_back(number);
    }
    kSteps.at(line.substr(0, open))(numbers);
  }
}

}  // namespace refcl::fuzz
