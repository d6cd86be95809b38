import Nearby
import NearbySystem

/// What the jobs of one `nearsend` share.
final class Dispatch: Sendable {
  let invocation: Invocation
  let request: SendRequest
  let local: LocalPeer
  /// As stored when the command began.
  let known: KnownDevices
  let directory: PeerDirectory
  let localSend: LocalSendDirectory

  private let claims: Locked<Set<Peer>> = Locked([])

  init(
    invocation: Invocation, request: SendRequest, local: LocalPeer, known: KnownDevices,
    directory: PeerDirectory, localSend: LocalSendDirectory
  ) {
    self.invocation = invocation
    self.request = request
    self.local = local
    self.known = known
    self.directory = directory
    self.localSend = localSend
  }

  /// Returns false if another job has reached `peer`, because the user named it in two ways.
  func claim(_ peer: Peer) -> Bool {
    claims.withLock { $0.insert(peer).inserted }
  }

  func remember(_ peer: Peer, at address: PeerAddress) async {
    await remember(peer.description) { $0.remember(peer.id, named: peer.name, at: address) }
  }

  /// Stores a receiver's key, name and address, if they are news. A failure does not stop the transfer.
  func remember(_ receiver: String, by change: @escaping @Sendable (inout KnownDevices) -> Void) async {
    var changed = known
    change(&changed)
    guard changed != known else { return }
    do {
      try await invocation.settings.knownDevices.update(change)
    } catch is CancellationError {
    } catch {
      invocation.output.notice("\(receiver) is not remembered: \(error)")
    }
  }
}
