import NearbyTransfer

/// The images that a page may show. None of these formats can hold a script, as SVG can.
enum ImageType {
  private static let types: [String: String] = [
    "jpg": "image/jpeg", "jpeg": "image/jpeg", "png": "image/png", "gif": "image/gif", "webp": "image/webp",
    "avif": "image/avif", "bmp": "image/bmp",
  ]

  /// The media type of a file that gets a preview.
  static func preview(of entry: Entry) -> String? {
    guard (1...WebLimits.previewBytes).contains(entry.size),
      let dot = entry.name.bytes.lastIndex(of: UInt8(ascii: "."))
    else { return nil }
    return types[String(decoding: entry.name.bytes[(dot + 1)...], as: UTF8.self).lowercased()]
  }
}
