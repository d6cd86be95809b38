import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer

/// The fields of a transfer's events. Scripts rely on them; nearsend(1) lists them.
extension JSONLine {
  mutating func add(_ key: StaticString, _ device: RemoteDevice) {
    add(key) {
      $0.add("name", device.name)
      $0.add("id", device.id?.description)
    }
  }

  /// The fields that every event of a transfer has.
  mutating func identify(_ transfer: Transfer) {
    add("transfer", transfer.label)
    add("peer", transfer.peer)
  }

  mutating func add(_ offer: Offer, code: String?) {
    add("names", offer.names.map { String(decoding: $0.bytes, as: UTF8.self) })
    add("other_names", offer.otherNameCount)
    add("files", offer.fileCount)
    add("bytes", offer.byteCount)
    add("code", code)
    add("into", offer.folder.map { String(decoding: $0.bytes, as: UTF8.self) })
    add("intent", offer.intent.description)
    if offer.isWatch { add("watch", true) }
    if !offer.features.isEmpty { add("features", offer.features.words) }
  }

  mutating func add(_ progress: TransferProgress) {
    add("done_bytes", progress.doneBytes)
    add("total_bytes", progress.totalBytes)
    add("done_files", progress.doneFiles)
    add("total_files", progress.totalFiles)
    add("bytes_per_second", UInt64(exactly: progress.bytesPerSecond.rounded()) ?? 0)
  }

  mutating func add(_ file: FileResult) {
    add("path", path: file.path.bytes, exactKey: "path_hex")
    add("status", file.status.description)
    if let savedAs = file.savedAs { add("saved_as", path: savedAs.bytes, exactKey: "saved_as_hex") }
    add("replaced", file.isReplaced)
    if file.metReceiversWork { add("receivers_work", true) }
    if let reason = file.reason { add("reason", reason) }
    if file.isFolder { add("folder", true) }
  }

  mutating func add(_ summary: TransferSummary) {
    add("files", summary.fileCount)
    add("replaced", summary.replacedCount)
    add("removed", summary.count(of: .removed))
    add("bytes", summary.byteCount)
    add("reused_bytes", summary.reusedByteCount)
    add("wire_bytes", summary.wireByteCount)
    add("seconds", summary.duration.seconds)
  }

  mutating func add(_ error: NearbyError) {
    add("code", error.code.rawValue)
    add("message", error.message)
  }
}
