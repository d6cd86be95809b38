package import Nearby
import NearbyLocalSend
import NearbyService
import NearbyTransfer

extension NearbyError {
  /// Any error for someone who has no terminal: what happened, and what to do in a window.
  package static func explaining(_ error: any Error) -> (what: String, advice: String?) {
    if let usage = error as? UsageError { return (usage.message, nil) }
    let error = NearbyError(wrapping: error)
    return (error.message, error.windowAdvice)
  }

  private var windowAdvice: String? {
    switch peerReason {
    case .notTrusted?, .nobodyToAsk?: return "Pair with it first, and send again."
    case .notVisible?:
      return "It takes nothing from strangers here. Ask its owner to pair, or to be visible to everyone."
    case .pairingUnconfirmed?: return "On that device, choose Wait for Pairing under Receive, and try again."
    default: break
    }
    if cause is UnencryptedDevice { return "Turn encryption on in its LocalSend app." }
    switch cause as? FailureCause {
    case .seenButSilent?: return "A firewall on that device may be keeping others out."
    case .unanswered?: return "Send again when somebody is there to accept."
    case .damagedHistory?, .protocolLacks?: return (cause as? FailureCause)?.advice
    default: break
    }
    return switch code {
    case .declined, .cancelledByPeer: "Ask its owner, and try again."
    case .peerNotFound, .unreachable, .timedOut, .notConnected:
      "Check that it is awake, on this network and receiving, and try again."
    case .linkLost, .peerLeft: "Send again once it is back."
    case .noSpace: "Have its owner make room, and send again."
    case .tooLarge: "Send less at a time, or have its owner raise the limit."
    case .unreadableSource: "Check that the files are still there, and that you can open them."
    case .identityMismatch: "Wait until it is listed anew, and compare the code when you send again."
    default: nil
    }
  }
}

extension Finding {
  /// Whether it may explain why no device is listed. The port and the visibility matter only for receiving.
  package var mayHideDevices: Bool {
    verdict != .ok && ![.port, .visibility].contains(subject) && message != Self.nobodyNearby
  }

  /// Its advice, in place of which the commonest finding has some that needs no terminal.
  package var windowAdvice: String? {
    guard subject == .multicast, verdict == .warning else { return advice }
    return
      "Check that both are on the same network. Guest Wi-Fi often keeps devices apart, and so may a firewall there."
  }
}
