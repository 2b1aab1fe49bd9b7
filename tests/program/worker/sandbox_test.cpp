// With bubblewrap itself, and a folder of the test's own among the system's.
#include "tools/headway/worker/job/sandbox.hpp"

#include <fstream>

#include <catch2/catch.hpp>
#include <unistd.h>

#include "tests/support/temp_folder.hpp"
#include "tools/headway/worker/job/tool.hpp"

namespace headway::worker {
namespace {

struct sandbox_rig {
  sandbox_rig() {
    for (const auto& each : {places.work(), places.home(), places.tmp(), system}) create_directories(each);
    std::ofstream{places.payload()} << "{}";
    folders.push_back(system);
  }

  /// The file's text is its name.
  void make(const std::string& name, int mode) const {
    create_directories((system / name).parent_path());
    permissions((system / name).parent_path(), std::filesystem::perms{0755});
    std::ofstream{system / name} << name << '\n';
    permissions(system / name, static_cast<std::filesystem::perms>(mode));
  }

  /// `outside` is a script in which `"$@"` is the run. Both start in the system's folder.
  std::string output_of(const sandbox& box, const std::string& script,
                        const std::string& outside = R"("$@")") const {
    std::vector<std::string> words{"sh", "-c", R"(cd "$0"; )" + outside, system};
    std::ranges::move(box.arguments(places, {}), std::back_inserter(words));
    words.insert(words.end(), {"sh", "-c", R"(cd "$0"; )" + script, system});
    return run_tool(std::move(words), current_environment()).output;
  }

  test::temp_folder scratch;
  run_places places{scratch.path() / "run"};
  std::filesystem::path system = scratch.path() / "system";
  sandbox::paths folders = sandbox::usual_system_folders();
};

TEST_CASE("a run under root reads in the system's folders only what any user may") {
  if (geteuid() != 0 || sandbox_fault()) {
    WARN("skipped: it needs root and bubblewrap");
    return;
  }
  const sandbox_rig on;
  for (const char* each : {"public", "closed/inner"}) on.make(each, 0644);
  for (const char* each : {"private", "given", "state/old"}) on.make(each, 0600);
  on.make("deep/of-the-group", 0640);
  for (const char* each : {"closed", "state"})
    permissions(on.system / each, std::filesystem::perms::owner_all);
  const sandbox box{{on.system / "given"}, {on.system / "state"}, {}, on.folders};
  CHECK(on.output_of(box, "echo new >state/new; cat * */*") == "given\npublic\nnew\nstate/old\n");

  remove(on.system / "private");
  on.make("later", 0600);
  CHECK(on.output_of(box, "cat later public") == "public\n");
}

TEST_CASE("a file of Headway's own stays hidden when it is replaced during a run") {
  if (sandbox_fault()) {
    WARN("skipped: it needs bubblewrap");
    return;
  }
  const sandbox_rig on;
  for (const char* each : {"bot/secret", "bot/script"}) on.make(each, 0644);
  create_symlink("script", on.system / "bot/link");
  const sandbox box{{}, {}, {on.system / "bot/secret"}, on.folders};
  const std::string run =
      "echo planted >bot/planted; touch /tmp/began; until [ -e /tmp/replaced ]; do sleep 0.01; done; cat "
      "bot/*";
  const std::string replace = R"(timeout 20 "$@" &
      timeout 20 sh -c 'until [ -e ../run/tmp/began ]; do sleep 0.01; done'
      echo newer >next; mv next bot/secret; touch ../run/tmp/replaced; wait)";
  CHECK(on.output_of(box, run, replace) == "bot/script\nbot/script\n");
}

}  // namespace
}  // namespace headway::worker
