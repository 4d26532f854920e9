#include "runtime/check/kernel/describe.hpp"

#include <fmt/format.h>

#include <charconv>

#include "support/words.hpp"

namespace refcl::check::kernel {
namespace {

using abi::check::Space;

// Of "float4*" and the like; 0 for a type that the program has defined.
std::uint64_t pointee_size(std::string_view type) {
  constexpr std::array<std::pair<std::string_view, unsigned>, 7> kScalars = {
      {{"char", 1}, {"short", 2}, {"half", 2}, {"int", 4}, {"float", 4}, {"long", 8}, {"double", 8}}};
  if (type.starts_with('u')) type.remove_prefix(1);
  for (const auto& [name, size] : kScalars) {
    if (!type.starts_with(name)) continue;
    unsigned components = 1;
    const char* rest = std::from_chars(type.data() + name.size(), type.data() + type.size(), components).ptr;
    if (std::string_view(rest, type.data() + type.size()) == "*") return size * std::bit_ceil(components);
  }
  return 0;
}

// The words about one object.
class SubjectText {
 public:
  SubjectText(const compiler::Kernel& kernel, const Subject& subject) : kernel_(kernel), subject_(subject) {
    if (subject.kind == Subject::Kind::image) {
      element_size_ = subject.image().geometry().element_size;
    } else if (subject.variable != nullptr) {
      element_size_ = subject.variable->element_size;
    } else if (subject.argument) {
      const std::string_view type = kernel.arguments[*subject.argument].base_type_name;
      element_size_ = pointee_size(type);
      if (element_size_ != 0) element_ = type.substr(0, type.size() - 1);
    }
  }

  std::string name() const {
    if (subject_.variable != nullptr) return name_of_variable();
    if (!subject_.argument) return subject_.kind == Subject::Kind::svm ? "an SVM allocation" : "unknown memory";
    const std::string argument = name_of_argument(kernel_, *subject_.argument);
    if (subject_.kind == Subject::Kind::svm) return "the SVM allocation of " + argument;
    if (subject_.kind == Subject::Kind::local_argument) return "local " + argument;
    const bool is_sub_buffer = subject_.kind == Subject::Kind::buffer && subject_.memory->parent() != nullptr;
    return is_sub_buffer ? "sub-buffer " + argument : argument;
  }

  std::string size() const {
    const std::string bytes = counted(subject_.size, "byte");
    return element_size_ > 1 ? fmt::format("{} ({})", bytes, counted(subject_.size / element_size_, element_)) : bytes;
  }

  // "element 1024"
  std::string part(std::uint64_t offset) const {
    if (subject_.kind == Subject::Kind::image) return pixel(offset);
    const auto bytes = static_cast<std::int64_t>(offset);
    const auto size = static_cast<std::int64_t>(element_size_);
    if (size == 0 || (bytes < 0 && bytes % size != 0)) return fmt::format("byte {}", bytes);
    if (bytes % size == 0) return fmt::format("element {}", bytes / size);
    return fmt::format("byte {} of element {}", bytes % size, bytes / size);
  }

  std::string part_with_name(std::uint64_t offset) const {
    const bool is_whole = subject_.variable != nullptr && element_size_ == 0 && offset == 0;
    return is_whole ? name() : fmt::format("{} of {}", part(offset), name());
  }

  std::string outside(std::uint64_t offset, std::uint64_t size) const {
    if (subject_.kind == Subject::Kind::none) {
      if (subject_.argument) return name() + " is a null pointer";
      if (offset < kNearNull) return "the pointer is null";
      return fmt::format("the address {:#x} is in no buffer of this launch and in no SVM allocation", offset);
    }
    const bool straddles = offset < subject_.size;
    return fmt::format("{} holds {}; this {} {}", name(), this->size(), straddles ? "starts at" : "is", part(offset)) +
           (straddles ? fmt::format(" and ends {} too far", counted(offset + size - subject_.size, "byte")) : "");
  }

  std::string outside(const std::array<double, 3>& coordinates) const {
    const ImageGeometry& geometry = subject_.image().geometry();
    const std::size_t count = geometry.type.dimensions + (geometry.type.is_array ? 1 : 0);
    const PixelCoordinates size = geometry.size();
    return fmt::format("{} is an image of {} pixels; this is at ({})", name(),
                       fmt::join(std::span(size).first(count), " x "),
                       fmt::join(std::span(coordinates).first(count), ", "));
  }

 private:
  static constexpr std::uint64_t kNearNull = 1 << 20;

  std::string name_of_variable() const {
    constexpr std::array kSpaces = {"private", "program-scope", "constant", "local"};
    const std::string kind = fmt::format("{} {}", kSpaces[static_cast<std::size_t>(subject_.space)],
                                         element_size_ != 0 ? "array" : "variable");
    return subject_.variable->name.empty() ? "the " + kind : fmt::format("{} '{}'", kind, subject_.variable->name);
  }

  std::string pixel(std::uint64_t offset) const {
    const ImageGeometry& geometry = subject_.image().geometry();
    std::vector<std::size_t> at = {offset % geometry.slice_pitch % geometry.row_pitch / element_size_};
    if (geometry.type.dimensions > 1) at.push_back(offset % geometry.slice_pitch / geometry.row_pitch);
    if (geometry.type.has_slices()) at.push_back(offset / geometry.slice_pitch);
    return fmt::format("pixel ({})", fmt::join(at, ", "));
  }

  const compiler::Kernel& kernel_;
  const Subject& subject_;
  std::uint64_t element_size_ = 0;
  std::string_view element_ = "element";
};

// The finding for one incident.
class Description {
 public:
  Description(const CheckedLaunch& launch, const Incident& incident)
      : launch_(launch), incident_(incident), site_(launch.tables.sites[incident.side.site]) {
    finding_.kernel = launch.command.info().name;
    finding_.location = location_of(incident.side);
    finding_.count = incident.count;
    describe();
  }

  // Incidents of the same key are one finding. The size of an access and its column make no difference.
  std::string key() const {
    return fmt::format("{:x} {} {} {}", launch_.tables.program_hash, finding_.kernel, line_of(incident_.side), what_);
  }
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
      case Fault::outside_image:
        start(FindingKind::out_of_bounds, "out-of-bounds image " + access(site_));
        return explain(subject().outside(incident_.coordinates));
      case Fault::misaligned: return describe_misaligned();
      case Fault::forbidden_access: return describe_forbidden();
      case Fault::race:
      case Fault::same_value_race: return describe_race();
      case Fault::some_do_not_arrive:
      case Fault::different_waits:
      case Fault::different_paths: return describe_divergence();
      case Fault::unwritten_used:
      case Fault::derived_stored: return describe_uninitialized();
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
    what_ = fmt::format("{} race with {}", is_benign ? "benign" : "harmful", line_of(incident_.other));
    if (is_benign) finding_.severity = Severity::warning;
    note(fmt::format("the {} is of {}, by {}", access(site_), subject().part_with_name(incident_.offset),
                     maker_of(incident_.side)));
    note(fmt::format("the other {} is by {}", access(other), maker_of(incident_.other)), location_of(incident_.other));
    note(missing_order(other));
  }

  std::string missing_order(const abi::check::Site& other) const {
    if (incident_.side.actor.group != incident_.other.actor.group) {
      return "they are in different work-groups, which no barrier can order";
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
    const char* team = site_.operation == Operation::sub_group_wait ? "sub-group" : "work-group";
    start(FindingKind::barrier_divergence, "barrier divergence");
    const std::string one = work_item(incident_.side.actor);
    const std::string other = work_item(incident_.other.actor);
    if (incident_.fault == Fault::some_do_not_arrive) {
      note(fmt::format("only {} of the {}'s {} work-items come here: {} does, and {} does not", incident_.offset, team,
                       incident_.size, one, other));
    } else if (incident_.fault == Fault::different_waits) {
      note(fmt::format("{} waits here, while {} of the same {} waits elsewhere", one, other, team),
           location_of(incident_.other));
    } else {
      note(fmt::format("{} and {} of the same {} come here in different iterations of a loop, or by different calls",
                       one, other, team));
    }
  }

  void describe_uninitialized() {
    if (incident_.fault == Fault::derived_stored) {
      start(FindingKind::uninitialized, "a result of an uninitialized value is stored to global memory");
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
      note("the value comes from a private variable that was not assigned, or from another work-item");
    }
    note("first in " + work_item(incident_.side.actor));
  }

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
    const abi::check::SourceLine& line = launch_.tables.lines[position.line];
    SourceLocation location = {line.file, line.number, position.column};
    location.quote(line.text);
    return location;
  }
  SourceLocation location_of(const Side& side) const { return location_of(launch_.tables.sites[side.site].position); }

  std::string line_of(const Side& side) const {
    const abi::check::SourceLine& line = launch_.tables.lines[launch_.tables.sites[side.site].position.line];
    return fmt::format("{}:{}", line.file, line.number);
  }

  std::array<std::uint64_t, 3> group_id(std::uint64_t index) const {
    const std::array<std::uint64_t, 3>& count = launch_.command.launch().group_count;
    return {index % count[0], index / count[0] % count[1], index / count[0] / count[1]};
  }

  std::string work_item(const Actor& actor) const {
    const abi::Launch& launch = launch_.command.launch();
    std::array<std::uint64_t, 3> id = group_id(actor.group);
    std::uint64_t item = actor.item;
    for (std::size_t dimension = 0; dimension < id.size(); ++dimension) {
      const std::uint64_t before = id[dimension] * launch.local_size[dimension];
      const std::uint64_t size = std::min(launch.local_size[dimension], launch.global_size[dimension] - before);
      id[dimension] = launch.global_offset[dimension] + before + item % size;
      item /= size;
    }
    return fmt::format("work-item ({})", fmt::join(id, ", "));
  }

  std::string maker_of(const Side& side) const {
    if (!launch_.tables.sites[side.site].is_async) return work_item(side.actor);
    return fmt::format("work-group ({})", fmt::join(group_id(side.actor.group), ", "));
  }

  const CheckedLaunch& launch_;
  const Incident& incident_;
  const abi::check::Site& site_;
  Finding finding_;
  std::string what_;
};

}  // namespace

std::string name_of_argument(const compiler::Kernel& kernel, std::size_t index) {
  return fmt::format("argument {} '{}'", index, kernel.arguments[index].name);
}

void report_incidents(const CheckedLaunch& launch, const Incidents& incidents, FindingSink& sink) {
  std::map<std::pair<unsigned, std::string>, Finding> findings;  // by line
  incidents.for_each([&](const Incident& incident) {
    const Description description(launch, incident);
    const Finding& finding = description.finding();
    const auto [entry, is_new] = findings.try_emplace({finding.location->line, description.key()}, finding);
    if (!is_new) entry->second.count += finding.count;
  });
  for (auto& [key, finding] : findings) sink.report(key.second, std::move(finding));
}

}  // namespace refcl::check::kernel
