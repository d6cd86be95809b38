import Nearby
import NearbySystem
import NearbyTransfer

/// Holds a sender to its introduction: each payload once, in order, and of the offered kind and size. It does no I/O.
struct PayloadLedger: Sendable {
  private struct Entry {
    let payload: PayloadHeader
    /// Its index among the offer's files, or among its texts.
    let index: Int
    var heldBytes: UInt64 = 0
  }

  /// What to get consent for. Its message is empty, as the texts come only after that.
  let contents: ForeignOffer
  let textIDs: Set<Int64>
  /// The payloads that have not ended.
  private var due: [Int64: Entry] = [:]
  private var textBytes: [[UInt8]]

  /// - Throws: `MalformedData`, or what `ForeignOffer` throws.
  init(_ introduction: Introduction) throws {
    let (files, texts) = (introduction.files, introduction.texts.map(\.payload))
    guard !introduction.hasWiFiPasswords else { throw MalformedData("Wi-Fi passwords are not taken") }
    guard !files.isEmpty || !texts.isEmpty else { throw MalformedData("it holds no file and no text") }
    for (index, payload) in [files, texts].flatMap({ $0.enumerated() }) {
      guard payload.id != 0, due.updateValue(Entry(payload: payload, index: index), forKey: payload.id) == nil
      else { throw MalformedData("each thing in it needs an ID of its own") }
    }
    let limit = UInt64(FileLimits.textBytes)
    guard texts.reduce(0, { $0 + min($1.size, limit + 1) + 1 }) <= limit + 1 else {
      throw MalformedData("its text is longer than \(limit >> 10) KiB; send that as a file")
    }
    (textIDs, textBytes) = (Set(texts.map(\.id)), texts.map { _ in [] })
    contents = try ForeignOffer(files, text: texts.isEmpty ? nil : "") {
      ForeignOffer.Item(named: Self.path(of: $0), .file(size: $0.size), modified: nil)
    }
  }

  var isComplete: Bool { due.isEmpty }
  /// Its texts, each on a line of its own, since an offer has one message.
  var message: String? {
    textBytes.isEmpty ? nil : String(decoding: Array(textBytes.joined(separator: "\n".utf8)), as: UTF8.self)
  }

  /// Those that have begun and not ended.
  var openPayloads: [(payload: PayloadHeader, offset: UInt64)] {
    due.values.filter { $0.heldBytes > 0 }.map { ($0.payload, $0.heldBytes) }
  }

  /// Returns the file, and the place in it, for the chunk's bytes. It keeps those of a text itself.
  mutating func take(_ chunk: Chunk) throws -> (item: Int, offset: UInt64)? {
    guard let entry = due[chunk.header.id], entry.payload.kind == chunk.header.kind else {
      throw MalformedData("it sent something that it has not offered, or has sent already")
    }
    try chunk.check(following: entry.heldBytes, of: entry.payload.size)
    due[chunk.header.id]?.heldBytes += UInt64(chunk.body.count)
    if chunk.isLast { due[chunk.header.id] = nil }
    guard entry.payload.kind == .bytes else { return (entry.index, entry.heldBytes) }
    textBytes[entry.index] += chunk.body
    return nil
  }

  /// Windows writes its folders with backslashes.
  private static func path(of file: PayloadHeader) -> String {
    var folder = file.folder.utf8.map { $0 == UInt8(ascii: "\\") ? BytePath.separator : $0 }
    if !folder.isEmpty, folder.last != BytePath.separator { folder.append(BytePath.separator) }
    return String(decoding: folder, as: UTF8.self) + (file.name ?? "")
  }
}
