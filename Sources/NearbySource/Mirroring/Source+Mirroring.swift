package import NearbyFiles
import NearbySystem

extension Source {
  /// Refuses to mirror an empty folder, which is what a disk that is not mounted looks like, or a new one.
  package func check(for intent: Offer.Intent) throws {
    guard intent.isMirroring else { return }
    for (index, path) in manifest.origins where manifest.records[index].isListedWhole {
      let within = manifest.indices[(index + 1)...].lazy.prefix { manifest.records[$0].depth > 0 }
      guard within.allSatisfy({ manifest.name(at: $0).raw == "lost+found" }) else { continue }
      throw NearbyError(
        .unreadableSource,
        "'\(path)' holds nothing to send, and a mirror would empty its copy; if it is a mount point, mount it"
      )
    }
  }
}
