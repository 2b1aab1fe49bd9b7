// The files that a child process is given.
#pragma once

#include <cerrno>
#include <string>
#include <string_view>

#include "store/base/descriptor.hpp"

namespace headway::worker {

[[noreturn]] void throw_errno(const std::string& what, int number = errno);

/// Takes what a system call returned. If that failed, throws `std::system_error` about `what`.
[[nodiscard]] descriptor opened(int number, const char* what);

/// All of a file in memory, wherever its position is.
[[nodiscard]] std::string contents_of(int file);

/// A file without a path. As a child's input it needs no feeding, and as its output no draining.
class memory_file {
public:
  /// `label` shows in `/proc`.
  explicit memory_file(std::string_view bytes = {}, const char* label = "headway");

  int get() const { return file_.get(); }
  [[nodiscard]] std::string contents() const { return contents_of(get()); }

private:
  descriptor file_;
};

/// The label of a command's standard input.
inline constexpr const char* payload_label = "headway-payload";

/// Whether our own standard input is what a worker gave its command.
[[nodiscard]] bool reads_payload();

}  // namespace headway::worker
