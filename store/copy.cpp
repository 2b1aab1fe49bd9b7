#include "store/copy.hpp"

#include <algorithm>
#include <numeric>

#include <boost/container_hash/hash.hpp>
#include <fmt/core.h>

#include "store/base/text.hpp"
#include "store/format/rows.hpp"
#include "store/format/seal.hpp"
#include "store/meta.hpp"

namespace headway::store {
namespace {

constexpr std::size_t max_load_bytes = std::size_t{4} << 20U;

std::size_t digest_of(snapshot& store, table of, meter& progress) {
  std::size_t digest = 0;
  store.walk(of, [&](std::string_view key, std::string_view value) {
    boost::hash_combine(digest, std::pair{key, value});
    progress.advance(1);
  });
  return digest;
}

}  // namespace

std::int64_t row_counts::total() const {
  return std::reduce(sound.values.begin(), sound.values.end());
}

std::optional<std::int64_t> size_of(snapshot& all) {
  std::int64_t sum = 0;
  for (const table which : tables_in(all)) {
    const auto size = all.size_of(which);
    if (!size) return std::nullopt;
    sum += *size;
  }
  return sum;
}

row_counts read_rows(snapshot& from, const std::function<void(row)>& take, meter& progress) {
  row_counts counts;
  progress.begin("copying rows", size_of(from));
  for (const table which : tables_in(from)) {
    std::int64_t unseen = from.size_of(which).value_or(0);
    from.walk(which, [&](std::string_view key, std::string_view value) {
      --unseen;
      const bool sound = is_sealed(key, value);
      ++(sound ? counts.sound[which] : counts.damaged);
      if (sound) take({which, std::string{key}, std::string{value}});
      progress.advance(1);
    });
    counts.damaged += std::max<std::int64_t>(unseen, 0);
  }
  return counts;
}

bool is_empty(snapshot& store) {
  return std::ranges::all_of(tables_in(store),
                             [&](table each) { return store.scan(each, {.limit = 1}).empty(); });
}

loader::loader(backend& into, std::string_view flag) : into_{into}, flag_{flag} {
  add(meta_row(flag_, 1));
  flush();
}

void loader::add(row next) {
  batch_bytes_ += sizeof(row) + next.key.size() + (next.value ? next.value->size() : 0);
  batch_.push_back(std::move(next));
  if (batch_bytes_ >= max_load_bytes) flush();
}

void loader::flush() {
  normalise(batch_);
  if (!batch_.empty() && !into_.write(batch_))
    throw failure{fmt::format("the store has no room for more than {}; free disk space or raise max_store",
                              format_size(into_.space().used))};
  batch_.clear();
  batch_bytes_ = 0;
}

void loader::finish() {
  add({table::meta, flag_, std::nullopt});
  flush();
}

row_counts copy(snapshot& from, backend& to, meter& progress) {
  loader into{to};
  const row_counts counts = read_rows(from, [&](row next) { into.add(std::move(next)); }, progress);
  if (counts.damaged > 0) throw damaged{"the store has damaged rows; run headway check"};
  into.finish();
  return counts;
}

std::optional<table> first_difference(snapshot& one, snapshot& other, meter& progress) {
  progress.begin("comparing rows", size_of(one));
  meter unheard;
  for (const table which : tables_in(one))
    if (digest_of(one, which, progress) != digest_of(other, which, unheard)) return which;
  return std::nullopt;
}

}  // namespace headway::store
