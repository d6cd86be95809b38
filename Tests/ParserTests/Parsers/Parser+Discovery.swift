import NearbySystem

@testable import Nearby

extension Parser {
  static let dns: Parser = Parser(name: "dns", seeds: packets) { input in
    let message = try decode(input)
    try require(try decode(message.encoded) == message, "a message reads back as it was")
    for case .text(let strings) in message.answers.map(\.record.content) {
      _ = PeerTXTRecord(strings: strings)
    }
  }

  /// All that a packet goes through after it is decoded.
  static let discovery: Parser = Parser(name: "discovery", seeds: packets) { input in
    let message = try decode(input)
    let source = SocketAddress(ip: [10, 0, 0, 2], port: message.id == 0 ? MulticastDNS.port : message.id)!
    let incoming = IncomingDNSMessage(message: message, source: source)
    if message.isResponse { try browse(incoming) } else { try respond(to: incoming) }
  }

  private static let start: ContinuousClock.Instant = .now
  private static let interface: NetworkInterface = NetworkInterface(
    index: 2, name: "eth0", flags: [.up, .running, .multicast],
    subnets: [.init(address: SocketAddress(ip: [10, 0, 0, 1], port: 0)!, prefixLength: 24)])
  private static let service: AnnouncedService = AnnouncedService(
    type: try! ServiceType("chat"), port: 4000,
    subject: .peer(PeerTXTRecord(peer: samplePeer, info: ["k": "v"], revision: 1)),
    tag: "0123456789ab")
  private static let responder: Responder = {
    var responder = Responder(on: interface)
    responder.announce(service, at: start - .seconds(60))
    while let deadline = responder.deadline { _ = responder.poll(at: deadline) }
    return responder
  }()

  private static func packets() -> [[UInt8]] {
    let records = service.records(on: interface)
    return [
      DNSMessage(answering: records),
      DNSMessage(asking: [records[1].record.question], knowing: [records[1]]),
      DNSMessage(asking: [DNSQuestion(name: service.instanceName, type: .any)], id: 7),
    ].map(\.encoded)
  }

  private static func decode(_ bytes: [UInt8]) throws -> DNSMessage {
    try bytes.withUnsafeBytes { try DNSMessage(decoding: $0) }
  }

  private static func browse(_ incoming: IncomingDNSMessage) throws {
    var querier = Querier(for: service.type, on: interface)
    querier.receive(incoming, at: start)
    _ = querier.poll(at: start)
    var list = PeerList(excluding: nil)
    list.update(from: querier.resolution.instances.compactMap(Sighting.init))
    let foreign = ForeignService.sightings(of: service.type, among: querier.resolution.instances)
    try require(foreign.allSatisfy { !$0.addresses.isEmpty }, "each foreign service can be dialled")
    try require(Set(list.peers.map(\.peer)).count == list.peers.count, "no peer is listed twice")
  }

  private static func respond(to incoming: IncomingDNSMessage) throws {
    var responder = responder
    responder.receive(incoming, at: start)
    for case .reply(let reply, _) in responder.poll(at: start + .seconds(1)) {
      try require(reply.encoded.count <= DiscoveryLimits.outgoingPacketBytes, "a reply fits one packet")
    }
  }
}
