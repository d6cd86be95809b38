public import Foundation
import Nearby

// swift-format-ignore: AlwaysUseLowerCamelCase
/// The domain of an ``MCError`` as an `NSError`.
public let MCErrorDomain: String = "MCErrorDomain"

/// A failure. Its `localizedDescription` names the cause, and may hold a peer's text.
public struct MCError: CustomNSError, LocalizedError, Hashable, CustomStringConvertible, @unchecked Sendable {
  /// The kind of failure.
  public enum Code: Int, Sendable {
    case unknown, notConnected, invalidParameter, unsupported, timedOut, cancelled, unavailable

    /// Allows `catch MCError.notConnected`.
    public static func ~= (code: Code, error: any Error) -> Bool { (error as? MCError)?.code == code }
  }

  /// A failure of no other kind.
  public static let unknown: Code = .unknown
  /// The peer is not in the session, or its link ended.
  public static let notConnected: Code = .notConnected
  /// An argument breaks a rule.
  public static let invalidParameter: Code = .invalidParameter
  /// The peer does not take this.
  public static let unsupported: Code = .unsupported
  /// The peer took too long.
  public static let timedOut: Code = .timedOut
  /// One end cancelled.
  public static let cancelled: Code = .cancelled
  /// A file, a server or a facility of the system cannot be used.
  public static let unavailable: Code = .unavailable

  /// The kind of failure.
  public let code: Code
  /// The message, under `NSLocalizedDescriptionKey`.
  public let userInfo: [String: Any]

  /// Makes an error.
  public init(_ code: Code, userInfo: [String: Any] = [:]) {
    self.code = code
    self.userInfo = userInfo
  }

  init(_ code: Code, _ message: String) { self.init(code, userInfo: [NSLocalizedDescriptionKey: message]) }

  init(wrapping error: any Error) {
    switch error {
    case let error as MCError: self = error
    case let error as NearbyError: self.init(Self.code(for: error.code), error.message)
    case is CancellationError: self.init(.cancelled, "it was cancelled")
    default: self.init(.unavailable, error.localizedDescription)
    }
  }

  private static func code(for code: NearbyError.Code) -> Code {
    switch code {
    case .notConnected, .linkLost, .peerLeft, .dropped: .notConnected
    case .invalidArgument: .invalidParameter
    case .unsupported, .declined: .unsupported
    case .timedOut: .timedOut
    case .cancelled, .cancelledByPeer: .cancelled
    case .protocolViolation: .unknown
    default: .unavailable
    }
  }

  /// ``MCErrorDomain``.
  public static var errorDomain: String { MCErrorDomain }
  /// The code's number.
  public var errorCode: Int { code.rawValue }
  /// ``userInfo``.
  public var errorUserInfo: [String: Any] { userInfo }
  /// The message, if there is one.
  public var errorDescription: String? { userInfo[NSLocalizedDescriptionKey] as? String }
  /// The message, or else the code.
  public var description: String { errorDescription ?? "\(code)" }

  /// Whether both have one code and one message.
  public static func == (left: MCError, right: MCError) -> Bool {
    left.code == right.code && left.errorDescription == right.errorDescription
  }

  /// Hashes the code.
  public func hash(into hasher: inout Hasher) { hasher.combine(code) }
}
