import Nearby
import NearbyFiles
package import NearbyInbox
package import NearbySource
package import NearbySystem

/// A file or folder as it once was, ready to be sent or copied.
package struct Restoration: Sendable {
  package let source: Source
  package let state: Past.State

  /// Takes the state at `time`, or else before the last change. It blocks.
  ///
  /// - Parameter shown: What an error calls the path.
  /// - Parameter isSpread: Whether a folder's contents take its place at the top level.
  /// - Throws: `NearbyError` with the code `notInTrash`.
  package init(
    of past: Past, shownAs shown: String, at time: Timestamp?, isSpread: Bool = false, asArchive: Bool
  ) throws {
    guard let state = try past.state(at: time) else {
      throw NearbyError(.notInTrash, "the trash holds nothing of '\(shown)'")
    }
    let depth = past.path.components.count - (isSpread ? 0 : 1)
    func relative(_ path: BytePath) -> RelativePath {
      RelativePath(components: path.components.dropFirst(max(0, depth)).map { FileName(checked: $0.bytes) })
    }
    var parts: [RelativePath: Source.Part] = [:]
    for tenancy in state.tenancies {
      var part = Source.Part.unavailable(reason: "its version of that time is no longer kept")
      if let location = tenancy.location, let status = tenancy.status { part = .found(at: location, status) }
      parts[relative(tenancy.path)] = part
    }
    for path in state.unreadable { parts[relative(path)] = .unavailable(reason: "it cannot be listed") }
    parts[.top] = nil
    guard !parts.isEmpty else {
      throw NearbyError(.notInTrash, "nothing is known of '\(shown)' at that time")
    }
    (source, self.state) = (try Source(assembling: parts, asArchive: asArchive), state)
  }
}

extension NearbyError.Code {
  /// There is no earlier version to restore.
  package static let notInTrash: Self = Self(rawValue: "not_in_trash")
}
