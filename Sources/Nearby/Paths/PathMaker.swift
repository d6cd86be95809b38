package import NearbySystem

/// Raises an IP path, such as a direct Wi-Fi link, between the ends of a link that is on a slow medium.
package protocol PathMaker: Sendable {
  /// What a route over its paths is called.
  var name: String { get }

  /// Whether the interface is, or is becoming, one of its paths.
  func hasRaised(_ interface: String) -> Bool

  /// Agrees on a path with the peer's maker, and holds it up until the task is cancelled. Then it cleans up.
  ///
  /// - Returns: Once no path can be had, words for the user on why not, and on what would be faster.
  func raisePath(in round: PathRound) async throws -> String
}

/// One try at raising a path for one link, as its maker sees it. The peer has consented by then.
package final class PathRound: Sendable {
  package let peer: Peer
  /// True at exactly one end.
  package let isDialer: Bool
  /// Whether an earlier round on this link has come to nothing, so that the user has had their say.
  package let isRetry: Bool
  /// What the peer's maker sends. It ends when that has given up, or if there is none.
  package let messages: Mailbox<[UInt8]>

  let number: UInt32
  /// Kept once the link has been on the raised path.
  let arrival: Promise<Void> = Promise()
  private let link: Link
  private let finder: PathFinder

  init(
    number: UInt32, on link: Link, to peer: Peer, messages: Mailbox<[UInt8]>, isRetry: Bool,
    finder: PathFinder
  ) {
    (self.number, self.link, self.peer) = (number, link, peer)
    (self.messages, self.isRetry, self.finder) = (messages, isRetry, finder)
    isDialer = link.role == .dialer
  }

  /// Sends up to 8 kB to the peer's maker.
  package func send(_ message: [UInt8]) { link.send(.raise(round: number, message)) }

  /// Says that this end of the path is up, and returns once the link has moved to it.
  package func waitForLink() async throws {
    finder.listInterfaces()
    try await arrival.value
  }
}
