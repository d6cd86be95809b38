import NearbyFiles
import NearbySystem

/// A file being written in the staging folder. It only grows, so it is always the start of the whole.
final class PartialFile {
  /// How much of the file it holds.
  private(set) var length: UInt64

  private let key: BytePath
  private let stagedFolder: StagedFolder?
  private let area: StagingArea
  private let file: File
  private let attributes: Attributes
  private let destination: EntryDestination?
  private let isAdopted: Bool
  private let writer: InboxWriter
  /// How much of the end is a hole that the file does not have yet.
  private var holeLength: UInt64 = 0
  private var writtenBack: UInt64
  /// What this run has written, which leaves out holes.
  private var dataBytes: UInt64 = 0

  /// `file` lies under `key` in the staging folder. If an earlier run has left it there, it holds the first `kept` bytes.
  init(
    _ file: File, key: BytePath, in stagedFolder: StagedFolder? = nil, of area: StagingArea,
    adopting kept: UInt64? = nil,
    attributes: Attributes, for destination: EntryDestination? = nil, writer: InboxWriter
  ) {
    (self.file, self.key, self.area, self.stagedFolder) = (file, key, area, stagedFolder)
    (self.attributes, self.destination, self.writer) = (attributes, destination, writer)
    (length, writtenBack, isAdopted) = (kept ?? 0, kept ?? 0, kept != nil)
  }

  /// Makes an empty one: in `folder`, unless that has its name already.
  convenience init(creating arrival: Arrival, in folder: StagedFolder?, for writer: InboxWriter) throws {
    let (destination, attributes) = (arrival.destination, arrival.attributes)
    let (staging, area) = (try writer.stagingFolder(for: destination.parent), destination.parent.area)
    if let key = folder?.key.appending(destination.name.raw),
      let file = try ignoring(
        .exists, from: { try staging.createFile(key, permissions: attributes.permissions) })
    {
      self.init(
        file, key: key, in: folder, of: area, attributes: attributes, for: destination, writer: writer)
    } else {
      let key = destination.stagingKey()
      self.init(
        try staging.createFile(key, permissions: attributes.permissions), key: key, of: area,
        attributes: attributes, for: destination, writer: writer)
    }
  }

  private var isWrittenOutEarly: Bool {
    dataBytes >= InboxLimits.writebackBytes && writer.inbox.options.flushes
  }

  func append(_ bytes: UnsafeRawBufferPointer) throws {
    guard !bytes.isEmpty else { return }
    if try holeLength == 0 || !makeHole(by: { try file.write(bytes, at: length) }) {
      try file.write(bytes, at: length)
    }
    length += UInt64(bytes.count)
    dataBytes += UInt64(bytes.count)
    guard isWrittenOutEarly, length - writtenBack >= InboxLimits.writebackBytes else { return }
    file.startWriteback(of: writtenBack..<length)
    writtenBack = length
  }

  func appendHole(length: UInt64) {
    self.length += length
    holeLength += length
  }

  /// Closes the whole file, ready to be published.
  func finish() throws -> StagedItem {
    if holeLength > 0 { try makeHole { try file.resize(to: length) } }
    if let modified = attributes.modified { writer.settingAttributes { try file.setModified(modified) } }
    if let traits = attributes.traits { writer.traits.apply(traits, to: file, at: destination?.sentPath) }
    if isAdopted, attributes.traits?.mode == nil {
      writer.settingAttributes { try file.setPermissions(attributes.permissions & ~area.withheldPermissions) }
    }
    let status = try file.status()
    let kept = isWrittenOutEarly ? try file.duplicate() : nil
    do {
      try file.close()
    } catch {
      // The file system has lost some of the writes, and may still show them.
      discard()
      throw error
    }
    return StagedItem(
      key: key, area: area, status: status, file: kept, stagedFolder: stagedFolder, isAdopted: isAdopted)
  }

  /// Deletes the file. Without this, an unfinished one stays for a resume.
  func discard() { area.discard(key) }

  /// Runs a call that leaves a hole behind it. Where the file system will not, it writes zeros instead and returns false.
  @discardableResult
  private func makeHole(by call: () throws -> Void) throws -> Bool {
    defer { holeLength = 0 }
    guard
      try ignoring(.notPermitted, .invalidArgument, .unsupported, .notImplemented, .illegalSeek, from: call)
        == nil
    else {
      return true
    }
    let zeros = [UInt8](repeating: 0, count: Int(min(holeLength, UInt64(FileLimits.blockBytes))))
    for start in stride(from: length - holeLength, to: length, by: zeros.count) {
      try Task.checkCancellation()
      let count = Int(min(UInt64(zeros.count), length - start))
      try zeros.prefix(count).withUnsafeBytes { try file.write($0, at: start) }
    }
    return false
  }
}
