import NearbyTerminal

/// `text` as one word of a shell's command line.
package func shellQuoted(_ text: String) -> String {
  let isPlain = text.unicodeScalars.allSatisfy {
    $0.properties.isAlphabetic || "0123456789._-/:".unicodeScalars.contains($0)
  }
  if isPlain, !text.isEmpty { return text }
  return "'" + text.unicodeScalars.map { $0 == "'" ? "'\\''" : String($0) }.joined() + "'"
}

/// What a terminal would not show as it is goes in `$'...'`, which bash, zsh and POSIX 2024 read.
func shellWord(_ bytes: [UInt8]) -> String {
  if let text = String(validating: bytes, as: UTF8.self), !bytes.contains(where: { $0 < 0x20 }),
    TerminalText(verbatim: text).plain == text
  {
    return shellQuoted(text)
  }
  let parts = bytes.map { byte in
    let isPlain = (0x20..<0x7F).contains(byte) && !"'\\!".utf8.contains(byte)
    return isPlain ? String(Unicode.Scalar(byte)) : "\\\(byte >> 6)\(byte >> 3 & 7)\(byte & 7)"
  }
  return "$'\(parts.joined())'"
}
