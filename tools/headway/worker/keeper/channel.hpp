// How a worker and its keeper talk. They are the same program, so a message is a struct as it lies in memory.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "store/base/descriptor.hpp"

namespace headway::worker {

/// What travels with a message.
struct enclosure {
  std::string text;
  std::vector<descriptor> files;
};

/// One end of a pair of sockets.
class channel {
public:
  static constexpr std::size_t max_files = 8;

  explicit channel(descriptor end) : end_{std::move(end)} {}
  /// Throws `std::system_error`.
  [[nodiscard]] static std::pair<descriptor, descriptor> make_ends();

  int get() const { return end_.get(); }

  /// Never waits. False if the other end has gone, or does not listen.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  bool send(T message, std::string_view text = {}, std::vector<int> files = {}) const {
    return send_bytes(std::as_writable_bytes(std::span{&message, 1}), text, std::move(files));
  }

  /// Waits for a message. Nothing once the other end has gone.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::optional<enclosure> receive(T& message) const {
    return receive_bytes(std::as_writable_bytes(std::span{&message, 1}));
  }

private:
  bool send_bytes(std::span<std::byte> message, std::string_view text, std::vector<int> files) const;
  std::optional<enclosure> receive_bytes(std::span<std::byte> message) const;

  descriptor end_;
};

}  // namespace headway::worker
