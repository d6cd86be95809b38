import FoundationEssentials

/// Base64 in its URL-safe alphabet, without padding.
enum Base64URL {
  static func encode(_ bytes: [UInt8]) -> String {
    String(
      Data(bytes).base64EncodedString().compactMap {
        $0 == "+" ? "-" : $0 == "/" ? "_" : $0 == "=" ? nil : $0
      })
  }

  /// It takes the usual alphabet and padding too.
  static func decode(_ text: some Sequence<UInt8>) -> [UInt8]? {
    let plain: [UInt8: UInt8] = [UInt8(ascii: "-"): UInt8(ascii: "+"), UInt8(ascii: "_"): UInt8(ascii: "/")]
    let digits = text.filter { $0 != UInt8(ascii: "=") }.map { plain[$0] ?? $0 }
    let padding = repeatElement(UInt8(ascii: "="), count: -digits.count & 3)
    return Data(base64Encoded: Data(digits + padding)).map(Array.init)
  }
}
