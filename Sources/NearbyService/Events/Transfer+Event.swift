public import Nearby
public import NearbyTransfer

extension Transfer {
  /// A step in a transfer. The last is always one of `declined`, `withdrawn`, `finished`, `paired`,
  /// `admitted` and `failed`.
  @nonexhaustive
  public enum Event: Sendable {
    /// The offer has reached the other end, or come from it. A restarted receiver gets it anew, under a new code.
    case offered
    /// Nothing moves until this wait ends, which the next event shows.
    case waiting(Wait)
    /// The receiver has said yes.
    case accepted(Acceptance)
    /// What its bytes now travel over: when it starts on a link of our own protocol, and when it moves.
    case route(Route)
    /// How far it has come: at most ten a second.
    case progress(TransferProgress)
    /// The receiver's word on one file.
    case file(FileResult)
    /// The sender's message, which comes only after consent. To refuse it, cancel the transfer in the handler.
    case text(String)
    /// Something that a user would want to know, though no file was lost by it.
    case notice(String)

    /// This side has said no to an offer.
    case declined(Refusal)
    /// It has ended with nothing decided: the sender gave up before the answer, or another transfer took its place.
    case withdrawn(NearbyError)
    /// It has run to its end. Files may have failed: see the summary's `isComplete`.
    case finished(TransferSummary)
    /// Both users have confirmed a pairing, and the peer is now trusted.
    case paired
    /// A request to read a share has been granted.
    case admitted
    /// It has stopped short. With `canResume`, sending again carries on from what has arrived.
    case failed(NearbyError, canResume: Bool)

    /// Whether the transfer has no more events.
    public var isLast: Bool {
      switch self {
      case .declined, .withdrawn, .finished, .paired, .admitted, .failed: true
      default: false
      }
    }
  }

  /// What a transfer waits for.
  @nonexhaustive
  public enum Wait: Sendable {
    /// The recipient to be found.
    case recipient
    /// The end of a stream, for a protocol that must state its size first.
    case endOfStream
    /// This side's user to confirm the recipient.
    case confirmation
    /// The receiver's answer.
    case answer
    /// The sender to begin, whose user may be comparing the code.
    case start
    /// A new link, after one was lost.
    case redial
  }

  /// On what grounds an offer was accepted.
  @nonexhaustive
  public enum Acceptance: Sendable {
    /// The sender is trusted.
    case trust
    /// The receiver's options let this stranger in.
    case options
    /// Somebody said yes. It is all that a sender learns.
    case answer
    /// Somebody said yes, and the sender is trusted from now on.
    case newTrust
  }
}
