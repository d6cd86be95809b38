import NearbySystem

/// A file being written in the staging folder. It only grows, so it is always the start of the whole.
package final class PartialFile {
  /// How much of the file it holds.
  package private(set) var length: UInt64

  private let key: BytePath
  private let stagedFolder: StagedFolder?
  private let file: File
  private let attributes: Attributes
  private let existing: ExistingCopies
  private let writer: InboxWriter
  private var endsInHole: Bool = false
  private var writtenBack: UInt64
  /// What this run has written, which leaves out holes.
  private var dataBytes: UInt64 = 0

  /// `file` lies under `key` in the staging folder, and holds the first `length` bytes.
  init(
    _ file: File, key: BytePath, in stagedFolder: StagedFolder? = nil, length: UInt64 = 0,
    attributes: Attributes,
    existing: ExistingCopies, writer: InboxWriter
  ) {
    self.file = file
    self.key = key
    self.stagedFolder = stagedFolder
    self.length = length
    self.attributes = attributes
    self.existing = existing
    self.writer = writer
    writtenBack = length
  }

  private var isWrittenOutEarly: Bool {
    dataBytes >= TransferLimits.writebackBytes && writer.inbox.options.flushes
  }

  package func append(_ bytes: UnsafeRawBufferPointer) throws {
    guard !bytes.isEmpty else { return }
    try file.write(bytes, at: length)
    length += UInt64(bytes.count)
    dataBytes += UInt64(bytes.count)
    endsInHole = false
    guard isWrittenOutEarly, length - writtenBack >= TransferLimits.writebackBytes else { return }
    file.startWriteback(of: writtenBack..<length)
    writtenBack = length
  }

  func appendHole(length: UInt64) {
    self.length += length
    endsInHole = endsInHole || length > 0
  }

  /// Closes the whole file, ready to be published.
  package func finish() throws -> StagedItem {
    if endsInHole { try file.resize(to: length) }
    writer.apply(attributes, to: file, settingPermissions: existing.partialSize != nil)
    let status = try file.status()
    let kept = isWrittenOutEarly ? try file.duplicate() : nil
    do {
      try file.close()
    } catch {
      // The file system has lost some of the writes, and may still show them.
      discard()
      throw error
    }
    stagedFolder?.endFile()
    return StagedItem(key: key, status: status, existing: existing, file: kept, stagedFolder: stagedFolder)
  }

  /// Deletes the file. Without this, an unfinished one stays for a resume.
  package func discard() { writer.staging.discard(key) }
}
