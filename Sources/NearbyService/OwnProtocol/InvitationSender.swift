package import Nearby
import NearbySystem
import NearbyTransfer

/// The way out to our own receivers: an invitation that carries the offer, then a transfer in a session of two.
struct InvitationSender: ProtocolSender {
  let context: SendingContext

  var title: String { "Nearby" }
  var defaultPort: UInt16 { OwnProtocol.defaultPort }
  var abilities: ProtocolAbilities {
    [.checking, .updating, .comparisonCode, .durability, .resuming, .mirroring, .features]
  }
  var namesakeWait: ClosedRange<Duration> { ServiceLimits.namesakeWait }

  func discover(_ show: @escaping @Sendable ([RemoteDevice]) -> Void) async throws {
    try await context.browse(for: OwnProtocol.serviceType, show)
  }

  func send(_ job: SendJob, by dial: Dial) async throws -> TransferSummary {
    let options = job.transfer.sessionOptions(within: context.options.discovery)
    return try await withSession(context.device.local, options: options) { session in
      let offering = OwnProtocol.context(offering: job.outgoing.offer, folderTag: job.outgoing.folderTag)
      let peer = try await session.invite(by: dial, context: offering, timeout: context.options.answerTime) {
        try job.reached(RemoteDevice($0.peer, at: [$0.address]), code: $0.code, by: dial)
      } meanwhile: {
        try await job.confirmRecipient()
      }
      defer {
        job.transfer.update { $0.canResume = job.outgoing.receiverKeepsFiles && $0.offer.leavesPartials }
      }
      return try await job.accepted {
        job.transfer.reportRoute(in: session, to: peer)
        return try await job.outgoing.run(on: session, to: peer)
      }
    }
  }
}

extension Session {
  /// Invites whoever `dial` leads to, and returns once both users agree. `meanwhile` asks this side's user.
  ///
  /// The other side sees the code only with the invitation, so the users answer side by side.
  func invite(
    by dial: Dial, context: [UInt8], timeout: Duration?,
    onContact: @escaping @Sendable (Contact) throws -> Void,
    meanwhile: @escaping @Sendable () async throws -> Void
  ) async throws -> Peer {
    let reached = Promise<Void>()
    return try await withThrowingTaskGroup(of: Peer?.self) { group in
      group.addTask {
        try await self.invite(
          Destination(addresses: dial.addresses, id: dial.id), context: context, timeout: timeout
        ) { contact in
          try onContact(contact)
          reached.succeed(())
        }
      }
      group.addTask {
        try await reached.value
        try await meanwhile()
        return nil
      }
      var accepted: Peer?
      for try await case let peer? in group { accepted = peer }
      guard let accepted else { throw CancellationError() }
      return accepted
    }
  }
}

extension SendingContext {
  /// Discovers, as ``ProtocolSender/discover(_:)`` does, the peers that announce `type`.
  func browse(for type: ServiceType, _ show: ([RemoteDevice]) -> Void) async throws {
    // What was seen before a pause may be long gone.
    show([])
    try await withBrowser(for: type, options: options.discovery) { browser in
      async let _ = report(problemOf: browser)
      for await _ in browser.events { show(browser.peers.map { RemoteDevice($0.peer, at: $0.addresses) }) }
    }
  }

  private func report(problemOf browser: Browser) async {
    if let problem = await browser.problem(), radioWarning.succeed(()) {
      events.send(.notice(problem.message))
    }
  }
}

extension Sender {
  /// Finds one of our receivers as `send` would, and runs `body` on a link to it, for which nobody is asked.
  package func probe<Value: Sendable>(
    _ selector: PeerSelector, _ body: @escaping @Sendable (Probe) async throws -> Value
  ) async throws -> Value {
    try await context.refresh()
    let search = RecipientSearch(in: context, directory: directory, for: context.options.searchTime) { dial in
      let destination = Destination(addresses: dial.addresses, id: dial.id)
      let media = self.context.options.discovery.media
      return try await withProbe(self.context.device.local, to: destination, over: media) { probe in
        try dial.admit(RemoteDevice(probe.peer, at: [probe.address]))
        return try await body(probe)
      }
    }
    return try await search.reach(selector)
  }
}
