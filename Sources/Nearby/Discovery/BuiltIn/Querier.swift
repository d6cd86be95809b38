import NearbySystem

/// Finds the instances of one service type on one interface. It has no I/O and no clock.
///
/// It opens with a one-shot query, which responders answer within a round trip where a multicast
/// answer takes up to 240 ms. It then keeps the records current by multicast, or leaves that to Avahi.
/// Until either has confirmed a record, further one-shot queries keep it alive.
struct Querier: Sendable {
  typealias Instant = MulticastDNS.Instant

  private(set) var resolution: ServiceResolution

  private let type: DNSName
  private let interface: NetworkInterface
  private let oneShotID: UInt16 = .random(in: 1...UInt16.max)
  private var isOneShotDue: Bool = true
  private var cache: RecordCache = RecordCache()
  /// What Avahi holds, or nil while we do the asking.
  private var avahiRecords: Set<DNSRecord>?
  /// The cache's count of changes when `resolution` was made, or nil if that is out of date anyway.
  private var resolvedChanges: Int?
  private var schedule: [DNSQuestion: Backoff] = [:]

  init(for type: ServiceType, on interface: NetworkInterface) {
    self.type = type.domainName
    self.interface = interface
    resolution = ServiceResolution(of: self.type, in: [], on: interface)
  }

  /// When to call `poll` next, unless something else happens first.
  var deadline: Instant? { (schedule.values.map(\.next) + [cache.deadline].compactMap { $0 }).min() }

  /// Starts afresh on a link that has changed. What `earlier` knew stays listed while it is checked.
  mutating func inherit(from earlier: Querier, at now: Instant) {
    for record in earlier.cache.records { cache.assume(record, at: now) }
  }

  /// Takes the records that Avahi holds for `resolution.questions`. Nil takes the work over from it.
  mutating func rely(onAvahi records: Set<DNSRecord>?, at now: Instant) {
    guard records != avahiRecords else { return }
    if let records {
      for record in records { cache.remove(record) }
    } else {
      for record in avahiRecords ?? [] { cache.assume(record, at: now) }
    }
    avahiRecords = records
    resolvedChanges = nil
  }

  mutating func receive(_ incoming: IncomingDNSMessage, at now: Instant) {
    let message = incoming.message
    guard message.isResponse, incoming.source.port == MulticastDNS.port else { return }
    let answers = relevant(message.answers + message.additionals)
    if !incoming.isOneShotReply {
      for answer in answers { cache.learn(answer, at: now) }
    } else if message.id == oneShotID, interface.isOnLink(incoming.source) {
      for answer in answers where answer.ttl > 0 && avahiRecords?.contains(answer.record) != true {
        cache.assume(answer.record, at: now)
      }
    }
  }

  /// Brings `resolution` up to date, and returns whether it may have changed and what to send now.
  mutating func poll(at now: Instant) -> (hasNews: Bool, outgoing: [OutgoingDNSMessage]) {
    cache.expire(at: now)
    let hasNews = resolvedChanges != cache.changes
    if hasNews { resolve(at: now) }

    var outgoing: [OutgoingDNSMessage] = []
    let refreshes = cache.takeRefreshes(at: now)
    if isOneShotDue || refreshes.hasUnconfirmed {
      isOneShotDue = false
      outgoing.append(.oneShot(DNSMessage(asking: [DNSQuestion(name: type, type: .ptr)], id: oneShotID)))
    }
    var due = refreshes.questions.intersection(resolution.questions)
    for question in schedule.keys where schedule[question]?.fire(at: now) == true { due.insert(question) }
    if !due.isEmpty {
      let known = due.filter { $0.type == .ptr }.flatMap { cache.knownAnswers(to: $0, at: now) }
      outgoing.append(.multicast(DNSMessage(asking: Array(due), knowing: known)))
    }
    return (hasNews, outgoing)
  }

  private mutating func resolve(at now: Instant) {
    resolution = ServiceResolution(of: type, in: Set(cache.records).union(avahiRecords ?? []), on: interface)
    resolvedChanges = cache.changes
    let start = Backoff(startingAt: now + MulticastDNS.jitter())
    let open = avahiRecords == nil ? resolution.openQuestions : []
    schedule = Dictionary(uniqueKeysWithValues: open.map { ($0, schedule[$0] ?? start) })
  }

  /// Leaves out other services and their hosts, which on a large network would crowd the cache.
  private func relevant(_ answers: [DNSAnswer]) -> [DNSAnswer] {
    var hosts: Set<DNSName> = []
    for answer in answers {
      if case .service(_, let host) = answer.record.content, answer.record.name.parent == type {
        hosts.insert(host)
      }
    }
    return answers.filter { answer in
      let record = answer.record
      return switch record.content {
      case .pointer: record.name == type
      case .service, .text: record.name.parent == type
      case .address: hosts.contains(record.name) || resolution.questions.contains(record.question)
      case .onlyTypes: false
      }
    }
  }
}
