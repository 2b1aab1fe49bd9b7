#include "tools/headway/worker/process/process.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ranges>
#include <system_error>

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/base/ensure.hpp"
#include "store/base/system.hpp"

namespace headway::worker {
namespace {

bool is_runnable(const std::filesystem::path& file) {
  std::error_code ignored;
  return is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

std::vector<char*> c_strings(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// All that the child needs, made beforehand, since it may not allocate.
struct exec_plan {
  const launch& how;
  const char* program;
  char* const* argv;
  char* const* variables;
  volatile int failure = 0;  ///< The child's `errno`. It shares our memory until it has become the program.
};

[[noreturn]] void become_program(exec_plan& plan) {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  // A session rather than just a group: a prompt on the terminal then fails instead of hanging.
  bool ready = setsid() >= 0 && prctl(PR_SET_PDEATHSIG, plan.how.ends_with_thread ? SIGTERM : 0) == 0;
  int target = 0;
  for (const int source : {plan.how.input, plan.how.output, plan.how.errors}) {
    ready = ready && (source == target || dup2(source, target) >= 0);
    ++target;
  }
  closefrom(target);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  if (ready && (plan.how.folder.empty() || chdir(plan.how.folder.c_str()) == 0))
    execve(plan.program, plan.argv, plan.variables);
  plan.failure = errno;
  _exit(127);
}

/// `posix_spawn` cannot tie a child's life to ours, and `fork` copies a large server's page tables.
[[gnu::noinline]] pid_t start_child(exec_plan& plan) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);  // None of our handlers may run in the child.
  // NOLINTNEXTLINE(bugprone-unsafe-functions,clang-analyzer-security.insecureAPI.vfork): see above.
  const pid_t id = vfork();
  if (id == 0) become_program(plan);  // NOLINT(clang-analyzer-unix.Vfork): it only makes system calls.
  if (id < 0) plan.failure = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return id;
}

void reap(pid_t id) {
  while (waitpid(id, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

pid_t start_process(const launch& how) {
  ensure(!how.argv.empty(), "a launch names a program");
  const std::filesystem::path program = absolute(find_program(how.argv.front()));
  std::vector<std::string> words = how.argv;
  std::vector<std::string> assignments;
  assignments.reserve(how.variables.size());
  for (const auto& [name, value] : how.variables) assignments.push_back(fmt::format("{}={}", name, value));
  const std::vector<char*> argv = c_strings(words);
  const std::vector<char*> variables = c_strings(assignments);

  exec_plan plan{how, program.c_str(), argv.data(), variables.data()};
  const pid_t id = start_child(plan);
  if (plan.failure == 0) return id;
  if (id > 0) reap(id);
  const bool bad_script = plan.failure == ENOEXEC || plan.failure == ENOENT;
  throw_errno(fmt::format("cannot start {}{}", how.argv.front(),
                          bad_script ? " (a script needs a valid #! line, and Unix line endings)" : ""),
              plan.failure);
}

environment current_environment() {
  environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto sign = text.find('='); sign != std::string_view::npos)
      variables.emplace(text.substr(0, sign), text.substr(sign + 1));
  }
  return variables;
}

void hide_environment() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    char* const shown = std::exchange(*entry, strdup(*entry));
    explicit_bzero(shown, std::strlen(shown));
  }
}

std::filesystem::path find_program(const std::string& name) {
  if (name.contains('/')) {
    if (is_runnable(name)) return name;
    const bool exists = access(name.c_str(), F_OK) == 0;
    throw std::runtime_error{fmt::format("cannot run {}: {}", name,
                                         exists ? "it is not an executable file" : "there is no such file")};
  }
  const std::string path = environment_variable("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const auto folder : std::views::split(path, ':'))
    if (auto file = std::filesystem::path{std::string_view{folder}} / name; is_runnable(file)) return file;
  throw std::runtime_error{fmt::format("cannot run \"{}\": it is not on PATH, and no shell is involved{}",
                                       name, is_runnable(name) ? "; write ./" + name : "")};
}

ending ending_of(const siginfo_t& child) {
  if (child.si_code == CLD_EXITED) return {.status = child.si_status};
  return {.status = 128 + child.si_status, .signal = child.si_status};
}

process::process(const launch& how) : id_{start_process(how)} {}

process::~process() {
  signal_group(SIGKILL);
  reap(id_);
}

std::optional<ending> process::wait(duration limit) const {
  if (limit > duration{}) {
    const descriptor ended =
        opened(static_cast<int>(syscall(SYS_pidfd_open, id_, 0)), "cannot watch a child process");
    pollfd request{.fd = ended.get(), .events = POLLIN};
    while (poll(&request, 1, static_cast<int>(limit.count())) < 0 && errno == EINTR) {
    }
  }
  siginfo_t state{};
  if (waitid(P_PID, static_cast<id_t>(id_), &state, WEXITED | WNOHANG | WNOWAIT) < 0)
    throw_errno("cannot wait for a child process");
  if (state.si_pid == 0) return std::nullopt;
  return ending_of(state);
}

void process::signal_group(int number) const {
  kill(-id_, number);
}

}  // namespace headway::worker
