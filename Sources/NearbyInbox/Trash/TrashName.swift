import NearbySystem

/// The TIME of a folder in the trash: `2026-05-01T123000Z`, then `2026-05-01T123000Z-2`. FAT takes no colons.
enum TrashName {
  private static let timeBytes: Int = 18

  static func name(at time: Timestamp, counter: Int) -> BytePath {
    let seconds = (time.rfc3339 ?? "").prefix { $0 != "." }.filter { $0 != ":" }
    return BytePath(seconds + (counter > 1 ? "Z-\(counter)" : "Z"))
  }

  /// Nil for any name that `name(at:counter:)` does not make.
  static func time(in name: BytePath) -> Timestamp? {
    guard name.bytes.count >= timeBytes else { return nil }
    func text(_ range: Range<Int>) -> String { String(decoding: name.bytes[range], as: UTF8.self) }
    let suffix = text(timeBytes..<name.bytes.count)
    guard let time = Timestamp(rfc3339: "\(text(0..<13)):\(text(13..<15)):\(text(15..<17))"),
      Self.name(at: time, counter: Int(suffix.dropFirst()) ?? 1) == name
    else { return nil }
    return time
  }
}
