import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer

/// The way out to Quick Share devices. Until it is used, it does nothing.
final class QuickShareSender: ProtocolSender {
  private let context: SendingContext
  /// The devices that were found by a QR code.
  private let scanners: Locked<Set<RemoteDevice>> = Locked([])

  init(context: SendingContext) { self.context = context }

  var title: String { "Quick Share" }
  var defaultPort: UInt16 { TransferProtocol.quickSharePort }
  var abilities: ProtocolAbilities { .comparisonCode }
  var namesakeWait: ClosedRange<Duration> { QuickShareLimits.namesakeWait...QuickShareLimits.namesakeWait }
  var holdsNamesToKeys: Bool { false }

  func discover(_ show: @escaping @Sendable ([RemoteDevice]) -> Void) async throws {
    try await Search(context: context).run { (receivers) -> Void? in
      show(receivers.map { $0.device() })
      return nil
    }
  }

  /// Waits for a device that says that it has scanned `code`.
  func scanner(of code: QuickShareCode) async throws -> RemoteDevice {
    let phone = try await Search(context: context).run { receivers in
      receivers.lazy.compactMap { code.name(ofScanner: $0.info).map($0.device) }.first
    }
    scanners.withLock { _ = $0.insert(phone) }
    return phone
  }

  func send(_ job: SendJob, by dial: Dial) async throws -> TransferSummary {
    let meant = job.transfer.recipient?.device ?? job.transfer.peer
    // A device that was picked is held to its hosts, since anyone can take its name.
    let hosts = meant.addresses.map(\.host)
    let addresses = dial.addresses.filter { hosts.isEmpty || hosts.contains($0.host) }
    var (socket, address) = try await connect(to: addresses)
    let connected = ContinuousClock.now
    // A receiver never says its name on the connection.
    let name = hosts.isEmpty ? dial.sighting?.name ?? address.host : meant.name
    let device = RemoteDevice(name: name, id: nil, protocolName: .quickShare, addresses: [address])
    try dial.admit(device)
    job.transfer.update { $0.peer = device }

    let transfer = ForeignSender(try await job.sizedSource(), rateLimit: job.options.rateLimit)
    let list = try await withOwnThread(named: "nearby-list") {
      try await OutgoingList(of: transfer, below: job.options.folder)
    }
    @Sendable func start() {
      transfer.start(onEvent: job.transfer.forward)
      for (index, reason) in list.omissions { transfer.report(index, .failed, reason: reason) }
    }
    guard !list.isEmpty else {
      try job.call.reached(device, by: dial)
      start()
      return transfer.finish()
    }
    if connected.duration(to: .now) > QuickShareLimits.idleConnectionTime {
      (socket, address) = try await connect(to: [address])
    }
    do {
      try await FrameSocket.using(socket) { frames in
        let channel = try await Channel.dial(over: frames, as: context.device.name)
        try job.call.reached(device, code: channel.pin, by: dial)
        try await OutgoingSession(list, of: transfer, for: job, over: channel).run(
          answerTime: context.options.answerTime, needsConfirmation: scanners.withLock { $0.contains(meant) },
          onAcceptance: start)
      }
    } catch {
      throw NearbyError.explaining(error, withPeer: device.name)
    }
    for index in list.indices { transfer.report(index, .saved) }
    return transfer.finish()
  }

  /// Tries IPv4 first, on which every device listens.
  private func connect(to addresses: [PeerAddress]) async throws -> (Socket, PeerAddress) {
    let candidates = addresses.compactMap(\.socketAddress)
    var failure = NearbyError(.unreachable, "there is no address at which to ask for Quick Share")
    for address in candidates.filter({ $0.family == .ipv4 }) + candidates.filter({ $0.family != .ipv4 }) {
      do {
        let socket = try Socket.connecting(to: address)
        let isSettled: Void? = try await withTimeout(QuickShareLimits.connectTime) {
          try await Poller.wait(for: .writable, on: socket.descriptor)
        }
        // Sending nothing brings out why a connection has failed.
        if isSettled != nil, try socket.send(UnsafeRawBufferPointer(start: nil, count: 0)) != nil {
          return (socket, PeerAddress(address))
        }
        failure = NearbyError(.unreachable, "\(address) does not answer")
      } catch let error as SystemError {
        failure = NearbyError(.unreachable, "cannot reach Quick Share at \(address): \(error)", cause: error)
      }
    }
    throw failure
  }
}
