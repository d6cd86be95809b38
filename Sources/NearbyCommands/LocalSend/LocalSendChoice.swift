import Nearby
import NearbyLocalSend

/// Decides which LocalSend device a name or fingerprint means, by the rules for our own peers. It does no I/O.
struct LocalSendChoice: Sendable {
  enum Verdict: Equatable {
    case nobody
    /// It announces the fingerprint that the user gave, or that is remembered.
    case certain(LocalSendDevice)
    case firstContact(LocalSendDevice)
    case ambiguous([LocalSendDevice])
    /// The name is remembered, and only devices with another certificate, or none, bear it.
    case otherKeys([LocalSendDevice])
  }

  let selector: PeerSelector
  /// The LocalSend device that was met before under this name or fingerprint.
  let remembered: KnownDevice?
  /// Whether it is one of our own peers that was met first, so that a LocalSend namesake must not stand in.
  let meansOurOwn: Bool

  init(_ selector: PeerSelector, known: KnownDevices) {
    let entries = known.matching(selector)
    self.selector = selector
    remembered = entries.first(where: \.speaksLocalSend)
    meansOurOwn = entries.first?.speaksLocalSend == false
  }

  func verdict(among devices: [LocalSendDevice]) -> Verdict {
    let label = selector.description
    let named = selector.wholeID == nil ? devices.filter { DeviceName.matches(label, $0.name) } : []
    if let id = selector.wholeID ?? remembered?.id {
      let holders = devices.filter { $0.fingerprint == id }
      if let device = holders.first(where: named.contains) ?? holders.first { return .certain(device) }
      return named.isEmpty ? .nobody : .otherKeys(named)
    }
    // Anyone can take the start of another's fingerprint as a name, so a fingerprint wins.
    let byID = devices.filter { device in
      device.fingerprint.map { PeerSelector.label(label, begins: $0) } ?? false
    }
    let matches = byID.isEmpty ? named : byID
    guard matches.count == 1 else { return matches.isEmpty ? .nobody : .ambiguous(matches) }
    return .firstContact(matches[0])
  }
}
