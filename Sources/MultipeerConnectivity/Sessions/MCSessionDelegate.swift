public import Foundation

/// How a peer stands with a session.
public enum MCSessionState: Int, Sendable {
  case notConnected, connecting, connected
}

/// How a message travels.
public enum MCSessionSendDataMode: Int, Sendable {
  case reliable, unreliable
}

/// What a program would like. Whichever it is, links are encrypted.
public enum MCEncryptionPreference: Int, Sendable {
  case optional, required, none
}

/// The fewest peers in a session, the local one included.
public let kMCSessionMinimumNumberOfPeers: Int = 2
/// The most peers in a session, the local one included.
public let kMCSessionMaximumNumberOfPeers: Int = 8

/// Hears of a session, in order and on one serial queue. While a call lasts, senders are held back.
public protocol MCSessionDelegate: NSObjectProtocol {
  /// A peer's state has changed. Nothing from a peer comes before its `connected`.
  func session(_ session: MCSession, peer peerID: MCPeerID, didChange state: MCSessionState)

  /// A whole message has arrived.
  func session(_ session: MCSession, didReceive data: Data, fromPeer peerID: MCPeerID)

  /// A peer has started a stream. Give it a delegate, schedule it and open it.
  func session(
    _ session: MCSession, didReceive stream: InputStream, withName streamName: String,
    fromPeer peerID: MCPeerID)

  /// A resource has begun to arrive. Cancelling `progress` stops both ends.
  func session(
    _ session: MCSession, didStartReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    with progress: Progress)

  /// A resource has arrived or failed. Open or move the file before returning, since it is then removed.
  func session(
    _ session: MCSession, didFinishReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    at localURL: URL?, withError error: (any Error)?)

  /// Asks whether to admit a peer. `certificate` holds one `String`: the SHA-256 of the key that it has proven.
  func session(
    _ session: MCSession, didReceiveCertificate certificate: [Any]?, fromPeer peerID: MCPeerID,
    certificateHandler: @escaping (Bool) -> Void)
}

extension MCSessionDelegate {
  /// Admits everyone.
  public func session(
    _ session: MCSession, didReceiveCertificate certificate: [Any]?, fromPeer peerID: MCPeerID,
    certificateHandler: @escaping (Bool) -> Void
  ) {
    certificateHandler(true)
  }
}
