import Nearby
import NearbyTerminal
import NearbyTransfer

extension CommandOutput {
  /// Prints what `--dry-run` would offer: a line or an event for each entry, and the totals.
  func describe(_ source: Source, options: OutgoingTransfer.Options) throws -> ExitStatus {
    let offer = OutgoingTransfer(source, options: options).offer
    var status = ExitStatus.success
    event("offer") { $0.add(offer, code: nil) }
    for index in source.manifest.indices {
      let (path, entry) = (source.manifest.path(at: index), source.manifest.entry(at: index))
      if case .folder = entry.kind {
        result("\(bytes: path.bytes)/")
        continue
      }
      var problem: String?
      if case .unavailable(let reason) = entry.kind { problem = reason }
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
    try checkNothingLost()
    message("Would offer \(offer.headline)")
    return status
  }
}
