// Many edits of a kind are tried together, and then ever fewer (Zeller and Hildebrandt, "Simplifying and Isolating
// Failure-Inducing Input", 2002).
#include "oracle/reduce/reduction.hpp"

#include <algorithm>

namespace refcl::oracle {
namespace {

// Expanding a macro is the one edit that makes a source longer, and macros may lead to each other for ever.
constexpr unsigned kDeepestMacro = 8;

}  // namespace

std::optional<std::size_t> Reduction::take_first(std::size_t count, const std::function<Candidate(std::size_t)>& make) {
  for (std::size_t next = 0; next < count;) {
    std::vector<Candidate> batch;
    std::vector<std::size_t> numbers;
    for (; next < count && batch.size() < jobs_; ++next) {
      Candidate candidate = make(next);
      if (tried_.contains(candidate.hash())) continue;
      batch.push_back(std::move(candidate));
      numbers.push_back(next);
    }
    std::optional<Success> success = try_(batch);
    for (std::size_t index = 0; index < (success ? success->index + 1 : batch.size()); ++index)
      tried_.insert(batch[index].hash());
    if (!success) continue;
    best_ = std::move(batch[success->index]);
    survey_ = std::move(success->survey);
    return numbers[success->index];
  }
  return std::nullopt;
}

bool Reduction::take_any(const std::vector<Candidate>& candidates) {
  return take_first(candidates.size(), [&](std::size_t index) { return candidates[index]; }).has_value();
}

bool Reduction::shrink_sizes() {
  bool has_changed = false;
  while (take_any(with_fewer_items(best_)) || take_any(with_shorter_buffers(best_, survey_.used))) has_changed = true;
  return has_changed;
}

bool Reduction::simplify_data() {
  bool has_changed = false;
  for (std::size_t block = 0; block < best_.before.size(); ++block) {
    while (take_any(with_plainer_data(best_, block))) has_changed = true;
  }
  return has_changed;
}

std::vector<compiler::Edit> Reduction::edits_of(Kind kind, bool is_backwards) const {
  std::vector<compiler::Edit> edits;
  std::ranges::copy_if(survey_.edits, std::back_inserter(edits), [&](const auto& edit) { return edit.kind == kind; });
  if (is_backwards) std::ranges::reverse(edits);
  return edits;
}

bool Reduction::apply_in_chunks(Kind kind, std::size_t chunk, bool is_backwards) {
  bool has_changed = false;
  for (std::size_t done = 0;; has_changed = true) {
    const std::vector<compiler::Edit> edits = edits_of(kind, is_backwards);
    const auto rest = std::span(edits).subspan(std::min(done, edits.size()));
    const auto taken = take_first((rest.size() + chunk - 1) / chunk, [&](std::size_t index) {
      return best_.edited(rest.subspan(index * chunk, std::min(chunk, rest.size() - index * chunk)));
    });
    if (!taken) return has_changed;
    done += *taken * chunk;
  }
}

bool Reduction::apply_all(Kind kind) {
  const std::vector<compiler::Edit> edits = edits_of(kind, false);
  return !edits.empty() && take_any({best_.edited(edits)});
}

// Later code depends on earlier code, so it goes first.
bool Reduction::apply_most(Kind kind) {
  bool has_changed = false;
  for (std::size_t chunk = edits_of(kind, true).size(); chunk != 0; chunk = chunk == 1 ? 0 : (chunk + 1) / 2)
    has_changed |= apply_in_chunks(kind, chunk, true);
  return has_changed;
}

// What goes may have been the last to use something else.
bool Reduction::remove_unused() {
  bool has_changed = false;
  while (apply_all(Kind::unused)) has_changed = true;
  return apply_most(Kind::unused) || has_changed;
}

// The passes that remove much for few tries come first, and the others wait until those have nothing left.
void Reduction::run() {
  tried_.insert(best_.hash());
  unsigned expansions = 0;
  const auto expand_macros = [&] {
    if (expansions == kDeepestMacro || !apply_all(Kind::macro)) return false;
    ++expansions;
    return true;
  };
  shrink_sizes();
  apply_most(Kind::comment);
  apply_each(Kind::conditionals);
  for (bool has_changed = true; has_changed;) {
    has_changed = remove_unused();
    has_changed |= apply_each(Kind::slice);
    has_changed |= remove_unused();
    has_changed |= apply_most(Kind::statement);
    has_changed |= remove_unused();
    while (expand_macros()) has_changed = true;
    has_changed |= remove_unused();
    has_changed |= apply_each(Kind::control);
    has_changed |= apply_most(Kind::initializer);
    take_any({best_.indented()});  // for a user who stops early
    if (has_changed) continue;
    has_changed |= apply_most(Kind::pragma);
    has_changed |= apply_each(Kind::parameter);
    has_changed |= shrink_sizes();
    has_changed |= simplify_data();
    has_changed |= apply_each(Kind::expression);
  }
  take_any({best_.indented()});
}

}  // namespace refcl::oracle
