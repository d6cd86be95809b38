package import NearbySystem

/// Tells a user's receivers which folders that user's watches are mirroring to whom, so that no mirror comes back.
///
/// A claim is a lock on the folder of the known disks. It ends with its process, and keeps no other disk busy.
package final class MirrorClaims: Sendable {
  private let folder: Folder

  /// Nil where nothing is remembered. It blocks.
  package init?(beside diskFile: LocalPath?) {
    guard let diskFile, let folder = try? Folder.making(diskFile.raw.parent, permissions: 0o700) else {
      return nil
    }
    self.folder = folder
  }

  /// It lasts for as long as this object. `source` is absolute, and has no link in it.
  package func claim(_ source: BytePath, to peer: String) { try? folder.claim(Self.number(source, peer)) }

  package func isClaimed(_ source: BytePath, to peer: String) -> Bool {
    (try? folder.isClaimed(Self.number(source, peer))) == true
  }

  /// FNV-1a, which is the same in every process.
  private static func number(_ source: BytePath, _ peer: String) -> Int {
    let hash = (peer.utf8 + source.bytes).reduce(0xcbf2_9ce4_8422_2325 as UInt64) {
      ($0 ^ UInt64($1)) &* 0x100_0000_01b3
    }
    return Int(hash >> 2)
  }
}
