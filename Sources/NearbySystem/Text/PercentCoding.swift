/// The `%XX` escapes of URLs, on bytes.
package enum PercentCoding {
  /// Escapes all but ASCII letters, digits and `-._~`.
  package static func encode(_ bytes: some Sequence<UInt8>) -> String {
    var text = ""
    for byte in bytes {
      let isPlain = (48...57).contains(byte) || (97...122).contains(byte | 32) || "-._~".utf8.contains(byte)
      text += isPlain ? String(Unicode.Scalar(byte)) : "%" + [byte].hex.uppercased()
    }
    return text
  }

  /// A `%` that two hexadecimal digits do not follow stands for itself.
  package static func decode(_ text: ArraySlice<UInt8>) -> [UInt8] {
    var bytes: [UInt8] = []
    var rest = text
    while let byte = rest.popFirst() {
      if byte == UInt8(ascii: "%"),
        let value = [UInt8](hex: String(decoding: rest.prefix(2), as: UTF8.self))?.first
      {
        bytes.append(value)
        rest = rest.dropFirst(2)
      } else {
        bytes.append(byte)
      }
    }
    return bytes
  }
}
