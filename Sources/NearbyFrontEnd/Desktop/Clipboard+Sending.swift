import NearbySystem
import NearbyTransfer

/// What `nearsend --clipboard` makes of the clipboard.
extension Clipboard.Contents {
  /// Nil for all but a text that fits a message.
  var message: String? {
    if case .text(let text) = self, text.utf8.count <= FileLimits.textBytes { text } else { nil }
  }

  /// The contents as files. What has no name of its own is named by the time.
  var items: [Source.Item] {
    get throws {
      switch self {
      case .files(let paths):
        return paths.map { .path(LocalPath(raw: $0)) }
      case .text(let text):
        return try Self.data(Array(text.utf8), extension: "txt").items
      case .data(let bytes, let ending):
        let time = (Timestamp.now.localText ?? "").filter { $0 != ":" }.map { $0 == " " ? "-" : $0 }
        return [.bytes(bytes, named: try FileName(bytes: Array("clipboard-\(String(time)).\(ending)".utf8)))]
      }
    }
  }
}
