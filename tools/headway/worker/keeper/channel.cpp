#include "tools/headway/worker/keeper/channel.hpp"

#include <array>
#include <cstring>

#include <sys/socket.h>

#include "store/base/ensure.hpp"
#include "tools/headway/worker/process/stdio.hpp"

namespace headway::worker {
namespace {

/// A text may be larger than a socket takes at once, so it goes as the last file. A message that has files
/// always has one.
struct envelope {
  explicit envelope(std::span<std::byte> message) : content{message.data(), message.size()} {}
  envelope(const envelope&) = delete;
  envelope& operator=(const envelope&) = delete;

  iovec content;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int) * (channel::max_files + 1))> control{};
  msghdr header{
      .msg_iov = &content, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

std::pair<descriptor, descriptor> channel::make_ends() {
  std::array ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) < 0)
    throw_errno("cannot make a pair of sockets");
  return {descriptor{ends[0]}, descriptor{ends[1]}};
}

bool channel::send_bytes(std::span<std::byte> message, std::string_view text, std::vector<int> files) const {
  ensure(files.size() <= max_files, "a message has room for its files");
  std::optional<memory_file> enclosed;
  if (!text.empty() || !files.empty()) files.push_back(enclosed.emplace(text).get());

  envelope out{message};
  const std::size_t size = files.size() * sizeof(int);
  out.header.msg_controllen = files.empty() ? 0 : CMSG_SPACE(size);
  if (cmsghdr* const rights = CMSG_FIRSTHDR(&out.header)) {
    rights->cmsg_len = CMSG_LEN(size);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), files.data(), size);
  }
  return sendmsg(get(), &out.header, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0;
}

std::optional<enclosure> channel::receive_bytes(std::span<std::byte> message) const {
  envelope in{message};
  ssize_t size = 0;
  // An end that went with messages unread is an error once, and what it had sent still follows.
  while ((size = recvmsg(get(), &in.header, MSG_CMSG_CLOEXEC)) < 0 &&
         (errno == EINTR || errno == ECONNRESET)) {
  }
  if (size <= 0) return std::nullopt;

  enclosure with;
  if (const cmsghdr* const rights = CMSG_FIRSTHDR(&in.header)) {
    std::vector<int> numbers((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(numbers.data(), CMSG_DATA(rights), numbers.size() * sizeof(int));
    for (const int each : numbers) with.files.emplace_back(each);
  }
  if ((in.header.msg_flags & MSG_CTRUNC) != 0) throw_errno("cannot take a message's files", EMFILE);
  if (with.files.empty()) return with;
  with.text = contents_of(with.files.back().get());
  with.files.pop_back();
  return with;
}

}  // namespace headway::worker
