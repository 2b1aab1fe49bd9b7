#include "tools/headway/worker/job/run_folder.hpp"

#include <fstream>

#include <boost/algorithm/string/trim.hpp>

#include "store/base/log.hpp"

namespace headway::worker {
namespace {

void write_run_file(const std::filesystem::path& file, std::string_view text) {
  if (!(std::ofstream{file, std::ios::binary} << text << std::flush))
    throw_errno("cannot write " + file.string());
}

/// Git does not always say why it could not write a file.
bool is_disk_full(const std::filesystem::path& folder) {
  constexpr std::uintmax_t next_to_nothing = std::uintmax_t{1} << 20U;
  return space(folder).available < next_to_nothing;
}

/// Every repository has it, under either kind of hash.
std::string empty_tree_for(std::string_view commit) {
  const std::string_view sha1 = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
  return std::string{commit.size() == sha1.size()
                         ? sha1
                         : "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"};
}

}  // namespace

run_folder::run_folder(std::shared_ptr<job_folders> folders, std::string_view payload)
    : folders_{std::move(folders)}, own_{folders_->new_run()}, places_{own_->path()} {
  for (const auto& each : {places_.work(), places_.home(), places_.tmp()}) create_directory(each);
  write_run_file(places_.payload(), payload);
}

run_folder::~run_folder() {
  own_.reset();
  mirror_.reset();
  folders_->sweep_soon();
}

bool run_folder::fill(const git& tool, const wanted_commit& wanted) {
  for (bool last = false;; last = true) {
    mirror_.emplace(*folders_, wanted.mirror);
    try {
      last = last || mirror_->is_new();
      return fill_from_mirror(tool, wanted);
    } catch (const git_failure& failure) {
      if (failure.cause == git_failure::local && is_disk_full(places_.root))
        throw git_failure{git_failure::machine, std::string{"the disk is full: "} + failure.what()};
      if (failure.cause != git_failure::local || last) throw;
      spdlog::warn("the mirror of {} may be damaged, and is made anew: {}", wanted.from.url, failure.what());
    }
    folders_->give_up(mirror_->folder());
    remove_all(places_.work());
    create_directory(places_.work());
  }
}

bool run_folder::fill_from_mirror(const git& tool, const wanted_commit& wanted) {
  base_commit_ = mirror_->fetch(tool, wanted.from, wanted.commit, wanted.base);
  if (base_commit_.starts_with("refs/"))
    base_commit_ = boost::trim_copy(tool.run("find the merge base", mirror_->folder().path(),
                                             {"merge-base", wanted.commit, base_commit_}));
  if (!list_changes(tool, wanted)) return false;
  if (wanted.checkout) check_out(tool, wanted.commit);
  return true;
}

bool run_folder::list_changes(const git& tool, const wanted_commit& wanted) const {
  const std::filesystem::path& repository = mirror_->folder().path();
  std::vector<std::string> arguments{"diff-tree",
                                     "-r",
                                     "--name-only",
                                     "--no-renames",
                                     base_commit_.empty() ? empty_tree_for(wanted.commit) : base_commit_,
                                     wanted.commit,
                                     "--"};
  write_run_file(places_.changed(), tool.run("list what has changed", repository, arguments));
  if (wanted.paths.empty()) return true;
  arguments.insert(arguments.end(), wanted.paths.begin(), wanted.paths.end());
  try {
    return !tool.run("match the job's paths", repository, std::move(arguments)).empty();
  } catch (git_failure& failure) {
    if (failure.cause == git_failure::local)
      failure.cause = git_failure::unfit;  // The trees have just been read.
    throw;
  }
}

void run_folder::check_out(const git& tool, const std::string& commit) {
  const std::filesystem::path repository = places_.work() / ".git";
  objects_ = mirror_->folder().path() / "objects";
  tool.init(repository, commit);
  tool.borrowing(objects_).run("check out " + commit, repository,
                               {"checkout", "--quiet", "--detach", commit, "--"});
}

void run_folder::find_objects_at(const std::filesystem::path& place) const {
  if (!objects_.empty())
    write_run_file(places_.work() / ".git/objects/info/alternates", place.string() + '\n');
}

}  // namespace headway::worker
