/// A domain name. Only ASCII letters compare without case (RFC 6762 §16).
struct DNSName: Hashable, Sendable {
  static let longestLabel: Int = 63
  /// In wire form, without the final zero.
  static let longest: Int = 255

  let labels: [[UInt8]]
  private let folded: [UInt8]

  /// The caller keeps to the limits on length.
  init(labels: [[UInt8]]) {
    self.labels = labels
    var folded: [UInt8] = []
    for label in labels {
      folded.append(UInt8(label.count))
      for byte in label { folded.append(byte &- UInt8(ascii: "A") < 26 ? byte | 0x20 : byte) }
    }
    self.folded = folded
  }

  init(_ labels: String...) { self.init(labels: labels.map { Array($0.utf8) }) }

  /// The name without its first label.
  var parent: DNSName { DNSName(labels: Array(labels.dropFirst())) }

  func prepending(_ label: String) -> DNSName { DNSName(labels: [Array(label.utf8)] + labels) }

  static func == (left: DNSName, right: DNSName) -> Bool { left.folded == right.folded }

  func hash(into hasher: inout Hasher) { folded.withUnsafeBytes { hasher.combine(bytes: $0) } }
}
