import NearbySystem

/// Turns a file's data and holes, given in order, into its chunk list.
struct ChunkLister {
  private let digester: Digester
  private var boundaries: ChunkBoundaryFinder
  private var length: UInt64 = 0

  /// It has the use of `digester`'s piecewise state until `endChunk`.
  init(fileSize: UInt64, digester: Digester) {
    self.digester = digester
    boundaries = ChunkBoundaryFinder(fileSize: fileSize)
  }

  mutating func add(_ bytes: UnsafeRawBufferPointer, to chunks: inout [Chunk]) {
    var rest = bytes
    while !rest.isEmpty {
      let cut = boundaries.cut(rest)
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
    boundaries.restart()
  }
}

/// A run of a file's bytes, as a chunk list describes it.
struct Chunk: Hashable, Sendable {
  let length: UInt64
  /// Nil for a hole.
  let digest: Digest?
}
