import NearbySystem

/// Six digits that both ends of an invitation can show, for people to compare.
///
/// They match only if nobody is in the middle, but for one chance in a million.
public struct ComparisonCode: Hashable, Sendable, CustomStringConvertible {
  /// The digits, such as `042917`.
  public let digits: String

  init(secret: [UInt8]) {
    let number = secret.reduce(0) { ($0 * 256 + Int($1)) % 1_000_000 }
    digits = String(String(1_000_000 + number).dropFirst())
  }

  /// The digits in two groups, such as `042 917`.
  public var description: String { "\(digits.prefix(3)) \(digits.suffix(3))" }
}

/// How the two ends agree on a code that neither can steer.
///
/// The dialer commits to its nonce, the listener answers with its own, and the dialer reveals. Without the
/// commitment, a party in the middle could try nonces until its two links gave the same digits.
enum CodeExchange {
  /// The size of a nonce and of a commitment.
  static let shareSize: Int = 32

  static func makeNonce() -> [UInt8] { .random(count: shareSize) }

  static func commitment(to nonce: [UInt8]) throws -> [UInt8] { try OpenSSL.sha256(nonce) }

  static func code(on link: Link, dialerNonce: [UInt8], listenerNonce: [UInt8]) throws -> ComparisonCode {
    guard dialerNonce.count == shareSize, listenerNonce.count == shareSize else {
      throw MalformedData("a nonce has the wrong size")
    }
    return ComparisonCode(
      secret: try link.exportSecret(
        label: "EXPORTER-nearby-code", context: dialerNonce + listenerNonce, count: 8))
  }
}
