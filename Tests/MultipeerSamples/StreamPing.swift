import MultipeerConnectivity

/// Plays ping-pong with each peer over a pair of streams. Each ball is one byte, one higher than the last.
final class StreamPing: OpenSample, StreamDelegate {
  private var outputs: [MCPeerID: OutputStream] = [:]
  private var senders: [Stream: MCPeerID] = [:]

  override func session(_ session: MCSession, peer peerID: MCPeerID, didChange state: MCSessionState) {
    guard state == .connected, let output = try? session.startStream(withName: "ping", toPeer: peerID) else {
      return
    }
    DispatchQueue.main.async {
      self.outputs[peerID] = output
      self.begin(output)
    }
  }

  override func session(
    _ session: MCSession, didReceive stream: InputStream, withName streamName: String,
    fromPeer peerID: MCPeerID
  ) {
    DispatchQueue.main.async {
      self.senders[stream] = peerID
      self.begin(stream)
      if self.peerID.hashValue > peerID.hashValue { self.hit(0, to: peerID) }
    }
  }

  func stream(_ stream: Stream, handle event: Stream.Event) {
    guard let input = stream as? InputStream, let peer = senders[stream] else { return }
    switch event {
    case .hasBytesAvailable:
      var ball: UInt8 = 0
      guard input.read(&ball, maxLength: 1) == 1 else { return }
      if ball < 200 { hit(ball + 1, to: peer) }
      guard ball >= 199 else { return }
      say("reached \(ball) with \(peer.displayName)")
      outputs[peer]?.close()
    case .endEncountered:
      say("\(peer.displayName) closed its stream")
      input.close()
    default: break
    }
  }

  private func begin(_ stream: Stream) {
    stream.delegate = self
    stream.schedule(in: .main, forMode: .default)
    stream.open()
  }

  private func hit(_ ball: UInt8, to peer: MCPeerID) { _ = outputs[peer]?.write([ball], maxLength: 1) }
}
