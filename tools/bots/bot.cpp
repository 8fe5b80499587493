#include "tools/bots/bot.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace posewire::bots {
namespace {

constexpr int kLongestEventDelaySeconds = 60;

}  // namespace

Result<Bot> Bot::connect(std::string name, const Settings& settings, Totals& totals) {
  const Role role = settings.analog ? Role::kOwner : Role::kViewer;
  const Result<Token> token = settings.token_for(name, role);
  if (!token) return token.error();
  Result<Client> client = Client::connect(
      *token, {.mode = settings.mode,
               .tolerance = settings.tolerance,
               .budget = settings.budget,
               .fresh_token = [&settings, name, role] { return *settings.token_for(name, role); },
               .motion_tolerance = settings.motion_tolerance});
  if (!client) return client.error();
  return Bot(std::move(name), *std::move(client), settings, totals);
}

Bot::Bot(std::string name, Client client, const Settings& settings, Totals& totals)
    : name_(std::move(name)),
      client_(std::move(client)),
      patience_(2 * std::chrono::seconds(settings.timeout)),
      totals_(&totals) {
  if (settings.analog) pilot_.emplace(name_, settings, totals);
}

// Such an event comes ahead of the truth's, so the pilot checks it.
bool Bot::is_predicted(const Event& event) const {
  return pilot_ && event.kind != EventKind::kEntered && event.kind != EventKind::kLeft &&
         pilot_->owns(event.character, *truth_);
}

void Bot::expect(const Event& event) {
  if (!is_predicted(event)) ledger_->expect(event);
}

Tick Bot::settled_through() const {
  return pilot_ && is_connected() && !done_ ? pilot_->settled_through(client_)
                                            : std::numeric_limits<Tick>::max();
}

// An event that is still on its way when a connection ends is not owed.
void Bot::settle_what_was_heard() {
  if (!ledger_ || !ledger_->heard_through()) return;
  ledger_->settle_through(std::min(*ledger_->heard_through(), truth_->finished()));
}

void Bot::open_ledger() {
  ledger_.reset();
  if (truth_ == nullptr) return;
  ledger_.emplace(name_, truth_->room().rate(), totals_->events);
  settled_ = truth_->finished();
}

void Bot::follow(Truth* truth) {
  settle_what_was_heard();
  done_ = is_retiring();
  truth_ = truth;
  if (pilot_) pilot_->start_again();
  open_ledger();
}

void Bot::count_traffic(Instant now) {
  const ClientStats stats = client_.stats();
  totals_->bytes += stats.bytes_received - counted_.bytes_received;
  totals_->bytes_sent += stats.bytes_sent - counted_.bytes_sent;
  totals_->updates += stats.poses_received - counted_.poses_received;
  counted_ = stats;
  if (!was_connected_) return;
  totals_->client_seconds += to_seconds(now - updated_at_);
  totals_->delay_seconds += to_seconds(now - updated_at_) * stats.delay;
}

void Bot::receive(std::span<const Event> events) {
  for (const Event& event : events) {
    if (truth_->covers(event.character) && !is_predicted(event)) ledger_->receive(event);
  }
}

void Bot::take_events() {
  if (!ledger_) {
    // In a shared room, a long wait would pile up other people's.
    constexpr std::size_t kMostEarly = 1 << 16;
    if (early_.events().size() > kMostEarly) early_.clear();
    for (const Event& event : client_.events()) early_.add(event);
    return;
  }
  if (joined_by_) ledger_->joined_by(*joined_by_);
  receive(early_.events());
  early_.clear();
  receive(client_.events());
  const Tick second = truth_->room().options().tick_rate;
  if (is_retiring() || truth_->finished() < settled_ + second) return;
  settled_ = truth_->finished();
  settle_what_was_heard();
  ledger_->settle_through(settled_ - kLongestEventDelaySeconds * second);
}

void Bot::update(Instant now) {
  if (done_) return;
  client_.update(now);
  if (is_connected()) {
    totals_->joins += was_connected_ ? 0 : 1;
    if (!joined_by_ && client_.newest_tick() > 0) joined_by_ = client_.newest_tick();
    if (!is_retiring() && ledger_) count_traffic(now);
  } else if (client_.close_reason()) {
    totals_->last_loss = client_.close_reason()->message;
  }
  take_events();
  if (pilot_ && truth_ != nullptr && is_connected()) {
    pilot_->listen(client_, *truth_);
    if (!is_retiring()) pilot_->play(client_, *truth_);
  }
  if (was_connected_ && !is_connected()) {
    ++totals_->connections_lost;
    counted_ = {};
    early_.clear();
    joined_by_.reset();
    follow(truth_);
  }
  was_connected_ = is_connected();
  updated_at_ = now;
  if (is_retiring() && !done_) try_to_finish(now);
}

std::span<const Character> Bot::to_draw() const {
  return is_retiring() ? std::span<const Character>() : client_.characters();
}

void Bot::retire(Instant now) {
  if (is_retiring()) return;
  retirement_ = {truth_ != nullptr ? truth_->finished() : 0, now + patience_};
  done_ = truth_ == nullptr;
}

std::size_t Bot::characters_not_seen() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(truth_->room().characters(), [this](const auto& character) {
        return character->info().first_tick <= retirement_->tick &&
               !truth_->is_despawned(character->name()) && !ledger_->has_seen(character->name());
      }));
}

void Bot::try_to_finish(Instant now) {
  const bool has_all =
      is_connected() && ledger_->has_all_through(retirement_->tick) && characters_not_seen() == 0;
  if (!has_all && now < retirement_->deadline) return;
  done_ = true;
  if (!is_connected()) return;
  ledger_->settle_through(retirement_->tick);
  totals_->never_seen += characters_not_seen();
}

}  // namespace posewire::bots
