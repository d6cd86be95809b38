/// A small text file as people save it: UTF-8 or UTF-16, with or without a byte order mark, and with
/// LF, CRLF or CR line ends.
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
    lines = Self.split(Self.utf8(from: contents))
  }

  private static func utf8(from contents: [UInt8]) -> ArraySlice<UInt8> {
    var text = contents[...]
    if let order = ByteOrder(detectedIn: contents) {
      text = order.transcode(contents)[...]
    }
    let mark: [UInt8] = [0xEF, 0xBB, 0xBF]
    return text.starts(with: mark) ? text.dropFirst(mark.count) : text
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

/// The two forms of UTF-16.
private enum ByteOrder {
  case littleEndian
  case bigEndian

  /// Without a mark, zero bytes tell: other text has none, and in UTF-16 every ASCII character has one.
  init?(detectedIn contents: [UInt8]) {
    if contents.starts(with: [0xFF, 0xFE]) {
      self = .littleEndian
    } else if contents.starts(with: [0xFE, 0xFF]) {
      self = .bigEndian
    } else {
      guard contents.count.isMultiple(of: 2), contents.contains(0) else { return nil }
      let isLittle = Self.littleEndian.likelihood(for: contents) >= Self.bigEndian.likelihood(for: contents)
      self = isLittle ? .littleEndian : .bigEndian
    }
  }

  func transcode(_ contents: [UInt8]) -> [UInt8] {
    Array(String(decoding: codeUnits(of: contents), as: UTF16.self).utf8)
  }

  /// Counts ASCII characters. A line end weighs more, since some ideographs, such as U+4E00, read as
  /// ASCII letters in the wrong order.
  private func likelihood(for contents: [UInt8]) -> Int {
    codeUnits(of: contents).reduce(0) { score, unit in
      if unit == 0x0A || unit == 0x0D { return score + 16 }
      return unit < 0x80 ? score + 1 : score
    }
  }

  private func codeUnits(of contents: [UInt8]) -> [UInt16] {
    stride(from: 0, to: contents.count - 1, by: 2).map { index in
      let (first, second) = (UInt16(contents[index]), UInt16(contents[index + 1]))
      return self == .littleEndian ? second << 8 | first : first << 8 | second
    }
  }
}
