#include "actors/rules/turns/lock_lines.hpp"

namespace headway::rules {

lock_line& lock_lines::line_named(const std::string& lock) {
  auto& [name, line] = *lines_.try_emplace(lock).first;
  line.name = &name;
  return line;
}

void lock_lines::tell_later(lock_line& line) {
  if (!std::exchange(line.to_tell, true)) to_tell_.push_back(&line);
}

void lock_lines::touch(lock_line& line) {
  if (!std::exchange(line.to_admit, true)) to_admit_.push_back(&line);
  tell_later(line);
}

void lock_lines::assign(queued_lineage& it, std::string_view lock) {
  if (needs_lock(it, lock)) return;
  if (lock_line* const old = std::exchange(it.line, nullptr)) {
    if (old->admitted == &it) old->admitted = nullptr;
    --old->lineages;
    touch(*old);
  }
  if (!lock.empty()) ++(it.line = &line_named(std::string{lock}))->lineages;
}

void lock_lines::join(queued_lineage& it) {
  it.line->waiting.insert(&it);
  touch(*it.line);
}

void lock_lines::leave(queued_lineage& it) {
  if (it.line->waiting.erase(&it) > 0) touch(*it.line);
}

void lock_lines::shut(lock_line& line) {
  line.shut = true;
  touch(line);
}

void lock_lines::open(const std::string& lock) {
  lock_line& line = line_named(lock);
  line.shut = false;
  line.told.reset();
  touch(line);
}

lock_line* lock_lines::next_to_admit() {
  for (; !to_admit_.empty(); to_admit_.pop_back()) {
    lock_line& line = *to_admit_.back();
    if (line.admitted != line.head()) return &line;
    line.to_admit = false;
  }
  return nullptr;
}

named_bids lock_lines::take_bids(bool attended) {
  if (std::exchange(attended_, attended) != attended)
    for (auto& each : lines_) tell_later(each.second);
  named_bids bids;
  for (lock_line* line : std::exchange(to_tell_, {})) {
    line->to_tell = false;
    lock_bid bid{std::ssize(line->waiting)};
    if (attended && bid.waiting > 0) bid.first = place_in_line(**line->waiting.begin());
    if (std::exchange(line->told, bid) != bid) bids.emplace_back(*line->name, std::move(bid));
    if (line->lineages == 0) lines_.erase(lines_.find(*line->name));
  }
  return bids;
}

}  // namespace headway::rules
