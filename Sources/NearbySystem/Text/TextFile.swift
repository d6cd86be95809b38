/// A small text file as people save it: UTF-8 or UTF-16, and with LF, CRLF or CR line ends.
///
/// Lines are bytes, because a line may name a file. Anything that is not UTF-16 passes through unchanged,
/// valid UTF-8 or not.
package struct TextFile: Sendable, Equatable {
  /// One line, without its line end.
  package struct Line: Sendable, Equatable {
    /// The line's position in the file as an editor shows it, from 1.
    package let number: Int
    package let bytes: [UInt8]
  }

  /// Every line, blank ones included. A final line end does not start another line.
  package let lines: [Line]

  package init(decoding contents: [UInt8]) {
    let text = Self.utf8(from: contents)
    lines = Self.split(text.dropFirst(text.starts(with: "\u{FEFF}".utf8) ? 3 : 0))
  }

  /// UTF-16 starts with its mark or, as every `config` does, with an ASCII character.
  private static func utf8(from contents: [UInt8]) -> [UInt8] {
    let isBigEndian = contents.starts(with: [0xFE, 0xFF]) || contents.first == 0
    guard isBigEndian || contents.starts(with: [0xFF, 0xFE]) || contents.dropFirst().first == 0 else {
      return contents
    }
    let units = contents.withUnsafeBytes { Array($0.bindMemory(to: UInt16.self)) }
    return Array(String(decoding: units.map(isBigEndian ? \.bigEndian : \.littleEndian), as: UTF16.self).utf8)
  }

  private static func split(_ text: ArraySlice<UInt8>) -> [Line] {
    let (lineFeed, carriageReturn) = (UInt8(ascii: "\n"), UInt8(ascii: "\r"))
    var lines: [Line] = []
    var rest = text
    while !rest.isEmpty {
      let line = rest.prefix { $0 != lineFeed && $0 != carriageReturn }
      lines.append(Line(number: lines.count + 1, bytes: Array(line)))
      rest = rest[line.endIndex...]
      rest = rest.dropFirst(rest.starts(with: [carriageReturn, lineFeed]) ? 2 : 1)
    }
    return lines
  }
}
