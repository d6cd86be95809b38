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
  private let existing: ExistingCopies
  private let writer: InboxWriter
  /// How much of the end is a hole that the file does not have yet.
  private var holeLength: UInt64 = 0
  private var writtenBack: UInt64
  /// What this run has written, which leaves out holes.
  private var dataBytes: UInt64 = 0

  /// `file` lies under `key` in the staging folder, and holds the first `length` bytes.
  init(
    _ file: File, key: BytePath, in stagedFolder: StagedFolder? = nil, of area: StagingArea,
    length: UInt64 = 0,
    attributes: Attributes,
    existing: ExistingCopies, writer: InboxWriter
  ) {
    self.file = file
    self.key = key
    self.area = area
    self.stagedFolder = stagedFolder
    self.length = length
    self.attributes = attributes
    self.existing = existing
    self.writer = writer
    writtenBack = length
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

  /// Drops what an adopted file holds past `end`, before anything is appended.
  func cut(to end: UInt64) throws {
    if end < length { try file.resize(to: end) }
    (length, writtenBack) = (end, end)
  }

  func appendHole(length: UInt64) {
    self.length += length
    holeLength += length
  }

  /// Closes the whole file, ready to be published. Its staged folder is told, unless that `isCountedOn` already.
  func finish(isCountedOn: Bool = false) throws -> StagedItem {
    if holeLength > 0 { try makeHole { try file.resize(to: length) } }
    if let modified = attributes.modified { writer.settingAttributes { try file.setModified(modified) } }
    if let traits = attributes.traits {
      writer.traits.apply(traits, to: file)
    } else if existing.partialSize != nil {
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
    if !isCountedOn { stagedFolder?.endFile() }
    return StagedItem(
      key: key, area: area, status: status, existing: existing, file: kept, stagedFolder: stagedFolder)
  }

  /// Deletes the file. Without this, an unfinished one stays for a resume.
  func discard() { area.discard(key) }

  /// Runs a call that leaves a hole behind it. Where the file system will not, it writes zeros instead and returns false.
  @discardableResult
  private func makeHole(by call: () throws -> Void) throws -> Bool {
    defer { holeLength = 0 }
    guard try ignoring(.notPermitted, .invalidArgument, .unsupported, .notImplemented, from: call) == nil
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
