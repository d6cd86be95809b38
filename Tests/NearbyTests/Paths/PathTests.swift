import NearbySystem
import Testing

@testable import Nearby

@Suite struct PathTests {
  private static func host(_ text: String) -> SocketAddress { SocketAddress(host: text, port: 0)! }

  private static func interface(_ index: UInt32, _ address: String) -> NetworkInterface {
    NetworkInterface(
      index: index, name: "eth\(index)", flags: [.up, .running],
      subnets: [NetworkInterface.Subnet(address: host(address), prefixLength: 24)])
  }

  private func dialled(_ hints: [[String]], besides route: LinkRoute? = nil) -> [[String]] {
    CandidatePath.all(
      from: [Self.interface(1, "10.1.0.1"), Self.interface(2, "10.2.0.1")],
      to: PathHints(port: 9, interfaces: hints.map { $0.map(Self.host) }), ports: [9], besides: route
    ).map { $0.addresses.map(\.host) }
  }

  @Test func onlyOthersAddressesOnOurLinksAreDialled() {
    #expect(
      dialled([["192.0.2.1", "127.0.0.1", "169.254.0.2"], ["10.1.0.1"], ["10.2.0.2"]]) == [["10.2.0.2"]])
  }

  @Test func thePathInUseIsLeftOut() {
    let route = LinkRoute(remote: PeerAddress(Self.host("10.1.0.2")), localIP: Self.host("10.1.0.1"))
    #expect(dialled([["10.1.0.3", "10.1.0.2"], ["10.2.0.2"]], besides: route) == [["10.2.0.2"]])
  }

  @Test func hintsAndDialsAreBounded() throws {
    let many = (2..<40).map { [String](repeating: "10.1.0.\($0)", count: 9) }
    #expect(dialled(many).count == Limits.candidatePaths)
    let bytes = ByteWriter(PathHints(port: 9, interfaces: many.map { $0.map(Self.host) }).write).bytes
    let read = try ByteReader.reading(bytes) { try PathHints(from: $0) }
    #expect(
      read.interfaces.map(\.count)
        == Array(repeating: Limits.hintsPerInterface, count: Limits.hintedInterfaces))
  }

  @Test(arguments: [(true, true), (true, false), (false, true)])
  func aLinkMovesOnlyIfBothHellosSaySo(first: Bool, second: Bool) {
    var link = Multiplexer(role: .dialer, peerName: "al")
    for flag in [first, second] { link.send(.hello(Hello(name: "al", features: flag ? .moving : []))) }
    for frame in [Frame.invite(Invite()), .accept(SessionEndpoints())] { link.send(frame) }
    #expect(!link.canMove)
    link.send(.confirm)
    #expect(link.canMove == (first && second))
  }

  @Test func keptBytesCanBeReadAgainFromAnyOffset() {
    var dice = Dice(seed: 3)
    let (buffer, piece) = (SendBuffer(), dice.bytes(70_001))
    for _ in 0..<12 { piece.withUnsafeBytes(buffer.append) }
    let whole = Array([[UInt8]](repeating: piece, count: 12).joined())
    for offset in [0, 1, 280_003, 280_004, 280_005, whole.count - 1, whole.count] {
      buffer.release(upTo: Int64(offset))
      var read: [UInt8] = []
      while let bytes = buffer.bytes(from: Int64(offset + read.count)) { read += bytes }
      #expect(read == Array(whole[offset...]))
    }
  }
}
