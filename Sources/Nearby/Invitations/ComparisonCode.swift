import NearbySystem

/// Digits that both ends of an invitation can show, for people to compare.
///
/// Our own protocol has six. They match only if nobody is in the middle, but for one chance in a million.
public struct ComparisonCode: Hashable, Sendable, CustomStringConvertible {
  /// The digits, such as `042917`.
  public let digits: String

  init(secret: [UInt8]) { self.init(secret.reduce(0) { ($0 * 256 + UInt64($1)) % 1_000_000 }, length: 6) }

  /// The last `length` digits of `number`, for a protocol that works out a code of its own.
  package init(_ number: UInt64, length: Int) {
    digits = String((String(repeating: "0", count: length) + String(number)).suffix(length))
  }

  /// The digits in two groups, such as `042 917`. Five or fewer stay together.
  public var description: String {
    digits.count < 6 ? digits : "\(digits.prefix(digits.count / 2)) \(digits.dropFirst(digits.count / 2))"
  }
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
