// What a run sees, and the arguments with which bubblewrap sees to that.
#pragma once

#include <optional>

#include "tools/headway/worker/job/run_folder.hpp"

namespace headway::worker {

/// Why bubblewrap cannot run here, with both remedies. It tries, which blocks for some milliseconds.
[[nodiscard]] std::optional<std::string> sandbox_fault();

class sandbox {
public:
  using paths = std::vector<std::filesystem::path>;

  /// Where a run finds its own folder, and its mirror's objects.
  [[nodiscard]] static run_places inside() { return {"/headway"}; }
  [[nodiscard]] static std::filesystem::path objects_inside() { return inside().root / "objects"; }

  /// `hidden` is kept from a run also where it lies in what the run sees. Links are followed now, before a
  /// run can change one. Throws `std::runtime_error`, with a message for the user, if a path cannot be shown.
  sandbox(const paths& readable, const paths& writable, paths hidden, paths system = usual_system_folders());

  /// Every run sees them, read-only. Under root it sees there only what any user may read.
  [[nodiscard]] static paths usual_system_folders();

  /// What comes before the command. `objects` may be empty. It blocks.
  [[nodiscard]] std::vector<std::string> arguments(const run_places& outside,
                                                   const std::filesystem::path& objects) const;

  /// Like `sandbox_fault`, with these paths.
  [[nodiscard]] std::optional<std::string> fault() const;

private:
  struct mount {
    std::filesystem::path at;
    std::string option;
    std::filesystem::path from;  ///< Empty for `--tmpfs`.
  };

  void show(const std::filesystem::path& given, const std::string& option);
  static const mount* topmost(const std::vector<mount>& all, const std::filesystem::path& at);
  static mount cover(const std::filesystem::path& at, const std::filesystem::path& real);
  paths cover_own_files(std::vector<mount>& all) const;
  void cover_private_files(std::vector<mount>& all) const;
  static paths pin_folders(std::vector<mount>& all, const paths& covered);
  std::vector<std::string> arguments_with(std::vector<mount> own) const;

  std::vector<mount> shown_;
  paths hidden_;
  paths system_;
};

}  // namespace headway::worker
