#pragma once

#include <vector>

#include "tests/actors/simulation/world/network.hpp"
#include "tests/actors/simulation/world/workers.hpp"

namespace headway::sim {

/// Produces results for the publication lane, often the same one twice, and moves an older queue in.
class pipeline {
public:
  pipeline(const scene& in, network& wire, workers& crew);

  void publish();
  void import_rows();
  void reconcile();

  /// An operator lowers or raises a fence.
  void set_fence();

  /// Sends each target's highest tuple once more, from the freshest run yet.
  void publish_the_highest();
  void check_the_highest_are_published() const;

private:
  struct target {
    address at;
    std::vector<review_tuple> tuples{{1, 1}};  ///< Rising.
  };

  [[nodiscard]] address now_at(const target& of) const;
  [[nodiscard]] review_tuple some_tuple(target& of) const;
  [[nodiscard]] producer some_run();
  void post(const target& to, const review_tuple& tuple, const producer& made_by);

  const scene& in_;
  network& wire_;
  workers& crew_;

  /// The first has a clean history. The others get imports, and the last has its fence moved too.
  std::vector<target> targets_;
  int runs_ = 0;
};

}  // namespace headway::sim
