import Nearby
import NearbyLocalSend
import NearbySystem
import NearbyTerminal

/// Finds out whether a recipient is a LocalSend device. Our own peers come first, and are not held up.
struct LocalSendSearch: Sendable {
  private enum Finding: Sendable {
    case ourOwn
    case device(LocalSendDevice)
  }

  private let dispatch: Dispatch
  private let wait: Duration

  private var protocolChoice: ProtocolChoice { dispatch.invocation.protocolChoice }

  init(in dispatch: Dispatch, for wait: Duration) {
    self.dispatch = dispatch
    self.wait = wait
  }

  /// Nil for a recipient that is to be reached by our own protocol.
  func device(for recipient: Recipient) async throws -> LocalSendDevice? {
    switch recipient {
    case .picked: nil
    case .pickedLocalSend(let device): device
    case .named(let selector): try await device(for: selector)
    }
  }

  private func device(for selector: PeerSelector) async throws -> LocalSendDevice? {
    guard protocolChoice != .nearby else { return nil }
    if selector.isAddress { return protocolChoice == .localSend ? try await device(at: selector) : nil }
    let choice = LocalSendChoice(selector, known: dispatch.known)
    guard protocolChoice == .localSend || !choice.meansOurOwn else { return nil }
    let ours = protocolChoice == .auto ? try PeerChoice(selector, known: dispatch.known) : nil
    let output = dispatch.invocation.output
    let isWorthSaying = output.console.isLive || wait > CommandLimits.defaultWait
    let finding = try await output.whileWaiting(say: isWorthSaying ? "Looking for \(selector, .bold)" : nil) {
      try await withTimeout(wait) { try await race(choice, against: ours) }
    }
    switch finding {
    case .ourOwn: return nil
    case .device(let device): return device
    case nil:
      // The time may have run out while a namesake was being waited for.
      if case .firstContact(let device) = choice.verdict(among: dispatch.localSend.devices) { return device }
      throw failure(of: choice, or: ours)
    }
  }

  private func race(_ choice: LocalSendChoice, against ours: PeerChoice?) async throws -> Finding {
    try await withThrowingTaskGroup(of: Finding?.self) { group in
      defer { group.cancelAll() }
      if let ours {
        group.addTask {
          try await dispatch.directory.first {
            choice.remembered == nil && ours.verdict(among: $0) != .nobody ? .ourOwn : nil
          }
        }
      }
      if let remembered = choice.remembered, let address = remembered.address?.socketAddress {
        group.addTask {
          let device = try? await dispatch.localSend.sender().device(at: address)
          return device?.fingerprint == remembered.id ? device.map(Finding.device) : nil
        }
      }
      group.addTask { try await discover(choice, afterOurOwn: ours != nil).map(Finding.device) }
      for try await case let finding? in group { return finding }
      throw CancellationError()
    }
  }

  /// Nil when LocalSend cannot be had on this machine.
  private func discover(_ choice: LocalSendChoice, afterOurOwn: Bool) async throws -> LocalSendDevice? {
    let isKnown = choice.remembered != nil
    if afterOurOwn, !isKnown { try await Task.sleep(for: CommandLimits.localSendDelay) }
    return try await dispatch.localSend.searching(isNeeded: isKnown) {
      try await settle(choice, among: $0, afterOurOwn: afterOurOwn)
    }
  }

  /// Waits for a match, and at first contact for a namesake to turn up.
  private func settle(_ choice: LocalSendChoice, among sender: LocalSendSender, afterOurOwn: Bool)
    async throws -> LocalSendDevice
  {
    let first: LocalSendChoice.Verdict = try await sender.first { devices in
      let verdict = choice.verdict(among: devices)
      if case .otherKeys = verdict { return nil }
      return verdict == .nobody ? nil : verdict
    }
    if case .firstContact(let device) = first {
      let speaksBoth = afterOurOwn && device.nearbyID != nil
      try await Task.sleep(
        for: speaksBoth ? CommandLimits.ownProtocolWait : CommandLimits.localSendNamesakeWait)
    }
    switch choice.verdict(among: sender.devices) {
    case .certain(let device), .firstContact(let device): return device
    case .ambiguous, .otherKeys, .nobody: throw failure(of: choice, or: nil)
    }
  }

  private func device(at selector: PeerSelector) async throws -> LocalSendDevice {
    var failure: any Error = SearchFailure.silence(at: selector)
    for var address in try await selector.addresses().compactMap(\.socketAddress) {
      // That is what an address without a port was read as.
      if address.port == TransferService.defaultPort { address.port = LocalSendDevice.defaultPort }
      do {
        return try await dispatch.localSend.sender().device(at: address)
      } catch let error as NearbyError where error.code == .unreachable {
        failure = error
      }
    }
    throw failure
  }

  private func failure(of choice: LocalSendChoice, or ours: PeerChoice?) -> NearbyError {
    let wanted = choice.selector.description
    func list(_ devices: [LocalSendDevice]) -> String {
      devices.map { "\(Party($0).description) at \($0.addresses[0].host)" }.joined(separator: " or ")
    }
    switch choice.verdict(among: dispatch.localSend.devices) {
    case .ambiguous(let devices):
      return NearbyError(
        .ambiguous, "'\(wanted)' could be \(list(devices)); name one by its ID, or pick it from the list")
    case .otherKeys(let devices):
      return NearbyError(
        .identityMismatch,
        "'\(wanted)' is remembered as \(choice.remembered?.id.short ?? "another"), but only \(list(devices)) is "
          + "nearby; if its key really changed, run: nearpeer forget \(shellQuoted(wanted))")
    case .nobody, .certain, .firstContact:
      if let ours, case let verdict = ours.verdict(among: dispatch.directory.peers),
        choice.remembered == nil || verdict != .nobody
      {
        return SearchFailure.ending(ours, among: dispatch.directory.peers, after: wait, last: nil)
      }
      return NearbyError(
        .peerNotFound,
        "found no LocalSend device '\(wanted)' in \(TimeSpan.describe(wait)); check that the app is open there, "
          + "or send by address: --protocol localsend --to ADDRESS[:PORT]")
    }
  }
}
