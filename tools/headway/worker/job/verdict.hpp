// What becomes of a job's item, and what its comment says.
#pragma once

#include "tools/headway/worker/command/execution.hpp"
#include "tools/headway/worker/job/comment.hpp"
#include "tools/headway/worker/job/event.hpp"
#include "tools/headway/worker/job/git.hpp"
#include "tools/headway/worker/job/settings.hpp"

namespace headway::worker {

/// What a run has printed. Unless its comment is `markdown`, all of it is `output`.
struct transcript {
  excerpt output;
  excerpt errors;
};

/// Makes the reports on one item. What it is given must outlive it.
class judge {
public:
  judge(std::string job, const job_settings& settings, const job_event& event)
      : job_{std::move(job)}, settings_{settings}, event_{event} {}

  /// Nothing if the worker stopped it, whatever it then exited with.
  [[nodiscard]] std::optional<report> on_run(const execution& ran, const transcript& printed) const;
  [[nodiscard]] report on_untouched_paths() const;
  /// Its command has not started. `cause` is masked.
  [[nodiscard]] report on_failed_checkout(git_failure::cause_type kind, const std::string& cause) const;

private:
  std::string heading(std::string_view verdict, const std::string& cause) const;
  void post(report& said, const std::string& markdown, bool create = true) const;

  std::string job_;
  const job_settings& settings_;
  const job_event& event_;
};

}  // namespace headway::worker
