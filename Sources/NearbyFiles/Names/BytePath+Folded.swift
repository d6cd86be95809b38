package import NearbySystem

extension BytePath {
  /// The same for names that a file system may take for one: by letter case, Unicode form, or final dots and spaces.
  package var folded: String {
    let end = bytes.lastIndex { $0 != UInt8(ascii: ".") && $0 != UInt8(ascii: " ") }
    return String(decoding: bytes.prefix((end ?? bytes.count) + 1), as: UTF8.self).uppercased().lowercased()
  }
}
