import CChunks
package import NearbyFiles

/// What a sender says of the files that lie directly in one of its folders, in place of their entries.
package struct FolderSummary: Hashable, Sendable {
  /// The same for the same files in any order. It covers their names, and the sender's halves of their stamps.
  package struct Digest: Hashable, Sendable {
    package private(set) var fileCount: Int = 0
    package private(set) var sum: UInt64 = 0

    package init(fileCount: Int = 0, sum: UInt64 = 0) { (self.fileCount, self.sum) = (fileCount, sum) }

    /// Adds a file of the sender's. Returns false for one that no stamp can settle.
    package mutating func add(_ name: UnsafeRawBufferPointer, _ version: FileVersion, seed: UInt64) -> Bool {
      let proof = Stamp.Original(of: version).proof
      if proof != 0 { add(name, proof: proof, seed: seed) }
      return proof != 0
    }

    mutating func add(_ name: UnsafeRawBufferPointer, proof: UInt64, seed: UInt64) {
      fileCount += 1
      sum &+= XXH3_64bits_withSeed(name.baseAddress, name.count, proof ^ seed)
    }
  }

  /// Those of the folder's entry.
  package let index: Int
  package let depth: Int
  package let name: FileName
  /// Of no files for a folder that is only on the way to others.
  package var files: Digest

  package init(index: Int, depth: Int, name: FileName, files: Digest = Digest()) {
    (self.index, self.depth, self.name, self.files) = (index, depth, name, files)
  }
}
