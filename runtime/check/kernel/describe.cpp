#include "runtime/check/kernel/describe.hpp"

#include <fmt/format.h>

#include "runtime/check/kernel/image_rules.hpp"
#include "runtime/check/kernel/subject_text.hpp"
#include "support/words.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::HazardKind;
using abi::check::Rule;
using abi::check::Space;

// What is undefined, and what the specification asks for.
std::pair<const char*, const char*> words_for(HazardKind kind) {
  switch (kind) {
    case HazardKind::signed_overflow: return {"signed overflow", "only unsigned arithmetic wraps around"};
    case HazardKind::division_by_zero: return {"integer division by zero", "the result may be any value"};
    case HazardKind::division_overflow:
      return {"division of the least integer by -1", "the quotient does not fit its type"};
    case HazardKind::conversion:
      return {"out-of-range conversion to an integer",
              "the value is NaN, or does not fit once it is rounded; only a convert_ function with _sat defines that"};
    case HazardKind::wide_factor: return {"mul24 or mad24 of a wide factor", "both factors must fit 24 bits"};
    case HazardKind::nan_extremum: return {"min or max of a NaN", "only fmin and fmax define that"};
    case HazardKind::reversed_bounds:
      return {"reversed bounds", "clamp needs minval <= maxval, and smoothstep needs edge0 < edge1 and no NaN"};
    case HazardKind::blend_factor: return {"mix beyond its ends", "the third argument must be from 0 to 1"};
    case HazardKind::bit_field:
      return {"bit field beyond its type", "the offset plus the count must not exceed the type's bits"};
    case HazardKind::component_index: return {"subscript beyond a vector", "the vector has no such component"};
    case HazardKind::not_finite:
      return {"NaN or infinity under finite maths",
              "-cl-finite-math-only and -cl-fast-relaxed-math let the compiler assume that there is none"};
    case HazardKind::image_coordinate: return {"NaN or infinity as an image coordinate", "coordinates must be finite"};
    case HazardKind::inactive_source:
      return {"value from a work-item that is not active",
              "that work-item must be in the sub-group, and make the same call"};
    case HazardKind::empty_ballot:
      return {"search of an empty ballot", "it has no bit for any work-item of the sub-group"};
  }
  return {};
}

const char* name_of(abi::check::AccessType type) {
  constexpr std::array kNames = {"char", "short", "int", "long", "half", "float", "double"};
  return kNames[static_cast<std::size_t>(type)];
}

const char* suffix_of(abi::check::Color color) {
  constexpr std::array kSuffixes = {"f", "h", "i", "ui"};
  return kSuffixes[static_cast<std::size_t>(color)];
}

std::string line_of(const abi::check::Tables& tables, const abi::check::Position& position) {
  const abi::check::SourceLine& line = tables.lines[position.line];
  return fmt::format("{}:{}", line.file, line.number);
}

std::string key_for(const CheckedLaunch& launch, const abi::check::Position& position, std::string_view what) {
  return fmt::format("{:x} {} {} {}", launch.tables.program_hash, launch.command.info().name,
                     line_of(launch.tables, position), what);
}

// The finding for one incident.
class Description {
 public:
  Description(const CheckedLaunch& launch, const Incident& incident)
      : launch_(launch), incident_(incident), site_(launch.tables.sites[incident.side.site]) {
    finding_.kernel = launch.command.info().name;
    finding_.count = incident.count;
    describe();
    finding_.location = location_of(position_);
  }

  // Incidents of the same key are one finding. The size of an access and its column make no difference.
  std::string key() const { return key_for(launch_, position_, what_); }
  const Finding& finding() const { return finding_; }

 private:
  void describe() {
    switch (incident_.fault) {
      case Fault::out_of_bounds:
        start(FindingKind::out_of_bounds, "out-of-bounds " + access(site_), " of " + counted(incident_.size, "byte"));
        return explain(subject().outside(incident_.offset, incident_.size));
      case Fault::bad_subscript:
        start(FindingKind::out_of_bounds, "out-of-bounds " + access(site_));
        return explain(fmt::format("the subscript is {}, in an array of {} within {}",
                                   static_cast<std::int64_t>(incident_.offset), counted(incident_.size, "element"),
                                   subject().name()));
      case Fault::out_of_scope:
        start(FindingKind::out_of_bounds, access(site_) + " of a private variable after its scope");
        return explain("the block or function that declares " + subject().name() + " has ended");
      case Fault::outside_image:
        start(FindingKind::out_of_bounds, "out-of-bounds image " + access(site_));
        return explain(subject().outside(incident_.coordinates));
      case Fault::misaligned: return describe_misaligned();
      case Fault::forbidden_access: return describe_forbidden();
      case Fault::race:
      case Fault::seed_race:
      case Fault::lock_step_race:
      case Fault::same_value_race: return describe_race();
      case Fault::some_do_not_arrive:
      case Fault::different_waits:
      case Fault::different_paths: return describe_divergence();
      case Fault::unwritten_used:
      case Fault::unassigned_stored:
      case Fault::derived_stored: return describe_uninitialized();
      case Fault::undefined_used:
      case Fault::undefined_stored: return describe_undefined();
      case Fault::image_misuse: return describe_image_misuse();
      case Fault::invalid_argument: return describe_invalid_argument();
      case Fault::varying_argument: return describe_varying_argument();
      case Fault::unfinished_copy:
        start(FindingKind::unfinished_copy, "an asynchronous copy is never waited for");
        return note(fmt::format("work-group ({}) ends without passing its event to wait_group_events",
                                fmt::join(group_id(launch_.command.launch(), incident_.side.actor.group), ", ")));
      case Fault::unfenced_pixel: return describe_unfenced_pixel();
      case Fault::punned_read: return describe_punning();
    }
  }

  void describe_misaligned() {
    start(FindingKind::misaligned, "misaligned " + access(site_));
    const std::uint64_t alignment = incident_.size;
    explain(fmt::format("its type needs an address that is a multiple of {}; this is byte {} of {}{}", alignment,
                        static_cast<std::int64_t>(incident_.offset), subject().name(),
                        incident_.offset % alignment == 0 ? ", which does not start at one" : ""));
  }

  void describe_forbidden() {
    const bool writes = (incident_.subject->flags & CL_MEM_READ_ONLY) != 0;
    start(FindingKind::access_flags, writes ? "write to read-only memory" : "read of write-only memory");
    explain(fmt::format("{} has the flag {}; this is {}", subject().name(),
                        writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY", subject().part(incident_.offset)));
  }

  void describe_race() {
    const abi::check::Site& other = launch_.tables.sites[incident_.other.site];
    const bool is_benign = incident_.fault == Fault::same_value_race;
    start(FindingKind::data_race, is_benign ? "data race between writes of the same value"
                                            : fmt::format("data race between {} and {}", access(site_), access(other)));
    const bool is_seed = incident_.fault == Fault::seed_race;
    const bool needs_lock_step = incident_.fault == Fault::lock_step_race;
    what_ = fmt::format("{} race with {}",
                        is_benign || is_seed ? "benign"
                        : needs_lock_step    ? "prevented"
                                             : "harmful",
                        line_of(launch_.tables, other.position));
    if (is_benign || is_seed || needs_lock_step) finding_.severity = Severity::warning;
    note(fmt::format("the {} is of {}, by {}", access(site_), subject().part_with_name(incident_.offset),
                     maker_of(incident_.side)));
    note(fmt::format("the other {} is by {}", access(other), maker_of(incident_.other)), location_of(incident_.other));
    note(is_seed ? "the read only seeds a compare-and-swap loop, which a stale value merely makes go round again"
                 : missing_order(other));
    if (needs_lock_step) note("only this device's lock step orders them, which OpenCL does not promise");
    if (may_be_ordered_on_judged_driver()) {
      note(
          "a device that runs them in lock step, as one warp, may order them; the verdict does not count on that, "
          "since OpenCL does not promise it");
    }
  }

  // The judge, which alone asks for marks, cannot tell whether the driver has lock step, or always how wide that is.
  bool may_be_ordered_on_judged_driver() const {
    const unsigned width = std::max(launch_.tables.sub_group_size, 64U);
    const Actor& one = incident_.side.actor;
    const Actor& other = incident_.other.actor;
    return launch_.tables.has_marks && one.group == other.group && one.item / width == other.item / width &&
           !site_.is_async && !launch_.tables.sites[incident_.other.site].is_async;
  }

  std::string missing_order(const abi::check::Site& other) const {
    if (incident_.side.actor.group != incident_.other.actor.group) {
      if (is_atomic(site_.operation))
        return "they are in different work-groups, and one's memory scope is narrower than the device";
      return std::string("they are in different work-groups, which no barrier can order") +
             (launch_.tables.has_legacy_fence ? ", nor mem_fence: that takes a fence with memory_scope_device" : "");
    }
    const char* flag = incident_.subject->space == Space::local          ? "CLK_LOCAL_MEM_FENCE"
                       : incident_.subject->kind == Subject::Kind::image ? "CLK_IMAGE_MEM_FENCE"
                                                                         : "CLK_GLOBAL_MEM_FENCE";
    if (site_.is_async || other.is_async) {
      return fmt::format("a copy is ordered only after a barrier with {}, and before wait_group_events on its event",
                         flag);
    }
    return fmt::format("they are in the same work-group, with no barrier with {} between them", flag);
  }

  void describe_divergence() {
    start(FindingKind::barrier_divergence, "barrier divergence");
    const std::string one = work_item(incident_.side.actor);
    const std::string other = work_item(incident_.other.actor);
    if (incident_.fault == Fault::some_do_not_arrive) {
      note(fmt::format("only {} of the {}'s {} work-items come here: {} does, and {} does not", incident_.offset,
                       team(), incident_.size, one, other));
    } else if (incident_.fault == Fault::different_waits) {
      note(fmt::format("{} waits here, while {} of the same {} waits elsewhere", one, other, team()),
           location_of(incident_.other));
    } else {
      note(fmt::format("{} and {} of the same {} come here in different iterations of a loop, or by different calls",
                       one, other, team()));
    }
  }

  void describe_uninitialized() {
    if (incident_.fault != Fault::unwritten_used) {
      const bool is_copy = incident_.fault == Fault::unassigned_stored;
      start(FindingKind::uninitialized,
            fmt::format("{}an uninitialized value is stored to global memory", is_copy ? "" : "a result of "));
      if (is_copy) finding_.severity = Severity::warning;
      note("it goes to " + subject().part_with_name(incident_.offset));
    } else {
      start(FindingKind::uninitialized, fmt::format("an uninitialized value decides {}",
                                                    site_.operation == Operation::branch ? "a branch" : "an address"));
    }
    if (const std::optional<UnwrittenRead>& read = incident_.unwritten_read) {
      note(fmt::format("the work-item has read {}, which is uninitialized",
                       SubjectText(launch_.command.info(), *read->subject).part_with_name(read->offset)),
           location_of(read->side));
    } else {
      note(
          "the value comes from a private variable that was not assigned, from a function that ended without a return, "
          "or from another work-item");
    }
    note("first in " + work_item(incident_.side.actor));
  }

  // The finding is at the operation, wherever its results go.
  void describe_undefined() {
    const abi::check::Hazard& hazard = launch_.tables.hazards[incident_.detail];
    const auto [what, rule] = words_for(hazard.kind);
    start(FindingKind::undefined_result, what);
    finding_.severity = Severity::warning;
    position_ = hazard.position;
    note(rule);
    note(incident_.fault == Fault::undefined_stored ? "the result reaches " + subject().part_with_name(incident_.offset)
         : site_.operation == Operation::branch     ? "the result decides a branch"
                                                    : "the result decides an address",
         location_of(incident_.side));
    note("first in " + work_item(incident_.side.actor));
  }

  void describe_image_misuse() {
    const char* verb = changes(site_.operation) ? "write" : "read";
    const std::string function =
        fmt::format("{}_image{}", verb, suffix_of(static_cast<abi::check::Color>(incident_.size)));
    const auto misuse = static_cast<ImageMisuse>(incident_.detail);
    start(FindingKind::image_misuse,
          function + (misuse == ImageMisuse::channel_type ? " on an image of another channel type"
                                                          : " with a sampler that it does not allow"));
    switch (misuse) {
      case ImageMisuse::channel_type:
        return explain(fmt::format("the channel type of {} needs {}_image{}", subject().name(), verb,
                                   suffix_of(color_for(static_cast<int>(incident_.offset)))));
      case ImageMisuse::integer_coordinates:
        return explain(
            "integer coordinates need CLK_NORMALIZED_COORDS_FALSE, CLK_FILTER_NEAREST and an addressing mode that does "
            "not repeat");
      case ImageMisuse::filtered_integers: return explain("an image of integers needs CLK_FILTER_NEAREST");
      case ImageMisuse::unnormalized_repeat:
        return explain("an addressing mode that repeats needs CLK_NORMALIZED_COORDS_TRUE");
    }
  }

  void describe_unfenced_pixel() {
    start(FindingKind::image_misuse, "a work-item reads back a pixel without a fence");
    note(fmt::format("the read is of {}, by {}", subject().part_with_name(incident_.offset),
                     work_item(incident_.side.actor)));
    note("its own write is visible only after atomic_work_item_fence or a barrier with CLK_IMAGE_MEM_FENCE",
         location_of(incident_.other));
  }

  void describe_invalid_argument() {
    const auto rule = static_cast<Rule>(incident_.detail);
    const std::uint64_t value = incident_.offset;
    const auto fail = [&](const char* what, std::string why) {
      start(FindingKind::invalid_argument, what);
      note(std::move(why));
      note("first in " + work_item(incident_.side.actor));
    };
    switch (rule) {
      case Rule::local_id_x:
      case Rule::local_id_y:
      case Rule::local_id_z:
        return fail("broadcast from a work-item that does not exist",
                    fmt::format("the local id is {}, and the work-group's size in dimension {} is {}", value,
                                incident_.detail, incident_.size));
      case Rule::sub_group_local_id:
        return fail("broadcast from a work-item that does not exist",
                    fmt::format("the local id is {}, and the sub-group's size is {}", value, incident_.size));
      case Rule::cluster_size:
        return fail(
            "invalid cluster size",
            fmt::format("{} is not a power of two of at most {}, the size of a sub-group", value, incident_.size));
      case Rule::stride: return fail("strided copy without a stride", "the stride must not be 0");
      case Rule::barrier_flags:
      case Rule::fence_flags:
        return fail("invalid fence flags",
                    fmt::format("{:#x} is no combination of the CLK_..._MEM_FENCE flags", value));
      case Rule::load_order:
        return fail("invalid memory order", "a load, and a compare-exchange that fails, cannot release");
      case Rule::atomic_object:
        return fail("atomic operation on private memory", "an atomic object must be in global or local memory");
      case Rule::store_order: return fail("invalid memory order", "a store cannot acquire");
    }
  }

  void describe_varying_argument() {
    start(FindingKind::invalid_argument,
          fmt::format("argument {} of a collective call differs between work-items", incident_.detail));
    note(fmt::format("{} and {} of the same {} must pass the same value", work_item(incident_.other.actor),
                     work_item(incident_.side.actor), team()));
  }

  void describe_punning() {
    const char* written = name_of(launch_.tables.sites[incident_.other.site].type);
    start(FindingKind::aliasing,
          fmt::format("memory that was written as {} is read as {}", written, name_of(site_.type)));
    finding_.severity = Severity::warning;
    note(fmt::format("the read is of {}, by {}", subject().part_with_name(incident_.offset),
                     work_item(incident_.side.actor)));
    note("the same work-item's write has another type, so a compiler may move the read before it",
         location_of(incident_.other));
  }

  const char* team() const { return site_.operation == Operation::sub_group_wait ? "sub-group" : "work-group"; }

  void start(FindingKind kind, std::string what, std::string_view detail = {}) {
    finding_.kind = kind;
    finding_.message = fmt::format("{}{} in kernel '{}'", what, detail, finding_.kernel);
    what_ = std::move(what);
  }

  void note(std::string text, std::optional<SourceLocation> location = std::nullopt) {
    finding_.notes.push_back({std::move(text), std::move(location)});
  }

  // About the subject, which only its declaration may identify.
  void explain(std::string text) {
    const abi::check::Variable* variable = incident_.subject->variable;
    note(std::move(text), variable != nullptr && variable->declaration
                              ? std::optional(location_of(*variable->declaration))
                              : std::nullopt);
    note("first in " + maker_of(incident_.side));
  }

  SubjectText subject() const { return {launch_.command.info(), *incident_.subject}; }

  static std::string access(const abi::check::Site& site) {
    return fmt::format("{}{}",
                       site.is_async               ? "asynchronous "
                       : is_atomic(site.operation) ? "atomic "
                                                   : "",
                       changes(site.operation) ? "write" : "read");
  }

  SourceLocation location_of(const abi::check::Position& position) const {
    return kernel::location_of(launch_.tables, position);
  }
  SourceLocation location_of(const Side& side) const { return location_of(launch_.tables.sites[side.site].position); }

  std::string work_item(const Actor& actor) const {
    return fmt::format("work-item ({})", fmt::join(global_id(launch_.command.launch(), actor), ", "));
  }

  std::string maker_of(const Side& side) const {
    if (!launch_.tables.sites[side.site].is_async) return work_item(side.actor);
    return fmt::format("work-group ({})", fmt::join(group_id(launch_.command.launch(), side.actor.group), ", "));
  }

  const CheckedLaunch& launch_;
  const Incident& incident_;
  const abi::check::Site& site_;
  abi::check::Position position_ = site_.position;
  Finding finding_;
  std::string what_;
};

}  // namespace

std::string name_of_argument(const compiler::Kernel& kernel, std::size_t index) {
  return fmt::format("argument {} '{}'", index, kernel.arguments[index].name);
}

SourceLocation location_of(const abi::check::Tables& tables, const abi::check::Position& position) {
  const abi::check::SourceLine& line = tables.lines[position.line];
  SourceLocation location = {line.file, line.number, position.column};
  location.quote(line.text, line.comments_above);
  location.twins_above = line.twins_above;
  return location;
}

std::string key_of_hazard(const CheckedLaunch& launch, std::uint32_t index) {
  const abi::check::Hazard& hazard = launch.tables.hazards[index];
  return key_for(launch, hazard.position, words_for(hazard.kind).first);
}

void report_incidents(const CheckedLaunch& launch, const Incidents& incidents, FindingSink& sink) {
  std::map<std::pair<unsigned, std::string>, Finding> findings;  // by line
  incidents.for_each([&](const Incident& incident) {
    const Description description(launch, incident);
    const Finding& finding = description.finding();
    if (!launch.kinds.has(finding.kind)) return;
    const auto [entry, is_new] = findings.try_emplace({finding.location->line, description.key()}, finding);
    if (!is_new) entry->second.count += finding.count;
    if (is_new && incident.fault == Fault::out_of_bounds && incident.subject->kind == Subject::Kind::none)
      std::ranges::move(sink.history_of(incident.offset), std::back_inserter(entry->second.notes));
  });
  for (auto& [key, finding] : findings) sink.report(key.second, std::move(finding));
}

}  // namespace refcl::check::kernel
