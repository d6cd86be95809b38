/// Turns untrusted bytes into text that a terminal can only display.
enum Escaping {
  /// One line, from which the original bytes can be told.
  case name
  /// Running text, which keeps its line breaks, tabs and backslashes.
  case message

  func apply(to bytes: [UInt8]) -> String {
    let isPlain = { (byte: UInt8) in (0x20...0x7E).contains(byte) && byte != UInt8(ascii: "\\") }
    if bytes.last != 0x20, bytes.allSatisfy(isPlain) { return String(decoding: bytes, as: UTF8.self) }
    var result = ""
    var parser = UTF8.ForwardParser()
    var input = bytes.makeIterator()
    var offset = 0
    while true {
      switch parser.parseScalar(from: &input) {
      case .valid(let encoded):
        offset += encoded.count
        append(UTF8.decode(encoded), before: offset < bytes.count ? bytes[offset] : nil, to: &result)
      case .error(let length):
        for byte in bytes[offset..<offset + length] { result += Self.hexadecimal(byte) }
        offset += length
      case .emptyInput:
        return result
      }
    }
  }

  private func append(_ scalar: Unicode.Scalar, before next: UInt8?, to result: inout String) {
    switch (self, scalar) {
    case (.message, "\r") where next == UInt8(ascii: "\n"): break
    case (.message, "\n"), (.message, "\t"): result.unicodeScalars.append(scalar)
    case (.name, "\\"): result += "\\\\"
    case (.name, " ") where next == nil: result += Self.hexadecimal(0x20)
    case (_, " "..."~"): result.unicodeScalars.append(scalar)
    case (_, "\n"): result += "\\n"
    case (_, "\r"): result += "\\r"
    case (_, "\t"): result += "\\t"
    case _ where scalar.isASCII: result += Self.hexadecimal(UInt8(ascii: scalar))
    case _ where Self.isControl(scalar): result += "\\u{\(String(scalar.value, radix: 16, uppercase: true))}"
    default: result.unicodeScalars.append(scalar)
    }
  }

  /// Controls, and invisible characters that would let two different names look alike. Joiners are not
  /// among them, since Persian, the Indic scripts and emoji need those.
  private static func isControl(_ scalar: Unicode.Scalar) -> Bool {
    switch scalar.value {
    case 0x80...0x9F, 0x200B, 0x2028, 0x2029, 0x2060...0x206F, 0xFEFF, 0xFFF9...0xFFFB: true
    default: scalar.properties.isBidiControl
    }
  }

  private static func hexadecimal(_ byte: UInt8) -> String {
    (byte < 0x10 ? "\\x0" : "\\x") + String(byte, radix: 16, uppercase: true)
  }
}
