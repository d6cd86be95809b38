import NearbyFiles
import NearbySystem

/// The files of one folder that nobody has changed since they got their stamps.
struct HeldFiles: Sendable {
  let folder: RelativePath
  private(set) var byteCount: UInt64 = 0
  /// All else that the folder held.
  var otherNames: [BytePath] = []
  /// For each file, in few bytes as there may be millions: its name's length, its name, its size and `isSpecial`.
  private var packed: ByteWriter = ByteWriter()

  init(in folder: RelativePath) { self.folder = folder }

  mutating func add(_ name: FileName, status: FileStatus) {
    byteCount &+= status.size
    packed.byte(UInt8(name.bytes.count))
    packed.raw(name.bytes)
    packed.varint(status.size)
    packed.byte(status.nameCount > 1 || name.looksNumbered ? 1 : 0)
  }

  /// Gives each file one of the `indices`. A special one has further names, or one that a counter could take.
  func forEach(
    among indices: [Range<Int>],
    _ visit: (_ index: Int, _ name: UnsafeRawBufferPointer, _ size: UInt64, _ isSpecial: Bool) throws -> Void
  ) throws {
    try ByteReader.reading(packed.bytes) { reader in
      for index in indices.joined() {
        try visit(index, reader.raw(Int(reader.byte())), reader.varint(), reader.byte() == 1)
      }
    }
  }
}
