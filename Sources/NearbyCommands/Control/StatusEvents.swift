import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// What programs report, as lines and as JSON events.
extension CommandOutput {
  func receiverEvent(_ status: ProgramStatus) {
    event("receiver") {
      $0.add("name", status.name)
      $0.add("id", status.id)
      $0.add("port", status.port)
      $0.add("folder", status.folder)
      $0.add("visible", status.visible)
      if let open = status.openOn, let closed = status.closedOn {
        $0.add("open_on", open)
        $0.add("closed_on", closed)
      }
      $0.add("seconds_left", status.secondsLeft.flatMap { Int(exactly: $0) })
    }
  }

  /// A script that accepts each waiting `transfer` must not thereby let a reader in, so a sender's have another name.
  private func transferEvent(_ transfer: TransferStatus, isIncoming: Bool) {
    event(isIncoming ? "transfer" : "send") {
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

  func list(_ reports: [RunningProgram.Report]) {
    for (_, status) in reports {
      if status.isReceiver {
        receiverEvent(status)
        result(status.heading)
      }
      for item in status.items { list(item, underReceiver: status.isReceiver) }
    }
  }

  func list(_ item: StatusItem, underReceiver: Bool = false) {
    switch item {
    case .transfer(let transfer): transferEvent(transfer, isIncoming: underReceiver)
    case .watch(let watch):
      event("watch") {
        $0.add("number", watch.number)
        $0.add("peer", watch.peer.device)
        $0.add("names", watch.names)
        $0.add("state", watch.state)
        $0.add("last_current", watch.lastCurrentTime?.rfc3339)
        $0.add("held_removals", watch.heldRemovals)
        $0.add("unit", watch.unit)
        $0.add("running", watch.running)
      }
    case .share(let share):
      event("share") {
        $0.add("number", share.number)
        $0.add("names", share.names)
      }
    }
    for row in item.rows { result(underReceiver ? "  " + row : row) }
  }
}
