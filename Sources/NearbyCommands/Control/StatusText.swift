import Nearby
import NearbyFrontEnd
import NearbyService
import NearbyTerminal

/// What receivers report, as lines and as JSON events.
extension CommandOutput {
  func receiverEvent(_ status: ReceiverStatus) {
    event("receiver") {
      $0.add("name", status.name)
      $0.add("id", status.id)
      $0.add("port", status.port)
      $0.add("folder", status.folder)
      $0.add("visible", status.visible)
      $0.add("seconds_left", status.secondsLeft.flatMap { Int(exactly: $0) })
    }
  }

  func transferEvent(_ transfer: TransferStatus) {
    event("transfer") {
      $0.add("number", transfer.number)
      $0.add("state", transfer.state.rawValue)
      $0.add("kind", transfer.kind.rawValue)
      $0.add("peer", transfer.peer.device)
      $0.add("names", transfer.names)
      $0.add("other_names", transfer.otherNames)
      $0.add("intent", transfer.intent)
      if transfer.isWatch == true { $0.add("watch", true) }
      if let features = transfer.features, !features.isEmpty { $0.add("features", features) }
      $0.add("replaces_files", transfer.replacesFiles)
      $0.add("code", transfer.code)
      $0.add("done_bytes", transfer.doneBytes)
      $0.add("total_bytes", transfer.totalBytes)
    }
  }

  func list(_ reports: [RunningReceiver.Report]) {
    for (_, status) in reports {
      receiverEvent(status)
      result(status.heading)
      for transfer in status.transfers {
        transferEvent(transfer)
        for row in transfer.rows { result("  " + row) }
      }
    }
  }
}
