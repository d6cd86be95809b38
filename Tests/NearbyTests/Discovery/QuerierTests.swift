import NearbySystem
import Testing

@testable import Nearby

@Suite struct QuerierTests {
  private typealias Samples = DiscoverySamples

  private let service: AnnouncedService = Samples.service()
  private let start: ContinuousClock.Instant = Samples.start

  private var records: [DNSAnswer] { service.records(on: Samples.interface("10.0.0.2")) }

  /// A responder that finished announcing before the querier started.
  private func running() -> SimulatedLAN {
    var lan = SimulatedLAN()
    lan.responder.announce(service, at: start - .seconds(60))
    while let deadline = lan.responder.deadline { _ = lan.responder.poll(at: deadline) }
    return lan
  }

  private func response(_ answers: [DNSAnswer], port: UInt16 = 5353) -> IncomingDNSMessage {
    IncomingDNSMessage(
      message: DNSMessage(answering: answers), source: Samples.address("10.0.0.2", port: port))
  }

  @Test func findsARunningPeerWithoutAnyPause() throws {
    var lan = running()
    try lan.run(for: .zero)
    #expect(lan.txts == [service.txt])
    #expect(lan.querier.resolution.sightings.first?.addresses == [Samples.address("10.0.0.2", port: 4000)])
  }

  @Test func findsItByMulticastWhereAFirewallStopsTheReply() throws {
    var lan = running()
    lan.delivers = { if case .reply = $0 { false } else { true } }
    try lan.run(for: .milliseconds(240))
    #expect(lan.txts == [service.txt])
  }

  @Test(arguments: [1, 3])
  func keepsAPeerWhenOneCopyInSoManyOfEachRecordArrives(period: Int) throws {
    var lan = running()
    try lan.run(for: .seconds(1))
    var copies: [DNSRecord: Int] = [:]
    lan.delivers = { sent in
      guard sent.message.isResponse else { return true }
      let records = sent.message.answers.map(\.record)
      for record in records { copies[record, default: 0] += 1 }
      return records.contains { copies[$0, default: 0].isMultiple(of: period) }
    }
    try lan.run(for: .seconds(600))
    #expect(lan.history == [0, 1])
    #expect(lan.queries.count < 600 / 6 * period)
  }

  @Test func dropsASilentPeerWithinItsLifetimeAndFindsItWhenTheOutageEnds() throws {
    var lan = running()
    try lan.run(for: .seconds(5))
    lan.delivers = { _ in false }
    try lan.run(for: .seconds(15))
    #expect(lan.txts.isEmpty)
    try lan.run(for: .seconds(3600))
    lan.delivers = { _ in true }
    try lan.run(for: .seconds(31))
    #expect(lan.history == [0, 1, 0, 1])
  }

  @Test func followsChangesAndAGoodbye() throws {
    var (lan, changed) = (running(), service)
    for state in ["busy", "idle", "busy"] {
      changed.txt.info = ["state": state]
      changed.txt.revision += 1
      lan.responder.announce(changed, at: lan.now)
      try lan.run(for: .milliseconds(300))
      #expect(lan.txts == [changed.txt])
    }
    lan.responder.announce(nil, at: lan.now)
    try lan.run(for: .zero)
    #expect(lan.history == [0, 1, 0])
  }

  @Test func asksEverLessOftenOnAnEmptyLink() throws {
    var lan = SimulatedLAN()
    try lan.run(for: .seconds(100))
    let times = lan.queries.dropFirst().map(\.time)
    #expect(
      zip(times, times.dropFirst()).map { $1 - $0 } == [1, 2, 4, 8, 16, 30, 30].map { Duration.seconds($0) })
  }

  @Test func listsWhatItKnowsSoThatItIsNotRepeated() throws {
    var lan = running()
    try lan.run(for: .seconds(2))
    #expect(lan.queries.last?.message.answers.map(\.record.content) == [.pointer(service.instanceName)])
  }

  @Test func asksForWhatAResponderLeavesOut() throws {
    var (querier, now) = (SimulatedLAN().querier, start)
    for expected in [[.ptr], [.srv, .txt], [.a, .aaaa]] as [Set<RecordType>] {
      _ = querier.poll(at: now)
      now += .milliseconds(120)
      let questions = querier.poll(at: now).outgoing.flatMap(\.message.questions)
      #expect(Set(questions.map(\.type)) == expected)
      querier.receive(response(records.filter { questions.contains($0.record.question) }), at: now)
    }
    _ = querier.poll(at: now)
    #expect(querier.resolution.sightings.map(\.txt) == [service.txt])
  }

  @Test func believesNeitherQueriesNorOtherPortsNorUnaskedReplies() {
    var querier = SimulatedLAN().querier
    var unasked = response(records)
    unasked.isOneShotReply = true
    let query = IncomingDNSMessage(message: DNSMessage(asking: [], knowing: records), source: unasked.source)
    for incoming in [unasked, query, response(records, port: 53)] { querier.receive(incoming, at: start) }
    _ = querier.poll(at: start)
    #expect(querier.resolution.questions == [Samples.listing])
  }

  @Test(arguments: ["127.0.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "224.0.0.1", "ff02::1"])
  func listsNoAddressThatCannotBeANeighbours(host: String) {
    let known = Set(service.records(on: Samples.interface(host)).map(\.record))
    #expect(
      ServiceResolution(of: Samples.type.domainName, in: known, on: Samples.interface("10.0.0.1")).sightings
        .isEmpty)
  }

  @Test func leavesTheAskingToAvahiAndTakesOverWithoutLosingAPeer() throws {
    var lan = running()
    lan.querier.rely(onAvahi: Set(records.map(\.record)), at: lan.now)
    try lan.run(for: .seconds(600))
    #expect(lan.queries.count == 1)
    lan.querier.rely(onAvahi: nil, at: lan.now)
    try lan.run(for: .seconds(600))
    #expect(lan.history == [0, 1])
  }

  @Test func keepsAPeerThatAvahiIsSlowToReportForAsLongAsItReplies() throws {
    var lan = running()
    lan.querier.rely(onAvahi: [], at: lan.now)
    try lan.run(for: .seconds(60))
    #expect(lan.history == [0, 1])
    lan.delivers = { _ in false }
    try lan.run(for: .seconds(4))
    #expect(lan.txts.isEmpty && lan.querier.deadline == nil)
  }

  @Test func dropsWhatAvahiDropsEvenIfAReplyHeldIt() throws {
    var lan = running()
    lan.querier.rely(onAvahi: [], at: lan.now)
    try lan.run(for: .seconds(1))
    lan.querier.rely(onAvahi: Set(records.map(\.record)), at: lan.now)
    lan.querier.rely(onAvahi: [], at: lan.now)
    try lan.run(for: .zero)
    #expect(lan.history == [0, 1, 0])
  }

  @Test func aFlushSparesRecordsOfTheLastSecond() {
    var cache = RecordCache()
    let answers = (1...3).map { AnnouncedService.answer(service.hostName, .address([10, 0, 0, $0])) }
    cache.learn(answers[0], at: start)
    cache.learn(answers[1], at: start + .seconds(2))
    cache.learn(answers[2], at: start + .milliseconds(2500))
    cache.expire(at: start + .seconds(4))
    #expect(Set(cache.records) == Set(answers.dropFirst().map(\.record)))
  }

  @Test func aFloodFillsOnlySoMuchOfTheCacheAndOnlyForSoLong() {
    var cache = RecordCache()
    for number in 0..<5000 {
      let instance = Samples.type.domainName.prepending("\(number)")
      let contents: [DNSRecord.Content] = [.text([Array("\(number)".utf8)]), .pointer(instance)]
      for content in contents {
        cache.learn(
          DNSAnswer(record: DNSRecord(name: Samples.type.domainName, content: content), ttl: .max), at: start)
      }
    }
    #expect(cache.records.count == DiscoveryLimits.cachedRecords)
    #expect(cache.records.count { $0.type == .txt } == DiscoveryLimits.recordsPerQuestion)
    cache.expire(at: start + .seconds(120))
    #expect(cache.records.isEmpty && cache.deadline == nil)
  }
}
