extension Sequence<UInt8> {
  /// Two lower-case hexadecimal digits for each byte.
  package var hex: String { String(decoding: Array(self).hexDigits, as: UTF8.self) }
}

extension [UInt8] {
  /// The bytes of `hex`.
  package var hexDigits: [UInt8] {
    (0..<2 * count).map { index in
      let value = index.isMultiple(of: 2) ? self[index / 2] >> 4 : self[index / 2] & 15
      return value + (value < 10 ? UInt8(ascii: "0") : UInt8(ascii: "a") - 10)
    }
  }

  /// Reads pairs of hexadecimal digits in either letter case.
  package init?(hex: some StringProtocol) {
    let digits = hex.utf8.compactMap { Character(Unicode.Scalar($0)).hexDigitValue }
    guard digits.count == hex.utf8.count, digits.count.isMultiple(of: 2) else { return nil }
    self = stride(from: 0, to: digits.count, by: 2).map { UInt8(digits[$0] << 4 | digits[$0 + 1]) }
  }

  /// Bytes from the system's cryptographically secure generator.
  package static func random(count: Int) -> [UInt8] {
    var generator = SystemRandomNumberGenerator()
    var bytes: [UInt8] = []
    while bytes.count < count {
      Swift.withUnsafeBytes(of: generator.next() as UInt64) { bytes += $0.prefix(count - bytes.count) }
    }
    return bytes
  }
}
