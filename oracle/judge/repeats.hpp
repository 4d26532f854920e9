// The latest launches that were examined, for a program that repeats one on the same data with the same results, as a
// timing loop does. A trace stores equal bytes once, so equal positions stand for equal contents. All jobs share it.
#pragma once

#include "oracle/judge/judge.hpp"

namespace refcl::oracle {

// Not for a program with variables.
class Repeats {
 public:
  std::optional<Examination> find(const trace::Step& step, const std::vector<Runs>& blank) const;
  void add(const trace::Step& step, const std::vector<Runs>& blank, const Examination& examination);

 private:
  struct Entry {
    std::vector<Runs> blank;
    Examination examination;
  };
  struct State {
    std::map<std::string, std::shared_ptr<const Entry>> entries;
    std::size_t weight = 0;
  };

  Guarded<State> state_;
};

}  // namespace refcl::oracle
