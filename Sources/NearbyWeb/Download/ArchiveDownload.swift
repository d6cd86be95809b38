import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// Sends a sender's entries as one ZIP, made as it goes.
///
/// A file that cannot be opened is left out, and a note in the ZIP says so. One that changes while it is
/// read breaks the download off, since its first bytes have left.
final class ArchiveDownload {
  private let sender: ForeignSender
  private let zip: ZipWriter
  private let buffer: Buffer = Buffer(capacity: WebLimits.blockBytes)
  private var omissions: [String] = []
  /// The entries that are in the ZIP, and those that had to be left out.
  private(set) var included: [Int] = []
  private(set) var omitted: [Int] = []

  init(of sender: ForeignSender, compresses: Bool) throws {
    self.sender = sender
    zip = try ZipWriter(compresses: compresses)
  }

  func run(_ write: HTTPResponse.Writer) async throws {
    let outerDepth = sender.indices.first.map { sender.manifest.entry(at: $0).depth } ?? 0
    for index in sender.indices {
      let path = RelativePath(
        components: Array(sender.manifest.path(at: index).components.dropFirst(outerDepth)))
      if let reason = try await add(sender.manifest.entry(at: index), at: path, write) {
        sender.report(index, .failed, reason: reason)
        omitted.append(index)
        if omissions.count < WebLimits.namedOmissions { omissions.append("\(path): \(reason)") }
      } else {
        sender.report(index, .saved)
        included.append(index)
      }
      if zip.output.count >= WebLimits.blockBytes { try await flush(write) }
    }
    if !omitted.isEmpty { addNote() }
    while zip.finish(upTo: WebLimits.blockBytes) { try await flush(write) }
    try await flush(write)
  }

  /// Returns why the entry is left out, if it is.
  private func add(_ entry: Entry, at path: RelativePath, _ write: HTTPResponse.Writer) async throws
    -> String?
  {
    switch entry.kind {
    case .folder:
      zip.add(ZipEntry(path.bytes, .folder, entry.attributes), contents: [])
    case .link(let target):
      zip.add(ZipEntry(path.bytes, .link, entry.attributes), contents: target.bytes)
    case .unavailable(let reason):
      return reason
    case .file(let size):
      let reader: ForeignReader
      do { reader = try await sender.open(entry.index) } catch { return "\(error)" }
      zip.begin(ZipEntry(path.bytes, .file, entry.attributes), size: size)
      while case let count = try await reader.read(into: buffer.bytes), count > 0 {
        zip.append(UnsafeRawBufferPointer(buffer[0..<count]))
        // However well it compresses, a download has to show life, and to notice that its visitor has gone.
        if count == buffer.capacity || zip.output.count >= WebLimits.blockBytes { try await flush(write) }
      }
      zip.end()
    }
    return nil
  }

  private func addNote() {
    var name = "NOT INCLUDED.txt"
    let names = sender.indices.lazy.map(sender.manifest.entry).map(\.name.description)
    while names.contains(name) { name = "_" + name }
    var lines = ["These could not be read on the sending computer, and are not in this ZIP:", ""] + omissions
    if omitted.count > omissions.count { lines.append("and \(omitted.count - omissions.count) more") }
    let entry = ZipEntry(Array(name.utf8), .file, Attributes(permissions: 0o644, modified: nil))
    zip.add(entry, contents: Array((lines.joined(separator: "\n") + "\n").utf8))
  }

  private func flush(_ write: HTTPResponse.Writer) async throws {
    try Task.checkCancellation()
    for start in stride(from: 0, to: zip.output.count, by: buffer.capacity) {
      let piece = zip.output[start...].prefix(buffer.capacity)
      piece.withUnsafeBytes { buffer.bytes.copyMemory(from: $0) }
      try await write(UnsafeRawBufferPointer(buffer[0..<piece.count]))
    }
    zip.discardOutput()
  }
}
