import CThumbnail
import NearbySystem
import NearbyTransfer

/// Makes small JPEGs of images, a few at a time, each in a process of its own that has little time and memory.
struct Thumbnailer: Sendable {
  private static let extensions: Set<String> = [
    "jpg", "jpeg", "png", "gif", "webp", "avif", "heic", "heif", "bmp", "tif", "tiff",
  ]

  /// Holds one element for each thumbnail that is being made.
  private let running: Mailbox<Void> = Mailbox(capacity: WebLimits.thumbnailsAtOnce)

  /// Whether a file's name and size promise a thumbnail.
  static func takes(_ entry: Entry) -> Bool {
    guard (1...WebLimits.thumbnailSourceBytes).contains(entry.size),
      let dot = entry.name.bytes.lastIndex(of: UInt8(ascii: "."))
    else { return false }
    return extensions.contains(String(decoding: entry.name.bytes[(dot + 1)...], as: UTF8.self).lowercased())
  }

  /// Nil if the image is damaged, too costly, or of a kind that this machine cannot decode.
  func thumbnail(of entry: Entry, from sender: ForeignSender) async throws -> [UInt8]? {
    try await running.send(())
    defer { _ = running.poll() }
    let words = ["/proc/self/exe", String(cString: cthumbnail_argument())]
    let result = try? await ChildProcess(words.map { Array($0.utf8) }, output: .discarded)
      .run(collecting: WebLimits.thumbnailBytes) { write in try await sender.copy(entry.index, nil, to: write)
      }
    return result?.ending == .exited(0) ? result?.value : nil
  }
}
