import NearbySystem

/// One `--json` event, built straight into bytes: a transfer can have a million of them, and an encoder's
/// reflection would cost more than the files do.
struct JSONLine {
  private var buffer: [UInt8] = []

  init(event: StaticString) {
    buffer.reserveCapacity(256)
    append("{\"event\":\"")
    append(event)
    append("\"")
  }

  /// The finished object and its line break.
  var bytes: [UInt8] { buffer + [UInt8(ascii: "}"), UInt8(ascii: "\n")] }

  mutating func add(_ key: StaticString, _ text: String?) {
    begin(key)
    if let text { appendQuoted(text) } else { append("null") }
  }

  mutating func add(_ key: StaticString, _ number: (some BinaryInteger)?) {
    begin(key)
    if let number { buffer += String(number).utf8 } else { append("null") }
  }

  /// The number is rounded to millionths.
  mutating func add(_ key: StaticString, _ number: Double) {
    begin(key)
    buffer += String(number.isFinite ? (number * 1e6).rounded() / 1e6 : 0).utf8
  }

  mutating func add(_ key: StaticString, _ flag: Bool) {
    begin(key)
    append(flag ? "true" : "false")
  }

  mutating func add(_ key: StaticString, _ texts: [String]) {
    begin(key)
    append("[")
    for (index, text) in texts.enumerated() {
      if index > 0 { append(",") }
      appendQuoted(text)
    }
    append("]")
  }

  /// JSON cannot carry a name that is not UTF-8, so such a path also gets `exactKey`, its bytes in hex.
  mutating func add(_ key: StaticString, path: [UInt8], exactKey: StaticString) {
    let text = String(decoding: path, as: UTF8.self)
    add(key, text)
    guard !text.utf8.elementsEqual(path) else { return }
    add(exactKey, path.hex)
  }

  mutating func add(_ key: StaticString, object fill: (inout JSONLine) -> Void) {
    begin(key)
    append("{")
    fill(&self)
    append("}")
  }

  private mutating func begin(_ key: StaticString) {
    append(buffer.last == UInt8(ascii: "{") ? "\"" : ",\"")
    append(key)
    append("\":")
  }

  private mutating func append(_ literal: StaticString) {
    literal.withUTF8Buffer { buffer.append(contentsOf: $0) }
  }

  /// Escapes more than JSON demands: events are often read on a terminal, or split at any line separator.
  private mutating func appendQuoted(_ text: String) {
    append("\"")
    defer { append("\"") }
    if text.utf8.allSatisfy({ $0 >= 0x20 && $0 < 0x7F && $0 != 0x22 && $0 != 0x5C }) {
      return buffer.append(contentsOf: text.utf8)
    }
    for scalar in text.unicodeScalars {
      switch scalar.value {
      case 0x22: append("\\\"")
      case 0x5C: append("\\\\")
      case 0x0A: append("\\n")
      case 0..<0x20, 0x7F...0x9F, 0x061C, 0x200E, 0x200F, 0x2028...0x202E, 0x2066...0x2069:
        append("\\u")
        buffer += String(0x10000 + scalar.value, radix: 16).utf8.dropFirst()
      default: buffer += scalar.utf8
      }
    }
  }
}
