// Runs one launch again and again, each time with another use of a driver's freedoms.
#pragma once

#include "oracle/judge/reference.hpp"

namespace refcl::oracle {

class Experiments {
 public:
  // Makes the first run, which shows the freedoms that the kernel has. The arguments must outlive it.
  Experiments(Reference& reference, const Case& subject, const Outcome& outcome, bool may_narrow, std::uint64_t most);

  const Observations& kernel() const { return kernel_; }
  const Limits& limits() const { return limits_; }
  // Those of the bits whose operations the kernel has.
  std::uint32_t among(std::uint32_t operations) const { return kernel_.operations & operations; }
  bool has(abi::variation::Operation operation) const { return among(bit(operation)) != 0; }

  // The results of the first run, which fused no multiply-add. Empty if they depend on chance.
  const trace::Snapshot& unfused() const { return unfused_; }

  // From now on, if that saves time, runs tell only of these bytes, and have refcl's own results elsewhere. Each call
  // names a part of the last one's bytes, which are by block.
  void narrow(std::vector<Runs> bytes);
  bool is_worth_narrowing() const;
  bool is_narrowed() const { return focus_.has_value(); }

  // Without an order of its own, a kernel with atomics runs in the same one each time.
  Trial run(Variation variation, std::optional<Order> order = std::nullopt);

  // Orders that differ as much as they can. Large results get fewer.
  std::vector<Order> orders() const;

  std::uint64_t count() const { return count_; }
  bool is_spent() const { return count_ >= most_; }
  bool has_left_a_range() const { return has_left_a_range_; }

 private:
  Reference& reference_;
  const Case& subject_;
  const Outcome& outcome_;
  const Limits limits_;
  Observations kernel_;
  trace::Snapshot unfused_;
  std::optional<Order> usual_order_;
  std::optional<Focus> focus_;
  bool may_narrow_;
  const std::uint64_t most_;
  std::uint64_t count_ = 1;
  bool has_left_a_range_ = false;
};

inline constexpr std::uint32_t kContractions = bit(abi::variation::Operation::multiply_add) |
                                               bit(abi::variation::Operation::product) |
                                               bit(abi::variation::Operation::sum);

}  // namespace refcl::oracle
