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

  /// Undoes the escapes, which may stand for any byte. A `%` that begins none stays.
  package static func decode(_ text: some Sequence<UInt8>) -> [UInt8] {
    let percent = UInt8(ascii: "%")
    let pieces = text.split(separator: percent, omittingEmptySubsequences: false)
    return pieces.dropFirst().reduce(into: Array(pieces[0])) { bytes, piece in
      let escaped = [UInt8](hex: String(decoding: piece.prefix(2), as: UTF8.self))?.first
      bytes.append(escaped ?? percent)
      bytes += piece.dropFirst(escaped == nil ? 0 : 2)
    }
  }
}
