import MultipeerConnectivity

/// Sends and receives resources, and shows their progress from a timer.
final class ResourceSharing: OpenSample {
  private var progress: Progress?

  override func start() {
    super.start()
    _ = Timer.scheduledTimer(withTimeInterval: 0.05, repeats: true) { _ in
      guard let progress = self.progress, progress.completedUnitCount > 0 else { return }
      say("at \(Int(progress.fractionCompleted * 100))% of \(progress.totalUnitCount)")
      if progress.isFinished || progress.isCancelled { self.progress = nil }
    }
  }

  /// `send PEER URL NAME`, or `cancel`.
  override func obey(_ words: [String]) {
    guard words[0] == "send" else { return progress!.cancel() }
    progress = session.sendResource(
      at: URL(string: words[2])!, withName: words[3], toPeer: connectedPeer(named: words[1])
    ) { error in
      say("sent \(words[3]): \(Self.outcome(error))")
    }
  }

  override func session(
    _ session: MCSession, didStartReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    with progress: Progress
  ) {
    DispatchQueue.main.async {
      self.progress = progress
      say("receiving \(resourceName) from \(peerID.displayName)")
    }
  }

  override func session(
    _ session: MCSession, didFinishReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    at localURL: URL?, withError error: Error?
  ) {
    if let localURL { try! FileManager.default.moveItem(at: localURL, to: URL(fileURLWithPath: "received")) }
    say("received \(resourceName): \(Self.outcome(error))")
  }

  private static func outcome(_ error: Error?) -> String {
    error.map { "\(($0 as! MCError).code)" } ?? "whole"
  }
}
