import Nearby
import NearbySystem
import NearbyTransfer

/// How a command ended. Scripts rely on these numbers.
struct ExitStatus: Equatable, Sendable {
  static let success: ExitStatus = ExitStatus(rawValue: 0)
  static let failure: ExitStatus = ExitStatus(rawValue: 1)

  let rawValue: Int32
}

extension ExitStatus {
  init(stoppedBy signal: Signal) {
    rawValue = 128 + signal.number
  }

  init(_ code: NearbyError.Code) {
    rawValue =
      switch code {
      case .usage, .invalidArgument: 2
      case .peerNotFound, .unreachable, .ambiguous: 3
      case .declined, .timedOut: 4
      case .incomplete: 5
      case .linkLost: 6
      case .identityMismatch: 7
      default: 1
      }
  }
}

/// The codes of failures that only the commands know. Like the libraries' own, they appear in JSON.
extension NearbyError.Code {
  static let usage: Self = Self(rawValue: "usage")
  static let peerNotFound: Self = Self(rawValue: "peer_not_found")
  static let ambiguous: Self = Self(rawValue: "ambiguous")
  /// Some files did not arrive, or a check found differences.
  static let incomplete: Self = Self(rawValue: "incomplete")
  /// The link was lost under a transfer that cannot resume.
  static let streamCut: Self = Self(rawValue: "stream_cut")
  /// `--remove-source` had to leave files that were sent.
  static let sourceKept: Self = Self(rawValue: "source_kept")
  static let execFailed: Self = Self(rawValue: "exec_failed")
}

extension NearbyError {
  /// Any error as one with a code.
  init(wrapping error: any Error) {
    switch error {
    case let error as NearbyError: self = error
    case let error as UsageError: self.init(.usage, error.message)
    case is CancellationError: self.init(.cancelled, "stopped")
    default: self.init(.systemFailure, "\(error)", cause: error)
    }
  }
}

extension NearbyError {
  static func standardOutputFailed(_ error: any Error) -> NearbyError {
    NearbyError(.unwritableDestination, "cannot write to standard output: \(error)", cause: error)
  }

  static func streamCut(with party: Party) -> NearbyError {
    NearbyError(.streamCut, "lost the link to \(party.description); a stream cannot resume, so send it anew")
  }
}
