/// The type by which an app chooses a file's icon, and decides whether it belongs in the gallery.
package enum MediaType {
  package static let plainText: String = "text/plain"

  private static let byExtension: [String: String] = [
    "avif": "image/avif", "bmp": "image/bmp", "gif": "image/gif", "heic": "image/heic", "heif": "image/heif",
    "jpeg": "image/jpeg", "jpg": "image/jpeg", "png": "image/png", "tif": "image/tiff", "tiff": "image/tiff",
    "webp": "image/webp",
    "3gp": "video/3gpp", "avi": "video/x-msvideo", "m4v": "video/x-m4v", "mkv": "video/x-matroska",
    "mov": "video/quicktime", "mp4": "video/mp4", "webm": "video/webm",
    "flac": "audio/flac", "m4a": "audio/mp4", "mp3": "audio/mpeg", "ogg": "audio/ogg", "wav": "audio/wav",
    "apk": "application/vnd.android.package-archive", "epub": "application/epub+zip",
    "pdf": "application/pdf", "zip": "application/zip",
  ]

  /// Never a `text/` type: some receivers take a lone file of that type for a message, and do not save it.
  package static func of(fileNamed name: String) -> String {
    name.lastIndex(of: ".").flatMap { byExtension[name[$0...].dropFirst().lowercased()] }
      ?? "application/octet-stream"
  }
}
