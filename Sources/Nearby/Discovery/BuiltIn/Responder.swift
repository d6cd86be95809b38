import NearbySystem

/// Announces one service on one interface and answers questions about it. It has no I/O and no clock.
///
/// Its names are random, so it neither probes for them nor gives them up. It multicasts even where
/// unicast is welcome: of the programs that share port 5353 on a host, only one would get that.
struct Responder: Sendable {
  typealias Instant = MulticastDNS.Instant

  /// What one asker is owed, unless the rest of its known answers say otherwise (§7.2).
  private struct DeferredAnswers {
    var answers: Set<DNSAnswer>
    var time: Instant
  }

  private let interface: NetworkInterface
  private var records: [DNSAnswer] = []
  private var announcements: Backoff?
  private var lastAnnounced: Instant?
  private var due: [DNSAnswer: Instant] = [:]
  /// By the asker's IP address.
  private var deferred: [[UInt8]: DeferredAnswers] = [:]
  private var lastMulticast: [DNSAnswer: Instant] = [:]
  private var ready: [OutgoingDNSMessage] = []

  init(on interface: NetworkInterface) { self.interface = interface }

  /// When `poll` next has something to send, unless something else happens first.
  var deadline: Instant? {
    (Array(due.values) + deferred.values.map(\.time) + [announcements?.next].compactMap { $0 }).min()
  }

  /// Changes what is announced. Nil says goodbye.
  mutating func announce(_ service: AnnouncedService?, at now: Instant) {
    let current = service?.records(on: interface) ?? []
    guard current != records else { return }
    // Other instances keep the type listed, and a record that has a successor is flushed by it.
    let successors = Set(current.filter(\.flushesCache).map(\.record.question))
    let withdrawn = records.filter {
      $0.record.name != AnnouncedService.typeList && !current.contains($0)
        && !successors.contains($0.record.question)
    }
    if !withdrawn.isEmpty {
      ready.append(.multicast(DNSMessage(answering: withdrawn.map { DNSAnswer(record: $0.record, ttl: 0) })))
    }
    records = current
    due = [:]
    deferred = [:]
    lastMulticast = [:]
    let start = lastAnnounced.map { max(now, $0 + DiscoveryLimits.changeInterval) } ?? now
    announcements = current.isEmpty ? nil : Backoff(startingAt: start)
  }

  mutating func receive(_ incoming: IncomingDNSMessage, at now: Instant) {
    let message = incoming.message
    switch (message.isResponse, incoming.source.port == MulticastDNS.port) {
    case (false, true): answer(message, from: incoming.source.ip, at: now)
    case (false, false): reply(to: message, from: incoming.source)
    case (true, true): defend(against: message, at: now)
    case (true, false): break
    }
  }

  /// What to send now.
  mutating func poll(at now: Instant) -> [OutgoingDNSMessage] {
    for (asker, owed) in deferred where owed.time <= now {
      deferred[asker] = nil
      for answer in owed.answers { due[answer] = now }
    }
    var answers = due.filter { $0.value <= now }.map(\.key)
    if announcements?.fire(at: now) == true {
      answers = records
      lastAnnounced = now
      if announcements?.count == DiscoveryLimits.announcements { announcements = nil }
    }
    if !answers.isEmpty {
      let message = response(with: answers)
      for answer in message.answers + message.additionals {
        due[answer] = nil
        for asker in deferred.keys { deferred[asker]?.answers.remove(answer) }
        lastMulticast[answer] = now
      }
      ready.append(.multicast(message))
    }
    defer { ready = [] }
    return ready
  }

  private mutating func answer(_ query: DNSMessage, from asker: [UInt8], at now: Instant) {
    func isKnown(_ answer: DNSAnswer) -> Bool {
      query.answers.contains { $0.record == answer.record && $0.ttl >= (answer.ttl + 1) / 2 }
    }
    let asked = Set(query.questions.flatMap(answers))
    let isProbe = !query.authorities.isEmpty
    // A record goes out once a second at most, or four times to defend its name (§6).
    let pause: Duration = isProbe ? .milliseconds(250) : .seconds(1)
    let wanted = asked.filter { !isKnown($0) && lastMulticast[$0].map { now >= $0 + pause } ?? true }
    let owed = deferred[asker]?.answers.filter { !isKnown($0) }
    if query.isTruncated, !isProbe, owed != nil || deferred.count < DiscoveryLimits.deferredAskers {
      let all = wanted.union(owed ?? [])
      deferred[asker] =
        all.isEmpty
        ? nil : DeferredAnswers(answers: all, time: now + .milliseconds(Int.random(in: 400...500)))
      return
    }
    if let owed { deferred[asker]?.answers = owed }
    let isOursAlone = query.questions.count == 1 && asked.allSatisfy(\.flushesCache)
    let time = isProbe || isOursAlone ? now : now + MulticastDNS.jitter()
    for answer in wanted { due[answer] = min(time, due[answer] ?? time) }
  }

  /// Answers a one-shot query (§6.7). Only neighbours get a reply, so that none can be aimed elsewhere.
  private mutating func reply(to query: DNSMessage, from source: SocketAddress) {
    guard interface.isOnLink(source) else { return }
    var questions: [DNSQuestion] = []
    var asked: [DNSAnswer] = []
    for question in query.questions {
      let new = answers(to: question).filter { !asked.contains($0) }
      if !new.isEmpty { questions.append(question) }
      asked += new
    }
    guard !asked.isEmpty else { return }
    func brief(_ answer: DNSAnswer) -> DNSAnswer {
      DNSAnswer(record: answer.record, ttl: min(answer.ttl, DiscoveryLimits.oneShotReplyTTL))
    }
    let full = response(with: asked)
    var reply = DNSMessage(answering: full.answers.map(brief), adding: full.additionals.map(brief))
    (reply.id, reply.questions) = (query.id, questions)
    ready.append(.reply(reply, to: source))
  }

  /// Repeats any of our records that someone else has withdrawn or cut short (§6.6).
  private mutating func defend(against response: DNSMessage, at now: Instant) {
    for ours in records
    where response.answers.contains(where: { $0.ttl < ours.ttl / 2 && $0.record == ours.record }) {
      due[ours] = lastMulticast[ours].map { max(now, $0 + .seconds(1)) } ?? now
    }
  }

  private func answers(to question: DNSQuestion) -> [DNSAnswer] {
    let named = records.filter { $0.record.name == question.name }
    let found = named.filter { question.type == .any || $0.record.type == question.type }
    guard found.isEmpty, named.contains(where: \.flushesCache) else { return found }
    return [AnnouncedService.answer(question.name, .onlyTypes(Set(named.map(\.record.type))))]
  }

  /// Adds what the asker would ask for next (RFC 6763 §12).
  private func response(with asked: [DNSAnswer]) -> DNSMessage {
    var all = asked
    var index = 0
    while index < all.count {
      let record = all[index].record
      let (name, types): (DNSName, [RecordType]) =
        switch record.content {
        case .pointer(let instance) where record.name != AnnouncedService.typeList: (instance, [.srv, .txt])
        case .service(_, let host): (host, [.a, .aaaa])
        case .address: (record.name, [.a, .aaaa])
        default: (record.name, [])
        }
      for type in types {
        all += answers(to: DNSQuestion(name: name, type: type)).filter { !all.contains($0) }
      }
      index += 1
    }
    return DNSMessage(answering: asked, adding: Array(all[asked.count...]))
  }
}
