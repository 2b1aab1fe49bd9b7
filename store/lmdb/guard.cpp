#include "store/lmdb/guard.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "store/backend/backend.hpp"

namespace headway::store {
namespace {

/// Set while this thread is inside LMDB.
thread_local const std::string* last_words_here = nullptr;

std::array<struct sigaction, NSIG> earlier_actions;

void on_fault(int signal, siginfo_t* about, void*) {
  if (last_words_here) {
    [[maybe_unused]] const auto written =
        ::write(STDERR_FILENO, last_words_here->data(), last_words_here->size());
    ::_exit(1);
  }
  // It is not the file's doing. A fault happens again on return; a signal that was sent does not.
  ::sigaction(signal, &earlier_actions[signal], nullptr);
  if (about->si_code <= 0) std::raise(signal);
}

void catch_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  // LMDB's own assertions abort.
  for (const int signal : {SIGBUS, SIGSEGV, SIGFPE, SIGABRT})
    ::sigaction(signal, &action, &earlier_actions[signal]);
}

}  // namespace

file_guard::file_guard(const std::filesystem::path& file)
    : file_{file.string()},
      last_words_{
          fmt::format("headway: {} is damaged, or the disk cannot read it; restore a backup\n", file_)} {
  static std::once_flag installed;
  std::call_once(installed, catch_faults);
}

void file_guard::fail(const lmdb::error& cause) const {
  const int code = cause.code();
  // LMDB knows each of a store's readers by its process id, and locks that number.
  if (code == EAGAIN)
    throw failure{fmt::format(
        "{} is open in a process that has the same id as this one, {}, as happens in a second container; run "
        "this command in the server's own container, as with `docker compose exec`",
        file_, ::getpid())};
  const bool damage = code == MDB_CORRUPTED || code == MDB_PAGE_NOTFOUND || code == MDB_INVALID;
  throw failure{fmt::format("{}{}: {}{}", file_, damage ? " is damaged" : "", mdb_strerror(code),
                            damage ? "; restore a backup" : "")};
}

file_guard::scope::scope(const std::string& last_words)
    : outer_{std::exchange(last_words_here, &last_words)} {}

file_guard::scope::~scope() {
  last_words_here = outer_;
}

}  // namespace headway::store
