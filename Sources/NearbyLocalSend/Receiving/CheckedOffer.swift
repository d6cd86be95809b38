import Nearby
import NearbySystem
import NearbyTransfer

/// A sender's offer, with its names checked and a token made for each file. It does no I/O.
struct CheckedOffer: Sendable {
  struct File: Sendable {
    /// Its index in `contents`.
    let item: Int
    let token: String = [UInt8].random(count: 16).hex
    let checksum: [UInt8]?
  }

  let sender: DeviceInfo
  let contents: ForeignOffer
  /// By the sender's ID for each. A message has none, nor has a file whose name cannot be used.
  private(set) var files: [String: File] = [:]

  /// - Throws: `MalformedData`, or what `ForeignOffer` throws.
  init(json: [UInt8]) throws {
    let offer = try PrepareUploadRequest(json: json)
    sender = offer.info
    guard let first = offer.files.values.first else { throw MalformedData("it holds no files") }
    if offer.files.count == 1, let text = Self.message(in: first) {
      contents = try ForeignOffer([], text: text)
      return
    }
    var items: [ForeignOffer.Item] = []
    // JSON keeps no order, and of two files of one name the same should get the counter each time.
    for (id, file) in offer.files.sorted(by: { ($0.value.fileName, $0.key) < ($1.value.fileName, $1.key) }) {
      let modified = file.metadata?.modified.flatMap(Timestamp.init(rfc3339:))
      let item = ForeignOffer.Item(named: file.fileName, .file(size: file.size), modified: modified)
      if item.refusal == nil { files[id] = File(item: items.count, checksum: try Self.checksum(of: file)) }
      items.append(item)
    }
    contents = try ForeignOffer(items)
  }

  /// A preview that is not the whole file, or is too long to show, is left to be uploaded as a file.
  private static func message(in file: PrepareUploadRequest.File) -> String? {
    guard let text = file.preview, file.fileType?.lowercased().hasPrefix("text") == true else { return nil }
    return text.utf8.count == file.size && file.size <= FileLimits.textBytes ? text : nil
  }

  private static func checksum(of file: PrepareUploadRequest.File) throws -> [UInt8]? {
    guard let text = file.sha256, !text.isEmpty else { return nil }
    guard let digest = [UInt8](hex: text), digest.count == 32 else {
      throw MalformedData("a checksum is not 64 hexadecimal digits")
    }
    return digest
  }
}
