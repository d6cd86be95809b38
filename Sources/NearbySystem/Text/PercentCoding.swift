/// The `%XX` escapes of URLs, on bytes. FoundationEssentials escapes only text, and leaves `+`, `&` and `'` in it.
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
}
