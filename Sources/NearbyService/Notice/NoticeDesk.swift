import Nearby
import NearbySystem
import NearbyTransfer

/// Takes a receiver's advance notices, and keeps what it has seen on each for the offer that follows.
final class NoticeDesk: Sendable {
  private let context: ReceivingContext
  /// By the sender's ID and token, so that no later transfer gets a look that is older than itself.
  private let looks: Monitor<[[UInt8]: EarlyLook]> = Monitor([:])

  init(context: ReceivingContext) { self.context = context }

  /// Returns once the offer has come, or is no longer waited for. Every caller hears the same no, and learns nothing.
  func serve(_ notice: AdvanceNotice, by invitation: Invitation) async throws {
    let (key, look) = (invitation.peer.id.bytes + notice.token, EarlyLook())
    let isTaken = looks.update { looks in
      guard looks.count < ServiceLimits.earlyLooks, looks[key] == nil else { return false }
      looks[key] = look
      return true
    }
    invitation.decline(reason: "it waits for the offer")
    guard isTaken else { return }
    defer { looks.update { $0[key] = nil } }
    guard let (inbox, own) = try await context.placeOfUnaskedUpdates(from: invitation.caller) else { return }
    let base = own.appending(notice.folder ?? .top)
    try await look.run(
      below: Set(notice.names).map(base.appending), in: inbox, of: invitation.peer.id.description)
    context.events.send(.trace("Looked at the copies of \(invitation.peer) ahead of its offer"))
    try await withTimeout(ServiceLimits.earlyLookLifetime) { [looks] in
      try await looks.waitUntil { $0[key] == nil }
    }
  }

  func takeLook(_ token: [UInt8]?, of sender: Peer) -> EarlyLook? {
    token.flatMap { token in looks.update { $0.removeValue(forKey: sender.id.bytes + token) } }
  }
}
