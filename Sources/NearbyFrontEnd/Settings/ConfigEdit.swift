import NearbySystem

/// The bytes of `config`, in which one of the receiver's settings can be changed and all else stays as it was saved.
struct ConfigEdit {
  private struct Line {
    var bytes: [UInt8]
    /// Empty for a last line that has none.
    var end: [UInt8]

    var meaning: ConfigLine? { Self.meaning(of: bytes[...]) }

    static func meaning(of bytes: ArraySlice<UInt8>) -> ConfigLine? {
      try? ConfigLine(String(decoding: bytes, as: UTF8.self))
    }

    /// With the white space before it.
    var comment: ArraySlice<UInt8> {
      let start = bytes.indices.dropFirst().first {
        bytes[$0] == UInt8(ascii: "#") && Self.isBlank(bytes[$0 - 1])
          && Self.meaning(of: bytes[..<$0]) == meaning
      }
      guard let start, let last = bytes[..<start].lastIndex(where: { !Self.isBlank($0) }) else { return [] }
      return bytes[(last + 1)...]
    }

    static func isBlank(_ byte: UInt8) -> Bool { byte == UInt8(ascii: " ") || byte == UInt8(ascii: "\t") }
  }

  private static let mark: [UInt8] = Array("\u{FEFF}".utf8)
  private static let section: String = OptionTable.nearrecv.command

  /// Nil unless it is UTF-16, which is told as `TextFile` does.
  private let isBigEndian: Bool?
  private let hasMark: Bool
  private var lines: [Line] = []

  init(_ contents: [UInt8]) {
    let isBig = contents.starts(with: [0xFE, 0xFF]) || contents.first == 0
    isBigEndian =
      isBig || contents.starts(with: [0xFF, 0xFE]) || contents.dropFirst().first == 0 ? isBig : nil
    var rest = contents[...]
    if isBigEndian != nil {
      let units = contents.withUnsafeBytes { Array($0.bindMemory(to: UInt16.self)) }
      rest = ArraySlice(
        String(decoding: units.map(isBig ? \.bigEndian : \.littleEndian), as: UTF16.self).utf8)
    }
    hasMark = rest.starts(with: Self.mark)
    rest = rest.dropFirst(hasMark ? Self.mark.count : 0)
    while !rest.isEmpty {
      let bytes = rest.prefix { $0 != 0x0A && $0 != 0x0D }
      let end = rest[bytes.endIndex...].prefix(rest[bytes.endIndex...].starts(with: [0x0D, 0x0A]) ? 2 : 1)
      lines.append(Line(bytes: Array(bytes), end: Array(end)))
      rest = rest[end.endIndex...]
    }
  }

  var contents: [UInt8] {
    let text = (hasMark ? Self.mark : []) + lines.flatMap { $0.bytes + $0.end }
    guard let isBigEndian else { return text }
    return String(decoding: text, as: UTF8.self).utf16.map(isBigEndian ? \.bigEndian : \.littleEndian)
      .withUnsafeBytes(Array.init)
  }

  /// Rewrites the line that the receiver goes by. Without one, a line is added: under the receiver's section, or if
  /// the setting `isShared`, where it holds for every command.
  mutating func set(_ option: Option, to value: String, isShared: Bool = false) throws(UsageError) {
    var section = "all"
    var (own, shared, lastOwn): (Int?, Int?, Int?)
    for (index, line) in lines.enumerated() {
      switch line.meaning {
      case .section(let name): section = name
      case .setting(let key, _) where key == option.name || key == option.oppositeName:
        if section == Self.section { own = index } else if section == "all" { shared = index }
      default: break
      }
      if section == Self.section, line.meaning != .blank { lastOwn = index }
    }
    if let index = own ?? shared {
      let line = lines[index]
      lines[index].bytes =
        try line.bytes.prefix(while: Line.isBlank) + Self.spelling(option.name, value, before: line.comment)
      return
    }
    let setting = try Self.spelling(option.name, value, before: [])
    if isShared {
      insert(setting, at: endOfSharedSettings)
    } else if let lastOwn {
      insert(setting, at: lastOwn + 1)
    } else {
      if lines.last?.bytes.isEmpty == false { insert([], at: lines.count) }
      for bytes in [Array("[\(Self.section)]".utf8), setting] { insert(bytes, at: lines.count) }
    }
  }

  /// A comment that stands right above the first section belongs to that.
  private var endOfSharedSettings: Int {
    guard let first = lines.firstIndex(where: { if case .section = $0.meaning { true } else { false } })
    else {
      return lines.count
    }
    return lines[..<first].lastIndex { $0.meaning != .blank }.map { $0 + 1 }
      ?? lines[..<first].lastIndex(where: \.bytes.isEmpty) ?? 0
  }

  private mutating func insert(_ bytes: [UInt8], at index: Int) {
    let end = lines.first { !$0.end.isEmpty }?.end ?? [0x0A]
    if index > 0, lines[index - 1].end.isEmpty { lines[index - 1].end = end }
    lines.insert(Line(bytes: bytes, end: end), at: index)
  }

  /// The plainest way to write it that is read back as it is meant.
  private static func spelling(_ key: String, _ value: String, before comment: ArraySlice<UInt8>)
    throws(UsageError) -> [UInt8]
  {
    let escaped = value.map { $0 == "\"" ? "\\\"" : String($0) }.joined()
    let line = [value, "\"\(escaped)\"", "'\(value)'", "\u{201C}\(value)\u{201D}"].lazy
      .map { Array("\(key) = \($0)".utf8) + comment }
      .first { Line.meaning(of: $0[...]) == .setting(key: key, value: value) }
    guard let line, !value.utf8.contains(where: { $0 == 0x0A || $0 == 0x0D }) else {
      throw UsageError(
        "the settings cannot hold that text; choose one without line breaks or quotation marks")
    }
    return line
  }
}
