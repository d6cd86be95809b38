import Nearby
import NearbySystem
import NearbyTerminal

/// `nearrecv`: listens until it is stopped, or until `--once` has had its transfer.
struct ReceiveCommand: Sendable {
  private let invocation: Invocation

  private var options: OptionValues { invocation.options }
  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation) throws {
    self.invocation = invocation
    guard options.operands.count <= 1 else { throw UsageError("give one DIR at most") }
    guard options.operands.isEmpty || !options.has(.stdout) else {
      throw UsageError("--stdout saves nothing, so it takes no DIR")
    }
    guard options.operands.first != [] else {
      throw UsageError("DIR is empty; give a folder, or leave it out")
    }
  }

  func run() async throws -> ExitStatus {
    CurrentProcess.raiseDescriptorLimit()
    let local = try invocation.localPeer()
    // Damage is better reported now than at the first offer.
    _ = try invocation.settings.knownDevices.load()
    let reception = Reception(invocation, place: try await SavingPlace(invocation))
    let web = options.has(.webUploads) ? try WebEntrance(to: reception, invocation) : nil
    let localSend = try await LocalSendEntrance(invocation, to: reception, as: local.peer)
    return try await withAdvertiser(local, serviceType: TransferService.type, options: advertiserOptions) {
      advertiser in
      try await withThrowingTaskGroup(of: Void.self) { group in
        defer { group.cancelAll() }
        await announce(local.peer, on: advertiser, place: reception.place)
        group.addTask { await PeerEntrance(to: reception, local: local).serve(advertiser) }
        if let localSend { group.addTask { await localSend.serve() } }
        await reception.place.reportLeftovers(to: output)
        if let web { return try await web.serve() }
        return try await reception.ending.value
      }
    }
  }

  private var advertiserOptions: AdvertiserOptions {
    let port = options.text(.port).flatMap { UInt16($0) }
    return AdvertiserOptions(
      port: port ?? TransferService.defaultPort, fallsBackToFreePort: port == nil,
      isVisible: !options.has(.hidden),
      discovery: invocation.discovery)
  }

  private func announce(_ peer: Peer, on advertiser: Advertiser, place: SavingPlace) async {
    let problem = await advertiser.established()
    output.event("ready") {
      $0.add("name", peer.name)
      $0.add("id", peer.id.description)
      $0.add("port", advertiser.port)
    }
    let visibility = options.has(.hidden) ? ", hidden" : ""
    output.message(
      "Receiving as \(Party(peer).text) on port \(advertiser.port)\(visibility), into \(place.text)")
    if let problem { output.notice("senders can reach this receiver only by address: \(problem.message)") }
  }
}
