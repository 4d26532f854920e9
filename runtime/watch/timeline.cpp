// Each queue is a track with a slice for each command, and more tracks where commands overlap. Waits, callbacks and
// builds are slices on their threads' tracks. An arrow leads from each event to the commands that list it.
#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "runtime/core/commands/command_names.hpp"
#include "runtime/core/context/activity.hpp"
#include "runtime/core/graph/queue.hpp"
#include "runtime/watch/timeline_file.hpp"
#include "runtime/watch/watchers.hpp"
#include "support/clock.hpp"

namespace refcl {
namespace {

using Json = nlohmann::json;

constexpr int kFirstQueueTrack = 1 << 23;  // above every thread's id

struct Slice {
  std::string name = "user event";
  std::uint64_t enqueued = 0;
  std::uint64_t start = 0;
  int track = 0;  // none until it starts
  std::vector<std::shared_ptr<Slice>> wait_list;
};

struct Tracks {
  int number = 0;
  std::map<int, bool> is_busy;
};

double microseconds(std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

std::string_view category_of(Activity::Kind kind) {
  return kind == Activity::Kind::wait ? "wait" : kind == Activity::Kind::callback ? "callback" : "build";
}

const std::shared_ptr<Slice>& slice_of(const Event& event) {
  return event.attachments().get<std::shared_ptr<Slice>>(std::make_shared<Slice>());
}

class Timeline final : public Observer {
 public:
  explicit Timeline(const std::string& path) : state_(std::in_place, path) {}

  void published(Object& object) override {
    if (object.kind() == Kind::queue) state_.with_lock([&](State& state) { state.tracks_of(object); });
  }

  void enqueued(const Submission& submission) override {
    Slice& slice = *slice_of(submission.event);
    slice.name = name_of(submission.event.type(), submission.command);
    slice.enqueued = now_nanoseconds();
    for (const Ref<Event>& event : submission.wait_list) slice.wait_list.push_back(slice_of(*event));
  }

  void settled(UserEvent& event) override {
    state_.with_lock([&](State& state) {
      Slice& slice = *slice_of(event);
      slice.start = now_nanoseconds();
      slice.track = gettid();
      state.write(complete(slice.name, "event", slice.track, slice.start));
    });
  }

  void starting(CommandEvent& event, const Command* /*command*/) override {
    state_.with_lock([&](State& state) {
      Slice& slice = *slice_of(event);
      slice.track = state.take_track(state.tracks_of(*event.queue()));
      slice.start = now_nanoseconds();
    });
  }

  void finishing(CommandEvent& event, const Command* /*command*/, cl_int status) override {
    state_.with_lock([&](State& state) {
      Slice& slice = *slice_of(event);
      const std::vector<std::shared_ptr<Slice>> wait_list = std::exchange(slice.wait_list, {});
      if (slice.track == 0) return;  // memory ran out when it started
      state.tracks_of(*event.queue()).is_busy[slice.track] = false;
      Json json = complete(slice.name, "command", slice.track, slice.start);
      json["args"] = {{"queued for (us)", microseconds(slice.start - slice.enqueued)},
                      {"status", status == CL_COMPLETE ? "CL_COMPLETE" : error_name(status)}};
      state.write(std::move(json));
      for (const std::shared_ptr<Slice>& before : wait_list) {
        if (before->track != 0) state.write_arrow(*before, slice);
      }
    });
  }

  void ended(const Activity& activity) override {
    Json json = complete(activity.name, category_of(activity.kind), gettid(), activity.start);
    if (activity.event != nullptr) json["args"] = {{"event", slice_of(*activity.event)->name}};
    state_.with_lock([&](State& state) { state.write(std::move(json)); });
  }

 private:
  struct State {
    explicit State(const std::string& path) : file(path) {}

    void write(Json json) {
      json["pid"] = getpid();
      file.append(json.dump(-1, ' ', false, Json::error_handler_t::replace));
    }

    void write_arrow(const Slice& from, const Slice& to) {
      const Json arrow = {
          {"name", "wait list"}, {"cat", "dependency"}, {"id", fmt::format("{:#x}{:08x}", getpid(), ++arrows)}};
      for (const auto& [phase, slice] : {std::pair("s", &from), std::pair("f", &to)}) {
        Json end = arrow;
        end.update({{"ph", phase}, {"bp", "e"}, {"tid", slice->track}, {"ts", microseconds(slice->start)}});
        write(std::move(end));
      }
    }

    // A queue gets them when it is made or, if memory ran out then, with a command.
    Tracks& tracks_of(const Object& queue) {
      Tracks& tracks = queue.attachments().get<Tracks>();
      if (tracks.number == 0) tracks.number = ++queues;
      return tracks;
    }

    int take_track(Tracks& tracks) {
      for (auto& [track, is_busy] : tracks.is_busy) {
        if (!std::exchange(is_busy, true)) return track;
      }
      const int track = next_track++;
      tracks.is_busy[track] = true;
      const std::string lane = tracks.is_busy.size() > 1 ? fmt::format(" ({})", tracks.is_busy.size()) : "";
      write({{"name", "thread_name"},
             {"ph", "M"},
             {"tid", track},
             {"args", {{"name", fmt::format("queue {}{}", tracks.number, lane)}}}});
      return track;
    }

    TimelineFile file;
    int queues = 0;
    int next_track = kFirstQueueTrack;
    std::uint32_t arrows = 0;
  };

  // A slice that ends now.
  static Json complete(std::string_view name, std::string_view category, int track, std::uint64_t start) {
    return {{"name", name}, {"cat", category},           {"ph", "X"},
            {"tid", track}, {"ts", microseconds(start)}, {"dur", microseconds(now_nanoseconds() - start)}};
  }

  Guarded<State> state_;
};

}  // namespace

Observer& start_timeline(const std::string& path) { return *std::make_unique<Timeline>(path).release(); }

}  // namespace refcl
