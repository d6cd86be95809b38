import NearbySystem

/// The lasting name of an identity: the SHA-256 of its public key. Trust goes by this.
public struct DeviceID: Hashable, Comparable, Sendable, LosslessStringConvertible {
  /// The 32 bytes of the digest.
  package let bytes: [UInt8]

  package init?(bytes: [UInt8]) {
    guard bytes.count == 32 else { return nil }
    self.bytes = bytes
  }

  /// Reads 64 hexadecimal digits in either letter case.
  public init?(_ text: String) {
    guard let bytes = [UInt8](hex: text) else { return nil }
    self.init(bytes: bytes)
  }

  /// 64 lower-case hexadecimal digits.
  public var description: String { bytes.hex }

  /// The first eight digits: enough to tell devices apart, too few to trust.
  public var short: String { bytes.prefix(4).hex }

  /// Orders IDs by their bytes.
  public static func < (left: DeviceID, right: DeviceID) -> Bool {
    left.bytes.lexicographicallyPrecedes(right.bytes)
  }
}

extension DeviceID: Codable {
  /// Decodes the ID from its text.
  public init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    guard let id = DeviceID(try container.decode(String.self)) else {
      throw DecodingError.dataCorruptedError(in: container, debugDescription: "not 64 hexadecimal digits")
    }
    self = id
  }

  /// Encodes the ID as its text.
  public func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    try container.encode(description)
  }
}
