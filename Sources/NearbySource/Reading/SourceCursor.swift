import NearbyFiles
import NearbySystem

/// Opens a manifest's files. It keeps the last file's folders open, so going in order is cheap. It blocks.
package struct SourceCursor {
  private let manifest: Manifest
  private var chain: [(index: Int, folder: Folder)] = []

  package init(_ manifest: Manifest) { self.manifest = manifest }

  /// Whether the file at `index` can be read more than once.
  package func isRepeatable(_ index: Int) -> Bool { content(at: index)?.isRepeatable ?? true }

  package mutating func open(_ index: Int) async throws -> any ContentReader {
    try await open(index, as: manifest.records[index])
  }

  /// Opens a file that has to be as `record` has it, or else to have grown from the digest of its `beginning`.
  package mutating func open(_ index: Int, as record: Manifest.Record, beginning: Int? = nil) async throws
    -> any ContentReader
  {
    if let content = content(at: index) { return try await content.open() }
    let reader = try openOnDisk(index, as: record)
    reader.beginning = beginning
    return reader
  }

  /// The digest of as much of a file as `record` has.
  mutating func beginning(of index: Int, as record: Manifest.Record) throws -> Int {
    try openOnDisk(index, as: record).digest()
  }

  /// Fills `buffer` with all of a file on the disk, which has to be as `record` has it.
  ///
  /// - Returns: False if it is `proving`, and later writes may not show.
  package mutating func readWhole(
    _ index: Int, as record: Manifest.Record, into buffer: UnsafeMutableRawBufferPointer, proving: Bool
  ) throws -> Bool {
    let reader = try openOnDisk(index, as: record)
    let isProven = !proving || reader.showsLaterWrites()
    guard try reader.read(into: buffer, at: 0) == record.size else { throw SourceProblem.changed }
    try reader.checkUnchanged()
    return isProven
  }

  private mutating func openOnDisk(_ index: Int, as record: Manifest.Record) throws -> FileReader {
    try manifest.lateExclusions?.check(index, of: manifest)
    let (folder, name) = try locate(index)
    let file = try folder.openFile(name, followingLink: record.isFollowed)
    // The check after reading comes too late for a receiver that keeps whatever it has seen.
    if manifest.isConfined, !record.matches(try file.status()) { throw SourceProblem.changed }
    return FileReader(file: file, record: record)
  }

  /// The open folder that holds an entry, and its name there.
  mutating func locate(_ index: Int) throws -> (Folder, BytePath) {
    let parent = Int(manifest.records[index].parent)
    guard parent >= 0, !manifest.isConfined || manifest.origins[index] == nil else {
      let origin = manifest.origins[index] ?? ""
      return manifest.isConfined ? try Folder.holding(linkFree: origin) : (.current, origin)
    }
    while let last = chain.last, last.index > parent { chain.removeLast() }
    if let detour = manifest.detours[index] { return (.current, detour) }
    if let last = chain.last, last.index == parent { return (last.folder, manifest.name(at: index).raw) }
    let (outer, name) = try locate(parent)
    if manifest.records[parent].parent < 0 { chain.removeAll() }
    let folder = try outer.openFolder(name, followingLink: manifest.records[parent].isFollowed)
    chain.append((parent, folder))
    return (folder, manifest.name(at: index).raw)
  }

  private func content(at index: Int) -> (any Content)? {
    guard manifest.records[index].kind == .other, case .content(let content, _, _) = manifest.details[index]
    else {
      return nil
    }
    return content
  }
}

private final class FileReader: ContentReader {
  var beginning: Int?

  private let file: File
  private let record: Manifest.Record
  private var lastData: Range<UInt64> = 0..<0

  init(file: File, record: Manifest.Record) {
    self.file = file
    self.record = record
  }

  func data(from offset: UInt64) -> Range<UInt64>? {
    // A file of a few pages has no holes that are worth two more calls.
    guard record.size > 16 << 10 else { return nil }
    // Finding the end of a run can take as long as the run is, so it is done once.
    if offset >= lastData.upperBound { lastData = file.data(from: offset, size: record.size) }
    return lastData
  }

  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) throws -> Int {
    try file.read(into: buffer, at: offset)
  }

  func showsLaterWrites() -> Bool { file.showsLaterWrites() }

  func digest() throws -> Int {
    let buffer = Buffer(capacity: FileLimits.blockBytes)
    var (hasher, position): (Hasher, UInt64) = (Hasher(), 0)
    while position < record.size {
      try Task.checkCancellation()
      let count = try file.read(
        into: buffer[0..<Int(min(UInt64(buffer.capacity), record.size - position))], at: position)
      guard count > 0 else { throw SourceProblem.changed }
      hasher.combine(bytes: UnsafeRawBufferPointer(buffer[0..<count]))
      position += UInt64(count)
    }
    return hasher.finalize()
  }

  func checkUnchanged() throws {
    // Between two equal digests, all that was read is what the file began with.
    guard try record.matches(file.status()) || (beginning != nil && beginning == digest()) else {
      throw SourceProblem.changed
    }
    // Files in /proc claim to be empty.
    guard record.size == 0 else { return }
    var byte: UInt8 = 0
    guard try withUnsafeMutableBytes(of: &byte, { try file.read(into: $0, at: 0) }) == 0 else {
      throw SourceProblem("it does not tell its size; send a copy of it")
    }
  }
}
