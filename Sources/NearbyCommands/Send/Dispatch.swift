import Nearby
import NearbySystem

/// What the jobs of one `nearsend` share.
final class Dispatch: Sendable {
  let invocation: Invocation
  let local: LocalPeer
  /// As stored when the command began.
  let known: KnownDevices
  let directory: PeerDirectory

  private let claims: Locked<Set<Peer>> = Locked([])

  init(invocation: Invocation, local: LocalPeer, known: KnownDevices, directory: PeerDirectory) {
    self.invocation = invocation
    self.local = local
    self.known = known
    self.directory = directory
  }

  /// Returns false if another job has reached `peer`, because the user named it in two ways.
  func claim(_ peer: Peer) -> Bool {
    claims.withLock { $0.insert(peer).inserted }
  }

  /// Stores a receiver's key, name and address, if they are news. A failure does not stop the transfer.
  func remember(_ peer: Peer, at address: PeerAddress) async {
    var changed = known
    changed.remember(peer.id, named: peer.name, at: address)
    guard changed != known else { return }
    do {
      try await invocation.settings.knownDevices.update {
        $0.remember(peer.id, named: peer.name, at: address)
      }
    } catch is CancellationError {
    } catch {
      invocation.output.notice("\(peer) is not remembered: \(error)")
    }
  }
}
