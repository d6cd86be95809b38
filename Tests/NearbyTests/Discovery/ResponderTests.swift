import NearbySystem
import Testing

@testable import Nearby

@Suite struct ResponderTests {
  private typealias Samples = DiscoverySamples

  private let service: AnnouncedService = Samples.service()
  private let interface: NetworkInterface = Samples.interface("10.0.0.2")
  /// Long after the announcements.
  private let now: ContinuousClock.Instant = Samples.start + .seconds(60)

  private var pointer: DNSRecord {
    DNSRecord(name: Samples.type.domainName, content: .pointer(service.instanceName))
  }

  private func settled() -> Responder {
    var responder = Responder(on: interface)
    responder.announce(service, at: Samples.start)
    while let deadline = responder.deadline { _ = responder.poll(at: deadline) }
    return responder
  }

  private func heard(_ message: DNSMessage, from host: String = "10.0.0.1", port: UInt16 = 5353)
    -> IncomingDNSMessage
  {
    IncomingDNSMessage(message: message, source: Samples.address(host, port: port))
  }

  private func types(_ answers: [DNSAnswer]?) -> [RecordType] { answers?.map(\.record.type) ?? [] }

  @Test func announcesAtOnceRepeatsThriceAndFallsSilent() {
    var responder = Responder(on: interface)
    responder.announce(service, at: Samples.start)
    var times: [Duration] = []
    while let deadline = responder.deadline {
      #expect(responder.poll(at: deadline).map(\.message.answers) == [service.records(on: interface)])
      times.append(deadline - Samples.start)
    }
    #expect(times == [0, 1, 3, 7].map { Duration.seconds($0) })
  }

  @Test func answersAListingAfterAPauseWithAllThatResolvesIt() throws {
    var responder = settled()
    responder.receive(heard(DNSMessage(asking: [Samples.listing])), at: now)
    let deadline = try #require(responder.deadline)
    #expect((.milliseconds(20) ... .milliseconds(120)).contains(deadline - now))
    let response = responder.poll(at: deadline).first?.message
    #expect(response?.answers == [DNSAnswer(record: pointer, ttl: 120)])
    #expect(types(response?.additionals) == [.srv, .txt, .a, .nsec])
  }

  @Test func answersForItsOwnNamesAtOnceButOnlyOnceASecond() {
    var responder = settled()
    let query = heard(DNSMessage(asking: [DNSQuestion(name: service.instanceName, type: .srv)]))
    let counts = [0, 999, 1000].map { milliseconds in
      responder.receive(query, at: now + .milliseconds(milliseconds))
      return responder.poll(at: now + .milliseconds(milliseconds)).count
    }
    #expect(counts == [1, 0, 1])
  }

  private func truncated(_ questions: [DNSQuestion]) -> DNSMessage {
    var query = DNSMessage(asking: questions)
    query.isTruncated = true
    return query
  }

  @Test func waitsAfterEachTruncatedPacketForMoreKnownAnswers() throws {
    var responder = settled()
    let question = DNSQuestion(name: service.instanceName, type: .srv)
    for (questions, time) in [([question], now), ([], now + .milliseconds(300))] {
      responder.receive(heard(truncated(questions)), at: time)
      #expect(responder.poll(at: time).isEmpty)
      #expect((.milliseconds(400) ... .milliseconds(500)).contains(try #require(responder.deadline) - time))
    }
    #expect(types(responder.poll(at: now + .milliseconds(800)).first?.message.answers) == [.srv])
    #expect(responder.deadline == nil)
  }

  @Test(arguments: [
    (["10.0.0.1"], "10.0.0.1", 0), (["10.0.0.1"], "10.0.0.3", 1), (["10.0.0.1", "10.0.0.3"], "10.0.0.1", 1),
  ])
  func aLaterKnownAnswerSpeaksOnlyForItsOwnAsker(askers: [String], knower: String, responses: Int) {
    var responder = settled()
    for asker in askers { responder.receive(heard(truncated([Samples.listing]), from: asker), at: now) }
    let rest = DNSMessage(asking: [], knowing: [DNSAnswer(record: pointer, ttl: 120)])
    responder.receive(heard(rest, from: knower), at: now + .milliseconds(10))
    var count = 0
    while let deadline = responder.deadline { count += responder.poll(at: deadline).count }
    #expect(count == responses)
  }

  @Test func defendsItsNameAgainstEachProbe() {
    var responder = settled()
    var probe = DNSMessage(asking: [DNSQuestion(name: service.instanceName, type: .any)])
    probe.authorities = [AnnouncedService.answer(service.instanceName, .text([]))]
    for time in [now, now + .milliseconds(250)] {
      responder.receive(heard(probe), at: time)
      #expect(Set(types(responder.poll(at: time).first?.message.answers)) == [.srv, .txt])
    }
  }

  @Test(arguments: [(60, false), (59, true)] as [(UInt32, Bool)])
  func repeatsAKnownAnswerOnlyPastHalfItsLife(ttl: UInt32, isRepeated: Bool) {
    var responder = settled()
    let query = DNSMessage(asking: [Samples.listing], knowing: [DNSAnswer(record: pointer, ttl: ttl)])
    responder.receive(heard(query), at: now)
    #expect((responder.deadline != nil) == isRepeated)
  }

  @Test func deniesAMissingTypeOnlyForItsOwnNames() {
    var responder = settled()
    let names = [service.hostName, DNSName("other", "local"), Samples.type.domainName]
    responder.receive(heard(DNSMessage(asking: names.map { DNSQuestion(name: $0, type: .aaaa) })), at: now)
    let answers = responder.poll(at: now + .seconds(1)).flatMap(\.message.answers)
    #expect(answers.map(\.record) == [DNSRecord(name: service.hostName, content: .onlyTypes([.a]))])
  }

  @Test func repliesToEveryOneShotQueryFromANeighbour() throws {
    var responder = settled()
    let query = DNSMessage(asking: [Samples.listing, Samples.listing], id: 77)
    for host in ["10.0.0.1", "10.0.0.1", "10.0.1.1"] {
      responder.receive(heard(query, from: host, port: 999), at: now)
    }
    let sent = responder.poll(at: now)
    let reply = try #require(sent.first?.message)
    let expected = OutgoingDNSMessage.reply(reply, to: Samples.address("10.0.0.1", port: 999))
    #expect(sent == [expected, expected])
    #expect(reply.id == 77 && reply.questions == [Samples.listing])
    #expect((reply.answers + reply.additionals).allSatisfy { $0.ttl == 10 && !$0.flushesCache })
  }

  @Test func saysGoodbyeForAllButTheTypeAndThenAnswersNothing() {
    var responder = settled()
    responder.receive(heard(DNSMessage(asking: [Samples.listing])), at: now)
    responder.announce(nil, at: now)
    let goodbyes = responder.poll(at: now).flatMap(\.message.answers)
    #expect(types(goodbyes) == [.ptr, .srv, .txt, .a])
    #expect(goodbyes.allSatisfy { $0.ttl == 0 && $0.record.name != AnnouncedService.typeList })
    responder.receive(heard(DNSMessage(asking: [Samples.listing])), at: now)
    #expect(responder.deadline == nil)
  }

  @Test func takesBackAGoodbyeThatAnotherSaidForIt() {
    var responder = settled()
    responder.receive(heard(DNSMessage(answering: [DNSAnswer(record: pointer, ttl: 0)])), at: now)
    #expect(responder.poll(at: now).map(\.message.answers) == [[DNSAnswer(record: pointer, ttl: 120)]])
  }

  @Test func announcesQuickChangesTogetherAndWithoutAGoodbye() {
    var (responder, changed) = (settled(), service)
    var sent: [OutgoingDNSMessage] = []
    for step in 0..<100 {
      changed.txt.info = ["step": "\(step)"]
      responder.announce(changed, at: now + .milliseconds(step))
      sent += responder.poll(at: now + .milliseconds(step))
    }
    sent += responder.poll(at: now + DiscoveryLimits.changeInterval)
    #expect(sent.count == 2)
    #expect(sent.last?.message.answers == changed.records(on: interface))
  }
}
