#pragma once

#include "tools/headway/worker/job/git.hpp"
#include "tools/headway/worker/job/job_folders.hpp"

namespace headway::worker {

/// The commits of one repository that its runs have needed. Its functions throw `git_failure`.
class mirror {
public:
  /// The name must be fit for a file. Throws `std::system_error`.
  mirror(job_folders& folders, const std::string& name)
      : folder_{folders.mirror(name)}, fetches_{folders.fetches_into(name)} {}

  const held_folder& folder() const { return folder_; }
  /// It has never had anything, so it cannot be damaged.
  [[nodiscard]] bool is_new() const { return is_empty(folder_.path()); }

  /// Fetches a commit, and a base that is a commit, a ref or empty. Returns what the base is called here,
  /// which is empty if the forge no longer has it.
  std::string fetch(const git& tool, const git_remote& from, const std::string& commit,
                    const std::string& base) const;

private:
  void fetch_shared(const git& tool, const git_remote& from, const std::string& commit,
                    const wanted_refs& wanted) const;
  void fetch_now(const git& tool, const git_remote& from, const std::string& commit,
                 const wanted_refs& wanted) const;

  held_folder folder_;
  std::shared_ptr<fetch_queue> fetches_;
};

}  // namespace headway::worker
