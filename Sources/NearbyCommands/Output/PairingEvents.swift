import NearbyFrontEnd
import NearbyService
import NearbyTerminal

extension CommandOutput {
  func pairingEvent(with peer: RemoteDevice, code: String?, number: Int? = nil) {
    event("pairing") {
      $0.add("peer", peer)
      $0.add("code", code)
      if let number { $0.add("number", number) }
    }
  }

  func paired(with peer: RemoteDevice) {
    event("paired") { $0.add("peer", peer) }
    success("Paired with \(peer.text)")
  }
}
