import MultipeerConnectivity

/// Everyone invites everyone, and sends scores as JSON.
final class ScoreBoard: OpenSample {
  private struct Score: Codable {
    let points: Int
    let note: String
  }

  /// `POINTS LENGTH` sends a score unreliably, with a note of that length.
  override func obey(_ words: [String]) {
    let score = Score(points: Int(words[0])!, note: String(repeating: "x", count: Int(words[1])!))
    try! session.send(JSONEncoder().encode(score), toPeers: session.connectedPeers, with: .unreliable)
  }

  override func session(_ session: MCSession, peer peerID: MCPeerID, didChange state: MCSessionState) {
    super.session(session, peer: peerID, didChange: state)
    guard state == .connected else { return }
    try? session.send(JSONEncoder().encode(Score(points: 0, note: "")), toPeers: [peerID], with: .reliable)
  }

  override func session(_ session: MCSession, didReceive data: Data, fromPeer peerID: MCPeerID) {
    guard let score = try? JSONDecoder().decode(Score.self, from: data) else { return }
    say("\(peerID.displayName) has \(score.points) with a note of \(score.note.count)")
  }
}
