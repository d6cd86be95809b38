import Nearby
import NearbySystem
import NearbyTransfer

/// Decides who may read a share, and has them served.
final class ShareServer: Sendable {
  private let tree: SharedTree
  private let gate: Gate
  private let options: Sharer.Options
  /// A yes holds for one run of the fetcher's program, however often that dials.
  private let admitted: Locked<StandingConsents<Peer, Void>> = Locked(
    StandingConsents(limit: ServiceLimits.admittedFetchers))
  private let server: ShelfServer

  init(of tree: SharedTree, behind gate: Gate, options: Sharer.Options) {
    (self.tree, self.gate, self.options) = (tree, gate, options)
    server = ShelfServer(behind: gate, discovery: options.discovery, options: options.transfer)
  }

  @Sendable func take(_ request: Request, by invitation: Invitation) async throws {
    guard case .fetch(let mayAsk) = request else {
      throw NearbyError(.notAReceiver, "it shares files, and takes none")
    }
    if admitted.withLock({ $0.entry(for: invitation.peer, at: .now)?.hasLapsed ?? true }) {
      try await admit(invitation, mayAsk: mayAsk)
    }
    admitted.withLock { $0.grant((), to: invitation.peer, at: .now) }
    try await server.serve(tree, to: invitation)
  }

  /// Trust is no right to read.
  private func admit(_ invitation: Invitation, mayAsk: Bool) async throws {
    let isWelcome = options.others == .accept || options.readers.contains(invitation.peer.id)
    // A shell that completes a path must not show on this screen, whatever the answer.
    guard mayAsk else {
      if !isWelcome { throw NearbyError(.declined, "it would have to ask its user") }
      return
    }
    let details = Transfer.Details(.reading(tree.names), with: invitation.caller, code: invitation.code)
    try await gate.consider(details, withdrawal: invitation.withdrawal) { [gate, options] transfer in
      if !isWelcome {
        guard options.others == .ask else { throw Refusal.notTheExpectedSender }
        guard try await gate.ask(about: transfer, otherwise: .nobodyToAsk).intent != nil else {
          throw Refusal.byUser
        }
      }
      transfer.report(.accepted(isWelcome ? .options : .answer))
      transfer.report(.admitted)
    }
  }

}
