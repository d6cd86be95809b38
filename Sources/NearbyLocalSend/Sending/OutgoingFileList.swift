import NearbyHTTPServer
import NearbyService
import NearbySystem
import NearbyTransfer

/// A source in LocalSend's terms: a flat list of files.
struct OutgoingFileList: Sendable {
  private(set) var files: [String: PrepareUploadRequest.File] = [:]
  /// The indices of the files, in order.
  private(set) var indices: [Int] = []
  /// The entries that cannot be offered, and why.
  private(set) var omissions: [(index: Int, reason: String)] = []
  /// The files that have changed since they were last looked at.
  private(set) var changed: [Int] = []
  private(set) var notices: [String] = []

  private var checksumBudget: UInt64 = LocalSendLimits.checksummedBytes

  /// The app keys its history by file IDs, so those of two offers must differ.
  private let idPrefix: String = [UInt8].random(count: 12).hex

  /// The ID of a message, which travels as a file with a preview.
  var messageID: String { idPrefix }

  init(message text: String) {
    files[messageID] = PrepareUploadRequest.File(
      id: messageID, fileName: "message-\([UInt8].random(count: 4).hex).txt",
      size: UInt64(text.utf8.count),
      fileType: MediaType.plainText, preview: text)
  }

  /// Lists the files among `chosen`, below `folder`. It blocks.
  ///
  /// A file that cannot be read is found out here: once offered, a receiver would wait for it for ever.
  init(_ chosen: [Int], of transfer: ForeignSender, below folder: RelativePath?) async throws {
    let manifest = transfer.manifest
    var cursor = SourceCursor(manifest)
    let buffer = Buffer(capacity: LocalSendLimits.blockBytes)
    var emptyFolders = 0
    for index in chosen {
      try Task.checkCancellation()
      let entry = transfer.entry(at: index)
      switch entry.kind {
      case .folder:
        if index + 1 == manifest.indices.count || manifest.entry(at: index + 1).depth <= entry.depth {
          emptyFolders += 1
        }
      case .link:
        omissions.append((index, "LocalSend has no links; --follow-links sends what they point to"))
      case .unavailable(let reason):
        omissions.append((index, reason))
      case .file(size: nil):
        omissions.append((index, "LocalSend needs to know a file's size in advance"))
      case .file(let size?):
        do {
          let checksum =
            cursor.isRepeatable(index)
            ? try await checksum(of: transfer.open(index, through: &cursor), size: size, buffer) : nil
          let path = (folder ?? .top).appending(manifest.path(at: index))
          add(entry, as: path, checksum: checksum)
        } catch let problem as SourceProblem where problem == .changed {
          changed.append(index)
        } catch  where !(error is CancellationError) {
          omissions.append((index, SourceProblem(error).description))
        }
      }
    }
    if emptyFolders > 0 { notices.append("LocalSend has no empty folders; \(emptyFolders) left out") }
  }

  func id(of index: Int) -> String { "\(idPrefix)-\(index)" }

  /// JSON holds only text, so bytes that are not UTF-8 become `%E9`, which keeps different names apart.
  static func name(for path: RelativePath) -> String {
    var (name, rest) = ("", path.bytes[...])
    if let text = String(validating: rest, as: UTF8.self) { return text }
    while let first = rest.first {
      let scalar = (1...4).lazy.compactMap { String(validating: rest.prefix($0), as: UTF8.self) }.first
      name += scalar ?? "%" + [first].hex.uppercased()
      rest = rest.dropFirst(scalar?.utf8.count ?? 1)
    }
    return name
  }

  private mutating func add(_ entry: Entry, as path: RelativePath, checksum: [UInt8]?) {
    let (id, name) = (id(of: entry.index), Self.name(for: path))
    if !name.utf8.elementsEqual(path.bytes) {
      notices.append("\(path) is not UTF-8, so it is sent as \(name)")
    }
    indices.append(entry.index)
    files[id] = PrepareUploadRequest.File(
      id: id, fileName: name, size: entry.size, fileType: MediaType.of(fileNamed: name),
      sha256: checksum?.hex,
      metadata: entry.attributes.modified?.rfc3339.map { PrepareUploadRequest.File.Metadata(modified: $0) })
  }

  private mutating func checksum(of file: any ContentReader, size: UInt64, _ buffer: Buffer) async throws
    -> [UInt8]?
  {
    guard size <= checksumBudget else { return nil }
    checksumBudget -= size
    let digest = try SHA256()
    var position: UInt64 = 0
    while position < size {
      let count = try await file.read(into: buffer.bytes, at: position)
      guard count > 0 else { throw SourceProblem.changed }
      try digest.add(buffer[0..<count])
      position += UInt64(count)
    }
    try await file.checkUnchanged()
    return try digest.finish()
  }
}
