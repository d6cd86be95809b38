import NearbySystem

@testable import Nearby

/// Values that the discovery tests share.
enum DiscoverySamples {
  static let start: ContinuousClock.Instant = .now
  static let type: ServiceType = try! ServiceType("chat")
  static let listing: DNSQuestion = DNSQuestion(name: type.domainName, type: .ptr)

  static func address(_ host: String, port: UInt16 = 0) -> SocketAddress {
    SocketAddress(host: host, port: port)!
  }

  static func interface(_ hosts: String..., index: UInt32 = 2) -> NetworkInterface {
    let subnets = hosts.map { NetworkInterface.Subnet(address: address($0), prefixLength: 24) }
    return NetworkInterface(
      index: index, name: "eth\(index)", flags: [.up, .running, .multicast], subnets: subnets)
  }

  static func service(
    _ name: String = "bob", id: UInt8 = 1, instance: UInt64 = 1, port: UInt16 = 4000, revision: UInt64 = 1
  ) -> AnnouncedService {
    let peer = Peer(id: DeviceID(bytes: [UInt8](repeating: id, count: 32))!, instance: instance, name: name)
    return AnnouncedService(
      type: type, port: port, subject: .peer(PeerTXTRecord(peer: peer, info: [:], revision: revision)))
  }

  static func decode(_ bytes: [UInt8]) throws -> DNSMessage {
    try bytes.withUnsafeBytes { try DNSMessage(decoding: $0) }
  }
}

extension OutgoingDNSMessage {
  var message: DNSMessage {
    switch self {
    case .multicast(let message), .oneShot(let message), .reply(let message, _): message
    }
  }
}

/// A responder and a querier on one link, through the real codec, on a clock that jumps.
struct SimulatedLAN {
  var now: ContinuousClock.Instant = DiscoverySamples.start
  var responder: Responder = Responder(on: DiscoverySamples.interface("10.0.0.2"))
  var querier: Querier = Querier(for: DiscoverySamples.type, on: DiscoverySamples.interface("10.0.0.1"))
  /// Decides for each packet whether it arrives.
  var delivers: (OutgoingDNSMessage) -> Bool = { _ in true }
  private(set) var queries: [(time: Duration, message: DNSMessage)] = []
  /// Each number of sightings that there has been, in turn.
  private(set) var history: [Int] = [0]

  var txts: [PeerTXTRecord] { querier.resolution.sightings.map(\.txt) }

  mutating func run(for duration: Duration) throws {
    let end = now + duration
    while true {
      while try exchange() {}
      guard let next = [responder.deadline, querier.deadline].compactMap({ $0 }).min(), next <= end else {
        break
      }
      now = next
    }
    now = end
  }

  /// Returns whether anything was sent.
  private mutating func exchange() throws -> Bool {
    let (asked, answered) = (querier.poll(at: now).outgoing, responder.poll(at: now))
    if history.last != txts.count { history.append(txts.count) }
    queries += asked.map { (now - DiscoverySamples.start, $0.message) }
    for sent in asked where delivers(sent) {
      let source = DiscoverySamples.address("10.0.0.1", port: sent == .oneShot(sent.message) ? 40000 : 5353)
      let message = try DiscoverySamples.decode(sent.message.encoded)
      responder.receive(IncomingDNSMessage(message: message, source: source), at: now)
    }
    for sent in answered where delivers(sent) {
      let incoming = IncomingDNSMessage(
        message: try DiscoverySamples.decode(sent.message.encoded),
        source: DiscoverySamples.address("10.0.0.2", port: 5353),
        isOneShotReply: sent != .multicast(sent.message))
      querier.receive(incoming, at: now)
    }
    return !asked.isEmpty || !answered.isEmpty
  }
}

extension AnnouncedService {
  /// The record of a service that is a peer's.
  var txt: PeerTXTRecord {
    get { if case .peer(let txt) = subject { txt } else { preconditionFailure("it is no peer") } }
    set { subject = .peer(newValue) }
  }
}

extension ServiceResolution {
  var sightings: [Sighting] { instances.compactMap(Sighting.init) }
}
