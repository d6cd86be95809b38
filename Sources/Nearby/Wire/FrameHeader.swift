/// The eight bytes before each frame's body: kind (1), body length (3) and number (4), big-endian.
struct FrameHeader: Equatable {
  enum Kind: UInt8, CaseIterable {
    case hello = 1
    case invite, accept, confirm, goodbye, keepAlive, ping, pong, introduce
    case addresses, received, move, filler, raise
    case open = 16
    case data, finish, cancel, credit
    case messagePart = 32
    case messageEnd, messageAbandon
  }

  static let size: Int = 8

  /// The header as one big-endian integer.
  let bits: UInt64

  init(bits: UInt64) { self.bits = bits }

  init(_ kind: Kind, length: Int, number: UInt32 = 0) {
    bits = UInt64(kind.rawValue) << 56 | UInt64(length) << 32 | UInt64(number)
  }

  /// Nil for a kind from a later version, which is skipped.
  var kind: Kind? { Kind(rawValue: UInt8(bits >> 56)) }

  var length: Int { Int(bits >> 32 & 0xFF_FFFF) }

  /// A stream's number, or a ping's.
  var number: UInt32 { UInt32(truncatingIfNeeded: bits) }
}
