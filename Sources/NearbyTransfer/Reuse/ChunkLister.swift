import NearbySystem

/// Turns a file's data and holes, given in order, into its chunk list.
struct ChunkLister {
  private let digester: Digester
  private var cutter: Cutter
  private var length: UInt64 = 0

  /// It has the use of `digester`'s piecewise state until `endChunk`.
  init(fileSize: UInt64, digester: Digester) {
    self.digester = digester
    cutter = Cutter(fileSize: fileSize)
  }

  mutating func add(_ bytes: UnsafeRawBufferPointer, to chunks: inout [Chunk]) {
    var rest = bytes
    while !rest.isEmpty {
      let cut = cutter.cut(rest)
      let count = cut ?? rest.count
      if length == 0 { digester.begin() }
      digester.add(UnsafeRawBufferPointer(rebasing: rest[..<count]))
      length += UInt64(count)
      if cut != nil { endChunk(in: &chunks) }
      rest = UnsafeRawBufferPointer(rebasing: rest[count...])
    }
  }

  mutating func addHole(_ length: UInt64, to chunks: inout [Chunk]) {
    endChunk(in: &chunks)
    chunks.append(Chunk(length: length, digest: nil))
  }

  mutating func endChunk(in chunks: inout [Chunk]) {
    guard length > 0 else { return }
    chunks.append(Chunk(length: length, digest: digester.end()))
    length = 0
    cutter.restart()
  }
}
