extension DNSName {
  /// Reads a name in Avahi's form: labels between dots, with `\.`, `\\` and `\DDD` in decimal.
  init?(avahiText text: String) {
    var labels: [[UInt8]] = [[]]
    var rest = Array(text.utf8)[...]
    while var byte = rest.popFirst() {
      if byte == UInt8(ascii: ".") {
        labels.append([])
        continue
      }
      if byte == UInt8(ascii: "\\") {
        let number = UInt8(String(decoding: rest.prefix(3), as: UTF8.self))
        guard let escaped = number ?? rest.first else { return nil }
        byte = escaped
        rest = rest.dropFirst(number == nil ? 1 : 3)
      }
      labels[labels.count - 1].append(byte)
    }
    guard labels.allSatisfy({ (1...Self.longestLabel).contains($0.count) }) else { return nil }
    self.init(labels: labels)
  }

  /// The name as Avahi's API takes it, or nil if it is one that Avahi does not allow.
  var avahiText: String? {
    guard !labels.isEmpty else { return nil }
    var texts: [String] = []
    for label in labels {
      guard let text = String(validating: label, as: UTF8.self),
        text.unicodeScalars.allSatisfy({ $0 != "\0" && !$0.properties.isNoncharacterCodePoint })
      else { return nil }
      texts.append(label.map(Self.escape).joined())
    }
    return texts.joined(separator: ".")
  }

  /// A backslash and three decimal digits for all but the bytes of ordinary host and service names.
  private static func escape(_ byte: UInt8) -> String {
    let character = Character(Unicode.Scalar(byte))
    let isPlain = character.isASCII && (character.isLetter || character.isNumber || "-_".contains(character))
    return isPlain ? String(character) : "\\\(byte / 100)\(byte / 10 % 10)\(byte % 10)"
  }
}
