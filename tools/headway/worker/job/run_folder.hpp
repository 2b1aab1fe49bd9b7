// A run's own folder, and what is put into it before the command starts.
#pragma once

#include <optional>

#include "tools/headway/worker/job/mirror.hpp"

namespace headway::worker {

/// The parts of a run's folder, as seen from wherever that is.
struct run_places {
  std::filesystem::path root;

  std::filesystem::path work() const { return root / "work"; }
  std::filesystem::path home() const { return root / "home"; }
  std::filesystem::path tmp() const { return root / "tmp"; }
  std::filesystem::path payload() const { return root / "payload.json"; }
  std::filesystem::path changed() const { return root / "changed"; }
};

struct wanted_commit {
  std::string mirror;  ///< A name that only this repository has, fit for a file.
  git_remote from;
  std::string commit;  ///< Whole.
  std::string base;  ///< A commit as it is, or a ref for the merge base with that. Empty if all has changed.
  std::vector<std::string> paths;
  bool checkout = true;
};

/// It is removed soon after this goes. Its functions block, and throw `std::system_error` if they cannot
/// write.
class run_folder {
public:
  run_folder(std::shared_ptr<job_folders> folders, std::string_view payload);
  ~run_folder();
  run_folder(const run_folder&) = delete;
  run_folder& operator=(const run_folder&) = delete;

  /// Fetches the commit, lists what it changes and checks it out. False, and no checkout, if the change
  /// touches none of the paths. A damaged mirror is replaced. Throws `git_failure`.
  [[nodiscard]] bool fill(const git& tool, const wanted_commit& wanted);
  /// Tells the checkout where the run will find `objects`.
  void find_objects_at(const std::filesystem::path& place) const;

  const run_places& places() const { return places_; }
  int lock() const { return own_->lock(); }
  const std::string& base_commit() const { return base_commit_; }
  /// The mirror's, which the checkout borrows. Empty without a checkout.
  const std::filesystem::path& objects() const { return objects_; }

private:
  bool fill_from_mirror(const git& tool, const wanted_commit& wanted);
  bool list_changes(const git& tool, const wanted_commit& wanted) const;
  void check_out(const git& tool, const std::string& commit);

  std::shared_ptr<job_folders> folders_;
  std::optional<held_folder> own_;
  run_places places_;
  std::optional<mirror> mirror_;
  std::string base_commit_;
  std::filesystem::path objects_;
};

}  // namespace headway::worker
