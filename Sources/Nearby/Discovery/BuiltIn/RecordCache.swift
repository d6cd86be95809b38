/// The records heard on one interface, each until it expires (RFC 6762 §10).
struct RecordCache: Sendable {
  typealias Instant = MulticastDNS.Instant

  private struct Entry {
    let heard: Instant
    let lifetime: Duration
    var expiry: Instant
    /// When to ask for it again. Nil once it has been flushed.
    var refresh: Instant?
    /// Whether it came by multicast, where its changes and its goodbye will come too.
    var isConfirmed: Bool = true

    func wantsRefresh(by time: Instant) -> Bool { refresh.map { $0 <= time } ?? false }
  }

  /// Grows whenever a record comes or goes.
  private(set) var changes: Int = 0
  private var entries: [DNSQuestion: [DNSRecord: Entry]] = [:]
  private var count: Int = 0
  /// The part of a lifetime after which to ask. It is earlier than the RFC's 80%, to leave room for
  /// four tries on a lossy link, and random so that one browser's question serves the others.
  private let refreshPoint: Double = .random(in: 0.6...0.62)

  var records: [DNSRecord] { entries.values.flatMap(\.keys) }

  /// When a record next expires or wants refreshing.
  var deadline: Instant? {
    entries.values.flatMap(\.values).map { min($0.expiry, $0.refresh ?? $0.expiry) }.min()
  }

  /// Takes a record from a multicast response.
  mutating func learn(_ answer: DNSAnswer, at now: Instant) {
    let record = answer.record
    // A goodbye counts at once. The RFC's second of grace is for records that several hosts share.
    guard answer.ttl > 0 else { return remove(record) }
    if answer.flushesCache {
      for (other, entry) in entries[record.question, default: [:]] where entry.heard + .seconds(1) < now {
        entries[record.question]?[other]?.expiry = min(entry.expiry, now + .seconds(1))
        entries[record.question]?[other]?.refresh = nil
      }
    }
    let lifetime = Duration.seconds(min(answer.ttl, DiscoveryLimits.recordTTL))
    let refresh = now + lifetime * refreshPoint
    store(Entry(heard: now, lifetime: lifetime, expiry: now + lifetime, refresh: refresh), for: record)
  }

  /// Takes a record that serves until multicast or Avahi confirms it.
  mutating func assume(_ record: DNSRecord, at now: Instant) {
    guard entries[record.question]?[record]?.isConfirmed != true else { return }
    let lifetime = DiscoveryLimits.unconfirmedLifetime
    var entry = Entry(heard: now, lifetime: lifetime, expiry: now + lifetime, refresh: now + lifetime / 2)
    entry.isConfirmed = false
    store(entry, for: record)
  }

  mutating func remove(_ record: DNSRecord) {
    guard entries[record.question]?.removeValue(forKey: record) != nil else { return }
    if entries[record.question]?.isEmpty == true { entries[record.question] = nil }
    count -= 1
    changes += 1
  }

  mutating func expire(at now: Instant) {
    for (record, entry) in entries.values.joined() where entry.expiry <= now { remove(record) }
  }

  /// The questions whose answers are about to expire, and whether any of those is unconfirmed.
  ///
  /// Questions that are due within a second share the packet.
  mutating func takeRefreshes(at now: Instant) -> (questions: Set<DNSQuestion>, hasUnconfirmed: Bool) {
    let waiting = entries.values.joined().filter { $0.value.wantsRefresh(by: now + .seconds(1)) }
    guard waiting.contains(where: { $0.value.wantsRefresh(by: now) }) else { return ([], false) }
    for (record, entry) in waiting {
      entries[record.question]?[record]?.refresh = now + max(entry.lifetime / 10, .seconds(1))
    }
    let confirmed = waiting.filter(\.value.isConfirmed)
    return (Set(confirmed.map(\.key.question)), confirmed.count < waiting.count)
  }

  /// The answers that responders need not repeat: those with half their lifetime left (§7.1).
  func knownAnswers(to question: DNSQuestion, at now: Instant) -> [DNSAnswer] {
    entries[question, default: [:]].compactMap { record, entry in
      let left = entry.expiry - now
      guard entry.isConfirmed, left >= entry.lifetime / 2 else { return nil }
      return DNSAnswer(record: record, ttl: UInt32(left.components.seconds))
    }
  }

  private mutating func store(_ entry: Entry, for record: DNSRecord) {
    if entries[record.question]?[record] == nil {
      if record.type != .ptr, let rivals = entries[record.question],
        rivals.count >= DiscoveryLimits.recordsPerQuestion,
        let oldest = rivals.min(by: { $0.value.heard < $1.value.heard })
      {
        remove(oldest.key)
      }
      guard count < DiscoveryLimits.cachedRecords else { return }
      count += 1
      changes += 1
    }
    entries[record.question, default: [:]][record] = entry
  }
}
