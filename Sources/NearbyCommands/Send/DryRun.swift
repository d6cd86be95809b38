import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

extension CommandOutput {
  /// Prints what `--dry-run` would offer: a line or an event for each entry, and the totals.
  func describe(_ source: Source, options: OutgoingTransfer.Options) async throws -> ExitStatus {
    let offer = OutgoingTransfer(source, options: options).offer
    event("offer") { $0.add(offer, code: nil) }
    let status = try await withOwnThread(named: "nearby-dry-run") { try await list(source.manifest) }
    try checkNothingLost()
    message("Would offer \(offer.headline)")
    if offer.intent.replaces {
      message(
        "The receiver was not asked. To see what would change there, give --check in place of --dry-run.")
    }
    return status
  }

  /// Names each entry, or why it cannot be sent. It blocks.
  func list(_ manifest: Manifest) async throws -> ExitStatus {
    var status = ExitStatus.success
    var cursor = SourceCursor(manifest)
    for index in manifest.indices {
      try Task.checkCancellation()
      let path = manifest.path(at: index)
      var problem: String?
      switch manifest.entry(at: index).kind {
      case .folder:
        result("\(bytes: path.bytes)/")
        continue
      case .unavailable(let reason): problem = reason
      case .file where cursor.isRepeatable(index):
        do { _ = try await cursor.open(index) } catch { problem = SourceProblem(error).description }
      default: break
      }
      event("file") {
        $0.add("path", path: path.bytes, exactKey: "path_hex")
        $0.add("status", problem == nil ? "offered" : "failed")
        if let problem { $0.add("reason", problem) }
      }
      if let problem {
        complain("\(path): \(problem)")
        status = ExitStatus(.incomplete)
      } else {
        result("\(bytes: path.bytes)")
      }
    }
    return status
  }
}
