import Nearby
import NearbyService
import NearbySystem
package import NearbyTransfer

extension Setup {
  /// Puts a version from the trash back in its place. What stands there goes to the trash.
  ///
  /// - Returns: The ID of the sender whose next mirror would undo that, if there is one.
  package func restore(_ version: EarlierVersion) async throws -> String? {
    let restore = try await LocalRestore(
      of: past(of: version.path), at: Timestamp(milliseconds: version.time.milliseconds - 1), into: nil)
    var saving = inbox
    saving.expiresTrash = false
    let trouble = Locked<String?>(nil)
    let summary = try await restore.run(with: saving) { event in
      if case .file(let file) = event, !file.status.isWhole { trouble.withLock { $0 = file.reason } }
    }
    guard summary.isComplete else {
      throw NearbyError(.incomplete, trouble.withLock { $0 } ?? "not everything was restored")
    }
    return restore.rival?.id
  }
}
