/// A run of a file's bytes, as a chunk list describes it.
struct Chunk: Hashable, Sendable {
  let length: UInt64
  /// Nil for a hole.
  let digest: Digest?
}
