import NearbySystem

/// A message as it travels: its bytes, its type's name, and that name's length in one byte.
///
/// The name comes last so that the receiver can take it off without moving the bytes.
struct MessageBody: Equatable, Sendable {
  let bytes: [UInt8]
  let type: String

  var encoded: [UInt8] {
    var encoded: [UInt8] = []
    encoded.reserveCapacity(encodedSize)
    encoded += bytes
    encoded += type.utf8
    encoded.append(UInt8(type.utf8.count))
    return encoded
  }

  /// What it takes from its sender's credit.
  var cost: Int { encodedSize + Limits.messageOverhead }

  private var encodedSize: Int { bytes.count + type.utf8.count + 1 }
}

extension MessageBody {
  init(decoding encoded: consuming [UInt8]) throws {
    var bytes = encoded
    guard let size = bytes.popLast().map(Int.init), size <= min(bytes.count, Limits.messageTypeSize),
      let type = String(validating: bytes.suffix(size), as: UTF8.self)
    else { throw MalformedData("a message has no valid type") }
    bytes.removeLast(size)
    self.init(bytes: bytes, type: type)
  }
}
