/// Writes a ZIP from front to back, into `output`, which the caller empties as it goes. It does no I/O.
///
/// Files are always deflate streams, if need be of stored blocks: some readers cannot find the end of a
/// stored file whose size comes after it. Only the directory grows, by about 55 bytes and the path for
/// each entry.
final class ZipWriter {
  private(set) var output: [UInt8] = []

  private let deflater: Deflater
  private let compresses: Bool
  private var discardedBytes: UInt64 = 0
  private var open: (entry: ZipEntry, dataStart: UInt64)?
  private var directory: [UInt8] = []
  private var writtenDirectoryBytes: Int = 0
  private var entryCount: UInt64 = 0

  private var position: UInt64 { discardedBytes + UInt64(output.count) }

  init(compresses: Bool) throws {
    self.compresses = compresses
    deflater = try Deflater()
  }

  func discardOutput() {
    discardedBytes = position
    output.removeAll(keepingCapacity: true)
  }

  /// Adds a small entry whole.
  func add(_ entry: ZipEntry, contents: [UInt8]) {
    var entry = entry
    entry.offset = position
    entry.checksum = contents.withUnsafeBytes { Deflater.checksum(of: $0, after: 0) }
    (entry.size, entry.storedSize) = (UInt64(contents.count), UInt64(contents.count))
    entry.writeLocalHeader(to: &output)
    output += contents
    list(entry)
  }

  /// Begins a file of `size` bytes, or of any size for nil. `append` its bytes, then `end` it.
  func begin(_ entry: ZipEntry, size: UInt64?) {
    guard size != 0 else { return add(entry, contents: []) }
    var entry = entry
    (entry.offset, entry.isStreamed, entry.isLarge) = (position, true, size ?? 0 > ZipEntry.overflow)
    entry.writeLocalHeader(to: &output)
    deflater.begin(compressing: compresses)
    open = (entry, position)
  }

  func append(_ bytes: UnsafeRawBufferPointer) {
    guard let checksum = open?.entry.checksum else { return }
    open?.entry.checksum = Deflater.checksum(of: bytes, after: checksum)
    open?.entry.size += UInt64(bytes.count)
    deflater.append(bytes, to: &output)
  }

  func end() {
    guard case (var entry, let dataStart)? = open.take() else { return }
    deflater.end(to: &output)
    entry.storedSize = position - dataStart
    entry.writeDataDescriptor(to: &output)
    list(entry)
  }

  /// Writes the next `count` bytes of the directory. Returns false once it has written the ZIP's end.
  func finish(upTo count: Int) -> Bool {
    let piece = directory[writtenDirectoryBytes...].prefix(count)
    output += piece
    writtenDirectoryBytes = piece.endIndex
    guard writtenDirectoryBytes == directory.count else { return true }

    let (size, end) = (UInt64(directory.count), position)
    if entryCount >= 0xFFFF || end >= ZipEntry.overflow {
      put((0x0606_4B50, 4), (44, 8), (3 << 8 | 45, 2), (45, 2), (0, 8))
      put((entryCount, 8), (entryCount, 8), (size, 8), (end - size, 8))
      put((0x0706_4B50, 4), (0, 4), (end, 8), (1, 4))
    }
    put((0x0605_4B50, 4), (0, 4), (min(entryCount, 0xFFFF), 2), (min(entryCount, 0xFFFF), 2))
    put((min(size, ZipEntry.overflow), 4), (min(end - size, ZipEntry.overflow), 4), (0, 2))
    return false
  }

  private func put(_ fields: (value: UInt64, width: Int)...) {
    for field in fields { output.put(field.value, width: field.width) }
  }

  private func list(_ entry: ZipEntry) {
    entry.writeDirectoryRecord(to: &directory)
    entryCount += 1
  }
}
