import Nearby
import NearbySystem
import NearbyTransfer

/// The rooms in which a receiver takes part.
///
/// Members call each other on the port at which the sender has reached them, which any firewall lets through.
final class RelayDesk: Sendable {
  /// A room is named by its sender's ID and token, so that no member can pose as its host.
  static let roomBytes: Int = 32 + RelayHost.tokenBytes

  private static let channel: String = "nearby.relay"
  /// A caller that opens no stream in this time is left.
  private static let streamWait: Duration = .seconds(10)

  private let context: ReceivingContext
  private let members: Locked<[[UInt8]: RelayMember]> = Locked([:])

  init(context: ReceivingContext) { self.context = context }

  /// Runs `body` with a member of the room that `sender` has named by `token`, or with none if this end takes no part.
  func withMember<Value>(
    of token: [UInt8]?, from sender: Peer, in session: Session, _ body: (RelayMember?) async throws -> Value
  ) async throws -> Value {
    guard let token, let network = network(forRoomOf: sender, in: session) else { return try await body(nil) }
    let room = sender.id.bytes + token
    let member = RelayMember { [self] id, named, time, body in
      // A sender is not to have this device call beyond the network on which they have met.
      guard network.subnets.contains(where: { $0.contains(named) }),
        let address = SocketAddress(ip: named.ip, port: named.port, scope: network.index)
      else { throw NearbyError(.unreachable, "\(named) is on another network") }
      try await withSession(context.device.local, options: sessionOptions) { session in
        let peer = try await session.invite(
          Destination(addresses: [PeerAddress(address)], id: id), context: Request.pieces(room: room).encoded,
          timeout: time)
        try await body(session.openStream(named: "", to: peer, channel: Self.channel))
      }
    }
    members.withLock { $0[room] = member }
    defer { members.withLock { if $0[room] === member { $0[room] = nil } } }
    return try await body(member)
  }

  /// Serves a member whom the room's sender has named. Any other caller learns only that there is nothing for it.
  func serve(_ room: [UInt8], to invitation: Invitation) async throws {
    guard let member = members.withLock({ $0[room] }), await member.admits(invitation.peer.id) else {
      throw NearbyError(.declined, "it has nothing to pass on")
    }
    try await withSession(context.device.local, options: sessionOptions) { session in
      try await invitation.accept(into: session)
      let stream = try await withTimeout(Self.streamWait) {
        await session.incomingStreams(from: invitation.peer, channel: Self.channel).first { _ in true }
      }
      if let stream = stream ?? nil { try await member.serve(stream) }
    }
  }

  private var sessionOptions: SessionOptions { .ofTwo(within: context.options.discovery) { nil } }

  /// The interface on which this end would meet the other members. Nil if it takes no part.
  ///
  /// A receiver that keeps strangers out meets none this way. On a radio, all share the air, and a piece from another
  /// member would cross it twice.
  private func network(forRoomOf sender: Peer, in session: Session) -> NetworkInterface? {
    let options = context.options
    guard options.passesOn, options.onlyFrom.isEmpty, options.strangers != .decline,
      let route = session.route(to: sender), context.isVisible(to: route.remote), let name = route.interface,
      (try? WirelessRadio(interface: name)) == nil
    else { return nil }
    return try? NetworkInterface.all().first { $0.name == name }
  }
}
