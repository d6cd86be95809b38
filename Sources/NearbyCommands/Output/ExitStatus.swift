import Nearby
import NearbyFrontEnd
import NearbyService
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

  /// Nil for a transfer that has no result.
  init?(of transfer: Transfer) {
    switch transfer.result {
    case .success(let summary): self = summary.isComplete ? .success : ExitStatus(.incomplete)
    case .failure(let error): self.init(NearbyError(reporting: error).code)
    case nil: return nil
    }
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
  /// `--remove-source` had to leave files that were sent.
  static let sourceKept: Self = Self(rawValue: "source_kept")
  static let execFailed: Self = Self(rawValue: "exec_failed")
}

extension NearbyError {
  static func standardOutputFailed(_ error: any Error) -> NearbyError {
    NearbyError(.unwritableDestination, "cannot write to standard output: \(error)", cause: error)
  }
}
