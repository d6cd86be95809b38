// Only the error: what deals with files knows of no session or socket.
@_exported public import struct Nearby.NearbyError

extension NearbyError.Code {
  /// Something to be sent is missing or cannot be read.
  public static let unreadableSource: Self = Self(rawValue: "unreadable_source")
  /// The receiver cannot write to its folder.
  public static let unwritableDestination: Self = Self(rawValue: "unwritable_destination")
  /// The receiver's folder was on a disk that is not mounted now. Its sender hears ``unwritableDestination``.
  public static let diskMissing: Self = Self(rawValue: "disk_missing")
  /// The receiver's disk is full, or would be.
  public static let noSpace: Self = Self(rawValue: "no_space")
  /// The transfer is larger than the receiver allows.
  public static let tooLarge: Self = Self(rawValue: "too_large")
  /// Bytes did not match their digest: memory or a disk is faulty on one end.
  public static let corruptData: Self = Self(rawValue: "corrupt_data")
}

/// A peer's message that is well formed but not allowed.
package struct Violation: Error {
  package let rule: String

  package init(_ rule: String) { self.rule = rule }
}

/// As an error's cause: its message, without what is this machine's own business.
package struct WordsForPeer: Error, CustomStringConvertible {
  package let description: String
  /// In place of the error's own.
  let code: NearbyError.Code?

  package init(description: String, code: NearbyError.Code? = nil) {
    (self.description, self.code) = (description, code)
  }
}

extension NearbyError {
  /// The error as the other end may hear it.
  package var asToldToPeer: NearbyError {
    (cause as? WordsForPeer).map { NearbyError($0.code ?? code, $0.description) } ?? self
  }

  package static func tooLarge(limit: UInt64) -> NearbyError {
    NearbyError(.tooLarge, "the transfer is larger than the receiver's limit of \(limit) bytes")
  }
}
