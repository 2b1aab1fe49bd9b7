#include "store/backup/backup_file.hpp"

#include <array>
#include <fstream>

#include <boost/endian/conversion.hpp>
#include <fmt/core.h>

#include "store/backend/files.hpp"
#include "store/backend/new_file.hpp"
#include "store/format/archive.hpp"
#include "store/format/seal.hpp"
#include "store/meta.hpp"

namespace headway::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "Headway backup\n";
constexpr std::size_t frame_target = std::size_t{256} << 10U;

using frame_length = std::array<unsigned char, sizeof(std::uint32_t)>;

bool begins_as_backup(std::istream& in) {
  std::string start(first_line.size(), '\0');
  return in.read(start.data(), std::ssize(start)) && start == first_line;
}

bool may_be_replaced(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  std::ifstream in{file, std::ios::binary};
  return fs::is_empty(file) || begins_as_backup(in);
}

class frame_writer {
public:
  explicit frame_writer(new_file& out) : out_{out} { out_.write(first_line); }

  void put(std::string content) {
    const std::string frame = seal(key_of(count_++), std::move(content));
    frame_length length{};
    boost::endian::store_big_u32(length.data(), static_cast<std::uint32_t>(frame.size()));
    out_.write({reinterpret_cast<const char*>(length.data()), length.size()});
    out_.write(frame);
  }

private:
  new_file& out_;
  std::int64_t count_ = 0;
};

class frame_reader {
public:
  explicit frame_reader(const fs::path& file) : in_{file, std::ios::binary} {
    if (!in_) fail_on(file, "open");
    if (!fs::is_regular_file(file) || !begins_as_backup(in_))
      throw failure{fmt::format("{} is not a file that headway backup wrote; if it is compressed, unpack it",
                                file.string())};
    size_ = fs::file_size(file);
  }

  /// Lasts until the next call. Throws `damaged`.
  std::string_view next() {
    read(sizeof(frame_length));
    read(boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(buffer_.data())));
    return unseal(key_of(count_++), buffer_);
  }

  std::uint64_t position() const { return position_; }
  std::uint64_t size() const { return size_; }

private:
  void read(std::size_t count) {
    if (count > size_ - position_) throw damaged{"it ends too soon"};
    buffer_.resize(count);
    if (!in_.read(buffer_.data(), std::ssize(buffer_))) throw damaged{"it cannot be read"};
    position_ += count;
  }

  std::ifstream in_;
  std::string buffer_;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = first_line.size();
  std::int64_t count_ = 0;
};

template <class... T>
std::string encoded(const T&... values) {
  encoder out;
  out(values...);
  return out.take();
}

backup_summary read_frames(frame_reader& frames, const fs::path& file, const std::function<void(row)>& take,
                           meter& progress) {
  backup_summary summary{.bytes = frames.size()};
  std::int64_t format = 0;
  decoder header{frames.next()};
  header(format);
  expect_format(format, file.string());
  header(summary.taken_at);

  constexpr unsigned to_mebibytes = 20;
  progress.begin("reading the backup, in MiB", frames.size() >> to_mebibytes);
  for (std::uint64_t shown = 0;;) {
    decoder batch{frames.next()};
    if (batch.rest().empty()) break;
    while (!batch.rest().empty()) {
      row next{.value = ""};
      batch(next.in, next.key, *next.value);
      ++summary.rows.sound[next.in];
      take(std::move(next));
    }
    const std::uint64_t done = frames.position() >> to_mebibytes;
    progress.advance(static_cast<std::int64_t>(done - std::exchange(shown, done)));
  }
  decoder{frames.next()}(summary.rows.damaged);
  if (frames.position() != frames.size()) throw damaged{"something follows its end"};
  return summary;
}

}  // namespace

backup_summary write_backup(snapshot& from, const fs::path& file, meter& progress) {
  if (fs::exists(file) && !may_be_replaced(file))
    throw failure{fmt::format("{} exists and is not a backup; give the name of a new file", file.string())};

  backup_summary summary{.taken_at = wall_time()};
  new_file out{file};
  frame_writer frames{out};
  frames.put(encoded(format_of(from).value_or(format_version), summary.taken_at));
  std::string batch;
  const auto add = [&](const row& next) {
    if (batch.size() >= frame_target) frames.put(std::exchange(batch, {}));
    batch += encoded(next.in, next.key, *next.value);
  };
  summary.rows = read_rows(from, add, progress);
  if (!batch.empty()) frames.put(std::move(batch));
  frames.put({});
  frames.put(encoded(summary.rows.damaged));
  out.publish();
  summary.bytes = fs::file_size(file);
  return summary;
}

backup_summary read_backup(const fs::path& file, const std::function<void(row)>& take, meter& progress) {
  frame_reader frames{file};
  try {
    return read_frames(frames, file, take, progress);
  } catch (const damaged& cause) {
    throw failure{fmt::format("{} is damaged near byte {}: {}; use another backup", file.string(),
                              frames.position(), cause.what())};
  }
}

}  // namespace headway::store
