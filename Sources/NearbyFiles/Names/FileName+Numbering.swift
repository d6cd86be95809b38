/// The names that a newcomer gets when its own is taken: `a (2).txt`, `b (2).tar.gz`, `.rc (2)`.
extension FileName {
  /// This name with a counter, cut if need be to stay a legal name. A folder's name has no extension.
  package func numbered(_ number: Int, isFolder: Bool = false) -> FileName {
    guard number > 1 else { return self }
    let split = isFolder ? bytes.count : extensionStart
    let tail = Array(" (\(number))".utf8) + bytes[split...]
    var stemEnd = min(split, FileLimits.nameBytes - tail.count)
    // Cut between UTF-8 characters, not inside one.
    while stemEnd < split, stemEnd > 1, bytes[stemEnd] & 0xC0 == 0x80 { stemEnd -= 1 }
    return FileName(checked: Array(bytes[..<stemEnd]) + tail)
  }

  /// Whether `numbered` could have made this name.
  package var looksNumbered: Bool {
    guard let close = bytes.lastIndex(of: UInt8(ascii: ")")),
      let open = bytes[..<close].lastIndex(where: { !(48...57).contains($0) })
    else { return false }
    return open > 0 && open + 1 < close && bytes[open] == UInt8(ascii: "(") && bytes[open - 1] == 32
  }

  /// Sorts the names of one folder for sending.
  ///
  /// Names that look numbered go first, longest first, so that the receiver has seen each of them before
  /// it could give it to another file as a counter.
  package static func inSendingOrder(_ names: [FileName]) -> [FileName] {
    var names = names
    let plainStart = names.partition { !$0.looksNumbered }
    names[..<plainStart].sort { ($1.bytes.count, $0.raw) < ($0.bytes.count, $1.raw) }
    names[plainStart...].sort { $0.raw < $1.raw }
    return names
  }

  /// Where the extension begins: at the last dot, if only a few letters and digits follow, or at `.tar`.
  private var extensionStart: Int {
    let isAlphanumeric = { (byte: UInt8) in (48...57).contains(byte) || (97...122).contains(byte | 32) }
    guard let dot = bytes.lastIndex(where: { !isAlphanumeric($0) }), dot > 0,
      bytes[dot] == UInt8(ascii: "."), (2...17).contains(bytes.count - dot)
    else { return bytes.count }
    return dot > 4 && bytes[dot - 4..<dot].map { $0 | 32 } == Array(".tar".utf8) ? dot - 4 : dot
  }
}
