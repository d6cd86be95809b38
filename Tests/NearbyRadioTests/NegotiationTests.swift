import NearbySystem
import Testing

@testable import NearbyRadio

@Suite struct NegotiationTests {
  private static let all = Set(WiFiChannel.allCases)
  private static let low: Set<WiFiChannel> = [.c1, .c6, .c11]
  private static let address = try! DirectAddress(bytes: [2, 0, 0, 0, 0, 1])

  private static func radio(
    _ use: RadioReport.Use, hosts: Set<WiFiChannel> = all, joins: Set<WiFiChannel> = all, direct: Bool = true
  ) -> RadioReport {
    RadioReport(use: use, hostable: hosts, joinable: joins, directAddress: direct ? address : nil)
  }

  /// Both ends, with every message through its bytes.
  private struct Pair {
    var dialer: Negotiation
    var listener: Negotiation

    init(_ dialer: RadioReport, _ listener: RadioReport) throws {
      (self.dialer, self.listener) = (
        Negotiation(dialer, isDialer: true), Negotiation(listener, isDialer: false)
      )
      try talk()
    }

    var steps: [Negotiation.Step] { [dialer.step, listener.step] }

    mutating func talk(after change: (inout Pair) -> Void = { _ in }) throws {
      change(&self)
      while !dialer.outgoing.isEmpty || !listener.outgoing.isEmpty {
        let (there, back) = (exchange(&dialer.outgoing, with: []), exchange(&listener.outgoing, with: []))
        for message in there { listener.hear(try WiFiMessage(message.encoded)) }
        for message in back { dialer.hear(try WiFiMessage(message.encoded)) }
      }
    }
  }

  @Test func idleRadiosTry5GHzThenTheLowBandThenWiFiDirect() throws {
    var pair = try Pair(Self.radio(.idle), Self.radio(.idle))
    let credentials = WiFiCredentials()
    #expect(pair.steps == [.wait, .host(.c36)])
    try pair.talk { $0.listener.accessPointIsUp(credentials) }
    #expect(pair.steps == [.join(credentials, .c36), .host(.c36)])
    // Two failures that cross cost one attempt.
    try pair.talk {
      $0.dialer.fail(.failed)
      $0.listener.fail(.failed)
    }
    #expect(pair.steps == [.wait, .host(.c6)])
    try pair.talk { $0.listener.fail(.failed) }
    #expect(pair.steps == [.pair(Self.address), .pair(Self.address)])
    try pair.talk { $0.dialer.fail(.busy) }
    #expect(pair.steps == [.giveUp(.busy, isOwn: true), .giveUp(.busy, isOwn: false)])
  }

  @Test func theHostAndTheBandSuitBothRadios() throws {
    let (idle, lowHost) = (Self.radio(.idle), Self.radio(.idle, hosts: Self.low))
    #expect(try Pair(idle, lowHost).steps == [.host(.c36), .wait])
    #expect(try Pair(lowHost, lowHost).steps == [.wait, .host(.c6)])
    #expect(try Pair(Self.radio(.idle, hosts: Self.low, joins: Self.low), idle).steps == [.wait, .host(.c6)])
    #expect(try Pair(Self.radio(.hosting, hosts: [.c11]), idle).steps == [.host(.c11), .wait])
    let unable = Self.radio(.idle, hosts: [], direct: false)
    #expect(try Pair(unable, unable).dialer.step == .giveUp(.incompatible, isOwn: true))
  }

  @Test func aNetworkThatMustBeKeptLeavesOnlyWiFiDirect() throws {
    var pair = try Pair(Self.radio(.mayLeaveNetwork), Self.radio(.keepsNetwork))
    #expect(pair.steps == [.pair(Self.address), .pair(Self.address)])
    try pair.talk { $0.dialer.fail(.failed) }
    #expect(pair.steps == [.giveUp(.keepsNetwork, isOwn: false), .giveUp(.keepsNetwork, isOwn: true)])
  }

  @Test(arguments: [true, false]) func nobodyLeavesUntilBothHaveAgreed(guestAgrees: Bool) throws {
    var pair = try Pair(Self.radio(.mayLeaveNetwork), Self.radio(.mayLeaveNetwork))
    try pair.talk { $0.dialer.fail(.failed) }
    #expect(pair.steps == [.ask, .ask])
    try pair.talk { $0.listener.userAgreed() }
    #expect(pair.steps == [.ask, .wait])
    guard guestAgrees else {
      try pair.talk { $0.dialer.fail(.keepsNetwork) }
      #expect(pair.steps == [.giveUp(.keepsNetwork, isOwn: true), .giveUp(.keepsNetwork, isOwn: false)])
      return
    }
    try pair.talk { $0.dialer.userAgreed() }
    #expect(pair.steps == [.wait, .host(.c36)])
    try pair.talk { $0.listener.fail(.failed) }
    #expect(pair.steps == [.wait, .host(.c6)])
  }

  @Test(arguments: [RadioReport.Use.keepsNetwork, .mayLeaveNetwork], [true, false])
  func noPeerCanTalkAnEndOffItsNetwork(use: RadioReport.Use, isDialer: Bool) {
    let messages: [WiFiMessage] =
      [.radio(Self.radio(.idle, direct: false)), .radio(Self.radio(.hosting))]
      + (0...2).flatMap {
        [.ready(attempt: $0), .network(attempt: $0, WiFiCredentials()), .failed(attempt: $0, .failed)]
      }
    func explore(_ end: Negotiation, depth: Int) -> Bool {
      switch end.step {
      case .host, .join: return false
      case .giveUp: return true
      default:
        return depth == 0
          || messages.allSatisfy { message in
            var next = end
            next.hear(message)
            return explore(next, depth: depth - 1)
          }
      }
    }
    #expect(explore(Negotiation(Self.radio(use), isDialer: isDialer), depth: 4))
  }

  @Test func aMessageOutOfTurnEndsIt() throws {
    var pair = try Pair(Self.radio(.idle), Self.radio(.idle))
    try pair.talk { $0.listener.hear(.network(attempt: 1, WiFiCredentials())) }
    #expect(pair.steps == [.giveUp(.junk, isOwn: false), .giveUp(.junk, isOwn: true)])
  }

  @Test(
    arguments: [
      [], [1, 1, 9], [1, 1, 3, 2, 1, 1], [1, 1, 3, 2, 1, 1, 7, 4] + Array("home".utf8),
      [1, 1, 1, 3, 1, 2, 6, 6, 255, 255, 255, 255, 255, 255], [1, 1, 1, 3, 1, 2, 6, 2, 2, 2], [1, 5, 1],
    ] as [[UInt8]])
  func junkIsRefused(bytes: [UInt8]) {
    #expect(throws: MalformedData.self) { try WiFiMessage(bytes) }
  }
}
